import asyncio
import gc
import json
import re
import sqlite3
import subprocess
import sys
import weakref
from contextlib import closing

import pytest

from hostline import App, Owner, SessionConfig, load_app, tool
from hostline.sessions.session import OUT_OF_TIME
from hostline.sessions.turn_limit import TOO_SLOW
from hostline.store import StoreError
from hostline.support.errors import AtCapacity, InvalidRequest, SessionEnded, SessionNotFound
from tests.serving import Receiver, until
from tests.support import EVERY_DETAIL, ROOT, SPOKEN_BOOKING, booked, converse

PAT = Owner("acme", "pat")


async def types_of(session):
    return [event.type async for event in session.events()]


def stored_bytes(manager):
    return b"".join(path.read_bytes() for path in manager.runtime.settings.data_dir.glob("hostline.db*"))


@pytest.mark.slow
def test_the_example_in_the_docs_runs():
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/python-api.md").read_text(), re.DOTALL)[1]
    assert len([line for line in example.splitlines() if line]) <= 10
    ran = subprocess.run([sys.executable, "-c", example], capture_output=True, text=True, timeout=200)
    assert "juniper" in ran.stdout, ran.stderr


async def test_a_turn_lists_its_tool_calls_and_is_counted(session):
    result = await session.send_text(EVERY_DETAIL)
    assert [turn.role for turn in session.transcript] == ["agent", "user", "agent"]
    assert result.tool_calls and session.transcript[1].tool_calls == result.tool_calls
    assert (session.metrics.turn_count, session.metrics.tool_call_count) == (1, len(result.tool_calls))
    assert session.metrics.avg_total_latency_ms > 0
    assert session.metrics.agent_speech_duration_ms == 0


async def test_a_listener_that_stalls_holds_nothing_up_and_misses_nothing(manager, session):
    stalled = session.events()
    first = await anext(stalled)
    await converse(session, EVERY_DETAIL, "yes", "goodbye")
    assert session.record.end_reason == "agent_hung_up" and booked(manager)
    events = [first] + [event async for event in stalled]
    assert [event.id for event in events] == list(range(1, len(events) + 1))
    assert [event.timestamp for event in events] == sorted(event.timestamp for event in events)
    assert (events[0].type, events[-1].type) == ("session_started", "session_ended")
    assert [event.data.text for event in events if event.type == "turn_completed"] == [EVERY_DETAIL, "yes", "goodbye"]


async def test_stopping_twice_ends_it_once_and_sending_then_is_refused(session):
    await asyncio.gather(session.stop(), session.stop())
    await session.stop("again")
    assert session.record.end_reason == "stopped"
    assert (await types_of(session)).count("session_ended") == 1
    with pytest.raises(SessionEnded):
        await session.send_text("hello")
    with pytest.raises(SessionEnded):
        await session.send_audio(bytes(320))


async def test_messages_sent_together_each_get_their_own_answer(session):
    robot, thanks = await asyncio.gather(session.send_text("are you a robot"), session.send_text("thank you"))
    assert "automated" in robot.reply and "welcome" in thanks.reply


@pytest.mark.parametrize("config", [{"agent": "nobody"}, {"tools": ["none"]}, {"venue": "x"}, {"llm_provider": "x"}])
async def test_a_bad_config_stores_nothing(manager, config):
    with pytest.raises(InvalidRequest):
        await manager.create(SessionConfig(**config))
    assert not (await manager.list()).items


