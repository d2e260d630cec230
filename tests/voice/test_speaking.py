"""Expression on whole calls, through the real plugins and the real Piper."""

import asyncio
import json
import re
from contextlib import AsyncExitStack
from typing import ClassVar

import numpy as np
import pytest
from aiohttp import web

from hostline import App, BaseAgent, HostlineError, Reply, SessionConfig, SessionManager, Settings, Userdata, tool
from hostline.conversation import stock_lines
from hostline.conversation.style import Style
from hostline.providers.local.piper import PiperModel, PiperTTS
from hostline.providers.registry import Providers
from hostline.transports.scripted import ScriptedCaller
from tests.loopback import Call, Cartesia, Fault, OpenAI, Say, scripted, tone
from tests.loopback.server import Server
from tests.support import EVERY_DETAIL, transcribe
from tests.vendors import RATE, settings_for

pytestmark = pytest.mark.long

JOHN = "en_US-john-medium"
HAPPY = '{"emotion": "happy", "speed": 2, "text": "Yes, we have gnocchi, \\ud83d\\ude00 always. Come by!"}'


@tool
async def transfer() -> Reply:
    """Hand the call to the chef."""
    return Reply(line="**Chef** here.", handoff="chef", emotion="excited")


@tool
async def transfer_back() -> Reply:
    """Hand the call to the desk."""
    return Reply(line="Desk again.", handoff="desk")


class Kitchen(Userdata):
    def pronunciations(self):
        return {"Gnocchi": "nyoh-kee"}


class Desk(BaseAgent[Kitchen]):
    name = "desk"
    toolbox = (transfer, transfer_back)
    frames: ClassVar[list] = []

    def greeting(self):
        return "_Hello._ \N{WAVING HAND SIGN}"

    async def tts_node(self, text, model_settings):
        async for frame in super().tts_node(text, model_settings):
            self.frames.append(frame)
            yield frame


class Chef(Desk):
    name = "chef"
    voices: ClassVar = {"cartesia": "chef-id", "openai": "onyx", "deepgram": "aura-2-zeus-en", "piper": JOHN}


APP = App(agents=[Desk, Chef], userdata=lambda *_: Kitchen())


class Listener(ScriptedCaller):
    def __init__(self):
        super().__init__(RATE)
        self.heard = bytearray()

    async def audio_out(self, pcm):
        self.heard += pcm


class DeepgramVoice(Server):
    base_path = "/v1"

    def routes(self):
        return [web.post("/v1/speak", self._speak)]

    def presented_key(self, request):
        return request.headers.get("Authorization", "").removeprefix("Token ")

    async def _speak(self, request):
        self.requests.append((request.query["model"], (await request.json())["text"]))
        return web.Response(body=tone("hum", int(request.query["sample_rate"])), content_type="audio/pcm")


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
async def model(stack):
    return await stack.enter_async_context(OpenAI(None, first_token_s=0, tokens_per_s=2_000))


@pytest.fixture
async def cartesia(stack):
    return await stack.enter_async_context(Cartesia(lambda text, rate: tone(text[:4], rate), first_audio_s=0))


@pytest.fixture
def ring(open_manager, model, cartesia, monkeypatch):
    monkeypatch.setattr(stock_lines, "HOLD_AFTER_S", 60)  # So that a slow machine adds no holding line.

    async def ring(answers, *, app=APP, config=None, audio=True, **settings):
        model.respond = scripted(Say(answer) if isinstance(answer, str) else answer for answer in answers)
        usual = settings_for(openai=model, cartesia=cartesia) | {"llm": "openai", "tts": "cartesia", "stt": "whisper"}
        manager = await open_manager(app, **usual | {"patience_s": 60} | settings)
        session, caller = await manager.create(config), Listener()
        await session.start(caller if audio else None)
        if audio:
            await session.wait_until_quiet()
        Desk.frames.clear()
        caller.heard.clear()
        return session, caller

    return ring


def voiced(cartesia):
    asked = [body for body in cartesia.requests if body["transcript"].strip()]
    return [(body["transcript"].strip(), body.get("generation_config")) for body in asked]


def lines(session):
    return [turn.text for turn in session.transcript if turn.role == "agent"]


def labels():
    return [frame.userdata["text"] for frame in Desk.frames if "text" in frame.userdata]


