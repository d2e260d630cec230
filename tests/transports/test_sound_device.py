import builtins
import os
import sys
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from hostline.providers.local.piper import PiperModel
from hostline.support.audio import resample
from hostline.support.errors import HostlineError
from hostline.transports import sound_device
from hostline.transports.sound_device import SoundDevice

RATE = SoundDevice.sample_rate
FRAME = RATE // 100


class FakePortAudio:
    """Stands in for the `sounddevice` module. The test turns the clock."""

    class PortAudioError(Exception):
        pass

    def __init__(self):
        self.missing = self.busy = None
        self.open = {}
        self.RawInputStream = partial(self._stream, "input")
        self.RawOutputStream = partial(self._stream, "output")

    def query_devices(self, kind):
        os.write(2, b"ALSA lib: unknown PCM\n")
        if kind == self.missing:
            raise self.PortAudioError("Error querying device -1")

    def _stream(self, kind, *_, callback, **__):
        if kind == self.busy:
            raise self.PortAudioError("Device unavailable")
        self.open[kind] = callback
        return SimpleNamespace(latency=0.03, start=lambda: None, close=lambda: self.open.pop(kind))

    def play(self):
        buffer = bytearray(2 * FRAME)
        self.open["output"](buffer, FRAME, None, None)
        return np.frombuffer(buffer, dtype=np.int16)

    def capture(self, samples):
        self.open["input"](samples.astype(np.int16).tobytes(), FRAME, None, None)


@pytest.fixture
def portaudio(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", fake := FakePortAudio())
    return fake


@pytest.fixture
async def device(portaudio):
    device = SoundDevice()
    await device.connect()
    yield device
    await device.disconnect()


@pytest.fixture(scope="module")
def speech():
    piper = PiperModel()
    text = "Thank you for calling us today. We are open every day of the week, from nine until late."
    pcm = resample(piper.synthesize(text, steady=True), piper.sample_rate, RATE)
    samples = np.frombuffer(pcm, dtype=np.int16)
    return samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)


def loudness(frames):
    return np.sqrt(np.mean(np.square(frames, dtype=float)))


async def listen(device, portaudio, frames):
    heard, microphone = [], device.audio_in()
    for frame in frames:
        portaudio.play()
        portaudio.capture(frame)
        heard.append(np.frombuffer(await anext(microphone), dtype=np.int16))
    return heard


async def test_the_speaker_is_cancelled_from_the_microphone(device, portaudio, speech):
    in_the_air, heard, microphone = [np.zeros(FRAME)] * 8, [], device.audio_in()
    for frame in speech:
        await device.audio_out(frame.tobytes())
        in_the_air.append(portaudio.play() * 0.5)
        portaudio.capture(in_the_air.pop(0))
        heard.append(np.frombuffer(await anext(microphone), dtype=np.int16))
    assert loudness(heard[100:]) < 0.05 * loudness(speech * 0.5)


async def test_a_person_is_heard_unless_muted(device, portaudio, speech):
    assert loudness(await listen(device, portaudio, speech[:200])) > 0.5 * loudness(speech[:200])
    device.muted = True
    assert loudness(await listen(device, portaudio, speech[:50])) == 0


async def test_the_speaker_plays_in_order_then_falls_silent(device, portaudio):
    ramp = np.arange(FRAME + 100, dtype=np.int16)
    await device.audio_out(ramp.tobytes())
    played = np.concatenate([portaudio.play() for _ in range(3)])
    assert np.array_equal(played, np.pad(ramp, (0, 3 * FRAME - len(ramp))))


async def test_disconnecting_ends_the_input_and_frees_the_devices(device, portaudio):
    await device.disconnect()
    assert [pcm async for pcm in device.audio_in()] == []
    assert not portaudio.open


async def test_an_unplugged_microphone_is_reported(device, monkeypatch):
    monkeypatch.setattr(sound_device, "_DEVICE_TIMEOUT_S", 0.01)
    with pytest.raises(HostlineError, match="microphone stopped"):
        await anext(device.audio_in())


async def test_a_busy_microphone_is_explained_and_frees_the_speaker(portaudio):
    portaudio.busy = "input"
    with pytest.raises(HostlineError, match="microphone would not open"):
        await SoundDevice().connect()
    assert not portaudio.open


@pytest.mark.parametrize(("kind", "name"), [("input", "microphone"), ("output", "speaker")])
def test_a_missing_device_is_named_without_driver_noise(portaudio, capfd, kind, name):
    assert SoundDevice.problem() is None
    portaudio.missing = kind
    assert f"No {name}" in SoundDevice.problem()
    assert capfd.readouterr().err == ""


async def test_missing_portaudio_is_explained(monkeypatch):
    real_import = builtins.__import__

    def without_portaudio(name, *args, **kwargs):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
        return real_import(name, *args, **kwargs)

    monkeypatch.setattr(builtins, "__import__", without_portaudio)
    with pytest.raises(HostlineError, match="libportaudio2"):
        await SoundDevice().connect()