async def test_context_reaches_the_model_and_a_preamble_only_once(open_manager):
    chunk = {"id": "1", "choices": [{"index": 0, "delta": {"role": "assistant", "content": "Noted."}}]}
    with Receiver() as model:
        model.headers = {"content-type": "text/event-stream"}
        model.body = f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()
        manager = await open_manager(App(), llm="openai", openai_base_url=model.url)
        session = await manager.create(SessionConfig(system_prompt="PROMPT", initial_context={"tier": "SEED"}))
        assert (await session.send_text("first", context_preamble="PREAMBLE")).reply == "Noted."
        await session.send_text("second")
        await session.sleep()
        await session.send_text("third")
        await session.stop()
    first, *later = (json.dumps(body["messages"]) for body in model.bodies())
    assert all(word in first for word in ("PROMPT", "SEED", "PREAMBLE"))
    assert len(later) == 2
    assert all("SEED" in request and "first" in request and "PREAMBLE" not in request for request in later)
    assert "PREAMBLE" not in session.record.model_dump_json()
    assert b"PREAMBLE" not in stored_bytes(manager)


async def test_history_and_lists_page_without_gaps(manager, session):
    await converse(session, *SPOKEN_BOOKING[:3])
    turns, before = [], None
    while True:
        page = await manager.history(session.id, before=before, limit=3)
        turns, before = page.items + turns, page.next
        if before is None:
            break
    assert turns == session.transcript

    theirs = [(await manager.create(owner=PAT)).id for _ in range(3)]
    first = await manager.list(owner=PAT, limit=2)
    rest = await manager.list(owner=PAT, limit=2, cursor=first.next)
    assert [record.id for record in first.items + rest.items] == theirs[::-1] and rest.next is None
    with pytest.raises(InvalidRequest):
        await manager.list(limit=0)


async def test_racing_managers_agree_on_one_conversation_and_greet_once(open_manager):
    managers = [await open_manager(), await open_manager()]
    sessions = await asyncio.gather(*(manager.conversation(PAT, "chat") for manager in managers * 4))
    await asyncio.gather(*(session.start() for session in sessions))
    assert len({session.id for session in sessions}) == 1
    assert [len(record.transcript) for record in (await managers[0].list()).items] == [1]
    assert (await managers[0].conversation(Owner("acme", "sam"), "chat")).id != sessions[0].id


async def test_two_managers_can_take_turns_at_one_conversation(open_manager):
    managers = [await open_manager(), await open_manager()]
    session_id = (await managers[0].create()).id
    for number, text in enumerate(SPOKEN_BOOKING):
        result = await (await managers[number % 2].get(session_id)).send_text(text)
    assert result.session.state["reservation"]["code"] == booked(managers[0])[0]["code"]
    assert [turn.text for turn in result.session.transcript if turn.role == "user"] == SPOKEN_BOOKING


@pytest.mark.long
async def test_an_idle_session_frees_its_memory_and_resumes(open_manager):
    manager = await open_manager(idle_s=0.2, max_turn_duration_s=3600)
    session = await manager.create()
    await session.send_text(EVERY_DETAIL)
    session_id, alive = session.id, weakref.ref(session)
    del session
    await until(lambda: not manager.awake())
    await until(lambda: gc.collect() >= 0 and alive() is None)
    await (await manager.get(session_id)).send_text("yes")
    assert len(booked(manager)) == 1


@pytest.mark.parametrize("asleep", [False, True])
async def test_the_time_limit_ends_a_typed_session_politely(manager, asleep):
    session = await manager.create(SessionConfig(max_session_duration_s=3))
    await session.start()
    if asleep:
        await session.sleep()
    assert (await types_of(session))[-2:] == ["agent_transcript", "session_ended"]
    assert (session.record.end_reason, session.transcript[-1].text) == ("max_session_duration", OUT_OF_TIME)


@pytest.fixture
def stuck_app(monkeypatch):
    monkeypatch.setattr("hostline.sessions.live_call.TOOL_GRACE_S", 0.5)

    @tool(examples=["check my balance"])
    async def check_balance() -> str:
        await asyncio.Event().wait()

    return App(tools=[check_balance])


async def test_a_turn_that_takes_too_long_gets_an_apology_and_the_next_one_works(open_manager, stuck_app):
    manager = await open_manager(stuck_app)
    await asyncio.to_thread(manager.runtime.warm_up, audio=False)
    session = await manager.create(SessionConfig(max_turn_duration_s=2))
    result = await asyncio.wait_for(session.send_text("check my balance"), 60)
    assert result.reply == TOO_SLOW and result.tool_calls[0].error
    assert "automated" in (await asyncio.wait_for(session.send_text("are you a robot"), 60)).reply


