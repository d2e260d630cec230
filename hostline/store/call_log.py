"""The sessions of one venue, or of an app with none, as its staff may read them. Every method blocks."""

import json
import re
from datetime import datetime

from sqlalchemy import Text, cast, func, or_, select

from hostline.store.database import Database
from hostline.store.paging import Page, page_of, position
from hostline.store.sessions import Json, StoredSession, with_turns
from hostline.store.tables import events, sessions
from hostline.support.errors import NotFound

row = sessions.c


class CallLog:
    """A venue with no org answers every org's users. Given an `org`, the other orgs' sessions are left out."""

    def __init__(self, database: Database, venue: str | None, org: str | None) -> None:
        self._database = database
        self._theirs = select(sessions).where(row.venue == venue)
        if org is not None:
            self._theirs = self._theirs.where(row.org.is_(None) | row.org.in_(("", org)))

    def last_change(self) -> datetime | None:
        """Of any venue's sessions, which an index has to hand."""
        with self._database.read() as connection:
            latest: datetime | None = connection.scalar(select(func.max(row.updated_at)))
        return latest

    def page(
        self,
        cursor: str | None,
        limit: int,
        *,
        words: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> Page[StoredSession]:
        """Newest first, without their turns. `words` are looked for in a call's state and its number."""
        query = self._theirs.order_by(row.position.desc()).limit(limit + 1)
        query = query.where(*([row.created_at >= since] if since else []), *([row.created_at < until] if until else []))
        if words:
            digits = re.sub(r"[\s()+#.-]", "", words)
            stored = digits if digits.isdecimal() else json.dumps(words.strip())[1:-1]
            texts = (cast(row.snapshot["state"], Text), cast(row.config["calling_number"], Text))
            query = query.where(or_(*(text.icontains(stored, autoescape=True) for text in texts)))
        if cursor:
            query = query.where(row.position < position(cursor))
        with self._database.read() as connection:
            rows = connection.execute(query).mappings().all()
        return page_of(rows, limit, item=lambda found: StoredSession(found, []), cursor=lambda found: found["position"])

    def load(self, session_id: str) -> StoredSession:
        with self._database.read() as connection:
            if found := connection.execute(self._theirs.where(row.id == session_id)).mappings().first():
                return with_turns(connection, found)
        raise NotFound("This venue has no call with that id.")

    def exchanges(self, session: StoredSession) -> list[Json]:
        """The data of each `turn_completed` event."""
        # PostgreSQL's JSON operators fail on a body that has a NUL anywhere in it.
        completed = cast(events.c.body, Text).contains('"turn_completed"')
        query = select(events.c.body).where(events.c.session_id == session.columns["id"], completed)
        with self._database.read() as connection:
            bodies = connection.scalars(query.order_by(events.c.position))
            return [body["data"] for body in bodies if body["type"] == "turn_completed"]
