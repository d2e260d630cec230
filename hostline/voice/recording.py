"""Records a call in stereo, with the people on the left and the agent on the right, and keeps card details out."""

import asyncio
import io
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hostline.conversation.redaction import CARD_MARK, FEWEST_ANNOUNCED, numbers_in, redact_cards
from hostline.language import N_, parse_digits
from hostline.support.audio import Converter
from hostline.support.clock import within

ROWS_HZ = (697, 770, 852, 941)
COLUMNS_HZ = (1209, 1336, 1477, 1633)
WITHIN_HZ = 60
SHORTEST_S = 0.01
# Of the frame's power: in the two tones together, and in the weaker.
PAIR_SHARE, WEAKER_SHARE = 0.75, 0.06

RECORDING_NOTICE = N_("This call is being recorded.")
SAMPLE_RATE = 16_000
JITTER_S = 0.25
WRITE_EVERY_S = 2
TONE_EDGE_S = 0.06
logger = logging.getLogger(__name__)


def has_keypad_tone(samples: np.ndarray, rate: int) -> bool:
    if len(samples) < SHORTEST_S * rate or not samples.any():
        return False
    power = np.abs(np.fft.rfft(samples * np.hanning(len(samples)))) ** 2
    near = np.abs(np.fft.rfftfreq(len(samples), 1 / rate) - np.array([ROWS_HZ, COLUMNS_HZ])[..., None]) <= WITHIN_HZ
    row, column = (near * power).sum(axis=2).max(axis=1)
    return bool(row + column > PAIR_SHARE * power.sum() and min(row, column) > WEAKER_SHARE * power.sum())


class Recording:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._loop = asyncio.get_running_loop()
        self._began_at = self._loop.time()
        self._tracks: dict[str | None, tuple[Converter, int]] = {}
        self._unwritten = np.zeros((0, 2), np.int32)
        self._written = 0
        self._silences: list[tuple[int, int]] = []
        self.hold_from_s: Callable[[], float] = self.position_s
        """What follows this position stays in memory, where it can still be silenced."""
        self._ended = asyncio.Event()
        self._writing = asyncio.create_task(self._write())

    def add(self, person_id: str | None, pcm: bytes, rate: int) -> None:
        """The agent has no id."""
        if self._writing.done():
            return
        converter, start = self._tracks.get(person_id) or (Converter(rate, SAMPLE_RATE), -SAMPLE_RATE)
        # Chunks arrive unevenly, and a gap for each late one would be heard as crackle.
        if start < self._now() - JITTER_S * SAMPLE_RATE:
            start = self._now()
        samples, offset = np.frombuffer(converter.push(pcm), np.int16), max(0, start - self._written)
        self._tracks[person_id] = converter, self._written + offset + len(samples)
        if (missing := offset + len(samples) - len(self._unwritten)) > 0:
            self._unwritten = np.pad(self._unwritten, ((0, missing + SAMPLE_RATE), (0, 0)))
        self._unwritten[offset : offset + len(samples), int(person_id is None)] += samples
        if person_id is not None and has_keypad_tone(samples, SAMPLE_RATE):
            at_s = (self._written + offset) / SAMPLE_RATE
            self.silence(at_s - TONE_EDGE_S, at_s + len(samples) / SAMPLE_RATE + TONE_EDGE_S)

    def position_s(self) -> float:
        return self._now() / SAMPLE_RATE

    def silence(self, from_s: float, until_s: float) -> None:
        """Only the people's side. The span may reach into the future."""
        self._silences.append((round(from_s * SAMPLE_RATE), round(until_s * SAMPLE_RATE)))

    async def aclose(self) -> None:
        self._ended.set()
        await self._writing

    def _now(self) -> int:
        return round((self._loop.time() - self._began_at) * SAMPLE_RATE)

    async def _write(self) -> None:
        import soundfile

        try:
            self._path.parent.mkdir(exist_ok=True)
            with await asyncio.to_thread(_open_at_end, self._path) as file:
                last = False
                while not last:
                    with suppress(TimeoutError):
                        await within(self._ended.wait(), WRITE_EVERY_S)
                    last = self._ended.is_set()
                    ends = (end for _, end in self._tracks.values())
                    settled = min(self._now() - SAMPLE_RATE, round(self.hold_from_s() * SAMPLE_RATE))
                    until = max(ends, default=0) if last else settled
                    await asyncio.to_thread(file.write, self._take(max(0, until - self._written)))
        except (OSError, soundfile.SoundFileError):
            logger.exception("The recording could not be written.")  # A full disk must not end the call.

    def _take(self, count: int) -> np.ndarray:
        ready, self._unwritten = self._unwritten[:count], self._unwritten[count:]
        for start, end in self._silences:
            ready[max(0, start - self._written) : max(0, end - self._written), 0] = 0
        self._written += count
        self._silences = [(start, end) for start, end in self._silences if end > self._written]
        return np.pad(ready, ((0, count - len(ready)), (0, 0))).clip(-32768, 32767).astype(np.int16)


