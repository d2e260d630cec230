"""Messages that callers leave. Every method blocks."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, Literal
from uuid import uuid4

from pydantic import BaseModel
from sqlalchemy import ColumnElement, delete, insert, select, true, update

from hostline.store import outbox
from hostline.store.database import Database
from hostline.store.paging import Page, page_of, position
from hostline.store.tables import caller_messages as messages
from hostline.support.clock import wall_time
from hostline.support.errors import NotFound

MOST_PER_CALL = 3
MessageStatus = Literal["new", "done"]
row = messages.c


class CallerMessage(BaseModel):
    id: str
    session_id: str
    venue: str | None
    status: MessageStatus
    name: str
    phone: str
    text: str
    created_at: datetime


class Messages:
    """Those of one venue, or with None of all. Given an `org`, those that other orgs' users left are left out."""

    def __init__(self, database: Database, venue: str | None = None, org: str | None = None) -> None:
        self._database = database
        self._owner = {"venue": venue, "org": org}
        self._theirs: ColumnElement[bool] = true() if venue is None else row.venue == venue
        if org is not None:
            self._theirs &= row.org.is_(None) | row.org.in_(("", org))

    def leave(self, session_id: str, *, name: str, phone: str, text: str, notify: Iterable[str] = ()) -> bool:
        """False if the call has left as many as it may. The same message a second time is stored once."""
        with self._database.write(f"messages:{session_id}") as connection:
            left = connection.execute(select(row.name, row.phone, row.text).filter_by(session_id=session_id)).all()
            if (name, phone, text) in map(tuple, left):
                return True
            if len(left) >= MOST_PER_CALL:
                return False
            now, said = wall_time(), {"name": name, "phone": phone, "text": text}
            values = {"id": uuid4().hex, "session_id": session_id, "created_at": now} | self._owner | said
            connection.execute(insert(messages), values)
            data = _message(values).model_dump(mode="json")
            fact = {"type": "message_created", "timestamp": now.isoformat(), "data": data}
            outbox.enqueue(connection, notify, fact, session_id=session_id)
            return True

    def page(
        self, status: MessageStatus | None = None, cursor: str | None = None, limit: int = 50
    ) -> Page[CallerMessage]:
        """Newest first."""
        query = select(messages).where(self._theirs).order_by(row.position.desc()).limit(limit + 1)
        if status:
            query = query.where(row.done_at.is_(None) if status == "new" else row.done_at.is_not(None))
        if cursor:
            query = query.where(row.position < position(cursor))
        with self._database.read() as connection:
            rows = connection.execute(query).mappings().all()
        return page_of(rows, limit, item=_message, cursor=lambda found: found["position"])

    def all(self) -> list[CallerMessage]:
        with self._database.read() as connection:
            rows = connection.execute(select(messages).where(self._theirs).order_by(row.position))
            return [_message(found) for found in rows.mappings()]

    def mark(self, message_id: str, status: MessageStatus) -> CallerMessage:
        done_at = wall_time() if status == "done" else None
        change = update(messages).where(self._theirs, row.id == message_id).values(done_at=done_at)
        with self._database.write() as connection:
            if found := connection.execute(change.returning(messages)).mappings().first():
                return _message(found)
        raise NotFound("No message has that id.")

    def calls_that_gave(self, phone: str) -> set[str]:
        with self._database.read() as connection:
            return set(connection.scalars(select(row.session_id).where(self._theirs, row.phone == phone)))

    def erase(self, phone: str) -> int:
        with self._database.write() as connection:
            return connection.execute(delete(messages).where(self._theirs, row.phone == phone)).rowcount

    def forget_done(self, before: datetime) -> None:
        """One that nobody has dealt with is kept, however old."""
        with self._database.write() as connection:
            connection.execute(delete(messages).where(self._theirs, row.done_at < before))


def _message(values: Mapping[Any, Any]) -> CallerMessage:
    return CallerMessage.model_validate({**values, "status": "done" if values.get("done_at") else "new"})
