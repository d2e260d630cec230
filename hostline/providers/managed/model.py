"""A managed agent as a LiveKit `llm.LLM`. It runs its own tools, so only its words come back as output."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from livekit import agents as lk
from livekit.agents import NOT_GIVEN, NotGivenOr, llm

from hostline.compat.plugins import ModelStream
from hostline.providers.managed.protocol import AssistantMessage, ManagedAgent, ManagedEvent, TurnCompleted, TurnFailed

CREATION_GRACE_S = 2
# System messages with such an id are this side's own prompting, which is no concern of the other agent.
OWN_PROMPT_IDS = ("lk.", "hostline.")


class ManagedLLM(llm.LLM[Any]):
    """Keeps the id of its session in `remote_sessions`, which the owner stores and later deletes by."""

    def __init__(
        self,
        agent: ManagedAgent,
        *,
        remote_sessions: dict[str, str],
        initial_context: str | None,
        on_event: Callable[[ManagedEvent], None],
    ) -> None:
        super().__init__()
        self._agent = agent
        self._remote_sessions = remote_sessions
        self._initial_context = initial_context
        self._on_event = on_event
        self._creating: asyncio.Task[None] | None = None
        self._delivered: set[str] = set()

    @property
    def model(self) -> str:
        return self._agent.name

    @property
    def provider(self) -> str:
        return "managed"

    def chat(
        self,
        *,
        chat_ctx: llm.ChatContext,
        tools: list[llm.Tool] | None = None,
        conn_options: lk.APIConnectOptions = lk.DEFAULT_API_CONNECT_OPTIONS,
        parallel_tool_calls: NotGivenOr[bool] = NOT_GIVEN,
        tool_choice: NotGivenOr[llm.ToolChoice] = NOT_GIVEN,
        extra_kwargs: NotGivenOr[dict[str, Any]] = NOT_GIVEN,
    ) -> llm.LLMStream:
        return _Stream(self, chat_ctx=chat_ctx, tools=[], conn_options=replace(conn_options, max_retry=0))

    async def answer(self, items: Sequence[llm.ChatItem]) -> AsyncGenerator[str, None]:
        asked, preamble = _unanswered(items)
        # Words from a turn that was cut off are not sent again: a second "yes" could agree to something else.
        asked = [message for message in asked if message.id not in self._delivered]
        if not asked:
            raise lk.APIError("The caller has said nothing new to send to the managed agent.", retryable=False)
        text = " ".join(message.text_content or "" for message in asked)
        events = self._agent.send_message(await self._session_id(), text, preamble)
        try:
            async for event in events:
                self._on_event(event)
                if isinstance(event, TurnFailed):
                    raise lk.APIError("The managed agent's turn failed.", retryable=False)
                self._delivered.update(message.id for message in asked)
                if isinstance(event, TurnCompleted):
                    return
                if isinstance(event, AssistantMessage) and event.text.strip():
                    yield event.text.strip()
        finally:
            if isinstance(events, AsyncGenerator):
                await events.aclose()
        raise lk.APIConnectionError("The managed agent stopped in mid-turn.", retryable=False)

    async def aclose(self) -> None:
        if self._creating:
            try:
                await asyncio.wait([self._creating], timeout=CREATION_GRACE_S)
            finally:
                self._creating.cancel()
        await super().aclose()

    async def _session_id(self) -> str:
        if self._agent.name not in self._remote_sessions:
            if self._creating is None or self._creating.done():
                self._creating = asyncio.create_task(self._create())
                self._creating.add_done_callback(lambda task: task.cancelled() or task.exception())
            # Creation outlives an interrupted turn, since a session whose id was lost could never be erased.
            await asyncio.shield(self._creating)
        return self._remote_sessions[self._agent.name]

    async def _create(self) -> None:
        self._remote_sessions[self._agent.name] = await self._agent.create_session(self._initial_context)


class _Stream(ModelStream[ManagedLLM]):
    async def _run(self) -> None:
        request_id, gap = lk.utils.shortuuid("managed_"), ""
        try:
            async with aclosing(self.model.answer(self.chat_ctx.items)) as lines:
                async for line in lines:
                    delta, gap = llm.ChoiceDelta(role="assistant", content=gap + line), " "
                    self.send(llm.ChatChunk(id=request_id, delta=delta))
        except lk.APIError:
            raise
        except Exception as error:
            # Another agent's own message may quote a key or the caller.
            raise lk.APIError(f"The managed agent raised {type(error).__name__}.", retryable=False) from None


def _unanswered(items: Sequence[llm.ChatItem]) -> tuple[list[llm.ChatMessage], str | None]:
    """The caller's messages since anyone last replied, and the instructions given with the latest."""
    asked: list[llm.ChatMessage] = []
    instructions: list[str] = []
    for item in reversed(items):
        if item.type == "function_call" or (item.type == "message" and item.role == "assistant"):
            break
        if item.type != "message" or not (text := item.text_content) or not text.strip():
            continue
        if item.role == "user":
            asked.insert(0, item)
        elif not asked and not item.id.startswith(OWN_PROMPT_IDS):
            instructions.insert(0, text)
    return asked, "\n\n".join(instructions) or None
