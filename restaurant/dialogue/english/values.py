"""Days, money and dishes, as a host says them."""

import datetime as dt
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from hostline.language import say_date, say_digits, say_list, say_number, say_phone, say_time, speakable
from restaurant.orders.cart import Line
from restaurant.orders.order import HALF, OrderLine
from restaurant.venue import Venue
from restaurant.venue.hours import WEEKDAYS
from restaurant.venue.menu import Item

LAST_DIGITS = 4
CURRENCIES = {
    **dict.fromkeys(["USD", "CAD", "AUD", "NZD", "SGD"], ("dollar", "cent", "cents")),
    "EUR": ("euro", "cent", "cents"),
    "GBP": ("pound", "penny", "pence"),
}


class Values:
    taken_in = "All right,"

    def __init__(self, venue: Venue, today: dt.date) -> None:
        self.venue, self.today = venue, today

    def on_day(self, day: dt.date) -> str:
        spoken = say_date(day, self.today)
        return spoken if spoken.startswith(("today", "tomorrow")) else f"on {spoken}"

    def when(self, moment: dt.datetime) -> str:
        moment = moment.astimezone(self.venue.timezone)
        day = "" if moment.date() == self.today else f"{say_date(moment.date(), self.today)}, "
        return f"{day}at {say_time(moment.time())}"

    def number(self, phone: str) -> str:
        return say_phone(phone, self.venue.region)

    def money(self, cents: int) -> str:
        currency = self.venue.currency
        whole, rest = divmod(cents, 100)
        if currency not in CURRENCIES:
            fraction = " point " + say_digits(f"{rest:02}") if rest else ""
            return f"{say_number(whole)}{fraction} {' '.join(currency)}"
        unit, small, smalls = CURRENCIES[currency]
        large_part = f"{say_number(whole)} {unit}{'s' * (whole != 1)}" if whole or not rest else ""
        small_part = f"{say_number(rest)} {small if rest == 1 else smalls}" if rest else ""
        return " and ".join(filter(None, (large_part, small_part)))

    def serving_times(self, item: Item) -> str:
        spells = []
        for span in dict.fromkeys(span for _, span in item.available):
            days = [day for day, its_span in item.available if its_span == span]
            said = [WEEKDAYS[day].title() if isinstance(day, int) else say_date(day, self.today) for day in days]
            is_a_run = len(days) > 2 and all(isinstance(a, int) and (a + 1) % 7 == b for a, b in pairwise(days))
            when = "" if {*days} >= {*range(7)} else f"{said[0]} to {said[-1]}" if is_a_run else f"on {say_list(said)}"
            opens, closes = (say_time(moment.time()) for moment in span.on(self.today))
            spells.append(f"{when} {f'from {opens} to {closes}' * (opens != closes)}".strip())
        return f"the {name(item.name)} is only served {say_list(spells)}"

    def contact_parts(self, name: str, phone: str | None, *, whole_number: bool = True) -> dict[str, str]:
        number = phone and (self.number(phone) if whole_number else f"ending in {say_digits(phone[-LAST_DIGITS:])}")
        return {"name": f"under the name {name}", "phone": f"phone number {number}" if number else ""}

    @property
    def reach_staff(self) -> str:
        if self.venue.staff_phone:
            return f"please call our staff on {self.number(self.venue.staff_phone)}."
        return "please speak to our staff in person."


def name(written: str) -> str:
    return speakable(re.sub(r"[()]", "", re.sub(r'(?<=\d)"', " inch", written))).lower()


def names(written: Iterable[str], conjunction: str = "and") -> str:
    return say_list(map(name, written), conjunction)


def title(line: Line | OrderLine) -> str:
    return name(line.item or getattr(line, "said", ""))


def dish(line: Line | OrderLine) -> str:
    said = title(line)
    if line.quantity > 1 and not said.endswith("s"):
        is_phrase = re.search(r" (?:of|and|with|in) |\W$", said)
        said = said if is_phrase else re.sub(r"(ch|sh|x)$", r"\1e", re.sub(r"(?<=[^aeiou])y$", "ie", said)) + "s"
    size = name(line.variation or "")
    if size and re.search(r"\d", line.variation or ""):
        said = f"{said}, {size}"  # Or "two six piece wings" would be heard as twenty-six.
    elif size:
        said = f"{size} {said}"
    options = f" with {names(each.replace(HALF, 'half ') for each in line.options)}" if line.options else ""
    return f"{say_number(line.quantity)} {said}{options}" + (f", {speakable(line.note)}" if line.note else "")


def dishes(lines: Sequence[Line | OrderLine]) -> str:
    return say_list(map(dish, lines))
