"""One line of the agent's on its way to the caller: its audio, its words, and how far it has got."""

import re

import numpy as np
from livekit import rtc

from hostline.conversation.style import PIECE_TEXT
from hostline.support.audio import Converter
from hostline.transports.base import SAMPLE_BYTES

CHARACTERS_PER_S = 15
INAUDIBLE_PEAK = 64
LONGEST_PAUSE_S = 1
REWIND_S = 0.5
GAP_S = 0.03
SENTENCE_END = re.compile(r"[.!?…][\"')\u201d\u2019]*\s*$")


class SpokenLine:
    """Positions count samples. The voice marks the first frame of each piece of text with its words."""

    def __init__(self, sample_rate: int) -> None:
        self._rate = sample_rate
        self._pcm = bytearray()
        self._converter: Converter | None = None
        self._pieces: list[tuple[int, str]] = []
        self._sentence_starts = [0]
        self._position = self._furthest = 0
        self.started = self.complete = self.interrupted = False
        self.closing_pause_s = 0.0
        """The silence that was cut from its end."""

    @property
    def text(self) -> str:
        return "".join(text for _, text in self._pieces)

    @property
    def unsent(self) -> bool:
        return self._position < self._length

    @property
    def played_s(self) -> float:
        return max(self._position, self._furthest) / self._rate

    @property
    def remaining_s(self) -> float:
        return (self._length - self._position) / self._rate if self.complete else float("inf")

    @property
    def between_sentences(self) -> bool:
        return self._position in self._sentence_starts

    @property
    def in_closing_question(self) -> bool:
        return self.complete and self.text.rstrip().endswith("?") and self._position >= self._sentence_starts[-1]

    @property
    def played_text(self) -> str:
        """Exact for whole pieces. Within one, words are taken to be spread evenly, and count once finished."""
        position, played = max(self._position, self._furthest), ""
        ends = [*(start for start, _ in self._pieces[1:]), self._length]
        for (start, text), end in zip(self._pieces, ends, strict=False):
            if end == self._length and not self.complete:
                end = max(end, start + len(text) * self._rate // CHARACTERS_PER_S)
            if position < end:
                reached = len(text) * max(0, position - start) // max(1, self._audible_end(start, end) - start)
                return played + (text if reached >= len(text) else text[: text.rfind(" ", 0, reached + 1) + 1])
            played += text
        return played

    def add(self, frame: rtc.AudioFrame) -> None:
        if (text := frame.userdata.get(PIECE_TEXT)) is not None:
            if self._pieces and SENTENCE_END.search(self._pieces[-1][1]):
                self._sentence_starts.append(self._length)
            self._pieces.append((self._length, text))
        self._converter = self._converter or Converter(frame.sample_rate, self._rate)
        self._pcm += self._converter.push(bytes(frame.data))

    def end(self) -> None:
        if self.complete:
            return
        self._pcm += self._converter.flush() if self._converter else b""
        # The caller hears that the agent has finished, so a closing pause only keeps the next line apart.
        end = max(self._audible_end(0, self._length), self._position, min(1, self._length))
        self.complete, self.closing_pause_s = True, (self._length - end) / self._rate
        del self._pcm[end * SAMPLE_BYTES :]

    def take(self, samples: int) -> bytes:
        """The next audio, which stops short at the end of a sentence."""
        start = self._position
        self._position = min(start + samples, self._length, *(at for at in self._sentence_starts if at > start))
        return bytes(self._pcm[start * SAMPLE_BYTES : self._position * SAMPLE_BYTES])

    def take_back(self, seconds: float) -> None:
        self._position = max(0, self._position - round(seconds * self._rate))

    def back_to_a_gap(self) -> None:
        """So that speech does not start again in the middle of a word."""
        size = round(GAP_S * self._rate)
        count = min(self._position, round(REWIND_S * self._rate)) // size
        if count and not self.between_sentences:
            start = self._position - count * size
            levels = self._magnitudes(start, self._position).reshape(count, size).mean(axis=1)
            self._furthest = max(self._furthest, self._position)
            self._position = start + (count - 1 - int(levels[::-1].argmin())) * size

    @property
    def _length(self) -> int:
        return len(self._pcm) // SAMPLE_BYTES

    def _audible_end(self, start: int, end: int) -> int:
        if end > self._length:
            return end
        start = max(start, end - LONGEST_PAUSE_S * self._rate)
        loud = np.flatnonzero(self._magnitudes(start, end) > INAUDIBLE_PEAK)
        return start + int(loud[-1]) + 1 if len(loud) else start

    def _magnitudes(self, start: int, end: int) -> np.ndarray:
        return np.abs(np.frombuffer(self._pcm[start * SAMPLE_BYTES : end * SAMPLE_BYTES], np.int16).astype(np.int32))
