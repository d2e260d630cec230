"""What the offline model knows about each tool, and which tool the caller's words are closest to."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args, get_origin, get_type_hints

import numpy as np
from livekit.agents import RunContext, llm
from numpy.typing import NDArray

from hostline.conversation.arguments import Heard, Options, parts_of
from hostline.conversation.tool import ToolHints, hints_of
from hostline.language import DetailKind, say_number
from hostline.toolkit.schema import Property, properties_of

Kind = DetailKind | Literal["verbatim", "dictation", "digits", "option", "number", "flag", "text", "unknown"]
PLAIN_KINDS: dict[type, Kind] = {bool: "flag", int: "number", float: "number", str: "text"}
SCHEMA_KINDS: dict[str, Kind] = {"boolean": "flag", "integer": "number", "number": "number", "string": "text"}
MAX_SPOKEN_NUMBER = 1000

Embed = Callable[[Sequence[str]], NDArray[np.float32]]
MAX_CLAUSES = 4
CLAUSE_BREAK = re.compile(r"(?<=[.?!])\s+|,\s*(?:and|plus)\b|\band also\b", re.IGNORECASE)


@dataclass(frozen=True)
class Slot:
    name: str
    kind: Kind
    required: bool
    options: Mapping[Any, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class ToolCard:
    name: str
    examples: tuple[str, ...]
    hints: ToolHints
    slots: tuple[Slot, ...]

    @property
    def courtesy(self) -> bool:
        return self.hints.courtesy

    def slot(self, name: str | None) -> Slot | None:
        return next((slot for slot in self.slots if slot.name == name), None)


def card_for(tool: llm.FunctionTool[..., Any] | llm.RawFunctionTool[..., Any]) -> ToolCard:
    if isinstance(tool, llm.RawFunctionTool):
        description, slots = tool.info.raw_schema.get("description"), _schema_slots(tool.info.raw_schema["parameters"])
    else:
        # Reading type hints is slow, and every tool's are needed on every turn.
        if "slots" not in vars(tool):
            vars(tool)["slots"] = _signature_slots(tool)
        description, slots = tool.info.description, vars(tool)["slots"]
    hints = hints_of(tool)
    summary = (description or "").strip().partition("\n")[0]
    chosen_otherwise = hints.courtesy or hints.fallback or hints.aside or hints.recognises or hints.command
    described = () if chosen_otherwise else tuple(filter(None, (tool.info.name.replace("_", " "), summary)))
    return ToolCard(tool.info.name, hints.examples or described, hints, slots)


def _schema_slots(schema: Mapping[str, Any]) -> tuple[Slot, ...]:
    required = schema.get("required", ())
    return tuple(_schema_slot(name, each, required=name in required) for name, each in properties_of(schema).items())


def _schema_slot(name: str, wanted: Property, *, required: bool) -> Slot:
    if wanted.choices:
        return Slot(name, "option", required, {value: _ways_to_say(value) for value in wanted.choices})
    return Slot(
        name, next((kind for type_, kind in SCHEMA_KINDS.items() if type_ in wanted.types), "unknown"), required
    )


def _ways_to_say(value: str | float) -> list[str]:
    written = [str(value), *([say_number(value)] if isinstance(value, int) and abs(value) <= MAX_SPOKEN_NUMBER else [])]
    return list(dict.fromkeys([*written, *(each.replace("_", " ").replace("-", " ") for each in written)]))


def _signature_slots(tool: llm.FunctionTool[..., Any]) -> tuple[Slot, ...]:
    types = get_type_hints(tool, include_extras=True)
    return tuple(
        _slot(name, types[name], required=parameter.default is inspect.Parameter.empty)
        for name, parameter in inspect.signature(tool).parameters.items()
        if name in types and (get_origin(types[name]) or types[name]) is not RunContext
    )


def _slot(name: str, annotation: Any, *, required: bool) -> Slot:
    parts = list(parts_of(annotation))
    if heard := next((part for part in parts if isinstance(part, Heard)), None):
        return Slot(name, heard.kind, required)
    if values := [value for part in parts if get_origin(part) is Literal for value in get_args(part)]:
        phrases = next((part.phrases for part in parts if isinstance(part, Options)), {})
        options = {value: [str(value).replace("_", " "), *phrases.get(value, ())] for value in values}
        return Slot(name, "option", required, options)
    return Slot(name, next((kind for type_, kind in PLAIN_KINDS.items() if type_ in parts), "unknown"), required)


@dataclass(frozen=True)
class Intent:
    card: ToolCard
    score: float
    recognised: bool = False
    """The score is the tool's own recogniser's, rather than its nearest example's."""


class IntentMatcher:
    """Shared by all calls, so that each example is embedded once. Its methods block."""

    def __init__(self, embed: Embed) -> None:
        self._embed = embed
        self._examples: dict[tuple[str, ...], NDArray[np.float32]] = {}
        self.on_ranked: Callable[[list[Intent]], object] = lambda _intents: None
        """For a scenario, to show why a turn went to the tool that it did."""

    def learn(self, cards: Iterable[ToolCard]) -> None:
        for card in cards:
            if card.examples and card.examples not in self._examples:
                self._examples[card.examples] = self._embed([_plain(phrase) for phrase in card.examples])

    def rank(self, text: str, without_details: str, cards: Sequence[ToolCard]) -> list[Intent]:
        """Best first, with a tool listed once for its examples and once for its recogniser.

        A request is often one sentence of several, and dates and names only blur it.
        """
        self.learn(cards)
        sentences = CLAUSE_BREAK.split(text)[-MAX_CLAUSES:]
        readings = list(dict.fromkeys(filter(None, map(_plain, (text, without_details, *sentences)))))
        if not readings:
            return []
        vectors = self._embed(readings)
        intents = [
            Intent(card, float((self._examples[card.examples] @ vectors.T).max())) for card in cards if card.examples
        ]
        intents += [Intent(card, card.hints.recognises(text), True) for card in cards if card.hints.recognises]
        intents.sort(key=lambda intent: -intent.score)
        self.on_ranked(intents)
        return intents


def _plain(text: str) -> str:
    """Punctuation and case vary between transcribers, and would move the scores."""
    return " ".join(re.findall(r"[\w']+", text.lower().replace("\u2019", "'")))