async def test_a_style_reaches_cartesia_and_lasts_for_one_reply(ring, cartesia):
    session, _ = await ring([HAPPY, "Plain again."])
    await session.send_text("Gnocchi?")
    assert labels() == ["Yes, we have gnocchi, ", "always. ", "Come by!"]
    assert "text" in Desk.frames[0].userdata
    await session.send_text("And?")
    happy = {"emotion": "happy", "speed": 1.5}
    assert voiced(cartesia) == [
        ("Hello.", None),
        ("Yes, we have nyoh-kee,", happy),
        ("always.", happy),
        ("Come by!", happy),
        ("Plain again.", None),
    ]
    assert [line.strip() for line in lines(session)] == [
        "Hello.",
        "Yes, we have gnocchi, always. Come by!",
        "Plain again.",
    ]
    [billed] = [line for line in session.record.cost.usage if line.stage == "tts"]
    assert billed.characters == cartesia.lease["characters"]


async def test_the_time_to_first_audio_is_still_measured(ring, monkeypatch):
    sessions = []
    monkeypatch.setattr(Desk, "briefing", lambda agent: sessions.append(agent.session) or "")
    session, _ = await ring([HAPPY])
    await session.send_text("Gnocchi?")
    assert [message.metrics["tts_node_ttfb"] > 0 for message in sessions[0].history.messages()[::2]] == [True, True]


async def test_a_style_that_follows_a_short_text_still_applies(ring, cartesia):
    session, _ = await ring(['{"text": "We are full.", "emotion": "sad"}'])
    await session.send_text("Any room?")
    assert voiced(cartesia)[-1] == ("We are full.", {"emotion": "sad"})


async def test_speech_starts_while_the_object_is_still_open(ring, model, cartesia):
    session, _ = await ring([json.dumps({"emotion": "sad", "text": "I am so sorry, " + "we are full " * 9})])
    first_piece = asyncio.Event()
    cartesia.synthesize = lambda text, rate: first_piece.set() or tone("hum", rate)
    model.fail(Fault.STALL)
    turn = asyncio.create_task(session.send_text("Any room?"))
    await asyncio.wait_for(first_piece.wait(), 50)
    assert voiced(cartesia)[1:] == [("I am so sorry,", {"emotion": "sad"})]
    await session.stop()
    await asyncio.gather(turn, return_exceptions=True)


async def test_an_object_that_breaks_off_spoils_neither_the_apology_nor_the_retry(ring, model, cartesia):
    broken = json.dumps({"emotion": "excited", "text": "We can do it. " + "Oh " * 25})
    session, _ = await ring([broken, '{"text": "Yes."}'])
    model.fail(Fault.DROP)
    await session.send_text("Can you?")
    assert re.fullmatch(rf"We can do it\. [Oh ]*\.\.\. {stock_lines.STARTING_OVER} Yes\.", lines(session)[-1])
    assert "".join(labels()) == lines(session)[-1]
    assert voiced(cartesia)[-2:] == [(stock_lines.STARTING_OVER, None), ("Yes.", None)]


async def test_the_next_agent_says_a_tools_line_with_its_emotion_in_a_voice_of_its_own(ring, cartesia):
    session, _ = await ring([Call("transfer", {}), Call("transfer_back", {})], config=SessionConfig(voice_id="usual"))
    await session.send_text("The chef, please.")
    await session.send_text("The desk, please.")
    assert voiced(cartesia)[1:] == [("Chef here.", {"emotion": "excited"}), ("Desk again.", None)]
    assert [body["voice"]["id"] for body in cartesia.requests if body["continue"]] == ["usual", "chef-id", "usual"]
    assert labels() == lines(session)[1:] == ["Chef here.", "Desk again."]


@pytest.mark.parametrize(("name", "instructed"), [("openai", True), ("openai:tts-1", False)])
async def test_openai_takes_over_with_the_same_style(ring, model, cartesia, name, instructed):
    session, _ = await ring([HAPPY, Call("transfer", {}), Call("transfer_back", {})], tts=f"cartesia,{name}")
    cartesia.fail(Fault.UNAUTHORIZED, times=None)
    for turn in ("Gnocchi?", "The chef, please.", "The desk, please."):
        await session.send_text(turn)
    first, *_, chef, desk = [body for body in model.requests if "input" in body]
    assert (first["input"], first["speed"]) == ("Yes, we have nyoh-kee,", 2)
    assert ("happy" in first.get("instructions", ""), "excited" in chef.get("instructions", "")) == (instructed,) * 2
    assert (chef["voice"], desk["voice"], desk["speed"], desk.get("instructions")) == ("onyx", first["voice"], 1, None)


