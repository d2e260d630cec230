"""Finds a tool's arguments in what the caller said."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from livekit.agents import llm, utils

from hostline.conversation.reply import Question
from hostline.language import Details, agreement, parse_count, parse_digits
from hostline.offline.cards import Slot, ToolCard

DECIMAL = re.compile(r"-?\d{1,15}\.\d{1,6}", re.ASCII)
MAX_DIGITS = 15
CODE_LENGTHS = range(5, 9)
DIGIT_WORDS = "zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple"
DIGIT_RUN = re.compile(rf"(?:(?:[0-9]|\b(?:{DIGIT_WORDS})\b)[\s,.-]*)+", re.IGNORECASE)


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    after: tuple["ToolCall", ...] = ()
    """Calls to make first, for other things that were said in the same breath."""

    def in_order(self) -> list["ToolCall"]:
        return [*self.after, self]

    def for_livekit(self) -> list[llm.FunctionToolCall]:
        return [
            llm.FunctionToolCall(name=call.name, arguments=json.dumps(call.arguments), call_id=utils.shortuuid("call_"))
            for call in self.in_order()
        ]


def call_for(card: ToolCard, question: Question, text: str, details: Details) -> ToolCall | None:
    """None if the caller has not given all that the tool requires."""
    if card.name == question.tool:
        arguments = question.arguments | fill(card, text, details, question.wants)
    else:
        arguments = fill(card, text, details)
    complete = all(slot.name in arguments for slot in card.slots if slot.required)
    return ToolCall(card.name, arguments) if complete else None


def fill(card: ToolCard, text: str, details: Details, awaiting: str | None = None) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    unused: dict[str, str] = {kind: words for kind, words in details.found.items()}  # noqa: C416
    # Of two slots of one kind, such as the first and last day of a stay, the awaited one gets the value.
    for slot in sorted(card.slots, key=lambda slot: slot.name != awaiting):
        value = unused.pop(slot.kind, None) or _value(slot, text, awaited=slot.name == awaiting)
        if value is not None:
            arguments[slot.name] = value
    return arguments


def takes_details(card: ToolCard, details: Details) -> int:
    """How many of the details that were heard the tool has a place for."""
    return len({slot.kind for slot in card.slots} & set(details.found))


def _value(slot: Slot, text: str, *, awaited: bool) -> Any:
    match slot.kind:
        case "verbatim":
            return text
        case "digits":
            return _digits(text, awaited=awaited)
        case "option":
            return _option(slot, text)
        # Nothing marks these out in a sentence, so they are taken only as the answer to a question.
        case "dictation" if awaited:
            return text
        case "text" if awaited:
            return text.strip().rstrip(".")
        case "number" if awaited:
            return _number(text)
        case "flag" if awaited and (answer := agreement(text)):
            return answer == "yes"
    return None


def _option(slot: Slot, text: str) -> Any:
    """The one option that was named. The longest phrase wins, so "phone number" is not heard as "number"."""
    lengths = {
        value: max((len(phrase) for phrase in phrases if _mentions(text, phrase)), default=0)
        for value, phrases in slot.options.items()
    }
    longest = [value for value, length in lengths.items() if length and length == max(lengths.values())]
    return longest[0] if len(longest) == 1 else None


def _mentions(text: str, phrase: str) -> bool:
    return bool(re.search(rf"(?<!\bnot )(?<!\bnot the )(?<!\bnot a )\b{re.escape(phrase)}s?\b", text, re.IGNORECASE))


def _digits(text: str, *, awaited: bool) -> str | None:
    """The last run of digits of a code's length, or any digits at all in answer to a question."""
    runs = [parse_digits(run) for run in DIGIT_RUN.findall(text)]
    code = next((run for run in reversed(runs) if len(run) in CODE_LENGTHS), None)
    return code or (parse_digits(text) if awaited else None) or None


def _number(text: str) -> float | None:
    if decimal := DECIMAL.search(text):
        return float(decimal[0])
    digits = parse_digits(text).lstrip("+")
    return int(digits) if 0 < len(digits) <= MAX_DIGITS else parse_count(text)
