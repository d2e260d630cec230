"""Places a call that the operator asked for. A worker does the talking."""

import asyncio
from contextlib import suppress

from livekit import api

from hostline.app import Errand
from hostline.sessions.config import SessionConfig
from hostline.sessions.manager import SessionManager
from hostline.sessions.session import Session
from hostline.support.errors import HostlineError
from hostline.worker.room_session import room_for
from hostline.worker.room_watch import watching_rooms
from hostline.worker.telephony.dialler import API_ERRORS, Dialler
from hostline.worker.telephony.trunks import dispatches, outbound_trunk

CALLEE = "callee"
WORKER_WAIT_S = 45
POLL_S = 0.5


async def call_out(manager: SessionManager, client: api.LiveKitAPI, errand: Errand) -> Session:
    """Returns the session once it has ended. If nobody picked up, its end reason says why."""
    settings, venue = manager.runtime.settings, manager.runtime.venue(errand.venue)
    trunk_id = await outbound_trunk(client)
    if trunk_id is None:
        raise HostlineError("There is no trunk for calls out. Set HOSTLINE_SIP_OUTBOUND_ADDRESS and run `sip setup`.")
    config = SessionConfig(
        agent=errand.agent,
        venue=errand.venue,
        initial_context=errand.context,
        calling_number=errand.number,
        telephone=True,
    )
    session = await manager.create(config)
    room, reason = room_for(session.id), "stopped"
    try:
        await client.room.create_room(api.CreateRoomRequest(name=room, agents=dispatches(settings)))
        await _wait_for_worker(client, room)
        dialler = Dialler(client, room, settings.ring_s, trunk_id, venue.phone if venue else None)
        outcome = await dialler.bring_in(errand.number, CALLEE)
        if outcome == "connected":
            async with watching_rooms(manager):  # In case the only worker dies.
                while CALLEE in await _present(client, room):  # noqa: ASYNC110
                    await asyncio.sleep(POLL_S)
            reason = "caller_hung_up"
            await _let_the_worker_finish(session)
        else:
            reason = "call_failed" if outcome == "failed" else outcome
    finally:
        await session.stop(reason)
        with suppress(*API_ERRORS):
            await client.room.delete_room(api.DeleteRoomRequest(room=room))
    await session.refresh()
    return session


async def _wait_for_worker(client: api.LiveKitAPI, room: str) -> None:
    """Nobody is rung until there is an agent to talk to them."""
    for _ in range(round(WORKER_WAIT_S / POLL_S)):
        if await _has_agent(client, room):
            return
        await asyncio.sleep(POLL_S)
    raise HostlineError("No worker took the call, so nobody was rung. Run `start`, or wait until it is less busy.")


async def _let_the_worker_finish(session: Session) -> None:
    """It knows best why the call ended, unless it has died."""
    with suppress(TimeoutError):
        async with asyncio.timeout(WORKER_WAIT_S):
            async for _event in session.events():
                pass


async def _has_agent(client: api.LiveKitAPI, room: str) -> bool:
    return any(each.kind == api.ParticipantInfo.AGENT for each in (await _present(client, room)).values())


async def _present(client: api.LiveKitAPI, room: str) -> dict[str, api.ParticipantInfo]:
    try:
        listed = await client.room.list_participants(api.ListParticipantsRequest(room=room))
    except api.TwirpError as error:
        if error.code == api.TwirpErrorCode.NOT_FOUND:
            return {}
        raise
    return {participant.identity: participant for participant in listed.participants}
