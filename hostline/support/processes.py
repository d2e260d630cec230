"""Child processes: those that end with their parent, and parsers that run under limits of time and memory."""

import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import Any

from hostline.support.errors import HostlineError

CPU_S = 15
MEMORY_BYTES = 768 * 2**20
WAIT_S = 60
POLL_S = 0.05
# The child must find the same code as its parent, and nothing in the working folder.
_START = "import sys; sys.path[:] = sys.argv[1:]; from hostline.support.processes import _serve; _serve()"


@contextmanager
def beside(count: int, target: Callable[..., None], *arguments: object) -> Iterator[None]:
    """Runs `target` in so many processes. Each gets SIGTERM when the block is left, or if this process is killed."""
    context = multiprocessing.get_context("spawn")
    children = [context.Process(target=_until_orphaned, args=(target, *arguments)) for _ in range(count)]
    for child in children:
        child.start()
    try:
        yield
    finally:
        for child in children:
            child.terminate()
        for child in children:
            child.join()


def _until_orphaned(target: Callable[..., None], *arguments: object) -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
    target(*arguments)


def kill_group(leader_pid: int, kill_leader: Callable[[], None]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            kill_leader()
        else:
            os.killpg(leader_pid, signal.SIGKILL)


class NotParsed(HostlineError):
    """Its message follows the file's name."""


class OverLimit(NotParsed):
    """The input is at fault, not a busy machine, so another try would end the same way."""


def run_confined(
    parser: Callable[..., object], *arguments: object, checkpoint: Callable[[], None] | None = None
) -> Any:
    """What a module's function returns, by way of JSON. Its `HostlineError` is raised here as `NotParsed`.

    `checkpoint` is called meanwhile, and raises to give up.
    """
    try:
        with TemporaryFile() as request, TemporaryFile() as reply:
            pickle.dump((CPU_S, MEMORY_BYTES, parser, arguments), request)
            request.seek(0)
            # Some parsers import numpy, which would set aside memory for each core.
            variables = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
            command = [sys.executable, "-c", _START, *sys.path]
            # In a session of its own, so that Ctrl-C is not taken for a fault in the file.
            with subprocess.Popen(
                command, stdin=request, stdout=reply, stderr=subprocess.DEVNULL, env=variables, start_new_session=True
            ) as child:
                _wait(child, checkpoint)
            reply.seek(0)
            outcome = json.load(reply)
    except OSError as error:
        raise NotParsed(f"could not be given to a parser: {error.strerror}. Check the disk and memory.") from error
    if "value" in outcome:
        return outcome["value"]
    if "error" in outcome:
        raise NotParsed(outcome["error"])
    raise OverLimit(f"needs over {MEMORY_BYTES // 2**20} MB of memory to read. Save it in a plainer form.")


def _wait(child: subprocess.Popen[bytes], checkpoint: Callable[[], None] | None) -> None:
    deadline = time.monotonic() + WAIT_S
    try:
        while child.poll() is None:
            if time.monotonic() > deadline:
                raise NotParsed(f"was not read within {WAIT_S} seconds. Save it in a plainer form.")
            if checkpoint:
                checkpoint()
            with suppress(subprocess.TimeoutExpired):
                child.wait(POLL_S)
    finally:
        child.kill()
    if sys.platform != "win32" and child.returncode == -signal.SIGXCPU:
        raise OverLimit(f"takes over {CPU_S} seconds to read. Save it in a plainer form.")
    if child.returncode:
        raise NotParsed(f"stopped its parser (status {child.returncode}). Save it in a plainer form.")


def _serve() -> None:
    cpu_s, memory_bytes, parser, arguments = pickle.load(sys.stdin.buffer)
    reply, sys.stdout = sys.stdout, sys.stderr
    _limit(cpu_s, memory_bytes)
    outcome = "{}"
    with suppress(MemoryError):
        try:
            outcome = json.dumps({"value": parser(*arguments)})
        except HostlineError as error:
            if not isinstance(error.__cause__, MemoryError):
                outcome = json.dumps({"error": str(error)})
    reply.write(outcome)
    reply.flush()


def _limit(cpu_s: int, memory_bytes: int) -> None:
    """The kernel keeps these, so they hold even if the parent dies."""
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: cpu_s, resource.RLIMIT_DATA: memory_bytes}
        for kind, most in limits.items():
            with suppress(ValueError, OSError):  # A lower limit is in force, or the system has no such one.
                resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))
