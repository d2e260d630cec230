"""A transport for code in the same process."""

import asyncio
from collections.abc import AsyncIterator

from hostline.support.errors import InvalidRequest
from hostline.transports.base import SAMPLE_BYTES

MAX_UNREAD_CHUNKS = 3000


class QueueTransport:
    """What `Session.send_audio` and `Session.receive_audio` go through."""

    def __init__(self, sample_rate: int = 16_000) -> None:
        self.sample_rate = sample_rate
        self._to_agent: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._from_agent: asyncio.Queue[bytes | None] = asyncio.Queue()

    async def send(self, pcm: bytes) -> None:
        if len(pcm) % SAMPLE_BYTES:
            raise InvalidRequest("Audio must be whole 16-bit samples, but its length in bytes is odd.")
        self._to_agent.put_nowait(pcm)
        await asyncio.sleep(0)  # The session takes it in, so that a control sent next stays behind it.

    async def receive(self) -> AsyncIterator[bytes]:
        while (pcm := await self._from_agent.get()) is not None:
            yield pcm

    async def connect(self) -> None:
        """The queues are ready from the start."""

    async def disconnect(self) -> None:
        self._from_agent.put_nowait(None)

    async def audio_in(self) -> AsyncIterator[bytes]:
        while (pcm := await self._to_agent.get()) is not None:
            yield pcm

    async def audio_out(self, pcm: bytes) -> None:
        if self._from_agent.qsize() >= MAX_UNREAD_CHUNKS:
            self._from_agent.get_nowait()  # Nobody is listening; keep only the last minute.
        self._from_agent.put_nowait(pcm)
