"""Cuts a document's headings and paragraphs into passages short enough to say on the phone."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

MAX_PASSAGE_CHARS = 400
MAX_HEADING_CHARS = 200

SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z][a-z]\.)(?<!\b\w\.)\s+(?=[^a-z])")
_ENDLESS_WORD = re.compile(rf"(?<!\S)\S{{{MAX_PASSAGE_CHARS + 1},}}")
_QUESTION_LABEL = re.compile(r"(?:q|question) ?\d* ?[:.)] *", re.IGNORECASE)
_ANSWER_LABEL = re.compile(r"^(?:a|answer) ?\d* ?: *|^A[.)] +", re.IGNORECASE)


class Block(NamedTuple):
    text: str
    heading: bool = False


class Passage(NamedTuple):
    """`heading` is the question or title that `body` stands under, if any. Each is one line."""

    heading: str
    body: str
    source: str

    @property
    def text(self) -> str:
        return f"{self.heading}\n{self.body}".lstrip()


def tidy(text: str) -> str:
    """One line, without the ligatures and invisible characters that exports leave behind."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def is_question(text: str) -> bool:
    short = len(text) <= MAX_HEADING_CHARS
    return short and bool(_QUESTION_LABEL.match(text) or (text.endswith("?") and not SENTENCE_END.search(text)))


def chunk(blocks: Iterable[Block], source: str) -> Iterator[Passage]:
    """A passage per paragraph, under the nearest heading. A question on its own counts as a heading."""
    heading = lead_in = ""
    for block in blocks:
        if not (text := tidy(block.text)):
            continue
        if block.heading or is_question(text):
            yield from split(heading, lead_in, source)
            label = _QUESTION_LABEL.match(text)
            heading, lead_in = text[label.end() :] if label else text, ""
            continue
        text = f"{lead_in} {_ANSWER_LABEL.sub('', text)}".strip()
        # "We accept:" and a bare "Yes." mean little without what follows.
        if len(text) < MAX_PASSAGE_CHARS and (text.endswith(":") or " " not in text):
            lead_in = text
        else:
            lead_in = ""
            yield from split(heading, text, source)
    yield from split(heading, lead_in, source)


def split(heading: str, body: str, source: str) -> Iterator[Passage]:
    """Breaks a long body between sentences."""
    heading, held = heading[:MAX_HEADING_CHARS], ""
    # textwrap would copy the rest of an endless word for each line that it cut from it.
    for sentence in SENTENCE_END.split(_ENDLESS_WORD.sub(_in_pieces, body)):
        for part in textwrap.wrap(sentence, MAX_PASSAGE_CHARS) if len(sentence) > MAX_PASSAGE_CHARS else [sentence]:
            if held and len(held) + len(part) >= MAX_PASSAGE_CHARS:
                yield Passage(heading, held, source)
                held = ""
            held = f"{held} {part}".strip()
    if held:
        yield Passage(heading, held, source)


def _in_pieces(word: re.Match[str]) -> str:
    whole = word[0]
    return " ".join(whole[at : at + MAX_PASSAGE_CHARS] for at in range(0, len(whole), MAX_PASSAGE_CHARS))


def as_list(items: Iterable[str]) -> str:
    """Bullets or a table's cells as one sentence, so that a voice pauses between them."""
    parts = [part if part[-1] in ".!?:;," else f"{part}," for part in map(tidy, items) if part]
    return re.sub(r",$", ".", " ".join(parts))
