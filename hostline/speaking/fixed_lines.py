"""Tells the lines that are the same on every call from those that may hold a caller's details."""

import re
from collections.abc import Iterable

OPENING = re.compile(r".{8,}?[,:] ")


class FixedLines:
    """Only what was declared is fixed, and any part of it."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self._declared = set(lines)

    def declare(self, lines: Iterable[str]) -> None:
        self._declared.update(lines)

    def __contains__(self, text: str) -> bool:
        text = text.strip()
        return any(text in line for line in self._declared)

    def split(self, sentence: str) -> list[str]:
        """A fixed opening is spoken apart, so that it can play while the rest is being made."""
        opening = OPENING.match(sentence)
        if opening and opening[0] in self and sentence not in self:
            return [opening[0], sentence[opening.end() :]]
        return [sentence]
