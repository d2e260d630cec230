"""The smallest real request of each hosted model, through the plugins that calls use. Each costs a little."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Any

import aiohttp
from livekit import rtc
from livekit.agents import APIConnectionError, APIStatusError, llm
from pydantic import SecretStr

from hostline.compat.plugins import lend_http
from hostline.conversation.style import Style
from hostline.providers.choice import Choice, full_name
from hostline.providers.failover.backoff import http_status
from hostline.providers.failover.supervisor import ONE_TRY
from hostline.providers.hosted import Hosted
from hostline.providers.plugins import Plugins
from hostline.providers.styling import request_speech
from hostline.providers.tool_schemas import described
from hostline.providers.wire import WatchedClient
from hostline.support.errors import HostlineError
from hostline.support.settings import Settings

TIMEOUT_S = 20
RATE = 16_000
WORDS = "Hello, can you hear me?"
LONGEST_COMPLAINT = 400
# Vendors quote a wrong key with its middle starred out.
PART_OF_A_KEY = re.compile(r"[\w-]*\*{3,}[\w-]*|\bsk[-_][\w-]+")
# The keys of an app's plugins are in no setting.
LIKE_A_KEY = re.compile(r"(?=[\w-]*\d)[\w-]{20,}")


@asynccontextmanager
async def open_trials(settings: Settings, plugins: Plugins | None = None) -> AsyncIterator["Trials"]:
    error_bodies: list[str] = []

    async def keep_error(_session: object, _context: object, ended: aiohttp.TraceRequestEndParams) -> None:
        # The speech plugins report only the status of a refused connection.
        if not ended.response.ok:
            with suppress(aiohttp.ClientError):
                error_bodies.append(
                    ended.response.headers.get("dg-error") or await ended.response.text(errors="replace")
                )

    tracing = aiohttp.TraceConfig()
    tracing.on_request_end.append(keep_error)
    async with aiohttp.ClientSession(trust_env=True, trace_configs=[tracing]) as http, WatchedClient() as model_http:
        yield Trials(Hosted(settings, http, model_http, plugins or Plugins()), error_bodies)


class Trials:
    """One at a time. A trial that fails raises `HostlineError`, with the vendor's reason."""

    def __init__(self, hosted: Hosted, error_bodies: list[str]) -> None:
        self._hosted = hosted
        self._error_bodies = error_bodies

    async def listen(self, choice: Choice, vocabulary: list[str]) -> None:
        async def send_silence() -> None:
            silence = rtc.AudioFrame(bytes(RATE), RATE, 1, RATE // 2)
            diarization = self._hosted.settings.diarization
            async with self._hosted.stt(choice, language="en", vocabulary=vocabulary, diarization=diarization) as ear:
                if not ear.capabilities.streaming:
                    await ear.recognize(silence, conn_options=ONE_TRY)
                    return
                async with ear.stream(conn_options=ONE_TRY) as stream:
                    stream.push_frame(silence)
                    stream.end_input()
                    async for _ in stream:
                        pass

        await self._attempt(choice, send_silence)

    async def answer(self, choice: Choice, tools: Sequence[llm.Tool]) -> None:
        """No tool that it calls is run."""

        async def ask() -> None:
            chat_ctx = llm.ChatContext()
            chat_ctx.add_message(role="system", content="Answer in one word.")
            chat_ctx.add_message(role="user", content=WORDS)
            offered = described(tools) if choice.provider == "openai" else list(tools)
            async with aclosing(self._hosted.llm(choice, temperature=None, max_tokens=None)) as model:
                answer = await model.chat(chat_ctx=chat_ctx, tools=offered, conn_options=ONE_TRY).collect()
            if not (answer.text or answer.tool_calls):
                raise APIConnectionError("The answer was empty.")

        await self._attempt(choice, ask)

    async def speak(self, choice: Choice, voice: str | None, words: str = WORDS) -> list[rtc.AudioFrame]:
        frames: list[rtc.AudioFrame] = []

        async def say() -> None:
            async with (
                self._hosted.tts(choice, language="en", voice=voice if choice.from_app else None) as plugin,
                request_speech(choice.provider, plugin, words, Style(), voice, ONE_TRY) as stream,
            ):
                frames.extend([audio.frame async for audio in stream])

        await self._attempt(choice, say, f" with the voice {voice}" if voice else "")
        return frames

    async def _attempt(self, choice: Choice, request: Callable[[], Awaitable[None]], detail: str = "") -> None:
        self._error_bodies.clear()
        try:
            async with asyncio.timeout(TIMEOUT_S):
                with lend_http(lambda: self._hosted.http):
                    await request()
        except HostlineError as error:
            raise HostlineError(self._discreet(choice, str(error))) from None
        except Exception as error:  # A malformed answer can make a plugin raise anything.
            raise HostlineError(self._explain(choice, error, detail)) from None

    def _explain(self, choice: Choice, error: Exception, detail: str) -> str:
        status, name = http_status(error), f"{full_name(choice)}{detail}"
        address, key = (
            f"{choice.vendor.upper()}_{part}" if choice.vendor else "its factory" for part in ("BASE_URL", "API_KEY")
        )
        if not isinstance(error, APIStatusError):
            return f"{name} gave no answer ({type(error).__name__}). Check the network and {address}."
        said = self._discreet(
            choice, self._error_bodies[-1] if self._error_bodies else _message(error.body) or error.message
        )
        if status == 402:
            remedy = "Check the account's credit."
        elif status in (401, 403):
            remedy = f"Check {key} and the account."
        elif status and (status == 429 or status >= 500):
            remedy = "Check the account's limits, or try again later."
        elif choice.vendor and ("reasoning" in said or "thinking" in said):
            remedy = f"Check HOSTLINE_REASONING_EFFORT, or choose another model in HOSTLINE_{choice.stage.upper()}."
        else:
            remedy = f"Check HOSTLINE_{choice.stage.upper()}{', and the voice' if detail else ''}."
        return f'{name} was refused (status {error.status_code}): "{said}" {remedy}'

    def _discreet(self, choice: Choice, complaint: str) -> str:
        for _, value in self._hosted.settings:
            if isinstance(value, SecretStr) and value:
                complaint = complaint.replace(value.get_secret_value(), "[key]")
        complaint = PART_OF_A_KEY.sub("[key]", complaint[: 10 * LONGEST_COMPLAINT]).replace(WORDS, "[words]")
        if choice.from_app:
            complaint = LIKE_A_KEY.sub("[key]", complaint)
        return " ".join("".join(c if c.isprintable() else " " for c in complaint).split())[:LONGEST_COMPLAINT]


def _message(body: Any) -> str:
    """Each vendor nests its message differently."""
    if isinstance(body, dict):
        return _message(body.get("message") or body.get("error") or str(body))
    return str(body or "")
