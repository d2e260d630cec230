"""The kinds of value that the menu's files hold."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date

from hostline.support.errors import HostlineError
from hostline.support.sheets import Row
from restaurant.venue.hours import Service, parse_times
from restaurant.venue.money import parse_cents

MAX_NAME_LENGTH = 200
NOTHING = ("", "-", "\u2013", "\u2014", "n/a", "na", "#n/a", "null")
UNKNOWN = (*NOTHING, "?", "unknown", "tbc", "tbd", "ask")
NO_ALLERGENS = ("none", "no", "no allergens")
# "V" and "VG" are vegan on some menus. Every vegan dish is vegetarian, so that reading is the safe one.
DIET_MARKS = {
    **dict.fromkeys(["v", "vg", "veg", "veggie", "vegetarian"], "vegetarian"),
    **dict.fromkeys(["ve", "vgn", "vegan"], "vegan"),
    **{"gf": "gluten free", "df": "dairy free", "nf": "nut free"},
}
RULED_OUT = {
    "vegan": "dairy|milk|egg|fish|crustacean",
    "vegetarian": "fish|crustacean",
    "gluten free": "gluten|wheat",
    "dairy free": "dairy|milk",
    "nut free": "nut",
}


@dataclass
class Report:
    """What was passed over in reading the files."""

    remarks: list[str] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)

    def note(self, row: Row, remark: str) -> None:
        self.remarks.append(f"{row.path.name}, row {row.number}: {remark}.")

    def leave_out(self, error: HostlineError, what: str = "The row") -> None:
        self.mistakes.append(f"{error} {what} is left out.")

    @contextmanager
    def leaving_out(self, what: str = "The row") -> Iterator[None]:
        try:
            yield
        except HostlineError as error:
            self.leave_out(error, what)


def name_in(row: Row, column: str) -> str:
    if not row[column]:
        raise row.error(f"the {column} is empty. Fill it in, or delete the row")
    if len(row[column]) > MAX_NAME_LENGTH:
        raise row.bad(column, f"is over {MAX_NAME_LENGTH} characters. Shorten it")
    return row[column]


def cents_in(row: Row) -> int:
    try:
        return parse_cents(row["price"])
    except ValueError as error:
        raise row.bad("price", str(error)) from None


def prices_in(row: Row, labels: Sequence[str]) -> list[tuple[str, int]]:
    """Each price with its size, if it has one. `labels` are for several prices that have none."""
    parts = re.split(r" ?[/|;] ?|, (?=\D)", name_in(row, "price"))
    prices = [*filter(None, map(_labelled_price, parts))] if len(parts) > 1 else []
    if len(prices) < len(parts):
        prices = [("", cents_in(row))]
    elif not all(label for label, _ in prices):
        if len(labels) != len(prices):
            raise row.bad("price", "has several prices. Name each, as in 14.00 (half) / 26.00 (full)")
        prices = [(label, cents) for label, (_, cents) in zip(labels, prices, strict=True)]
    if any(cents < 0 for _, cents in prices):
        raise row.bad("price", "is below zero. Correct it")
    return prices


def _labelled_price(text: str) -> tuple[str, int] | None:
    """ "$14 (half)", "Half: $14" or "14 half"."""
    bracketed = re.fullmatch(r"([^()]+)\(([^()]+)\)", text)
    (before, _, last), (first, _, after) = text.rpartition(" "), text.partition(" ")
    readings = [(bracketed[2], bracketed[1])] if bracketed else [("", text), (before, last), (after, first)]
    for label, price in readings:
        with suppress(ValueError):
            return label.strip(" :-"), parse_cents(price.strip())
    return None


def list_in(rows: Iterable[Row], column: str, separators: str = "[|;]") -> tuple[str, ...]:
    """Every entry in these rows, once."""
    entries = (entry.strip() for row in rows for entry in re.split(separators, row[column]))
    return tuple({entry.casefold(): entry for entry in entries if entry.lower() not in NOTHING}.values())


def first_in(rows: Iterable[Row], column: str) -> str:
    return next((row[column] for row in rows if row[column].lower() not in NOTHING), "")


def allergens_in(rows: Iterable[Row]) -> tuple[str, ...] | None:
    """Those of all an item's rows together, or None when no row says."""
    listed: list[str] = []
    for row in rows:
        if row["allergens"].lower() in UNKNOWN:
            continue
        entries = [entry.lower() for entry in list_in([row], "allergens", "[|;,/&]| and ")]
        # Read as a list, "gluten free" would have the agent say the opposite of what was meant.
        if any(re.search(r"\bfree\b|^no |^yes$", entry) and entry not in NO_ALLERGENS for entry in entries):
            raise row.bad("allergens", "does not say what the dish contains. List that, or write none")
        listed += entries
    return tuple(dict.fromkeys(entry for entry in listed if entry not in NO_ALLERGENS)) if listed else None


def diets_in(
    rows: Sequence[Row], marks: Sequence[str], allergens: Sequence[str] | None, report: Report
) -> tuple[str, ...]:
    written = (entry.lower().replace("-", " ").strip(". ") for entry in list_in(rows, "dietary", "[|;,/&]| and "))
    words = (part for entry in written for part in (entry.split() if {*entry.split()} <= {*DIET_MARKS} else [entry]))
    diets = [DIET_MARKS.get(entry, entry) for entry in (*marks, *words) if entry not in (*UNKNOWN, "none", "no")]
    wrong = [diet for diet in diets if diet in RULED_OUT and re.search(RULED_OUT[diet], " ".join(allergens or ()))]
    for diet in wrong:
        report.leave_out(rows[0].error(f"it is marked {diet}, which its allergens rule out. Correct one"), "The mark")
    return tuple(dict.fromkeys(diet for diet in diets if diet not in wrong))


def serving_times_in(rows: Iterable[Row]) -> tuple[tuple[int | date, Service], ...]:
    """Of the whole dish, whichever of its rows has them."""
    times: list[tuple[int | date, Service]] = []
    for row in rows:
        if row["available"].lower() not in (*NOTHING, "always", "y", "yes", "true", "n", "no", "false"):
            try:
                times += parse_times(row["available"])
            except ValueError as error:
                raise row.bad("available", f"is not days and times, such as Tue-Fri 11:30-14:30: {error}") from None
    return tuple(dict.fromkeys(times))


def unread_columns(rows: Sequence[Row], known: Collection[str]) -> list[str]:
    """A remark on columns that hold something and are not read, since one may be a mistyped heading."""
    unread = dict.fromkeys(name for row in rows for name, cell in row.cells.items() if cell and name not in known)
    names = ", ".join(name or "one with no heading" for name in unread)
    return [f"{rows[0].path.name}: these columns are not read: {names}."] if unread else []
