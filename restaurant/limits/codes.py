"""Finding a record by a code that a caller gives, and counting the wrong ones. Every method blocks on the database."""

import datetime as dt
from typing import Literal

from sqlalchemy import Connection, delete, func, insert, select

from hostline.resources import CallInfo
from restaurant.guests.names import same_name
from restaurant.limits.source import source_of
from restaurant.records import Records
from restaurant.tables import orders, reservations, wrong_codes

Verdict = Literal["right", "wrong", "needs_name", "wrong_with_name"]
MOST_EXTRA_WORDS = 2
row = wrong_codes.c


class Codes(Records):
    def judge(self, call: CallInfo, attempt: int, code: str, name: str | None) -> Verdict:
        """After too many wrong codes a name is needed too. Nobody is shut out, or a stranger could shut out guests.

        The name is asked for whether or not the code exists. An `attempt` that is repeated counts once.
        """
        key = {"venue": self._venue_id, "session_id": call.session_id, "attempt": attempt}
        source = source_of(call, self._venue_id)
        # Under a lock, so that guesses made at once cannot all pass before any is counted.
        with self._database.write(f"codes:{self._venue_id}") as connection:
            connection.execute(delete(wrong_codes).filter_by(**key))
            queries = (
                select(table.c.name, table.c.phone).filter_by(venue=self._venue_id, code=code)
                for table in (reservations, orders)
            )
            guest = next((found for query in queries for found in connection.execute(query).all()), None)
            is_guarded = self._is_under_guessing(connection, source)
            if guest and (not is_guarded or (guest.phone and guest.phone == call.calling_number)):
                return "right"
            if is_guarded and not name:
                return "needs_name"
            if guest and name and _is_their_name(name, guest.name):
                return "right"
            connection.execute(insert(wrong_codes).values(key | {"source": source, "tried_at": self.now()}))
            return "wrong_with_name" if is_guarded else "wrong"

    def forget_old(self) -> None:
        is_old = (row.venue == self._venue_id) & (row.tried_at <= self._counted_since())
        with self._database.read() as connection:
            if not connection.scalar(select(row.session_id).where(is_old).limit(1)):
                return
        with self._database.write(f"codes:{self._venue_id}") as connection:
            connection.execute(delete(wrong_codes).where(is_old))

    def _is_under_guessing(self, connection: Connection, source: str | None) -> bool:
        counts = select(func.count(), func.count().filter(row.source == (source or "")))
        recent = counts.where(row.venue == self._venue_id, row.tried_at > self._counted_since())
        at_venue, from_source = connection.execute(recent).one()
        limits = self.venue.limits
        return bool(at_venue >= limits.wrong_codes_per_venue or from_source >= limits.wrong_codes_per_source)

    def _counted_since(self) -> dt.datetime:
        return self.now() - dt.timedelta(hours=self.venue.limits.hours)


def _is_their_name(said: str, stored: str) -> bool:
    """A list of common names is many guesses, not one."""
    return len(said.split()) <= len(stored.split()) + MOST_EXTRA_WORDS and same_name(said, stored)
