"""Watches this deployment's rooms. Every `serve` and `start` does, so that whichever is left notices."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from livekit import api
from livekit.agents.utils import aio

from hostline.providers.probe import TIMEOUT
from hostline.sessions.config import SessionConfig
from hostline.sessions.manager import SessionManager
from hostline.store import StoreError
from hostline.store.attendance import Attendance, attendance, cut_off
from hostline.store.waiting import Wait, WaitingCalls
from hostline.support.clock import wall_time
from hostline.support.errors import InvalidRequest, SessionNotFound
from hostline.worker.room_session import config_for, session_in
from hostline.worker.room_view import RoomView, is_phone_room
from hostline.worker.telephony.dialler import API_ERRORS
from hostline.worker.telephony.hold_tone import play_hold_tone

NO_WORKER, PROCESS_DIED = REASONS = ("no_worker", "process_died")

LOOK_EVERY_S = 0.7
# Time for LiveKit's own dispatch to work, and for a worker to renew its lease once the database is back.
GRACE = timedelta(seconds=2)
OFFER_EVERY = timedelta(seconds=2)
logger = logging.getLogger(__name__)


async def give_up(manager: SessionManager, session_id: str, wait: Wait, reason: str) -> bool:
    """False if a worker has the call after all. Safe to repeat, in case a process dies half way."""
    with suppress(InvalidRequest, SessionNotFound):  # No venue would take it, or it was erased: nobody to tell.
        config = None if wait.config is None else SessionConfig.model_validate(wait.config)
        session = await (manager.find_or_create(session_id, config) if config else manager.get(session_id))
        await session.fail_if_unattended(reason)
        record, runtime = session.record, manager.runtime
        if record.status == "active":
            return False
        if record.end_reason in REASONS:
            userdata = runtime.userdata(session_id, session.config, record.org, session.venue)
            userdata.restore(session.snapshot.userdata)
            await asyncio.to_thread(runtime.app.missed_call, userdata.unwrapped())
    return True


@asynccontextmanager
async def watching_rooms(manager: SessionManager) -> AsyncIterator[None]:
    """Does nothing unless LiveKit is configured."""
    if not (login := manager.runtime.settings.livekit_login):
        yield
        return
    async with api.LiveKitAPI(*login, timeout=TIMEOUT) as client:
        watching = asyncio.create_task(RoomWatch(manager, client).run())
        try:
            yield
        finally:
            await aio.cancel_and_wait(watching)


class RoomWatch:
    def __init__(self, manager: SessionManager, client: api.LiveKitAPI) -> None:
        self._manager = manager
        self._client = client
        self._settings = manager.runtime.settings
        self._database = manager.runtime.database
        self._waiting = WaitingCalls(self._database)
        self._tending: dict[str, asyncio.Task[None]] = {}
        self._tones: dict[str, asyncio.Task[None]] = {}

    async def run(self) -> None:
        blind = False
        try:
            while True:
                try:
                    await self._look()
                    blind = False
                except Exception as error:
                    if not blind:
                        logger.warning("Cannot watch for callers without a worker (%s).", type(error).__name__)
                    blind = True
                await asyncio.sleep(LOOK_EVERY_S)
        finally:
            await aio.cancel_and_wait(*self._tending.values(), *self._tones.values())

    async def _look(self) -> None:
        # The store is read first, so that a room which is newer than the list cannot seem to have closed.
        waiting, silent = await asyncio.to_thread(lambda: (self._waiting.ids(), cut_off(self._database)))
        for session_id, tone in self._tones.items():
            if session_id not in waiting and not tone.cancelling():
                tone.cancel()
        listed = await self._client.room.list_rooms(api.ListRoomsRequest())
        rooms = {session_in(room.name, room.sid): room.name for room in listed.rooms}
        ids = {*rooms, *waiting, *silent}
        known = await asyncio.to_thread(attendance, self._database, ids) if ids else {}
        for session_id in ids - set(self._tending):
            name, found = rooms.get(session_id), known.get(session_id)
            if found or session_id in waiting or self._settings.agent_name or is_phone_room(name or ""):
                # A task each, because a room that is closing is slow to answer.
                self._tending[session_id] = asyncio.create_task(
                    self._tend_apart(session_id, name, found, session_id in waiting)
                )

    async def _tend_apart(self, session_id: str, name: str | None, found: Attendance | None, waiting: bool) -> None:
        try:
            with suppress(StoreError, *API_ERRORS):  # The next look tries again.
                await self._tend(session_id, name, found, waiting)
        except Exception:
            logger.exception("A call without a worker could not be helped.", extra={"session_id": session_id})
        finally:
            del self._tending[session_id]

    async def _tend(self, session_id: str, name: str | None, found: Attendance | None, waiting: bool) -> None:
        if found and found.state == "attended":
            if waiting:
                await asyncio.to_thread(self._waiting.remove, session_id)
            return
        room = await self._view(name)
        state = found.state if found else "unanswered"
        if state != "cut_off" and room.people and room.has_agent:
            return  # A worker is setting up, ringing someone or saying goodbye.
        if state == "ended" and not waiting:
            await self._close(room)
        elif waiting:
            if wait := await asyncio.to_thread(self._waiting.take_turn, session_id, lasting=OFFER_EVERY):
                # Looked at again, since a busy process can be seconds getting its turn, and miss another's offer.
                await self._act(session_id, await self._view(name), found, wait)
        elif state == "cut_off" or (room.people and (found or room.asked_for_us)):
            config = None
            with suppress(InvalidRequest):
                config = None if found else config_for(self._manager.runtime, room.sip_attributes, room.metadata)
            stored = config.model_dump(mode="json", exclude_defaults=True) if config else None
            await asyncio.to_thread(self._waiting.add, session_id, stored, grace=GRACE)

    async def _view(self, name: str | None) -> RoomView:
        return await RoomView.of(self._client, name, self._settings.agent_name) if name else RoomView()

    async def _act(self, session_id: str, room: RoomView, found: Attendance | None, wait: Wait) -> None:
        state, about = found.state if found else "unanswered", {"session_id": session_id}
        in_time = (wall_time() - wait.since).total_seconds() < self._settings.answer_wait_s
        if room.people and state != "ended":
            if room.expects_a_worker(found.heard_at.timestamp() if found and state == "cut_off" else 0):
                return
            if in_time:
                self._hold(session_id, room)
                logger.warning("A caller has no worker. Offering the call again.", extra=about)
                await self._client.agent_dispatch.create_dispatch(
                    api.CreateAgentDispatchRequest(
                        room=room.name, agent_name=self._settings.agent_name, metadata=room.metadata
                    )
                )
                return
            logger.error("No worker took a call in time. Start more, or raise HOSTLINE_CAPACITY.", extra=about)
        reason = PROCESS_DIED if state == "cut_off" and not room.people else NO_WORKER
        if await give_up(self._manager, session_id, wait, reason):
            await self._close(room)
            await asyncio.to_thread(self._waiting.remove, session_id)

    def _hold(self, session_id: str, room: RoomView) -> None:
        if room.needs_hold_tone and session_id not in self._tones:
            tone = self._tones[session_id] = asyncio.create_task(play_hold_tone(self._settings, room.name))
            tone.add_done_callback(lambda _: self._tones.pop(session_id))

    async def _close(self, room: RoomView) -> None:
        """People who have each other, as after a transfer, are left to talk."""
        if len(room.people) == 1:
            await self._client.room.delete_room(api.DeleteRoomRequest(room=room.name))
