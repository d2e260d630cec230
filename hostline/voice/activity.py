"""What the agent is in the middle of."""

import asyncio
from collections.abc import Callable

from livekit import agents as lk
from livekit.agents.voice.events import ToolExecutionUpdatedEvent

from hostline.conversation.agent_session import AnyAgentSession


class Activity:
    def __init__(self, session: AnyAgentSession) -> None:
        self._session = session
        self._speeches: list[lk.voice.SpeechHandle] = []
        self._watchers: list[Callable[[], None]] = []
        self._using_tools_at: set[int] = set()
        """By how many tasks were being awaited, since a tool that awaits one is not at work meanwhile."""
        self._changed = asyncio.Event()
        self.closing = False
        self.leaving: str | None = None
        """Why the call is to end once the agent has finished speaking."""
        session.on("speech_created", self._on_speech)
        session.on("tool_execution_updated", self._on_tool_progress)
        session.on("function_tools_executed", lambda _: self._set_using_tools(False))
        session.on("close", lambda _: self._stir())
        session.on_change = self._stir

    @property
    def using_tools(self) -> bool:
        return self._session.task_depth in self._using_tools_at

    @property
    def busy(self) -> bool:
        return bool(self._live_speeches) or self._session.is_handing_off or self._session.is_entering

    @property
    def working(self) -> bool:
        """An interruption now would lose a tool's line or a handoff."""
        return self.using_tools or self._session.is_handing_off

    @property
    def protected(self) -> bool:
        return any(not speech.allow_interruptions for speech in self._live_speeches)

    def watch(self, on_change: Callable[[], None]) -> None:
        self._watchers.append(on_change)

    async def settled(self) -> None:
        """Waits until the agent has nothing more to do or say, through tool calls and handoffs."""
        while self.busy and not self.closing:
            await self._changed.wait()

    @property
    def _live_speeches(self) -> list[lk.voice.SpeechHandle]:
        paused = self._session.paused_speeches
        return [speech for speech in self._speeches if speech not in paused]

    def _on_speech(self, event: lk.SpeechCreatedEvent) -> None:
        self._speeches.append(event.speech_handle)
        event.speech_handle.add_done_callback(self._on_speech_done)

    def _on_speech_done(self, speech: lk.voice.SpeechHandle) -> None:
        self._speeches.remove(speech)
        self._set_using_tools(self.using_tools and bool(self._live_speeches))

    def _on_tool_progress(self, event: ToolExecutionUpdatedEvent) -> None:
        if event.update.type == "tool_call_started":
            self._set_using_tools(True)

    def _set_using_tools(self, using: bool) -> None:
        (self._using_tools_at.add if using else self._using_tools_at.discard)(self._session.task_depth)
        self._stir()

    def _stir(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
        for on_change in self._watchers:
            asyncio.get_running_loop().call_soon(on_change)  # After LiveKit has acted on the same event.
