"""Scores local Whisper with the parsers and the tagger on real recordings, clean and over a noisy phone line.

    python bench/hearing.py DATA_DIR [--misses] [--rows even|odd] [--only SET] [--model SIZE]

DATA_DIR holds digits.jsonl (Free Spoken Digit Dataset), speech.jsonl (CMU AN4), speech-orders.jsonl (Picovoice)
and noise.jsonl. A clip counts only if its whole value is right. Orders are placed at the venue in bench/coffee-bar
and need the drink and every option; a menu has no amounts, so "lots of cream" is scored as "cream".
"""

import argparse
import json
import re
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent))

from bench.degrade import PHONE_RATE, over_the_phone
from bench.front_desk import empty_house, facts_of, understand
from hostline.dialogue import step
from hostline.language import find_details, parse_count, parse_digits, parse_name
from hostline.providers.local.whisper import DEFAULT, WhisperModel, listening_prompt
from hostline.resources import CallInfo
from hostline.support.audio import read_audio, resample
from restaurant.dialogue.rules import DeskRules
from restaurant.dialogue.state import DeskState, Takeout
from restaurant.house import House
from tools.userdata import FrontDesk

Row = dict[str, Any]

RATE = 16_000
LEAD_IN_S, TAIL_S = 0.4, 0.2
QUIET_BELOW_PEAK_DB = 30
ROWS = {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}
SETS = ("digits", "phones", "numbers", "names", "orders")
AMOUNT = re.compile(r"^(?:some|.* of) ")


@dataclass(frozen=True)
class Trial:
    rows: list[Row]
    prompt: str
    understand: Callable[[str], object]
    label: Callable[[Row], object]


def count_in(text: str) -> int | None:
    return parse_count(find_details(text, "count").found.get("count", ""))


def digits_in(text: str) -> str:
    """Not `parse_phone`, because most of these numbers have no area code."""
    return parse_digits(find_details(text, "phone").found.get("phone", ""))


def name_in(text: str) -> str:
    return (parse_name(find_details(text, "name").found.get("name", "")) or "").lower()


def order_in(house: House, text: str) -> list[tuple[object, ...]]:
    commands = understand(house, DeskState(), text).commands
    order = step(DeskRules(), DeskState(), commands, facts_of(house), heard=True).state.latest(Takeout)
    lines = order.cart.lines if order else []
    return [(line.quantity, (line.item or "").lower(), *sorted(map(str.lower, line.options))) for line in lines]


def labelled_order(row: Row) -> list[tuple[object, ...]]:
    options = [AMOUNT.sub("", value.strip()) for slot, value in row["slots"].items() if slot != "coffeeDrink"]
    return [(1, row["slots"]["coffeeDrink"].strip(), *sorted(options))]


def vocabulary_of(house: House) -> list[str]:
    return FrontDesk(house=house, call=CallInfo("bench")).vocabulary()


def trials(data: Path, rows: slice, restaurant: House, cafe: House) -> dict[str, Trial]:
    def load(name: str, kind: str | None = None) -> list[Row]:
        lines = (data / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
        return [row for row in map(json.loads, lines[rows]) if row.get("kind") == kind]

    def said_digits(row: Row) -> str:
        return parse_digits(row["text"])

    asking = partial(listening_prompt, vocabulary=vocabulary_of(restaurant))
    drinks = vocabulary_of(cafe)
    return {
        "digits": Trial(load("digits"), asking("count"), count_in, lambda row: row["digit"]),
        "phones": Trial(load("speech", "phone_number"), asking("phone"), digits_in, said_digits),
        "numbers": Trial(load("speech", "number"), asking("phone"), digits_in, said_digits),
        "names": Trial(load("speech", "spelled_name"), asking("name"), name_in, lambda r: r["text"].replace(" ", "")),
        "orders": Trial(
            load("speech-orders"), listening_prompt("verbatim", drinks), partial(order_in, cafe), labelled_order
        ),
    }


def as_in_a_call(pcm: bytes) -> bytes:
    """Cut or pad a recording to the margins that voice detection leaves around a turn."""
    lead_in, tail, frame = int(LEAD_IN_S * RATE), int(TAIL_S * RATE), RATE // 50
    samples = np.pad(np.frombuffer(pcm, np.int16), (lead_in, tail + frame))
    power = samples[: len(samples) // frame * frame].reshape(-1, frame).var(axis=1)
    loud = np.flatnonzero(power >= power.max() / 10 ** (QUIET_BELOW_PEAK_DB / 10))
    return samples[loud[0] * frame - lead_in : (loud[-1] + 1) * frame + tail].tobytes()


def clip(data: Path, row: Row, noise: bytes | None) -> np.ndarray:
    pcm = as_in_a_call(read_audio(data / row["audio"], RATE))
    if noise:
        seed = int.from_bytes(row["id"].encode())
        pcm = resample(over_the_phone(pcm, RATE, noise, seed), PHONE_RATE, RATE)
    return np.frombuffer(pcm, np.int16).astype(np.float32) / 32768


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--misses", action="store_true", help="list the rows that went wrong")
    parser.add_argument("--rows", choices=ROWS, default="all", help="score half, to hold the other half out")
    parser.add_argument("--only", choices=SETS, action="append")
    parser.add_argument("--model", default=DEFAULT)
    args = parser.parse_args()
    with empty_house() as restaurant, empty_house(venue=Path(__file__).parent / "coffee-bar") as cafe:
        score(args, trials(args.data, ROWS[args.rows], restaurant, cafe))


def score(args: argparse.Namespace, sets: dict[str, Trial]) -> None:
    whisper = WhisperModel(args.model)
    whisper.load()
    room = json.loads((args.data / "noise.jsonl").read_text(encoding="utf-8").splitlines()[0])
    lines = {"clean": None, "phone": read_audio(args.data / room["audio"], RATE)}
    for title, trial in sets.items():
        for line, noise in lines.items() if title in (args.only or SETS) else ():
            misses, cpu_ms = [], []
            for row in trial.rows:
                samples = clip(args.data, row, noise)
                started = time.process_time()
                text = whisper.transcribe(samples, prompt=trial.prompt)
                cpu_ms.append((time.process_time() - started) * 1000)
                if (understood := trial.understand(text)) != trial.label(row):
                    misses.append(f"    {text!r}\n        got {understood}, labelled {trial.label(row)}")
            right, total = len(trial.rows) - len(misses), len(trial.rows)
            cost = f"median {statistics.median(cpu_ms):.0f} ms of CPU"
            print(f"{title:<9}{line:<7}{right:>4} /{total:>4}  {right / total:6.1%}  {cost}", flush=True)
            if args.misses and misses:
                print(*misses, sep="\n")


if __name__ == "__main__":
    main()
