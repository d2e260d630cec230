"""A speech-to-speech model as one more entry in the list of language models.

Hostline takes the turns and keeps the conversation. For each answer the model is shown that conversation as text, and
the caller's latest turn as audio. Its tool calls go the way of any model's, and its own words play in its own voice.
"""

import asyncio
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

import aiohttp
from livekit import rtc
from livekit.agents import (
    DEFAULT_API_CONNECT_OPTIONS,
    NOT_GIVEN,
    APIConnectOptions,
    APIStatusError,
    NotGivenOr,
    llm,
    metrics,
    utils,
)

from hostline.compat.plugins import ModelStream
from hostline.conversation.history import is_message
from hostline.conversation.style import PIECE_TEXT, Spoken
from hostline.support.audio import Converter
from hostline.support.clock import within
from hostline.support.errors import HostlineError

SAMPLE_RATE = 24_000  # The voices' too, since one line may hold both.
CHARACTERS_PER_S = 15
CLOSING_S = 2


class RealtimeLLM(llm.LLM[Any]):
    def __init__(self, realtime: llm.RealtimeModel) -> None:
        super().__init__()
        _check_capabilities(realtime)
        self._realtime = realtime
        self._connection: _Connection | None = None
        self._closing: set[asyncio.Task[None]] = set()
        self._heard: tuple[str, Sequence[rtc.AudioFrame]] = ("", ())

    @property
    def model(self) -> str:
        return self._realtime.model

    @property
    def provider(self) -> str:
        return self._realtime.provider

    def hear(self, words: str, frames: Sequence[rtc.AudioFrame]) -> None:
        """An utterance that has just ended, with its transcript."""
        self._heard = words, frames

    def audio_of(self, turn: llm.ChatItem) -> Sequence[rtc.AudioFrame]:
        """None unless the turn is word for word what was heard, so that what was redacted is not sent as sound."""
        words, frames = self._heard
        is_spoken = turn.type == "message" and turn.role == "user" and "started_speaking_at" in turn.metrics
        return frames if is_spoken and getattr(turn, "text_content", None) == words else ()

    def prewarm(self, *, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self.release(self.acquire())

    def acquire(self) -> "_Connection":
        connection, self._connection = self._connection, None
        if connection and not connection.failure.done():
            return connection
        if connection:
            self.discard(connection)
        return _Connection(self._realtime.session(turn_detection_disabled=True))

    def release(self, connection: "_Connection") -> None:
        if self._connection:
            self.discard(self._connection)
        self._connection = connection

    def discard(self, connection: "_Connection") -> None:
        self._closing.add(task := asyncio.create_task(connection.aclose()))
        task.add_done_callback(self._closing.discard)

    def chat(
        self,
        *,
        chat_ctx: llm.ChatContext,
        tools: list[llm.Tool] | None = None,
        conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS,
        parallel_tool_calls: NotGivenOr[bool] = NOT_GIVEN,
        tool_choice: NotGivenOr[llm.ToolChoice] = NOT_GIVEN,
        extra_kwargs: NotGivenOr[dict[str, Any]] = NOT_GIVEN,
    ) -> llm.LLMStream:
        stream = _Answer(self, chat_ctx=chat_ctx, tools=tools or [], conn_options=conn_options)
        stream.tool_choice = tool_choice or None
        return stream

    async def aclose(self) -> None:
        if connection := self._connection:
            self._connection = None
            self.discard(connection)
        await asyncio.gather(*self._closing)
        await self._realtime.aclose()


class _Connection:
    def __init__(self, session: llm.RealtimeSession[Any]) -> None:
        self.session = session
        self.failure = asyncio.get_running_loop().create_future()
        self.usage: metrics.RealtimeModelMetrics | None = None
        session.on("error", self._on_error)
        session.on("metrics_collected", self._on_metrics)

    async def aclose(self) -> None:
        with suppress(Exception):  # A session that failed raises its error again.
            await within(self.session.aclose(), CLOSING_S)

    def _on_error(self, event: llm.RealtimeModelError) -> None:
        """Even one that the plugin would recover from: the next model in the list is quicker."""
        error, cause = event.error, event.error.__cause__
        if isinstance(cause, aiohttp.ClientResponseError):
            error = APIStatusError(cause.message, status_code=cause.status)
        if not self.failure.done():
            self.failure.set_result(error)

    def _on_metrics(self, event: object) -> None:
        if isinstance(event, metrics.RealtimeModelMetrics) and event.request_id:
            self.usage = event


class _Answer(ModelStream[RealtimeLLM]):
    tool_choice: llm.ToolChoice | None = None

    async def _run(self) -> None:
        connection = self.model.acquire()
        answering = asyncio.create_task(self._answer(connection.session))
        try:
            await asyncio.wait([answering, connection.failure], return_when=asyncio.FIRST_COMPLETED)
            if connection.failure.done():
                raise connection.failure.result()
            answering.result()
        except BaseException:
            self.model.discard(connection)  # There is no telling what its conversation now holds.
            await utils.aio.cancel_and_wait(answering)
            raise
        self.model.release(connection)
        if used := connection.usage:
            usage = llm.CompletionUsage(
                prompt_tokens=used.input_tokens,
                prompt_cached_tokens=used.input_token_details.cached_tokens,
                completion_tokens=used.output_tokens,
                total_tokens=used.total_tokens,
            )
            connection.usage = None
            self.send(llm.ChatChunk(id=used.request_id, usage=usage))

    async def _answer(self, session: llm.RealtimeSession[Any]) -> None:
        items = self.chat_ctx.copy(exclude_handoff=True, exclude_config_update=True).items
        prompts = list(takewhile(lambda item: is_message(item, "system"), items))
        frames = self.model.audio_of(items[-1]) if items else ()
        history = items[len(prompts) : -1 if frames else None]
        await session.update_instructions("\n\n".join(getattr(item, "text_content", "") or "" for item in prompts))
        await session.update_tools(self.tools)
        session.update_options(tool_choice=self.tool_choice)
        await session.update_chat_ctx(llm.ChatContext([_with_plain_id(item) for item in history]))
        for frame in frames:
            session.push_audio(frame)
        if frames:
            session.commit_audio()
        generation = await session.generate_reply()
        async for message in generation.message_stream:
            await self._relay(message)
        async for call in generation.function_stream:
            called = llm.FunctionToolCall(name=call.name, arguments=call.arguments, call_id=call.call_id)
            self._send_delta(llm.ChoiceDelta(tool_calls=[called]))

    async def _relay(self, message: llm.MessageGeneration) -> None:
        if "audio" not in await message.modalities:
            async for text in message.text_stream:
                self._send_delta(llm.ChoiceDelta(content=text))
            return
        voice = _Voice()

        async def relay_transcript() -> None:
            async for text in message.text_stream:
                voice.unsaid += text
                delta = llm.ChoiceDelta()
                delta.content = Spoken(text, audio=voice.frames)  # Validation would drop its audio.
                self._send_delta(delta)

        transcribing = asyncio.create_task(relay_transcript())
        try:
            async for frame in message.audio_stream:
                voice.add(frame)
                self._send_delta(None)  # A sign of life.
            await transcribing
        finally:
            transcribing.cancel()
            voice.end()

    def _send_delta(self, delta: llm.ChoiceDelta | None) -> None:
        self.send(llm.ChatChunk(id="realtime", delta=delta))


class _Voice:
    """One message's audio. Its transcript runs ahead, so words are dealt out to the frames at a speaker's pace."""

    def __init__(self) -> None:
        self.frames = utils.aio.Chan[rtc.AudioFrame]()
        self.unsaid = ""
        self._due_characters = 0.0
        self._converter: Converter | None = None

    def add(self, frame: rtc.AudioFrame) -> None:
        self._converter = self._converter or Converter(frame.sample_rate, SAMPLE_RATE)
        self._due_characters += frame.duration * CHARACTERS_PER_S
        if pcm := self._converter.push(bytes(frame.data)):
            self._send(pcm, self.unsaid.rfind(" ", 0, int(self._due_characters)) + 1)

    def end(self) -> None:
        rest = self._converter.flush() if self._converter else b""
        self._send(rest + bytes(SAMPLE_RATE // 50), len(self.unsaid))
        self.frames.close()

    def _send(self, pcm: bytes, characters: int) -> None:
        frame = rtc.AudioFrame(pcm, SAMPLE_RATE, 1, len(pcm) // 2)
        if characters:
            frame.userdata[PIECE_TEXT], self.unsaid = self.unsaid[:characters], self.unsaid[characters:]
            self._due_characters -= characters
        self.frames.send_nowait(frame)


def _with_plain_id(item: llm.ChatItem) -> llm.ChatItem:
    """Vendors limit an id's length and characters, and only items with new ids are sure to be sent again."""
    content = getattr(item, "text_content", None) or getattr(item, "output", "")
    digest = hashlib.sha256(f"{item.id} {content}".encode()).hexdigest()
    return item.model_copy(update={"id": f"item_{digest[:24]}"})


def _check_capabilities(realtime: llm.RealtimeModel) -> None:
    can = realtime.capabilities
    if can.turn_detection and not can.can_disable_turn_detection:
        reason = "it insists on taking the turns itself. If its factory sets `turn_detection`, leave that out"
    elif can.auto_tool_reply_generation:
        reason = "it answers each tool's result unasked, and so would talk over a read-back. Choose another"
    elif not (can.mutable_chat_context and can.mutable_instructions and can.mutable_tools):
        reason = "its history, instructions and tools cannot all be changed during a call. Choose another"
    else:
        return
    raise HostlineError(f"The realtime model {realtime.model} cannot run a call: {reason}.")
