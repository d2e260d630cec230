"""What a caller hears while the database is locked, full or down, and that all is well afterwards."""

import asyncio
import json
from contextlib import AsyncExitStack, ExitStack, closing, suppress

import pytest
from sqlalchemy import text

from hostline import App
from hostline.conversation import stock_lines, tool
from hostline.language import say_digits
from hostline.store import StoreError, counters
from tests.postgres import needs_postgres
from tests.serving import Receiver, Server, until
from tests.spoken import Phone
from tests.store.faults import Relay, frozen, full, locked, on_postgres, on_sqlite, stopped
from tests.support import EVERY_DETAIL, booked, converse

pytestmark = pytest.mark.long

every_fault = pytest.mark.parametrize(
    ("engine", "fault"),
    [
        *(("sqlite", fault) for fault in (locked, full)),
        *(pytest.param("postgres", fault, marks=needs_postgres) for fault in (locked, stopped, frozen)),
    ],
    indirect=["engine"],
)
ORDER = ("I'd like to order a cola", "that's all", "Maria Lopez", "415 555 0132")


async def say_during(outage, manager, session, words):
    """The outage begins once the turn has its lease, which a voice call has all along. Returns the answer."""
    store = manager.runtime.store
    with ExitStack() as faults, pytest.MonkeyPatch.context() as patch:

        def acquire_and_fail(*arguments, acquire=store.acquire, **options):
            lease = acquire(*arguments, **options)
            patch.setattr("hostline.store.database.BUSY_TIMEOUT_MS", 300)
            faults.enter_context(outage)
            return lease

        patch.setattr(store, "acquire", acquire_and_fail)
        with pytest.raises(StoreError):  # The turn itself cannot be saved yet.
            await session.send_text(words)
    await until(lambda: not session.leased)
    return session.transcript[-1].text


def records(manager):
    house = manager.runtime.services.house(None)
    return [kept.page().items for kept in (house.book, house.orders, house.inbox)]


@every_fault
async def test_a_booking_is_refused_and_then_made_once(server, fault, manager, session):
    await session.send_text(EVERY_DETAIL)
    assert "isn't booked" in await say_during(fault(server), manager, session, "yes")
    assert booked(manager) == []
    result = await session.send_text("yes")
    assert [row["code"] for row in booked(manager)] == [result.session.state["reservation"]["code"]]


@on_sqlite
@pytest.mark.parametrize(
    ("turns", "refusal"),
    [
        (ORDER, "isn't placed"),
        ((*ORDER, "yes", "add a cola to my order"), "isn't changed"),
        ((*ORDER, "yes", "cancel my order"), "nothing has changed"),
        ((EVERY_DETAIL, "yes", "can we make it eight o'clock instead"), "isn't changed"),
        ((EVERY_DETAIL, "yes", "cancel my reservation"), "nothing has changed"),
        (("can I speak to the manager", "I left a scarf on Sunday", "Ana Ruiz", "415 555 0177"), "couldn't save"),
    ],
)
async def test_nothing_else_is_said_to_be_done_either(engine, manager, session, turns, refusal):
    await converse(session, *turns)
    before = records(manager)
    assert refusal in await say_during(full(), manager, session, "yes")
    assert records(manager) == before


@on_postgres
async def test_an_order_can_be_taken_down_during_an_outage(server, manager, session):
    assert "sorry" not in await say_during(stopped(server), manager, session, ORDER[0])
    await converse(session, *ORDER[1:], "yes")
    assert [line.quantity for order in records(manager)[1] for line in order.lines] == [1]


@on_sqlite
async def test_a_placed_order_is_confirmed_even_if_the_next_task_cannot_go_on(engine, manager, session):
    await converse(session, "a table for four on Friday at seven", *ORDER)
    with manager.runtime.database.write() as connection:
        connection.execute(text("ALTER TABLE reservations RENAME ends_at TO damaged"))
    reply = (await session.send_text("yes")).reply
    [order] = manager.runtime.services.house(None).orders.page().items
    assert say_digits(order.code) in reply and "about your table" in reply


