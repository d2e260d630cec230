"""`call` and `check` through the real plugins, with little set but keys and addresses."""

import asyncio
import json
import subprocess
import sys
from os import environ

import pytest

from tests.good_model import good_model, table
from tests.loopback import Anthropic, AssemblyAI, Cartesia, Deepgram, OpenAI, Say, in_order, tone
from tests.support import ROOT, booked
from tests.vendors import ANSWERS, REQUEST, ROW, settings_for

pytestmark = pytest.mark.slow
SECOND_THOUGHTS = "Yes, that is right. But make it eight o'clock."
SHOP = '''
from hostline import App, BaseAgent, tool

@tool
async def open_till():
    """Open the till."""
    raise SystemExit("A check must run no tool.")

@tool
async def fetch_stock():
    """Fetch stock."""

class Counter(BaseAgent):
    name = "counter"
    toolbox = (open_till,)

class Storeroom(BaseAgent):
    name = "storeroom"
    voices = {"cartesia": "gruff"}

    def optional_tools(self, userdata):
        return (fetch_stock,)

app = App(agents=[Counter, Storeroom])
'''


async def run(*arguments, **settings):
    """In a thread, since the servers answer on this loop."""
    variables = {name.upper(): value for name, value in settings.items()}
    command = [sys.executable, ROOT / "agent.py", *arguments]
    return await asyncio.to_thread(
        subprocess.run, command, capture_output=True, text=True, env=environ | variables, timeout=400
    )


@pytest.mark.parametrize(
    ("name", "server", "default"), [("openai", OpenAI, "gpt-6-luna"), ("anthropic", Anthropic, "claude-haiku-5-5")]
)
async def test_a_spoken_booking_needs_no_fallback_and_keeps_a_late_correction(open_manager, name, server, default):
    lines = [REQUEST, ANSWERS["name"], ANSWERS["phone"], SECOND_THOUGHTS, ANSWERS["confirmation"]]
    # Said in one breath, so that it is the transcriber that splits it.
    turns = [part for line in lines for part in ("--say", line.replace(",", "").replace(". ", " "))]
    async with (
        Deepgram(in_order(lines)) as ear,
        server(good_model({SECOND_THOUGHTS: table(time="20:00")})) as model,
        Cartesia(lambda text, rate: tone(text[:10], rate)) as voice,
    ):
        accounts = settings_for(deepgram=ear, cartesia=voice, **{name: model})
        # So that a slow test machine is not taken for an outage, and that the model is asked at all.
        done = await run("call", "--json", *turns, **accounts, hostline_patience_s="20", hostline_shortcuts="false")
    assert (done.returncode, done.stderr) == (0, "")
    record = json.loads(done.stdout)

    [row] = booked(await open_manager())
    assert row | ROW | {"time": "20:00"} == row
    assert [turn["text"] for turn in record["transcript"] if turn["role"] == "user"] == lines
    assert record["metrics"]["error_count"] == 0
    assert {line["model"] for line in record["cost"]["usage"]} == {"nova-3", default, "sonic-3"}
    assert record["cost"]["total"] > 0


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop.py").write_text(SHOP)
    return ("--app", tmp_path / "shop.py")


async def test_check_asks_each_vendor_once_with_the_apps_tools_and_voices_and_warns_of_a_shutdown(shop):
    async with (
        Deepgram(in_order([])) as deepgram,
        AssemblyAI(in_order([])) as assemblyai,
        OpenAI(lambda _: Say("Yes.")) as openai,
        Anthropic(lambda _: Say("Yes.")) as anthropic,
        Cartesia() as cartesia,
    ):
        anthropic.models = {"claude-haiku-5-5": "2028-01-31"}
        accounts = settings_for(
            deepgram=deepgram, assemblyai=assemblyai, openai=openai, anthropic=anthropic, cartesia=cartesia
        )
        chosen = {"hostline_stt": "deepgram,assemblyai,openai", "hostline_tts": "cartesia,openai"}
        done = await run(*shop, "check", **accounts, **chosen, hostline_knowledge_embeddings="openai")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("): ok") == 7
    assert "Embeddings: ok" in done.stdout
    assert "openai:gpt-4o-mini-tts shuts down on 2027-01-06" in done.stdout
    assert "anthropic:claude-haiku-5-5 shuts down on 2028-01-31" in done.stdout
    assert "All is well" not in done.stdout

    [asked] = anthropic.requests
    assert {"open_till", "fetch_stock"} <= {tool["name"] for tool in asked["tools"]}
    voices = {body["voice"]["id"] for body in cartesia.requests}
    assert len(voices) == 2
    assert "gruff" in voices
    assert all(0 < server.lease["audio_seconds"] < 1 for server in (deepgram, assemblyai, openai))


async def test_check_gives_each_vendors_reason_and_no_key(shop):
    async with (
        Deepgram(in_order([])) as deepgram,
        OpenAI(None) as openai,
        Anthropic(None) as anthropic,
        Cartesia() as cartesia,
    ):
        anthropic.models, cartesia.unknown_voices = {"claude-sonnet-4-6": None}, {"gruff"}
        accounts = settings_for(deepgram=deepgram, openai=openai, anthropic=anthropic, cartesia=cartesia)
        done = await run(*shop, "check", **accounts | {"deepgram_api_key": "mistyped"}, hostline_reasoning_effort="low")
    message = done.stderr
    assert (done.returncode, done.stdout.count("): failed")) == (1, 4) and "Traceback" not in message
    assert '"Incorrect API key provided: [key]." Check DEEPGRAM_API_KEY' in message
    assert "mistyped" not in message + done.stdout
    assert "Function tools with reasoning_effort are not supported for gpt-6-luna" in message
    assert "anthropic does not list the model claude-haiku-5-5" in message
    assert "with the voice gruff was refused (status 404)" in message


async def test_check_finds_all_well_with_the_restaurant_on_the_usual_vendors():
    async with Deepgram(in_order([])) as ear, OpenAI(lambda _: Say("Yes.")) as model, Cartesia() as voice:
        done = await run("check", **settings_for(deepgram=ear, openai=model, cartesia=voice))
    assert done.stdout.endswith("All is well.\n"), done.stderr
    assert "Juniper Table" in ear.requests[0]["keyterm"]
    assert model.lease["requests"] == 1
