"""What is remembered of a guest who rings again."""

from typing import NamedTuple

from sqlalchemy import select

from restaurant.records import Records
from restaurant.tables import orders, reservations


class Regular(NamedTuple):
    name: str
    allergies: list[str]


class Regulars(Records):
    def by_number(self, phone: str) -> Regular | None:
        """As on the number's latest reservation or order. Blocks on the database."""
        queries = (
            select(table.c.created_at, table.c.name, table.c.allergies)
            .filter_by(venue=self._venue_id, phone=phone)
            .order_by(table.c.position.desc())
            .limit(1)
            for table in (reservations, orders)
        )
        with self._database.read() as connection:
            found = [row for query in queries for row in connection.execute(query)]
        latest = max(found, key=lambda row: row.created_at, default=None)
        return Regular(latest.name, latest.allergies) if latest else None
