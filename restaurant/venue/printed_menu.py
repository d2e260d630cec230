"""Makes rows of a menu's printed lines. One that is not understood becomes a doubtful row, and is not lost."""

import re
from contextlib import suppress

from restaurant.venue.hours import parse_times
from restaurant.venue.money import parse_cents

COLUMNS = ("name", "price", "category", "description", "allergens", "available", "recommended")
LONGEST_HEADING_WORDS, LONGEST_LINE = 4, 500
_PRICE = r"[$£€]?\d{1,4}(?:[.,]\d\d?)?(?: ?€)?"
_SIZE = r"\b(?:small|medium|large|half|full|cup|bowl|regular|glass|bottle)"
_ONE_PRICE = rf"(?:{_SIZE}:? )?{_PRICE}(?: ?\([^()]*\))?"
_LEADER = re.compile(r"[ .…:,\u2013\u2014-]{8,}")
_DISH = re.compile(
    rf"(?P<words>.*?\S)[\s.…:,\u2013\u2014-]+(?P<price>{_ONE_PRICE}(?: ?[/|] ?{_ONE_PRICE})*|MP|market price)", re.I
)
_BEFORE_A_REMARK = re.compile(r" [\u2013\u2014-] (?=\D)|: ")
_CHOICE = re.compile(rf"(?P<words>.*) (?P<first>\S+ {_PRICE}) ?[/|] ?(?P<others>[^\W\d].*)")


def printed_rows(text: str) -> list[list[str]]:
    """The headings and the rows, or nothing if no line has a price."""
    # A long row of dots leads to the price, and would have the pattern try every place in it.
    lines = [_LEADER.sub(" ... ", " ".join(line.split())).lstrip("*•· ")[:LONGEST_LINE] for line in text.splitlines()]
    rows: list[dict[str, str]] = []
    section, may_describe = {"category": "", "available": ""}, False
    for before, line in zip(["", *lines], lines, strict=False):
        if not any(map(str.isalpha, line)):
            may_describe = may_describe and bool(line)
        elif dish := _dish(line):
            rows.append(section | dish)
            may_describe = not dish["description"]
        elif heading := _heading(line, is_apart=not before or not rows):
            section, may_describe = heading, False
        elif may_describe and not any(map(_is_a_price, line.split()[1:])):
            rows[-1]["description"], may_describe = line, False
        else:
            rows.append(section | {"name": line, "price": ""})
            may_describe = False
    has_prices = any(_is_a_price(row["price"]) or "/" in row["price"] for row in rows)
    return [[*COLUMNS], *([row.get(column, "") for column in COLUMNS] for row in rows)] if has_prices else []


def _dish(line: str) -> dict[str, str] | None:
    """Its price ends the line, or comes before a dash and a remark."""
    if dish := _DISH.fullmatch(line):
        name, *remark = _BEFORE_A_REMARK.split(dish["words"], maxsplit=1)
    else:
        priced, *remark = _BEFORE_A_REMARK.split(line, maxsplit=1)
        if not (remark and (dish := _DISH.fullmatch(priced))):
            return None
        name = dish["words"]
    price = dish["price"]
    if choice := _CHOICE.fullmatch(name):  # "Red curry chicken 16 / shrimp 19"
        name, price = choice["words"], f"{choice['first']} / {choice['others']} {price}"
    return {"name": name, "price": price, "description": "".join(remark)}


def _heading(line: str, *, is_apart: bool) -> dict[str, str] | None:
    """Days and times in brackets after it are when its dishes are served."""
    title, _, aside = line.partition("(")
    title, aside = title.strip(), aside.strip(" ):")
    is_marked = title.isupper() or line.endswith(":") or line.startswith("#")
    if not (title and len(title.split()) <= LONGEST_HEADING_WORDS and "," not in title and (is_apart or is_marked)):
        return None
    # Times that cannot be read are kept, and make the section's rows doubtful.
    is_when = any(map(str.isdigit, aside)) and "-" in aside.replace("\u2013", "-")
    with suppress(ValueError):
        is_when = is_when or bool(aside and parse_times(aside))
    return {"category": title.strip("#:- ").capitalize(), "available": aside if is_when else ""}


def _is_a_price(text: str) -> bool:
    with suppress(ValueError):
        return parse_cents(text) >= 0
    return False
