"""Choosing a hosted transcriber, checking it, and what it is then asked for."""

import asyncio
import json
from contextlib import asynccontextmanager

import aiohttp
import httpx2
import pytest
from livekit import rtc
from livekit.agents.stt import SpeechEventType

from hostline.providers.choice import choose
from hostline.providers.cost import PriceList, Usage
from hostline.providers.hosted import Hosted
from hostline.providers.probe import probe_vendor
from hostline.support.errors import HostlineError, InvalidRequest
from hostline.support.settings import Settings
from tests.loopback import AssemblyAI, Deepgram, in_order, tone

RATE = 16_000
UTTERANCE = tone("x" * 10, RATE) + bytes(RATE)


def settings_at(server, key=None):
    vendor = type(server).__name__.lower()
    return Settings(**{f"{vendor}_api_key": key or server.api_key, f"{vendor}_base_url": server.url})


@asynccontextmanager
async def transcriber(server, name, vocabulary=(), **options):
    settings = settings_at(server)
    [choice] = choose("stt", settings, name)
    async with aiohttp.ClientSession() as http, httpx2.AsyncClient() as model_http:
        yield Hosted(settings, http, model_http).stt(choice, language="en-US", vocabulary=list(vocabulary), **options)


async def finals(plugin, count=1):
    heard = []
    async with plugin.stream() as stream, asyncio.timeout(30):
        stream.push_frame(rtc.AudioFrame(UTTERANCE * count, RATE, 1, len(UTTERANCE) * count // 2))
        while len(heard) < count:
            if (event := await anext(stream)).type is SpeechEventType.FINAL_TRANSCRIPT:
                heard.append(event.alternatives[0])
    return heard


def test_assemblyai_says_what_it_lacks(monkeypatch):
    with pytest.raises(InvalidRequest, match="Set ASSEMBLYAI_API_KEY"):
        choose("stt", Settings(), "assemblyai")
    monkeypatch.setattr("hostline.providers.choice.find_spec", lambda name: None)
    with pytest.raises(InvalidRequest, match=r"hostline\[assemblyai\]"):
        choose("stt", Settings(assemblyai_api_key="key"), "assemblyai")


async def test_the_probe_tells_a_wrong_key_and_opens_no_session():
    async with AssemblyAI(None) as server:
        await probe_vendor(settings_at(server), "assemblyai")
        with pytest.raises(HostlineError, match="Check ASSEMBLYAI_API_KEY"):
            await probe_vendor(settings_at(server, key="wrong"), "assemblyai")
    assert not server.requests


@pytest.mark.parametrize("diarization", [True, False])
@pytest.mark.parametrize(("vendor", "labels"), [(Deepgram, ["S0", "S1", "S0"]), (AssemblyAI, ["A", "B", "A"])])
async def test_speakers_are_labelled_only_when_asked(vendor, labels, diarization):
    async with (
        vendor(in_order([(0, "For two."), (1, "No, three."), "Three."])) as server,
        transcriber(server, vendor.__name__, diarization=diarization) as plugin,
    ):
        heard = await finals(plugin, 3)
    assert [final.text for final in heard] == ["For two.", "No, three.", "Three."]
    assert [final.speaker_id for final in heard] == (labels if diarization else [None] * 3)


@pytest.mark.parametrize(("model", "languages"), [("", '["en"]'), (":universal-streaming-english", None)])
async def test_assemblyai_is_sent_what_its_model_takes_and_has_a_price(model, languages):
    dishes = [f"Dish {number}" for number in range(120)]
    async with (
        AssemblyAI(in_order(["Hello."])) as server,
        transcriber(server, f"assemblyai{model}", ["x" * 51, *dishes]) as plugin,
    ):
        await finals(plugin)
    [query] = server.requests
    assert json.loads(query["keyterms_prompt"]) == dishes[:100]
    assert query.get("language_codes") == languages
    assert PriceList({}).cost(query["speech_model"], Usage(audio_seconds=60)) > 0
