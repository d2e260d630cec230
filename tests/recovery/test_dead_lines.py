"""No caller in a real room is left in silence."""

import asyncio
import signal
import sqlite3
from contextlib import closing

import pytest
from livekit import api

from hostline.conversation.stock_lines import CUT_OFF
from hostline.worker.room_session import room_for
from tests.rooms import RoomCaller, is_agent, livekit_server, needs_livekit, worker
from tests.serving import Server, until
from tests.support import transcribe
from tests.worker.exchange import client

pytestmark = [pytest.mark.slow, needs_livekit]


@pytest.fixture
async def livekit(tmp_path):
    async with livekit_server(tmp_path) as variables:
        yield variables | {"HOSTLINE_SILENCE_S": "0"}


def messages(server):
    return server.operator.get("/v1/messages").json()["items"]


async def test_a_call_past_capacity_is_answered_when_the_worker_is_free(livekit, tmp_path, manager):
    rooms = [room_for((await manager.create()).id) for _ in range(2)]
    async with worker(tmp_path / "worker.log", livekit | {"HOSTLINE_CAPACITY": "1"}):
        async with RoomCaller(livekit, rooms[0]) as first:
            await first.greeted()
            second = await RoomCaller(livekit, rooms[1]).__aenter__()
            await until(lambda: (tmp_path / "worker.log").read_text().count("Offering the call again") > 1)
            assert not second.room.remote_participants
        try:
            await second.greeted()
        finally:
            await second.__aexit__()
    assert "Juniper Table" in second.captions[0]


async def test_with_no_worker_our_call_ends_as_missed_and_other_rooms_are_left_alone(livekit, tmp_path):
    with Server(tmp_path, **livekit, HOSTLINE_ANSWER_WAIT_S=3) as server:
        session_id = server.create(calling_number="+14155550132")
        async with RoomCaller(livekit, "a-meeting") as bystander, RoomCaller(livekit, room_for(session_id)) as caller:
            await until(lambda: not caller.room.isconnected())
            async with client(livekit) as control:
                assert len(await control.agent_dispatch.list_dispatch("a-meeting")) == 1
            assert bystander.room.isconnected()
        [message] = messages(server)
        assert (message["kind"], message["phone"]) == ("missed_call", "+14155550132")
        assert server.record(session_id)["end_reason"] == "no_worker"


async def test_a_call_fails_only_once_its_caller_has_gone(livekit, tmp_path):
    with Server(tmp_path, **livekit, HOSTLINE_LEASE_S=3) as server:
        async with worker(tmp_path / "worker.log", livekit) as process, RoomCaller(livekit, "any-name") as caller:
            await caller.greeted()
            await caller.type("A table for four, my number is 415 555 0132")
            process.kill()
            await until(lambda: server.log.count("Offering the call again") > 2)
            [record] = server.operator.get("/v1/sessions").json()["items"]
            assert record["status"] == "active"
        [message] = await until(lambda: messages(server))
        assert message["phone"] == "+14155550132" and "booking a table" in message["text"]
        assert server.record(record["id"])["end_reason"] == "process_died"


async def test_a_frozen_worker_is_replaced_and_does_no_harm_when_it_wakes(livekit, tmp_path, manager):
    async with worker(tmp_path / "first.log", livekit) as first, RoomCaller(livekit, "frozen") as caller:
        await caller.greeted()
        await caller.type("A table for four on Friday at seven thirty")
        async with worker(tmp_path / "second.log", livekit):
            first.send_signal(signal.SIGSTOP)
            try:
                await until(lambda: CUT_OFF in map(str.strip, caller.captions) and "name" in caller.captions[-1])
            finally:
                first.send_signal(signal.SIGCONT)
            first.terminate()
            await until(lambda: first.returncode is not None)
            async with client(livekit) as control:  # A second offer must not put two agents on the call.
                await control.agent_dispatch.create_dispatch(api.CreateAgentDispatchRequest(room="frozen"))
            assert "phone" in await caller.type("Maria Lopez")
            await until(lambda: sum(map(is_agent, caller.room.remote_participants.values())) == 1)
            await caller.room.disconnect()
    [record] = (await manager.list()).items
    assert record.end_reason == "caller_hung_up"


async def test_a_locked_database_neither_moves_a_call_nor_leaves_a_new_one_silent(livekit, tmp_path, manager):
    async with worker(tmp_path / "worker.log", livekit), RoomCaller(livekit, "early") as early:
        await early.greeted()
        with closing(sqlite3.connect(tmp_path / "data/hostline.db", timeout=30)) as intruder:
            intruder.execute("BEGIN IMMEDIATE")
            async with RoomCaller(livekit, "late") as late:
                await until(lambda: not late.room.isconnected())
        await asyncio.sleep(5)
        assert "Street" in await early.type("What is your address?")
        await early.room.disconnect()
    assert CUT_OFF not in map(str.strip, early.captions)
    assert "technical trouble" in await asyncio.to_thread(transcribe, bytes(late.heard))
