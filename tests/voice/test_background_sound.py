import asyncio

import numpy as np
import pytest
import soundfile

from hostline import App, BaseAgent, Reply, tool
from tests.spoken import Phone, now

pytestmark = pytest.mark.virtual_time

TONE_HZ = 3100


def write_tone(path):
    soundfile.write(path, 0.9 * np.sin(2 * np.pi * TONE_HZ * np.arange(44_100) / 44_100), 44_100)
    return path


def tone_level(pcm, rate=16_000):
    samples = np.frombuffer(pcm, np.int16)
    spectrum, hz = np.abs(np.fft.rfft(samples)), np.fft.rfftfreq(len(samples), 1 / rate)
    return np.sqrt(np.sum(spectrum[np.abs(hz - TONE_HZ) < 15] ** 2)) * 2 / len(samples)


def played(phone, since, until):
    return b"".join(pcm for at, pcm in phone.played if since <= at < until)


def lobby(sound):
    @tool(examples=["put me through to the office"])
    async def put_through() -> Reply:
        return Reply(line="This is the office.", handoff="office")

    class Lobby(BaseAgent):
        name = "lobby"
        toolbox = (put_through,)

        def ambience(self):
            return sound

    class Office(BaseAgent):
        name = "office"

    return App(agents=[Lobby, Office])


@pytest.mark.parametrize("suffix", [".wav", ".ogg", ".mp3"])
async def test_ambience_runs_under_an_agent_and_stops_with_it(open_manager, tmp_path, suffix):
    phone = await Phone().reach(await open_manager(lobby(write_tone(tmp_path / f"room{suffix}"))))
    quiet_at = now()
    await phone.say(3.0)
    assert 300 < tone_level(played(phone, 0.5, 2.5)) < 600 and 300 < tone_level(played(phone, quiet_at, now())) < 600
    assert "how can i help" in phone.heard(0, quiet_at).lower()
    await phone.session.send_text("put me through to the office")
    handed_at = now()
    await phone.say(2.0)
    assert not played(phone, handed_at + 0.3, now())


async def test_a_file_that_is_not_audio_is_reported_and_the_call_goes_on(open_manager, tmp_path):
    (tmp_path / "room.mp3").write_text("not audio")
    phone = await Phone().reach(await open_manager(lobby(tmp_path / "room.mp3")))
    assert phone.session.metrics.error_count == 1 and "how can i help" in phone.heard().lower()


@pytest.mark.parametrize(("setting", "seconds", "expected"), [("on", 8, True), ("on", 0.5, False), ("off", 8, False)])
async def test_a_thinking_sound_fills_a_slow_tool(open_manager, setting, seconds, expected):
    finished_at = None

    @tool(examples=["run the report"])
    async def run_report() -> Reply:
        nonlocal finished_at
        await asyncio.sleep(seconds)
        finished_at = now()
        return Reply(line="Done.")

    phone = await Phone().reach(await open_manager(App(tools=[run_report]), thinking_sound=setting))
    await phone.session.send_text("run the report")
    assert bool(phone.sound_times(finished_at - min(seconds, 3), finished_at, above=100)) == expected
    done_at = now()
    await phone.say(2.0)
    assert not played(phone, done_at + 0.1, now())
