"""Finds a menu's names among a caller's words, whole or in part, in any order, and however they were spelled."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise

from jellyfish import metaphone
from rapidfuzz import fuzz, process

from restaurant.orders.words import FILLER, JOINERS, Word, keys_of, stem
from restaurant.venue.menu import Menu

MANNERS = {"no": "no", "without": "no", "extra": "extra", "add": ""}
BORROWED = {"cch": "k", "cci": "chi", "gn": "n", "ny": "n", "th": "t", "que": "ke"}
_BRACKETED = re.compile(r"(?<=\w) ?\([^()]*\)")
"""A caller may leave out what a name has in brackets."""
SPELLED_ALIKE = 84
SPELLED_ALIKE_IF_SOUNDS_ALIKE = 60


@dataclass(frozen=True)
class Match:
    length: int = 0
    best: tuple[str, ...] = ()
    """Those that were named in full, or failing that, in part."""
    possible: tuple[str, ...] = ()
    exact: bool = False


class Lexicon:
    def __init__(self, forms: Iterable[tuple[str, Sequence[str], Sequence[str]]]) -> None:
        """Each form is a name, the words of one way to say it, and words that may come with them."""
        self._forms: list[tuple[str, frozenset[str]]] = []
        self.having: dict[str, set[int]] = {}
        self.pairs: set[tuple[str, str]] = set()
        for name, keys, extras in forms:
            for key in (*keys, *extras):
                self.having.setdefault(key, set()).add(len(self._forms))
            self._forms.append((name, frozenset(keys) - JOINERS))
            self.pairs.update(pairwise(keys))

    def sharing(self, keys: Iterable[str]) -> list[tuple[str, frozenset[str]]]:
        """Each name that has any of these words, with the words of that way to say it."""
        return [self._forms[form] for form in sorted({form for key in keys for form in self.having.get(key, ())})]

    def match(self, keys: Sequence[str]) -> Match:
        """The longest run at the start of `keys` that belongs to one name."""
        runs: list[tuple[int, set[int]]] = []
        forms: set[int] | None = None
        for at, key in enumerate(keys):
            if key in JOINERS:
                if forms is None or (keys[at - 1], key) not in self.pairs:
                    break
                continue
            # A number is a quantity, unless a name has it beside the same word.
            beside = {tuple(keys[at : at + 2]), tuple(keys[max(at - 1, 0) : at + 1])}
            if (key.isdecimal() and not beside & self.pairs) or key in keys[:at]:
                break
            forms = self.having.get(key, set()) if forms is None else forms & self.having.get(key, set())
            if not forms:
                break
            runs.append((at + 1, forms))
        for length, found in reversed(runs):
            said = set(keys[:length])
            named = [self._forms[form] for form in sorted(found)]
            whole = [(name, words) for name, words in named if words and words <= said]
            # "Chicken and rice" is two things, unless it is the whole of one name.
            if not whole and ("and" in said or all(key in FILLER or key.isdecimal() for key in said)):
                continue
            most = max((len(words) for _, words in whole), default=0)
            possible = tuple(dict.fromkeys(name for name, _ in named))
            best = tuple(dict.fromkeys(name for name, words in whole if len(words) == most))
            return Match(length, best or possible, possible, bool(best))
        return Match()


def without_manner(name: str) -> tuple[str, tuple[str, ...]]:
    """Splits "Extra cheese" into how it is wanted and what it is."""
    keys = keys_of(name)
    return (MANNERS[keys[0]], keys[1:]) if len(keys) > 1 and keys[0] in MANNERS else ("", keys)


class MenuIndex:
    def __init__(self, menu: Menu) -> None:
        self.menu = menu
        self.by_folded_name = {item.name.casefold(): item for item in menu.items}
        categories = {names: keys_of(" ".join(names)) for names in {item.categories for item in menu.items}}
        self.category_words = {key for keys in categories.values() for key in keys}
        self.items = Lexicon(
            (item.name, keys_of(name), categories[item.categories])
            for item in menu.items
            for name in dict.fromkeys((item.name, _BRACKETED.sub("", item.name), *item.aliases))
        )
        groups = {id(group): group for item in menu.items for group in item.groups}.values()
        names = {name for group in groups for option in group.options for name in (option.name, *option.aliases)}
        names |= {variation.name for item in menu.items for variation in item.variations if variation.name}
        self.options = Lexicon((name, without_manner(name)[1], ()) for name in sorted(names))
        self.group_words = {key for group in groups for key in keys_of(group.name)[-1:]} - self.category_words
        self.ingredients = {
            stem(word.strip(",.;()")) for item in menu.items for word in item.description.lower().split()
        }
        self._known = self.items.having.keys() | self.options.having.keys()
        self._spellings: dict[str, tuple[str, ...]] = {
            "".join(pair): pair for pair in sorted(self.items.pairs | self.options.pairs) if not JOINERS & set(pair)
        }
        self._spellings |= {key: (key,) for key in sorted(self._known)}
        self._undoubled = {_undoubled(key): key for key in sorted(self._known) if key.isalpha() and len(key) > 2}
        self._single = [key for key in sorted(self._known) if len(key) > 3 and key not in FILLER]
        self._sounds: dict[str, list[str]] = defaultdict(list)
        for key in self._single:
            self._sounds[_sound(key)].append(key)

    def respell(self, words: Sequence[Word]) -> list[Word]:
        """Puts the menu's word in place of one that was misheard, run together or broken up."""
        result: list[Word] = []
        at = 0
        while at < len(words):
            for length in (3, 2, 1):
                run = words[at : at + length]
                if len(run) == length and (keys := self._meant(run, result[-1].key if result else "")):
                    said = " ".join(word.said for word in run)
                    result += [Word("" if place else said, key) for place, key in enumerate(keys)]
                    break
            else:
                result.append(words[at])
            at += length
        return result

    def _meant(self, run: Sequence[Word], before: str) -> tuple[str, ...] | None:
        if not all(word.key.isalpha() for word in run):
            return None
        joined = stem("".join(word.said for word in run))
        if len(run) > 1 and joined in self._known and (run[0].key, run[1].key) not in self.items.pairs:
            return (joined,)
        strange = [word.key not in self._known and word.key not in FILLER for word in run]
        if not any(strange) or (len(run) == 1 and joined in self.ingredients):
            return None
        if len(run) == 1 and joined in self._spellings:
            return self._spellings[joined]
        if len(run) == 1 and len(joined) > 2 and _undoubled(joined) in self._undoubled:
            return (self._undoubled[_undoubled(joined)],)
        if len(run) > 1 and (run[0].key in JOINERS or run[-1].key in JOINERS):
            return None
        alike = self._sounds.get(_sound(joined), [])
        if len(joined) < 4:
            # Too many short words sound alike, so the word before must bear it out: "pad tie".
            return next(((key,) for key in alike if before not in JOINERS and (before, key) in self.items.pairs), None)
        near = process.extractOne(
            joined, alike, scorer=fuzz.ratio, processor=_anglicised, score_cutoff=SPELLED_ALIKE_IF_SOUNDS_ALIKE
        )
        if near and len(run) > 1 and any(_sound(word.key) == _sound(joined) for word in run):
            return None  # The other words add no sound, so they are not part of the name.
        if not near and len(run) == 1 and len(joined) > 4:
            near = process.extractOne(joined, self._single, scorer=fuzz.ratio, score_cutoff=SPELLED_ALIKE)
        return (near[0],) if near else None


def _anglicised(key: str) -> str:
    """Menus are full of borrowed words, which English rules of pronunciation get wrong."""
    for spelling, sound in BORROWED.items():
        key = key.replace(spelling, sound)
    return key


def _undoubled(key: str) -> str:
    """Transliterations differ most in this: "dal" and "daal"."""
    return "".join(letter for letter, _ in groupby(key))


def _sound(key: str) -> str:
    return metaphone(_anglicised(key)).replace("X", "K")


@lru_cache(maxsize=64)
def index_of(menu: Menu) -> MenuIndex:
    return MenuIndex(menu)
