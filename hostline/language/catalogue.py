"""A language, read from gettext `.po` files. The lines in the source are the English, and the catalogues' keys."""

import io
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from string import Formatter

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileError, read_po
from num2words import CONVERTER_CLASSES, num2words

from hostline.support.errors import HostlineError

LOCALES = Path(__file__).with_name("locales")
WORD = "word"
"""The context of entries that list several wordings, as in `maní|cacahuate`. All are heard, and the first is said."""
COUNTED = "counted"
_SENTENCE_BREAK = re.compile(r"(?<=[.?!]) ")
_loaded: dict[tuple[Path, ...], "Language"] = {}


def N_(line: str) -> str:
    """Marks a line for the catalogues, where it is translated later."""
    return line


@dataclass(frozen=True, eq=False)
class Language:
    """Its `gettext` methods also fill placeholders. A whole number is said in words."""

    tag: str = "en"
    """What the transcriber and the voice are told, such as `es-MX`."""
    locale: Locale = field(default_factory=lambda: Locale("en"))
    """Of the lines, which are English when no catalogue has the tag's language."""
    translations: NullTranslations = field(default_factory=NullTranslations)
    words: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The wordings of single words and names, by their English in lower case."""
    fixed: frozenset[str] = frozenset()

    @property
    def code(self) -> str:
        return self.tag.partition("-")[0]

    @property
    def is_translated(self) -> bool:
        return self.locale.language != "en"

    @property
    def instruction(self) -> str:
        """For a hosted model."""
        name = self.locale.english_name
        return f"This call is in {name}. Write all that the caller will hear in {name}." if self.is_translated else ""

    def gettext(self, line: str, /, **values: object) -> str:
        """Text that no catalogue has comes back as it is."""
        return self._filled(line and self.translations.gettext(line), values)

    def ngettext(self, one: str, several: str, n: int, /, **values: object) -> str:
        return self._filled(self.translations.ngettext(one, several, n), values)

    def pgettext(self, context: str, line: str, /, **values: object) -> str:
        return self._filled(self.translations.pgettext(context, line), values)

    def npgettext(self, context: str, one: str, several: str, n: int, /, **values: object) -> str:
        return self._filled(self.translations.npgettext(context, one, several, n), values)

    def translated(self, text: str) -> str:
        """For finished text, which may be one of the catalogue's lines, or have some among its sentences."""
        if not self.is_translated:
            return text
        sentences, said = _SENTENCE_BREAK.split(text), []
        while sentences:
            runs = ((n, " ".join(sentences[:n])) for n in range(len(sentences), 0, -1))
            length, line = next(((n, run) for n, run in runs if self.gettext(run) != run), (1, sentences[0]))
            said.append(self.gettext(line))
            del sentences[:length]
        return " ".join(said)

    def is_fixed_line(self, text: str) -> bool:
        """Whether it is a catalogue's line, sentence or opening clause with no placeholder."""
        return text.strip() in self.fixed

    def number(self, n: int, form: str = "") -> str:
        """`form` is `ordinal`, or a set of endings in the catalogue, such as those that agree with a feminine noun."""
        if n < 0:
            return self.gettext("minus {number}", number=self.number(-n, form))
        words = _spelled(n, self.locale.language, "ordinal" if form == "ordinal" else "cardinal")
        for change in self.words.get(f":{form}", ()):
            old, _, new = change.partition(">")
            words = f"{words} ".replace(f"{old} ", f"{new} ").rstrip()
        return words

    def word(self, english: str) -> str:
        return self.words.get(english.lower(), [english])[0]

    def in_english(self, word: str) -> str:
        """The way back from any wording of a word."""
        said, words = folded(word), ((key, ways) for key, ways in self.words.items() if not key.startswith(":"))
        return next((english for english, ways in words if said in map(folded, ways)), word)

    def counted(self, english: str, n: int) -> str | None:
        """So many of a thing, if the catalogue has its gender and plural, and no other name was given for it."""
        key = f"{{count}} {english.lower()}"
        line, usual = (
            self.translations.npgettext(COUNTED, key, key, n),
            self.translations.pgettext(WORD, english.lower()),
        )
        return (
            self._filled(line, {"count": n}) if line != key and usual.partition("|")[0] == self.word(english) else None
        )

    def with_words(self, words: Mapping[str, str]) -> "Language":
        return replace(self, words={**self.words, **{key.lower(): ways.split("|") for key, ways in words.items()}})

    def vendor_name(self, what: str) -> str | None:
        """What the catalogue gives for `:deepgram voice` and the like."""
        return next(iter(self.words.get(f":{what}", ())), None)

    def _filled(self, line: str, values: Mapping[str, object]) -> str:
        said = {name: _Number(value, self) if isinstance(value, int) else value for name, value in values.items()}
        return line.format_map(said) if said else line


