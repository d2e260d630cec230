"""Tools that a session's config defines."""

import subprocess
import sys

import pytest
from aiohttp import web
from livekit.agents import ToolError

from hostline import App, SessionConfig
from hostline.sessions.address_guard import AddressGuard
from hostline.support.tool_declarations import HttpDeclaration, McpDeclaration
from hostline.toolkit.opening import open_tools
from tests.support import api_client, converse, token_for
from tests.toolkit.support import LIBRARY_SERVER, call, takes

KEY = "hunter22-key"


@pytest.fixture
def stock(endpoint):
    return {
        "type": "http",
        "name": "check_stock",
        "description": "Say whether an item is in stock.",
        "examples": ["is it in stock"],
        "url": f"{endpoint.address}/stock",
        "headers": {"Authorization": f"Bearer {KEY}"},
        "parameters": takes(item="string"),
        "ask": {"item": "Which item?"},
    }


async def test_the_operators_tool_outlasts_its_process_and_its_key_is_never_shown(open_manager, endpoint, stock):
    endpoint.answer = lambda: web.Response(text=f"In stock, says {KEY}.")
    first, second = [await open_manager(App(), allow_hosts="127.0.0.1") for _ in range(2)]
    async with api_client(first) as api:
        created = await api.post("/v1/sessions", json={"config": {"tools": [stock]}})
        path = f"/v1/sessions/{created.json()['id']}"
        assert (await api.post(f"{path}/messages", json={"text": "is it in stock?"})).json()["reply"] == "Which item?"
    async with api_client(second) as api:
        [made] = (await api.post(f"{path}/messages", json={"text": "rope"})).json()["tool_calls"]
        assert made["result"] == "In stock, says ***."
        await api.post(f"{path}/stop")
        for shown in (path, f"{path}/events", path.replace("sessions", "call-log")):
            text = (await api.get(shown)).text
            assert "check_stock" in text and KEY not in text
    [(request, body)] = endpoint.requests
    assert (request.headers["Authorization"], body) == (f"Bearer {KEY}", '{"item": "rope"}')
    assert KEY not in repr((await first.get(created.json()["id"])).config)


async def test_only_the_operator_may_define_one(open_manager, stock):
    async with api_client(await open_manager(App(), allow_hosts="127.0.0.1")) as api:
        anonymous = {"Authorization": f"Bearer {(await api.post('/v1/calls')).json()['token']}"}
        tokens = [await token_for(api, org="acme", user="ana", role=role) for role in ("user", "staff")]
        for headers in (anonymous, *tokens):
            assert (await api.post("/v1/sessions", json={"tools": [stock]}, headers=headers)).status_code == 403
            assert (await api.put("/v1/conversations/a", json={"tools": [stock]}, headers=headers)).status_code == 403


async def test_what_a_config_may_not_define(open_manager, endpoint, stock):
    plain = {"name": "folder", "description": "Say where."}
    refusals = {
        "Declare other types": [
            [plain | {"type": "command", "argv": ["pwd"]}],
            [plain | {"type": "python", "handler": "os:getcwd"}],
            [plain],
            [7],
        ],
        "cannot run a command": [[{"type": "mcp", "command": ["pwd"]}]],
        "server's variables": [
            [stock | {"headers": {"Key": "${HOSTLINE_NOW}"}}],
            [{"type": "mcp", "url": endpoint.address, "headers": {"Key": "${HOSTLINE_NOW}"}}],
        ],
        "null character": [[stock | {"description": "\0"}], [stock | {"headers": {"Key": f"{KEY}\r\n"}}]],
        "name is taken": [[stock, stock], [stock | {"name": "end_call"}], [stock | {"name": "take_message"}]],
        "the agents are": [[stock | {"agents": ["valet"]}]],
        "parameters.required": [[stock | {"ask": {"size": "How big?"}}]],
        "private address": [[stock], [{"type": "mcp", "url": f"http://localhost:{endpoint.port}"}]],
    }
    manager = await open_manager(App(messages=True))
    async with api_client(manager) as api:
        for reason, configs in refusals.items():
            for tools in configs:
                response = await api.post("/v1/sessions", json={"tools": tools})
                assert response.status_code == 422 and reason in response.text and KEY not in response.text, tools
    assert not (await manager.list()).items and not endpoint.requests


async def test_a_process_that_does_not_allow_the_host_leaves_the_tool_out(open_manager, endpoint, stock):
    made = await (await open_manager(App(), allow_hosts="127.0.0.1")).create(SessionConfig(tools=[stock]))
    result = await converse(await (await open_manager(App())).get(made.id), "is it in stock?", "rope")
    assert result.session.metrics.error_count == 1 and not endpoint.requests


async def test_a_name_is_checked_again_when_it_is_connected_to(toolkit, endpoint, stock):
    url, guard, problems = f"http://localhost:{endpoint.port}", AddressGuard([]), []
    async with guard.client() as http:
        [opened] = await open_tools(
            [HttpDeclaration(**stock | {"url": url}), McpDeclaration(url=url)],
            http=http,
            cleanup=toolkit.cleanup,
            report_error=lambda _source, error: problems.append(str(error)),
            resolver=guard,
        )
        with pytest.raises(ToolError, match="private address"):
            await call(opened.tool, item="rope")
    assert "private address" in problems[0] and not endpoint.requests


@pytest.mark.slow
async def test_an_mcp_server_by_its_address(open_manager):
    with subprocess.Popen([sys.executable, LIBRARY_SERVER, "http"], stdout=subprocess.PIPE, text=True) as server:  # noqa: ASYNC220
        try:
            url = f"http://localhost:{int(server.stdout.readline())}/mcp"
            library = {"type": "mcp", "url": url, "tools": ["reserve_book"], "examples": ["put a novel on hold"]}
            manager = await open_manager(App(), allow_hosts="localhost")
            session = await manager.create(SessionConfig(tools=[library | {"start_timeout_s": 60}]))
            result = await converse(session, "could you put a novel on hold", "large print", "two")
            await session.stop()
        finally:
            server.kill()
    assert result.reply == "Reserved 2 in large_print."
