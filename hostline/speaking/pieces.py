"""Cuts streaming text into the pieces that go to a voice, looking only one character ahead."""

import re
from collections.abc import AsyncIterable, AsyncIterator

from hostline.speaking.style import Spoken, Style

FIRST_CLAUSE_WORDS = 3
LONGEST_PIECE_CHARACTERS = 400

_SHORTENED = re.compile(r"(?i)(mrs?|ms|dr|st|mt|prof|jr|sr|vs|ave|blvd|approx)\.|([^\W\d]\.)+")
_OPENERS = "\"'(\u201c\u2018"
_CLOSERS = "\"')\u201d\u2019"
_SENTENCE_ENDS = (".", "!", "?", "…", "\u0964", "\u061f")
_UNSPACED_SENTENCE_ENDS = ("\u3002", "\uff01", "\uff1f")
_CLAUSE_ENDS = (",", ";", ":", "\u2014", "\u2013")


async def pieces(text: AsyncIterable[Spoken]) -> AsyncIterator[Spoken]:
    """Sentences, each with the gap after it. A streamed reply's first piece may be only a clause."""
    piece, style, is_first = "", Style(), True
    async for chunk in text:
        if chunk.audio is not None:
            if piece:
                yield Spoken(piece, style)
            piece, is_first = "", False
            yield chunk
            continue
        for character in chunk:
            if piece.endswith(_UNSPACED_SENTENCE_ENDS) and character.isalnum():
                yield Spoken(piece, style)
                piece, is_first = "", False
            if not piece:
                style = chunk.style
            piece += character
            if character.isspace() and _is_complete(piece, hurried=is_first and chunk.streamed):
                yield Spoken(piece, style)
                piece, is_first = "", False
    if piece:
        yield Spoken(piece, style)


def _is_complete(piece: str, *, hurried: bool) -> bool:
    words = piece.split()
    # A list item's number is no sentence, and nor are dots.
    if not any(map(str.isalnum, piece)) or re.fullmatch(r"\d{1,2}\. ", piece):
        return False
    if piece.endswith("\n") or len(piece) > LONGEST_PIECE_CHARACTERS:
        return True
    word = words[-1].lstrip(_OPENERS).rstrip(_CLOSERS)
    if word.endswith(_SENTENCE_ENDS + _UNSPACED_SENTENCE_ENDS):
        return not _SHORTENED.fullmatch(word)
    return hurried and len(words) >= FIRST_CLAUSE_WORDS and word.endswith(_CLAUSE_ENDS)
