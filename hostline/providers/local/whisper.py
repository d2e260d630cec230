"""Whisper speech recognition, as a model and as a LiveKit plugin."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from livekit import rtc
from livekit.agents import NOT_GIVEN, APIConnectOptions, LanguageCode, NotGivenOr, stt, utils
from numpy.typing import NDArray

from hostline.models.loading import LocalModel
from hostline.providers.local.failures import run_in_thread
from hostline.providers.local.whisper_decoder import Decoder, Fit, Heard
from hostline.providers.local.whisper_features import SAMPLE_RATE, pieces
from hostline.providers.local.whisper_files import locate
from hostline.support.audio import resample

DEFAULT = "base"


# Sample answers help with a lone number, but sample times, phone numbers and spellings leak into the transcript.
# The numbers are out of order so that Whisper does not count on, and "um" and "no" are there to stay themselves.
LEAD_INS = {
    "date": (
        "We are open January, February, March, April, May, June, July, August, September, October, November, December, "
        "on Monday, Tuesday, Wednesday, Thursday, Friday, Saturday and Sunday. What day would you like?"
    ),
    "time": "What time?",
    "count": (
        "Um. No. Yes. Uh. How many people? Seven. Zero. Three. Nine. One. Six. Eight. Five. Two. Four. Ten. Twelve."
    ),
    "name": "How is that spelled? What name is it under?",
    "phone": "What is your phone number?",
    "yes or no": "Is that right?",
    "anything else": "Is there anything else?",
    "overlap": "Mm-hmm. Uh-huh. Yeah. Okay. No, wait. Sure. I see. Stop. Got it. Right. Sorry? Yes.",
}


def listening_prompt(expected: str, vocabulary: list[str]) -> str:
    # The app's words draw a number or a name away from what was said, and take time to read.
    words = f"{', '.join(vocabulary)}." if vocabulary and expected not in ("count", "name", "phone", "digits") else ""
    return f"{words} {LEAD_INS.get(expected, '')}".strip()


class WhisperModel(LocalModel[Decoder]):
    """`name` is a size, a hub repository, or a folder of Hugging Face or CTranslate2 weights."""

    def __init__(self, name: str = DEFAULT) -> None:
        super().__init__(name)

    def transcribe(self, samples: NDArray[np.float32], *, prompt: str = "", language: str = "en") -> str:
        """Return the words in 16 kHz mono audio, or "" for silence and noise.

        Whisper reads `prompt` as what was said just before, and leans to its words and spelling.
        """
        return self.hear(samples, prompt=prompt, language=language, fit=None).text

    def hear(self, samples: NDArray[np.float32], *, prompt: str, language: str, fit: Fit | None) -> Heard:
        decoder = self._loaded()
        heard = [decoder.hear(piece, prompt, language, fit) for piece in pieces(samples)]
        return Heard(" ".join(each.text for each in heard if each.text), min(each.confidence for each in heard))

    def _locate(self) -> Path:
        return locate(self.name)

    def _open(self, path: Path) -> Decoder:
        return Decoder(path)


class WhisperSTT(stt.STT[None]):
    """Recognises whole utterances, so a session needs a VAD. `prompt` and `fit` are read for each one."""

    def __init__(
        self,
        model: WhisperModel,
        *,
        language: str = "en",
        prompt: Callable[[], str] = lambda: "",
        fit: Callable[[], Fit | None] = lambda: None,
    ) -> None:
        super().__init__(capabilities=stt.STTCapabilities(streaming=False, interim_results=False))
        self._whisper = model
        self._language = language
        self._prompt = prompt
        self._fit = fit

    @property
    def model(self) -> str:
        return self._whisper.name

    @property
    def provider(self) -> str:
        return "whisper"

    async def _recognize_impl(
        self,
        buffer: utils.AudioBuffer,
        *,
        language: NotGivenOr[str] = NOT_GIVEN,
        conn_options: APIConnectOptions,
    ) -> stt.SpeechEvent:
        spoken = language if utils.is_given(language) else self._language
        work = partial(self._transcribe, buffer, self._prompt(), spoken, self._fit())
        # A first download has no deadline, and a long utterance gets longer.
        await run_in_thread("Whisper", self._whisper.load)
        timeout_s = conn_options.timeout + utils.audio.calculate_audio_duration(buffer)
        heard = await run_in_thread("Whisper", work, timeout_s=timeout_s)
        return stt.SpeechEvent(
            type=stt.SpeechEventType.FINAL_TRANSCRIPT,
            request_id=utils.shortuuid(),
            alternatives=[stt.SpeechData(language=LanguageCode(spoken), text=heard.text, confidence=heard.confidence)],
        )

    def _transcribe(self, buffer: utils.AudioBuffer, prompt: str, language: str, fit: Fit | None) -> Heard:
        if isinstance(buffer, list) and not buffer:
            return Heard()
        frame = rtc.combine_audio_frames(buffer)
        channels = np.frombuffer(frame.data, dtype=np.int16).reshape(-1, frame.num_channels)
        pcm = resample(channels.mean(axis=1).astype(np.int16).tobytes(), frame.sample_rate, SAMPLE_RATE)
        samples = np.frombuffer(pcm, dtype=np.int16).astype(np.float32) / np.float32(32768)
        return self._whisper.hear(samples, prompt=prompt, language=language, fit=fit)
