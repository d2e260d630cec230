"""Transfers and waits, against LiveKit's API on loopback. The room is a stand-in, and the audio is real."""

import asyncio
from types import SimpleNamespace

import numpy as np
import pytest
from livekit import api, rtc

from hostline import Settings
from hostline.transports.intake import FRAME_BYTES, FRAME_S
from hostline.worker import room_watch as watch
from hostline.worker.telephony import hold_tone
from hostline.worker.telephony.dialler import Dialler
from hostline.worker.telephony.line import COLLEAGUE, PhoneLine
from hostline.worker.telephony.pickup import StaffPickup
from tests.loopback.livekit_api import KEY, SECRET, LiveKitApi
from tests.serving import until
from tests.support import speech
from tests.worker.exchange import GUEST, STAFF, VENUE, beep

Info = api.ParticipantInfo
STAFF_HELLO = "Good evening, Juniper Table, this is Maria speaking, how can I help you tonight?"
VOICEMAIL = (
    "Hi, you have reached Maria at Juniper Table, and I can't come to the phone right now, so please leave your name"
    " and your number and I will call you back as soon as I can."
)


@pytest.fixture
async def livekit():
    async with LiveKitApi() as server:
        yield server


class Room(rtc.EventEmitter):
    name = "phone_room"

    def __init__(self, *identities):
        super().__init__()
        self.remote_participants = {each: SimpleNamespace(identity=each, track_publications={}) for each in identities}


def error(code, message="", **meta):
    return {"code": code, "msg": message, "meta": meta}


def failed(**fields):
    return api.TransferSIPParticipantResponse(status="STS_TRANSFER_FAILED", **fields)


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (error("resource_exhausted", sip_status_code="486", sip_status="Busy Here"), "busy"),
        (error("resource_exhausted", "call transfer failed: sip status: 486: Busy Here"), "busy"),
        (error("canceled", "call transfer failed: sip status: 600 (GLOBAL_BUSY_EVERYWHERE)"), "busy"),
        (error("resource_exhausted", sip_status_code="480", sip_status="User Busy"), "busy"),
        (failed(sip_status={"code": 486}), "busy"),
        (error("resource_exhausted", sip_status_code="480", sip_status="Temporarily Unavailable"), "no_answer"),
        (error("canceled", "refer canceled"), "no_answer"),
        (error("unknown", sip_transfer_reason="STR_RINGING_TIMEOUT"), "no_answer"),
        (failed(reason="STR_RINGING_TIMEOUT"), "no_answer"),
        (error("permission_denied", sip_status_code="403"), "failed"),
        (None, "handed_over"),
    ],
)
async def test_however_livekit_reports_a_refer_it_is_understood(livekit, reply, outcome):
    livekit.replies["TransferSIPParticipant"] = reply
    assert await Dialler(livekit.client, Room.name, 5).refer("caller", f"tel:{STAFF}") == outcome


@pytest.mark.parametrize(
    ("words", "beeps", "who"),
    [
        ("", False, "person"),
        ("Hello?", False, "person"),
        (STAFF_HELLO, False, "person"),
        (STAFF_HELLO, True, "machine"),
        (VOICEMAIL, False, "machine"),
    ],
)
def test_staff_may_answer_at_some_length(words, beeps, who):
    pcm = bytes(16_000) + (speech(words) if words else b"") + (bytes(48_000) + beep(16_000)) * beeps + bytes(160_000)
    pickup = StaffPickup()
    verdicts = (pickup.hear(pcm[at : at + FRAME_BYTES]) for at in range(0, len(pcm) - FRAME_BYTES, FRAME_BYTES))
    assert next(filter(None, verdicts)) == who


@pytest.mark.parametrize(("beeps", "outcome"), [(False, "connected"), (True, "no_answer")])
async def test_the_staffs_voicemail_is_hung_up_on_and_a_person_is_not(livekit, monkeypatch, beeps, outcome):
    pcm = speech("Hello, Maria here.") + beep(16_000) * beeps

    async def audio_of(_microphone):
        yield pcm
        await asyncio.Event().wait()

    monkeypatch.setattr("hostline.transports.room.audio.Microphone._audio", audio_of)
    room = Room("caller", COLLEAGUE)
    dialler = Dialler(livekit.client, room.name, 5, "trunk")
    line = PhoneLine(room, room.remote_participants["caller"], dialler, Settings(transfer="dial"))
    assert await line.transfer(STAFF) == outcome
    assert livekit.called == ["CreateSIPParticipant", *["RemoveParticipant"] * beeps]


def phone(status):
    attributes = {"sip.callStatus": status, "sip.phoneNumber": GUEST, "sip.trunkPhoneNumber": VENUE}
    return Info(identity="caller", kind=Info.SIP, attributes=attributes)


@pytest.mark.parametrize(
    "present",
    [
        [phone("ringing")],
        [Info(identity="browser")],
        [phone("active"), Info(identity=COLLEAGUE, kind=Info.SIP)],
        [phone("active"), Info(identity=hold_tone.HOLD, kind=Info.INGRESS)],
    ],
)
def test_only_an_answered_phone_that_is_alone_needs_a_tone(present):
    assert not hold_tone.hears_silence(present)


class JoinedRoom(Room):
    """Takes the place of WebRTC, and keeps what is played into it."""

    def __init__(self):
        super().__init__()
        self.played, self.claims, self.left = bytearray(), None, False
        self.local_participant = self

    async def connect(self, _url, token, _options):
        self.claims = api.TokenVerifier(KEY, SECRET).verify(token)

    async def publish_track(self, _track, _options):
        return SimpleNamespace(wait_for_subscription=lambda: asyncio.sleep(0))

    async def capture_frame(self, frame):
        self.played += bytes(frame.data)
        await asyncio.sleep(FRAME_S)

    async def disconnect(self):
        self.left = True


@pytest.mark.parametrize("ending", ["an agent speaks", "the wait is over"])
async def test_an_answered_phone_with_no_worker_hears_ringing(livekit, open_manager, monkeypatch, ending):
    room = JoinedRoom()
    monkeypatch.setattr(rtc, "Room", lambda: room)
    monkeypatch.setattr(rtc.AudioSource, "capture_frame", lambda _source, frame: room.capture_frame(frame))
    monkeypatch.setattr(watch, "GRACE", watch.GRACE * 0)
    livekit.replies = {
        "ListRooms": api.ListRoomsResponse(rooms=[api.Room(name=room.name, sid="RM_1")]),
        "ListParticipants": api.ListParticipantsResponse(participants=[phone("active")]),
        "ListDispatch": api.ListAgentDispatchResponse(agent_dispatches=[api.AgentDispatch(id="AD_1")]),
    }
    manager = await open_manager(livekit_url=livekit.url, livekit_api_key=KEY, livekit_api_secret=SECRET)
    async with watch.watching_rooms(manager):
        await until(lambda: len(room.played) >= 48_000)
        second = np.frombuffer(room.played[:48_000], np.int16)
        assert sorted(np.abs(np.fft.rfft(second)).argsort()[-2:]) == [440, 480]
        assert (room.claims.identity, room.claims.video.room) == (hold_tone.HOLD, room.name)
        if ending == "an agent speaks":
            room.emit("track_published", None, None)
        else:
            livekit.replies = {}
        await until(lambda: room.left)
