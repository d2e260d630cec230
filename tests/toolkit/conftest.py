from contextlib import AsyncExitStack

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from pydantic import TypeAdapter

from hostline import App, BaseAgent, Userdata
from hostline.support.tool_declarations import ToolDeclaration
from hostline.toolkit.opening import open_tools


class Toolkit:
    def __init__(self, http, cleanup):
        self.http, self.cleanup, self.problems = http, cleanup, []

    async def open(self, *declarations):
        self.opened = await open_tools(
            TypeAdapter(list[ToolDeclaration]).validate_python(declarations),
            http=self.http,
            cleanup=self.cleanup,
            report_error=lambda _source, error: self.problems.append(str(error)),
        )
        return {each.tool.id: each.tool for each in self.opened}


@pytest.fixture
async def toolkit():
    async with aiohttp.ClientSession() as http, AsyncExitStack() as cleanup:
        yield Toolkit(http, cleanup)


@pytest.fixture
async def endpoint():
    """A loopback server that keeps its requests, and answers with whatever `answer` makes."""

    async def handle(request):
        server.requests.append((request, await request.text()))
        return server.answer()

    app = web.Application()
    app.router.add_route("*", r"/{path:[\s\S]*}", handle)
    async with TestServer(app) as server:
        server.requests, server.answer = [], lambda: web.Response(text="In stock.")
        server.address = f"http://127.0.0.1:{server.port}"
        yield server


@pytest.fixture
def talk_with(open_manager):
    """A typed session on the offline model, with an agent that has these tools."""

    async def start(*tools):
        class Clerk(BaseAgent[Userdata]):
            name = "clerk"
            toolbox = tools

        session = await (await open_manager(App(agents=[Clerk]))).create()
        await session.start()
        return session

    return start
