"""Fails when LiveKit moves something that `compat.agent_hooks` leans on."""

import asyncio
from contextlib import asynccontextmanager

from livekit.agents import Agent, AgentTask
from livekit.agents.utils import http_context

from hostline.compat.agent_hooks import ChangeAwareSession, default_id, lend_http


class QuickTask(AgentTask[None]):
    async def on_enter(self):
        self.complete(None)


class FrontDoor(Agent):
    async def on_enter(self):
        await QuickTask(instructions="")
        self.session.userdata.set()


async def test_every_change_of_agent_is_seen():
    changes = []

    class Watched(ChangeAwareSession):
        @asynccontextmanager
        async def changing(self, agent, change):
            changes.append((agent.id, change))
            yield

    session = Watched(userdata=asyncio.Event(), vad=None, turn_handling={"turn_detection": "manual"})
    await session.start(FrontDoor(instructions=""), record=False, session_host=False)
    await session.userdata.wait()
    assert not session.is_closing
    await session.aclose()
    assert session.is_closing
    assert changes == [
        (default_id(FrontDoor), "enter"),
        ("quick_task", "enter_task"),
        ("front_door", "return_from_task"),
    ]


async def test_plugins_find_the_http_session_that_is_lent():
    lend_http(lambda: "ours")
    assert http_context.http_session() == "ours"
