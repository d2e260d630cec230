"""Records a call in stereo as it goes, with the people on the left and the agent on the right."""

import asyncio
import io
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from hostline.audio import Converter
from hostline.language import N_
from hostline.sessions.keypad_tones import has_keypad_tone
from hostline.waiting import within

RECORDING_NOTICE = N_("This call is being recorded.")
SAMPLE_RATE = 16_000
JITTER_S = 0.25
WRITE_EVERY_S = 2
TONE_EDGE_S = 0.06
logger = logging.getLogger(__name__)


class Recording:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._loop = asyncio.get_running_loop()
        self._began_at = self._loop.time()
        self._tracks: dict[str | None, tuple[Converter, int]] = {}
        self._unwritten = np.zeros((0, 2), np.int32)
        self._written = 0
        self._silences: list[tuple[int, int]] = []
        self.hold_from_s: Callable[[], float] = self.position_s
        """What follows this position stays in memory, where it can still be silenced."""
        self._ended = asyncio.Event()
        self._writing = asyncio.create_task(self._write())

    def add(self, person_id: str | None, pcm: bytes, rate: int) -> None:
        """The agent has no id."""
        if self._writing.done():
            return
        converter, start = self._tracks.get(person_id) or (Converter(rate, SAMPLE_RATE), -SAMPLE_RATE)
        # Chunks arrive unevenly, and a gap for each late one would be heard as crackle.
        if start < self._now() - JITTER_S * SAMPLE_RATE:
            start = self._now()
        samples, offset = np.frombuffer(converter.push(pcm), np.int16), max(0, start - self._written)
        self._tracks[person_id] = converter, self._written + offset + len(samples)
        if (missing := offset + len(samples) - len(self._unwritten)) > 0:
            self._unwritten = np.pad(self._unwritten, ((0, missing + SAMPLE_RATE), (0, 0)))
        self._unwritten[offset : offset + len(samples), int(person_id is None)] += samples
        if person_id is not None and has_keypad_tone(samples, SAMPLE_RATE):
            at_s = (self._written + offset) / SAMPLE_RATE
            self.silence(at_s - TONE_EDGE_S, at_s + len(samples) / SAMPLE_RATE + TONE_EDGE_S)

    def position_s(self) -> float:
        return self._now() / SAMPLE_RATE

    def silence(self, from_s: float, until_s: float) -> None:
        """Only the people's side. The span may reach into the future."""
        self._silences.append((round(from_s * SAMPLE_RATE), round(until_s * SAMPLE_RATE)))

    async def aclose(self) -> None:
        self._ended.set()
        await self._writing

    def _now(self) -> int:
        return round((self._loop.time() - self._began_at) * SAMPLE_RATE)

    async def _write(self) -> None:
        import soundfile

        try:
            self._path.parent.mkdir(exist_ok=True)
            with await asyncio.to_thread(_open_at_end, self._path) as file:
                last = False
                while not last:
                    with suppress(TimeoutError):
                        await within(self._ended.wait(), WRITE_EVERY_S)
                    last = self._ended.is_set()
                    ends = (end for _, end in self._tracks.values())
                    settled = min(self._now() - SAMPLE_RATE, round(self.hold_from_s() * SAMPLE_RATE))
                    until = max(ends, default=0) if last else settled
                    await asyncio.to_thread(file.write, self._take(max(0, until - self._written)))
        except (OSError, soundfile.SoundFileError):
            logger.exception("The recording could not be written.")  # A full disk must not end the call.

    def _take(self, count: int) -> np.ndarray:
        ready, self._unwritten = self._unwritten[:count], self._unwritten[count:]
        for start, end in self._silences:
            ready[max(0, start - self._written) : max(0, end - self._written), 0] = 0
        self._written += count
        self._silences = [(start, end) for start, end in self._silences if end > self._written]
        return np.pad(ready, ((0, count - len(ready)), (0, 0))).clip(-32768, 32767).astype(np.int16)


def _open_at_end(path: Path) -> Any:
    """Opus cannot be appended to, so what a worker recorded before it died is copied to a new file."""
    import soundfile

    earlier = b""
    with suppress(FileNotFoundError):
        earlier = path.read_bytes()
        path.unlink()
    file = soundfile.SoundFile(path, "w", SAMPLE_RATE, 2, "OPUS")
    with suppress(soundfile.SoundFileError), soundfile.SoundFile(io.BytesIO(earlier)) as source:
        while len(block := source.read(SAMPLE_RATE, "int16")):
            file.write(block)
    return file
