"""Reasoning and length limits, in the terms of each model that speaks OpenAI's protocol."""

import re
from typing import Any
from urllib.parse import urlsplit

from hostline.compat.plugins import min_reasoning_effort
from hostline.providers.choice import Choice, base_url
from hostline.providers.defaults import model_of
from hostline.settings import Settings

DEEPSEEK_HOST = "api.deepseek.com"
# The names that its own API serves, which a gateway passes on.
DEEPSEEK_MODEL = re.compile(r"(.*/)?deepseek-(flash|pro|chat|reasoner|v4)")
REASONS_UNLESS_TOLD = re.compile(r"(.*/)?gpt-(5\.\d|[6-9])(?!.*chat)")


def openai_options(choice: Choice, settings: Settings, max_tokens: int | None) -> dict[str, Any]:
    effort = settings.reasoning_effort
    if not _is_deepseek(choice, settings):
        return {"max_completion_tokens": max_tokens, "reasoning_effort": effort or _least_effort(model_of(choice))}
    thinks = deepseek_thinks(choice, settings)
    limit = {"max_tokens": max_tokens} if max_tokens else {}  # It ignores `max_completion_tokens`.
    return {
        "reasoning_effort": effort if thinks else None,
        "extra_body": {"thinking": {"type": "enabled" if thinks else "disabled"}} | limit,
    }


def deepseek_thinks(choice: Choice, settings: Settings) -> bool:
    return _is_deepseek(choice, settings) and settings.reasoning_effort not in (None, "none")


def _is_deepseek(choice: Choice, settings: Settings) -> bool:
    host = urlsplit(base_url(settings, "openai") or "").hostname
    return choice.provider == "openai" and (host == DEEPSEEK_HOST or bool(DEEPSEEK_MODEL.match(model_of(choice))))


def _least_effort(model: str) -> str | None:
    """None for a model that is not known to reason, since it may refuse the option."""
    return min_reasoning_effort(model) or ("none" if REASONS_UNLESS_TOLD.match(model) else None)
