"""Turns wishes into a dish's own sizes and options, and finds what is still to be chosen."""

from dataclasses import dataclass

from restaurant.orders.cart import Cart, Line, Problem, Wish
from restaurant.orders.lexicon import without_manner
from restaurant.orders.order import HALF
from restaurant.orders.pricing import half_named
from restaurant.orders.words import FILLER, JOINERS, keys_of
from restaurant.venue.menu import Item, Menu, ModifierGroup

LONGEST_REMOVAL = 3


@dataclass(frozen=True)
class Choice:
    name: str
    group: ModifierGroup | None
    """None for a size."""
    manner: str


@dataclass(frozen=True)
class Gap:
    """Something to ask before a line can be made."""

    line: Line
    about: str
    """"dish", "size", "either", or a group's name."""
    choices: tuple[str, ...]


def choices_for(item: Item, keys: tuple[str, ...], manner: str = "") -> list[Choice]:
    """What the words could mean for this dish. A whole name beats part of one."""
    said = set(keys) - JOINERS
    forms: list[tuple[str, str, ModifierGroup | None]] = [(v.name, v.name, None) for v in item.variations if v.name]
    forms += [(o.name, form, g) for g in item.groups for o in g.options for form in (o.name, *o.aliases)]
    ranked: dict[Choice, tuple[bool, bool]] = {}
    for name, form, group in forms:
        its_manner, its_keys = without_manner(form)
        if said <= set(its_keys) and (its_manner != "no" or manner == "no"):
            choice, rank = Choice(name, group, its_manner), (its_manner == manner, said == set(its_keys) - JOINERS)
            ranked[choice] = max(rank, ranked.get(choice, rank))
    return [choice for choice, rank in ranked.items() if rank == max(ranked.values())]


def has(item: Item, line: Line, wish: Wish) -> bool:
    return any(c.name in (line.variation, *line.options) for c in choices_for(item, wish.keys, wish.manner))


def grant(item: Item, line: Line, wish: Wish) -> Problem | None:
    choices = choices_for(item, wish.keys, wish.manner)
    if wish.manner == "no":
        return _leave_out(item, line, wish, choices)
    choices = [choice for choice in choices if choice.name in line.either] or choices
    removals = [name for name in line.options if without_manner(name) == ("no", wish.keys)]
    line.options = [name for name in line.options if name not in removals]
    if removals and not wish.manner:
        return None  # It goes back to how it comes, which costs nothing.
    if len(choices) > 1:
        line.either = tuple(choice.name for choice in choices)
    elif choices:
        return choose(item, line, choices[0])
    elif not set(wish.keys) <= FILLER and (wish.manner or not set(wish.keys) <= set(keys_of(item.name))):
        return Problem(kind="not_offered", words=f"{wish.manner} {wish.said}".strip(), item=item.name)
    return None


def choose(item: Item, line: Line, choice: Choice) -> Problem | None:
    if choice.name in line.either:
        line.either = ()
    if choice.group is None:
        line.variation = choice.name
        return None
    rivals = [option.name for option in choice.group.options if option.name in line.options]
    if choice.name in rivals:
        return None
    if choice.group.max == 1:
        line.options = [name for name in line.options if name not in rivals]
    elif choice.group.max is not None and len(rivals) >= choice.group.max:
        return Problem(kind="over_limit", words=choice.name, item=item.name, limit=choice.group.max)
    line.options = [*(name for name in line.options if name != HALF + choice.name), choice.name]
    return None


def _leave_out(item: Item, line: Line, wish: Wish, choices: list[Choice]) -> Problem | None:
    line.either = ()
    chosen = {choice.name for manner in ("", "extra") for choice in choices_for(item, wish.keys, manner)}
    chosen |= {name for name in line.options if name.startswith(HALF) and {*wish.keys} <= {*keys_of(name)}}
    if chosen & set(line.options):
        line.options = [name for name in line.options if name not in chosen]
    elif listed := [choice for choice in choices if choice.manner == "no"]:
        return choose(item, line, listed[0])
    elif any(choice.group is None or choice.group.max == 1 for choice in choices):
        return None  # One of several alternatives, and not an ingredient.
    elif len(wish.keys) > LONGEST_REMOVAL:
        return Problem(kind="unknown", words=wish.said)
    elif f"No {wish.said}" not in line.options:
        line.options = [*line.options, f"No {wish.said}"]
    return None


def size_by_count(item: Item, count: int | None) -> str | None:
    """ "Twelve wings" is one order of the twelve-piece size."""
    units = {"piece", "count", "pack", *keys_of(item.name)}
    return next((v.name for v in item.variations if v.name and set(keys_of(v.name)) - units == {str(count)}), None)


def gap_in(menu: Menu, line: Line) -> Gap | None:
    if line.item is None:
        return Gap(line, "dish", line.candidates)
    item = menu.by_name[line.item]
    if line.either:
        return Gap(line, "either", line.either)
    if line.variation is None and len(item.variations) > 1:
        return Gap(line, "size", tuple(variation.name or "" for variation in item.variations))
    for group in item.groups:
        names = tuple(option.name for option in group.options)
        if group.required and not set(names) & set(line.options):
            return Gap(line, group.name, names)
    return None


def first_gap(menu: Menu, cart: Cart) -> Gap | None:
    return next((gap for line in cart.lines if (gap := gap_in(menu, line))), None)


def reconcile(menu: Menu, cart: Cart, sold_out: set[str]) -> list[Problem]:
    """Takes out whatever has sold out or left the menu since it was added."""
    problems, kept = [], []
    for line in cart.lines:
        names = [line.item] if line.item else line.candidates
        left = tuple(name for name in names if name in menu.by_name and name not in sold_out)
        if not left:
            problems.append(Problem(kind="sold_out", words=line.item or line.said))
            continue
        kept.append(line)
        if line.item is None:
            line.candidates = left
            continue
        item = menu.by_name[line.item]
        if line.variation not in (sizes := [variation.name for variation in item.variations]):
            line.variation = sizes[0] if len(sizes) == 1 else None
        offered = {option.name for group in item.groups for option in group.options}
        gone = [
            name
            for name in line.options
            if name not in offered and not name.startswith("No ") and not half_named(menu, item, name)
        ]
        problems += [Problem(kind="not_offered", words=name, item=item.name) for name in gone]
        line.options = [name for name in line.options if name not in gone]
    cart.lines = kept
    return problems
