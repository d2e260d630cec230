"""A bench venue's menu, read apart from the code that is being measured."""

import csv
import tomllib
from decimal import ROUND_HALF_UP, Decimal
from functools import cache

HALF = "Half: "


class Menu:
    def __init__(self, folder):
        self.dishes = {(dish["name"], dish.get("variation") or None): dish for dish in _table(folder / "menu.csv")}
        self.options = {option["option"]: option for option in _table(folder / "modifiers.csv")}
        settings = tomllib.loads((folder / "venue.toml").read_text(encoding="utf-8"), parse_float=Decimal)
        self._tax_percent = settings.get("tax_percent", 0)

    def total_cents(self, lines):
        subtotal = sum(self._price(line) * line.quantity for line in lines)
        return int((subtotal * (100 + self._tax_percent)).to_integral_value(ROUND_HALF_UP))

    def _price(self, line):
        extras = (self.options[name]["price"] or 0 for name in line.options if name in self.options)
        halves = [name.removeprefix(HALF) for name in line.options if name.startswith(HALF)]
        dishes = (self.dishes.get((name, line.variation)) for name in (line.item, *halves))
        on_half = sum(Decimal(self.options[name]["price"] or 0) for name in halves if name in self.options) / 2
        return max(Decimal(dish["price"]) for dish in dishes if dish) + sum(map(Decimal, extras)) + Decimal(on_half)


@cache
def menu_of(folder):
    return Menu(folder)


def _table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
