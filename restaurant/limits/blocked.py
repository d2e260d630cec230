"""Numbers that the staff have blocked. Every method blocks on the database."""

from pydantic import BaseModel
from sqlalchemy import Connection, delete, insert, select

from restaurant.records import Records
from restaurant.tables import blocked_numbers

row = blocked_numbers.c


class Block(BaseModel):
    phone: str
    blocked: bool


class BlockedNumbers(Records):
    def all(self) -> list[str]:
        query = select(row.phone).filter_by(venue=self._venue_id).order_by(row.blocked_at.desc(), row.phone)
        with self._database.read() as connection:
            return list(connection.scalars(query))

    def has(self, phone: str) -> bool:
        with self._database.read() as connection:
            return self.has_any(connection, phone)

    def has_any(self, connection: Connection, *phones: str | None) -> bool:
        given = [phone for phone in phones if phone]
        query = select(row.phone).where(row.venue == self._venue_id, row.phone.in_(given))
        return bool(given and connection.scalar(query))

    def set(self, phone: str, blocked: bool) -> Block:
        with self._database.write(self._lock) as connection:
            if not blocked:
                connection.execute(delete(blocked_numbers).filter_by(venue=self._venue_id, phone=phone))
            elif not self.has_any(connection, phone):
                connection.execute(
                    insert(blocked_numbers).values(venue=self._venue_id, phone=phone, blocked_at=self.now())
                )
            self._count_change(connection)
        return Block(phone=phone, blocked=blocked)
