"""One person's records in an app, and what erasing them came to."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from pydantic import BaseModel


@dataclass(frozen=True)
class Guest:
    """What an app knows of a phone number. The runtime finds their calls from it, and erases those first."""

    number: str
    """In E.164."""
    erase: Callable[[Collection[str]], Mapping[str, int]]
    """Given the ids of their calls, deletes the app's records and says how many of each kind. It may block."""
    session_ids: Collection[str] = ()
    """The calls that made their records."""
    references: Mapping[str, Collection[str]] = field(default_factory=dict)
    """Their records' codes and ids, by venue. A call whose state holds one was about them."""


class Erased(BaseModel):
    counts: dict[str, int]
    """By kind, such as `calls` or `reservations`."""
    compacted: bool
    """False if the database was too large or too busy to rewrite, so that its files may still hold old copies."""
