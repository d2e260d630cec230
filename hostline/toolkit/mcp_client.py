"""One MCP server, connected for the length of a call. Importing this module needs the `mcp` extra."""

import asyncio
import json
import os
import re
import socket
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import anyio
import httpx2
from aiohttp.abc import AbstractResolver
from livekit.agents import RunContext, ToolError
from mcp import Client, ConnectionClosedError, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client

from hostline.support.errors import HostlineError
from hostline.support.json_schemas import check_schema
from hostline.support.tool_declarations import McpDeclaration, SchemaDeclaration, expand
from hostline.toolkit.results import failure, result_text
from hostline.toolkit.schema import SchemaTool, checked_tool


class McpServer:
    """The SDK's contexts must be left by the task that entered them, so the connection has a task of its own."""

    def __init__(
        self, declared: McpDeclaration, resolver: AbstractResolver | None = None, *, hide_keys: bool = False
    ) -> None:
        self._declared = declared
        self._hidden = declared.headers if hide_keys else None
        self._resolver = resolver
        self._client: Client | None = None
        self._listed: asyncio.Future[list[types.Tool]] = asyncio.get_running_loop().create_future()
        # Unlike `Task.cancel`, a scope cannot cut short the SDK's shutdown of the child process.
        self._scope = anyio.CancelScope()
        self._task = asyncio.create_task(self._hold(), name=f"mcp {declared.label}")

    async def start(self) -> list[types.Tool]:
        limit_s = self._declared.start_timeout_s
        outcomes: list[asyncio.Future[Any]] = [self._listed, self._task]
        await asyncio.wait(outcomes, timeout=limit_s, return_when=asyncio.FIRST_COMPLETED)
        if self._listed.done():
            return self._listed.result()
        self._scope.cancel()
        if self._task.done():
            raise HostlineError(self._explain(self._task.result()))
        raise HostlineError(f"The MCP server did not start in {limit_s:g} s. Check it, or raise start_timeout_s.")

    async def aclose(self) -> None:
        self._scope.cancel()
        await asyncio.wait([self._task])

    def tool_for(self, listed: types.Tool) -> SchemaTool:
        """Raises `ValueError` if the server's schema for it cannot be used."""

        async def call(_context: RunContext[Any], arguments: dict[str, Any]) -> str:
            return await self._call(listed.name, arguments)

        # Not validated as a declaration, which would refuse arguments that the server's schema allows.
        declared = SchemaDeclaration.model_construct(
            name=re.sub(r"[^A-Za-z0-9_-]", "_", listed.name)[:64],  # All that hosted models accept.
            description=listed.description or listed.title or listed.name,
            parameters=check_schema(listed.input_schema),
            examples=self._declared.examples_for(listed.name),
            progress=self._declared.progress,
            timeout_s=self._declared.timeout_s,
        )
        return checked_tool(declared, call)

    async def _call(self, name: str, arguments: dict[str, Any]) -> str:
        secrets = self._declared.env | self._declared.headers
        gone = ToolError(f"{name} lost its server, and may or may not have taken effect. Tell the caller.")
        if self._client is None:
            raise gone
        try:
            result = await self._client.call_tool(name, arguments)
        except ConnectionClosedError:
            raise gone from None
        except MCPError as error:
            raise failure(f"{name} failed", str(error), secrets) from None
        except Exception as error:
            raise ToolError(f"{name} got no usable answer ({type(error).__name__}). Tell the caller.") from None
        if result.is_error:
            raise failure(f"{name} failed", _text_of(result), secrets)
        return result_text(_text_of(result).encode(errors="replace"), self._declared.max_output_bytes, self._hidden)

    async def _hold(self) -> Exception | None:
        try:
            async with AsyncExitStack() as cleanup:
                transport = await self._transport(cleanup)
                with self._scope:
                    # Checking results would follow any `$ref` in the server's output schemas.
                    async with Client(transport, cache=None, validate_tool_results=False) as client:
                        self._client = client
                        self._listed.set_result(await _list_tools(client))
                        await anyio.sleep_forever()
        except Exception as error:
            return error
        finally:
            self._client = None
        return None

    async def _transport(self, cleanup: AsyncExitStack) -> Any:
        declared = self._declared
        if declared.command:
            program, *arguments = declared.command
            # A server's own log may quote its keys, and what callers said.
            log = cleanup.enter_context(await asyncio.to_thread(Path(os.devnull).open, "w"))
            return stdio_client(StdioServerParameters(command=program, args=arguments, env=expand(declared.env)), log)
        headers = expand(declared.headers)
        transport = await asyncio.to_thread(_ResolvedTransport, self._resolver) if self._resolver else None
        http = await asyncio.to_thread(
            httpx2.AsyncClient, headers=headers, timeout=None, max_redirects=0, transport=transport
        )
        await cleanup.enter_async_context(http)
        return streamable_http_client(str(declared.url), http_client=http, keep_open_on_network_error=True)

    def _explain(self, error: BaseException | None) -> str:
        """In our own words, since the SDK's may quote a header."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, HostlineError):
            return str(error)
        if not self._declared.command:
            return f"The MCP server did not accept the connection ({type(error).__name__}). Check url and headers."
        if isinstance(error, OSError):
            return f"The MCP server could not be run: {error.strerror}. Check command."
        return "The MCP server stopped before it listed its tools. Run its command by hand to see why."


class _ResolvedTransport(httpx2.AsyncHTTPTransport):
    """Connects to the very address that the resolver gave, so that DNS cannot change after a check."""

    def __init__(self, resolver: AbstractResolver) -> None:
        super().__init__()
        self._resolver = resolver

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        name = request.url.raw_host.decode()
        found = await self._resolver.resolve(name, family=socket.AF_UNSPEC)
        url = request.url.copy_with(host=min(found, key=lambda each: each["family"])["host"])  # IPv4 first.
        extensions = {**request.extensions, "sni_hostname": name}
        return await super().handle_async_request(
            httpx2.Request(request.method, url, headers=request.headers, stream=request.stream, extensions=extensions)
        )


async def _list_tools(client: Client) -> list[types.Tool]:
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return tools


def _text_of(result: types.CallToolResult) -> str:
    parts = [block.resource if isinstance(block, types.EmbeddedResource) else block for block in result.content]
    if texts := [part.text for part in parts if isinstance(part, types.TextContent | types.TextResourceContents)]:
        return "\n".join(texts)
    if result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    return "The result is not text." if parts else ""
