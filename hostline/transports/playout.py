"""Plays the agent's audio to a transport in real time, so that it can be held, resumed or cut off at once."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
from livekit import rtc
from livekit.agents.utils import aio
from livekit.agents.voice import io
from numpy.typing import NDArray

from hostline.transports.base import SAMPLE_BYTES, Buffering, Outlet
from hostline.transports.spoken_line import SpokenLine

FADE_S = 0.25
Samples = NDArray[np.float32]

Hold = Literal["now", "after_sentence"]
CHUNK_S = 0.02
# A transport that buffers can take audio back, so it gets fewer and larger chunks, which cost less.
BUFFERED_CHUNK_S = 0.08
LEAD_S = 0.06
LAST_SYLLABLE_S = 0.15
CAPTION_EVERY_S = 0.15
SEND_TIMEOUT_S = 10
logger = logging.getLogger(__name__)


@dataclass
class _Loop:
    samples: Samples
    position: int = 0
    gain: float = 0
    target: float = 1


class Backdrop:
    def __init__(self, sample_rate: int, on_start: Callable[[], None]) -> None:
        self.sample_rate = sample_rate
        self._on_start = on_start
        self._named: dict[str, _Loop] = {}
        self._loops: list[_Loop] = []

    @property
    def playing(self) -> bool:
        return bool(self._loops)

    def play(self, layer: str, samples: Samples | None) -> None:
        """Fades out what the layer was playing, unless that is the same sound."""
        current = self._named.get(layer)
        if current and current.samples is samples:
            return
        if current:
            self._named.pop(layer).target = 0
        if samples is not None:
            self._named[layer] = _Loop(samples)
            self._loops.append(self._named[layer])
            self._on_start()

    def under(self, pcm: bytes) -> bytes:
        if not self._loops:
            return pcm
        mixed = np.frombuffer(pcm, np.int16).astype(np.float32)
        step = len(mixed) / self.sample_rate / FADE_S
        for loop in self._loops:
            before, loop.gain = loop.gain, loop.gain + max(-step, min(step, loop.target - loop.gain))
            places = np.arange(loop.position, loop.position + len(mixed)) % len(loop.samples)
            mixed += loop.samples[places] * np.linspace(before, loop.gain, len(mixed), dtype=np.float32)
            loop.position = (loop.position + len(mixed)) % len(loop.samples)
        self._loops = [loop for loop in self._loops if loop.target or loop.gain > step / 2]
        return mixed.clip(-32768, 32767).astype(np.int16).tobytes()


class Playout(io.AudioOutput):
    def __init__(self, transport: Outlet, hang_up: Callable[[str], object]) -> None:
        # With no sample rate asked for, LiveKit passes on the voice's frames as they are, with their words.
        super().__init__(label="transport", capabilities=io.AudioOutputCapabilities(pause=False))
        self.backdrop = Backdrop(transport.sample_rate, self._wake)
        self.on_caption: Callable[[str, bool], None] = lambda _text, _final: None
        self.on_audio: Callable[[bytes, int], None] = lambda _pcm, _rate: None
        self._transport = transport
        self._buffer = transport if isinstance(transport, Buffering) else None
        self._chunk_s = BUFFERED_CHUNK_S if self._buffer else CHUNK_S
        self._hang_up = hang_up
        self._loop = asyncio.get_running_loop()
        self._lines: list[SpokenLine] = []
        self._hold: Hold | None = None
        self._stopped = self._broken = False
        self._sent_until = self._speech_until = self._next_line_at = self._next_caption_at = 0.0
        self._changed = asyncio.Event()
        self._player = asyncio.create_task(self._play())

    @property
    def line(self) -> SpokenLine | None:
        return next((line for line in self._lines if not line.interrupted), None)

    @property
    def audible(self) -> bool:
        """Whether a line is under way, and has not come to rest on a hold."""
        line = self.line
        return bool(line and line.started) and not (self._stopped and self._speech_until <= self._loop.time())

    def hold(self, when: Hold | None) -> None:
        if when != self._hold:
            self._hold = when
            self._wake()

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        await super().capture_frame(frame)
        if not self._lines or self._lines[-1].complete:
            self._lines.append(SpokenLine(self._transport.sample_rate))
        self._lines[-1].add(frame)
        self._wake()

    def flush(self) -> None:
        super().flush()
        if self._lines:
            self._lines[-1].end()
            self._wake()

    def clear_buffer(self) -> None:
        super().flush()
        for line in self._lines:
            line.interrupted = line.complete = True
        self._wake()

    async def aclose(self) -> None:
        await aio.cancel_and_wait(self._player)

    async def _play(self) -> None:
        while True:
            self._changed.clear()
            line, looked_at = self._lines[0] if self._lines else None, self._loop.time()
            if line and (line.interrupted or (not line.remaining_s and self._speech_until <= looked_at)):
                await self._finish(line)
                continue
            if line:
                await self._obey_hold(line)
            now = self._loop.time()
            speaking = line if line and line.unsent and not self._stopped and self._next_line_at <= now else None
            lead_s = self._buffer.lead_s if self._buffer else LEAD_S
            if speaking and self._speech_until <= now < self._sent_until - LEAD_S:
                await self._clear()  # Speech need not queue behind the backdrop.
            if not speaking and not self.backdrop.playing:
                # Not from `now`: a line that ended since the look above would never be finished.
                due = (at for at in (self._speech_until, self._next_line_at) if at > looked_at)
                await self._wait(min(due, default=None))
            elif self._sent_until - now > lead_s:
                await self._wait(self._sent_until - lead_s + CHUNK_S / 2)
            else:
                await self._send_chunk(speaking)

    async def _obey_hold(self, line: SpokenLine) -> None:
        at_once = self._hold == "now" and line.remaining_s > LAST_SYLLABLE_S
        stop = at_once or (self._hold is not None and (self._stopped or line.between_sentences))
        if stop and not self._stopped and at_once:
            await self._take_back(line)
        elif self._stopped and not stop:
            line.back_to_a_gap()
        self._stopped = stop

    async def _take_back(self, line: SpokenLine) -> None:
        now = self._loop.time()
        if self._buffer and self._speech_until > now:
            line.take_back(self._speech_until - now)
            await self._clear()

    async def _clear(self) -> None:
        if self._buffer:
            self._sent_until = self._speech_until = self._loop.time()
            with suppress(Exception):  # The next chunk finds out if the transport has gone.
                await self._buffer.clear()

    async def _send_chunk(self, line: SpokenLine | None) -> None:
        rate, now = self._transport.sample_rate, self._loop.time()
        pcm = line.take(round(rate * self._chunk_s)) if line else bytes(round(rate * self._chunk_s) * SAMPLE_BYTES)
        self._sent_until = max(self._sent_until, now) + len(pcm) / SAMPLE_BYTES / rate
        if line:
            self._speech_until = self._sent_until
            if not line.started:
                line.started = True
                self.on_playback_started(created_at=time.time())
            if now >= self._next_caption_at:
                self._next_caption_at = now + CAPTION_EVERY_S
                self.on_caption(line.played_text, False)
        pcm = self.backdrop.under(pcm)
        self.on_audio(pcm, rate)
        if self._broken:
            return
        try:
            async with asyncio.timeout(SEND_TIMEOUT_S):
                await self._transport.audio_out(pcm)
        except Exception:
            logger.exception("The transport stopped taking audio.")
            self._broken = True
            self._hang_up("transport_error")

    async def _finish(self, line: SpokenLine) -> None:
        if line.interrupted:
            await self._take_back(line)
        else:
            self._next_line_at = self._speech_until + line.closing_pause_s
        del self._lines[0]
        self._stopped = False
        played = line.played_text.rstrip() if line.interrupted else None
        self.on_caption(line.text if played is None else played, True)
        self.on_playback_finished(
            playback_position=line.played_s, interrupted=line.interrupted, synchronized_transcript=played
        )

    def _wake(self) -> None:
        self._changed.set()

    async def _wait(self, until: float | None) -> None:
        timer = self._loop.call_at(until, self._wake) if until else None
        try:
            await self._changed.wait()
        finally:
            if timer:
                timer.cancel()
