"""Fills the corpus's slots for training, from many menus and names and in the ways that values are said and written."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Any

from hostline.language import say_number, say_ordinal
from hostline.language.saying import say_clock
from hostline.language.vocabulary import MONTHS, WEEKDAYS
from hostline.offline.trained import Course, Mark
from restaurant.understanding import marks
from restaurant.understanding.listener import MODEL
from restaurant.venue.menu import Item, Menu, ModifierGroup, Option, Variation

FOLDER = Path(__file__).parent
VALUES = FOLDER / "corpus" / "values"
MISHEARD, OFF_THE_MENU, SHORTENED = 0.06, 0.1, 0.25
ROLES = {
    "date": "date weekday",
    "time": "time hour delay",
    "name": "name first last spelled last_spelled",
    "phone": "phone digits",
    "dish": "dish dishes kind kinds",
    "line": "line lines",
    "with": "size option",
    "later_by": "amount",
    "more": "few",
    "half": "topping",
    "": "venue city",
}


class RestaurantCourse(Course):
    corpus = FOLDER / "corpus" / "turns"
    output = MODEL
    kinds_of_mark = marks.KINDS
    dictation = ("message",)
    joinable = ("thanks", "chat", "give", "done", "remove")
    free_standing = """
        book times change check change_order check_order order add menu price describe choices cheapest contains free_of
        diet allergy note hours open_now address phone_number weather ask person message robot card total ready
        late lost event recommend
    """.split()  # noqa: SIM905

    def __init__(self) -> None:
        self._lists = {path.stem: path.read_text("utf-8").splitlines() for path in VALUES.glob("*.txt")}
        self._cuisines = list(tomllib.loads((VALUES / "menus.toml").read_text("utf-8")).values())
        self._menus = [_menu(cuisine) for cuisine in self._cuisines]
        self._misheard = defaultdict(list)
        for line in (VALUES / "misheard.tsv").read_text("utf-8").splitlines():
            kind, _, heard = line.split("\t")
            self._misheard[kind].append(heard)
        self._roles = {slot: role for role, slots in ROLES.items() for slot in slots.split()}
        self._at = 0

    def begin(self, chance: Random) -> None:
        self._at = chance.randrange(len(self._menus))

    def marks(self, text: str) -> Sequence[Mark]:
        return marks.menu_marks(self._menus[self._at], text)

    def fill(self, slot: str, chance: Random) -> tuple[str, str]:
        pick = chance.choice
        cuisine = pick(self._cuisines) if chance.random() < OFF_THE_MENU else self._cuisines[self._at]
        fillers: dict[str, Callable[[], str]] = {
            "date": lambda: _date(chance),
            "weekday": lambda: pick(WEEKDAYS),
            "time": lambda: _time(chance),
            "hour": lambda: _number(chance, pick([1, 5, 6, 6, 7, 7, 7, 8, 8, 9, 10, 11, 12])),
            "delay": lambda: f"in {_amount(chance)}",
            "amount": lambda: _amount(chance),
            "party": lambda: _number(chance, pick([*range(1, 9), *range(2, 7), chance.randint(9, 40)])),
            "number": lambda: _number(chance, chance.randint(2, 10)),
            "few": lambda: _number(chance, chance.randint(1, 4)),
            "qty": lambda: _number(chance, pick([2, 2, 2, 3, 3, 4, chance.randint(5, 20)])),
            "nth": lambda: pick(["first", "second", "second", "third", "last"]),
            "name": lambda: self._name(chance),
            "first": lambda: pick(self._lists["first-names"]),
            "last": lambda: pick(self._lists["last-names"]),
            "spelled": lambda: _spelled(chance, pick(self._lists["last-names"])),
            "last_spelled": lambda: f"{(last := pick(self._lists['last-names']))}, {_spelled(chance, last)}",
            "phone": lambda: _digits(chance, pick([(3, 3, 4), (3, 3, 4), (3, 3, 4), (5, 6), (3, 4, 4), (3, 4)])),
            "digits": lambda: _digits(chance, pick([(3,), (4,)])),
            "code": lambda: _digits(chance, pick([(6,), (6,), (3, 3)])),
            "dish": lambda: self._dish(chance, cuisine),
            "dishes": lambda: _plural(self._dish(chance, cuisine)),
            "line": lambda: pick([self._dish(chance, cuisine), self._dish(chance, cuisine).split()[-1]]),
            "lines": lambda: _plural(fillers["line"]()),
            "kind": lambda: fillers["kinds"]().removesuffix("s"),
            "kinds": lambda: pick(list(cuisine["dishes"])),
            "size": lambda: pick([*cuisine["sizes"], "small", "medium", "large"]),
            "option": lambda: pick(cuisine["options"]),
            "without": lambda: pick(cuisine["ingredients"]),
            "allergen": lambda: pick([pick(self._lists["allergens"]), pick(["nuts", "peanuts", "gluten", "dairy"])]),
            "diet": lambda: pick([*self._lists["diets"], *["vegetarian", "vegan"] * 5]),
            "note": lambda: pick(self._lists["notes"]),
            "topping": lambda: pick([pick(self._lists["toppings"])] * 3 + [self._dish(chance, cuisine)]),
            "instruction": lambda: pick(self._lists["instructions"]),
            "thing": lambda: pick(self._lists["things"]),
            "occasion": lambda: pick(self._lists["occasions"]),
            "venue": lambda: pick(self._lists["venues"]),
            "city": lambda: pick(self._lists["cities"]),
        }
        return fillers[slot](), self._roles.get(slot, slot)

    def _name(self, chance: Random) -> str:
        if chance.random() < MISHEARD:
            return chance.choice(self._misheard["name"])
        first, last = chance.choice(self._lists["first-names"]), chance.choice(self._lists["last-names"])
        return chance.choice([f"{first} {last}"] * 5 + [first, last])

    def _dish(self, chance: Random, cuisine: dict[str, Any]) -> str:
        if chance.random() < MISHEARD:
            return chance.choice(self._misheard["dish"])
        name: str = chance.choice([name for names in cuisine["dishes"].values() for name in names])
        words = name.replace("&", "and").split()
        short = chance.choice([words[1:], words[:-1]])
        is_sayable = short and min(len(short[0]), len(short[-1])) > 3 and "with" not in (short[0], short[-1])
        return " ".join(short if is_sayable and chance.random() < SHORTENED else words)


def _menu(cuisine: dict[str, Any]) -> Menu:
    sizes = tuple(Variation(size, 0) for size in cuisine["sizes"])
    groups = (ModifierGroup("Options", tuple(map(Option, cuisine["options"]))),)
    dishes = cuisine["dishes"].items()
    return Menu(tuple(Item(name, sizes, category, groups=groups) for category, names in dishes for name in names))


def _plural(name: str) -> str:
    return name if name.endswith("s") else f"{name}es" if name.endswith(("ch", "sh", "x")) else f"{name}s"


def _number(chance: Random, number: int) -> str:
    return str(number) if chance.random() < 0.4 else say_number(number)


def _amount(chance: Random) -> str:
    minutes = f"{_number(chance, chance.choice([10, 15, 20, 30, 40, 45]))} minutes"
    return chance.choice([minutes, minutes, "half an hour", "an hour", "an hour", "two hours", "an hour and a half"])


def _date(chance: Random) -> str:
    weekday, month, day = chance.choice(WEEKDAYS), chance.choice(MONTHS), chance.randint(1, 30)
    suffix = "th" if 10 < day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    nth = chance.choice([f"{day}{suffix}", f"{day}{suffix}", say_ordinal(day)])
    usual = [
        "today",
        "tonight",
        "tomorrow",
        weekday,
        f"this {weekday}",
        f"next {weekday}",
        f"the {nth}",
        f"{month} {nth}",
    ]
    rarer = [
        *("tomorrow night", "tomorrow evening", "this evening", "the day after tomorrow", "day after tomorrow"),
        *(
            f"{weekday} {part}"
            for part in ("night", "evening", "next week", "this week", f"the {nth}", f"{month} {nth}")
        ),
        *(f"the {nth} of {month}", f"{nth} of {month}", f"{nth} of this month", f"the {nth} of next month"),
        *(f"{month} {day}", f"{month} the {nth}", f"{nth} {month}", f"{chance.randint(1, 12)}/{day}"),
        *(f"this coming {weekday}", f"a week from {weekday}", f"next week {weekday}", "christmas eve"),
    ]
    return chance.choice(chance.choice([usual, usual, rarer]))


def _time(chance: Random) -> str:
    hour, minute = chance.choice([1, 2, 5, 6, 6, 7, 7, 8, 8, 9, 10, 11, 12]), chance.choice([15, 30, 30, 30, 45])
    said, digital, spoken = _number(chance, hour), f"{hour}:{minute}", say_clock(hour, minute)
    fraction = chance.choice(["half past", "half past", "quarter past", "quarter to", "a quarter to", "half"])
    clock = chance.choice([said, said, digital, digital, spoken, f"{fraction} {said}", f"{said} o'clock"])
    part = "morning" if hour in (10, 11) else "afternoon" if hour in (12, 1, 2) else "evening"
    half = chance.choice(["am", "a.m."] if part == "morning" else ["pm", "pm", "p.m."])
    rarer = [
        *(
            "noon",
            f"{hour + 12 * (hour < 10)}:{minute}",
            f"{hour}{minute}",
            f"{hour}.{minute}",
            f"{say_number(hour)}ish",
        ),
        *(f"{hour}{half}", f"{digital}{half}", f"{part} {clock}", f"{hour}:00", f"ten to {said}"),
    ]
    return chance.choice([clock, clock, clock, f"{clock} {half}", f"{clock} in the {part}", chance.choice(rarer)])


def _digits(chance: Random, lengths: Sequence[int]) -> str:
    groups = ["".join(chance.choices("01234555567890", k=length)) for length in lengths]
    if chance.random() < 0.7:
        return chance.choice([" ", " ", "-", "-", ""]).join(groups)
    zero = chance.choice(["zero", "oh"])
    spoken = (" ".join(say_number(int(digit)) if digit != "0" else zero for digit in group) for group in groups)
    return re.sub(r"\b(\w+) \1\b", chance.choice([r"\1 \1", r"double \1"]), chance.choice([", ", " "]).join(spoken))


def _spelled(chance: Random, name: str) -> str:
    return chance.choice([" ", "-", "-", ", "]).join(letter for letter in name if letter.isalpha())
