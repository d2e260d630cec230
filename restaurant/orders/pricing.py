"""What an order costs, in whole cents, and whether the menu allows it."""

from collections.abc import Iterable
from dataclasses import dataclass

from restaurant.orders.order import HALF, OrderLine, OrderRefused
from restaurant.venue import Venue
from restaurant.venue.menu import Item, Menu, ModifierGroup, Option

MAX_QUANTITY = 99
REMOVAL = "no "


@dataclass(frozen=True)
class Totals:
    subtotal_cents: int
    tax_cents: int
    total_cents: int


def line_cents(menu: Menu, line: OrderLine) -> int:
    """Prices an unfinished line too: until a size is chosen, it counts as the cheapest."""
    item = _item(menu, line)
    prices = {variation.name: variation.price_cents for variation in item.variations}
    each = prices.get(line.variation, min(prices.values()))
    chosen, unlisted = _sort_options(item, line.options)
    halves = [half_named(menu, item, name) for name in unlisted]
    for other in (half for half in halves if isinstance(half, Item)):  # The dearer half sets the price.
        each = max([each, *(size.price_cents for size in other.variations if size.name == line.variation)])
    each += sum(option.price_cents for options in chosen.values() for option in options)
    each += sum((half.price_cents + 1) // 2 for half in halves if isinstance(half, Option))
    return max(each, 0) * line.quantity


def totals(venue: Venue, menu: Menu, lines: Iterable[OrderLine]) -> Totals:
    """Tax is worked out once, on the subtotal, and half a cent rounds up."""
    subtotal = sum(line_cents(menu, line) for line in lines)
    numerator, denominator = venue.tax_percent.as_integer_ratio()
    tax = (subtotal * numerator + 50 * denominator) // (100 * denominator)
    return Totals(subtotal, tax, subtotal + tax)


def check_line(menu: Menu, line: OrderLine) -> None:
    """Raises `OrderRefused` unless the kitchen could make the line as it stands."""
    item = _item(menu, line)
    sizes = [variation.name for variation in item.variations]
    chosen, unlisted = _sort_options(item, line.options)
    if not (
        1 <= line.quantity <= MAX_QUANTITY
        and (line.variation in sizes or (line.variation is None and len(sizes) == 1))
        and all(name.lower().startswith(REMOVAL) or half_named(menu, item, name) for name in unlisted)
        and len(dishes_in(menu, line)) <= 2
        and all(group.required <= len(options) <= (group.max or len(options)) for group, options in chosen.items())
    ):
        raise OrderRefused("bad_options", line.item)


def other_halves(menu: Menu, item: Item) -> list[Item]:
    """The dishes that it may be half of: those of its category and its sizes that allow it too."""
    sizes = [size.name for size in item.variations]
    alike = (other for other in menu.items if item.halves and other.halves and other.category == item.category)
    return [other for other in alike if other is not item and {size.name for size in other.variations} >= {*sizes}]


def half_named(menu: Menu, item: Item, option: str) -> Item | Option | None:
    """What one of a line's options puts on half of the dish, if anything. A crust or a size cannot be halved."""
    if not (item.halves and option.startswith(HALF)):
        return None
    toppings = [each for group in item.groups if group.max != 1 for each in group.options]
    halves: list[Item | Option] = [*other_halves(menu, item), *toppings]
    return next((half for half in halves if half.name == option.removeprefix(HALF)), None)


def parts_of(menu: Menu, line: OrderLine) -> list[Item | Option]:
    """The dish, and all that has been put with it."""
    item = _item(menu, line)
    chosen, unlisted = _sort_options(item, line.options)
    halves = filter(None, (half_named(menu, item, name) for name in unlisted))
    return [item, *halves, *(option for options in chosen.values() for option in options)]


def dishes_in(menu: Menu, line: OrderLine) -> list[str]:
    parts = parts_of(menu, line)[1:] if line.item in menu.by_name else []
    return [line.item, *(part.name for part in parts if isinstance(part, Item))]


def _item(menu: Menu, line: OrderLine) -> Item:
    if line.item not in menu.by_name:
        raise OrderRefused("not_on_menu", line.item)
    return menu.by_name[line.item]


def _sort_options(item: Item, names: Iterable[str]) -> tuple[dict[ModifierGroup, list[Option]], list[str]]:
    """The options by group, and the names that no group lists. One that two groups list goes where it is needed."""
    chosen: dict[ModifierGroup, list[Option]] = {group: [] for group in item.groups}
    unlisted = []

    def need(group: ModifierGroup) -> tuple[bool, bool]:
        return group.required and not chosen[group], group.max is None or len(chosen[group]) < group.max

    for name in names:
        if listed := {group: option for group in item.groups for option in group.options if option.name == name}:
            group = max(listed, key=need)
            chosen[group].append(listed[group])
        else:
            unlisted.append(name)
    return chosen, unlisted
