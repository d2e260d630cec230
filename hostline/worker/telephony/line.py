"""A room whose caller is on a phone, and can be put through to someone."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from livekit import rtc
from livekit.agents import AgentSession
from livekit.agents.utils import aio

from hostline.conversation.call import TransferOutcome
from hostline.support.settings import Settings
from hostline.transports.line import Audience, HangUp
from hostline.transports.playout import Playout
from hostline.transports.room import RoomLine
from hostline.worker.telephony.dialler import Dialler
from hostline.worker.telephony.pickup import StaffPickup, is_machine

COLLEAGUE = "colleague"
# A carrier that has taken the call may hang up before it reports success.
REPORT_WAIT_S = 2
# LiveKit's API may report an answer before the room has heard of the one who gave it.
PICK_UP_S = 1.2


class PhoneLine(RoomLine):
    def __init__(self, room: rtc.Room, caller: rtc.RemoteParticipant, dialler: Dialler, settings: Settings) -> None:
        super().__init__(room)
        self.phone = self
        self.can_transfer = settings.transfer == "refer" or (settings.transfer == "dial" and bool(dialler.trunk_id))
        self.reached_voicemail = False
        self.caller_left = asyncio.Event()
        self._identity = caller.identity
        self._dialler = dialler
        self._settings = settings
        self._end: HangUp = lambda _reason: None
        self._ringing = self._connected = False
        self._anyone_left = asyncio.Event()
        room.on("participant_disconnected", lambda participant: self._on_gone(participant.identity))
        room.on("disconnected", lambda *_: self._on_gone(self._identity))
        if caller.identity not in room.remote_participants:
            self._on_gone(caller.identity)

    @asynccontextmanager
    async def attach(self, session: AgentSession[Any], hang_up: HangUp) -> AsyncIterator[Playout]:
        self._end = hang_up
        async with super().attach(session, self._end_unless_ringing) as playout:
            yield playout

    def admit(self, audience: Audience) -> None:
        if not self.reached_voicemail:  # Nothing that a machine says should interrupt the message.
            super().admit(audience)

    async def transfer(self, number: str) -> TransferOutcome:
        self._ringing = True
        ringing, leaving = asyncio.create_task(self._ring(number)), asyncio.create_task(self.caller_left.wait())
        outcome: TransferOutcome = "failed"
        try:
            await asyncio.wait([ringing, leaving], return_when=asyncio.FIRST_COMPLETED)
            await asyncio.wait([ringing], timeout=REPORT_WAIT_S if self._settings.transfer == "refer" else 0)
            outcome = ringing.result() if ringing.done() else "failed"
            return outcome
        finally:
            self._ringing = False
            await aio.cancel_and_wait(ringing, leaving)
            if outcome == "handed_over":
                self._end("transferred")
            elif self.caller_left.is_set():
                self._end("caller_hung_up")
            elif ringing.cancelled():
                await self._dialler.drop(COLLEAGUE)

    async def wait_while_they_talk(self) -> None:
        """After a transfer within the room, until either person hangs up."""
        if self._connected:
            await self._anyone_left.wait()

    async def _ring(self, number: str) -> TransferOutcome:
        if self._settings.transfer == "refer":
            host = self._settings.sip_outbound_address
            return await self._dialler.refer(self._identity, f"sip:{number}@{host}" if host else f"tel:{number}")
        outcome = await self._dialler.bring_in(number, COLLEAGUE, ringback=True)
        if outcome != "connected":
            return outcome
        if COLLEAGUE not in self._room.remote_participants:
            await asyncio.sleep(PICK_UP_S)
        colleague = self._room.remote_participants.get(COLLEAGUE)
        if colleague is None or await is_machine(self._room, colleague, StaffPickup(self._settings.vad)):
            await self._dialler.drop(COLLEAGUE)
            return "no_answer"
        self._connected = COLLEAGUE in self._room.remote_participants
        return "connected" if self._connected else "no_answer"

    def _end_unless_ringing(self, reason: str) -> None:
        if not self._ringing:  # Otherwise `transfer` ends the call, once it knows why the caller went.
            self._end(reason)

    def _on_gone(self, identity: str) -> None:
        if identity == self._identity:
            self.caller_left.set()
        if identity == self._identity or (identity == COLLEAGUE and self._connected):
            self._anyone_left.set()
            self._end_unless_ringing("transferred" if self._connected else "caller_hung_up")

    def _on_joined(self, participant: rtc.RemoteParticipant) -> None:
        if participant.identity != COLLEAGUE:
            super()._on_joined(participant)

    def _on_key(self, tone: rtc.SipDTMF) -> None:
        if not self._ringing:  # Or an impatient caller's zeros would each ring again.
            super()._on_key(tone)
