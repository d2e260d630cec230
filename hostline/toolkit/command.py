"""A tool that runs a fixed command, with no shell in between."""

import asyncio
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, cast

from livekit.agents import RunContext, ToolError

from hostline.support.clock import within
from hostline.support.errors import HostlineError
from hostline.support.processes import kill_group
from hostline.support.tool_declarations import MAX_OUTPUT_BYTES, PLACEHOLDER, CommandDeclaration, as_text, expand
from hostline.toolkit.results import failure, result_text
from hostline.toolkit.schema import SchemaTool, checked_tool

# A list of what to pass on, because no list of what to hold back could name every key.
INHERITED = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR", "TEMP", "SYSTEMROOT", "PATHEXT")
STDIN, STDOUT = 0, 1
REAP_S = 2


def command_tool(
    name: str,
    description: str,
    parameters: Mapping[str, Any],
    argv: Sequence[str],
    *,
    env: Mapping[str, str] | None = None,
    max_output_bytes: int = MAX_OUTPUT_BYTES,
    examples: Sequence[str] = (),
    ask: Mapping[str, str] | None = None,
    progress: str | None = None,
    timeout_s: float = 10,
) -> SchemaTool:
    common = {"name": name, "description": description, "parameters": parameters, "examples": examples}
    limits = {"progress": progress, "timeout_s": timeout_s, "max_output_bytes": max_output_bytes}
    return tool_for_command(
        CommandDeclaration.model_validate(common | limits | {"argv": argv, "env": env or {}, "ask": ask or {}})
    )


def tool_for_command(declared: CommandDeclaration) -> SchemaTool:
    async def call(_context: RunContext[Any], arguments: dict[str, Any]) -> str:
        argv = [_element(element, arguments) for element in declared.argv]
        try:
            child = await _run(argv, environment_for(declared), json.dumps(arguments), declared.max_output_bytes)
        except HostlineError as error:
            raise ToolError(f"{declared.name} is not set up. {error}") from None
        except OSError as error:
            raise ToolError(f"{declared.name} could not be started: {error.strerror}.") from None
        if child.overflowed:
            return f"{result_text(child.output, declared.max_output_bytes)} [The command was stopped there.]"
        if status := child.transport.get_returncode():
            reason = (child.errors or child.output).decode(errors="replace")
            raise failure(f"{declared.name} failed with status {status}", reason, declared.env)
        return result_text(child.output, declared.max_output_bytes)

    return checked_tool(declared, call)


def environment_for(declared: CommandDeclaration) -> dict[str, str]:
    return {name: os.environ[name] for name in INHERITED if name in os.environ} | expand(declared.env)


def _element(element: str, arguments: Mapping[str, Any]) -> str:
    if not (placeholder := PLACEHOLDER.fullmatch(element)):
        return element
    text = as_text(arguments[placeholder[1]])
    if text.lstrip().startswith("-") or "\0" in text:
        raise ToolError(f"Nothing was done. {placeholder[1]} cannot start with a dash or hold a null character.")
    return text


class _Child(asyncio.SubprocessProtocol):
    """A protocol, since `Process.wait` would also wait for whatever the command left running in the background."""

    transport: asyncio.SubprocessTransport

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self.output = self.errors = b""
        self.exited = asyncio.Event()
        self.finished = asyncio.Event()

    @property
    def overflowed(self) -> bool:
        return len(self.output) > self._max_bytes

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.SubprocessTransport, transport)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd != STDOUT:
            self.errors = (self.errors + data)[-MAX_OUTPUT_BYTES:]
        elif not self.overflowed:
            self.output += data
            if self.overflowed:
                self.kill()

    def process_exited(self) -> None:
        self.kill()
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.finished.set()

    def kill(self) -> None:
        if self.exited.is_set():
            return  # The group is gone, and its number may be another's by now.
        kill_group(self.transport.get_pid(), self.transport.kill)


async def _run(argv: Sequence[str], env: Mapping[str, str], stdin: str, max_bytes: int) -> _Child:
    loop = asyncio.get_running_loop()
    transport, child = await loop.subprocess_exec(lambda: _Child(max_bytes), *argv, env=env, start_new_session=True)
    try:
        pipe = cast(asyncio.WriteTransport, transport.get_pipe_transport(STDIN))
        pipe.write(f"{stdin}\n".encode())
        pipe.close()
        await child.finished.wait()
        return child
    finally:
        child.kill()
        try:
            with suppress(TimeoutError):
                await within(child.exited.wait(), REAP_S)
        finally:
            transport.close()
