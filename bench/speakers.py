"""Synthetic callers: nine voices, each at many speeds and pitches, who pause between clauses."""

import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from bench.calls.words import SMALL
from bench.kept_audio import kept, piper
from hostline import HostlineError
from hostline.language import speakable
from hostline.providers.local.piper import ends_sentence
from hostline.support.audio import read_audio, resample

RATE = 16_000
# Changes are chosen on the first set, and the second only measures.
VOICES = {
    "tuned": ("en_US-john-medium", "flite:slt", "en_US-ljspeech-medium", "flite:awb"),
    "unseen": ("en_US-kristin-medium", "flite:rms", "en_US-norman-medium", "flite:kal16", "en_GB-cori-high"),
}
SPEEDS, PITCHES = (0.85, 1.15), (0.92, 1.08)
CLAUSE_PAUSE_S, SENTENCE_PAUSE_S = (0.1, 0.4), (0.25, 0.6)
PEAK, QUIET_BELOW_PEAK_DB = 0.6, 40


@dataclass(frozen=True)
class Speaker:
    voice: str
    speed: float = 1
    pitch: float = 1

    @classmethod
    def of(cls, voices, key):
        """Always the same one for the same key."""
        chance = Random(key)
        return cls(chance.choice(voices), round(chance.uniform(*SPEEDS), 2), round(chance.uniform(*PITCHES), 2))

    def say(self, text):
        """From the first sound to the last. Kept between runs."""
        return kept(f"{self} {text}", lambda: self._clauses(text))

    def _clauses(self, text):
        chance, pcm = Random(text), b""
        for clause in filter(None, re.split(r"(?<=[,.?!])\s+", speakable(_as_spoken(text)))):
            pause_s = chance.uniform(*(SENTENCE_PAUSE_S if ends_sentence(clause) else CLAUSE_PAUSE_S))
            pcm += self._clause(clause) + bytes(2 * round(pause_s * RATE))
        return _trimmed(pcm)

    def _clause(self, text):
        # Played faster, a voice is higher, so it is first made slower by as much.
        stretch = self.pitch / self.speed
        if self.voice.startswith("flite:"):
            pcm = _flite(self.voice.removeprefix("flite:"), text, stretch)
        else:
            model = piper(self.voice)
            pcm = resample(model.synthesize(text, speed=1 / stretch, steady=True), model.sample_rate, RATE)
        samples = np.frombuffer(_trimmed(resample(pcm, round(RATE * self.pitch), RATE)), np.int16).astype(float)
        return (samples * PEAK * 32767 / np.abs(samples).max(initial=1)).astype(np.int16).tobytes()


def _flite(voice, text, stretch):
    if not shutil.which("flite"):
        raise HostlineError("Some of the voices need the flite program. Debian's package of that name has it.")
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        options = ["-voice", voice, "--setf", f"duration_stretch={stretch}", "-t", text, "-o", file.name]
        subprocess.run(["flite", *options], check=True)
        return read_audio(Path(file.name), RATE)


def _trimmed(pcm):
    loudness = np.abs(np.frombuffer(pcm, np.int16).astype(float))
    loud = np.flatnonzero(loudness > loudness.max(initial=0) / 10 ** (QUIET_BELOW_PEAK_DB / 20))
    return pcm[2 * loud[0] : 2 * loud[-1] + 2] if len(loud) else b""


def _as_spoken(text):
    """A voice would read a code or a phone number as hundreds and thousands, and a spelled A as the word."""

    def digit_by_digit(match):
        return ", ".join(" ".join(SMALL[int(digit)] for digit in group) for group in re.findall(r"\d+", match[0]))

    text = re.sub(r"\b[A-Z](?:[ -][A-Z]\b)+", lambda match: "-".join(match[0][::2]), text)
    return re.sub(r"\d(?:[ -]?\d){5,}", digit_by_digit, text)
