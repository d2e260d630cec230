"""What the offline model knows about a tool, read from its signature or schema, and its examples."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args, get_origin, get_type_hints

from livekit.agents import RunContext, llm

from hostline.conversation.arguments import Heard, Options, parts_of
from hostline.conversation.tool import ToolHints, hints_of
from hostline.language import DetailKind, say_number
from hostline.toolkit.properties import Property, properties_of

Kind = DetailKind | Literal["verbatim", "dictation", "digits", "option", "number", "flag", "text", "unknown"]
PLAIN_KINDS: dict[type, Kind] = {bool: "flag", int: "number", float: "number", str: "text"}
SCHEMA_KINDS: dict[str, Kind] = {"boolean": "flag", "integer": "number", "number": "number", "string": "text"}
MAX_SPOKEN_NUMBER = 1000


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
