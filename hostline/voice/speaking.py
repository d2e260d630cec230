"""From a reply's text to audio: where it is cut, how its words are respelled, and which pieces may be cached."""

import re
import unicodedata
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable, Iterable, Mapping
from contextlib import aclosing
from typing import Any, Protocol, runtime_checkable

from livekit import rtc
from livekit.agents import tts
from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT

from hostline.conversation.markup import sayable
from hostline.conversation.style import PIECE_TEXT, Spoken, Style
from hostline.conversation.userdata import Userdata

OPENING = re.compile(r".{8,}?[,:] ")

FIRST_CLAUSE_WORDS = 3
LONGEST_PIECE_CHARACTERS = 400

_SHORTENED = re.compile(r"(?i)(mrs?|ms|dr|st|mt|prof|jr|sr|vs|ave|blvd|approx)\.|([^\W\d]\.)+")
_OPENERS = "\"'(\u201c\u2018"
_CLOSERS = "\"')\u201d\u2019"
_SENTENCE_ENDS = (".", "!", "?", "…", "\u0964", "\u061f")
_UNSPACED_SENTENCE_ENDS = ("\u3002", "\uff01", "\uff1f")
_CLAUSE_ENDS = (",", ";", ":", "\u2014", "\u2013")


class FixedLines:
    """Fixed are the catalogue's lines that have no placeholder, and any part of a line that was declared."""

    def __init__(self, lines: Iterable[str] = (), in_catalogue: Callable[[str], bool] = lambda _text: False) -> None:
        self._in_catalogue = in_catalogue
        self._declared = set(lines)

    def declare(self, lines: Iterable[str]) -> None:
        self._declared.update(lines)

    def __contains__(self, text: str) -> bool:
        text = text.strip()
        return self._in_catalogue(text) or any(text in line for line in self._declared)

    def split(self, sentence: str) -> list[str]:
        """A fixed opening is spoken apart, so that it can play while the rest is being made."""
        opening = OPENING.match(sentence)
        if opening and opening[0] in self and sentence not in self:
            return [opening[0], sentence[opening.end() :]]
        return [sentence]


def respelled(text: str, pronunciations: Mapping[str, str]) -> str:
    """Whole words in any case. The longest entry wins, and a respelling is not respelled."""
    entries = sorted((written for written in pronunciations if written.strip()), key=len, reverse=True)
    if not entries:
        return text
    either = "|".join(f"({_pattern(written)})" for written in entries)
    return re.sub(
        rf"(?i)(?<!\w)(?:{either})(?!\w)",
        lambda found: pronunciations[entries[(found.lastindex or 1) - 1]],
        unicodedata.normalize("NFC", text),
    )


def _pattern(written: str) -> str:
    words = map(re.escape, unicodedata.normalize("NFC", written).split())
    return re.sub("['\u2019]", "['\u2019]", r"\s+".join(words))


async def pieces(text: AsyncIterable[Spoken]) -> AsyncIterator[Spoken]:
    """Sentences, each with the gap after it. A streamed reply's first piece may be only a clause."""
    piece, style, is_first = "", Style(), True
    async for chunk in text:
        if chunk.audio is not None:
            if piece:
                yield Spoken(piece, style)
            piece, is_first = "", False
            yield chunk
            continue
        for character in chunk:
            if piece.endswith(_UNSPACED_SENTENCE_ENDS) and character.isalnum():
                yield Spoken(piece, style)
                piece, is_first = "", False
            if not piece:
                style = chunk.style
            piece += character
            if character.isspace() and _is_complete(piece, hurried=is_first and chunk.streamed):
                yield Spoken(piece, style)
                piece, is_first = "", False
    if piece:
        yield Spoken(piece, style)


def _is_complete(piece: str, *, hurried: bool) -> bool:
    words = piece.split()
    # A list item's number is no sentence, and nor are dots.
    if not any(map(str.isalnum, piece)) or re.fullmatch(r"\d{1,2}\. ", piece):
        return False
    if piece.endswith("\n") or len(piece) > LONGEST_PIECE_CHARACTERS:
        return True
    word = words[-1].lstrip(_OPENERS).rstrip(_CLOSERS)
    if word.endswith(_SENTENCE_ENDS + _UNSPACED_SENTENCE_ENDS):
        return not _SHORTENED.fullmatch(word)
    return hurried and len(words) >= FIRST_CLAUSE_WORDS and word.endswith(_CLAUSE_ENDS)


@runtime_checkable
class ExpressiveTTS(Protocol):
    def perform(self, text: str, style: Style, voices: Mapping[str, str], *, fixed: bool = False) -> tts.ChunkedStream:
        """`synthesize` in a style, and in the voice that `voices` names for whichever provider speaks.

        The audio of a `fixed` text may be kept.
        """


class CallVoice:
    """How one call's text becomes audio, whichever agent has it."""

    def __init__(self, userdata: Userdata, fixed_lines: FixedLines) -> None:
        self._userdata = userdata
        self._fixed = fixed_lines

    def declare(self, lines: Iterable[str]) -> None:
        self._fixed.declare(lines)

    def speak(
        self, text: AsyncIterable[str], engine: tts.TTS[Any] | None, voices: Mapping[str, str]
    ) -> AsyncIterable[rtc.AudioFrame]:
        assert engine, "LiveKit asks for speech only on a call that has audio."
        userdata = self._userdata
        return speak(text, engine, {**userdata.voice_names(), **voices}, userdata.pronunciations(), self._fixed)

    async def labelled(self, frames: AsyncGenerator[rtc.AudioFrame, None]) -> AsyncGenerator[rtc.AudioFrame, None]:
        """LiveKit's own `tts_node` marks its sentences another way."""
        async with aclosing(frames):
            async for frame in frames:
                if words := frame.userdata.get(USERDATA_TIMED_TRANSCRIPT):
                    frame.userdata.setdefault(PIECE_TEXT, "".join(words))
                yield frame


async def speak(
    text: AsyncIterable[str],
    engine: tts.TTS[Any],
    voices: Mapping[str, str],
    pronunciations: Mapping[str, str],
    fixed: FixedLines | None = None,
) -> AsyncGenerator[rtc.AudioFrame, None]:
    """LiveKit queues the frames without waiting for them to play, so each piece is made while the last is heard."""
    fixed = fixed or FixedLines()
    async for piece in _parts(text, fixed):
        if piece.audio is not None:
            async for frame in piece.audio:
                yield frame
            continue
        words = respelled(piece.strip(), pronunciations)
        if isinstance(engine, ExpressiveTTS):
            stream = engine.perform(words, piece.style, voices, fixed=piece in fixed)
        else:
            stream = engine.synthesize(words)
        async with stream:
            label = {PIECE_TEXT: str(piece)}
            async for audio in stream:
                audio.frame.userdata.update(label)
                label = {}
                yield audio.frame


async def _parts(text: AsyncIterable[str], fixed: FixedLines) -> AsyncGenerator[Spoken, None]:
    async for whole in pieces(sayable(text)):
        if whole.audio is not None:
            yield whole
        else:
            for part in fixed.split(whole):
                yield Spoken(part, whole.style)
