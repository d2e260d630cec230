import asyncio
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest
from livekit.agents import AgentServer, JobExecutorType

from hostline.worker import FULL_LOAD, close_server, load
from tests.rooms import RoomCaller, livekit_server, needs_livekit, running, worker
from tests.serving import until
from tests.support import ROOT, SPOKEN_BOOKING_ROW, booked, run_hostline, transcribe


@pytest.fixture
async def livekit(tmp_path):
    async with livekit_server(tmp_path) as variables:
        yield variables


@pytest.mark.slow
@needs_livekit
async def test_a_caller_in_a_room_books_a_table_and_the_room_closes(livekit, tmp_path, manager):
    async with worker(tmp_path / "worker.log", livekit) as process, RoomCaller(livekit, "dinner") as caller:
        await caller.greeted()
        assert "automated assistant" in await asyncio.to_thread(transcribe, bytes(caller.heard))
        await caller.book()
        await caller.say("No thank you, goodbye.")
        await until(lambda: not caller.room.isconnected())

    assert process.returncode == 0
    [row] = booked(manager)
    assert row | SPOKEN_BOOKING_ROW == row
    [record] = (await manager.list()).items
    assert (record.end_reason, record.state["reservation"]["code"]) == ("agent_hung_up", row["code"])
    assert "Chen" not in (tmp_path / "worker.log").read_text()


@pytest.mark.slow
@needs_livekit
async def test_an_idle_worker_answers_while_other_programs_fill_the_cpu(livekit, tmp_path, manager):
    async with AsyncExitStack() as stack:
        for number in range(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()):
            await stack.enter_async_context(running([sys.executable, "-c", "while True: pass"], tmp_path / f"{number}"))
        await stack.enter_async_context(worker(tmp_path / "worker.log", livekit))
        async with RoomCaller(livekit, "busy") as caller:
            await caller.greeted()
        [record] = (await manager.list()).items
        events = [event async for event in (await manager.get(record.id)).events()]
    assert "Juniper Table" in caller.captions[0]
    assert (events[-1].type, events[-1].data.reason) == ("session_ended", "caller_hung_up")


@pytest.mark.slow
@needs_livekit
@pytest.mark.parametrize("process_per_call", ["false", "true"])
async def test_a_second_signal_ends_the_calls(livekit, tmp_path, manager, process_per_call):
    log, variables = tmp_path / "worker.log", {"HOSTLINE_SILENCE_S": "0", "HOSTLINE_PROCESS_PER_CALL": process_per_call}
    async with worker(log, livekit | variables) as process, RoomCaller(livekit, "closing") as caller:
        await caller.greeted()
        process.terminate()
        await until(lambda: "Finishing calls" in log.read_text())
        assert "Street" in await caller.type("What is your address?")
        process.terminate()
        await until(lambda: process.returncode is not None and not caller.room.isconnected())
    assert (process.returncode, (await manager.list()).items[0].end_reason) == (0, "shutdown")


@pytest.mark.slow
@needs_livekit
async def test_dev_reloads_on_an_edit(livekit, tmp_path):
    app, log = tmp_path / "app.py", tmp_path / "worker.log"
    shutil.copy(ROOT / "tests/offline/bike_shop.py", app)
    async with worker(log, livekit, "--app", str(app), "dev"):
        app.write_text(app.read_text() + "\nMechanic.greeting = lambda self: 'This is the edited workshop.'\n")
        await until(lambda: log.read_text().count("ready for calls") == 2)
        async with RoomCaller(livekit, "edited") as caller:
            await caller.greeted()
    assert caller.captions[0].strip() == "This is the edited workshop."


@pytest.mark.slow
@needs_livekit
async def test_a_wrong_secret_is_named(livekit):
    done = run_hostline("start", **livekit | {"LIVEKIT_API_SECRET": "w" * 40})
    assert done.returncode == 1
    assert "refused the key" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("command", ["start", "dev"])
def test_missing_settings_and_a_dead_server_exit_with_one_message(command):
    done = run_hostline(command, LIVEKIT_API_KEY="key")
    assert done.returncode == 1
    assert "Set LIVEKIT_URL, LIVEKIT_API_SECRET" in done.stderr

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"ws://127.0.0.1:{deaf.getsockname()[1]}"
        done = run_hostline(command, LIVEKIT_URL=url, LIVEKIT_API_KEY="key", LIVEKIT_API_SECRET="s" * 40)
    assert done.returncode == 1
    assert done.stderr.splitlines() == [f"Error: No LiveKit server answers at {url}. Start it, or correct LIVEKIT_URL."]


@pytest.mark.parametrize(("calls", "available"), [(0, True), (2, True), (3, False), (4, False)])
def test_load_is_calls_against_capacity(calls, available):
    assert (load(SimpleNamespace(active_jobs=[None] * calls), capacity=3) < FULL_LOAD) is available


@pytest.mark.slow
def test_livekits_native_client_is_started_before_threads_can_race_to():
    program = """
import threading
from livekit.rtc._ffi_client import FfiClient
from hostline import SessionManager, load_app
from hostline.worker import agent_server, share_one_process
runtime = SessionManager(load_app()).runtime
print(FfiClient._instance is not None)
share_one_process(agent_server("agent.py"), runtime, threading.Event())
print(FfiClient._instance is not None)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["False", "True"], done.stderr


async def test_a_worker_closes_while_a_runner_is_starting():
    loading, may_finish, runners = threading.Event(), threading.Event(), []

    def set_up(_runner):
        runners.append(threading.current_thread())
        if len(runners) == 2:
            loading.set()
            may_finish.wait()

    async def answer(_job):
        raise AssertionError

    options = {"job_executor_type": JobExecutorType.THREAD, "num_idle_processes": 1, "load_fnc": lambda: 0}
    server = AgentServer(setup_fnc=set_up, host="127.0.0.1", port=0, **options)
    server.rtc_session(answer)
    running = asyncio.create_task(server.run(unregistered=True))
    await until(lambda: getattr(server, "_close_future", None) and runners and server._proc_pool._idle_ready.is_set())
    await server._proc_pool.processes[0].aclose()  # The pool now starts another, as it does after a call.
    await until(loading.is_set)
    closing = asyncio.create_task(close_server(server))
    await asyncio.sleep(0.1)
    may_finish.set()
    await until(lambda: closing.done() and running.done())
    assert not any(runner.is_alive() for runner in runners)
