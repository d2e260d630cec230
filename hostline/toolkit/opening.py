"""Turns declarations into tools for one call."""

import asyncio
import pkgutil
import shutil
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

import aiohttp
from aiohttp.abc import AbstractResolver

from hostline.support.errors import HostlineError
from hostline.support.tool_declarations import (
    CommandDeclaration,
    HttpDeclaration,
    McpDeclaration,
    PythonDeclaration,
    ToolDeclaration,
    expand,
)
from hostline.toolkit.command import environment_for, tool_for_command
from hostline.toolkit.http import tool_for_endpoint
from hostline.toolkit.schema import SchemaTool, calling, checked_tool

if TYPE_CHECKING:
    from hostline.toolkit.mcp_client import McpServer


@dataclass(frozen=True)
class OpenedTool:
    tool: SchemaTool
    agents: tuple[str, ...] | None
    """None for every agent."""
    declared_as: str
    """The declaration's name, which all the tools of one MCP server share."""


async def open_tools(
    declarations: Sequence[ToolDeclaration],
    *,
    http: aiohttp.ClientSession,
    cleanup: AsyncExitStack,
    report_error: Callable[[str, Exception], None],
    resolver: AbstractResolver | None = None,
    hide_keys: bool = False,
) -> list[OpenedTool]:
    """Whatever cannot be opened is reported and left out. Any task may close `cleanup`, which stops the servers.

    Given a `resolver`, MCP servers are reached only at the addresses that it gives. With `hide_keys`, a key that
    a service echoes is blanked out of successful results too.
    """
    servers: list[McpServer] = []

    @cleanup.push_async_callback
    async def close_servers() -> None:
        await asyncio.gather(*(server.aclose() for server in servers))

    async def open_one(declared: ToolDeclaration) -> list[OpenedTool]:
        label = declared.label if isinstance(declared, McpDeclaration) else declared.name

        def report(problem: str) -> None:
            report_error("tool", HostlineError(f"Tool {label}: {problem}"))

        try:
            if isinstance(declared, McpDeclaration):
                tools = await _open_server(declared, servers, report, resolver, hide_keys)
            else:
                tools = [await asyncio.to_thread(_build, declared, http, hide_keys)]
        except HostlineError as error:
            report(str(error))
            return []
        return [OpenedTool(tool, declared.agents, label) for tool in tools]

    opened: list[OpenedTool] = []
    for group in await asyncio.gather(*map(open_one, declarations)):
        for each in group:
            if any(_clash(each, earlier) for earlier in opened):
                problem = f"There is already a tool named {each.tool.id}. Rename one, or leave it out."
                report_error("tool", HostlineError(f"Tool {each.declared_as}: {problem}"))
            else:
                opened.append(each)
    return opened


async def check_tools(declarations: Sequence[ToolDeclaration]) -> list[str]:
    """A line for each declaration. It starts the MCP servers, but calls no tool."""
    problems: list[Exception] = []
    async with aiohttp.ClientSession() as http, AsyncExitStack() as cleanup:
        opened = await open_tools(
            declarations, http=http, cleanup=cleanup, report_error=lambda _source, error: problems.append(error)
        )
    if problems:
        raise HostlineError("\n".join(map(str, problems)))
    lines = []
    for declared in declarations:
        audience = "every agent" if declared.agents is None else ", ".join(declared.agents) or "no agent"
        if isinstance(declared, McpDeclaration):
            names = ", ".join(each.tool.id for each in opened if each.declared_as == declared.label)
            lines.append(f"Tool {declared.label} (mcp: {names or 'no tools'}), for {audience}")
        else:
            lines.append(f"Tool {declared.name} ({declared.type}), for {audience}")
    return lines


def _build(
    declared: HttpDeclaration | CommandDeclaration | PythonDeclaration, http: aiohttp.ClientSession, hide_keys: bool
) -> SchemaTool:
    """Blocks. It fails now on what would otherwise fail in front of a caller."""
    if isinstance(declared, HttpDeclaration):
        expand(declared.headers)
        return tool_for_endpoint(declared, http, hide_keys=hide_keys)
    if isinstance(declared, CommandDeclaration):
        if not shutil.which(declared.argv[0], path=environment_for(declared).get("PATH")):
            raise HostlineError(f"There is no program {declared.argv[0]}. Install it, or give its full path in argv.")
        return tool_for_command(declared)
    try:
        action = calling(pkgutil.resolve_name(declared.handler))
    except Exception as error:
        cause = str(error) if isinstance(error, ImportError | AttributeError) else type(error).__name__
        remedy = "Name a function in a module that imports from the app's folder."
        raise HostlineError(f"Cannot load {declared.handler} ({cause}). {remedy}") from error
    return checked_tool(declared, action)


async def _open_server(
    declared: McpDeclaration,
    servers: list["McpServer"],
    report: Callable[[str], None],
    resolver: AbstractResolver | None,
    hide_keys: bool,
) -> list[SchemaTool]:
    try:
        # In a thread, because the SDK takes long enough to import that other calls would stutter.
        module = await asyncio.to_thread(import_module, "hostline.toolkit.mcp_client")
    except ImportError as error:
        raise HostlineError("MCP servers need the mcp package. Run: pip install 'hostline[mcp]'") from error
    server: McpServer = module.McpServer(declared, resolver, hide_keys=hide_keys)
    servers.append(server)
    offered = {listed.name: listed for listed in await server.start()}
    named = [*(declared.tools or ()), *(declared.examples if isinstance(declared.examples, dict) else ())]
    if unknown := sorted(set(named) - offered.keys()):
        report(f"The MCP server has no tool {', '.join(unknown)}. Choose from: {', '.join(offered)}.")
    tools = []
    for name, listed in offered.items():
        if declared.tools is None or name in declared.tools:
            try:
                tools.append(await asyncio.to_thread(server.tool_for, listed))
            except ValueError as error:
                report(f"The schema of {name} is unusable: {error}. List the others in tools.")
    return tools


def _clash(one: OpenedTool, other: OpenedTool) -> bool:
    shared = one.agents is None or other.agents is None or bool(set(one.agents) & set(other.agents))
    return shared and one.tool.id == other.tool.id
