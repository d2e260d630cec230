"""Tools as a vendor is told of them. Its plugin would work out each schema for every request, on the event loop."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any
from weakref import WeakKeyDictionary

from livekit.agents import llm

Schema = dict[str, Any]
_schemas: WeakKeyDictionary[Callable[..., Any], dict[tuple[str, str | None, bool], Schema]] = WeakKeyDictionary()


def described(tools: Iterable[llm.Tool], *, strict: bool = True) -> list[llm.Tool]:
    return [_described(tool, strict) if isinstance(tool, llm.FunctionTool) else tool for tool in tools]


def _described(tool: llm.FunctionTool[..., Any], strict: bool) -> llm.Tool:
    function = inspect.unwrap(tool)
    known = _schemas.setdefault(function, {}) if inspect.isfunction(function) else {}
    key = (tool.info.name, tool.info.description, strict)
    if key not in known:
        build = llm.utils.build_strict_openai_schema if strict else llm.utils.build_legacy_openai_schema
        known[key] = build(tool)["function"]
    return llm.function_tool(_never_run, raw_schema=known[key], flags=tool.info.flags)


async def _never_run() -> None:
    """The agent runs the tool that this stands for."""