async def test_a_full_process_refuses_at_once_and_recovers(open_manager, stuck_app):
    manager = await open_manager(stuck_app, max_sessions=1)
    busy, waiting = await manager.create(), await manager.create()
    turn = asyncio.create_task(busy.send_text("check my balance"))
    await anext(event async for event in busy.events() if event.type == "tool_started")
    with pytest.raises(AtCapacity):
        await waiting.send_text("hello")
    await asyncio.wait_for(busy.stop(), 60)
    await asyncio.wait_for(asyncio.gather(turn, return_exceptions=True), 60)
    assert (await waiting.send_text("hello")).reply


async def test_a_tool_that_raises_is_an_error_without_its_message(open_manager):
    @tool(examples=["check my balance"])
    def check_balance() -> str:
        raise ValueError("account 4155550132")

    session = await (await open_manager(App(tools=[check_balance]))).create()
    result = await session.send_text("check my balance")
    await session.stop()
    assert result.reply and result.tool_calls[0].error and session.metrics.error_count == 1
    assert "error" in await types_of(session)
    assert "4155550132" not in session.record.model_dump_json()


async def test_deleting_leaves_no_trace_in_the_database_file(open_manager):
    manager, other = await open_manager(), await open_manager()
    session = await manager.create()
    await session.send_text(EVERY_DETAIL)
    assert b"Maria Lopez" in stored_bytes(manager)
    await other.delete(session.id)
    assert b"Maria Lopez" not in stored_bytes(manager)
    with pytest.raises(SessionNotFound):
        await session.send_text("yes")
    assert not booked(manager)


async def test_retention_erases_sessions_and_recordings_but_not_bookings(open_manager):
    manager = await open_manager()
    session = await manager.create()
    await converse(session, "purple zeppelin", EVERY_DETAIL, "yes")
    recording = manager.runtime.recording_path(session.id)
    recording.parent.mkdir()
    recording.touch()
    await open_manager(load_app(), retention_days=0.5 / 86400)
    await until(lambda: b"zeppelin" not in stored_bytes(manager))
    assert not recording.exists() and not (await manager.list()).items
    assert len(booked(manager)) == 1


async def test_a_tool_that_finishes_while_the_session_ends_is_in_the_record(open_manager):
    finish = asyncio.Event()

    @tool(examples=["check my balance"])
    async def check_balance():
        await finish.wait()
        return {"balance": 12}, "Twelve dollars."

    session = await (await open_manager(App(tools=[check_balance]))).create()
    turn = asyncio.create_task(session.send_text("check my balance"))
    await anext(event async for event in session.events() if event.type == "tool_started")
    stopping = asyncio.create_task(session.stop())
    await until(lambda: session._lease.live_record.snapshot.ended_at)
    finish.set()
    await asyncio.gather(stopping, turn)
    (call,) = session.transcript[1].tool_calls
    assert call.error is None and "12" in call.result


async def test_a_turn_that_could_not_be_saved_is_saved_later_and_frees_its_lease(open_manager, monkeypatch):
    monkeypatch.setattr("hostline.store.database.BUSY_TIMEOUT_MS", 200)

    @tool(examples=["check my balance"])
    async def check_balance():
        await asyncio.to_thread(blocker.execute, "BEGIN IMMEDIATE")
        return None, "Twelve dollars."

    manager, other = await open_manager(App(tools=[check_balance]), idle_s=3600), await open_manager(App())
    session = await manager.create()
    path = manager.runtime.settings.data_dir / "hostline.db"
    with closing(sqlite3.connect(path, check_same_thread=False)) as blocker, pytest.raises(StoreError):
        await session.send_text("check my balance")
    await until(lambda: not session.leased)
    assert (await other.get(session.id)).transcript[-1].text == "Twelve dollars."
