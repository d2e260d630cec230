"""Puts a deadline on a tool of any kind, covers the wait for it, and speaks the line that it returns."""

import asyncio
import functools
import inspect
from contextlib import AsyncExitStack
from contextvars import ContextVar
from typing import Any

from livekit.agents import AgentSession, ToolError, llm

from hostline.compat.agent_hooks import run_context
from hostline.conversation import stock_lines
from hostline.conversation.call import call_of
from hostline.conversation.deliver import deliver_plain
from hostline.conversation.tool import Tool
from hostline.store import deadline

STORE_SHARE = 0.9
_RUNNING: ContextVar["ToolClock | None"] = ContextVar("tool_clock", default=None)


class ToolClock:
    """One run of a tool. The clock stops while the tool awaits an `AgentTask`, and starts afresh after it."""

    def __init__(self, tool: Tool, session: AgentSession[Any]) -> None:
        self.context = run_context(session)
        self.limits = AsyncExitStack()
        self._tool = tool
        self._call = call_of(session)
        self._task = asyncio.current_task()

    @staticmethod
    def current() -> "ToolClock | None":
        clock = _RUNNING.get()
        return clock if clock and clock._task is asyncio.current_task() else None

    async def start(self) -> None:
        deadline_s = getattr(self._tool, "deadline_s", None) or self._call.tool_deadline_s
        if self._call.audio:
            self.limits.callback(asyncio.get_running_loop().call_later(stock_lines.HOLD_AFTER_S, self._cover).cancel)
        await self.limits.enter_async_context(asyncio.timeout(deadline_s))
        # A thread cannot be cancelled, and must not commit once the caller was told that it failed.
        self.limits.enter_context(deadline.within(deadline_s * STORE_SHARE))

    async def stop(self) -> None:
        await self.limits.aclose()

    def _cover(self) -> None:
        # A tool that is written for LiveKit often waits for a line of its own to be played.
        if hasattr(self._tool, "hints") or self.context.session.agent_state != "speaking":
            self._call.announce(getattr(self._tool, "progress", None) or stock_lines.HOLDING)


def guarded(
    tool: llm.Tool | llm.Toolset, session: AgentSession[Any], one_at_a_time: asyncio.Lock
) -> llm.Tool | llm.Toolset:
    if not isinstance(tool, llm.FunctionTool | llm.RawFunctionTool):
        return tool
    bare: Tool = vars(tool).get("unguarded", tool)

    @functools.wraps(tool)
    async def run(*arguments: Any, **keywords: Any) -> Any:
        _RUNNING.set(clock := ToolClock(tool, session))
        try:
            # Tools share userdata, so those that a model calls together run in the order given.
            async with one_at_a_time, clock.limits:
                await clock.start()
                result = bare(*arguments, **keywords)
                return deliver_plain(clock.context, await result if inspect.isawaitable(result) else result)
        except TimeoutError:
            raise ToolError(f"{tool.id} did not answer in time. Tell the caller that it did not work.") from None

    vars(run)["unguarded"] = bare
    if isinstance(tool, llm.RawFunctionTool):
        return llm.RawFunctionTool(run, tool.info)
    return llm.FunctionTool(run, tool.info)
