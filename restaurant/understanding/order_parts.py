"""Makes commands of the parts of a turn that are about an order's lines."""

from itertools import pairwise

from hostline.language import pick_choice
from hostline.offline.trained import Part, Span
from restaurant.dialogue.commands import AddDish, ChangeLine
from restaurant.orders.cart import Cart
from restaurant.orders.naming import dishes_named
from restaurant.understanding.values import LONGEST_VALUE, Values, phrase
from restaurant.venue.menu import Menu

MOST_OPTIONS = 30


def order_commands(part: Part, values: Values, menu: Menu, cart: Cart) -> list[AddDish | ChangeLine]:
    anchor = "line" if part.act in ("remove", "edit") else "dish"
    return [_command(each, values, menu, cart) for each in _one_for_each(part, anchor)]


def is_only_an_unknown_dish(part: Part, menu: Menu) -> bool:
    """Any strange words may look like one."""
    dish = part.last("dish") if part.act == "add" else None
    return dish == part.text.strip(" .!?") and not dishes_named(menu, dish or "").dishes


def _one_for_each(part: Part, role: str) -> list[Part]:
    """The tagger sometimes runs two dishes into one part. A quantity belongs to the dish that follows it."""
    groups: list[list[Span]] = [[]]
    for at, span in enumerate(part.spans):
        is_followed = any(later.role == role for later in part.spans[at:])
        if span.role in (role, "qty") and is_followed and any(each.role == role for each in groups[-1]):
            groups.append([])
        groups[-1].append(span)
    return [Part(part.act, part.text, tuple(spans)) for spans in groups]


def _command(part: Part, values: Values, menu: Menu, cart: Cart) -> AddDish | ChangeLine:
    dish, named = (phrase(words) if words else None for words in (part.last("dish"), part.last("line")))
    options, without = (tuple(map(phrase, part.all(role)))[:MOST_OPTIONS] for role in ("with", "without"))
    quantity = values.count(part.last("qty"))
    halves = tuple(map(phrase, part.all("half")))[:MOST_OPTIONS]
    note = ", ".join(part.all("instruction"))[:LONGEST_VALUE] or None
    if part.act == "add":
        quantity = quantity if quantity is not None else values.count(part.last("part"))
        sizes = _size_before(dish, part, menu) if dish else ()
        return AddDish(
            dish=dish or named, quantity=quantity, options=(*sizes, *options), without=without, halves=halves, note=note
        )
    if part.act in ("remove", "edit") and not named:
        dish, named = None, dish
    some = part.last("part")
    if part.act == "swap":
        counted = {later.role: span.text for span, later in pairwise(part.spans) if span.role == "qty"}
        if "line" in counted:  # "One of the burgers" leaves the others.
            some, quantity = counted["line"], values.count(counted.get("dish"))
    return ChangeLine(
        action="remove" if part.act == "remove" else "copy" if part.act == "again" else "change",
        line=_by_position(nth, named, menu, cart) if (nth := part.last("nth")) else None,
        named=named,
        dish=dish,
        quantity=quantity,
        only=_share(some, values) if some else None,
        options=options,
        without=without,
        halves=halves,
        note=note,
    )


def _size_before(dish: str, part: Part, menu: Menu) -> tuple[str, ...]:
    """The "bowl" of "a bowl of soup" is a size only where the menu says so, and the tagger often passes over it."""
    lead = part.text.lower().partition(dish.lower())[0].strip().removesuffix(" of").removesuffix(" the")
    tagged = " ".join(span.text.lower() for span in part.spans)
    sizes = {
        size.name for name in dishes_named(menu, dish).dishes for size in menu.by_name[name].variations if size.name
    }
    said = [
        size
        for size in sizes
        if f" {lead}".removesuffix("s").endswith(f" {size.lower()}") and size.lower() not in tagged
    ]
    return tuple(sorted(said, key=len)[-1:])


def _share(words: str, values: Values) -> int:
    is_the_rest = {"other", "others", "rest", "remaining"} & set(words.lower().split())
    return 0 if is_the_rest else values.count(words) or 1


def _by_position(nth: str, named: str | None, menu: Menu, cart: Cart) -> int | None:
    dishes = dishes_named(menu, named).dishes if named else ()
    lines = [line for line in cart.lines if line.item in dishes] or cart.lines
    index = pick_choice(nth, len(lines))
    return None if index is None else lines[index].number
