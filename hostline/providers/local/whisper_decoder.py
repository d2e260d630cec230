"""Whisper decoding, and the checks that keep its inventions out of a transcript."""

import math
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hostline.providers.local.whisper_features import MAX_WINDOW_S, SAMPLE_RATE, log_mel, mel_filters
from hostline.providers.local.whisper_voicing import has_clear_vowel
from hostline.support.errors import HostlineError

# Whisper was trained on 30 s windows. Shorter ones are several times faster, but below these it loops.
_WINDOW_S = 10
_TINY_WINDOW_S = 20
_TINY_WIDTH = 384

_MAX_PROMPT_TOKENS = 160
_MAX_TOKENS = 224
_DOUBTFUL_SPEECH = 0.5
_NO_SPEECH = 0.85
_SURE_LOG_PROBABILITY = -0.9
_PLAIN_LOG_PROBABILITY = -0.5
_SILENT_PEAK = 0.001
_MIN_SAMPLES = SAMPLE_RATE // 10
_SHORT_S = 2.5
_BEAMS = 5
_FITTING_IS_WORTH = 0.5

Fit = Callable[[str], float]
"""How well a text answers what was asked, from 0 to 1. Below 1, a wider search looks for one that does better."""


class Heard(NamedTuple):
    text: str = ""
    confidence: float = 1
    """The mean probability of its tokens or, if that is less, the chance that it was speech at all."""


@dataclass(frozen=True)
class _Guess:
    text: str
    log_probability: float
    runaway: bool

    @property
    def may_be_loop(self) -> bool:
        """People repeat themselves too, so a phrase said twice earns a second look, not rejection."""
        return self.runaway or bool(re.search(r"\b(\w+(?: \w+)+) \1\b", " ".join(self.words)))

    @property
    def is_one_word_twice(self) -> bool:
        return len(self.words) == 2 and self.words[0] == self.words[1]

    @property
    def words(self) -> list[str]:
        return re.findall(r"\w+", self.text.lower())


