"""Calls in a room with nobody to answer them. Every process sees the same list, and one at a time acts on a call."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete, insert, select, update

from hostline.store.database import Database
from hostline.store.sessions import Json
from hostline.store.tables import waiting_calls
from hostline.support.clock import wall_time

row = waiting_calls.c


@dataclass(frozen=True)
class Wait:
    config: Json | None
    """For the session, if there is none yet. None if no venue would take it."""
    since: datetime


class WaitingCalls:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ids(self) -> set[str]:
        with self._database.read() as connection:
            return set(connection.scalars(select(row.session_id)))

    def add(self, session_id: str, config: Json | None, *, grace: timedelta) -> None:
        with self._database.write(lock=session_id) as connection:
            if not connection.scalar(select(row.session_id).where(row.session_id == session_id)):
                now = wall_time()
                values = {"session_id": session_id, "config": config, "since": now, "due_at": now + grace}
                connection.execute(insert(waiting_calls), values)

    def take_turn(self, session_id: str, *, lasting: timedelta) -> Wait | None:
        """None if it is too soon, or another process has this turn."""
        now = wall_time()
        due = update(waiting_calls).where(row.session_id == session_id, row.due_at <= now)
        with self._database.write() as connection:
            taken = connection.execute(due.values(due_at=now + lasting).returning(row.config, row.since)).first()
        return Wait(*taken) if taken else None

    def remove(self, session_id: str) -> None:
        with self._database.write() as connection:
            connection.execute(delete(waiting_calls).where(row.session_id == session_id))
