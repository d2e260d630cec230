import tracemalloc

import numpy as np
import pytest
import soundfile

from hostline.support.audio import Converter, StereoRecorder, read_audio, resample
from hostline.support.errors import HostlineError


def tone(hertz, rate):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(rate) / rate)


def pcm(samples):
    return (samples * 32767).astype(np.int16).tobytes()


def samples(data):
    return np.frombuffer(data, dtype=np.int16) / 32767


def level(value, count):
    return np.full(count, value, dtype=np.int16).tobytes()


@pytest.mark.parametrize(("source", "target"), [(22_050, 16_000), (8000, 48_000), (16_000, 16_000)])
def test_resampling_keeps_length_pitch_and_timing(source, target):
    result = samples(resample(pcm(tone(440, source)), source, target))
    assert len(result) == target
    assert np.allclose(result[200:-200], tone(440, target)[200:-200], atol=0.01)


@pytest.mark.parametrize(("source", "target"), [(8000, 16_000), (48_000, 16_000), (24_000, 8000), (22_050, 24_000)])
def test_a_stream_is_hardly_held_back_and_equals_the_whole_clip(source, target):
    sound, converter, converted = pcm(tone(440, source)), Converter(source, target), b""
    for end in range(321, len(sound) + 321, 321):
        converted += converter.push(sound[end - 321 : end])
        assert min(end, len(sound)) / 2 / source - len(converted) / 2 / target < 0.01
    assert converted + converter.flush() == resample(sound, source, target)
    assert converter.flush() == b""


def test_resampled_silence_is_silent():
    assert resample(bytes(16_000), 8000, 16_000) == bytes(32_000)


def test_resampling_does_not_alias():
    assert np.abs(samples(resample(pcm(tone(6000, 48_000)), 48_000, 8000))[200:-200]).max() < 0.01


@pytest.mark.parametrize(("size", "expected"), [(0, 0), (1, 0), (5, 8)])
def test_resampling_scraps(size, expected):
    assert len(resample(bytes(size), 8000, 16_000)) == expected


@pytest.mark.parametrize(
    ("name", "subtype"), [("a.wav", "PCM_U8"), ("a.wav", "FLOAT"), ("a.wav", "ULAW"), ("a.flac", "PCM_24")]
)
def test_any_file_is_read_as_mono(tmp_path, name, subtype):
    soundfile.write(tmp_path / name, np.column_stack([tone(440, 44_100), np.zeros(44_100)]), 44_100, subtype)
    result = samples(read_audio(tmp_path / name, 16_000))
    assert np.allclose(result[200:-200], tone(440, 16_000)[200:-200] / 2, atol=0.02)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "no audio file"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: soundfile.write(path, np.zeros(0), 8000), "is empty"),
        (lambda path: path.mkdir(), "folder"),
        (lambda path: path.write_text("Not a recording at all."), "not audio"),
        (lambda path: soundfile.write(path, np.zeros(60_100), 100), "longer than 10 minutes"),
    ],
)
def test_an_unusable_file_is_explained(tmp_path, make, message):
    make(tmp_path / "a.wav")
    with pytest.raises(HostlineError, match=message):
        read_audio(tmp_path / "a.wav", 16_000)


def test_chunks_land_on_their_side_at_their_time(tmp_path):
    recorder = StereoRecorder(tmp_path / "call.wav", 1000)
    recorder.add("caller", level(1, 100), at_s=0)
    recorder.add("agent", level(4, 100), at_s=0.05)
    recorder.add("caller", level(2, 100), at_s=0.16)  # Late, but only by jitter.
    recorder.add("agent", level(5, 100), at_s=0.06)  # Ahead of the clock.
    recorder.add("caller", level(3, 100), at_s=0.5)
    recorder.close()
    recorder.close()

    audio, rate = soundfile.read(tmp_path / "call.wav", dtype="int16")
    assert rate == 1000
    assert audio[:, 0].tolist() == [1] * 100 + [2] * 100 + [0] * 300 + [3] * 100
    assert audio[:, 1].tolist() == [0] * 50 + [4] * 100 + [5] * 100 + [0] * 350
    assert [path.name for path in tmp_path.iterdir()] == ["call.wav"]


def test_an_old_recording_survives_until_there_is_a_new_one(tmp_path):
    path = tmp_path / "call.wav"
    path.write_text("old")
    StereoRecorder(path, 8000).close()
    recorder = StereoRecorder(path, 8000)
    recorder.add("agent", level(1, 80), at_s=0)
    assert path.read_text() == "old"
    recorder.close()
    assert soundfile.info(path).frames == 80


@pytest.mark.parametrize("name", ["", "missing/call.wav", "x" * 300])
def test_a_path_that_cannot_be_written_fails_before_the_call(tmp_path, name):
    with pytest.raises(HostlineError, match="Cannot record to"):
        StereoRecorder(tmp_path / name, 8000)


def test_a_long_call_takes_little_memory(tmp_path):
    recorder = StereoRecorder(tmp_path / "call.wav", 8000)
    tracemalloc.start()
    try:
        for second in range(600):
            recorder.add("caller", level(1, 8000), at_s=second)
        recorder.close()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert soundfile.info(tmp_path / "call.wav").duration == 600
    assert peak < 4_000_000
