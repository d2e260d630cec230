"""One person's incoming audio, as a steady stream of 16 kHz frames."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncIterator, Callable

from livekit import rtc
from livekit.agents.utils import aio

from hostline.support.audio import Converter
from hostline.transports.base import SAMPLE_BYTES

SAMPLE_RATE = 16_000
FRAME_S = 0.02
FRAME_SAMPLES = round(SAMPLE_RATE * FRAME_S)
FRAME_BYTES = FRAME_SAMPLES * SAMPLE_BYTES
JITTER_S = 0.2
TIMER_SLACK_S = 0.002
MAX_BUFFERED_FRAMES = 3000
logger = logging.getLogger(__name__)


class Intake:
    """`on_end` is given the reason when the audio stops for good."""

    def __init__(self, audio: AsyncIterator[bytes], sample_rate: int, on_end: Callable[[str], object]) -> None:
        self._queue: deque[bytes | Callable[[], None]] = deque()
        self._changed = asyncio.Event()
        self._alarm: asyncio.TimerHandle | None = None
        self._has_room = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._heard_until = self._loop.time()
        self._reader = asyncio.create_task(self._read(audio, sample_rate, on_end))

    def in_order(self, action: Callable[[], None]) -> None:
        """Runs it when the audio received so far has been heard."""
        self._queue.append(action)
        self._changed.set()

    async def next_frame(self) -> rtc.AudioFrame:
        # A client may send a whole utterance at once, or nothing while its caller is quiet. So frames are
        # paced, and a gap is filled with the silence that ends the turn.
        if (ahead_s := self._heard_until - self._loop.time()) > JITTER_S:
            await asyncio.sleep(ahead_s - JITTER_S / 2)
        if pcm := await self._received_by(self._heard_until + JITTER_S):
            self._heard_until = max(self._heard_until, self._loop.time() - JITTER_S / 2)
        self._heard_until += FRAME_S
        self._has_room.set()
        return rtc.AudioFrame(pcm or bytes(FRAME_BYTES), SAMPLE_RATE, 1, FRAME_SAMPLES)

    async def aclose(self) -> None:
        await aio.cancel_and_wait(self._reader)

    async def _received_by(self, deadline: float) -> bytes | None:
        while True:
            while self._queue:
                if not callable(received := self._queue.popleft()):
                    return received
                received()
            # One alarm serves many frames, which costs far less than a timeout for each.
            self._alarm = self._alarm or self._loop.call_at(deadline, self._ring)
            self._changed.clear()
            await self._changed.wait()
            if not self._queue and self._loop.time() > deadline - TIMER_SLACK_S:
                return None

    def _ring(self) -> None:
        self._alarm = None
        self._changed.set()

    async def _read(self, audio: AsyncIterator[bytes], sample_rate: int, on_end: Callable[[str], object]) -> None:
        buffer, converter = bytearray(), Converter(sample_rate, SAMPLE_RATE)
        try:
            async for chunk in audio:
                buffer += converter.push(chunk)
                while len(buffer) >= FRAME_BYTES:
                    self._queue.append(bytes(buffer[:FRAME_BYTES]))
                    self._changed.set()
                    del buffer[:FRAME_BYTES]
                while len(self._queue) > MAX_BUFFERED_FRAMES:
                    self._has_room.clear()
                    await self._has_room.wait()
        except Exception:
            logger.exception("The transport stopped delivering audio.")
            on_end("transport_error")
        else:
            on_end("caller_hung_up")
