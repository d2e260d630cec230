"""Real SIP calls, from baresip through LiveKit's SIP service to a worker. They are slow, so each covers a lot."""

import asyncio
import shutil

import pytest
from livekit import api

from restaurant.venue import SAMPLE_VENUE
from tests.rooms import worker
from tests.serving import PATIENCE_S, Server
from tests.support import EVERY_DETAIL, booked, converse
from tests.worker.exchange import (
    FAR_PORT,
    GUEST,
    NEAR_PORT,
    SIP_PORT,
    STAFF,
    VENUE,
    beep,
    client,
    exchange,
    hostline,
    needs_sip,
    softphone,
)

pytestmark = [pytest.mark.slow, needs_sip]


@pytest.fixture
async def sip(tmp_path):
    async with exchange(tmp_path) as variables:
        yield variables


class Log:
    """Follows the latest call in the call log."""

    def __init__(self, manager):
        self._manager = manager
        self._lines_seen = {}

    async def next_line(self, *cues):
        """Waits until the agent has finished a new line, with one of the cues if any are given."""

        def lines(record):
            return [turn.text for turn in record.transcript if turn.role == "agent"]

        def is_new(record):
            new = lines(record)[self._lines_seen.get(record.id, 0) :]
            return new and any(cue in new[-1] for cue in cues or "?")

        record = await self._until(is_new)
        self._lines_seen[record.id] = len(lines(record))
        return lines(record)[-1]

    async def ended(self):
        return await self._until(lambda record: record.status != "active")

    async def _until(self, condition):
        for _ in range(round(PATIENCE_S / 0.2)):
            records = (await self._manager.list(limit=1)).items
            if records and condition(records[0]):
                return records[0]
            await asyncio.sleep(0.2)
        raise AssertionError([(turn.role, turn.text) for record in records for turn in record.transcript])


async def set_up(variables):
    status, output = await hostline(variables, "sip", "setup")
    assert status == 0, output
    return output


async def no_rooms(variables):
    async with client(variables) as livekit, asyncio.timeout(PATIENCE_S):
        while (await livekit.room.list_rooms(api.ListRoomsRequest())).rooms:  # noqa: ASYNC110
            await asyncio.sleep(0.2)


async def test_a_phone_books_a_table_and_reaches_the_staff_at_the_third_try(sip, tmp_path, manager):
    log = Log(manager)
    await set_up(sip)
    async with (
        worker(tmp_path / "worker.log", sip | {"HOSTLINE_LOG_LEVEL": "debug"}),
        softphone(tmp_path, GUEST, NEAR_PORT) as guest,
        softphone(tmp_path, STAFF, FAR_PORT) as staff,
    ):
        await guest.dial(VENUE)
        answers = {
            "How can I help": "I'd like to book a table for four people.",
            "day": "Tomorrow at seven thirty.",
            "time": "At seven thirty in the evening.",
            "many": "Four people.",
            "name": "My name is David Chen.",
        }
        for _ in range(8):
            if "number you're calling from" in (line := await log.next_line()):
                break
            await guest.say(next(answer for cue, answer in answers.items() if cue in line))
        await guest.press("2")
        await log.next_line("best phone number")
        await guest.press("4155550177")
        await log.next_line("Shall I book it")
        await guest.press("1")
        await log.next_line("confirmation code")

        await guest.press("0")
        await staff.refuse()
        assert "take a message" in await log.next_line("busy")
        await guest.press("0")
        await staff.expect("CLOSED")
        assert "tell them?" in await log.next_line("nobody is picking up")
        await guest.press("0")
        assert VENUE in await staff.pick_up()
        record = await log.ended()
        await guest.say("Is the kitchen open late this evening?")
        await asyncio.sleep(6)
        staff.do("hangup")
        await guest.expect("CLOSED")
        await no_rooms(sip)
        heard = await staff.heard()

        await guest.dial(VENUE)
        await log.next_line("How can I help")
        await guest.press("0")
        await staff.expect("INCOMING")
        guest.do("hangup")
        await staff.expect("CLOSED")
        assert (await log.ended()).end_reason == "caller_hung_up"
        await no_rooms(sip)

    assert "on the line" in heard and "kitchen" in heard
    assert record.end_reason == "transferred"
    [row] = booked(manager)
    assert row | {"date": "2027-03-02", "time": "19:30", "party_size": 4, "phone": "+14155550177"} == row
    assert "55501" not in (tmp_path / "worker.log").read_text()


