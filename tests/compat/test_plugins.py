"""These fail when LiveKit moves something private that `hostline.compat.plugins` uses."""

import aiohttp
import pytest
from livekit import rtc
from livekit.agents import APIConnectOptions, llm, stt
from livekit.agents.utils import http_context
from livekit.plugins import cartesia, deepgram, openai

from hostline.compat.plugins import (
    ModelStream,
    SpeechStream,
    lend_http,
    min_reasoning_effort,
    report_every_final,
    speaking_with,
)
from tests.loopback import Deepgram, in_order, tone

OPTIONS = APIConnectOptions(timeout=7, max_retry=0)


async def test_a_model_stream_knows_its_model_and_sends_until_it_is_closed():
    class Echo(ModelStream):
        async def _run(self):
            self.send(llm.ChatChunk(id="1", delta=llm.ChoiceDelta(content=self.model.model)))

    async with openai.LLM(model="echo", api_key="none") as model:
        stream = Echo(model, chat_ctx=llm.ChatContext(), tools=[], conn_options=OPTIONS)
        assert (await stream.collect()).text == "echo"
        stream.send(llm.ChatChunk(id="too late"))


async def test_a_speech_stream_knows_its_engine_and_timeout():
    class Silent(SpeechStream):
        async def _run(self, output_emitter):
            pass

    engine = cartesia.TTS(api_key="none")
    async with Silent(tts=engine, input_text="", conn_options=OPTIONS) as stream:
        assert (stream.engine, stream.timeout_s) == (engine, 7)


async def test_a_lent_session_is_the_one_that_plugins_find():
    async with aiohttp.ClientSession() as http:
        with lend_http(lambda: http):
            assert http_context.http_session() is http
        with pytest.raises(RuntimeError):
            http_context.http_session()


def test_options_are_changed_for_one_request():
    plugin = deepgram.TTS(model="usual", api_key="none")
    with speaking_with(plugin, {"model": "other"}):
        assert plugin.model == "other"
    assert plugin.model == "usual"


async def test_deepgrams_finals_say_how_far_they_reach():
    pcm = tone("x" * 10, 16_000) + bytes(32_000)
    async with Deepgram(in_order(["Hello"])) as server, aiohttp.ClientSession() as http:
        plugin = deepgram.STT(api_key=server.api_key, base_url=f"{server.url}/v1/listen", http_session=http)
        async with plugin.stream(conn_options=OPTIONS) as stream:
            report_every_final(stream)
            stream.push_frame(rtc.AudioFrame(pcm, 16_000, 1, len(pcm) // 2))
            final = await anext(event async for event in stream if event.type is stt.SpeechEventType.FINAL_TRANSCRIPT)
    assert final.alternatives[0].text == "Hello" and final.alternatives[0].metadata["reach_s"] > 0


def test_the_least_reasoning_effort_is_known():
    assert min_reasoning_effort("gpt-5") == "minimal"