async def test_an_agent_has_its_own_deepgram_voice(ring, stack):
    server = await stack.enter_async_context(DeepgramVoice())
    await ring([], config=SessionConfig(agent="chef"), tts="deepgram", **settings_for(deepgram=server))
    assert server.requests == [("aura-2-zeus-en", "Hello.")]


async def test_streamed_bold_and_bullets_are_not_heard_and_prices_are(ring):
    answer = "Here are **two dishes**:\n\n* **Tomato soup** costs **$14.50**\n* Chicken costs $22 \U0001f357"
    session, caller = await ring([answer], tts="piper")
    await session.send_text("What is there?")
    assert (
        lines(session)[-1] == "".join(labels()) == "Here are two dishes:\nTomato soup costs $14.50\nChicken costs $22"
    )
    heard = (await asyncio.to_thread(transcribe, bytes(caller.heard))).lower()
    assert re.search(r"soup.*(14\D?50|fourteen.fifty).*chicken.*(22|twenty.two)", heard)
    assert not re.search(r"aster|star|\*|poultry|leg", heard)


async def test_piper_hints_at_a_style_with_speed_and_volume():
    model = PiperModel()
    await asyncio.to_thread(model.fetch)

    async def measure(style):
        audio = await PiperTTS(model).styled(style, model).synthesize("We will see you on Friday evening.").collect()
        return audio.duration, np.abs(np.array(audio.data, int)).max()

    (sad_s, sad), (plain_s, plain), (quick_s, excited) = [
        await measure(style) for style in (Style("sad", 0.7), Style(), Style("excited", 1.5))
    ]
    assert sad_s > 1.15 * plain_s > 1.3 * quick_s
    assert sad < plain < excited < 32_000


async def test_an_agents_piper_voice_that_does_not_exist_is_named_before_the_call(ring, monkeypatch):
    monkeypatch.setattr(Chef, "voices", {"piper": "no-such-voice"})
    with pytest.raises(HostlineError, match="no Piper voice called 'no-such-voice'"):
        await ring([], tts="piper")


async def test_an_agents_piper_voice_is_used(ring, monkeypatch):
    spoke, say_clause = [], PiperModel.say_clause

    def noting(model, clause, **options):
        spoke.append(model.name)
        return say_clause(model, clause, **options)

    monkeypatch.setattr(PiperModel, "say_clause", noting)
    monkeypatch.setattr(Chef, "voices", {"piper": JOHN})
    session, _ = await ring([Call("transfer", {}), Call("transfer_back", {})], tts="piper")
    await session.send_text("The chef, please.")
    await session.send_text("The desk, please.")
    usual = PiperModel().name
    assert (spoke, session.metrics.error_count) == ([usual, JOHN, usual], 0)


def test_agents_piper_voices_are_among_the_models_to_fetch():
    providers = Providers(Settings.load(), agents=APP.agents)
    assert providers.voice(JOHN) in providers.local_models(SessionConfig(), audio=True)
    assert providers.voice(JOHN) not in providers.local_models(SessionConfig(), audio=False)


def test_a_mistyped_provider_or_emotion_is_refused():
    with pytest.raises(HostlineError, match="unknown provider 'cartesa'"):
        SessionManager(App(agents=[type("Typo", (Desk,), {"voices": {"cartesa": "id"}})]))
    with pytest.raises(ValueError, match="no emotion 'glad'"):
        Reply(emotion="glad")


@pytest.mark.parametrize("expressive", [True, False])
async def test_a_typed_reply_shows_no_json_whether_or_not_it_was_asked_for(ring, model, expressive):
    session, _ = await ring([f"```json\n{HAPPY}\n```"], audio=False, expressive=expressive)
    await session.send_text("Gnocchi?")
    assert lines(session)[-1] == "Yes, we have gnocchi, always. Come by!"
    assert ("one JSON object" in json.dumps(model.requests[-1]["messages"])) == expressive


async def test_a_confirmed_booking_sounds_happy_and_its_read_back_does_not(ring, cartesia):
    session, _ = await ring([], app=None, llm="offline")
    await session.send_text(EVERY_DETAIL)
    assert not any(style for _, style in voiced(cartesia))
    cartesia.requests.clear()
    await session.send_text("Yes please.")
    assert session.record.state["reservation"]["code"]
    assert {style["emotion"] for _, style in voiced(cartesia)} == {"happy"}