async def test_the_number_picks_the_venue_and_a_hidden_caller_is_referred(sip, tmp_path, open_manager):
    for name, number in (("juniper", VENUE), ("harbor", "+14155550200"), ("gone", "+14155550300")):
        file = shutil.copytree(SAMPLE_VENUE, tmp_path / "venues" / name) / "venue.toml"
        text = file.read_text().replace(VENUE, number).replace("Juniper Table", f"{name.title()} Table")
        file.write_text("\n".join(line for line in text.splitlines() if not line.startswith("id ")))
    sip |= {"HOSTLINE_VENUE": str(tmp_path / "venues"), "HOSTLINE_TRANSFER": "refer", "HOSTLINE_AGENT_NAME": "desk"}
    unguarded = await set_up(sip | {"HOSTLINE_SIP_ALLOWED_ADDRESSES": ""})
    assert "Warning" in unguarded and "Warning" not in await set_up(sip)
    async with client(sip) as livekit:
        [inbound] = (await livekit.sip.list_inbound_trunk(api.ListSIPInboundTrunkRequest())).items
        [outbound] = (await livekit.sip.list_outbound_trunk(api.ListSIPOutboundTrunkRequest())).items
        [rule] = (await livekit.sip.list_dispatch_rule(api.ListSIPDispatchRuleRequest())).items
    assert inbound.allowed_addresses == ["127.0.0.1"] and rule.trunk_ids == [inbound.sip_trunk_id]
    assert outbound.sip_trunk_id in unguarded

    shutil.rmtree(tmp_path / "venues/gone")
    manager = await open_manager(venue=tmp_path / "venues")
    log = Log(manager)
    async with (
        worker(tmp_path / "worker.log", sip),
        softphone(tmp_path, "anonymous", NEAR_PORT) as guest,
        softphone(tmp_path, STAFF, FAR_PORT) as staff,
    ):
        await guest.dial("+14155550300")
        await guest.expect("CLOSED")
        assert (await log.ended()).end_reason == "unknown_number"
        assert "not in service" in await guest.heard()

        await guest.dial(VENUE)
        await log.next_line("Juniper")
        guest.do("hangup")
        assert (await log.ended()).end_reason == "caller_hung_up"
        await no_rooms(sip)

        await guest.dial("+14155550200")
        await log.next_line("Harbor")
        await guest.press("0")
        await staff.refuse()
        await log.next_line("take a message")  # A refusal that comes this fast is not always reported as busy.
        await guest.press("0")
        assert "anonymous" in await staff.pick_up()
        record = await log.ended()
        await no_rooms(sip)
    assert record.end_reason == "transferred"
    assert (await manager.get(record.id)).config.calling_number is None


async def test_dial_copes_with_busy_no_answer_and_voicemail_and_then_confirms(sip, tmp_path, manager, session):
    await converse(session, EVERY_DETAIL, "yes")
    log = Log(manager)
    await set_up(sip)
    async with worker(tmp_path / "worker.log", sip), softphone(tmp_path, GUEST, FAR_PORT) as guest:

        async def dial(far_end):
            (status, output), _ = await asyncio.gather(hostline(sip, "dial", GUEST), far_end)
            await no_rooms(sip)
            return status, output.partition(":")[0], (await log.ended()).end_reason

        async def machine():
            await guest.pick_up("Hi, we are out at the moment, so tell us who you are and we will ring you.", beep())
            await guest.expect("CLOSED")

        async def person():
            await guest.pick_up("Hello?")
            await log.next_line("Do you have a moment")
            await guest.say("Yes, go ahead.")
            await log.next_line("still coming")
            await guest.press("1")
            await log.next_line("you're confirmed")
            guest.do("hangup")

        assert await dial(guest.refuse()) == (3, "busy", "busy")
        assert await dial(guest.expect("CLOSED")) == (4, "no_answer", "no_answer")
        assert await dial(machine()) == (5, "voicemail", "voicemail")
        message = await guest.heard()
        assert "call us back" in message and "Lopez" not in message
        assert await dial(person()) == (0, "confirmed", "caller_hung_up")
    assert "55501" not in (tmp_path / "worker.log").read_text()


async def test_a_phone_call_outlives_its_worker_and_an_unanswered_one_is_a_missed_call(sip, tmp_path, manager):
    await set_up(sip)
    log = Log(manager)
    async with softphone(tmp_path, GUEST, NEAR_PORT) as guest:
        async with worker(tmp_path / "first.log", sip) as first:
            await guest.dial(VENUE)
            await log.next_line()
            await guest.say("I'd like to book a table for four people.")
            question = await log.next_line()
            async with worker(tmp_path / "second.log", sip):
                first.kill()
                assert question.endswith(await log.next_line())
                assert "cut off" in await guest.heard()
                await guest.say("Tomorrow at seven thirty.")
                await log.next_line("name")
                guest.do("hangup")
                assert (await log.ended()).end_reason == "caller_hung_up"
        await guest.expect("CLOSED")
        with Server(tmp_path, **sip, HOSTLINE_ANSWER_WAIT_S=3) as server:
            guest.do("dial", f"sip:{VENUE}@127.0.0.1:{SIP_PORT}")
            await guest.expect("CLOSED")
            [message] = server.operator.get("/v1/messages").json()["items"]
    assert (message["kind"], message["phone"]) == ("missed_call", GUEST)
    assert GUEST[2:] not in server.log
