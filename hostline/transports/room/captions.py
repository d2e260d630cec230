"""Captions on `lk.transcription`, as LiveKit's frontends expect them."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from livekit import rtc
from livekit.agents import io, utils

from hostline.compat.rooms import TOPIC_TRANSCRIPTION, caption_attributes

logger = logging.getLogger(__name__)


class Captions:
    def __init__(self, room: rtc.Room, agent_output: io.TextOutput) -> None:
        self._room = room
        self._agent_output = agent_output
        self._shown = ""
        self._segments: dict[str, str] = {}
        self._unsent: asyncio.Queue[Callable[[], Awaitable[None]]] = asyncio.Queue()
        self._sending = asyncio.create_task(self._send())

    def of_agent(self, text: str, final: bool) -> None:
        """`text` is all of the line that has been played."""
        added = text[len(self._shown) :]
        self._shown = "" if final else self._shown + added
        if added or final:
            self._unsent.put_nowait(partial(self._send_agent, added, final))

    def of_person(self, identity: str, text: str, final: bool) -> None:
        segment = self._segments.pop(identity, None) or utils.shortuuid("SG_")
        if not final:
            self._segments[identity] = segment
        self._unsent.put_nowait(partial(self._send_person, identity, segment, text, final))

    async def aclose(self) -> None:
        await utils.aio.cancel_and_wait(self._sending)

    async def _send(self) -> None:
        while True:
            send = await self._unsent.get()
            try:
                await send()
            except Exception:
                logger.debug("A caption could not be sent.", exc_info=True)

    async def _send_agent(self, added: str, final: bool) -> None:
        if added:
            await self._agent_output.capture_text(added)
        if final:
            self._agent_output.flush()

    async def _send_person(self, identity: str, segment: str, text: str, final: bool) -> None:
        tracks = self._room.remote_participants[identity].track_publications.values()
        track_id = next((track.sid for track in tracks if track.kind == rtc.TrackKind.KIND_AUDIO), "")
        attributes = caption_attributes(segment, track_id, final=final)
        writer = await self._room.local_participant.stream_text(
            topic=TOPIC_TRANSCRIPTION, sender_identity=identity, attributes=attributes
        )
        await writer.write(text)
        await writer.aclose()
