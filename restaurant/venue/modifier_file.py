"""Reads modifiers.csv: the choices that go with dishes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hostline.support.sheets import Row, read_sheet
from restaurant.venue.menu import ModifierGroup, Option
from restaurant.venue.menu_cells import NOTHING, Report, allergens_in, cents_in, list_in, name_in, unread_columns

SYNONYMS = {
    "modifier_group": "group",
    "modifier_set": "group",
    "group_name": "group",
    "modifier": "option",
    "option_name": "option",
    "surcharge": "price",
    "maximum": "max",
    "alias": "aliases",
    "item": "items",
    "allergen": "allergens",
}
COLUMNS = ("group", "option", "price", "required", "max", "aliases", "items", "allergens")
NO_CHARGE = ("", "-", "\u2013", "\u2014", "included", "no charge")


@dataclass(frozen=True)
class Offered:
    group: ModifierGroup
    to: tuple[str, ...]
    """The items and categories that the file itself gives the group to."""


def read_modifiers(path: Path, remarks: list[str], report: Report | None = None) -> dict[str, Offered]:
    """By the group's name in lower case. Rows with mistakes are left out, and go to `report` or else to `remarks`."""
    report = report or Report(mistakes=remarks)
    rows = read_sheet(path, ("group", "option"), SYNONYMS, report.leave_out)
    remarks += unread_columns(rows, COLUMNS)
    grouped: dict[str, list[Row]] = {}
    name = ""
    for row in rows:
        with report.leaving_out():
            name = name_in(row, "group") if row["group"] or not name else name  # Often only on the group's first row.
            grouped.setdefault(name.casefold(), []).append(row)
    return {key: Offered(_group(rows, report), list_in(rows, "items")) for key, rows in grouped.items()}


def _group(rows: Sequence[Row], report: Report) -> ModifierGroup:
    options: dict[str, Option] = {}
    required: bool | None = None
    limit: int | None = None
    for row in rows:
        with report.leaving_out():
            # The group's rules hold even if the option that carries them is left out.
            if row["required"].lower() not in NOTHING:
                if required not in (None, row.flag("required")):
                    raise row.bad("required", "differs from an earlier row of this group. Give it once")
                required = row.flag("required")
            if row["max"].lower() not in NOTHING:
                if not (number := re.fullmatch(r"0*([1-9][0-9]{0,3})([.,]0+)?", row["max"])):
                    raise row.bad("max", "is not a whole number from 1 up. Leave it empty for no limit")
                if limit not in (None, int(number[1])):
                    raise row.bad("max", "differs from an earlier row of this group. Give it once")
                limit = int(number[1])
            price_cents = 0 if row["price"].lower() in NO_CHARGE else cents_in(row)
            option = Option(
                name_in(row, "option"), price_cents, list_in([row], "aliases", "[|;,]"), allergens_in([row])
            )
            if options.setdefault(option.name.casefold(), option) != option:
                raise row.bad("option", "is in this group twice. Remove one")
    return ModifierGroup(rows[0]["group"], tuple(options.values()), bool(required), limit)
