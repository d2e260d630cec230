"""`serve`: the HTTP API."""

import asyncio
import gc
import os
import socket
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from uvicorn.loops.auto import auto_loop_factory

from hostline.cli.startup import on_termination, open_manager
from hostline.server.api import create_api
from hostline.server.sign_in import welcome_secret
from hostline.sessions.manager import SessionManager
from hostline.support.data_folder import operator_key
from hostline.support.errors import HostlineError
from hostline.support.processes import beside
from hostline.support.tracing import start_tracing
from hostline.worker.room_watch import watching_rooms

MAX_SOCKET_MESSAGE_BYTES = 1024 * 1024
SHUTDOWN_WAIT_S = 3
THREADS_PER_SESSION, SPARE_THREADS = 2, 8


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, api: FastAPI) -> None:
        super().__init__(config)
        self._shared = api.state

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Before uvicorn drops their sockets, which would be recorded as callers hanging up.
        await self._shared.manager.end_calls()
        self._shared.closing.set()
        await super().shutdown(sockets)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn's own handlers raise the signal again, which would end the process before calls are saved."""
        on_termination(lambda: setattr(self, "should_exit", True))
        yield


def run_server(app_file: Path, host: str, port: int, workers: int = 1) -> None:
    """With more than one worker, each is a whole server, and the kernel shares the connections out. 0 is one a core."""
    workers = workers or os.cpu_count() or 1
    if workers > 1 and sys.platform != "linux":
        raise HostlineError("Only Linux shares a port between workers. Run several servers behind a load balancer.")
    manager = open_manager(app_file)
    manager.runtime.warm_up(audio=True)
    settings, listener = manager.runtime.settings, _listen(host, port, shared=False)
    port = listener.getsockname()[1]
    if workers > 1:
        listener.close()  # It has shown that no other server has the port, which a shared one would not.
        listener = _listen(host, port, shared=True)
        operator_key(settings)  # Made now, so that the workers do not each make one.
    key = "HOSTLINE_API_KEY" if settings.api_key else settings.data_dir / "api_key"
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    announcement = f"Serving on {address} (docs at /docs). The operator's key is in {key}."
    if (page := manager.runtime.app.welcome_page) and (secret := welcome_secret(manager)):
        reachable = settings.public_url or address.replace("0.0.0.0", "127.0.0.1").replace("[::]", "[::1]")
        announcement += f"\nTo set it up, open this link. It works once: {reachable.rstrip('/')}{page}{secret}"
    with beside(workers - 1, _run_worker, app_file, host, port):
        _run(manager, listener, announcement)


def _run_worker(app_file: Path, host: str, port: int) -> None:
    manager = open_manager(app_file)
    manager.runtime.warm_up(audio=True)
    _run(manager, _listen(host, port, shared=True), f"Worker {os.getpid()} is ready.")


def _listen(host: str, port: int, *, shared: bool) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, reuse_port=shared)
    except OSError as error:
        raise HostlineError(f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _run(manager: SessionManager, listener: socket.socket, announcement: str) -> None:
    tracing = start_tracing(manager.runtime.settings)
    try:
        # uvloop, where there is one: most of a call's work is small frames passing through the loop.
        with asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
            runner.run(_serve(manager, listener, announcement))
    finally:
        if tracing:
            tracing.shutdown()


async def _serve(manager: SessionManager, listener: socket.socket, announcement: str) -> None:
    # While the database is out, every call has a thread waiting for it. They are made only as needed.
    threads = THREADS_PER_SESSION * manager.runtime.settings.max_sessions + SPARE_THREADS
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(threads))
    api = create_api(manager)
    config = uvicorn.Config(
        api,
        log_config=None,
        access_log=False,  # URLs hold conversation keys and tokens.
        lifespan="off",
        forwarded_allow_ips=list(manager.runtime.settings.trusted_proxies),
        ws="websockets-sansio",
        ws_max_size=MAX_SOCKET_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=SHUTDOWN_WAIT_S,
    )
    gc.freeze()
    async with manager, watching_rooms(manager):
        print(announcement, flush=True)
        await _Server(config, api).serve([listener])
