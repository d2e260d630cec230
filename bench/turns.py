"""Interruptions, backchannels, dictated phone numbers and noise at a read-back, on whole calls with the local models.

uv run python -m bench.turns DATA [--trials 40] [--seed 1] [--only interruptions|backchannels|numbers|noise]
    [--vad silero|bundled] [--virtual-clock]
"""

import argparse
import asyncio
import json
import random
import statistics
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from bench.degrade import PHONE_RATE, Room, speech_power
from hostline import SessionManager, Settings, load_app
from hostline.language import say_digits
from hostline.providers.local.piper import PiperModel
from hostline.support.audio import read_audio, resample
from tests.spoken import Phone, cough, hum, now, trimmed
from tests.steady_models import steady_models
from tests.support import EVERY_DETAIL, NOW
from tests.virtual_time import VirtualTimeLoop

SPEECH_RMS = 2500
VOICES = ("en_US-john-medium", "en_US-ljspeech-medium", "en_GB-cori-high")
OBJECTIONS = ("No, wait.", "Sorry, that's wrong.", "Actually, make it six people.", "Hold on a second.", "Stop.")
NODS = ("Uh-huh.", "Yeah.", "Okay.", "Right.", "Sure.", "I see.", "Yes.", "Got it.")
NO_PHONE_YET = "A table for four on Friday at seven thirty, my name is Maria Lopez"
PERCEPTIBLE = 100
NOISES_IN_A_CALL = 25


class Trial:
    def __init__(self, data: Path, noisy: bool, seed: int) -> None:
        self.random = random.Random(seed)
        self.rate = PHONE_RATE if noisy else 16_000
        self._data = data
        self.noise = read_audio(data / rows(data, "noise")[0]["audio"], self.rate)
        self.phone = (
            Phone(self.rate, Room(self.noise, SPEECH_RMS**2, seed).over_the_phone) if noisy else Phone(self.rate)
        )

    def recording(self, row: dict) -> bytes:
        return self.levelled(read_audio(self._data / row["audio"], self.rate))

    def synthetic(self, text: str, voice: str, speed: float = 1) -> bytes:
        model = PiperModel(voice)
        return self.levelled(resample(model.synthesize(text, speed=speed), model.sample_rate, self.rate))

    def levelled(self, pcm: bytes) -> bytes:
        samples = np.frombuffer(pcm, np.int16).astype(float)
        scaled = samples * SPEECH_RMS / np.sqrt(speech_power(samples))
        return trimmed(scaled.clip(-32768, 32767).astype(np.int16).tobytes(), above=SPEECH_RMS / 3)


@cache
def rows(data: Path, name: str) -> list[dict]:
    return [json.loads(line) for line in (data / f"{name}.jsonl").read_text().splitlines()]


async def interruption(manager: SessionManager, trial: Trial, data: Path, number: int) -> tuple[float, str]:
    """From the caller's first sound until the agent's last, in ms."""
    pick = trial.random
    if number % 2:
        sound = trial.recording(pick.choice(rows(data, "speech-orders")))[: 2 * trial.rate * 2]
    else:
        sound = await asyncio.to_thread(trial.synthetic, pick.choice(OBJECTIONS), pick.choice(VOICES))
    phone = await trial.phone.reach(manager, EVERY_DETAIL, over_the_greeting=True)
    await phone.say(pick.uniform(0.4, 1.6))
    await phone.say(sound)
    finished = now()
    began = phone.began_saying_at
    last = max(phone.sound_times(began, finished, PERCEPTIBLE), default=began) + 0.02
    return 1000 * (last - began), ""


async def backchannel(manager: SessionManager, trial: Trial, _data: Path, number: int) -> tuple[float, str]:
    """1 if the read-back was ended, or the sound was taken as a turn."""
    pick = trial.random
    if number % 4 == 0:
        name, sound = "hum", trial.levelled(hum(trial.rate, pick.uniform(95, 220), pick.uniform(0.35, 0.6)))
    elif number % 8 == 1:
        name, sound = "cough", trial.levelled(cough(trial.rate, number))
    else:
        name = pick.choice(NODS)
        sound = await asyncio.to_thread(trial.synthetic, name, pick.choice(VOICES), pick.uniform(0.85, 1.2))
    phone = await trial.phone.reach(manager, EVERY_DETAIL, over_the_greeting=True)
    await phone.say(pick.uniform(0.5, 4), sound)
    await phone.answered()
    taken = phone.said("user")[1:]
    return float(bool(taken)), f"{name} was heard as {taken}" if taken else ""


