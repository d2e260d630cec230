"""Joins words that came late, such as a surname, to the detail that they belong to."""

from collections.abc import Sequence

from livekit.agents import llm

from hostline.conversation.history import LATE, is_message
from hostline.offline.cards import IntentMatcher, ToolCard
from hostline.offline.filling import ToolCall
from hostline.offline.turn import Turn


def afterthought(items: Sequence[llm.ChatItem], cards: Sequence[ToolCard], matcher: IntentMatcher) -> ToolCall | None:
    """Reads the last two turns as one, and passes on only what that lengthens, so that nothing is done twice."""
    *earlier, late = items
    at = next((at for at in reversed(range(len(earlier))) if is_message(earlier[at], "user")), None)
    if at is None or late.type != "message" or not late.extra.get(LATE):
        return None
    first = earlier[at]
    if first.type != "message" or not any(item.type == "function_call" for item in earlier[at:]):
        return None
    whole = first.model_copy(update={"content": [f"{(first.text_content or '').rstrip('.!? ')} {late.text_content}"]})
    before, after = (Turn([*earlier[:at], message], cards, matcher).decide() for message in (first, whole))
    if before is None or after is None or before.name != after.name:
        return None
    slots = next(card.slots for card in cards if card.name == after.name)
    longer = {
        slot.name: new
        for slot in slots
        if slot.kind != "verbatim" and _extends(new := after.arguments.get(slot.name), before.arguments.get(slot.name))
    }
    is_enough = longer and all(slot.name in longer for slot in slots if slot.required)
    return ToolCall(after.name, longer) if is_enough else None


def _extends(new: object, old: object) -> bool:
    return isinstance(new, str) and isinstance(old, str) and new != old and new.lower().startswith(old.lower())
