"""Stored sessions. Only the holder of a session's lease may write to it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, RowMapping, Table, delete, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from hostline.store import counters, outbox
from hostline.store.database import Database
from hostline.store.paging import Page, page_of, position
from hostline.store.tables import events, sessions, turns
from hostline.support.clock import wall_time
from hostline.support.errors import SessionNotFound

Json = dict[str, Any]
row = sessions.c
# A lease is renewed every second. A caller in a room cannot wait for it to run out.
SILENCE = timedelta(seconds=2.5)


@dataclass(frozen=True)
class StoredSession:
    columns: RowMapping
    turns: list[Json]


@dataclass
class Changes:
    """Everything that one save writes, in one transaction."""

    columns: Json = field(default_factory=dict)
    turns: dict[int, Json] = field(default_factory=dict)
    events: dict[int, Json] = field(default_factory=dict)
    webhooks: list[tuple[Sequence[str], Json]] = field(default_factory=list)
    counts: Mapping[str, float] = field(default_factory=dict)
    repeated: bool = False


class SessionStore:
    def __init__(self, database: Database, *, holder: str, lease: timedelta) -> None:
        self._database = database
        self._holder = holder
        self._lease = lease

    def create(self, columns: Json) -> str:
        """Returns the id of the new session, or of the one that already has its id or conversation key."""
        now = wall_time()
        fresh = {"status": "active", "version": 0, "has_audio": False, "stop_requested": False}
        try:
            with self._database.write() as connection:
                connection.execute(insert(sessions), columns | fresh | {"created_at": now, "updated_at": now})
        except IntegrityError:
            if self._ids(row.id == columns["id"]):
                return str(columns["id"])
            if existing := self.find_conversation(columns["org"], columns["user_id"], columns["conversation_key"]):
                return existing
            raise
        return str(columns["id"])

    def find_conversation(self, org: str, user: str, key: str) -> str | None:
        found = self._ids(row.org == org, row.user_id == user, row.conversation_key == key)
        return found[0] if found else None

    def header(self, session_id: str) -> RowMapping:
        """Whose session it is and how far it has got, without its content."""
        whose = (row.org, row.user_id, row.venue)
        query = select(*whose, row.status, row.version, row.has_audio).where(row.id == session_id)
        with self._database.read() as connection:
            return _existing(connection.execute(query).mappings().first(), session_id)

    def versions(self, session_ids: Collection[str]) -> dict[str, int]:
        """Of those that exist. Each save raises a session's version."""
        with self._database.read() as connection:
            found = connection.execute(select(row.id, row.version).where(row.id.in_(session_ids)))
            return {session.id: session.version for session in found}

    def load(self, session_id: str) -> StoredSession:
        with self._database.read() as connection:
            found = connection.execute(select(sessions).where(row.id == session_id)).mappings().first()
            return with_turns(connection, _existing(found, session_id))

    def page(
        self, org: str | None, user: str | None, cursor: str | None, limit: int, *, venue: str | None = None
    ) -> Page[StoredSession]:
        query = select(sessions).order_by(row.position.desc()).limit(limit + 1)
        if org is not None:
            query = query.where(row.org == org, row.user_id == user)
        if venue:
            query = query.where(row.venue.is_(None) | (row.venue == venue))
        if cursor:
            query = query.where(row.position < position(cursor))
        with self._database.read() as connection:
            rows = connection.execute(query).mappings().all()
            return page_of(rows, limit, item=lambda r: with_turns(connection, r), cursor=lambda r: r["position"])

    def turns_before(self, session_id: str, before: str | None, limit: int) -> Page[Json]:
        query = select(turns).where(turns.c.session_id == session_id).order_by(turns.c.position.desc())
        if before:
            query = query.where(turns.c.position < position(before))
        with self._database.read() as connection:
            rows = connection.execute(query.limit(limit + 1)).all()
        return page_of(rows, limit, item=lambda turn: turn.body, cursor=lambda turn: turn.position)

    def events_after(self, session_id: str, after: int, limit: int = 500) -> list[Json]:
        query = select(events.c.body).where(events.c.session_id == session_id, events.c.position > after)
        with self._database.read() as connection:
            return list(connection.scalars(query.order_by(events.c.position).limit(limit)))

    def acquire(self, session_id: str, *, take_over: bool = False) -> tuple[bool, RowMapping]:
        """Takes the lease of an active session if it is free. Also returns the session as it was found.

        A call in a room is free only to `take_over`, and as soon as its holder has gone silent.
        """
        lease_columns = (row.holder, row.held_until, row.updated_at)
        query = select(row.status, row.version, row.has_audio, row.room, *lease_columns).where(row.id == session_id)
        with self._database.write(lock=session_id) as connection:
            found = _existing(connection.execute(query.with_for_update()).mappings().first(), session_id)
            now = wall_time()
            if found["holder"] in (None, self._holder):
                free = True
            elif found["has_audio"] and found["room"]:
                free = take_over and found["updated_at"] < now - SILENCE
            else:
                free = found["held_until"] < now
            if acquired := free and found["status"] == "active":
                lease = {"holder": self._holder, "held_until": now + self._lease, "updated_at": now}
                connection.execute(update(sessions).where(row.id == session_id).values(lease))
            return acquired, found

    def save(self, session_id: str, changes: Changes, *, release: bool) -> bool:
        """False, with nothing written, if the session was erased or its lease was taken."""
        ours = update(sessions).where(row.id == session_id, row.holder == self._holder)
        with self._database.write(lock=session_id) as connection:
            now = wall_time()
            lease = {"holder": None, "held_until": None} if release else {"held_until": now + self._lease}
            if not connection.execute(ours, changes.columns | lease | {"updated_at": now}).rowcount:
                return False
            if changes.turns:
                # A turn is saved again when a tool call is added to it.
                resaved = turns.c.position.in_(list(changes.turns))
                connection.execute(delete(turns).where(turns.c.session_id == session_id, resaved))
            _append(connection, turns, session_id, changes.turns)
            # A save whose commit got no answer is made again, and may find its events there already.
            last = select(func.max(events.c.position)).where(events.c.session_id == session_id)
            stored = (connection.scalar(last) or 0) if changes.repeated else 0
            _append(connection, events, session_id, {at: body for at, body in changes.events.items() if at > stored})
            for urls, body in changes.webhooks:
                if not stored or body["id"] > stored:
                    outbox.enqueue(connection, urls, body, session_id=session_id)
            counters.add(connection, changes.counts)
        return True

    def renew(self, session_ids: Sequence[str]) -> dict[str, bool]:
        """Extends leases. Returns whether a stop was requested, for each session that is still ours."""
        ours = update(sessions).where(row.id.in_(session_ids), row.holder == self._holder)
        with self._database.write() as connection:
            now = wall_time()  # Only now, since the wait for the lock may have been long.
            renewed = ours.values(held_until=now + self._lease, updated_at=now).returning(row.id, row.stop_requested)
            return {found.id: found.stop_requested for found in connection.execute(renewed)}

    def request_stop(self, session_id: str) -> None:
        with self._database.write() as connection:
            connection.execute(update(sessions).where(row.id == session_id).values(stop_requested=True))

    def orphaned(self) -> list[str]:
        """Calls on a socket whose process has stopped renewing their lease."""
        return self._ids(row.held_until < wall_time(), row.has_audio, row.room.is_(None), row.holder != self._holder)

    def check_writable(self) -> None:
        with self._database.write():
            pass

    def expired(self) -> list[str]:
        return self._ids(row.expires_at < wall_time(), (row.holder == self._holder) | ~_held())

    def untouched_since(self, cutoff: datetime) -> list[str]:
        return self._ids(row.updated_at < cutoff, ~_held())

    def count_live_calls(self) -> int:
        query = select(func.count()).where(row.held_until > wall_time(), row.has_audio)
        with self._database.read() as connection:
            return connection.scalar(query) or 0

    def in_use(self, org: str, user: str, since: datetime) -> list[str]:
        theirs = (row.org == org, row.user_id == user)
        return self._ids(*theirs, row.status == "active", row.updated_at > since, limit=None)

    def erase(self, session_ids: Sequence[str]) -> None:
        with self._database.write() as connection:
            connection.execute(delete(sessions).where(row.id.in_(session_ids)))
        self._database.scrub()

    def _ids(self, *conditions: ColumnElement[bool], limit: int | None = 500) -> list[str]:
        with self._database.read() as connection:
            return list(connection.scalars(select(row.id).where(*conditions).limit(limit)))


def _held() -> ColumnElement[bool]:
    return row.held_until.is_not(None) & (row.held_until > wall_time())


def _existing(found: RowMapping | None, session_id: str) -> RowMapping:
    if found is None:
        raise SessionNotFound(session_id)
    return found


def with_turns(connection: Connection, columns: RowMapping) -> StoredSession:
    query = select(turns.c.body).where(turns.c.session_id == columns["id"]).order_by(turns.c.position)
    return StoredSession(columns, list(connection.scalars(query)))


def _append(connection: Connection, table: Table, session_id: str, bodies: Mapping[int, Json]) -> None:
    if bodies:
        rows = [{"session_id": session_id, "position": at, "body": body} for at, body in bodies.items()]
        connection.execute(insert(table), rows)
