"""Tells the lines that are the same on every call from those that may hold a caller's details."""

import re
from collections.abc import Callable, Iterable

OPENING = re.compile(r".{8,}?[,:] ")


class FixedLines:
    """Fixed are the catalogue's lines that have no placeholder, and any part of a line that was declared."""

    def __init__(self, lines: Iterable[str] = (), in_catalogue: Callable[[str], bool] = lambda _text: False) -> None:
        self._in_catalogue = in_catalogue
        self._declared = set(lines)

    def declare(self, lines: Iterable[str]) -> None:
        self._declared.update(lines)

    def __contains__(self, text: str) -> bool:
        text = text.strip()
        return self._in_catalogue(text) or any(text in line for line in self._declared)

    def split(self, sentence: str) -> list[str]:
        """A fixed opening is spoken apart, so that it can play while the rest is being made."""
        opening = OPENING.match(sentence)
        if opening and opening[0] in self and sentence not in self:
            return [opening[0], sentence[opening.end() :]]
        return [sentence]
