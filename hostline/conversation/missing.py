"""Asks the caller for an argument that a tool needs and a model did not give."""

from collections.abc import Mapping, Sequence
from typing import Any

from livekit.agents import RunContext

from hostline.conversation.arguments import Ask, Heard, parts_of
from hostline.conversation.history import pending_question
from hostline.conversation.reply import Question

USUAL_QUESTIONS = {
    "date": "What day would you like?",
    "time": "What time would you like?",
    "count": "For how many people?",
    "name": "Can I have your name?",
    "phone": "What's the best phone number for you?",
}


def with_earlier_answers(
    context: RunContext[Any], given: dict[str, Any], required: Sequence[str], names: Sequence[str]
) -> dict[str, Any]:
    """A hosted model often passes only the latest answer. The tool's open question holds those before it."""
    pending = pending_question(context.session.history.items) if set(required) - given.keys() else None
    if pending and pending.question.tool == context.function_call.name:
        return {name: value for name, value in pending.question.arguments.items() if name in names} | given
    return given


def question_for(name: str, types: Mapping[str, Any], given: dict[str, Any]) -> Question:
    return Question(text=_wording(name, types), awaiting=name, arguments=given)


def _wording(name: str, types: Mapping[str, Any]) -> str:
    if own := next((part.question for part in parts_of(types[name]) if isinstance(part, Ask)), None):
        return own
    kinds: dict[str, str] = {
        each: part.kind for each in types for part in parts_of(types[each]) if isinstance(part, Heard)
    }
    kind, words = kinds.get(name, ""), name.split("_")
    if kind in USUAL_QUESTIONS:
        # A date of birth, or the second of two dates, has to be named.
        if list(kinds.values()).count(kind) == 1 and (len(words) == 1 or kind in ("count", "phone")):
            return USUAL_QUESTIONS[kind]
        words += [] if {kind, "day", "number"} & set(words) else [kind]
    return f"What is the {' '.join(words)}?"
