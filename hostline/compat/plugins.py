"""What LiveKit's plugins and their base classes keep private."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Generic, TypeVar, cast

import aiohttp
from livekit.agents import llm, stt, tts
from livekit.agents.inference.llm import min_reasoning_effort
from livekit.agents.utils import http_context

__all__ = ["ModelStream", "SpeechStream", "lend_http", "min_reasoning_effort", "report_every_final", "speaking_with"]

ModelT = TypeVar("ModelT", bound=llm.LLM[Any])
EngineT = TypeVar("EngineT", bound=tts.TTS[Any])


class ModelStream(llm.LLMStream, Generic[ModelT]):
    @property
    def model(self) -> ModelT:
        return cast(ModelT, self._llm)

    def send(self, chunk: llm.ChatChunk) -> None:
        """A request may outlive its stream, and then nobody is reading."""
        if not self._event_ch.closed:
            self._event_ch.send_nowait(chunk)


class SpeechStream(tts.ChunkedStream, Generic[EngineT]):
    @property
    def engine(self) -> EngineT:
        return cast(EngineT, self._tts)

    @property
    def timeout_s(self) -> float:
        return self._conn_options.timeout


@contextmanager
def lend_http(session: Callable[[], aiohttp.ClientSession]) -> Iterator[None]:
    """A plugin that was given no HTTP session asks for its job's, and only a call in a room has a job.

    Tasks that start in the block keep the loan. LiveKit's own `open` would close the session when the block ends.
    """
    loan = http_context._ContextVar.set(session)
    try:
        yield
    finally:
        http_context._ContextVar.reset(loan)


@contextmanager
def speaking_with(plugin: Any, options: dict[str, object]) -> Iterator[None]:
    """A request copies its plugin's options as it is made. The public `update_options` cannot be undone."""
    if not options:
        yield
        return
    usual, plugin._opts = plugin._opts, replace(plugin._opts, **options)
    try:
        yield
    finally:
        plugin._opts = usual


def report_every_final(stream: Any) -> None:
    """Deepgram's plugin drops a final with no words, and the span of audio that a final covers."""
    from livekit.plugins.deepgram.stt import live_transcription_to_speech_data

    usual = stream._process_stream_event

    def process(message: dict[str, Any]) -> None:
        if message["type"] != "Results" or not message["is_final"]:
            usual(message)
            return
        heard, *_ = live_transcription_to_speech_data(
            stream._opts.language, message, is_final=True, start_time_offset=0
        )
        heard.metadata = {"reach_s": message["start"] + message["duration"]}
        stream._event_ch.send_nowait(stt.SpeechEvent(stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[heard]))

    stream._process_stream_event = process
