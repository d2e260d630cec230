"""What an agent's `tts_node` does."""

from collections.abc import AsyncGenerator, AsyncIterable, Iterable, Mapping
from contextlib import aclosing
from typing import Any, Protocol, runtime_checkable

from livekit import rtc
from livekit.agents import tts
from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT

from hostline.conversation.userdata import Userdata
from hostline.speaking.fixed_lines import FixedLines
from hostline.speaking.markup import sayable
from hostline.speaking.pieces import pieces
from hostline.speaking.pronunciation import respelled
from hostline.speaking.style import PIECE_TEXT, Spoken, Style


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
