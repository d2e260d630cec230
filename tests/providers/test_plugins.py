"""An app's own plugins. They are LiveKit's real ones, made by factories and given no HTTP session."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest
from livekit.agents import inference, vad
from livekit.plugins import cartesia, deepgram, openai, silero

from hostline import App, BaseAgent, HostlineError, Reply, SessionConfig, SessionManager, Settings, load_app, tool
from hostline.cli.check_vendors import try_vendors
from hostline.support.errors import InvalidRequest
from tests.loopback import Call, Fault, OpenAI, OpenAIRealtime, Say, scripted
from tests.support import booked, speech
from tests.vendors import REQUEST, ROW, Guest, loopback_vendors, settings_for

LISTS = {"stt": "stream-ear,clip-ear", "llm": "brain:first,brain-2", "tts": "stream-voice,clip-voice"}


@pytest.fixture
async def vendors():
    async with AsyncExitStack() as stack:
        vendors = await stack.enter_async_context(loopback_vendors())
        vendors.spare = await stack.enter_async_context(OpenAI(vendors.llm.respond))
        yield vendors


@pytest.fixture
def plugins(vendors):
    def at(server, path=""):
        return {"api_key": server.api_key, "base_url": server.url + path}

    return {
        "stt": {
            "stream-ear": partial(deepgram.STT, **at(vendors.stt, "/v1/listen")),
            "clip-ear": partial(openai.STT, model="gpt-transcribe", language="en", **at(vendors.spare)),
        },
        "llm": {"brain": partial(openai.LLM, **at(vendors.llm)), "brain-2": lambda: openai.LLM(**at(vendors.spare))},
        "tts": {
            "stream-voice": partial(cartesia.TTS, **at(vendors.tts)),
            "clip-voice": partial(openai.TTS, model="tts-1", **at(vendors.spare)),
        },
        "vad": {"plugin": silero.VAD.load, "inference": inference.VAD},
    }


@pytest.fixture
def ring(plugins, vendors, open_manager):
    async def ring(app=None, config=None, **settings):
        manager = await open_manager(replace(app or load_app(), **plugins), **LISTS | {"shortcuts": False} | settings)
        session = await manager.create(config)
        return manager, session, await Guest(vendors).join(session)

    return ring


@pytest.mark.virtual_time
@pytest.mark.long
async def test_a_booking_runs_on_plugins_alone(ring, vendors):
    config = SessionConfig(language="en-GB", voice_id="warm-voice", temperature=0.3)
    manager, session, guest = await ring(config=config, vad="plugin")
    await guest.book()
    [row] = booked(manager)
    assert row | ROW == row and session.metrics.error_count == 0
    assert {(request["model"], request["temperature"]) for request in vendors.llm.requests} == {("first", 0.3)}
    assert "en-GB" in str(vendors.stt.requests) and "warm-voice" in str(vendors.tts.requests)
    assert {line.provider for line in session.record.cost.usage} == {"stream-ear", "brain", "stream-voice"}
    assert vendors.spare.requests == []


@pytest.mark.virtual_time
async def test_each_stage_fails_over_to_a_plugin_that_does_not_stream(ring, vendors):
    _, session, guest = await ring(vad="inference")
    vendors.spare.transcript = REQUEST
    vendors.stt.fail(Fault.HANG, times=None)
    vendors.llm.fail(Fault.HANG, times=None)
    vendors.tts.fail(Fault.UNAUTHORIZED, times=None)
    await guest.tell(REQUEST)
    await session.stop()

    assert session.record.state["reservation"]["party_size"] == 4
    assert {event.data.source async for event in session.events() if event.type == "error"} == {"stt", "llm", "tts"}
    assert any("name" in request.get("input", "") for request in vendors.spare.requests)


@pytest.mark.virtual_time
async def test_the_apps_vad_decides_what_is_speech_until_it_breaks(ring, vendors, plugins, caplog):
    broken = asyncio.Event()

    class Stream(vad.VADStream):
        async def _main_task(self):
            await broken.wait()
            raise OSError

    class Deaf(vad.VAD):
        def stream(self):
            return Stream(self)

    plugins["vad"] = {"deaf": lambda: Deaf(capabilities=vad.VADCapabilities(update_interval=1))}
    _, session, guest = await ring(vad="deaf", stt="clip-ear", silence_s=0)
    vendors.spare.transcript = REQUEST
    await guest.say(await asyncio.to_thread(speech, REQUEST) + bytes(64_000))
    assert vendors.spare.requests == []
    broken.set()
    await guest.tell(REQUEST)
    assert session.record.awaiting == "name" and "The app's VAD failed" in caplog.text


@pytest.mark.virtual_time
async def test_a_session_names_plugins_and_each_agent_has_its_voice(ring, vendors):
    @tool
    def fetch_manager():
        """Fetch the manager."""
        return Reply(line="Manager speaking.", handoff="manager")

    class Clerk(BaseAgent):
        name, toolbox = "clerk", (fetch_manager,)

    class Manager(BaseAgent):
        name, voices = "manager", {"clip-voice": "onyx"}

    vendors.spare.respond = scripted([Call("fetch_manager", {})])
    config = SessionConfig(llm_provider="brain-2", tts_provider="Clip-Voice", voice_id="nova")
    _, _, guest = await ring(App(agents=[Clerk, Manager]), config)
    await guest.tell("The manager please.")
    spoken = [(request["voice"], request["input"]) for request in vendors.spare.requests if "voice" in request]
    assert spoken[0][0] == "nova" and spoken[-1] == ("onyx", "Manager speaking.")


async def test_a_factory_that_raises_in_a_call_gives_way_to_the_next(open_manager):
    def keyless():
        raise ValueError("The key sk-secret is wrong.")

    manager = await open_manager(replace(load_app(), llm={"keyless": keyless}))
    session = await manager.create(SessionConfig(llm_provider="keyless,offline"))
    await session.start()
    await session.send_text(REQUEST)
    await session.stop()
    [error] = [event.data.message async for event in session.events() if event.type == "error"]
    assert error == "keyless could not be made (ValueError). Check its factory."
    assert session.record.state["reservation"]["party_size"] == 4

    with pytest.raises(HostlineError, match="keyless could not be made"):
        await (await manager.create(SessionConfig(llm_provider="keyless"))).start()
    with pytest.raises(InvalidRequest, match=r"unknown provider 'keyles'\. Use .*keyless"):
        await manager.create(SessionConfig(llm_provider="keyles"))


@pytest.mark.virtual_time
async def test_check_tries_each_plugin_and_a_realtime_model(vendors, plugins, open_manager, capsys):
    class Gruff(BaseAgent):
        name, voices = "gruff", {"clip-voice": "onyx"}

    vendors.llm.respond = vendors.spare.respond = lambda _: Say("Yes.")
    async with OpenAIRealtime(vendors.llm.respond, None) as realtime:
        lists = LISTS | {"llm": "brain:first,openai-realtime"}
        manager = await open_manager(App(agents=[Gruff], **plugins), **lists | settings_for(openai=realtime))
        assert await try_vendors(manager.runtime) == ([], [])
        assert capsys.readouterr().out.splitlines() == [
            "stream-ear (listening): ok",
            "clip-ear (listening): ok",
            "brain:first (dialogue): ok",
            "openai-realtime:gpt-realtime-2.1 (dialogue): ok",
            "stream-voice (speaking): ok",
            "clip-voice (speaking): ok",
        ]
        assert vendors.spare.requests[-1]["voice"] == "onyx"

        vendors.llm.fail(Fault.UNAUTHORIZED, times=None)
        realtime.fail(Fault.UNAUTHORIZED, times=None)
        (of_plugin, of_realtime), _ = await try_vendors(manager.runtime)
    assert of_plugin.startswith("brain:first was refused (status 401)") and "Check its factory" in of_plugin
    assert "(status 401)" in of_realtime and "Check OPENAI_API_KEY" in of_realtime
    assert vendors.llm.api_key not in of_plugin and realtime.api_key not in of_realtime


def voice():
    return cartesia.TTS(api_key="none")


class Voiced(BaseAgent):
    name, voices = "voiced", {"acme": "warm"}


@pytest.mark.parametrize(
    ("app", "settings", "message"),
    [
        ({"tts": {"acme": voice}}, {"tts": "acne"}, r"HOSTLINE_TTS names the unknown provider 'acne'\. Use .*, acme\."),
        ({"tts": {"acme": voice}}, {"stt": "acme"}, "HOSTLINE_STT names the unknown provider 'acme'"),
        ({"vad": {"acme": voice}}, {"vad": "acne"}, "unknown detector 'acne'. Use bundled, silero, acme."),
        ({"tts": {"piper": voice}}, {}, "'piper' has the name of a built-in one"),
        ({"vad": {"silero": voice}}, {}, "'silero' has the name of a built-in one"),
        ({"llm": {"acme": voice}, "managed_agents": [SimpleNamespace(name="acme")]}, {}, "both an llm and a managed"),
        ({"tts": {"Acme:2": voice}}, {}, "cannot name a plugin"),
        ({"tts": [voice]}, {}, "maps names to factories"),
        ({"tts": {"acme": voice()}}, {}, "is not a factory"),
        ({"stt": {"acme": voice}}, {}, "made a TTS. Its factory must return a LiveKit STT."),
        ({"llm": {"acme": voice}}, {}, "must return a LiveKit LLM or RealtimeModel."),
        ({"vad": {"acme": voice}}, {"vad": "acme"}, "must return a LiveKit VAD."),
        ({"tts": {"acme": cartesia.TTS}}, {"tts": "acme"}, "raised ValueError: Cartesia API key is required"),
        ({"tts": {"acme": voice}}, {"tts": "acme:big"}, "no `model` parameter"),
        ({"tts": {"acme": voice}, "agents": [Voiced]}, {}, "no `voice` parameter"),
    ],
)
def test_a_mistake_is_explained_at_start_up(app, settings, message):
    with pytest.raises(HostlineError, match=message):
        SessionManager(App(**app), Settings.model_validate(dict(Settings.load()) | settings))
