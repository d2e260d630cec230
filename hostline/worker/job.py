"""One job of the worker: joins a room, and runs its call."""

import asyncio
import logging
from contextlib import suppress

from livekit import api, rtc
from livekit.agents import JobContext

from hostline.compat.rooms import ATTRIBUTE_AGENT_NAME
from hostline.providers.failover.tts import stored_clips
from hostline.sessions.manager import SessionManager
from hostline.sessions.session import Session
from hostline.store import StoreError
from hostline.store.attendance import attendance
from hostline.support.clock import within
from hostline.support.errors import HostlineError, InvalidRequest, SessionBusy, SessionEnded, SessionNotFound
from hostline.transports.room import RoomLine
from hostline.transports.room.audio import Loudspeaker
from hostline.worker.room_session import config_for, session_in, session_of
from hostline.worker.telephony.answering import answer_phone, is_phone, turn_away
from hostline.worker.telephony.dialler import API_ERRORS

CALLER_WAIT_S = 60
SAVE_WAIT_S = 120
POLL_S = 0.05
logger = logging.getLogger(__name__)


class RoomCall:
    def __init__(self, job: JobContext, manager: SessionManager) -> None:
        self._job = job
        self._manager = manager
        self._session_id = session_in(job.job.room.name, job.job.room.sid)

    async def run(self) -> None:
        """Closes the room afterwards, unless another worker has the call."""
        await self._job.connect()
        try:
            with suppress(SessionEnded, SessionNotFound):
                await self._converse()
        except SessionBusy:
            return
        except asyncio.CancelledError:  # The worker is closing, and has waited long enough.
            await self._manager.end_calls()
        except Exception as error:
            known = isinstance(error, HostlineError)
            logger.error("A call could not be taken. %s", error if known else "", exc_info=not known)
            await self._apologise()
        if not await self._has_moved():
            await self._job.delete_room()
            await self._let_the_record_be_saved()

    async def _converse(self) -> None:
        job, runtime = self._job, self._manager.runtime
        try:
            caller = await within(job.wait_for_participant(), CALLER_WAIT_S)
        except TimeoutError:
            return  # Nobody came.
        made_for_it = session_of(job.job.room.name) is not None
        try:
            session = await (self._manager.get(self._session_id) if made_for_it else self._session_for(caller))
        except InvalidRequest:
            if not is_phone(caller):
                raise
            await turn_away(job, caller, runtime.settings)
            return
        evicting = asyncio.create_task(self._evict_earlier_workers(session))
        try:
            if is_phone(caller):
                line = await answer_phone(job, runtime, caller, session, we_rang=made_for_it)
                await line.wait_while_they_talk()
            else:
                await session.start(RoomLine(job.room))
                await session.wait_until_released()
        finally:
            evicting.cancel()

    async def _session_for(self, caller: rtc.RemoteParticipant) -> Session:
        attributes = caller.attributes if is_phone(caller) else None
        config = config_for(self._manager.runtime, attributes, self._job.job.metadata)
        return await self._manager.find_or_create(self._session_id, config)

    async def _evict_earlier_workers(self, session: Session) -> None:
        """A dead one stays listed for a while, and frontends would go on listening to it."""
        room = self._job.room
        ours = room.local_participant.attributes.get(ATTRIBUTE_AGENT_NAME, "")
        earlier = [
            participant.identity
            for participant in room.remote_participants.values()
            if participant.kind == rtc.ParticipantKind.PARTICIPANT_KIND_AGENT
            and participant.attributes.get(ATTRIBUTE_AGENT_NAME, "") == ours
        ]
        if not (earlier and session.snapshot.started):
            return
        while not session.leased:  # noqa: ASYNC110
            await asyncio.sleep(POLL_S)
        for identity in earlier:
            with suppress(*API_ERRORS):
                await self._job.api.room.remove_participant(
                    api.RoomParticipantIdentity(room=room.name, identity=identity)
                )

    async def _has_moved(self) -> bool:
        with suppress(StoreError):
            found = await asyncio.to_thread(attendance, self._manager.runtime.database, [self._session_id])
            is_live = any(each.state in ("attended", "cut_off") for each in found.values())
            return is_live and not any(session.leased for session in self._manager.awake())
        return False

    async def _let_the_record_be_saved(self) -> None:
        """If the database is out, the end of the call is so far only in memory."""
        with suppress(TimeoutError):
            async with asyncio.timeout(SAVE_WAIT_S):
                while any(session.leased for session in self._manager.awake()):  # noqa: ASYNC110
                    await asyncio.sleep(POLL_S)

    async def _apologise(self) -> None:
        """With a stored clip, which needs neither the database nor a voice."""
        loudspeaker = Loudspeaker(self._job.room)
        with suppress(Exception):  # The caller may have gone.
            await loudspeaker.connect()
            await loudspeaker.play((await asyncio.to_thread(stored_clips))["cannot_go_on"])
            await loudspeaker.disconnect()
