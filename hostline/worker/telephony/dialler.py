"""Rings a number on behalf of one room, and says how that went."""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

import aiohttp
from livekit import api

from hostline.conversation.call import Unreached

API_ERRORS = (api.TwirpError, aiohttp.ClientError, TimeoutError)
SIP_STATUSES: dict[int, Unreached] = {
    486: "busy",
    600: "busy",
    603: "busy",
    408: "no_answer",
    480: "no_answer",
    487: "no_answer",
}
RANG_OUT = "STR_RINGING_TIMEOUT"
# After a REFER, some versions of LiveKit give the far end's answer only in the error's words.
_STATUS_IN_WORDS = re.compile(r"sip status:? (\d{3})(.*)", re.IGNORECASE)
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dialler:
    client: api.LiveKitAPI
    room_name: str
    ring_s: float
    trunk_id: str | None = None
    own_number: str | None = None
    """What the other phone shows."""

    async def bring_in(self, number: str, identity: str, *, ringback: bool = False) -> Literal["connected"] | Unreached:
        request = api.CreateSIPParticipantRequest(
            sip_trunk_id=self.trunk_id,
            sip_number=self.own_number,
            sip_call_to=number,
            room_name=self.room_name,
            participant_identity=identity,
            play_dialtone=ringback,
            wait_until_answered=True,
        )
        request.ringing_timeout.FromTimedelta(timedelta(seconds=self.ring_s))
        try:
            await self.client.sip.create_sip_participant(request)
        except API_ERRORS as error:
            await self.drop(identity)  # If only the request failed, the phone may still be ringing.
            return _why(error)
        return "connected"

    async def refer(self, identity: str, uri: str) -> Literal["handed_over"] | Unreached:
        """Asks the carrier to take the call away, to `uri`."""
        request = api.TransferSIPParticipantRequest(
            room_name=self.room_name, participant_identity=identity, transfer_to=uri
        )
        request.ringing_timeout.FromTimedelta(timedelta(seconds=self.ring_s))
        try:
            response = await self.client.sip.transfer_sip_participant(request)
        except API_ERRORS as error:
            return _why(error)
        if response.status == api.SIPTransferStatus.STS_TRANSFER_FAILED:
            rang_out = response.reason == api.SIPTransferReason.STR_RINGING_TIMEOUT
            return _meaning(response.sip_status.code, response.sip_status.status, rang_out=rang_out)
        return "handed_over"

    async def drop(self, identity: str) -> None:
        with suppress(*API_ERRORS):
            who = api.RoomParticipantIdentity(room=self.room_name, identity=identity)
            await self.client.room.remove_participant(who)


def _why(error: Exception) -> Unreached:
    if not isinstance(error, api.TwirpError):
        return _meaning(0, "", rang_out=isinstance(error, TimeoutError), cause=type(error).__name__)
    status, phrase = 0, ""
    if isinstance(error, api.SipCallError) and error.sip_status_code:
        status, phrase = error.sip_status_code, error.sip_status or ""
    elif in_words := _STATUS_IN_WORDS.search(error.message):
        status, phrase = int(in_words[1]), in_words[2]
    rang_out = error.code in ("canceled", "deadline_exceeded") or error.metadata.get("sip_transfer_reason") == RANG_OUT
    return _meaning(status, phrase, rang_out=rang_out, cause=error.code)


def _meaning(status: int, phrase: str, *, rang_out: bool, cause: str = "no status") -> Unreached:
    if status in SIP_STATUSES:
        # 480 covers any phone that is unavailable for now, and only its phrase says why.
        return "busy" if "busy" in phrase.lower() else SIP_STATUSES[status]
    if rang_out and not status:
        return "no_answer"
    logger.error("A call out failed (%s). Check the trunk with the carrier.", f"SIP {status}" if status else cause)
    return "failed"
