"""Messages that callers leave for the staff. Every method blocks on the database."""

import datetime as dt
from collections.abc import Sequence
from typing import Any, Literal
from uuid import uuid4

from pydantic import BaseModel
from sqlalchemy import Connection, insert, select, update

from hostline.store import Page
from hostline.store.paging import page_of, position
from hostline.support.clock import wall_time
from hostline.support.errors import NotFound
from restaurant.records import Records
from restaurant.tables import messages

MessageKind = Literal[
    "large_party", "complaint", "question", "person", "missed_call", "lost_property", "event", "other"
]
MessageStatus = Literal["new", "done"]


class Message(BaseModel):
    id: str
    venue: str
    status: MessageStatus
    kind: MessageKind
    name: str | None
    phone: str | None
    text: str
    created_at: dt.datetime


class Inbox(Records):
    def leave(
        self,
        *,
        kind: MessageKind,
        text: str,
        name: str | None,
        phone: str | None,
        request_key: str,
        notify: Sequence[str] = (),
    ) -> Message:
        """Commits a message. A key that was used before amends its message, and never adds a second."""
        said = {"kind": kind, "text": text, "name": name, "phone": phone}
        with self._database.write(self._lock) as connection:
            if existing := self._find(connection, request_key=request_key):
                return self._amend(connection, existing, said, notify)
            identity = {"id": uuid4().hex, "venue": self._venue_id, "status": "new", "created_at": self.now()}
            message = Message.model_validate(said | identity)
            connection.execute(insert(messages), message.model_dump() | {"request_key": request_key})
            self._guard(connection, None, message)
            self._announce(connection, "message_created", message, notify)
            return message

    def mark(self, message_id: str, status: MessageStatus) -> Message:
        with self._database.write(self._lock) as connection:
            if existing := self._find(connection, id=message_id):
                return self._amend(connection, existing, {"status": status}, ())
            raise NotFound("No message has that id.")

    def page(
        self, status: MessageStatus | None = None, *, cursor: str | None = None, limit: int = 200
    ) -> Page[Message]:
        """Newest first."""
        query = select(messages).filter_by(venue=self._venue_id).order_by(messages.c.position.desc())
        if status:
            query = query.filter_by(status=status)
        if cursor:
            query = query.where(messages.c.position < position(cursor))
        with self._database.read() as connection:
            rows = connection.execute(query.limit(limit + 1)).mappings().all()
        return page_of(rows, limit, item=self._message, cursor=lambda found: found["position"])

    def on_the_board(self, most_done: int) -> list[Message]:
        """Every new one, newest first, and then those that were marked done last."""
        ours, row = select(messages).filter_by(venue=self._venue_id), messages.c
        done = ours.filter_by(status="done").order_by(row.done_at.desc().nulls_last(), row.position.desc())
        with self._database.read() as connection:
            queries = (ours.filter_by(status="new").order_by(row.position.desc()), done.limit(most_done))
            return [self._message(found) for query in queries for found in connection.execute(query).mappings()]

    def _amend(self, connection: Connection, old: Message, values: dict[str, Any], notify: Sequence[str]) -> Message:
        message = old.model_copy(update=values)
        if message != old:
            connection.execute(
                update(messages)
                .filter_by(venue=self._venue_id, id=old.id)
                .values(values | ({"done_at": wall_time()} if "status" in values else {}))
            )
            self._announce(connection, "message_changed", message, notify)
        return message

    def _find(self, connection: Connection, **columns: str) -> Message | None:
        found = connection.execute(select(messages).filter_by(venue=self._venue_id, **columns)).mappings().first()
        return self._message(found) if found else None

    def _message(self, row: Any) -> Message:
        return Message.model_validate(dict(row) | {"created_at": row["created_at"].astimezone(self.venue.timezone)})
