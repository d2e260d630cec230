"""Labelled turns as they are written, and the examples that are made of them. docs/dialogue.md links to the format."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from hostline.offline.trained.reading import NO_ROLE, Mark
from hostline.support.errors import HostlineError
from hostline.support.files import read_text

ANY_QUESTION = "any"
JOINED, UNDER_ANOTHER_QUESTION, UNPUNCTUATED, HESITANT, UNMARKED = 0.25, 0.25, 0.25, 0.1, 0.1
HESITATIONS = ("um", "uh,", "er", "uh", "um,", "like,", "erm,")

_PART = re.compile(r"<(\w+)>([^<>]+)")
_PIECE = re.compile(r"\[(?P<words>[^\[\]]+)\]\((?P<role>\w+)\)|(?P<slot>\{[^{}]+\})|(?P<plain>[^\[\]{}]+)")
_SLOT = re.compile(r"\{(\w+)(?::([\w-]+))?\}")
_PAUSE = re.compile(r"[,.?!;]+(?=\s|$)")


@dataclass(frozen=True)
class WrittenTurn:
    questions: tuple[str, ...]
    parts: tuple[tuple[str, str], ...]
    """Each act, with its words as they were marked up."""
    place: str = ""

    @property
    def acts(self) -> set[str]:
        return {act for act, _ in self.parts}

    @property
    def word_count(self) -> int:
        return sum(len(words.split()) for _, words in self.parts)


@dataclass(frozen=True)
class Example:
    question: str
    text: str
    parts: list[tuple[int, int, str]]
    spans: list[tuple[int, int, str]]
    marks: Sequence[Mark]


class Course:
    """What an app's model is to learn. Subclass it to fill the corpus's slots and to mark what the app knows."""

    corpus: Path
    """A folder of .txt files."""
    output: Path
    base = "sentence-transformers/all-MiniLM-L12-v2"
    """Any BERT on the hub that has safetensors weights."""
    kinds_of_mark = 0
    free_standing: Collection[str] = ()
    """Acts that mean the same whatever was asked, so that their turns may be taught under other questions too."""
    joinable: Collection[str] = ()
    """Acts besides those that may follow another turn in the same breath."""
    dictation: Collection[str] = ()
    """Questions under which anything may be said, and which therefore get only the turns written for them."""

    def begin(self, chance: Random) -> None:
        """Called before each example, whose slots and marks may share a setting, such as one catalogue."""

    def fill(self, slot: str, chance: Random) -> tuple[str, str]:
        """Words for a slot, and their usual role."""
        raise KeyError(slot)

    def marks(self, text: str) -> Sequence[Mark]:
        return ()


def read_corpus(folder: Path) -> list[WrittenTurn]:
    turns = [turn for path in sorted(folder.glob("*.txt")) for turn in _read_file(path)]
    if not turns:
        raise HostlineError(f"There are no turns in {folder}. Put them in .txt files there.")
    return turns


def _read_file(path: Path) -> Iterator[WrittenTurn]:
    questions: tuple[str, ...] = ()
    for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
        if line.startswith("@"):
            questions = tuple(line[1:].split())
        elif line and not line.startswith("#"):
            parts = tuple((act, words.strip()) for act, words in _PART.findall(line))
            is_whole = not _PART.sub("", line) and all(words and not _PIECE.sub("", words) for _, words in parts)
            if not (questions and is_whole):
                raise HostlineError(f"{path}, line {number}: expected `<act> words`, below a line such as `@ any`.")
            yield WrittenTurn(questions, parts, f"{path}, line {number}")


class Examples:
    """Makes a different example of a turn each time: other values, another question, perhaps a second turn."""

    def __init__(self, course: Course, turns: Sequence[WrittenTurn], questions: Sequence[str], chance: Random) -> None:
        self._course, self._chance = course, chance
        self._ordinary = [question for question in questions if question not in course.dictation]
        self._under = {
            question: [turn for turn in turns if question in self._questions_of(turn) and turn.word_count > 1]
            for question in self._ordinary
        }

    def as_written(self, turn: WrittenTurn) -> Example:
        return self._render(self._chance.choice(self._questions_of(turn)), [turn], varied=False)

    def varied(self, turn: WrittenTurn) -> Example:
        chance, turns = self._chance, [turn]
        question = chance.choice(self._questions_of(turn))
        can_move = question in self._ordinary and turn.word_count > 3 and turn.acts <= {*self._course.free_standing}
        if can_move and chance.random() < UNDER_ANOTHER_QUESTION:
            question = chance.choice(self._ordinary)
        if self._under.get(question) and chance.random() < JOINED:
            second = chance.choice(self._under[question])
            turns += [second] if second.acts & {*self._course.free_standing, *self._course.joinable} else []
        return self._render(question, turns, varied=True)

    def _questions_of(self, turn: WrittenTurn) -> Sequence[str]:
        return self._ordinary if ANY_QUESTION in turn.questions else turn.questions

    def _render(self, question: str, turns: Sequence[WrittenTurn], *, varied: bool) -> Example:
        chance = self._chance
        self._course.begin(chance)
        is_bare, is_hesitant, is_unmarked = (varied and chance.random() < p for p in (UNPUNCTUATED, HESITANT, UNMARKED))
        text, parts, spans = "", [], []
        for turn in turns:
            for act, written in turn.parts:
                text += " " * bool(text)
                start = len(text)
                for words, role in self._pieces(written, turn.place):
                    words = _PAUSE.sub("", words) if is_bare else words
                    if role:
                        spans.append((len(text), len(text) + len(words), role))
                    elif is_hesitant and " " in words and chance.random() < 0.5:
                        at = chance.choice([at for at, letter in enumerate(words) if letter == " "])
                        words = f"{words[:at]} {chance.choice(HESITATIONS)}{words[at:]}"
                    text += words
                parts.append((start, len(text), act))
            if varied and not is_bare and text[-1:].isalnum() and chance.random() < 0.6:
                text += "."
                parts[-1] = (parts[-1][0], len(text), parts[-1][2])
        return Example(question, text, parts, spans, () if is_unmarked else self._course.marks(text))

    def _pieces(self, written: str, place: str) -> Iterator[tuple[str, str]]:
        def filled(slot: re.Match[str] | None) -> tuple[str, str]:
            try:
                assert slot
                words, role = self._course.fill(slot[1], self._chance)
            except (AssertionError, KeyError):
                raise HostlineError(f"{place}: the course cannot fill a slot in {written!r}.") from None
            return words, NO_ROLE if slot[2] == "-" else slot[2] or role

        for piece in _PIECE.finditer(written):
            if piece["slot"]:
                yield filled(_SLOT.fullmatch(piece["slot"]))
            elif piece["words"]:
                yield _SLOT.sub(lambda slot: filled(slot)[0], piece["words"]), piece["role"]
            else:
                yield piece["plain"], NO_ROLE
