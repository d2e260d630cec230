"""A caller who plays prepared audio in real time, for `call` and for tests."""

import asyncio
from collections.abc import AsyncIterator

from hostline.support.audio import StereoRecorder
from hostline.transports.base import SAMPLE_BYTES

CHUNK_S = 0.02


class ScriptedCaller:
    def __init__(self, sample_rate: int, recorder: StereoRecorder | None = None) -> None:
        self.sample_rate = sample_rate
        self._recorder = recorder
        self._unsaid = bytearray()
        self._finished = asyncio.Event()
        self._connected_at = 0.0
        self._connected = False

    async def say(self, pcm: bytes) -> None:
        """Returns when the last of it has been played, or the call has ended."""
        if self._connected and pcm:
            self._finished.clear()
            self._unsaid += pcm
            await self._finished.wait()

    async def connect(self) -> None:
        self._connected, self._connected_at = True, asyncio.get_running_loop().time()

    async def disconnect(self) -> None:
        self._connected = False
        self._finished.set()

    async def audio_in(self) -> AsyncIterator[bytes]:
        chunk_bytes = round(self.sample_rate * CHUNK_S) * SAMPLE_BYTES
        at_s = 0.0
        while self._connected:
            await asyncio.sleep(self._connected_at + at_s + CHUNK_S - asyncio.get_running_loop().time())
            chunk = bytes(self._unsaid[:chunk_bytes]).ljust(chunk_bytes, b"\0")
            del self._unsaid[:chunk_bytes]
            if self._recorder:
                self._recorder.add("caller", chunk, at_s)
            if not self._unsaid:
                self._finished.set()
            at_s += chunk_bytes / SAMPLE_BYTES / self.sample_rate
            yield chunk

    async def audio_out(self, pcm: bytes) -> None:
        if self._recorder:
            self._recorder.add("agent", pcm, asyncio.get_running_loop().time() - self._connected_at)
