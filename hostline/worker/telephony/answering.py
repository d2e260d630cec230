"""The worker's side of a phone call, whichever end placed it."""

import asyncio
import logging
from contextlib import suppress

from livekit import rtc
from livekit.agents import JobContext

from hostline.app import App
from hostline.conversation import BaseAgent, Userdata
from hostline.resources import VenueCard
from hostline.sessions.config import SessionConfig
from hostline.sessions.manager import SessionManager
from hostline.sessions.runtime import Runtime
from hostline.sessions.session import Session
from hostline.support.settings import Settings
from hostline.worker.telephony.dialler import API_ERRORS, Dialler
from hostline.worker.telephony.line import PhoneLine
from hostline.worker.telephony.pickup import Pickup, is_machine
from hostline.worker.telephony.trunks import outbound_trunk

# Ringing is part of a turn, which must also hold the lines around it, and the wait to hear who answered.
TURN_MARGIN_S = 20
logger = logging.getLogger(__name__)


class UnknownNumber(BaseAgent[Userdata]):
    name = "unknown_number"

    def greeting(self) -> str:
        return "Sorry, this number is not in service. Please check it and call again. Goodbye."


def is_phone(participant: rtc.Participant) -> bool:
    """Only the SIP service's word counts: any other participant can claim whatever attributes it likes."""
    return participant.kind == rtc.ParticipantKind.PARTICIPANT_KIND_SIP


async def answer_phone(
    job: JobContext, runtime: Runtime, person: rtc.RemoteParticipant, session: Session, *, we_rang: bool
) -> PhoneLine:
    """Returns when the session has ended. If nobody picks up a call that `dial` placed, `dial` ends it."""
    line = await _line(job, person, runtime.settings, runtime.venue(session.venue))
    if we_rang and not session.snapshot.started:
        if not await _picked_up(job.room, person, line):
            return line
        line.reached_voicemail = await is_machine(job.room, person, Pickup(runtime.settings.vad))
    await _converse(session, line, last_word="voicemail" if line.reached_voicemail else None)
    return line


async def _line(
    job: JobContext, person: rtc.RemoteParticipant, settings: Settings, venue: VenueCard | None
) -> PhoneLine:
    trunk_id = None
    if settings.transfer == "dial":
        with suppress(*API_ERRORS):  # The call can do without transfers.
            trunk_id = await outbound_trunk(job.api)
    ring_s = min(settings.ring_s, max(1, settings.max_turn_duration_s - TURN_MARGIN_S))
    dialler = Dialler(job.api, job.room.name, ring_s, trunk_id, venue.phone if venue else None)
    return PhoneLine(job.room, person, dialler, settings)


async def _converse(session: Session, line: PhoneLine, *, last_word: str | None = None) -> None:
    """With `last_word`, the call ends for that reason after the greeting."""
    if line.caller_left.is_set():
        await session.stop("caller_hung_up")
        return
    await session.start(line)
    if last_word:
        await session.wait_until_quiet()
        await session.stop(last_word)
    await session.wait_until_released()


async def turn_away(job: JobContext, caller: rtc.RemoteParticipant, settings: Settings) -> PhoneLine:
    logger.warning("A call came for a number that no venue has. Correct the venue's phone, and run `sip setup`.")
    # The app cannot start a session without a venue, so one with nothing but an apology takes the call.
    manager = await asyncio.to_thread(SessionManager, App(agents=[UnknownNumber]), settings, send_webhooks=False)
    line = await _line(job, caller, settings, None)
    async with manager:
        config = SessionConfig(telephone=True, interruption_mode="disabled", tools=[])
        await _converse(await manager.create(config), line, last_word="unknown_number")
    return line


async def _picked_up(room: rtc.Room, callee: rtc.RemoteParticipant, line: PhoneLine) -> bool:
    changed = asyncio.Event()
    for event in ("participant_attributes_changed", "participant_disconnected", "disconnected"):
        room.on(event, lambda *_: changed.set())
    while callee.attributes.get("sip.callStatus") != "active" and not line.caller_left.is_set():
        await changed.wait()
        changed.clear()
    return not line.caller_left.is_set()
