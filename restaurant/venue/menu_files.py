"""Builds the menu from a venue's files. The main one is the owner's own, or a Square item export."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from hostline.support.errors import HostlineError
from hostline.support.sheets import Row, heading, read_sheet
from restaurant.venue.menu import Item, Menu, ModifierGroup, Option, Variation
from restaurant.venue.menu_cells import (
    Report,
    allergens_in,
    diets_in,
    first_in,
    list_in,
    name_in,
    prices_in,
    serving_times_in,
    unread_columns,
)
from restaurant.venue.menu_names import Title, alternatives, read_categories, read_title
from restaurant.venue.modifier_file import Offered, read_modifiers

SUFFIXES = (".csv", ".xlsx")
MENU_FILES = frozenset(stem + suffix for stem in ("menu", "modifiers", "allergens") for suffix in SUFFIXES)
COLUMNS = ("name", "variation", "category", "price", "description", "aliases", "allergens", "modifier_groups")
COLUMNS_OF_A_DISH = ("number", "dietary", "available", "recommended", "halves")
SYNONYMS = {
    **dict.fromkeys(["item_name", "item", "dish"], "name"),
    **dict.fromkeys(["variation_name", "size"], "variation"),
    **dict.fromkeys(["allergen", "allergies"], "allergens"),
    **dict.fromkeys(["modifier_group", "modifiers"], "modifier_groups"),
    **dict.fromkeys(["diet", "diets", "dietary_tags", "dietary_preferences"], "dietary"),
    **dict.fromkeys(["availability", "served", "when", "hours"], "available"),
    **dict.fromkeys(["recommend", "popular", "featured"], "recommended"),
    **dict.fromkeys(["half_and_half", "half_half"], "halves"),
    **dict.fromkeys(["categories", "section"], "category"),
    "alias": "aliases",
}
SQUARE_COLUMNS = ("token", "archived", "sellable", "pickup_enabled")
SQUARE_MODIFIER_SET = "modifier_set_"
SQUARE_ONLY_VARIATION = "regular"
SUMS = ("total", "subtotal", "grand total", "sum")
OPEN_PRICES = ("variable", "market price", "market", "mp")
CHOICE_IN_A_NAME = "Kind"


def load_menu(folder: Path) -> Menu:
    """A row with a mistake is left out, and is in the menu's `mistakes`."""
    path = _find(folder, "menu")
    if path is None:
        return Menu()
    report = Report()
    rows = read_sheet(path, ("name", "price"), SYNONYMS, report.leave_out)
    known = COLUMNS + COLUMNS_OF_A_DISH
    if rows and sum(column in rows[0].cells for column in SQUARE_COLUMNS) < 2:
        report.remarks += unread_columns(rows, known + SQUARE_COLUMNS)
    listed = _by_item(rows, report)
    extra = _find(folder, "allergens")
    added = _by_item(read_sheet(extra, ("name",), SYNONYMS, report.leave_out), report) if extra else {}
    modifiers = _find(folder, "modifiers")
    offered = read_modifiers(modifiers, report.remarks, report) if modifiers else {}
    items = _Dishes(rows, offered, report).of(listed, added)
    if not items and (report.mistakes or not rows):
        problems = report.mistakes[:5] or ["Add some, or delete the file to take no orders."]
        raise HostlineError(" ".join([f"{path} lists no items that can be sold.", *problems]))
    if extra:
        report.remarks += unread_columns([row for item_rows in added.values() for row in item_rows], known)
        names = {*listed, *(item.name.casefold() for item in items)}
        # Not a mistake: a new export may well have dropped the dish.
        strays = (own[0]["name"] for key, own in added.items() if key not in names)
        report.remarks += [f"{extra.name}: {name} is not on the menu." for name in strays]
    report.remarks += _loose_ends(items, offered)
    mistakes = tuple(dict.fromkeys(report.mistakes))
    return Menu(tuple(items), tuple(dict.fromkeys([*report.remarks, *mistakes])), mistakes)


def _find(folder: Path, stem: str) -> Path | None:
    try:
        found = sorted(path for path in folder.iterdir() if path.name.lower() in (stem + end for end in SUFFIXES))
    except OSError as error:
        raise HostlineError(f"Cannot read {folder}: {error.strerror}. Check the path and permissions.") from error
    if len(found) > 1:
        raise HostlineError(f"{folder} has both {found[0].name} and {found[1].name}. Keep the one that is current.")
    return found[0] if found else None


def _by_item(rows: Sequence[Row], report: Report) -> dict[str, list[Row]]:
    items: dict[str, list[Row]] = {}
    above: Row | None = None
    for row in rows:
        # Further sizes are often typed under the first, without the name. After a gap, it may be a lost row's.
        if above and above.number == row.number - 1 and row["variation"] and not row["name"]:
            row = replace(row, cells=row.cells | {"name": above["name"]})
        with report.leaving_out():
            items.setdefault(name_in(row, "name").casefold(), []).append(above := row)
    return items


