"""Which words can be part of a name. Nearly any can, so this goes by capitals and by what a name is not."""

from functools import cache
from pathlib import Path

from hostline.language.utterance import Utterance
from hostline.language.vocabulary import COMMON_WORDS, GRAMMAR_WORDS, MONTHS, WEEKDAYS, word_set

PARTICLES = word_set("van von der den de del della di da dos das du la le el al bin ibn ter y")
_TITLES = word_set("mr mrs ms miss dr prof st")
_ALSO_NAMES = word_set("an can do he her im in me no oh on or so to um you")
_CALENDAR_WORDS = frozenset(WEEKDAYS) | word_set("noon midday midnight christmas halloween valentines")
_NOT_NAMES = GRAMMAR_WORDS | COMMON_WORDS | _CALENDAR_WORDS
_LONGEST_NAME_WORDS = 5

LISTS = Path(__file__).with_name("names_in_use")


def name_end(utterance: Utterance, first: int, *, is_sure: bool = False) -> int:
    """The index after the name that starts at `first`. That is `first` itself if there is none.

    `is_sure` means that a name must follow, as after "my name is".
    """
    word, at = utterance.word, first
    while at - first < 2 * _LONGEST_NAME_WORDS and _is_name_word(utterance, at, at == first, is_sure):
        is_abbreviation = word(at) in _TITLES or len(word(at)) == 1
        has_stop = is_abbreviation and word(at + 1) == "." and _is_name_word(utterance, at + 2, False, False)
        at += 2 if has_stop else 1
    words = [word(index) for index in range(first, at) if word(index) not in PARTICLES | {"."}]
    is_only_initials = all(len(each) == 1 and each.isascii() for each in words) and len(words) == 1
    return first if len(words) > _LONGEST_NAME_WORDS or is_only_initials else at


def can_be_name(word: str) -> bool:
    return len(word) > 1 and word not in _NOT_NAMES and word not in MONTHS


def _is_name_word(utterance: Utterance, at: int, is_first: bool, is_sure: bool) -> bool:
    word, following = utterance.word(at), utterance.word(at + 1)
    if not word[:1].isalpha() or utterance.is_claimed(at) or not utterance.written(at)[0].isalpha():
        return False
    if word in MONTHS and (following[:1].isdigit() or following == "the"):
        return False
    is_proper = utterance.is_capitalised(at) and not utterance.starts_sentence(at)
    leads_name = utterance.is_capitalised(at + 1) and following not in _NOT_NAMES and following.isalpha()
    if word in GRAMMAR_WORDS:
        is_initial = word in ("a", "i") and not is_first and is_proper and (following == "." or leads_name)
        is_name = word in _ALSO_NAMES and is_proper and "'" not in utterance.written(at)
        return is_initial or (is_name and (is_sure or not is_first))
    if word in _CALENDAR_WORDS:
        return is_first and is_sure
    if word in COMMON_WORDS:
        return is_proper and (is_sure or not is_first or leads_name)
    return word not in ("will", "may") or is_first or following not in _NOT_NAMES or is_proper


def is_common_name(word: str) -> bool:
    return word.lower() in _names()


@cache
def _names() -> frozenset[str]:
    lines = (line for path in LISTS.glob("*.txt") for line in path.read_text("utf-8").lower().splitlines())
    return frozenset(name for line in lines if not line.startswith("#") for name in line.split())
