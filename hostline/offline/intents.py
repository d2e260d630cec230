"""Ranks tools by how close the caller's words are to their example phrases."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hostline.offline.cards import ToolCard

Embed = Callable[[Sequence[str]], NDArray[np.float32]]
MAX_CLAUSES = 4
CLAUSE_BREAK = re.compile(r"(?<=[.?!])\s+|,\s*(?:and|plus)\b|\band also\b", re.IGNORECASE)


@dataclass(frozen=True)
class Intent:
    card: ToolCard
    score: float
    recognised: bool = False
    """The score is the tool's own recogniser's, rather than its nearest example's."""


class IntentMatcher:
    """Shared by all calls, so that each example is embedded once. Its methods block."""

    def __init__(self, embed: Embed) -> None:
        self._embed = embed
        self._examples: dict[tuple[str, ...], NDArray[np.float32]] = {}
        self.on_ranked: Callable[[list[Intent]], object] = lambda _intents: None
        """For a scenario, to show why a turn went to the tool that it did."""

    def learn(self, cards: Iterable[ToolCard]) -> None:
        for card in cards:
            if card.examples and card.examples not in self._examples:
                self._examples[card.examples] = self._embed([_plain(phrase) for phrase in card.examples])

    def rank(self, text: str, without_details: str, cards: Sequence[ToolCard]) -> list[Intent]:
        """Best first, with a tool listed once for its examples and once for its recogniser.

        A request is often one sentence of several, and dates and names only blur it.
        """
        self.learn(cards)
        sentences = CLAUSE_BREAK.split(text)[-MAX_CLAUSES:]
        readings = list(dict.fromkeys(filter(None, map(_plain, (text, without_details, *sentences)))))
        if not readings:
            return []
        vectors = self._embed(readings)
        intents = [
            Intent(card, float((self._examples[card.examples] @ vectors.T).max())) for card in cards if card.examples
        ]
        intents += [Intent(card, card.hints.recognises(text), True) for card in cards if card.hints.recognises]
        intents.sort(key=lambda intent: -intent.score)
        self.on_ranked(intents)
        return intents


def _plain(text: str) -> str:
    """Punctuation and case vary between transcribers, and would move the scores."""
    return " ".join(re.findall(r"[\w']+", text.lower().replace("\u2019", "'")))
