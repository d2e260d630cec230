"""`start` and `dev`: the LiveKit worker."""

import asyncio
import gc
import logging
import sys
import threading
from contextlib import suppress
from pathlib import Path

import aiohttp
from livekit import api
from livekit.agents import AgentServer
from watchfiles import DefaultFilter, awatch

from hostline.app_file import load_module
from hostline.cli.startup import load_settings, on_termination, open_manager
from hostline.providers.probe import TIMEOUT
from hostline.sessions.config import SessionConfig
from hostline.sessions.manager import SessionManager
from hostline.support.clock import within
from hostline.support.errors import HostlineError
from hostline.support.settings import Settings, variable_name
from hostline.support.tracing import start_tracing
from hostline.worker import agent_server, close_server, share_one_process
from hostline.worker.room_watch import watching_rooms

LIVEKIT_SETTINGS = ("livekit_url", "livekit_api_key", "livekit_api_secret")

WATCHED_SUFFIXES = (".py", ".md", ".toml", ".csv", ".env")
logger = logging.getLogger(__name__)


async def probe_livekit(settings: Settings) -> None:
    if not settings.livekit_login:
        missing = ", ".join(variable_name(field) for field in LIVEKIT_SETTINGS if not getattr(settings, field))
        raise HostlineError(f"The worker needs a LiveKit server. Set {missing}, or use `console` to go without.")
    url, key, secret = settings.livekit_login
    if not url.startswith(("ws://", "wss://", "http://", "https://")):
        raise HostlineError("LIVEKIT_URL must start with ws:// or wss://, as in ws://127.0.0.1:7880.")
    try:
        async with api.LiveKitAPI(url, key, secret, timeout=TIMEOUT) as client:
            await client.room.list_rooms(api.ListRoomsRequest(names=["hostline-check"]))
    except (api.TwirpError, aiohttp.ClientError, OSError, ValueError) as error:
        if getattr(error, "status", None) in (401, 403):
            raise HostlineError(
                f"The LiveKit server at {url} refused the key. Check LIVEKIT_API_KEY and LIVEKIT_API_SECRET."
            ) from error
        raise HostlineError(f"No LiveKit server answers at {url}. Start it, or correct LIVEKIT_URL.") from error


def run_worker(app_file: Path) -> None:
    asyncio.run(probe_livekit(load_settings()))
    manager = open_manager(app_file)
    server = getattr(load_module(app_file), "server", None) or agent_server(app_file)
    runtime, closing, tracing = manager.runtime, threading.Event(), None
    if not runtime.settings.process_per_call and share_one_process(server, runtime, closing):
        runtime.warm_up(audio=True)
        tracing = start_tracing(runtime.settings)
        gc.freeze()  # A full collection would otherwise walk the libraries, and stall every call.
    try:
        asyncio.run(_work(server, manager, closing))
    finally:
        if tracing:
            tracing.shutdown()


async def _work(server: AgentServer, manager: SessionManager, closing: threading.Event) -> None:
    """The first signal lets calls finish; a second ends them."""
    signals: asyncio.Queue[None] = asyncio.Queue()
    server.on("worker_registered", lambda *_: logger.info("Registered with LiveKit, and ready for calls."))
    # Each call has a manager of its own. This one sends their webhooks, and notices if one of them dies.
    async with manager, watching_rooms(manager):
        await manager.runtime.providers.fetch(SessionConfig(), audio=True)
        await asyncio.to_thread(manager.runtime.library.warm_up)  # Or each call's process would race to index.
        on_termination(lambda: signals.put_nowait(None))
        running = asyncio.create_task(server.run())
        await _first_of(running, asyncio.create_task(signals.get()))
        if not running.done():
            logger.info("Finishing calls in progress. Signal again to end them.")
            draining = asyncio.create_task(server.drain())
            await _first_of(draining, asyncio.create_task(signals.get()))
            draining.cancel()  # It holds a lock that closing needs.
        closing.set()
        with suppress(Exception):  # It refuses to close a server that never started.
            await close_server(server)
        try:
            await running
        except (RuntimeError, OSError) as error:
            raise HostlineError(f"The worker stopped: {error}. Run `check` to try the LiveKit server.") from error


async def _first_of(work: asyncio.Task[None], signalled: asyncio.Task[None]) -> None:
    await asyncio.wait([work, signalled], return_when=asyncio.FIRST_COMPLETED)
    signalled.cancel()


def run_reloading(app_file: Path) -> None:
    settings = Settings.load()  # Not exported, so that each new worker reads `.env` afresh.
    asyncio.run(probe_livekit(settings))
    folders = {app_file.parent, Path.cwd(), settings.venue or app_file.parent}
    asyncio.run(_reload_on_edits(app_file, [folder for folder in folders if folder.is_dir()]))


async def _reload_on_edits(app_file: Path, folders: list[Path]) -> None:
    stopping = asyncio.Event()
    on_termination(stopping.set)
    usual = DefaultFilter()
    edits = awatch(
        *folders,
        watch_filter=lambda change, path: path.endswith(WATCHED_SUFFIXES) and usual(change, path),
        stop_event=stopping,
        ignore_permission_denied=True,
    )
    command = [sys.executable, "-m", "hostline", "--app", str(app_file), "start"]
    while not stopping.is_set():
        # A worker that fails on a bad edit says why, and the next edit starts another.
        worker = await asyncio.create_subprocess_exec(*command, start_new_session=True)
        try:
            if await anext(edits, None):
                print("A file changed. Reloading.", file=sys.stderr, flush=True)
        finally:
            await _end(worker)


async def _end(worker: asyncio.subprocess.Process) -> None:
    while worker.returncode is None:
        worker.terminate()  # Repeated, since the first only asks it to finish its calls.
        with suppress(TimeoutError):
            await within(worker.wait(), 1)
