"""How many wrong credentials each address has sent lately, to any process. Every method blocks."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete, insert, select, update

from hostline.store.database import Database
from hostline.store.tables import wrong_keys

row = wrong_keys.c


@dataclass(frozen=True)
class Tally:
    guesses: int
    until: datetime


class WrongKeys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def tally(self, address: str, now: datetime) -> Tally | None:
        query = select(row.guesses, row.until).where(row.address == address, row.until > now)
        with self._database.read() as connection:
            found = connection.execute(query).first()
        return Tally(*found) if found else None

    def add(self, address: str, now: datetime, period: timedelta) -> Tally:
        """An address's period starts with its first guess."""
        more = update(wrong_keys).where(row.address == address).values(guesses=row.guesses + 1)
        with self._database.write(lock="wrong keys") as connection:
            connection.execute(delete(wrong_keys).where(row.until <= now))
            if found := connection.execute(more.returning(row.guesses, row.until)).first():
                return Tally(*found)
            connection.execute(insert(wrong_keys).values(address=address, guesses=1, until=now + period))
        return Tally(1, now + period)
