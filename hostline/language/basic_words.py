"""The little that code can understand of any language with a catalogue: a plain yes or no, and numbers."""

import re
from functools import cache
from typing import Literal

from hostline.language.catalogue import Language, folded, known_languages


def plain_answer(text: str, language: Language) -> Literal["yes", "no"] | None:
    """A no opens with one of the catalogue's noes. A yes has nothing but its yeses and courtesies."""
    kinds = {folded(way): kind for kind in ("yes", "no", "courtesy") for way in language.words.get(f":{kind}", ())}
    rest, found = f"{folded(text)} ", list[str]()
    while phrase := max((each for each in kinds if rest.startswith(f"{each} ")), key=len, default=""):
        rest, found = rest.removeprefix(f"{phrase} "), [*found, kinds[phrase]]
    answers = [kind for kind in found if kind != "courtesy"]
    if answers[:1] == ["no"]:
        return "no"
    return "yes" if {*answers} == {"yes"} and not rest and "?" not in text else None


def plain_answer_in_any(text: str) -> Literal["yes", "no"] | None:
    return next(filter(None, (plain_answer(text, language) for language in known_languages())), None)


def with_digits(text: str, language: Language) -> str:
    """With digits for the numbers below a hundred that it spells out."""
    pattern, numbers = _numbers(language.locale.language)
    return pattern.sub(lambda found: numbers.get(folded(found[0]), found[0]), text)


@cache
def _numbers(code: str) -> tuple[re.Pattern[str], dict[str, str]]:
    language = next(each for each in known_languages() if each.locale.language == code)
    spelled = {language.number(n): str(n) for n in range(100)}
    numbers = {folded(words): digits for words, digits in spelled.items()}
    longest_first = sorted({*spelled, *numbers}, key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, longest_first))})\b", re.IGNORECASE), numbers
