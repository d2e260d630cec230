"""Tools whose arguments a JSON Schema describes. LiveKit passes those on unchecked, so they are checked here."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_origin

from livekit.agents import RunContext, ToolError, function_tool, llm

from hostline.conversation.deliver import deliver
from hostline.conversation.reply import Question, Reply
from hostline.conversation.tool import ToolHints
from hostline.language import say_list
from hostline.support.json_schemas import ArgumentChecker
from hostline.support.tool_declarations import SchemaDeclaration

MAX_DEPTH = 4  # A schema may refer to itself.

MAX_SPOKEN_CHOICES = 5

SchemaTool = llm.RawFunctionTool[..., Any]
Action = Callable[[RunContext[Any], dict[str, Any]], Awaitable[object]]


@dataclass(frozen=True)
class Property:
    types: frozenset[str]
    choices: tuple[str | float, ...]


def properties_of(schema: Mapping[str, Any]) -> dict[str, Property]:
    return {name: _property(list(_forms(each, schema))) for name, each in schema.get("properties", {}).items()}


def _property(forms: list[Mapping[str, Any]]) -> Property:
    named = [form.get("type", []) for form in forms]
    types = frozenset(name for names in named for name in ([names] if isinstance(names, str) else names))
    values = [value for form in forms for value in form.get("enum", [form.get("const")])]
    return Property(types, tuple(value for value in values if type(value) in (str, int, float)))


def _forms(node: object, root: Mapping[str, Any], depth: int = 0) -> Iterator[Mapping[str, Any]]:
    """The node with its alternatives and what it refers to, which is how pydantic writes enums and optionals."""
    if not isinstance(node, Mapping) or depth > MAX_DEPTH:
        return
    yield node
    children = [child for key in ("anyOf", "oneOf", "allOf") for child in node.get(key, ())]
    if reference := node.get("$ref"):
        target: Any = root
        for step in reference.split("/")[1:]:
            target = target.get(step) if isinstance(target, Mapping) else None
        children.append(target)
    for child in children:
        yield from _forms(child, root, depth + 1)


def schema_tool(
    name: str,
    description: str,
    parameters: Mapping[str, Any],
    handler: Callable[..., Any],
    *,
    examples: Sequence[str] = (),
    ask: Mapping[str, str] | None = None,
    progress: str | None = None,
    timeout_s: float | None = None,
) -> SchemaTool:
    """`handler` takes the arguments as keywords, and is otherwise like a function under `@tool`."""
    declared = SchemaDeclaration(
        name=name,
        description=description,
        parameters=dict(parameters),
        examples=tuple(examples),
        ask=dict(ask or {}),
        progress=progress,
        timeout_s=timeout_s,
    )
    return checked_tool(declared, calling(handler))


def calling(handler: Callable[..., Any]) -> Action:
    types = {name: each.annotation for name, each in inspect.signature(handler, eval_str=True).parameters.items()}
    wants_context = [name for name in types if (get_origin(types[name]) or types[name]) is RunContext]

    async def call(context: RunContext[Any], arguments: dict[str, Any]) -> object:
        keywords = arguments | dict.fromkeys(wants_context, context)
        if inspect.iscoroutinefunction(handler):
            return await handler(**keywords)
        returned = await asyncio.to_thread(handler, **keywords)
        return await returned if inspect.isawaitable(returned) else returned

    return call


def checked_tool(declared: SchemaDeclaration, action: Action) -> SchemaTool:
    """`action` runs only with arguments that are complete and valid."""
    checker = ArgumentChecker(declared.parameters)
    properties = properties_of(declared.parameters)

    async def run(raw_arguments: dict[str, Any], context: RunContext[Any]) -> object:
        given = checker.given(raw_arguments)
        if problems := checker.problems(given):
            raise ToolError(f"Nothing was done. Correct the arguments and call again: {'; '.join(problems)}")
        if missing := next((name for name in checker.required if name not in given), None):
            text = declared.ask.get(missing) or _ask_for(missing, properties.get(missing))
            question = Question(text=text, awaiting=missing, arguments=given)
            return deliver(context, Reply(question=question))
        try:
            async with asyncio.timeout(declared.timeout_s) as limit:
                return deliver(context, await action(context, given))
        except TimeoutError:
            if not limit.expired():
                raise
            raise ToolError(f"{declared.name} took too long, and may or may not have taken effect.") from None

    hints = ToolHints(declared.examples, courtesy=False)
    attributes = {"hints": hints, "progress": declared.progress, "deadline_s": declared.timeout_s}
    run.__dict__.update({name: value for name, value in attributes.items() if value is not None})
    schema = {"name": declared.name, "description": declared.description, "parameters": checker.schema}
    return function_tool(run, raw_schema=schema)


def _ask_for(name: str, wanted: Property | None) -> str:
    words = name.replace("_", " ").replace("-", " ")
    if wanted and "boolean" in wanted.types:
        return f"{words.capitalize()}: yes or no?"
    if wanted and 1 < len(wanted.choices) <= MAX_SPOKEN_CHOICES:
        return f"What is the {words}: {say_list([str(choice).replace('_', ' ') for choice in wanted.choices], 'or')}?"
    return f"What is the {words}?"
