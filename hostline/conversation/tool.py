"""The `tool` decorator: a LiveKit function tool that may speak its own line."""

import asyncio
import copy
import functools
import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict, Unpack, get_origin, get_type_hints, overload

from livekit.agents import RunContext, function_tool, llm

from hostline.conversation import stock_lines
from hostline.conversation.call import call_of
from hostline.conversation.deliver import deliver
from hostline.conversation.missing import question_for, with_earlier_answers
from hostline.conversation.reply import Reply
from hostline.dialogue import Command
from hostline.store import CommitUnknown, StoreError

CONTEXT = "hostline_context"
Tool = llm.FunctionTool[..., Any] | llm.RawFunctionTool[..., Any]
Recogniser = Callable[[str], float]


@dataclass(frozen=True)
class ToolHints:
    """What the offline model knows of a tool beyond its schema. docs/agents.md describes each."""

    examples: tuple[str, ...] = ()
    courtesy: bool = False
    recognises: Recogniser | None = None
    fallback: bool = False
    aside: bool = False
    superseded: bool = False
    command: type[Command] | None = None


class ToolOptions(TypedDict, total=False):
    examples: Sequence[str]
    courtesy: bool
    recognises: Recogniser
    fallback: bool
    aside: bool
    superseded: bool
    deadline_s: float
    progress: str


@overload
def tool(function: Callable[..., Any], /) -> Tool: ...
@overload
def tool(**options: Unpack[ToolOptions]) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(
    function: Callable[..., Any] | None = None, /, **options: Unpack[ToolOptions]
) -> Tool | Callable[[Callable[..., Any]], Tool]:
    """Declares a tool. Its docstring is its prompt. A function that is not async runs in a thread."""
    if unknown := options.keys() - ToolOptions.__optional_keys__:
        raise TypeError(f"A tool has no option {unknown.pop()}.")
    hints = ToolHints(
        examples=tuple(options.get("examples", ())),
        courtesy=options.get("courtesy", False),
        recognises=options.get("recognises"),
        fallback=options.get("fallback", False),
        aside=options.get("aside", False),
        superseded=options.get("superseded", False),
    )

    def declare(function: Callable[..., Any]) -> Tool:
        wrapped = _speaking(function)
        vars(wrapped).update(hints=hints, deadline_s=options.get("deadline_s"), progress=options.get("progress"))
        return function_tool(wrapped)

    return declare(function) if function else declare


def hints_of(tool: object) -> ToolHints:
    return getattr(tool, "hints", None) or ToolHints()


def with_recogniser(tool: Tool, recognises: Recogniser) -> Tool:
    """A copy of the tool with a recogniser that belongs to one call."""
    copied = copy.copy(tool)
    vars(copied)["hints"] = replace(hints_of(tool), recognises=recognises)
    return copied


async def delivering(context: RunContext[Any], work: Awaitable[object]) -> object:
    try:
        return deliver(context, await work)
    except StoreError as error:
        # Left to a model's own words, this could be told as a success.
        call_of(context.session).report_error("store", error)
        line = stock_lines.RECORDS_UNSURE if isinstance(error, CommitUnknown) else stock_lines.RECORDS_DOWN
        return deliver(context, Reply(line=line, aside=True))


def _speaking(function: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(function)
    types = get_type_hints(function, include_extras=True)
    own_context = next((name for name in types if (get_origin(types[name]) or types[name]) is RunContext), None)
    is_method = next(iter(signature.parameters), None) == "self"
    names = [name for name in signature.parameters if name != own_context][is_method:]
    if untyped := [name for name in names if name not in types]:
        raise TypeError(f"The tool {function.__name__} needs a type for {untyped[0]}.")
    required = [name for name in names if signature.parameters[name].default is inspect.Parameter.empty]

    @functools.wraps(function)
    async def run(*agent: object, **arguments: Any) -> object:
        context = arguments.pop(CONTEXT)
        given = {name: value for name, value in arguments.items() if value is not None}
        given = with_earlier_answers(context, given, required, names)
        if missing := [name for name in required if name not in given]:
            return deliver(context, Reply(question=question_for(missing[0], types, given)))
        if own_context:
            given[own_context] = context
        is_async = inspect.iscoroutinefunction(function)
        work = functools.partial(function, *agent, **given)
        return await delivering(context, work() if is_async else asyncio.to_thread(work))

    # Every argument may be left out, so that a model is never forced to invent one: the caller is asked.
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [*list(signature.parameters.values())[:is_method], inspect.Parameter(CONTEXT, keyword)]
    parameters += [inspect.Parameter(name, keyword, default=None) for name in names]
    run.__dict__["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {CONTEXT: RunContext} | {name: types[name] | None for name in names}
    return run