def _open_at_end(path: Path) -> Any:
    """Opus cannot be appended to, so what a worker recorded before it died is copied to a new file."""
    import soundfile

    earlier = b""
    with suppress(FileNotFoundError):
        earlier = path.read_bytes()
        path.unlink()
    file = soundfile.SoundFile(path, "w", SAMPLE_RATE, 2, "OPUS")
    with suppress(soundfile.SoundFileError), soundfile.SoundFile(io.BytesIO(earlier)) as source:
        while len(block := source.read(SAMPLE_RATE, "int16")):
            file.write(block)
    return file


# A soft start is noticed late, and sometimes only by the transcriber.
LEAD_S = 1.5
# Audio that came in a burst lies a little ahead of the clock.
TAIL_S = 0.5
KEY_S = 0.6
NEXT_GROUP_WITHIN_S = 30
LONGEST_ASIDE_WORDS = 4
MOST_GROUPS = 20
CARD_GROUPS, GROUP_DIGITS = 4, range(3, 6)


@dataclass(frozen=True)
class _Group:
    """A turn with a number in it, which later turns may show to be part of a card."""

    numbers: str
    from_s: float
    until_s: float


class CardSilencer:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._open_since_s: dict[str, float] = {}
        self._groups: list[_Group] = []
        self._is_card = False
        self._last_words = ""
        recording.hold_from_s = self._undecided_from_s

    def in_turn(self, person_id: str) -> None:
        self._open_since_s.setdefault(person_id, self._recording.position_s())

    def turn_closed(self, person_id: str, words: str, *, is_whole: bool) -> None:
        """`is_whole` says that the transcriber had finished."""
        self._forget_stale_groups()
        now_s = self._recording.position_s()
        from_s, until_s = self._open_since_s.pop(person_id, now_s) - LEAD_S, now_s + TAIL_S
        numbers = numbers_in(words)
        digits = max((len(parse_digits(number)) for number in numbers), default=0)
        is_brief = len(words.split()) <= LONGEST_ASIDE_WORDS
        # "The security code is" and its digits may be two turns.
        in_context = f"{redact_cards(self._last_words).replace(CARD_MARK, '')} {words}"
        is_card = bool(numbers) and any(CARD_MARK in redact_cards(text) for text in (words, in_context))
        if is_card or digits >= FEWEST_ANNOUNCED or (digits and is_brief):
            self._add(_Group(", ".join(numbers), from_s, until_s), is_card=is_card)
        elif not is_brief:
            self._groups, self._is_card = [], False
        elif self._is_card and not (words and is_whole):
            self._recording.silence(from_s, until_s)  # It may have been the rest of the card.
        self._last_words = words or self._last_words

    def key_pressed(self) -> None:
        """A carrier that reports a key may still let some of its tone through, too little to be recognised."""
        now_s = self._recording.position_s()
        self._recording.silence(now_s - KEY_S, now_s + KEY_S)

    def close(self) -> None:
        """Nobody knows what was in a turn that is still open."""
        for since_s in self._open_since_s.values():
            self._recording.silence(since_s - LEAD_S, self._recording.position_s() + TAIL_S)

    def _add(self, group: _Group, *, is_card: bool) -> None:
        self._groups = [*self._groups, group][-MOST_GROUPS:]
        together = (", ".join(each.numbers for each in self._groups[first:]) for first in range(len(self._groups)))
        # One misheard digit spoils the checksum, so four groups of a card's size are enough.
        sizes = [len(parse_digits(each.numbers)) for each in self._groups[-CARD_GROUPS:]]
        is_card |= len(sizes) == CARD_GROUPS and all(size in GROUP_DIGITS for size in sizes)
        self._is_card = self._is_card or is_card or any(CARD_MARK in redact_cards(text) for text in together)
        if self._is_card:
            for each in self._groups:
                self._recording.silence(each.from_s, each.until_s)
            self._groups = [group]

    def _forget_stale_groups(self) -> None:
        next_began_s = min(self._open_since_s.values(), default=self._recording.position_s())
        if self._groups and next_began_s - self._groups[-1].until_s > NEXT_GROUP_WITHIN_S:
            self._groups, self._is_card = [], False

    def _undecided_from_s(self) -> float:
        self._forget_stale_groups()
        next_s = min(self._open_since_s.values(), default=self._recording.position_s()) - LEAD_S
        return min(next_s, self._groups[0].from_s) if self._groups and not self._is_card else next_s
