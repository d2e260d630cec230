"""Records what local Whisper makes of the corpus's dishes and names, spoken by Piper over a noisy phone line.

    uv run python bench/mishear.py

Rewrites the corpus's values/misheard.tsv, whose lines are kind, written and heard. A value is left out if it was
heard right apart from case, accents and punctuation, or if the sentence around it was lost.
"""

import random
import re
import sys
import tomllib
import unicodedata
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent))

from bench.degrade import PHONE_RATE, over_the_phone
from hostline.providers.local.piper import PiperModel
from hostline.providers.local.whisper import WhisperModel
from hostline.support.audio import resample

VALUES = Path(__file__).parent.parent / "restaurant/understanding/corpus/values"
VOICES = ("en_US-john-medium", "en_US-ljspeech-medium")
SEED, DISHES, NAMES = 1, 300, 200
RATE = 16_000
OPENINGS = {"dish": "I would like the", "name": "My name is"}
CLOSING = "thank you"


def sample(rng):
    menus = tomllib.loads((VALUES / "menus.toml").read_text(encoding="utf-8"))
    dishes = sorted({dish for menu in menus.values() for group in menu["dishes"].values() for dish in group})
    firsts, lasts = (
        rng.sample((VALUES / f"{part}-names.txt").read_text(encoding="utf-8").splitlines(), NAMES)
        for part in ("first", "last")
    )
    names = [("name", f"{first} {last}") for first, last in zip(firsts, lasts, strict=True)]
    return [("dish", dish) for dish in rng.sample(dishes, DISHES)] + names


def say(voice, text):
    return resample(voice.synthesize(text, steady=True), voice.sample_rate, RATE)


def babble(voices, values):
    """Many people talking at once, backwards so that Whisper finds no words in it."""
    talk = [np.frombuffer(say(voices[i % len(voices)], text), np.int16) for i, (_, text) in enumerate(values)]
    return np.mean([np.resize(each[::-1], 10 * RATE) for each in talk], axis=0).astype(np.int16).tobytes()


def without_carrier(kind, text):
    found = re.fullmatch(rf"{OPENINGS[kind]}\W+(\w.*?)\W+{CLOSING}\W*", text.strip(), re.IGNORECASE)
    return found and " ".join(found[1].split())


def plain(text):
    letters = unicodedata.normalize("NFKD", text.casefold().replace("&", " and "))
    return re.findall(r"\w+", re.sub(r"[\u0300-\u036f']", "", letters))


def main():
    values = sample(random.Random(SEED))
    voices, whisper = [PiperModel(name) for name in VOICES], WhisperModel()
    noise = babble(voices, values[:12])
    lines, lost = [], 0
    for i, (kind, written) in enumerate(values):
        spoken = say(voices[i % len(voices)], f"{OPENINGS[kind]} {written}, {CLOSING}.")
        lead_in = bytes(2 * RATE // 4)
        pcm = resample(over_the_phone(lead_in + spoken, RATE, noise, SEED + i), PHONE_RATE, RATE)
        heard = without_carrier(kind, whisper.transcribe(np.frombuffer(pcm, np.int16).astype(np.float32) / 32768))
        if not heard:
            lost += 1
        elif plain(heard) != plain(written):
            lines.append(f"{kind}\t{written}\t{heard}\n")
    (VALUES / "misheard.tsv").write_text("".join(sorted(lines)), encoding="utf-8")
    print(f"Of {len(values)} values, {len(lines)} were misheard and {lost} lost the sentence around them.")


if __name__ == "__main__":
    main()
