"""Whether the name that a caller says is the one on a booking."""

from collections.abc import Iterable

import jellyfish
from rapidfuzz import fuzz

SAME_SPELLING, SAME_SOUND, ALIKE = 85, 60, 68
TITLES = {"mr", "mrs", "ms", "miss", "mister", "dr", "doctor"}


def same_name(said: str, stored: str) -> bool:
    """Allows for a transcriber's spelling, and for either side being only part of the name."""
    shorter, longer = sorted((said.casefold().split(), stored.casefold().split()), key=len)
    return bool(shorter) and all(_is_among(word, longer) for word in shorter)


def sounds_like(heard: str, name: str) -> bool:
    """Looser than `same_name`, so it proves nothing. It allows for a bad line, and for words that ran together."""
    first, second = ("".join(filter(str.isalpha, each.casefold())) for each in (heard, name))
    return fuzz.ratio(first, second) + fuzz.ratio(jellyfish.metaphone(first), jellyfish.metaphone(second)) >= 2 * ALIKE


def _is_among(word: str, words: Iterable[str]) -> bool:
    return any(
        fuzz.ratio(word, other)
        >= (SAME_SOUND if jellyfish.metaphone(word) == jellyfish.metaphone(other) != "" else SAME_SPELLING)
        for other in words
    )
