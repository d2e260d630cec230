"""A second process goes on with a call from wherever the first was when it stopped saving."""

import asyncio
from datetime import timedelta

import pytest
import soundfile

from hostline import SessionConfig
from hostline.conversation.stock_lines import CUT_OFF
from hostline.store import sessions as session_store
from hostline.support.errors import SessionBusy
from hostline.transports.line import TransportLine
from tests.spoken import Phone, eventually
from tests.support import EVERY_DETAIL, booked

pytestmark = [pytest.mark.long, pytest.mark.virtual_time]


async def answer(manager, session_id):
    phone = Phone()
    line = TransportLine(phone)
    line.room_name = "a-room"
    phone.session = await manager.get(session_id)
    await phone.session.start(line)
    await phone.session.wait_until_quiet()
    return phone


@pytest.fixture
async def first(manager):
    return await answer(manager, (await manager.create(SessionConfig(silence_s=0))).id)


@pytest.fixture
def take_over(open_manager, monkeypatch):
    async def kill_and_answer(session):
        await session._lease.save()
        await session.abandon()
        monkeypatch.setattr(session_store, "SILENCE", timedelta(0))
        return await answer(await open_manager(), session.id)

    return kill_and_answer


def since_the_apology(phone):
    lines = phone.said("agent")
    return lines[lines.index(CUT_OFF) + 1 :]


async def test_a_live_call_cannot_be_taken(first, open_manager, monkeypatch):
    monkeypatch.setattr(session_store, "SILENCE", timedelta(minutes=1))
    other = await open_manager()
    with pytest.raises(SessionBusy):
        await answer(other, first.session.id)
    await (await other.get(first.session.id)).fail_if_unattended("no_worker")
    assert "Street" in (await first.session.send_text("What is your address?")).reply


async def test_the_open_question_is_asked_again_and_the_draft_is_kept(first, take_over, manager):
    asked = await first.session.send_text("A table for four on Friday at seven thirty")
    second = await take_over(first.session)
    [question] = since_the_apology(second)
    assert asked.reply.endswith(question) and second.session.record.awaiting == "name"
    for turn in ("Maria Lopez", "415 555 0132", "yes"):
        await second.session.send_text(turn)
    [row] = booked(manager)
    assert (row["party_size"], row["time"], row["name"]) == (4, "19:30", "Maria Lopez")
    events = await asyncio.to_thread(manager.runtime.store.events_after, first.session.id, 0)
    assert [event["id"] for event in events] == list(range(1, len(events) + 1))
    assert [event["type"] for event in events].count("session_started") == 1


@pytest.mark.parametrize("last_turn", [EVERY_DETAIL, "yes"])
async def test_a_line_that_was_cut_short_is_said_in_full(first, take_over, manager, last_turn):
    if last_turn == "yes":
        await first.session.send_text(EVERY_DETAIL)
    typing = asyncio.create_task(first.session.send_text(last_turn))
    await asyncio.sleep(1.5)
    second = await take_over(first.session)
    await asyncio.gather(typing, return_exceptions=True)
    [line] = since_the_apology(second)
    assert ("confirmation code" if last_turn == "yes" else "Maria Lopez") in line
    await second.session.send_text("yes")
    assert len(booked(manager)) == 1


async def test_a_yes_whose_booking_was_committed_but_not_recorded_books_once(first, take_over, manager):
    await first.session.send_text(EVERY_DETAIL)
    lease, before = first.session._lease, first.session.snapshot.model_copy(deep=True)
    await first.session.send_text("yes")
    items = first.session.snapshot.history["items"]
    called_at = max(at for at, item in enumerate(items) if item["type"] == "function_call")
    lease.before_save = lambda: None
    first.session.snapshot.history["items"] = items[: called_at + 1]
    first.session.snapshot.userdata = before.userdata
    second = await take_over(first.session)
    [row] = booked(manager)
    assert second.session.record.state["reservation"]["code"] == row["code"]
    assert "confirmation code" in since_the_apology(second)[0]


@pytest.mark.parametrize("noticed", [False, True])
async def test_a_worker_that_was_only_stalled_cannot_end_the_call(first, open_manager, monkeypatch, noticed):
    monkeypatch.setattr(session_store, "SILENCE", timedelta(0))
    second = await answer(await open_manager(), first.session.id)
    hang_up = first.session._end_soon
    if noticed:
        await eventually(lambda: not first.session.leased)
    await hang_up("ended", "caller_hung_up")
    await asyncio.sleep(3)
    assert not first.connected
    assert "Street" in (await second.session.send_text("What is your address?")).reply


async def test_the_recording_keeps_the_first_part(manager, take_over):
    first = await answer(manager, (await manager.create(SessionConfig(record=True, silence_s=0))).id)
    await first.session.send_text(EVERY_DETAIL)
    await asyncio.sleep(4)
    path = manager.runtime.recording_path(first.session.id)
    cut_short = path.read_bytes()
    await first.session._lease.save()
    await first.session.abandon()
    whole_s = soundfile.info(path).duration
    path.write_bytes(cut_short)
    second = await take_over(first.session)
    await second.session.stop()
    assert soundfile.info(path).duration > whole_s + 3
