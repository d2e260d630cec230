import asyncio
import base64
import json
from contextlib import asynccontextmanager, suppress
from itertools import cycle
from uuid import uuid4
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from twilio.request_validator import RequestValidator
from websockets import ConnectionClosed, connect

from hostline.server.twilio import is_signed
from hostline.support.audio import decode_mulaw, encode_mulaw
from tests.serving import Server, until
from tests.support import VENUE, speech, transcribe, write_venue

pytestmark = pytest.mark.slow
TOKEN, PUBLIC, PATH = "a" * 32, "https://calls.example.com", "/v1/twilio/voice"
VENUE_NUMBER, CALLER = "+14155550100", "+14155550177"


@pytest.fixture(scope="module")
def phone_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("twilio")
    write_venue(folder / "venues/first")
    write_venue(folder / "venues/second", VENUE.replace("0100", "0200").replace("Test Kitchen", "Other Place"))
    variables = {"TWILIO_AUTH_TOKEN": TOKEN, "HOSTLINE_PUBLIC_URL": PUBLIC, "HOSTLINE_VENUE": folder / "venues"}
    with Server(folder, **variables, HOSTLINE_SILENCE_S=0) as running:
        yield running
    assert CALLER[2:] not in running.log


def ring(server, token=TOKEN, url=PUBLIC + PATH, **fields):
    fields = {"CallSid": f"CA{uuid4().hex}", "From": CALLER, "To": VENUE_NUMBER, "CallerCity": ""} | fields
    signature = RequestValidator(token).compute_signature(url, fields)
    return fields["CallSid"], server.client().post(PATH, data=fields, headers={"X-Twilio-Signature": signature})


def ticket_in(answer):
    stream = ElementTree.fromstring(answer.raise_for_status().content).find("Connect/Stream")
    assert stream.get("url") == "wss://calls.example.com/v1/twilio/stream"
    return {parameter.get("name"): parameter.get("value") for parameter in stream}


class TwilioSide:
    def __init__(self, server, socket, call_sid):
        self.heard, self.events = bytearray(), []
        self._server, self._socket, self._call_sid, self._unsaid = server, socket, call_sid, bytearray()

    @property
    def record(self):
        sessions = self._server.operator.get("/v1/sessions").json()["items"]
        return next((each for each in sessions if each["conversation_key"] == self._call_sid), None)

    async def send(self, event, **fields):
        await self._socket.send(json.dumps({"event": event, "streamSid": "MZ1", **fields}))

    async def say(self, text):
        self._unsaid += encode_mulaw(await asyncio.to_thread(speech, text, 8000))
        await until(lambda: not self._unsaid)

    async def press(self, keys):
        for key in keys:
            await self.send("dtmf", dtmf={"track": "inbound_track", "digit": key})

    async def answered(self, turns):
        def is_done(record):
            return record and record["metrics"]["turn_count"] >= turns and record["transcript"][-1:]

        await until(lambda: (last := is_done(self.record)) and last[0]["role"] == "agent")
        return self.record

    async def talk(self):
        loop = asyncio.get_running_loop()
        due = loop.time()
        with suppress(ConnectionClosed):
            while True:
                chunk, self._unsaid = self._unsaid[:160].ljust(160, b"\xff"), self._unsaid[160:]
                await self.send("media", media={"track": "inbound", "payload": base64.b64encode(chunk).decode()})
                await asyncio.sleep((due := due + 0.02) - loop.time())

    async def listen(self):
        with suppress(ConnectionClosed):
            async for message in map_json(self._socket):
                assert message["streamSid"] == "MZ1"
                self.events.append(message["event"])
                if message["event"] == "media":
                    self.heard += decode_mulaw(base64.b64decode(message["media"]["payload"]))
                elif message["event"] == "mark":
                    await self.send("mark", mark=message["mark"])
        return self._socket.close_code


async def map_json(socket):
    async for text in socket:
        yield json.loads(text)


@asynccontextmanager
async def stream(server, call_sid, parameters):
    async with connect(f"{server.url.replace('http', 'ws', 1)}/v1/twilio/stream", proxy=None) as socket:
        twilio = TwilioSide(server, socket, call_sid)
        await socket.send(json.dumps({"event": "connected", "protocol": "Call", "version": "1.0.0"}))
        await twilio.send("start", start={"streamSid": "MZ1", "callSid": call_sid, "customParameters": parameters})
        talking, twilio.closed = asyncio.create_task(twilio.talk()), asyncio.create_task(twilio.listen())
        try:
            yield twilio
        finally:
            talking.cancel()


