"""Gives up on a reply that the agent has been thinking about for too long."""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import Context, copy_context
from typing import Any

from livekit import agents as lk

from hostline.compat.agent_hooks import cancel_tools
from hostline.language import N_

TOO_SLOW = N_("Sorry, that is taking too long. Could you try again?")


class TurnLimit:
    def __init__(
        self, session: lk.AgentSession[Any], limit_s: float, announce: Callable[[str], Awaitable[None]]
    ) -> None:
        self._session = session
        self._limit_s = limit_s
        self._announce = announce
        self._timer: asyncio.TimerHandle | None = None
        self.acting: asyncio.Task[None] | None = None
        session.on("agent_state_changed", self._on_agent_state)

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self.acting:
            self.acting.cancel()

    def _on_agent_state(self, event: lk.AgentStateChangedEvent) -> None:
        if self._timer:
            self._timer.cancel()
        if event.new_state == "thinking":
            context = copy_context()

            def act() -> None:
                self.acting = asyncio.create_task(self._give_up(), context=context)

            # A cancelled timer keeps its context until it is due, and through this one the whole session.
            self._timer = asyncio.get_running_loop().call_later(self._limit_s, act, context=Context())

    async def _give_up(self) -> None:
        interrupted = self._session.interrupt(force=True)
        cancel_tools(self._session)
        await interrupted
        await self._announce(TOO_SLOW)
