"""Requests that cost nothing: whether a vendor is there, and what it says of its models."""

import re

import aiohttp

from hostline.providers.choice import Choice, api_key, base_url, model_of
from hostline.providers.hosted import deepgram_host
from hostline.support.errors import HostlineError
from hostline.support.settings import Settings

TIMEOUT = aiohttp.ClientTimeout(total=5)


class KeyRefused(HostlineError):
    """The vendor answered 401."""


def _free_request(settings: Settings, vendor: str) -> tuple[str, dict[str, str]]:
    key, own_url = api_key(settings, vendor) or "none", base_url(settings, vendor)
    return {
        "deepgram": (
            f"{deepgram_host(own_url or 'https://api.deepgram.com')}/v1/projects",
            {"Authorization": f"Token {key}"},
        ),
        "assemblyai": (
            f"{own_url or 'https://streaming.assemblyai.com'}/v3/token?expires_in_seconds=1",
            {"Authorization": key},
        ),
        "openai": (f"{own_url or 'https://api.openai.com/v1'}/models", {"Authorization": f"Bearer {key}"}),
        "anthropic": (
            f"{own_url or 'https://api.anthropic.com'}/v1/models?limit=1000",
            {"X-API-Key": key, "Anthropic-Version": "2023-06-01"},
        ),
        "cartesia": (
            f"{own_url or 'https://api.cartesia.ai'}/voices",
            {"X-API-Key": key, "Cartesia-Version": "2025-04-16"},
        ),
    }[vendor]


async def probe_vendor(settings: Settings, vendor: str) -> None:
    url, headers = _free_request(settings, vendor)
    try:
        async with (
            aiohttp.ClientSession(timeout=TIMEOUT, trust_env=True) as http,
            http.get(url, headers=headers, allow_redirects=False) as reply,
        ):
            status = reply.status
    except (aiohttp.ClientError, OSError, ValueError) as error:
        remedy = f"Check the network and {vendor.upper()}_BASE_URL."
        raise HostlineError(f"{vendor} cannot be reached ({type(error).__name__}). {remedy}") from None
    # A gateway may lack the route, and a restricted key the right to it, while both work for calls.
    if status == 401:
        raise KeyRefused(f"{vendor} refused the key. Check {vendor.upper()}_API_KEY.")
    if status == 429 or status >= 500:
        raise HostlineError(f"{vendor} answered with status {status}. Try again later.")


async def model_notice(settings: Settings, choice: Choice, *, failed: bool) -> str | None:
    """Says if the model has a shutdown date or, once a request has `failed`, that the vendor does not list it."""
    if choice.vendor not in ("openai", "anthropic"):
        return None
    model, remedy = model_of(choice), f"Choose another in HOSTLINE_{choice.stage.upper()}."
    url, headers = _free_request(settings, choice.vendor)
    try:
        async with (
            aiohttp.ClientSession(timeout=TIMEOUT, trust_env=True) as http,
            http.get(url, headers=headers, allow_redirects=False, raise_for_status=True) as reply,
        ):
            listed = {str(entry["id"]): entry for entry in (await reply.json())["data"]}
    except (aiohttp.ClientError, OSError, ValueError, LookupError, TypeError):
        return None  # A gateway may lack the route, and a restricted key the right to it.
    # Anthropic lists an alias under its dated name.
    snapshots = (entry for name, entry in listed.items() if re.fullmatch(rf"{re.escape(model)}-\d{{8}}", name))
    if (entry := listed.get(model) or next(snapshots, None)) is None:
        return f"{choice.provider} does not list the model {model}. {remedy}" if failed else None
    if date := entry.get("shutdown_date") or entry.get("retires_at"):
        return f"{choice.provider}:{model} shuts down on {str(date)[:10]}. {remedy}"
    return None
