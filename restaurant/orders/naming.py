"""Finds the dishes and options that a few words name, whether they are the menu's own words or a caller's."""

from collections.abc import Sequence
from typing import NamedTuple

from restaurant.orders.cart import Wish
from restaurant.orders.lexicon import MANNERS, index_of
from restaurant.orders.options import choices_for
from restaurant.orders.words import FILLER, JOINERS, Word, keys_of, word_set, words_of
from restaurant.venue.menu import Item, Menu

LONGEST_NAME = 200
KINDS_OF_OPTION = word_set(
    "syrup sauce sweetener flavor flavour shot dressing size topping crust pump drizzle splash squirt dash style"
)


class Named(NamedTuple):
    dishes: tuple[str, ...]
    """Several if the words fit them equally well."""
    wishes: list[Wish]
    """Whatever was not part of the name."""


def wish_for(menu: Menu, said: str, manner: str = "") -> Wish:
    words = _words(menu, said)
    if len(words) > 1 and words[0].key in MANNERS:
        manner, words = manner or MANNERS[words[0].key], words[1:]
    return _wish(words, manner)


def as_offered(item: Item, wish: Wish) -> list[Wish]:
    """ "Vanilla syrup" may be the menu's "Vanilla", and "large iced" two options."""
    if choices_for(item, wish.keys, wish.manner) or wish.manner == "no":
        return [wish]
    found, keys, has_strays = list[Wish](), list(wish.keys), False
    while keys:
        runs = (tuple(keys[:stop]) for stop in range(len(keys), 0, -1))
        run = next((run for run in runs if set(run) - JOINERS and choices_for(item, run, wish.manner)), ())
        if run and not set(run) <= KINDS_OF_OPTION and not (found and _is_rival(item, found[-1].keys, run)):
            found.append(Wish(said=" ".join(run), keys=run, manner=wish.manner))
        has_strays |= not run and keys[0] not in FILLER | KINDS_OF_OPTION
        del keys[: len(run) or 1]
    return found if found and not has_strays else [wish]


def _is_rival(item: Item, first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """In "medium spicy", the second word only says what is medium, though it could name the hottest choice."""
    groups = [{choice.group for choice in choices_for(item, keys)} for keys in (first, second)]
    return any(group and group.max == 1 for group in groups[0] & groups[1])


def is_offered(item: Item, wish: Wish) -> bool:
    return all(choices_for(item, each.keys, each.manner) for each in as_offered(item, wish))


def dishes_named(menu: Menu, said: str, wishes: Sequence[Wish] = (), among: Sequence[str] = ()) -> Named:
    """A wish may finish the name: "pizza" with "pepperoni" is the pepperoni pizza."""
    index, words = index_of(menu), _words(menu, said)
    exact = index.by_folded_name.get(said.casefold())
    if exact and (not among or exact.name in among) and all(is_offered(exact, w) for w in wishes if not w.manner):
        return Named((exact.name,), list(wishes))
    keys = {word.key for word in words} - JOINERS
    hints = {key for wish in wishes if not wish.manner for key in wish.keys} - JOINERS
    fits: dict[str, tuple[tuple[bool, bool, int], frozenset[str], list[Word]]] = {}
    for name, form in index.items.sharing(keys or hints):
        item = menu.by_name[name]
        own = form | set(keys_of(" ".join(item.categories)))
        is_whole = bool(form) and form <= keys | hints
        if (among and name not in among) or not (is_whole or (keys or hints) & own - FILLER or keys <= own):
            continue
        described = set(keys_of(item.description))
        left = [
            word for word in words if word.key not in own | JOINERS and not (word.key in described and not is_whole)
        ]
        is_explained = all(word.key in FILLER for word in left) or is_offered(item, _wish(left))
        naming = {key for key in hints & form if is_whole or not choices_for(item, (key,))}
        rank = (is_explained, is_whole, len(keys & own | naming))
        if (is_explained or is_whole) and (name not in fits or rank > fits[name][0]):
            fits[name] = rank, form, left
    best = [name for name in fits if fits[name][0] == max(rank for rank, _, _ in fits.values())]
    if len(best) != 1:
        left = fits[best[0]][2] if best else []
        return Named(tuple(best), [*wishes, *([_wish(left)] if left else [])])
    _, form, left = fits[best[0]]
    unused = [wish for wish in wishes if wish.manner or not set(wish.keys) - JOINERS <= form - keys]
    return Named((best[0],), [*([_wish(left)] if left else []), *unused])


def _words(menu: Menu, said: str) -> list[Word]:
    return index_of(menu).respell([word for word in words_of(said[:LONGEST_NAME]) if word.key not in ",."])


def _wish(words: Sequence[Word], manner: str = "") -> Wish:
    said = " ".join(word.said for word in words if word.said)
    return Wish(said=said, keys=tuple(word.key for word in words), manner=manner)