class Decoder:
    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        # On shared cores, a second thread for one pass slows it. The workers share the weights, and run a pass each.
        self._network = ctranslate2.models.Whisper(
            str(folder), compute_type="int8", intra_threads=1, inter_threads=min(4, os.cpu_count() or 1)
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._first_special = self._token("endoftext")
        self._filters = mel_filters(self._network.n_mels)
        encoded = self._encode(np.zeros(_MIN_SAMPLES, dtype=np.float32), window_s=1)
        self._network.generate(encoded, [self._task("en")], beam_size=1, max_length=8)
        self._window_s = _TINY_WINDOW_S if encoded.shape[-1] <= _TINY_WIDTH else _WINDOW_S

    def transcribe(self, samples: NDArray[np.float32], prompt: str, language: str) -> str:
        """Return the words in audio that fits one window, or "" if there are none to trust."""
        return self.hear(samples, prompt, language).text

    def hear(self, samples: NDArray[np.float32], prompt: str, language: str, fit: Fit | None = None) -> Heard:
        task = self._task(language)
        if len(samples) < _MIN_SAMPLES or np.ptp(samples) < 2 * _SILENT_PEAK:
            return Heard()
        duration_s = len(samples) / SAMPLE_RATE
        encoded = self._encode(samples, min(MAX_WINDOW_S, max(self._window_s, math.ceil(duration_s + 1))))
        context, is_voiced = self._context(prompt), has_clear_vowel(samples)
        # Judged without the prompt: with one, Whisper takes noise for speech and recites the prompt.
        unprompted_start = cache(partial(self._start, encoded, task, limit=1))
        if duration_s < _SHORT_S:
            unprompted_start()  # It will be needed, and runs beside the guess.

        def no_speech() -> float:
            return float(unprompted_start().result().no_speech_prob)

        if not (is_voiced or self._is_speech(encoded, task, duration_s, no_speech(), is_voiced=False)):
            return Heard()
        guess = self._guess(encoded, context + task, duration_s)
        # A voice whose words are plain needs no check. That saves a pass, and a lone word in noise often fails it.
        is_plain = guess.log_probability > _PLAIN_LOG_PROBABILITY and not guess.may_be_loop
        if is_voiced and not (is_plain or self._is_speech(encoded, task, duration_s, no_speech(), is_voiced=True)):
            return Heard()
        # A loop usually comes from the prompt, and failing that from the short window.
        if guess.may_be_loop and context:
            guess = self._guess(encoded, task, duration_s)
        elif guess.is_one_word_twice and context:
            unprompted = self._guess(encoded, task, duration_s)
            guess = unprompted if unprompted.words == guess.words[:1] else guess
        if guess.may_be_loop:
            guess = self._guess(self._encode(samples, MAX_WINDOW_S), task, duration_s)
        elif fit and guess.text and fit(guess.text) < 1:
            guesses = (guess, *self._guesses(encoded, context + task, duration_s, _BEAMS))
            guess = max(
                (each for each in guesses if each is guess or (each.text and not each.may_be_loop)),
                key=lambda each: each.log_probability + _FITTING_IS_WORTH * fit(each.text),
            )
        if guess.runaway:
            return Heard()
        # A prompt makes Whisper sure of the short answer that it expects, so that is checked without one.
        return Heard(guess.text, min(math.exp(guess.log_probability), 1 - no_speech() if duration_s < _SHORT_S else 1))

    def _is_speech(
        self, encoded: Any, task: list[int], duration_s: float, no_speech: float, *, is_voiced: bool
    ) -> bool:
        if not _DOUBTFUL_SPEECH < no_speech < _NO_SPEECH:
            return no_speech < _NO_SPEECH
        # Spelled names and digits score here, as babble does, but Whisper is far surer of their words.
        guess = self._guess(encoded, task, duration_s)
        bar = _SURE_LOG_PROBABILITY if is_voiced else _PLAIN_LOG_PROBABILITY
        return guess.log_probability > bar and not guess.runaway

    def _encode(self, samples: NDArray[np.float32], window_s: int) -> Any:
        from ctranslate2 import StorageView

        features = log_mel(samples, self._filters, window_s)[np.newaxis]
        return self._network.encode(StorageView.from_array(features))

    def _guess(self, encoded: Any, start: list[int], duration_s: float) -> _Guess:
        return self._guesses(encoded, start, duration_s, 1)[0]

    def _guesses(self, encoded: Any, start: list[int], duration_s: float, count: int) -> list[_Guess]:
        # Repeated digits are real, so a loop is told by its length: more than anyone says in the time.
        limit = min(_MAX_TOKENS, 12 + math.ceil(10 * duration_s))
        result = self._start(encoded, start, limit, count).result()
        texts = self._tokenizer.decode_batch(
            [[t for t in ids if t < self._first_special] for ids in result.sequences_ids]
        )
        return [
            _Guess(_spoken(text), score, runaway=len(ids) >= limit)
            for text, score, ids in zip(texts, result.scores, result.sequences_ids, strict=True)
        ]

    def _start(self, encoded: Any, start: list[int], limit: int, beams: int = 1) -> Any:
        # CTranslate2 counts the prompt in max_length, and also generates no more than half of it.
        max_length = max(2 * limit, len(start) + limit)
        return self._network.generate(
            encoded,
            [start],
            beam_size=beams,
            num_hypotheses=beams,
            max_length=max_length,
            return_scores=True,
            return_no_speech_prob=True,
            asynchronous=True,
        )[0]

    def _context(self, prompt: str) -> list[int]:
        # The end is kept, as it is what Whisper weighs most.
        plain = prompt[-8 * _MAX_PROMPT_TOKENS :].encode(errors="ignore").decode()
        plain = " ".join(re.sub(r"<\|[^|]*\|>", " ", plain).split())
        if not plain:
            return []
        ids = self._tokenizer.encode(f" {plain}", add_special_tokens=False).ids
        words = [token for token in ids if token < self._first_special]
        return [self._token("startofprev"), *words[-_MAX_PROMPT_TOKENS:]]

    def _task(self, language: str) -> list[int]:
        code = re.split("[-_]", language.lower())[0]
        if code == "en" and not self._network.is_multilingual:
            return [self._token("startoftranscript"), self._token("notimestamps")]
        known = len(code) <= 3 and self._tokenizer.token_to_id(f"<|{code}|>") is not None
        if not (known and self._network.is_multilingual):
            raise HostlineError(f"This Whisper model does not know the language {language!r}. Use a code such as en.")
        return [self._token(name) for name in ("startoftranscript", code, "transcribe", "notimestamps")]

    def _token(self, name: str) -> int:
        token = self._tokenizer.token_to_id(f"<|{name}|>")
        if token is None:
            raise ValueError(f"its tokenizer has no <|{name}|>")
        return int(token)


def _spoken(text: str) -> str:
    """Drop captions such as [MUSIC], and punctuation that stands alone."""
    text = " ".join(re.sub(r"\[[^\]]*\]|\([^)\d]*\)|\*[^*]*\*", " ", text).split())
    return text if any(map(str.isalnum, text)) else ""