class _Dishes:
    def __init__(self, rows: Sequence[Row], offered: Mapping[str, Offered], report: Report) -> None:
        self._offered, self._report = offered, report
        self._is_square = bool(rows) and any(column in rows[0].cells for column in SQUARE_COLUMNS)
        # A seller with no online shop has it off throughout, and takes phone orders all the same.
        self._heeds_pickup = any(row["pickup_enabled"].lower().startswith("y") for row in rows)

    def of(self, listed: Mapping[str, list[Row]], added: Mapping[str, list[Row]]) -> list[Item]:
        titles = {key: read_title(rows[0]["name"]) for key, rows in listed.items()}
        uses = Counter(name.casefold() for title in titles.values() for name in title.names)
        items = []
        for key, rows in listed.items():
            title = titles[key]
            if any(uses[name.casefold()] > 1 for name in title.names):  # Only the whole of it tells them apart.
                title = Title((rows[0]["name"],), title.number, marks=title.marks)
            if not (variations := self._variations(rows, title)):
                continue
            if len(title.names) > 1:
                self._report.note(rows[0], f"{rows[0]['name']} is read as {' and '.join(title.names)}")
            for name in title.names:
                with self._report.leaving_out(name):
                    own = added.get(key) or added.get(name.casefold(), [])
                    items.append(self._item(name, title, [*rows, *own], variations))
        return items

    def _variations(self, rows: Sequence[Row], title: Title) -> tuple[Variation, ...]:
        found: dict[str, tuple[Row, Variation]] = {}
        pickup = ""
        for row in rows:
            pickup = row["pickup_enabled"] or pickup  # Square fills only the first row.
            with self._report.leaving_out():
                if reason := self._why_not_for_sale(row, pickup):
                    self._report.note(row, f"{row['name']} is left out, as {reason}")
                    continue
                size = first_in([row], "variation")
                for label, cents in prices_in(row, alternatives(size) or title.choices):
                    variation = Variation(label or size or None, cents)
                    key = (variation.name or "").casefold()
                    if rival := found.get(key) or found.get("") or (not key and next(iter(found.values()), None)):
                        if (rival[1].name or "").casefold() == key and rival[1].price_cents == cents:
                            continue
                        cause = f"{row['name']} is also on row {rival[0].number}. Give each row its own variation"
                        raise row.error(cause)
                    found[key] = row, variation
        variations = tuple(variation for _, variation in found.values())
        return (replace(variations[0], name=None),) if list(found) == [SQUARE_ONLY_VARIATION] else variations

    def _why_not_for_sale(self, row: Row, pickup: str) -> str | None:
        reasons = {
            "it is a sum": row["name"].lower().rstrip(":") in SUMS,
            "it is archived": row.flag("archived"),
            "it is not sellable": row.flag("sellable") is False,
            "pickup is not enabled": self._heeds_pickup and pickup.lower().startswith("n"),
            "it has no fixed price": row["price"].lower() in OPEN_PRICES or (self._is_square and not row["price"]),
            "it is marked as not available": row["available"].lower() in ("n", "no", "false"),
        }
        return next((reason for reason, applies in reasons.items() if applies), None)

    def _item(self, name: str, title: Title, rows: Sequence[Row], variations: tuple[Variation, ...]) -> Item:
        categories = read_categories(first_in(rows, "category"), is_square=self._is_square)
        groups = [group for row in rows for group in self._groups_named(row)]
        targets = _targets(name, rows[0]["name"], *categories)
        given = (offer.group for offer in self._offered.values() if any(to.casefold() in targets for to in offer.to))
        groups += [group for each in given for group in _usable(each, rows[0])]
        if title.choices and title.choices != tuple(variation.name for variation in variations):
            groups.insert(0, ModifierGroup(CHOICE_IN_A_NAME, tuple(map(Option, title.choices)), required=True, max=1))
        number, allergens = title.number or first_in(rows, "number").removesuffix(".0").strip("#."), allergens_in(rows)
        return Item(
            name=name,
            variations=variations,
            category=categories[0] if categories else "",
            description=first_in(rows, "description"),
            aliases=(*list_in(rows, "aliases", "[|;,]"), *([f"number {number}"] if number else [])),
            allergens=allergens,
            groups=tuple({group.name: group for group in groups}.values()),
            other_categories=categories[1:],
            dietary=diets_in(rows, title.marks, allergens, self._report),
            available=serving_times_in(rows),
            recommended=any(row.flag("recommended") for row in rows if first_in([row], "recommended")),
            halves=any(row.flag("halves") for row in rows if first_in([row], "halves")),
        )

    def _groups_named(self, row: Row) -> Iterator[ModifierGroup]:
        offered = self._offered
        for entry in list_in([row], "modifier_groups"):
            for name in [entry] if entry.casefold() in offered else map(str.strip, entry.split(",")):
                if name.casefold() in offered:
                    yield from _usable(offered[name.casefold()].group, row)
                elif name.lower() != "none":
                    raise row.error(
                        f"the modifier group {name[:60]!r} is not in modifiers.csv. Add it, or correct the name"
                    )
        for column in row.cells:
            if column.startswith(SQUARE_MODIFIER_SET) and row.flag(column):
                wanted = column.removeprefix(SQUARE_MODIFIER_SET)
                if offer := next((offer for key, offer in offered.items() if heading(key) == wanted), None):
                    yield from _usable(offer.group, row)
                else:
                    remark = f"Square's modifier set {wanted} has no options. Add them to modifiers.csv."
                    self._report.remarks.append(remark)


def _usable(group: ModifierGroup, row: Row) -> Iterator[ModifierGroup]:
    """A group has no options when all of its rows were left out."""
    if group.options:
        yield group
    elif group.required:
        raise row.error(f"it needs a choice of {group.name}, which has no options. Correct them in modifiers.csv")


def _targets(*names: str) -> set[str]:
    """What the `items` column of modifiers.csv may call an item."""
    return {text.strip().casefold() for name in names for text in (name, *name.split(","))}


def _loose_ends(items: Sequence[Item], offered: Mapping[str, Offered]) -> Iterator[str]:
    used = {group.name for item in items for group in item.groups}
    targets = {target for item in items for target in _targets(item.name, *item.categories)}
    for offer in offered.values():
        if offer.group.options and offer.group.name not in used:
            yield f"No item has the modifier group {offer.group.name}."
        for target in offer.to:
            if read_title(target).names[0].casefold() not in targets and target.casefold() not in targets:
                yield f"The modifier group {offer.group.name} names {target}, which is not on the menu."
