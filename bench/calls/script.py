"""What a caller sets out to say and to get."""

from dataclasses import dataclass, field
from pathlib import Path

DETAILS = ("date", "time", "party_size")
AWAITED = (*DETAILS, "name", "phone", "confirmation", "item", "option", "code", "message")
ANSWERS = (*DETAILS, "name", "phone", "code", "message", "option", "done", "yes", "open", "bye")


@dataclass(frozen=True)
class Turn:
    say: str
    at: tuple = ()
    hears: tuple = ()
    never_hears: tuple = ()
    allergen: bool = False
    again: str | bool | None = None
    picks: int | None = None
    before: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Line:
    item: str
    quantity: int = 1
    variation: str | None = None
    options: tuple = ()


@dataclass
class Call:
    """A row, stored or wanted, is a dict with a `kind`. A goal that `amends` holds an index into `has`."""

    id: str
    venue: Path
    now: str
    name: str
    phone: str
    turns: list
    goals: list
    answers: dict = field(default_factory=dict)
    calling_number: str | None = None
    has: list = field(default_factory=list)
    full: tuple = ()
    sold_out: tuple = ()
    ends_at_read_back: bool = False


def row(kind, name, phone, **fields):
    blank = {} if kind == "message" else {"cancelled": False, "allergies": [], "notes": []}
    blank |= {"waits": False, "late": None} if kind == "table" else {}
    return {"kind": kind, "name": name, "phone": phone} | blank | fields
