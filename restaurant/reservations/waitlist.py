"""Parties that wait for a time that is taken. Every method blocks on the database."""

import datetime as dt
from collections.abc import Callable, Sequence
from typing import Any, Literal
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, insert, select, update

from hostline.resources import Resources
from hostline.store import Page
from hostline.store.paging import page_of, position
from hostline.support.errors import NotFound
from restaurant.guests import text_wording
from restaurant.guests.texts import Texts
from restaurant.reservations.floor import Floor
from restaurant.reservations.reservation import Booking, Reservation, Unavailable
from restaurant.reservations.seating import Refusal, find_seating, turn_end
from restaurant.tables import texts, waitlist
from restaurant.venue import Venue

WaitStatus = Literal["waiting", "offered", "booked", "declined", "expired", "cancelled"]
OPEN = ("waiting", "offered")
row = waitlist.c


class Waiting(Booking):
    id: str
    venue: str
    status: WaitStatus
    code: str | None = None
    """Of the reservation that it became, or until then of one that it would move."""
    starts_at: dt.datetime
    table: str | None = None
    held_until: dt.datetime | None = None
    needs_call: bool = False
    """A table is held, and no text has told them so."""
    created_at: dt.datetime


class UnknownWaiting(NotFound):
    def __init__(self) -> None:
        super().__init__("No party that is still waiting has that id.")


