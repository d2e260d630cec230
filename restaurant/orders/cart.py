"""An order while it is being put together."""

from typing import Literal

from pydantic import BaseModel

from restaurant.orders.order import OrderLine

LONGEST_NOTE = 200


class Wish(BaseModel):
    """How a dish is wanted, before it is known which of the dish's options that means."""

    said: str
    keys: tuple[str, ...]
    manner: str = ""
    """Empty, "extra", "no" or "half"."""


class Line(BaseModel):
    number: int = 0
    """Stays the same when other lines come and go."""
    item: str | None = None
    variation: str | None = None
    quantity: int = 1
    options: list[str] = []
    note: str = ""
    said: str = ""
    candidates: tuple[str, ...] = ()
    wishes: list[Wish] = []
    """Kept until it is known which of the candidates is meant."""
    either: tuple[str, ...] = ()
    """Options that the caller's words fit equally well."""

    def add_note(self, note: str) -> None:
        if note not in self.note:
            self.note = f"{self.note}, {note}".lstrip(", ")[-LONGEST_NOTE:]

    def ordered(self) -> OrderLine:
        return OrderLine(item=self.item or "", **self.model_dump(include={"variation", "quantity", "options", "note"}))


class Cart(BaseModel):
    lines: list[Line] = []
    lines_made: int = 0
    focus: int = 0
    """The number of the line that "that" and "those" mean."""
    remainder: int = 0
    """The number of the line that "the others" means, after some of it were made different."""

    def line(self, number: int) -> Line | None:
        return next((line for line in self.lines if line.number == number), None)

    def append(self, line: Line) -> Line:
        self.lines_made += 1
        line.number = self.focus = self.lines_made
        self.lines.append(line)
        return line

    def ordered(self) -> list[OrderLine]:
        return [line.ordered() for line in self.lines if line.item]


class Problem(BaseModel):
    kind: Literal[
        "unknown",
        "not_offered",
        "over_limit",
        "sold_out",
        "not_in_order",
        "quantity",
        "full",
        "no_halves",
        "not_served",
    ]
    words: str
    item: str = ""
    limit: int = 0
