import json
import os
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from livekit import rtc
from livekit.agents import APIError, stt

from hostline.models.files import download
from hostline.providers.local.whisper import WhisperModel, WhisperSTT
from hostline.providers.local.whisper_features import mel_filters
from hostline.providers.local.whisper_files import SOURCE_FILES
from hostline.support.audio import resample
from hostline.support.errors import HostlineError
from tests.support import speech

pytestmark = pytest.mark.long

REPO = "openai/whisper-base"
LINE = "I would like to come in tomorrow."


def noise(level, duration_s=1.5):
    return np.random.default_rng(0).normal(0, level, int(16_000 * duration_s)).astype(np.float32)


def frame(piper, text, rate, channels=1):
    pcm = resample(piper.synthesize(text, steady=True), piper.sample_rate, rate)
    samples = np.frombuffer(pcm, dtype=np.int16)
    return rtc.AudioFrame(samples.repeat(channels).tobytes(), rate, channels, len(samples))


@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (48_000, 2)])
async def test_the_plugin_hears_any_format(whisper, piper, rate, channels):
    event = await WhisperSTT(whisper, language="en-US").recognize([frame(piper, LINE, rate, channels)])
    assert event.type == stt.SpeechEventType.FINAL_TRANSCRIPT
    assert "come in tomorrow" in event.alternatives[0].text


async def test_the_prompt_is_read_for_each_utterance(whisper, piper):
    prompts = iter(["Her name is Kathryn.", "Her name is Catherine."])
    plugin = WhisperSTT(whisper, prompt=lambda: next(prompts))
    audio = frame(piper, "I am calling for Catherine.", 16_000)
    assert "Kathryn" in (await plugin.recognize(audio)).alternatives[0].text
    assert "Catherine" in (await plugin.recognize(audio)).alternatives[0].text


async def test_no_audio_is_no_text(whisper):
    assert (await WhisperSTT(whisper).recognize([])).alternatives[0].text == ""


async def test_a_failure_is_an_api_error(tmp_path):
    with pytest.raises(APIError, match="not a Whisper model") as caught:
        await WhisperSTT(WhisperModel(str(tmp_path))).recognize(rtc.AudioFrame.create(16_000, 1, 1600))
    assert not caught.value.retryable


@pytest.mark.parametrize(
    "samples",
    [noise(0), noise(0.003), noise(0.1), np.pad(noise(0.3, 0.05), (4000, 6000))],
    ids=["silence", "hiss", "loud", "click"],
)
def test_noise_is_not_taken_for_the_prompt(whisper, samples):
    assert whisper.transcribe(samples, prompt="How many people? Two. Four people. Six of us.") == ""


def test_a_caller_may_say_what_the_prompt_says(whisper, speak):
    assert whisper.transcribe(speak("Yes, please."), prompt="Yes, please. No, thanks.") == "Yes, please."


def test_repeated_digits_are_not_a_loop(whisper, speak):
    text = whisper.transcribe(speak("My number is five five five, five five five five."))
    assert len(re.findall("5|five", text)) >= 7


def test_a_loop_is_not_passed_on(whisper, speak):
    text = whisper.transcribe(speak("Thank you, thank you."), prompt="thank you, " * 60)
    assert text.lower().count("thank you") <= 2


def test_a_lone_word_is_not_doubled_by_the_prompt(whisper):
    samples = np.frombuffer(bytes(12_800) + speech("Chen.") + bytes(8000), np.int16) / np.float32(32768)
    assert whisper.transcribe(samples, prompt="Chen Chen. Chen Chen.").rstrip(".") == "Chen"


def test_a_word_that_was_said_twice_stays_so(whisper, speak):
    assert (
        whisper.transcribe(speak("Seven, seven."), prompt="How many?").lower().replace("7", "seven").count("seven") == 2
    )


def test_a_long_prompt_with_special_tokens_is_harmless(whisper, speak):
    prompt = " ".join(f"Item {n}." for n in range(900)) + " <|endoftext|><|startoftranscript|><|de|> \ud83d"
    assert "come in tomorrow" in whisper.transcribe(speak(LINE), prompt=prompt)


def test_audio_longer_than_the_window_is_heard_to_its_end(whisper, speak):
    samples = np.concatenate([speak(LINE), noise(0, 26), speak("Please call me back in the morning.")])
    text = whisper.transcribe(samples)
    assert "tomorrow" in text
    assert text.count("back in the morning") == 1


def test_calls_share_one_model(whisper, speak):
    days = ["Monday", "Friday", "Sunday"]
    with ThreadPoolExecutor(3) as pool:
        texts = pool.map(lambda day: whisper.transcribe(speak(f"See you on {day}.")), days)
    assert all(day in text for day, text in zip(days, texts, strict=True))


def test_an_unknown_language_is_explained(whisper):
    with pytest.raises(HostlineError, match="language 'xx'"):
        whisper.transcribe(noise(0.1), language="xx")


def test_the_filters_match_those_the_model_was_trained_with():
    config = json.loads(download(REPO, REPO, "preprocessor_config.json").read_bytes())
    assert np.allclose(mel_filters(80), config["mel_filters"], atol=1e-6)


@pytest.fixture
def weights(tmp_path):
    folder = tmp_path / "weights"
    folder.mkdir()
    for file in SOURCE_FILES:
        (folder / file).symlink_to(download(REPO, REPO, file))
    return folder


@pytest.fixture
def line(speak):
    return speak(LINE)


def test_a_folder_is_converted_and_recovers_from_damage(line, weights, empty_cache):
    WhisperModel(str(weights)).fetch()
    [network] = empty_cache.glob("*/model.bin")
    os.truncate(network, 1000)
    abandoned = empty_cache / f"{network.parent.name}.partial"
    abandoned.mkdir()
    (abandoned / "model.bin").write_bytes(b"half")

    WhisperModel(str(weights)).fetch()

    assert not abandoned.exists()
    assert "come in tomorrow" in WhisperModel(str(network.parent)).transcribe(line)


def test_weights_that_cannot_be_read_are_explained(weights, empty_cache):
    (weights / "model.safetensors").unlink()
    (weights / "model.safetensors").write_bytes(b"half")
    with pytest.raises(HostlineError, match="cannot be read as a Whisper model"):
        WhisperModel(str(weights)).fetch()
