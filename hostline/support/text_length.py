"""Text's length once it is normalised (NFKC), which is what reading it costs. One character can become eighteen."""

import unicodedata
from bisect import bisect_right

MAX_TEXT_CHARS = 2_000

# Normalising a run of combining marks takes quadratic time, so text is measured in pieces.
PIECE_CHARS = 250


def normalized_length(text: str) -> int:
    pieces = (text[at : at + PIECE_CHARS] for at in range(0, len(text), PIECE_CHARS))
    return sum(len(unicodedata.normalize("NFKC", piece)) for piece in pieces)


def clip(text: str, limit: int) -> str:
    """As much of its start as is within the limit both as it was written and normalised."""
    text = text[:limit]
    if normalized_length(text) <= limit:
        return text
    return text[: bisect_right(range(len(text)), limit, key=lambda end: normalized_length(text[:end])) - 1]
