"""Takes Markdown and emoji out of text as it streams.

LiveKit's filters hold text back until a mark is closed, speak one that never is, and leave the transcript as it was.
"""

import re
import unicodedata
from collections.abc import AsyncGenerator, AsyncIterable

from hostline.conversation.style import Spoken

_MARKERS = r"[-+#>=|:][-+#>=|:\s]*"
_LINE_MARKERS = re.compile(_MARKERS)
_SIGNED_NUMBER = re.compile(r"(?<![-+#])[-+#][\d$£€]$")
_UNDECIDED = re.compile(
    r"[!\ud800-\udbff]|_+|`{1,2}|`{3,}[\w+-]{0,20}|~(~[^~\n]{0,80}~?)?|\](\([^)\n]{0,500})?"
    r"|</?([a-zA-Z]{1,20}(\s[^<>\n]{0,80}|/)?)?"
)
_SURROGATE_PAIR = re.compile(r"[\ud800-\udbff][\udc00-\udfff]")
_TAG = re.compile(r"</?[a-zA-Z]{1,20}(\s[^<>\n]*|/)?>")
_MARK = re.compile(r"`{3,}(json|[\w+-]+(?=[\r\n]))?|~~[^~\n]+~~|\]\([^)\n]*\)?|!\[|_+|[*`~\[\]{}\\]", re.IGNORECASE)
# Most emoji are "other symbols" to Unicode. These are the rest, their modifiers, and bullets.
_PICTURE = re.compile(
    r"[\U0001f000-\U0001faff\U000e0020-\U000e007f\ufe00-\ufe0f\u20e3\u2139\u2190-\u21ff\u25a0-\u25ff"
    r"\u2934\u2935\u3030\u303d\u2022\u2023\u2043]"
)
_SAYABLE_SYMBOLS = "°℃℉№"
_JOINER = "\u200d"
_PAUSES = ".,!?;:…"
_CLOSERS = "\"')\u201d\u2019"


class MarkupFilter:
    """It goes a character at a time, so the result does not depend on the chunks. Each gap becomes one character."""

    def __init__(self) -> None:
        self._held = ""
        self._kept: list[str] = []
        self._last = "\n"
        self._gap = ""
        self._at_line_start = True
        self._just_dropped = False

    def feed(self, chunk: str) -> str:
        for character in chunk:
            self._held += character
            while self._held and not self._undecided():
                self._held = self._take(self._held)
        kept, self._kept = "".join(self._kept), []
        return kept

    def finish(self) -> str:
        while self._held:
            self._held = self._take(self._held)
        return self.feed("")

    def _undecided(self) -> bool:
        return bool(_UNDECIDED.fullmatch(self._held) or (self._at_line_start and _LINE_MARKERS.fullmatch(self._held)))

    def _take(self, text: str) -> str:
        """Deals with the start of `text`, and returns the rest."""
        if pair := _SURROGATE_PAIR.match(text):
            return pair[0].encode("utf-16", "surrogatepass").decode("utf-16") + text[2:]
        if self._at_line_start and (markers := _LINE_MARKERS.match(text)):
            if _SIGNED_NUMBER.search(text[: markers.end() + 1]):
                self._keep(markers[0][-1])
            return text[markers.end() :]
        in_a_word = self._last.isalnum() and not self._gap
        if in_a_word and re.match(r"_[^\W_]", text):
            self._keep("_")  # As in an email address.
        elif mark := _MARK.match(text) or _TAG.match(text):
            self._drop(leaving_gap=mark.re is _TAG)
            return text[mark.end() :]
        elif text[0] == "|":
            if self._last not in _PAUSES:
                self._gap = ""
                self._keep(",")
            self._space(" ")
        elif text[0].isspace():
            self._space("\n" if text[0] in "\r\n" else " ")
        elif _is_unsayable(text[0]) or (text[0] == _JOINER and self._just_dropped):
            self._drop(leaving_gap=True)
        else:
            self._keep(text[0])
        return text[1:]

    def _drop(self, *, leaving_gap: bool) -> None:
        self._just_dropped = True
        if leaving_gap and not self._last.isspace():
            self._gap = self._gap or " "

    def _space(self, space: str) -> None:
        self._at_line_start |= space == "\n"
        if self._last in _PAUSES + _CLOSERS:
            # At once, since it tells the voice that a clause is over. Other gaps wait, in case nothing follows.
            self._kept.append(space)
            self._last, self._gap = space, ""
        elif not self._last.isspace() and self._gap != "\n":
            self._gap = space

    def _keep(self, character: str) -> None:
        if self._just_dropped and self._gap == " " and character in _PAUSES:
            self._gap = ""
        elif self._just_dropped and self._last.isdigit() and character.isdigit():
            self._gap = self._gap or " "  # Or "2*3" would become twenty-three.
        self._kept.append(self._gap + character)
        self._last, self._gap, self._at_line_start, self._just_dropped = character, "", False, False


def without_markup(text: str) -> str:
    markup = MarkupFilter()
    return (markup.feed(text) + markup.finish()).rstrip()


def _is_unsayable(character: str) -> bool:
    if character in _SAYABLE_SYMBOLS:
        return False
    return unicodedata.category(character) in ("So", "Cc", "Cs") or bool(_PICTURE.match(character))


async def sayable(text: AsyncIterable[str]) -> AsyncGenerator[Spoken, None]:
    """Both the voice and the transcript read through this, so they hold the same text."""
    markup: MarkupFilter | None = None
    is_first = True
    async for chunk in text:
        if is_first and not isinstance(chunk, Spoken):
            markup = MarkupFilter()
        is_first, chunk = False, chunk if isinstance(chunk, Spoken) else Spoken(chunk)
        yield Spoken(markup.feed(chunk), chunk.style, streamed=chunk.streamed) if markup else chunk
    if markup and (rest := markup.finish()):
        yield Spoken(rest)
