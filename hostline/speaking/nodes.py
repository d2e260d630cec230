"""What an agent's `tts_node` and `transcription_node` do."""

from collections.abc import AsyncGenerator, AsyncIterable, Mapping
from typing import Any, Protocol, runtime_checkable

from livekit import rtc
from livekit.agents import tts

from hostline.speaking.fixed_lines import FixedLines
from hostline.speaking.markup import MarkupFilter
from hostline.speaking.pieces import pieces
from hostline.speaking.pronunciation import respelled
from hostline.speaking.style import PIECE_TEXT, Spoken, Style


@runtime_checkable
class ExpressiveTTS(Protocol):
    def perform(self, text: str, style: Style, voices: Mapping[str, str], *, fixed: bool = False) -> tts.ChunkedStream:
        """`synthesize` in a style, and in the voice that `voices` names for whichever provider speaks.

        The audio of a `fixed` text may be kept.
        """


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


async def speak(
    text: AsyncIterable[str],
    engine: tts.TTS[Any],
    voices: Mapping[str, str],
    pronunciations: Mapping[str, str],
    fixed: FixedLines | None = None,
) -> AsyncGenerator[rtc.AudioFrame, None]:
    """LiveKit queues the frames without waiting for them to play, so each piece is made while the last is heard."""
    fixed = fixed or FixedLines("")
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
