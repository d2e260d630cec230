"""The offline dialogue model as a LiveKit `llm.LLM`: it sees what a hosted model would, and calls tools."""

import asyncio
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, NOT_GIVEN, APIConnectOptions, NotGivenOr, llm, utils

from hostline.compat.plugins import ModelStream
from hostline.conversation import stock_lines
from hostline.conversation.call import Call
from hostline.conversation.history import is_message
from hostline.conversation.reply import Material, Outcome
from hostline.language import ENGLISH, N_, Language
from hostline.offline.afterthought import afterthought
from hostline.offline.cards import IntentMatcher, card_for
from hostline.offline.commanding import as_call, beside_other_tools, understanding_of
from hostline.offline.filling import ToolCall
from hostline.offline.turn import Turn

MAX_READ_OUT = 300


class OfflineLLM(llm.LLM[Any]):
    def __init__(self, matcher: IntentMatcher, call: Call | None = None) -> None:
        super().__init__()
        self._call = call
        self._matcher = matcher

    @property
    def model(self) -> str:
        return "offline"

    @property
    def provider(self) -> str:
        return "offline"

    @property
    def language(self) -> Language:
        return self._call.language if self._call else ENGLISH

    def chat(
        self,
        *,
        chat_ctx: llm.ChatContext,
        tools: list[llm.Tool] | None = None,
        conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS,
        parallel_tool_calls: NotGivenOr[bool] = NOT_GIVEN,
        tool_choice: NotGivenOr[llm.ToolChoice] = NOT_GIVEN,
        extra_kwargs: NotGivenOr[dict[str, Any]] = NOT_GIVEN,
    ) -> llm.LLMStream:
        usable = [] if tool_choice == "none" else tools or []
        return _Stream(self, chat_ctx=chat_ctx, tools=usable, conn_options=conn_options)

    def respond(self, chat_ctx: llm.ChatContext, tools: Sequence[llm.Tool]) -> ToolCall | str:
        items = [
            item
            for item in chat_ctx.items
            if item.type in ("function_call", "function_call_output")
            or is_message(item, "user")
            or is_message(item, "assistant")
        ]
        if items and items[-1].type == "function_call_output":
            latest = takewhile(lambda item: item.type != "message", reversed(items))
            unsaid = (item for item in latest if item.type == "function_call_output" and not Outcome.of(item))
            return " ".join(dict.fromkeys(map(_read_out, unsaid)))
        if not items or not is_message(items[-1], "user"):
            return N_("How can I help?")
        cards = [card_for(tool) for tool in tools if isinstance(tool, llm.FunctionTool | llm.RawFunctionTool)]
        if self._call and (understood := understanding_of(self._call, items)):
            call = beside_other_tools(understood, items, cards, self._matcher) or as_call(understood.commands, tools)
        elif self.language.is_translated:  # Matching by examples knows only English.
            return stock_lines.TRY_LATER
        else:
            call = afterthought(items, cards, self._matcher) or Turn(items, cards, self._matcher).decide()
        return call or N_("Sorry, I didn't get that. Could you say it another way?")


class _Stream(ModelStream[OfflineLLM]):
    async def _run(self) -> None:
        response = await asyncio.to_thread(self.model.respond, self.chat_ctx, self.tools)
        if isinstance(response, str):
            response = self.model.language.translated(response)
            delta = llm.ChoiceDelta(role="assistant", content=response)
        else:
            delta = llm.ChoiceDelta(role="assistant", tool_calls=response.for_livekit())
        self.send(llm.ChatChunk(id=utils.shortuuid("offline_"), delta=delta))


def _read_out(result: llm.FunctionCallOutput) -> str:
    """Words for data that came with no line."""
    if result.is_error:
        return N_("Sorry, that didn't work. Please try again.")
    if material := Material.of(result):
        return material.passages[0].rpartition("\n")[2]
    text = result.output.strip()
    return text if 0 < len(text) <= MAX_READ_OUT and text[0] not in "{[" else N_("That's done.")
