"""The LiveKit worker: joins the rooms it is dispatched to, and runs a session in each."""

import asyncio
import os
import threading
from functools import partial
from pathlib import Path

from livekit import rtc
from livekit.agents import AgentServer, JobContext, JobExecutorType, JobProcess

from hostline.app_file import load_app
from hostline.compat.rooms import stop_starting_runners
from hostline.sessions.manager import SessionManager
from hostline.sessions.runtime import Runtime
from hostline.support.settings import Settings
from hostline.support.tracing import start_tracing
from hostline.worker.job import RoomCall

# LiveKit's server stops favouring a worker at a load of 0.7, so a full worker reports exactly that.
FULL_LOAD = 0.7
MODEL_LOADING_S = 120
MOST_IDLE_THREADS = 8
CLOSING_POLL_S = 0.5


def agent_server(app_file: str | Path) -> AgentServer:
    """Until `share_one_process` is called, each call has a process that loads the app from `app_file`."""
    settings = Settings.load()
    server = AgentServer(
        ws_url=settings.livekit_url,
        api_key=settings.livekit_api_key,
        api_secret=settings.livekit_api_secret.get_secret_value() if settings.livekit_api_secret else None,
        setup_fnc=partial(_prepare, Path(app_file).resolve()),
        initialize_process_timeout=MODEL_LOADING_S,
        num_idle_processes=1,
        # The default load is the machine's CPU, which makes an idle worker refuse calls on a busy machine.
        load_fnc=partial(load, capacity=settings.capacity),
        load_threshold=FULL_LOAD,
        job_memory_warn_mb=0,
        host="127.0.0.1",
        port=settings.worker_port,
    )
    server.rtc_session(_answer, agent_name=settings.agent_name)
    return server


def share_one_process(server: AgentServer, runtime: Runtime, closing: threading.Event) -> bool:
    """Runs each call on a thread instead, so that they share the models. False if the set-up is an app's own.

    Setting `closing` ends the calls at once, where LiveKit would give each another fifteen seconds.
    """
    if getattr(server.setup_fnc, "func", None) is not _prepare:
        return False
    # LiveKit starts its native client on first use, with no lock. Two first calls at once would each make one.
    rtc.AudioResampler(16_000, 24_000)
    # LiveKit lets an idle worker accept only as many calls at one moment as it has runners waiting.
    waiting = min(runtime.settings.capacity, MOST_IDLE_THREADS)
    server.update_options(job_executor_type=JobExecutorType.THREAD, num_idle_processes=waiting)
    server.setup_fnc = partial(_borrow, runtime, closing)
    # LiveKit's watch for a blocked loop wakes each runner 100 times a second, and here blames one for another's work.
    os.environ.setdefault("LIVEKIT_AGENTS_LOOP_BLOCK_WARN_MS", "0")
    return True


async def close_server(server: AgentServer) -> None:
    """LiveKit hangs if it closes while a runner's thread is starting, as one does when a call has just ended."""
    await stop_starting_runners(server)
    await server.aclose()


def load(server: AgentServer, *, capacity: int) -> float:
    return FULL_LOAD * min(1, len(server.active_jobs) / capacity)


def _prepare(app_file: Path, process: JobProcess) -> None:
    manager = process.userdata["manager"] = SessionManager(load_app(app_file), tidy_store=False)
    manager.runtime.warm_up(audio=True)


def _borrow(runtime: Runtime, closing: threading.Event, thread: JobProcess) -> None:
    thread.userdata["closing"] = closing
    manager = SessionManager(runtime=runtime.for_another_loop(), send_webhooks=False, tidy_store=False)
    thread.userdata["manager"] = manager
    _ = manager.runtime.model_http  # Loading certificates would delay the greeting.


async def _answer(job: JobContext) -> None:
    manager: SessionManager = job.proc.userdata["manager"]
    has_own_process = job.proc.executor_type is JobExecutorType.PROCESS
    tracing = start_tracing(manager.runtime.settings) if has_own_process else None
    finished = asyncio.Event()

    async def finish_first() -> None:
        await finished.wait()  # LiveKit would otherwise end the process before the record is saved.

    async def end_on_closing(closing: threading.Event) -> None:
        while not closing.is_set():  # noqa: ASYNC110
            await asyncio.sleep(CLOSING_POLL_S)
        await manager.end_calls()

    job.add_shutdown_callback(finish_first)
    ending = asyncio.create_task(end_on_closing(job.proc.userdata.get("closing") or threading.Event()))
    try:
        async with manager:
            await RoomCall(job, manager).run()
    finally:
        ending.cancel()
        if tracing:
            await asyncio.to_thread(tracing.shutdown)
        finished.set()
        job.shutdown("the call ended")
