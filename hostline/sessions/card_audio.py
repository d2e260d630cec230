"""Keeps card details out of a recording. A turn's audio is held back from the disk until its words are known."""

from dataclasses import dataclass

from hostline.conversation.redaction import CARD_MARK, FEWEST_ANNOUNCED, numbers_in, redact_cards
from hostline.language import parse_digits
from hostline.sessions.recording import Recording

# A soft start is noticed late, and sometimes only by the transcriber.
LEAD_S = 1.5
# Audio that came in a burst lies a little ahead of the clock.
TAIL_S = 0.5
KEY_S = 0.6
NEXT_GROUP_WITHIN_S = 30
LONGEST_ASIDE_WORDS = 4
MOST_GROUPS = 20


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
