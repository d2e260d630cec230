"""A phone call over Twilio's bidirectional Media Streams."""

import asyncio
import base64
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

from pydantic import Base64Bytes, BaseModel, Field
from starlette.websockets import WebSocket, WebSocketDisconnect

from hostline.support.audio import decode_mulaw, encode_mulaw
from hostline.support.clock import within

LAST_MARK = "last-word"
LAST_MARK_WAIT_S = 3


class Start(BaseModel):
    stream_sid: str = Field(alias="streamSid")
    call_sid: str = Field(alias="callSid")
    parameters: dict[str, str] = Field(alias="customParameters", default={})


class _Media(BaseModel):
    track: str = "inbound"
    payload: Base64Bytes


class StreamMessage(BaseModel):
    """Events and fields that are not listed are ignored, since Twilio may add more."""

    event: str
    start: Start | None = None
    media: _Media | None = None
    dtmf: dict[str, str] = {}
    mark: dict[str, str] = {}


class TwilioTransport:
    """The socket's owner has accepted it and read its `start`, and closes it."""

    sample_rate = 8000
    lead_s = 0.2

    def __init__(self, socket: WebSocket, stream_sid: str, on_key: Callable[[str], None]) -> None:
        self._socket = socket
        self._stream_sid = stream_sid
        self._on_key = on_key
        self._audio: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._played_out = asyncio.Event()

    async def connect(self) -> None:
        # Apart from `audio_in`, because the last mark comes back after the session has stopped listening.
        self._reading = asyncio.create_task(self._read())
        self._reading.add_done_callback(self._on_closed)

    async def disconnect(self) -> None:
        """Closing the socket ends the call, so it waits for Twilio to say that the last word has been played."""
        await self._send("mark", mark={"name": LAST_MARK})
        with suppress(TimeoutError):
            await within(self._played_out.wait(), LAST_MARK_WAIT_S)
        self._reading.cancel()
        await asyncio.gather(self._reading, return_exceptions=True)

    async def audio_in(self) -> AsyncIterator[bytes]:
        while (pcm := await self._audio.get()) is not None:
            yield pcm
        await self._reading  # A malformed message is an error, not a hang-up.

    async def audio_out(self, pcm: bytes) -> None:
        await self._send("media", media={"payload": base64.b64encode(encode_mulaw(pcm)).decode()})

    async def clear(self) -> None:
        await self._send("clear")

    async def _read(self) -> None:
        async for text in self._socket.iter_text():
            message = StreamMessage.model_validate_json(text)
            if message.event == "stop":
                return
            if message.media and message.media.track == "inbound":
                self._audio.put_nowait(decode_mulaw(message.media.payload))
            elif message.event == "dtmf":
                self._on_key(message.dtmf.get("digit", ""))
            elif message.mark.get("name") == LAST_MARK:
                self._played_out.set()

    def _on_closed(self, _reading: asyncio.Task[None]) -> None:
        self._audio.put_nowait(None)
        self._played_out.set()

    async def _send(self, event: str, **fields: Any) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # `audio_in` reports the hang-up.
            await self._socket.send_json({"event": event, "streamSid": self._stream_sid, **fields})
