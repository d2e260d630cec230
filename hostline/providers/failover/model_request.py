"""One request to one language model: timed, metered, and checked for a whole answer."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from livekit.agents import NOT_GIVEN, APIConnectionError, NotGivenOr, llm

from hostline.compat.plugins import lend_http
from hostline.conversation.history import STATE_MESSAGE_ID, is_message
from hostline.conversation.style import Spoken
from hostline.providers.cost import Usage
from hostline.providers.failover.supervisor import ONE_TRY, Provider, Supervisor
from hostline.providers.hosted import deepseek_thinks
from hostline.providers.styled_answer import AnswerReader
from hostline.providers.tool_schemas import described
from hostline.providers.wire import EXCHANGE, Exchange

LONGEST_NAME = 40

CHARACTERS_PER_TOKEN = 4


def attributed(chat_ctx: llm.ChatContext) -> llm.ChatContext:
    """A copy in which each message that has a speaker begins with their name."""
    return llm.ChatContext([_named(item) for item in chat_ctx.items])


def _named(item: llm.ChatItem) -> llm.ChatItem:
    if item.type != "message" or item.role != "user" or not item.text_content:
        return item
    # People choose their own names, so one must not be able to pass for a second line or another speaker.
    name = " ".join(re.findall(r"[\w'\u2019.-]+", str(item.extra.get("speaker") or "")))[:LONGEST_NAME].strip()
    if not name:
        return item
    others = [part for part in item.content if not isinstance(part, str)]
    return item.model_copy(update={"content": [f"{name}: {item.text_content}", *others]})


@dataclass(frozen=True)
class Prompt:
    chat_ctx: llm.ChatContext
    tools: list[llm.Tool]
    tool_choice: NotGivenOr[llm.ToolChoice]


class ModelRequest:
    """The words to say go to `on_text` as they stream. Tool calls are only collected: a broken answer must run none."""

    def __init__(
        self, supervisor: Supervisor, provider: Provider[llm.LLM[Any]], prompt: Prompt, on_text: Callable[[str], None]
    ) -> None:
        self._supervisor = supervisor
        self._provider = provider
        self._prompt = prompt
        self._on_text = on_text
        self._reported: llm.CompletionUsage | None = None
        self._reader = AnswerReader()
        self._written_characters = 0
        self.text = ""
        self.calls: list[llm.FunctionToolCall] = []
        self.extra: dict[str, Any] = {}
        earlier = {
            item.call_id if item.type == "function_call" else item.raw_text_content or "": item.extra["reasoning"]
            for item in prompt.chat_ctx.items
            if (item.type == "function_call" or item.type == "message")
            and item.extra.get("reasoned_by") == str(provider.choice)
        }
        required = deepseek_thinks(provider.choice, supervisor.settings)
        self.exchange = Exchange(on_activity=lambda: None, earlier_reasoning=earlier, reasoning_required=required)

    async def run(self, longest_silence_s: float | None) -> Exception | None:
        """What went wrong, if anything."""
        try:
            async with asyncio.timeout(longest_silence_s) as deadline:

                def on_activity() -> None:
                    if longest_silence_s and not deadline.expired():
                        deadline.reschedule(asyncio.get_running_loop().time() + longest_silence_s)

                self.exchange.on_activity = on_activity
                with lend_http(self._supervisor.call.http):
                    await self._read()
        except Exception as error:  # A malformed answer can make a plugin raise anything.
            return error
        finally:
            self._charge()
        if self.exchange.accepted and not self.exchange.finished:
            return APIConnectionError("the answer broke off")
        self._say(self._reader.finish())
        self._keep_reasoning()
        return None

    async def _read(self) -> None:
        EXCHANGE.set(self.exchange)
        prompt = self._prompt
        # The offline model would take a speaker's name for part of what they said.
        chat_ctx = prompt.chat_ctx if self._provider.choice.local else attributed(prompt.chat_ctx)
        tools = described(prompt.tools) if self._provider.choice.provider == "openai" else prompt.tools
        async with self._provider.plugin.chat(
            chat_ctx=chat_ctx, tools=tools, tool_choice=self._tool_choice(), conn_options=ONE_TRY
        ) as stream:
            async for chunk in stream:
                self.exchange.on_activity()
                self._reported = chunk.usage or self._reported
                if delta := chunk.delta:
                    self.calls += delta.tool_calls
                    self.extra |= delta.extra or {}
                    if isinstance(delta.content, Spoken) and delta.content.audio is not None:
                        self._say(delta.content)
                    elif delta.content:
                        self._written_characters += len(delta.content)
                        self._say(self._reader.feed(delta.content))

    def _tool_choice(self) -> NotGivenOr[llm.ToolChoice]:
        chat_ctx = self._prompt.chat_ctx
        is_owed = any(is_message(last, "user") or getattr(last, "is_error", False) for last in chat_ctx.items[-1:])
        is_required = self._supervisor.settings.require_tool_calls and is_owed and chat_ctx.get_by_id(STATE_MESSAGE_ID)
        return self._prompt.tool_choice or ("required" if is_required else NOT_GIVEN)

    def _say(self, words: Spoken) -> None:
        self.text += words
        self._on_text(words)

    def _keep_reasoning(self) -> None:
        if reasoning := self.exchange.reasoning:
            self.extra |= {"reasoning": reasoning, "reasoned_by": str(self._provider.choice)}
        if self.calls and self.extra:
            self.calls[0].extra = self.extra | (self.calls[0].extra or {})

    def _charge(self) -> None:
        choice, usage = self._provider.choice, self.exchange.usage
        if usage is None and (reported := self._reported):
            usage = Usage(
                input_tokens=reported.prompt_tokens,
                output_tokens=reported.completion_tokens,
                cache_read_tokens=reported.prompt_cached_tokens,
                cache_write_tokens=reported.cache_creation_tokens,
            )
        elif usage is None and self.exchange.accepted:
            usage = Usage(
                input_tokens=self.exchange.request_characters // CHARACTERS_PER_TOKEN,
                output_tokens=self._written_characters // CHARACTERS_PER_TOKEN,
                estimated_requests=1,
            )
        elif usage is None and not choice.local and not choice.vendor:
            usage = Usage()  # It keeps its own accounts, so it is listed as unpriced.
        if usage:
            usage.requests = 1
            self._supervisor.charge(choice, self._provider.plugin.model, usage)
