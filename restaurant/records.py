"""What a venue's reservations, orders and messages have in common."""

import re
import secrets
import string
import unicodedata
from collections.abc import Callable, Sequence
from copy import copy
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, Select, Table, and_, insert, select, true, update

from hostline.resources import Resources
from hostline.store import outbox
from hostline.support.clock import wall_time
from hostline.support.errors import Conflict
from restaurant.tables import orders, reservations, venue_changes
from restaurant.venue import Venue

CODE_DIGITS = 6
Guard = Callable[[Connection, Any, Any], None]
"""Given a record as it was, or None, and as it now is, before the commit. It raises to refuse the write."""


class Stale(Conflict):
    def __init__(self) -> None:
        super().__init__("Someone else has just changed that. Look at it again, then repeat your change.")


def require_revision(stored: int, expected: int | None) -> None:
    if expected not in (None, stored):
        raise Stale


def venue_lock(venue_id: str) -> str:
    """One for all of a venue's records, because orders and reservations draw on the same codes."""
    return f"reservations:{venue_id}"


def count_change(connection: Connection, venue_id: str) -> None:
    """The venue's lock must be held."""
    more = update(venue_changes).filter_by(venue=venue_id).values(count=venue_changes.c["count"] + 1)
    if not connection.execute(more).rowcount:
        connection.execute(insert(venue_changes).values(venue=venue_id, count=1))


class Records:
    def __init__(self, venue: Callable[[], Venue], resources: Resources) -> None:
        self._venue = venue
        self._venue_id = venue().id
        self._clock = resources.clock
        self._database = resources.database
        self._webhooks = [url] if (url := resources.settings.webhook_url) else []
        self._lock = venue_lock(self._venue_id)
        self._guard: Guard = lambda connection, old, new: None

    def guarded_by(self, guard: Guard) -> Self:
        """The same records, for a caller to write to."""
        twin = copy(self)
        twin._guard = guard
        return twin

    @property
    def venue(self) -> Venue:
        return self._venue()

    def now(self) -> datetime:
        return self._clock.now(self.venue.timezone)

    def _announce(self, connection: Connection, kind: str, data: BaseModel, notify: Sequence[str]) -> None:
        outbox.enqueue(connection, [*self._webhooks, *notify], fact(kind, data))
        self._count_change(connection)

    def changes(self) -> int:
        """Grows with each write to any of the venue's records."""
        with self._database.read() as connection:
            return connection.scalar(select(venue_changes.c["count"]).filter_by(venue=self._venue_id)) or 0

    def _count_change(self, connection: Connection) -> None:
        count_change(connection, self._venue_id)

    def _matching(self, table: Table, words: str) -> Select[Any]:
        """The latest rows with part of this name, number or code."""
        digits = re.sub(r"[\s()+#.-]", "", words)
        fits: ColumnElement[bool]
        if digits.isdecimal():  # A number that is typed with its trunk prefix is stored without it.
            fits = table.c.code.startswith(digits) | table.c.phone.contains(digits.lstrip("0") or digits)
        else:
            fits = and_(true(), *(_has_word(table, word) for word in words.split()))
        return select(table).where(table.c.venue == self._venue_id, fits).order_by(table.c.position.desc()).limit(50)

    def _new_code(self, connection: Connection) -> str:
        # Digits survive a phone line better than letters. With no leading zero, a spreadsheet keeps them too.
        lowest = 10 ** (CODE_DIGITS - 1)
        while True:
            code = str(lowest + secrets.randbelow(9 * lowest))
            uses = (
                select(table.c.code).where(table.c.venue == self._venue_id, table.c.code == code)
                for table in (reservations, orders)
            )
            if not any(map(connection.scalar, uses)):
                return code


def _has_word(table: Table, word: str) -> ColumnElement[bool]:
    """Whatever its case and accents, which the two databases have no common way to ignore."""
    letters = (_WITH_ACCENTS.get(_bare(letter), {letter, letter.lower()[0], letter.upper()[0]}) for letter in word)
    return table.c.name.regexp_match("".join(f"({'|'.join(map(re.escape, sorted(forms)))})" for forms in letters))


def _bare(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0].lower()


_LATIN = [*map(chr, (*range(0x250), *range(0x1E00, 0x1F00)))]
_WITH_ACCENTS = {bare: {letter for letter in _LATIN if _bare(letter) == bare} for bare in string.ascii_lowercase}


def fact(kind: str, data: BaseModel) -> dict[str, object]:
    return {"type": kind, "timestamp": wall_time().isoformat(), "data": data.model_dump(mode="json")}