@on_postgres
@pytest.mark.parametrize("stays_down", [False, True])
async def test_a_commit_that_gets_no_answer_is_neither_denied_nor_made_twice(server, open_manager, stays_down):
    with closing(Relay(server.port, "INSERT INTO reservations", then_refuses=stays_down)) as relay:
        url = server.new_database().replace(f":{server.port}/", f":{relay.port}/")
        manager = await open_manager(database_url=url)
        session = await manager.create()
        with suppress(StoreError):
            await converse(session, EVERY_DETAIL, "yes")
        assert relay.has_cut and (stock_lines.RECORDS_UNSURE in session.transcript[-1].text) == stays_down
        relay.refusing = False
        if stays_down:
            await session.send_text("yes")
        assert [row["code"] for row in booked(manager)] == [session.record.state["reservation"]["code"]]


@on_sqlite
async def test_a_tool_gives_up_on_the_database_before_its_own_deadline(engine, open_manager):
    @tool(examples=["count me in"], deadline_s=3)
    def count_me_in():
        with locked(), manager.runtime.database.write(timeout_s=600) as connection:
            counters.add(connection, {"guests": 1})
        return None, "Done."

    manager = await open_manager(App(tools=[count_me_in]))
    session = await manager.create()
    assert (await session.send_text("count me in")).reply == stock_lines.RECORDS_DOWN
    assert "guests" not in counters.read(manager.runtime.database)


@on_postgres
async def test_a_save_that_gets_no_answer_repeats_no_event_and_no_webhook(server, open_manager):
    with closing(Relay(server.port, "INSERT INTO outbox ", then_refuses=False)) as relay, Receiver() as receiver:
        url = server.new_database().replace(f":{server.port}/", f":{relay.port}/")
        manager = await open_manager(database_url=url, webhook_url=receiver.url)
        session = await manager.create()
        with suppress(StoreError):
            await session.start(Phone())
        await until(lambda: relay.has_cut)
        await session.stop()
        await until(lambda: "session_ended" in receiver.types())
        stored = manager.runtime.store.events_after(session.id, 0)
        assert [event["id"] for event in stored] == list(range(1, session.last_event_id + 1))
        assert receiver.types().count("session_started") == 1


@pytest.mark.parametrize(
    ("engine", "fault"),
    [("sqlite", locked), pytest.param("postgres", frozen, marks=needs_postgres)],
    indirect=["engine"],
)
@pytest.mark.slow
async def test_a_voice_call_outlasts_an_outage_longer_than_its_lease(server, fault, open_manager, monkeypatch):
    @tool(examples=["count me in"])
    def count_me_in():
        with manager.runtime.database.write() as connection:
            counters.add(connection, {"guests": 1})
        return None, "Done."

    manager, other = [await open_manager(App(tools=[count_me_in]), lease_s=1) for _ in range(2)]
    phone = await Phone().reach(manager)
    with fault(server), monkeypatch.context() as patch:
        patch.setattr("hostline.store.database.BUSY_TIMEOUT_MS", 1500)
        await phone.say("Count me in, please.")
        await until(lambda: stock_lines.RECORDS_DOWN in phone.said("agent"))
    await phone.answered()  # Long enough for the other process to end a call that it took for dead.
    assert (await phone.session.send_text("count me in")).reply == "Done."
    elsewhere = await other.get(phone.session.id)
    assert (elsewhere.status, counters.read(other.runtime.database)["guests"]) == ("active", 1)
    assert stock_lines.RECORDS_DOWN in [turn.text for turn in elsewhere.transcript]


@on_sqlite
@pytest.mark.slow
async def test_calls_that_wait_for_the_database_do_not_silence_one_another(engine, tmp_path):
    with Server(tmp_path) as serve:
        async with AsyncExitStack() as lines:
            ids = [serve.create() for _ in range(8)]
            calls = [await lines.enter_async_context(serve.call(session_id)) for session_id in ids]
            await asyncio.gather(*(call.greeted() for call in calls))
            with locked():
                for call in calls:
                    await call.socket.send(json.dumps({"type": "text", "text": "What is your address?"}))
                await until(lambda: all(call.count("turn_completed") for call in calls))
    lines_said = [[e["data"]["text"] for e in call.events if e["type"] == "agent_transcript"] for call in calls]
    assert all("Street" in "".join(lines) for lines in lines_said)