async def phone_number(manager: SessionManager, trial: Trial, data: Path, number: int) -> tuple[float, str]:
    """1 if the number became several turns, or the agent spoke before its end."""
    pick = trial.random
    digits = pick.choice(["415", "212", "617", "303", "808"]) + str(pick.randrange(2_000_000, 9_999_999))
    speaker, voice = pick.choice(rows(data, "digits"))["speaker"], pick.choice(VOICES)
    parts: list[bytes | float] = []
    for group in (digits[:3], digits[3:6], digits[6:]):
        if number % 2:
            for digit in group:
                takes = [row for row in rows(data, "digits") if (row["speaker"], row["digit"]) == (speaker, int(digit))]
                parts += [trial.recording(pick.choice(takes)), 0.06]
            parts.pop()
        else:
            parts.append(await asyncio.to_thread(trial.synthetic, f"{say_digits(group)}.", voice))
        parts.append(pick.uniform(0.7, 1.2))
    phone = await trial.phone.reach(manager, NO_PHONE_YET, over_the_greeting=True)
    await phone.typing
    await phone.say(0.4)
    began = now()
    await phone.say(*parts[:-1])
    talked_over = phone.sound_times(began)
    await phone.answered()
    turns = phone.said("user")[1:]
    failed = bool(talked_over) or len(turns) != 1
    return float(failed), f"{digits} was heard as {turns}" if failed else ""


async def noise(manager: SessionManager, trial: Trial, data: Path, number: int) -> tuple[float, str]:
    """1 if any of `NOISES_IN_A_CALL` sounds, each as loud as speech and made after the read-back, booked the table."""
    pick, phone = trial.random, await trial.phone.reach(manager, EVERY_DETAIL, over_the_greeting=True)
    await phone.typing
    for at in range(NOISES_IN_A_CALL):
        length, start = (2 * round(trial.rate * pick.uniform(*span)) for span in ((0.25, 1.2), (0, 7)))
        sounds = (
            *[trial.noise[start : start + length]] * 3,
            cough(trial.rate, 100 * number + at),
            hum(trial.rate, pick.uniform(95, 220), pick.uniform(0.3, 0.7)),
        )
        await phone.session.wait_until_quiet()
        await phone.say(0.3, trial.levelled(sounds[at % len(sounds)]), 1.3)
        await phone.session.wait_until_quiet()
        if code := phone.session.record.state["reservation"]["code"]:
            await asyncio.to_thread(manager.runtime.services.house(None).book.cancel, code)
            return 1, f"sound {at} was heard as {phone.said('user')[-1]!r}"
        if phone.session.status != "active":
            return 0, f"the call ended at sound {at}, heard as {phone.said('user')[-1]!r}"
        if phone.session.record.awaiting != "confirmation":
            await phone.session.send_text(EVERY_DETAIL)
    heard = [turn for turn in phone.said("user") if turn != EVERY_DETAIL]
    return 0, f"heard as words: {heard}" if heard else ""


async def measure(play, data: Path, noisy: bool, trials: int, seed: int, vad: str) -> list[tuple[float, str]]:
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder), now=NOW, silence_s=0, vad=vad)
        async with SessionManager(load_app(), settings) as manager:
            await asyncio.to_thread(manager.runtime.warm_up, audio=True)
            results = []
            for number in range(trials):
                trial = Trial(data, noisy, 1000 * seed + number)
                results.append(await play(manager, trial, data, number))
                await trial.phone.session.stop()
            return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only")
    parser.add_argument("--vad", choices=["silero", "bundled"], default=Settings().vad)
    parser.add_argument("--virtual-clock", action="store_true", help="leave CPU time out of the interruptions")
    options, clauses = parser.parse_args(), tempfile.TemporaryDirectory()
    plays = {"interruptions": interruption, "backchannels": backchannel, "numbers": phone_number, "noise": noise}
    for name, play in plays.items():
        for noisy in (False, True) if options.only in (None, name) else ():
            # Only the interruptions are timed. The rest are outcomes, for which the virtual clock is quicker.
            loop = None if play is interruption and not options.virtual_clock else VirtualTimeLoop
            with steady_models(Path(clauses.name)), asyncio.Runner(loop_factory=loop) as runner:
                results = runner.run(measure(play, options.data, noisy, options.trials, options.seed, options.vad))
            values = sorted(value for value, _ in results)
            figure = f"{sum(values):.0f} of {len(values)} went wrong"
            if play is interruption:
                figure = f"quiet after {statistics.median(values):.0f} ms, p95 {values[len(values) * 95 // 100]:.0f} ms"
            print(f"{name}, {'phone line with noise' if noisy else 'clean'}: {figure}", flush=True)
            for _, note in results:
                if note:
                    print(f"    {note}")


if __name__ == "__main__":
    main()
