"""What a printed menu packs into a dish's name and category: a number, a choice, diet marks, a path."""

import re
from dataclasses import dataclass

from restaurant.venue.menu_cells import DIET_MARKS

LONGEST_CHOICE_WORDS = 4
_NUMBER = re.compile(r"(?:(?:#|no\.) ?([a-z]?\d{1,3}[a-z]?)\b[.):]?|([a-z]?\d{1,3}[a-z]?)(?:[.):]| -)(?!\d)) *", re.I)
_BRACKETS = re.compile(r" ?\(([^()]*)\)")
# Not the slash of "1/2", "w/ rice" or "and/or".
_SLASH = re.compile(r"(?<!\d)(?<!\bw)(?<!\band)/|(?<=\d) / (?=\D)", re.IGNORECASE)
_SQUARE_ID = re.compile(r" ?\([A-Z0-9]{20,32}\)")


@dataclass(frozen=True)
class Title:
    names: tuple[str, ...]
    """Several if the row is for several dishes at one price."""
    number: str | None = None
    choices: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()


def read_title(written: str) -> Title:
    numbered = _NUMBER.match(written)
    name = written[numbered.end() :] if numbered else written
    choices: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()
    for brackets in _BRACKETS.finditer(name):
        listed = tuple(filter(None, re.split(r"[,/ ]+", brackets[1].lower())))
        if listed and all(mark in DIET_MARKS for mark in listed):
            marks += listed
        elif not choices and len(parts := alternatives(brackets[1])) > 1:
            choices = parts
        else:
            continue
        name = name.replace(brackets[0], "")
    if not any(map(str.isalpha, name)):
        return Title((written,))
    return Title(_dishes(name.strip()), numbered and (numbered[1] or numbered[2]), choices, marks)


def alternatives(text: str) -> tuple[str, ...]:
    """The parts of "Lemon / Peach" or "beef, lamb or tofu". None of a phrase that only has an "or" in it."""
    parts = re.split(r",? or |,", text, flags=re.I) if " or " in text.lower() else _SLASH.split(text)
    parts = [re.sub(r"(?i)^(?:your )?choice of ", "", part.strip()) for part in parts]
    return tuple(parts) if all(0 < len(part.split()) <= LONGEST_CHOICE_WORDS for part in parts) else ()


def read_categories(written: str, *, is_square: bool) -> tuple[str, ...]:
    """The narrowest first. Square lists several, each perhaps a path, or with an id where two share a name."""
    plain = _SQUARE_ID.sub("", written)
    paths = re.split(r"[|,]" if is_square or plain != written else r"\|", plain)
    names = (name.strip() for path in paths for name in reversed(path.split(">")))
    return tuple({name.casefold(): name for name in names if name}.values())


def _dishes(name: str) -> tuple[str, ...]:
    parts = alternatives(name) if _SLASH.search(name) and "(" not in name else ()
    if len(parts) < 2:
        return (name,)
    *firsts, last = parts
    tail = last.partition(" ")[2]
    is_shared = tail and " / " not in name and all(" " not in first and first != tail for first in firsts)
    return (*(f"{first} {tail}" for first in firsts), last) if is_shared else parts  # "Lamb/Chicken Biryani"