class Waitlist(Floor):
    def __init__(self, venue: Callable[[], Venue], resources: Resources) -> None:
        super().__init__(venue, resources)
        self._texts = Texts(venue, resources)

    def join(
        self, booking: Booking, *, request_key: str, moving: str | None = None, notify: Sequence[str] = ()
    ) -> Waiting:
        """A key that was used before, or the same number waiting for the same time, keeps its place."""
        with self._database.write(self._lock) as connection:
            venue = self.venue
            seating = find_seating(venue, booking.date, booking.time, self.now())
            if isinstance(seating, Refusal) or booking.party_size > venue.reservations.largest_party:
                raise Unavailable(seating if isinstance(seating, Refusal) else Refusal.PARTY_TOO_LARGE)
            is_same = (row.phone == (booking.phone or "")) & (row.name == booking.name) & (row.status == "waiting")
            is_again = (row.request_key == request_key) | (is_same & (row.starts_at == seating.starts_at))
            values = booking.model_dump() | {"date": seating.day, "code": moving}
            if earlier := self._entries(connection, is_again):
                return (
                    self._set(connection, earlier[0], values, notify) if earlier[0].status == "waiting" else earlier[0]
                )
            values |= {"id": uuid4().hex, "venue": self._venue_id, "status": "waiting", "created_at": self.now()}
            values |= {"starts_at": seating.starts_at, "ends_at": turn_end(venue, seating)}
            connection.execute(insert(waitlist), values | {"request_key": request_key})
            self._guard(connection, None, entry := Waiting.model_validate(values))
            self._announce(connection, "waitlist_joined", entry, notify)
            return entry

    def leave(self, entry_id: str, status: Literal["declined", "cancelled"] = "cancelled") -> Waiting:
        """A table that was held goes to the next party."""
        with self._database.write(self._lock) as connection:
            entry = self.entry(connection, entry_id)
            if entry.status in OPEN:
                old, entry = entry, self._set(connection, entry, {"status": status})
                self._guard(connection, old, entry)
                self.offer_free_tables(connection)
            return entry

    def put_back(self, entry_id: str) -> None:
        """A party that was taken off has its old place again."""
        with self._database.write(self._lock) as connection:
            entry = self.entry(connection, entry_id)
            if entry.status in ("declined", "cancelled"):
                self._set(connection, entry, {"status": "waiting", "table": None, "held_until": None})
                self.offer_free_tables(connection)

    def open_for(self, phone: str) -> list[Waiting]:
        with self._database.read() as connection:
            return self._entries(connection, (row.phone == phone) & row.status.in_(OPEN))

    def find(self, entry_id: str) -> Waiting:
        with self._database.read() as connection:
            return self.entry(connection, entry_id)

    def page(self, day: dt.date | None = None, *, cursor: str | None = None, limit: int = 200) -> Page[Waiting]:
        """In the order of joining."""
        query = select(waitlist).filter_by(venue=self._venue_id).order_by(row.position).limit(limit + 1)
        query = query.where(row.position > position(cursor or "0"), *([row.date == day] if day else []))
        with self._database.read() as connection:
            rows = connection.execute(query).mappings().all()
            return page_of(rows, limit, item=lambda r: self._entry(connection, r), cursor=lambda r: r["position"])

    def offers(self) -> list[Waiting]:
        """Those that stand, for any day."""
        with self._database.read() as connection:
            return self._entries(connection, row.status == "offered")

    def review(self) -> None:
        """For what no write sets off: a hold that runs out, a party that overstays no more, a table that is added."""
        with self._database.read() as connection:
            entries = self._entries(connection, row.status.in_(OPEN))
            is_due = any(self._has_lapsed(entry) or self._table_for(connection, entry) for entry in entries)
        if is_due:
            with self._database.write(self._lock) as connection:
                self.offer_free_tables(connection)

    def offer_free_tables(self, connection: Connection) -> None:
        """In the transaction that freed one, so that no new caller gets it first. Each hold counts for the next."""
        entries = self._entries(connection, row.status.in_(OPEN))
        for entry in filter(self._has_lapsed, entries):
            self._set(connection, entry, {"status": "expired"})
        for entry in entries:
            if table := self._table_for(connection, entry):
                held_until = self.now() + dt.timedelta(minutes=self.venue.reservations.hold_minutes)
                body = text_wording.offer(self.venue, entry, held_until)
                self._texts.send(connection, entry.phone, "offer", body, key=f"offer:{entry.id}", about=entry.id)
                self._set(connection, entry, {"status": "offered", "table": table, "held_until": held_until})

    def satisfied_by(self, connection: Connection, reservation: Reservation, entry_id: str = "") -> None:
        """A party that has got a table at the time, by any means, waits no more."""
        overlaps = (row.starts_at < reservation.ends_at) & (row.ends_at > reservation.starts_at)
        is_met = (row.starts_at == reservation.starts_at) | (overlaps & (row.status == "offered"))
        is_theirs = (row.phone == (reservation.phone or "")) & row.status.in_(OPEN) & is_met
        for entry in self._entries(connection, is_theirs | ((row.id == entry_id) & (row.status != "booked"))):
            self._set(connection, entry, {"status": "booked", "code": reservation.code})

    def entry(self, connection: Connection, entry_id: str) -> Waiting:
        if found := self._entries(connection, row.id == entry_id):
            return found[0]
        raise UnknownWaiting

    def _has_lapsed(self, entry: Waiting) -> bool:
        return (entry.held_until or entry.starts_at) <= self.now()

    def _table_for(self, connection: Connection, entry: Waiting) -> str | None:
        if entry.status != "waiting":
            return None
        try:
            return self._place(connection, entry.date, entry.time, entry.party_size, entry.code)[1]
        except Unavailable:
            return None

    def _set(self, connection: Connection, old: Waiting, values: dict[str, Any], notify: Sequence[str] = ()) -> Waiting:
        connection.execute(update(waitlist).filter_by(venue=self._venue_id, id=old.id).values(values))
        if (entry := self.entry(connection, old.id)).status not in OPEN:
            self._texts.call_off(connection, texts.c.about == old.id, "The offer no longer stood.")
        self._announce(connection, "waitlist_changed", entry, notify)
        return entry

    def _entries(self, connection: Connection, condition: ColumnElement[bool]) -> list[Waiting]:
        query = select(waitlist).where(row.venue == self._venue_id, condition).order_by(row.position)
        return [self._entry(connection, found) for found in connection.execute(query).mappings().all()]

    def _entry(self, connection: Connection, found: Any) -> Waiting:
        text = select(texts.c.status).filter_by(venue=self._venue_id, key=f"offer:{found['id']}")
        needs_call = found["status"] == "offered" and connection.scalar(text) not in ("sending", "sent")
        return Waiting.model_validate({**found, "needs_call": needs_call})
