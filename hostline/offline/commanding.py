"""Makes tool calls of what a trained model understood."""

from collections.abc import Sequence
from dataclasses import replace

from livekit.agents import llm

from hostline.conversation.call import Call
from hostline.conversation.commands import calls_for
from hostline.conversation.history import LATE, is_message, pending_question
from hostline.dialogue import Command, Understood
from hostline.offline.cards import IntentMatcher, ToolCard
from hostline.offline.filling import ToolCall
from hostline.offline.turn import LIKELY, SURE, Turn, unanswered_words


def understanding_of(call: Call, items: Sequence[llm.ChatItem]) -> Understood | None:
    """None if the agent has no trained model."""
    if call.understand is None:
        return None
    *before, last = (item for item in items if item.type == "message" and is_message(item, "user"))
    is_late = last.extra.get(LATE) and before and not is_message(items[-2], "user")
    return call.understand(unanswered_words(items), before[-1].text_content if is_late else None)


def as_call(commands: Sequence[Command], tools: Sequence[llm.Tool]) -> ToolCall | None:
    calls = [ToolCall(name, arguments) for name, arguments in calls_for(commands, tools)]
    return replace(calls[-1], after=tuple(calls[:-1])) if calls else None


def beside_other_tools(
    understood: Understood, items: Sequence[llm.ChatItem], cards: Sequence[ToolCard], matcher: IntentMatcher
) -> ToolCall | None:
    """The model knows nothing of tools that an app or an operator has added, so those are matched by examples."""
    others = [card for card in cards if not (card.hints.command or card.hints.superseded)]
    if not others:
        return None
    pending, text = pending_question(items), unanswered_words(items)
    is_asking = pending and any(card.name == pending.question.tool for card in others)
    best = next(iter(matcher.rank(text, text, others)), None)
    is_wanted = best and best.score >= (LIKELY if understood.is_stray else SURE)
    return Turn(items, others, matcher).decide() if is_asking or is_wanted else None