async def test_a_call_books_a_table_by_voice_and_keypad(phone_server):
    call_sid, answer = ring(phone_server, From="+266696687")
    async with stream(phone_server, call_sid, ticket_in(answer)) as twilio:
        await until(lambda: len(twilio.heard) > 8000)
        ways = {
            "party_size": ["I'd like to book a table for four people."],
            "date": ["On March the fifth, please.", "March fifth."],
            "time": ["At seven thirty in the evening."],
            "name": ["My name is David Chen."],
        }
        spoken, keyed = {detail: cycle(ways[detail]) for detail in ways}, {"phone": "4155550132", "confirmation": "1"}
        record = {"awaiting": "party_size", "metrics": {"turn_count": 0}}
        while record["awaiting"] and record["metrics"]["turn_count"] < 12:
            awaiting = record["awaiting"]
            await (twilio.press(keyed[awaiting]) if awaiting in keyed else twilio.say(next(spoken[awaiting])))
            record = await twilio.answered(record["metrics"]["turn_count"] + 1)
        goodbye_at = len(twilio.heard)
        await twilio.press("2")
        assert await twilio.closed == 1000
    await until(lambda: twilio.record["end_reason"])
    [row] = phone_server.operator.get("/v1/reservations?venue=first").json()["items"]
    assert (row["date"], row["time"], row["party_size"], row["phone"]) == ("2027-03-05", "19:30", 4, "+14155550132")
    assert "clear" in twilio.events and twilio.record["transcript"][0]["interrupted"]
    assert twilio.events[-1] == "mark" and twilio.record["end_reason"] == "agent_hung_up"
    assert "bye" in transcribe(bytes(8000) + twilio.heard[goodbye_at:] + bytes(8000), 8000).lower()


async def test_the_dialled_number_picks_the_venue_and_a_ticket_opens_its_own_call_once(phone_server):
    call_sid, answer = ring(phone_server, To="+14155550200")
    ticket = ticket_in(answer)

    async def refused(sid, parameters):
        async with stream(phone_server, sid, parameters) as other:
            return await other.closed == 1008 and not other.heard

    assert await refused("CAother", ticket) and await refused(call_sid, {}) and await refused(call_sid, {"ticket": "x"})
    async with stream(phone_server, call_sid, ticket) as twilio:
        assert "Other Place" in (await twilio.answered(0))["transcript"][0]["text"]
        assert await refused(call_sid, ticket)
        await twilio.send("stop", stop={"callSid": call_sid})
        await twilio.closed
    await until(lambda: twilio.record["end_reason"])
    assert twilio.record["end_reason"] == "caller_hung_up" and await refused(call_sid, ticket)


def test_a_bad_signature_is_refused(phone_server):
    assert ring(phone_server, token="b" * 32)[1].status_code == 403
    assert ring(phone_server, url="https://elsewhere.example.com" + PATH)[1].status_code == 403
    assert phone_server.client().post(PATH, data={"CallSid": "CA1"}).status_code == 403


def test_a_number_that_no_venue_has_is_told_so(phone_server):
    twiml = ElementTree.fromstring(ring(phone_server, To="+14155550999")[1].content)
    assert [child.tag for child in twiml] == ["Say"]


def test_without_a_token_the_routes_are_off(server):
    assert ring(server)[1].status_code == 404


@given(
    st.dictionaries(st.text(max_size=8), st.text(max_size=8), max_size=5),
    *[st.sampled_from(["https://a.example/v?x=1", "https://a.example:443/v?x=1", "https://a.example:8443/v?x=1"])] * 2,
)
def test_signatures_are_judged_as_twilios_own_validator_judges_them(fields, signed_url, seen_url):
    validator = RequestValidator(TOKEN)
    signature = validator.compute_signature(signed_url, fields)
    expected = validator.validate(seen_url, fields, signature)
    assert is_signed(TOKEN.encode(), seen_url, list(fields.items()), signature) == expected
