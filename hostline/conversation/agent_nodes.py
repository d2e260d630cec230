"""What the runtime puts around the nodes of every agent, whether or not the agent overrides them."""

import inspect
import logging
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator
from contextlib import aclosing
from functools import cached_property
from typing import Any

from livekit import rtc
from livekit.agents import Agent, AgentSession, FlushSentinel, ModelSettings, llm, utils

from hostline.compat.agent_hooks import late_instructions, lend_http, next_request
from hostline.conversation import stock_lines
from hostline.conversation.agent import BaseAgent
from hostline.conversation.call import Call, Round, call_of
from hostline.conversation.card_filter import redact_message
from hostline.conversation.commands import batch_commands
from hostline.conversation.markup import sayable
from hostline.conversation.tool import hints_of

logger = logging.getLogger(__name__)


def overrides(agent: Agent, method: str) -> bool:
    return getattr(type(agent), method) is not getattr(Agent, method)


def report_failure(call: Call, hook: str, error: Exception) -> None:
    logger.error("The agent's %s failed.", hook, exc_info=error)
    call.report_error("agent", error)


class AgentNodes:
    def __init__(self, agent: Agent, session: AgentSession[Any]) -> None:
        self._agent = agent
        self._session = session
        self._call = call_of(session)
        self._own_llm_node, self._own_tts_node = agent.llm_node, agent.tts_node
        transcribe = agent.transcription_node
        vars(agent).update(
            llm_node=self._llm_node,
            tts_node=self._tts_node,
            transcription_node=lambda text, model_settings: transcribe(sayable(text), model_settings),
        )

    def prompt_for(self, turn: llm.ChatMessage) -> tuple[llm.ChatContext, list[llm.Tool]] | None:
        """What the call's model would be given for this turn. None if the agent may change that, or withhold it."""
        agent = self._agent
        if not isinstance(agent, BaseAgent) and (
            agent.llm or overrides(agent, "llm_node") or overrides(agent, "on_user_turn_completed")
        ):
            return None
        shown = self._as_shown(next_request(agent, turn))
        return agent.as_shown(shown) if isinstance(agent, BaseAgent) else shown, llm.ToolContext(agent.tools).flatten()

    async def _llm_node(
        self, chat_ctx: llm.ChatContext, tools: list[llm.Tool], model_settings: ModelSettings
    ) -> AsyncIterator[llm.ChatChunk | str | FlushSentinel]:
        call, calls = self._call, list[llm.FunctionToolCall]()
        call.round = Round()
        try:
            async with aclosing(_output(self._own_llm_node(self._as_shown(chat_ctx), tools, model_settings))) as chunks:
                async for chunk in chunks:
                    delta = chunk.delta if isinstance(chunk, llm.ChatChunk) else None
                    if delta and delta.tool_calls:
                        calls += delta.tool_calls
                        chunk = chunk.model_copy(update={"delta": delta.model_copy(update={"tool_calls": []})})
                    yield chunk
                    if delta and delta.content and delta.content.strip() == call.language.gettext(stock_lines.HOLDING):
                        yield FlushSentinel()  # Or the voice would wait to see what follows it.
        except Exception as error:
            report_failure(call, "llm_node", error)
            yield call.language.gettext(stock_lines.TRY_LATER)
            return
        if calls:
            await call.floor_is_free.wait()  # A caller who has gone on may be taking it back.
            # Asides go first, so that what they note is there for the tool that does the work.
            asides = {tool.id for tool in tools if hints_of(tool).aside}
            calls.sort(key=lambda called: called.name not in asides)
            batch_commands(call, calls, tools)
            call.round.last_call_id = calls[-1].call_id
            yield llm.ChatChunk(id=utils.shortuuid(), delta=llm.ChoiceDelta(role="assistant", tool_calls=calls))

    def _tts_node(self, text: AsyncIterable[str], model_settings: ModelSettings) -> AsyncIterable[rtc.AudioFrame]:
        lend_http(self._call.http)
        if not overrides(self._agent, "tts_node"):
            return self._call.voice.speak(text, self._agent.tts or self._session.tts, {})
        return self._call.voice.labelled(_output(self._own_tts_node(sayable(text), model_settings)))

    def _as_shown(self, chat_ctx: llm.ChatContext) -> llm.ChatContext:
        # A turn can reach the model before the history, where it would otherwise be redacted.
        recorded = {item.id for item in self._session.history.items}
        for message in chat_ctx.messages():
            if message.role == "user" and message.id not in recorded:
                redact_message(message, chat_ctx)
        items = self._call.memory.view(chat_ctx.items)
        if facts := "\n\n".join(filter(None, (self._facts, self._call.language.instruction))):
            items.insert(1, late_instructions(facts))
        return llm.ChatContext(items)

    @cached_property
    def _facts(self) -> str:
        call, agent = self._call, self._agent
        briefing, situation = (agent.briefing(), agent.situation()) if isinstance(agent, BaseAgent) else ("", "")
        context = call.initial_context and f"Background for this conversation:\n{call.initial_context}"
        reply_format = "" if agent.llm else call.reply_format  # Only the call's own models are read for a style.
        return "\n\n".join(filter(None, (reply_format, briefing, call.system_prompt, context, situation)))


async def _output(node: Any) -> AsyncGenerator[Any, None]:
    """A node is a generator, or a coroutine that returns one, or a single chunk, or nothing."""
    node = await node if inspect.isawaitable(node) else node
    if not isinstance(node, AsyncIterable):
        if node is not None:
            yield node
        return
    try:
        async for item in node:
            yield item
    finally:
        if hasattr(node, "aclose"):
            await node.aclose()