@dataclass(frozen=True)
class _Number:
    n: int
    language: Language

    def __format__(self, form: str) -> str:
        return self.language.number(self.n, form)


ENGLISH = Language()


class Languages:
    """The runtime's catalogues and an app's, each named for its language: `es.po`. The app's entries win. It blocks."""

    def __init__(self, folder: Path | None = None) -> None:
        paths = [path for each in (LOCALES, folder) if each for path in sorted(each.glob("*.po"))]
        catalogues = {path: _read(path) for path in paths}
        english_lines = [line for each in catalogues.values() for message in each for line in _forms(message.id)]
        self.by_code = {"en": replace(ENGLISH, fixed=_fixed_parts(english_lines))}
        for code in sorted({path.stem for path in paths} - {"en"}):
            own = tuple(path for path in paths if path.stem == code)
            self.by_code[code] = _loaded[own] = _language(code, [catalogues[path] for path in own])
        english = {word for line in english_lines for word in folded(line).split()}
        self._own_words = {
            code: {word for line in language.fixed for word in folded(line).split()} - english
            for code, language in self.by_code.items()
        }

    def shares(self, text: str) -> dict[str, float]:
        """For each language but English that has any, the share of these words that only its catalogue has."""
        words = folded(text).split()
        counts = {code: sum(word in own for word in words) for code, own in self._own_words.items()}
        return {code: count / len(words) for code, count in counts.items() if count}

    def get(self, tag: str) -> Language:
        return replace(self.by_code.get(tag.partition("-")[0], self.by_code["en"]), tag=tag)


def known_languages() -> list[Language]:
    """Those that this process has read, for code that reads a history in which the language may have changed."""
    return list(_loaded.values())


def wordings(*lines: str) -> tuple[str, ...]:
    """The lines in English and in every known language."""
    return (*lines, *(language.gettext(line) for language in known_languages() for line in lines))


def placeholders(line: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(line) if name is not None}


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    """Its words, with no capitals, accents or punctuation."""
    bare = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return " ".join(re.findall(r"\w+", bare.casefold()))


@lru_cache(maxsize=4096)
def _spelled(n: int, code: str, form: str) -> str:
    words: str = num2words(n, lang=code, to=form)
    return words.replace(",", "").replace(" and ", " ")  # Its English is British.


@cache
def _read(path: Path) -> Catalog:
    try:
        with path.open("rb") as file:
            catalogue = read_po(file, locale=path.stem, abort_invalid=True)
        if path.stem not in CONVERTER_CLASSES or Locale.parse(path.stem).language != path.stem:
            raise ValueError("its name is not the code of a language that num2words has, as in es.po")
        for message in filter(lambda message: message.id, catalogue):
            given = placeholders(" ".join(_forms(message.id)))
            if unknown := placeholders(" ".join(_forms(message.string))) - given:
                raise ValueError(f"line {message.lineno} has {{{unknown.pop()}}}, which its English does not")
    except (PoFileError, UnknownLocaleError, ValueError) as error:
        raise HostlineError(f"The catalogue {path} cannot be used: {error}. Correct it, or remove it.") from None
    return catalogue


def _language(code: str, catalogues: Sequence[Catalog]) -> Language:
    translations = NullTranslations()
    for catalogue in catalogues:
        write_mo(compiled := io.BytesIO(), catalogue)
        translations, earlier = GNUTranslations(io.BytesIO(compiled.getvalue())), translations
        translations.add_fallback(earlier)
    done = [message for each in catalogues for message in each if message.id and message.string and not message.fuzzy]
    words = {str(message.id): str(message.string).split("|") for message in done if message.context == WORD}
    lines = (line for message in done if not message.context for line in _forms(message.string))
    locale = Locale(code)
    locale.get_display_name()  # Reads its data now, rather than in the middle of a call.
    return Language(code, locale, translations, words, _fixed_parts(lines))


def _forms(text: str | Sequence[str] | None) -> Sequence[str]:
    return [text] if isinstance(text, str) else text or []


def _fixed_parts(lines: Iterable[str]) -> frozenset[str]:
    sentences = [part for line in lines for part in (line, *_SENTENCE_BREAK.split(line))]
    openings = [opening[0] for sentence in sentences if (opening := re.match(r".{8,}?[,:](?= )", sentence))]
    return frozenset(part for part in (*sentences, *openings) if part and "{" not in part)
