import asyncio
import re
import threading

import pytest
from livekit.agents import Agent, AgentSession, APIConnectOptions, APITimeoutError
from livekit.agents.voice import io

from hostline.providers.local.piper import PiperModel, PiperTTS, config_file, locate
from hostline.providers.local.whisper import WhisperSTT
from hostline.support.errors import HostlineError

THREE_CLAUSES = "Thank you for calling us today, we are glad to help, and we will be quick."


class HeldPiper(PiperModel):
    """The real voice, which waits for `release` before every clause but the first."""

    def __init__(self, piper):
        super().__init__()
        self._loaded = piper._loaded
        self.started = []
        self.release = threading.Event()

    def say_clause(self, clause, **options):
        self.started.append(clause)
        if len(self.started) > 1:
            self.release.wait(30)
        return super().say_clause(clause, **options)


class Speaker(io.AudioOutput):
    def __init__(self):
        super().__init__(label="test", capabilities=io.AudioOutputCapabilities(pause=False))
        self.sounded = asyncio.Event()

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        self.sounded.set()

    def flush(self):
        super().flush()
        self.on_playback_finished(playback_position=0, interrupted=False)

    def clear_buffer(self):
        pass


@pytest.fixture
def held(piper):
    model = HeldPiper(piper)
    yield model
    model.release.set()


async def test_whisper_understands_the_plugin(piper, whisper):
    audio = await PiperTTS(piper).synthesize("Thank you for calling. We are open every day.").collect()
    event = await WhisperSTT(whisper).recognize(audio)
    assert "open every day" in event.alternatives[0].text.lower()


@pytest.mark.parametrize(
    ("line", "heard"),
    [
        ("Your confirmation code is four eight two, nine one three.", "confirmationcodeis482913"),
        ("Friday the eighth at seven thirty in the evening", "fridaythe8that730intheevening"),
        ("That comes to $14.50.", "1450|14dollarsand50"),
        ("Please [[call]] us \x00 tomorrow.", "pleasecallustomorrow"),
    ],
)
def test_details_are_intelligible(whisper, speak, line, heard):
    assert re.search(heard, re.sub(r"\W", "", whisper.transcribe(speak(line)).lower()))


def test_a_steady_voice_repeats_itself_at_the_speed_asked(piper):
    normal = piper.synthesize("See you then.", steady=True)
    assert normal == piper.synthesize("See you then.", steady=True)
    assert len(piper.synthesize("See you then.", steady=True, speed=1.5)) < 0.9 * len(normal)
    with pytest.raises(HostlineError, match="speed"):
        PiperTTS(piper, speed=0)


@pytest.mark.parametrize("text", ["", " \n", "...", "[[]]", "\N{SLIGHTLY SMILING FACE}"])
async def test_nothing_to_say_is_no_error(piper, text):
    assert piper.synthesize(text) == b""
    assert not any((await PiperTTS(piper).synthesize(text).collect()).data)


async def test_a_session_speaks_before_the_second_clause_is_ready(held):
    async with AgentSession(tts=PiperTTS(held), vad=None, turn_handling={"turn_detection": "manual"}) as session:
        session.output.audio = speaker = Speaker()
        await session.start(Agent(instructions=""), record=False)
        speech = session.say(THREE_CLAUSES)
        await asyncio.wait_for(speaker.sounded.wait(), 20)
        assert len(held.started) < 3
        held.release.set()
        await speech
    assert len(held.started) == 3


async def test_closing_the_stream_stops_the_work(held):
    async with PiperTTS(held).synthesize(THREE_CLAUSES) as stream:
        await anext(stream)
    held.release.set()
    await asyncio.get_running_loop().shutdown_default_executor()
    assert len(held.started) < 3


async def test_a_stalled_voice_times_out(held):
    stream = PiperTTS(held).synthesize(THREE_CLAUSES, conn_options=APIConnectOptions(timeout=0.05))
    with pytest.raises(APITimeoutError):
        await stream.collect()
    held.release.set()


def test_a_voice_loads_from_a_file_or_a_folder(piper, tmp_path):
    network = tmp_path / "mine.onnx"
    network.symlink_to(locate(piper.name))
    with pytest.raises(HostlineError, match=r"\.onnx\.json"):
        PiperModel(str(network)).fetch()
    config_file(network).symlink_to(config_file(locate(piper.name)))
    assert PiperModel(str(network)).sample_rate == piper.sample_rate
    assert PiperModel(str(tmp_path)).synthesize("Hi.", steady=True) == piper.synthesize("Hi.", steady=True)
