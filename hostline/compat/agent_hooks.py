"""What it takes to run an agent that was written for LiveKit alone."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any, Literal

import aiohttp
from livekit.agents import Agent, AgentSession, RunContext, get_job_context, llm
from livekit.agents.llm.chat_context import DYNAMIC_INSTRUCTIONS_MESSAGE_ID
from livekit.agents.utils import http_context
from livekit.agents.utils.misc import camel_to_snake_case
from livekit.agents.voice.generation import mark_instructions_cache_boundary
from livekit.agents.voice.tool_executor import _RunningTasks

Change = Literal["enter", "enter_task", "return_from_task"]


class ChangeAwareSession(AgentSession[Any]):
    """An awaited `AgentTask` takes over without `update_agent`, so no public method sees every change of agent."""

    def changing(self, agent: Agent, change: Change) -> AbstractAsyncContextManager[None]:
        """Surrounds each change. For an `AgentTask`, it runs in the asyncio task that awaits it."""
        return nullcontext()

    @property
    def is_closing(self) -> bool:
        return self._closing

    async def _update_activity(self, agent: Agent, **options: Any) -> None:
        change: Change = "enter_task" if options.get("previous_activity") == "pause" else "enter"
        async with self.changing(agent, "return_from_task" if options.get("new_activity") == "resume" else change):
            await super()._update_activity(agent, **options)


def run_context(session: AgentSession[Any]) -> RunContext[Any]:
    """That of the tool which is running, whether or not it asked for one."""
    return next(each.ctx for each in _RunningTasks[session].values() if each.exe_task is asyncio.current_task())


def lend_http(session: Callable[[], aiohttp.ClientSession]) -> None:
    """Plugins look for a job's HTTP session. Outside a job, this task and those that it starts find this one."""
    if get_job_context(required=False) is None:
        http_context._ContextVar.set(session)


def default_id(kind: type[Agent]) -> str:
    return camel_to_snake_case(kind.__name__)


def late_instructions(text: str) -> llm.ChatMessage:
    """LiveKit joins this message to the instructions, for providers that take one system prompt."""
    return llm.ChatMessage(id=DYNAMIC_INSTRUCTIONS_MESSAGE_ID, role="system", content=[text])


def next_request(agent: Agent, turn: llm.ChatMessage) -> llm.ChatContext:
    """What LiveKit would hand to `llm_node` for this turn."""
    chat_ctx = llm.ChatContext([*agent.chat_ctx.items, turn])
    mark_instructions_cache_boundary(chat_ctx)
    return chat_ctx


def cancel_tools(session: AgentSession[Any]) -> None:
    """Work that a tool has handed to a thread still runs to its end."""
    for running in list(_RunningTasks.get(session, {}).values()):
        running.exe_task.cancel()
