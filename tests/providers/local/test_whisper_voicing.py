import numpy as np
import pytest

from hostline.language import parse_count
from hostline.providers.local.whisper import listening_prompt
from hostline.providers.local.whisper_voicing import has_clear_vowel
from tests.support import speech

MARGINS = (6400, 3200)


def hiss(level, length):
    return np.random.default_rng(0).normal(0, level, length).astype(np.float32)


def in_noise(samples):
    padded = np.pad(samples, MARGINS)
    return padded + hiss(samples.std() / 6, len(padded))


def test_a_word_in_noise_has_a_vowel(speak):
    assert has_clear_vowel(in_noise(speak("Nine.")))


@pytest.mark.parametrize(
    "samples",
    [hiss(0, 16_000), hiss(0.1, 100), in_noise(hiss(0.3, 4000)), np.sin(np.arange(16_000, dtype=np.float32) / 20)],
    ids=["silence", "too short", "cough", "steady hum"],
)
def test_other_sounds_have_none(samples):
    assert not has_clear_vowel(samples)


@pytest.mark.parametrize(
    ("said", "count"), [("Five.", 5), ("Nine.", 9), ("Fifteen.", 15), ("Um.", None), ("No.", None)]
)
def test_asked_how_many_only_a_number_is_heard_as_one(whisper, said, count):
    samples = np.frombuffer(speech(said), np.int16) / np.float32(32768)
    text = whisper.transcribe(in_noise(samples), prompt=listening_prompt("count", ["Tiramisu"]))
    assert text
    assert parse_count(text) == count
