"""What was understood from a venue's files, for `check` to print."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from hostline.support.errors import HostlineError
from hostline.support.files import read_text
from restaurant.house import House
from restaurant.venue import SAMPLE_VENUE, load_venue
from restaurant.venue.hours import DAY, WEEKDAYS
from restaurant.venue.menu import Item, Menu, ModifierGroup
from restaurant.venue.money import show_cents

SHORTEST_TELLTALE = 30


def describe_house(house: House) -> Iterator[str]:
    venue, rules = house.venue, house.venue.reservations
    yield (
        f"{venue.name} (id {venue.id}), {venue.timezone}: {len(rules.tables)} tables, "
        f"parties up to {rules.largest_party}, {rules.turn_minutes}-minute turns"
    )
    if rules.joins:
        yield "  Joins: " + ", ".join(f"{label} seats {seats}" for label, seats in rules.seats_by_join.items())
    for day in (house.book.now().date() + DAY * ahead for ahead in range(7)):
        yield f"  {day:%a %Y-%m-%d}: " + (", ".join(map(str, venue.hours.services(day))) or "closed")
    # The rest of the address may hold a secret.
    kitchen = f", tickets to {urlsplit(url).hostname}" if (url := venue.takeout.kitchen_url) else ""
    yield f"Takeout: ready in {venue.takeout.prep_minutes} minutes, {venue.currency}, {venue.tax_percent}% tax{kitchen}"
    yield from describe_menu(house.menu)
    if sold_out := house.orders.sold_out():
        yield f"Sold out: {', '.join(sorted(sold_out))}"
    yield from house.knowledge.describe()
    if venue.texts.sender:
        account = "" if house.texts.has_account else ". With no Twilio account, they only show on the staff page"
        yield f"Texts: from {venue.texts.sender}, within {venue.region}, up to {venue.texts.per_day} a day{account}"
    yield from (f"Warning: {warning}" for warning in warnings_for(house))


def warnings_for(house: House) -> Iterator[str]:
    rules = house.venue.reservations
    if (rules.max_party or 0) > rules.largest_party:
        yield (
            f"{house.venue.name}: max_party is {rules.max_party}, but no table or join seats more than "
            f'{rules.largest_party}. Name tables that can be pushed together, as in joins = [["4-1", "4-2"]].'
        )
    yield from house.menu.mistakes
    if house.venue.name != load_venue(SAMPLE_VENUE).name:
        for source, sentence in _left_from_the_sample(house.folder / "knowledge").items():
            yield f'knowledge/{source} still has answers from the sample, which callers will hear: "{sentence}"'


def _left_from_the_sample(folder: Path) -> dict[str, str]:
    """One sentence for each file."""

    def sentences(path: Path) -> list[str]:
        with suppress(HostlineError):
            return re.findall(rf"[A-Z][^.?<>\n\"]{{{SHORTEST_TELLTALE},}}\.", read_text(path))
        return []

    samples = {sentence for path in (SAMPLE_VENUE / "knowledge").iterdir() for sentence in sentences(path)}
    own = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() in (".md", ".txt", ".csv", ".html"))
    left = {path.relative_to(folder).as_posix(): [*filter(samples.__contains__, sentences(path))] for path in own}
    return {source: found[0] for source, found in left.items() if found}


def describe_menu(menu: Menu) -> Iterator[str]:
    unknown = sum(item.allergens is None for item in menu.items)
    if menu.items:
        yield f"Menu: {len(menu.items)} items, {unknown} with unknown allergens"
    else:
        yield "Menu: none, so no orders are taken. Add a menu.csv."
    yield from (
        f"  {item.name}{f' ({item.category})' if item.category else ''}: {describe_item(item)}" for item in menu.items
    )
    yield from map(describe_group, dict.fromkeys(group for item in menu.items for group in item.groups))
    yield from (f"Note: {remark}" for remark in menu.remarks if remark not in menu.mistakes)


def describe_item(item: Item) -> str:
    prices = ", ".join(f"{size.name or ''} {show_cents(size.price_cents)}".strip() for size in item.variations)
    allergens = "unknown" if item.allergens is None else ", ".join(item.allergens) or "none"
    choices = f"; choices: {', '.join(group.name for group in item.groups)}" if item.groups else ""
    times = ", ".join(f"{WEEKDAYS[day][:3] if isinstance(day, int) else day} {span}" for day, span in item.available)
    marks = [*item.dietary, times and f"served {times}", "recommended" * item.recommended, "halves" * item.halves]
    return "; ".join(filter(None, [f"{prices}; allergens: {allergens}{choices}", *marks]))


def describe_group(group: ModifierGroup) -> str:
    rule = ("required" if group.required else "optional") + (f", up to {group.max}" if group.max else "")
    options = (
        f"{option.name} {show_cents(option.price_cents)}" if option.price_cents else option.name
        for option in group.options
    )
    return f"{group.name} ({rule}): {', '.join(options)}"
