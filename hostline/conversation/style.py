"""How something should sound, and text that carries it."""

from collections.abc import AsyncIterable
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

Emotion = Literal["happy", "sad", "neutral", "excited"]
EMOTIONS: tuple[Emotion, ...] = get_args(Emotion)
SLOWEST, FASTEST = 0.5, 2.0
PIECE_TEXT = "text"
"""The key in a frame's `userdata`, on the first frame of each piece only. Joined, the texts are the message."""


@dataclass
class Style:
    """One for each reply. A model may name it after its text has begun, so it is read as each piece is voiced."""

    emotion: Emotion | None = None
    speed: float = 1.0


class Spoken(str):
    """Text with nothing left in it that must not be said.

    LiveKit hands the very string from `say` or `llm_node` to `tts_node`, so a style cannot stray to another line.
    """

    style: Style
    streamed: bool
    """More may follow, so it pays to start on the first clause."""
    audio: AsyncIterable[Any] | None
    """Frames in a realtime model's own voice. The chunks of one transcript share them, and are not synthesised."""

    def __new__(
        cls, text: str, style: Style | None = None, *, streamed: bool = False, audio: AsyncIterable[Any] | None = None
    ) -> Self:
        spoken = super().__new__(cls, text)
        spoken.style, spoken.streamed, spoken.audio = style or Style(), streamed, audio
        return spoken
