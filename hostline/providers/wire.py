"""Watches a model request on the wire, for what LiveKit's plugins leave out.

They report nothing while a model reasons or writes a tool call, so a slow model looks dead. They also drop
`Retry-After`, reasoning content and some token counts, and they quote the key in errors.
"""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import httpx2

from hostline.providers.cost import Usage

Json = dict[str, Any]
REASONING_FIELDS = ("reasoning_content", "reasoning")


@dataclass
class Exchange:
    """One request. `reasoning` is kept in the form that its API wants back."""

    on_activity: Callable[[], None]
    earlier_reasoning: dict[str, Json]
    """By what it led to: the id of a tool call, or the text of a reply."""
    reasoning: Json = field(default_factory=dict)
    usage: Usage | None = None
    retry_after: str | None = None
    accepted: bool = False
    finished: bool = False
    request_characters: int = 0
    reasoning_required: bool = False
    """The API wants the field even on turns that it did not write, such as the greeting."""

    def read(self, event: Json) -> None:
        """Takes in one server-sent event, of OpenAI's protocol or Anthropic's."""
        if event.get("type") != "ping":
            self.on_activity()
        for choice in event.get("choices") or ():
            self.finished = self.finished or bool(choice.get("finish_reason"))
            for name in REASONING_FIELDS:
                if isinstance(text := (choice.get("delta") or {}).get(name), str) and text:
                    self.reasoning[name] = self.reasoning.get(name, "") + text
        if "type" in event:
            self._read_anthropic(event)
        elif counts := event.get("usage"):
            self.usage = _openai_usage(counts)

    def _read_anthropic(self, event: Json) -> None:
        match event:
            case {"type": "message_start", "message": {"usage": counts}}:
                self.usage = _anthropic_usage(counts)
            case {"type": "message_delta", "usage": {"output_tokens": total}} if self.usage:
                self.usage.output_tokens, self.finished = total, True
            case {"content_block": {"type": "thinking" | "redacted_thinking"} as block}:
                self.reasoning.setdefault("blocks", []).append(dict(block))
            case {"delta": {"type": "thinking_delta" | "signature_delta" as kind} as delta}:
                name, block = kind.removesuffix("_delta"), self.reasoning["blocks"][-1]
                block[name] = block.get(name, "") + delta[name]

    def with_reasoning(self, body: Json, *, anthropic: bool) -> Json:
        """Reasoning models refuse a turn that comes back without the thought that led to it."""
        fields = {name for kept in self.earlier_reasoning.values() for name in kept if name in REASONING_FIELDS}
        fields |= {"reasoning_content"} if self.reasoning_required else set()
        for message in body["messages"]:
            if anthropic and isinstance(blocks := message["content"], list):
                calls = [self.earlier_reasoning.get(block.get("id"), {}) for block in blocks]
                message["content"] = [*(block for kept in calls for block in kept.get("blocks", ())), *blocks]
            elif message["role"] == "assistant":
                led_to = message["tool_calls"][0]["id"] if message.get("tool_calls") else str(message.get("content"))
                kept = self.earlier_reasoning.get(led_to, {})
                message |= {name: kept.get(name, "") for name in fields}
        return body


EXCHANGE: ContextVar[Exchange | None] = ContextVar("exchange", default=None)


class WatchedClient(httpx2.AsyncClient):
    """Shared by a process's calls. A request is watched if `EXCHANGE` is set in the task that makes it."""

    def __init__(self) -> None:
        super().__init__(limits=httpx2.Limits(max_connections=None, keepalive_expiry=120))

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        exchange = EXCHANGE.get()
        if exchange is None or request.method != "POST":
            return await _unmasked(await super().send(request, **options))
        if exchange.earlier_reasoning or exchange.reasoning_required:
            anthropic = "anthropic-version" in request.headers
            body = exchange.with_reasoning(json.loads(request.content), anthropic=anthropic)
            del request.headers["content-length"]
            request = httpx2.Request(
                "POST", request.url, headers=request.headers, json=body, extensions=request.extensions
            )
        exchange.request_characters = len(request.content)
        request.headers["accept-encoding"] = "identity"
        response = await _unmasked(await super().send(request, **options))
        if response.is_error:
            exchange.retry_after = response.headers.get("retry-after")
            await response.aclose()
            return httpx2.Response(response.status_code, request=request)  # Its body may quote the key.
        exchange.accepted = True
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _WatchedStream(response.stream, exchange)
        return response


async def _unmasked(response: httpx2.Response) -> httpx2.Response:
    """OpenAI gives an empty account the status of a busy one, but no wait will help."""
    if response.status_code == 429 and b"insufficient_quota" in await response.aread():
        response.status_code = 402
    return response


class _WatchedStream(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, exchange: Exchange) -> None:
        self._stream = stream
        self._exchange = exchange

    async def __aiter__(self) -> AsyncIterator[bytes]:
        unfinished = b""
        async for chunk in self._stream:
            *lines, unfinished = (unfinished + chunk).split(b"\n")
            for line in lines:
                if line.strip() == b"data: [DONE]":
                    self._exchange.finished = True
                elif line.startswith(b"data:"):
                    # The plugin reads the same bytes, and is the one to complain about them.
                    with suppress(ValueError, LookupError, TypeError, AttributeError):
                        self._exchange.read(json.loads(line.removeprefix(b"data:")))
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


def _openai_usage(counts: Json) -> Usage:
    cached = counts.get("prompt_tokens_details") or {}
    return Usage(
        input_tokens=counts["prompt_tokens"],
        output_tokens=counts["completion_tokens"],
        cache_read_tokens=cached.get("cached_tokens") or counts.get("prompt_cache_hit_tokens") or 0,
        cache_write_tokens=cached.get("cache_write_tokens") or 0,
        reasoning_tokens=(counts.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0,
    )


def _anthropic_usage(counts: Json) -> Usage:
    read, written = counts.get("cache_read_input_tokens") or 0, counts.get("cache_creation_input_tokens") or 0
    return Usage(
        input_tokens=counts["input_tokens"] + read + written,
        output_tokens=counts["output_tokens"],
        cache_read_tokens=read,
        cache_write_tokens=written,
    )
