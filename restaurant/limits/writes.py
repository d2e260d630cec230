"""The log of what each call wrote, which the caps count and staff undo. Every method blocks on the database."""

import datetime as dt
from typing import Any, Literal, NamedTuple

from sqlalchemy import Column, Connection, delete, insert, select, update

from hostline.resources import CallInfo
from restaurant.guests.inbox import Message
from restaurant.limits.source import source_of
from restaurant.orders.order import Order
from restaurant.records import Records
from restaurant.reservations.reservation import Reservation
from restaurant.reservations.waitlist import Waiting
from restaurant.tables import call_writes, messages, orders, reservations, waitlist

Kind = Literal["bookings", "waitlist", "orders", "messages"]
Record = Reservation | Waiting | Order | Message
KINDS: dict[type[Record], Kind] = {Reservation: "bookings", Waiting: "waitlist", Order: "orders", Message: "messages"}
KEYS: dict[Kind, Column[str]] = {
    "bookings": reservations.c.code,
    "waitlist": waitlist.c.id,
    "orders": orders.c.code,
    "messages": messages.c.id,
}
RESTORABLE = {"status", "date", "time", "party_size", "late_minutes", "lines", "pickup_at", "total_cents", "allergies"}
KEPT_FOR = dt.timedelta(days=30)
row = call_writes.c


class CallWrite(NamedTuple):
    kind: Kind
    record: str
    is_new: bool
    earlier: dict[str, Any]
    revision: int | None
    undone_at: dt.datetime | None


def key_of(record: Record) -> str:
    return record.code if isinstance(record, Reservation | Order) else record.id


class CallWrites(Records):
    def add(self, connection: Connection, call: CallInfo, old: Record | None, new: Record) -> None:
        key = {"venue": self._venue_id, "session_id": call.session_id, "kind": KINDS[type(new)], "record": key_of(new)}
        first = connection.execute(select(call_writes).filter_by(**key)).first()
        values = {
            "source": source_of(call, self._venue_id),
            "earlier": (_earlier(old, new) if old else {}) | (first.earlier if first and not first.undone_at else {}),
            "revision": new.revision if isinstance(new, Reservation | Order) else None,
            "written_at": self.now(),
            "undone_at": None,
        }
        if first:
            connection.execute(update(call_writes).filter_by(**key).values(values))
        else:
            connection.execute(insert(call_writes).values(key | values | {"is_new": old is None}))

    def of(self, session_id: str) -> list[CallWrite]:
        query = select(*(row[name] for name in CallWrite._fields)).filter_by(
            venue=self._venue_id, session_id=session_id
        )
        with self._database.read() as connection:
            return [CallWrite(*found) for found in connection.execute(query.order_by(row.written_at, row.record))]

    def numbers_of(self, session_id: str) -> list[str]:
        """Those on the records that the call made."""
        made = select(row.record).filter_by(venue=self._venue_id, session_id=session_id, is_new=True)
        queries = (
            select(key.table.c.phone).filter_by(venue=self._venue_id).where(key.in_(made.filter_by(kind=kind)))
            for kind, key in KEYS.items()
        )
        with self._database.read() as connection:
            return sorted({phone for query in queries for phone in connection.scalars(query) if phone})

    def mark_undone(self, session_id: str, write: CallWrite) -> None:
        key = {"venue": self._venue_id, "session_id": session_id, "kind": write.kind, "record": write.record}
        with self._database.write(self._lock) as connection:
            connection.execute(update(call_writes).filter_by(**key).values(undone_at=self.now()))
            self._count_change(connection)

    def forget_old(self) -> None:
        """A source goes as soon as it no longer counts, since a number's digest can be found by trying numbers."""
        now, ours = self.now(), row.venue == self._venue_id
        is_old = ours & (row.written_at < now - KEPT_FOR)
        counted_since = now - dt.timedelta(hours=self.venue.limits.source_hours)
        is_spent = ours & (row.written_at < counted_since) & row.source.is_not(None)
        with self._database.read() as connection:
            if not connection.scalar(select(row.record).where(is_old | is_spent).limit(1)):
                return
        with self._database.write(self._lock) as connection:
            connection.execute(delete(call_writes).where(is_old))
            connection.execute(update(call_writes).where(is_spent).values(source=None))


def _earlier(old: Record, new: Record) -> dict[str, Any]:
    """It leaves out whatever says who the guest is, so that erasing a guest leaves nothing of them here."""
    before, after = old.model_dump(mode="json"), new.model_dump(mode="json")
    changed = {name for name in before if before[name] != after[name]}
    earlier = {name: before[name] for name in changed & RESTORABLE}
    if "notes" in changed:
        earlier["note_count"] = len(before["notes"])  # A caller can only add to them.
    return earlier | ({"contact_changed": True} if changed & {"name", "phone"} else {})
