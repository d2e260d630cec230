"""One venue's reservations book. Every method blocks on the database."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, insert, select, tuple_, update

from hostline.resources import Resources
from hostline.store import Page
from hostline.store.paging import page_of, position
from hostline.support.clock import wall_time
from hostline.support.errors import Conflict
from restaurant.guests import text_wording
from restaurant.guests.texts import Kind, Texts
from restaurant.records import Guard, require_revision
from restaurant.reservations.floor import Floor
from restaurant.reservations.reservation import Booking, Reservation, TableTaken, UnknownReservation
from restaurant.reservations.seating import Seating, can_take, free_table, turn_end
from restaurant.reservations.waitlist import UnknownWaiting, Waitlist
from restaurant.tables import reservations, text_consents, texts
from restaurant.venue import Venue
from restaurant.venue.hours import DAY
from restaurant.venue.profile import JOINED

WAKING_HOURS = range(8, 21)
row = reservations.c


class Book(Floor):
    """Its `override` arguments are for staff, who may break any rule."""

    def __init__(self, venue: Callable[[], Venue], resources: Resources) -> None:
        super().__init__(venue, resources)
        self.waitlist = Waitlist(venue, resources)
        self._texts = Texts(venue, resources)

    def guarded_by(self, guard: Guard) -> Self:
        twin = super().guarded_by(guard)
        twin.waitlist = self.waitlist.guarded_by(guard)
        return twin

    def reserve(
        self, booking: Booking, *, request_key: str, notify: Sequence[str] = (), table: str | None = None
    ) -> Reservation:
        """Commits a booking. A key that was used before amends its reservation, and never adds a second."""
        with self._database.write(self._lock) as connection:
            if existing := self._find(connection, row.request_key == request_key):
                return self._amend(connection, existing, booking, notify, table)
            return self._add(connection, booking, request_key, notify, table)

    def reserve_once(
        self, booking: Booking, *, request_key: str, table: str | None = None, override: bool = False
    ) -> Reservation:
        """Like `reserve`, but a repeat gets the first answer and writes nothing, whatever has happened since."""
        request, is_keyed = booking.model_dump(mode="json") | {"table": table}, row.request_key == request_key
        with self._database.write(self._lock) as connection:
            if existing := self._find(connection, is_keyed):
                first = connection.scalar(select(row.first_request).where(self._ours, is_keyed))
                if first and first["request"] != request:
                    raise Conflict("That Idempotency-Key was used for another reservation. Send a new key.")
                return Reservation.model_validate(first["answer"]) if first else existing
            reservation = self._add(connection, booking, request_key, (), table, override=override)
            first = {"request": request, "answer": reservation.model_dump(mode="json")}
            connection.execute(update(reservations).where(self._ours, is_keyed).values(first_request=first))
            return reservation

    def reserve_from_waitlist(
        self, entry_id: str, notify: Sequence[str] = (), *, override: bool = False
    ) -> Reservation:
        """Takes the table that is held for a party, or any that is free. A repeat gets the same reservation."""
        with self._database.write(self._lock) as connection:
            entry = self.waitlist.entry(connection, entry_id)
            existing = self._find(connection, row.code == (entry.code or ""))
            if existing and entry.status == "booked":
                return existing
            if entry.status in ("declined", "cancelled"):
                raise UnknownWaiting
            if existing and existing.status == "confirmed":
                moved = existing.booking.model_copy(update=entry.model_dump(include={"date", "time", "party_size"}))
                reservation = self._amend(connection, existing, moved, notify, None, override=override)
            else:
                booking = Booking.model_validate(entry.model_dump())
                reservation = self._add(connection, booking, f"waitlist:{entry_id}", notify, None, override=override)
            self.waitlist.satisfied_by(connection, reservation, entry_id)
            return reservation

    def find(self, code: str) -> Reservation | None:
        with self._database.read() as connection:
            return self._find(connection, row.code == code)

    def made_by(self, request_key: str) -> Reservation | None:
        with self._database.read() as connection:
            return self._find(connection, row.request_key == request_key)

    def upcoming_for(self, phone: str) -> list[Reservation]:
        """Confirmed reservations under this number that are not yet over, soonest first."""
        query = select(reservations).where(
            self._ours, row.phone == phone, row.status == "confirmed", row.ends_at > self.now()
        )
        with self._database.read() as connection:
            found = map(Reservation.model_validate, connection.execute(query).mappings().all())
        # Asked to sort them, SQLite would read the venue's whole book in order of time.
        return sorted(found, key=lambda reservation: reservation.starts_at)

    def upcoming(self) -> list[Reservation]:
        query = select(reservations).where(self._ours, row.status == "confirmed", row.starts_at > self.now())
        with self._database.read() as connection:
            return [*map(Reservation.model_validate, connection.execute(query.order_by(row.starts_at)).mappings())]

    def search(self, words: str) -> list[Reservation]:
        with self._database.read() as connection:
            return [
                *map(Reservation.model_validate, connection.execute(self._matching(reservations, words)).mappings())
            ]

    def names_for(self, phone: str) -> list[str]:
        """Those that this number has ever booked under."""
        with self._database.read() as connection:
            return list(connection.scalars(select(row.name).distinct().where(self._ours, row.phone == phone)))

    def change(
        self,
        code: str,
        changes: Mapping[str, Any],
        notify: Sequence[str] = (),
        *,
        table: str | None = None,
        revision: int | None = None,
        override: bool = False,
    ) -> Reservation:
        """Changes some of a booking's fields. If the new time cannot be had, the original stands."""
        with self._database.write(self._lock) as connection:
            existing = self._confirmed(connection, code)
            booking = existing.booking.model_copy(update=changes)
            if booking != existing.booking or table not in (None, existing.table):  # A repeat is no conflict.
                require_revision(existing.revision, revision)
            return self._amend(connection, existing, booking, notify, table, override=override)

    def put_back(self, code: str, booking: Booking, *, late_minutes: int | None, revision: int | None) -> Reservation:
        """Restores an earlier booking, even if it has been cancelled, provided that a table is still free."""
        with self._database.write(self._lock) as connection:
            existing = self._find(connection, row.code == code)
            if existing is None:
                raise UnknownReservation
            require_revision(existing.revision, revision)
            restored = self._amend(connection, existing, booking, (), None)
            if restored.late_minutes == late_minutes:
                return restored
            return self._update(connection, "reservation_changed", restored, {"late_minutes": late_minutes}, ())

    def seat(self, code: str, seated: bool, *, override: bool = False) -> Reservation:
        """Notes that the party has arrived, or takes that back."""
        with self._database.write(self._lock) as connection:
            existing, now = self._confirmed(connection, code), self.now().astimezone(UTC)
            if seated == (existing.seated_at is not None):
                return existing
            if seated and existing.date > self.now().date():
                raise Conflict("That reservation is for a later day. Move it to today first.")
            if seated and not override:
                self._require_empty(connection, existing)
            return self._update(
                connection, "reservation_changed", existing, {"seated_at": now if seated else None, "left_at": None}, ()
            )

    def seat_walk_in(self, booking: Booking, *, request_key: str, table: str | None, override: bool) -> Reservation:
        """Only the tables count, since the party is here whatever the hours say. The booking's time is now."""
        with self._database.write(self._lock) as connection:
            if existing := self._find(connection, row.request_key == request_key):
                return existing
            now = self.now().replace(second=0, microsecond=0)
            seating = Seating(self.venue.hours.service_day(now), now.time(), now.astimezone(UTC))
            booked = self._occupancy(connection, [seating], None)
            table = table or free_table(self.venue, seating, booking.party_size, booked)
            values = booking.model_dump() | {"date": seating.day, "time": seating.time}
            if not (table and can_take(self.venue, table, seating, booking.party_size, booked)):
                refusal = TableTaken(
                    f"{f'Table {table} is not' if table else 'No table is'} free for that party for a whole turn."
                )
                if not override:
                    raise refusal
                _, table, values["overridden"] = self._forced(connection, booking, None, table, refusal, seating)
            values |= {
                "starts_at": seating.starts_at,
                "ends_at": turn_end(self.venue, seating),
                "seated_at": self.now(),
            }
            return self._insert(connection, values | {"table": table, "status": "confirmed"}, request_key, ())

    def _require_empty(self, connection: Connection, party: Reservation) -> None:
        now = self.now()
        booked = self._occupancy(connection, [Seating(party.date, party.time, now.astimezone(UTC))], party.code)
        for other in booked:
            if other.seated_at and other.ends_at > now and {*other.tables} & {*party.table.split(JOINED)}:
                since = other.seated_at.astimezone(now.tzinfo)
                raise TableTaken(
                    f"Table {other.table} still has a party of {other.party_size}, seated at {since:%H:%M}."
                )

    def clear(self, code: str, has_left: bool) -> Reservation:
        """Notes that a seated party has gone, which frees its table at once, or takes that back."""
        with self._database.write(self._lock) as connection:
            existing = self._confirmed(connection, code)
            if has_left == (existing.left_at is not None):
                return existing
            if existing.seated_at is None:
                raise Conflict("That party has not been seated. Cancel the reservation to free its table.")
            left_at = self.now().astimezone(UTC) if has_left else None
            return self._update(connection, "reservation_changed", existing, {"left_at": left_at}, ())

    def mark_late(self, code: str, minutes: int, notify: Sequence[str] = ()) -> Reservation:
        """`minutes` is 0 if the guest has not said."""
        with self._database.write(self._lock) as connection:
            existing = self._confirmed(connection, code)
            if existing.late_minutes == (minutes := minutes or existing.late_minutes or 0):
                return existing
            return self._update(connection, "reservation_changed", existing, {"late_minutes": minutes}, notify)

    def remind(self) -> None:
        """Texts each party whose table is near, unless it has had a text about it since then."""
        now, rules = self.now(), self.venue.texts
        if not (rules.sender and rules.remind_hours and now.hour in WAKING_HOURS):
            return
        ahead = timedelta(hours=rules.remind_hours)
        is_agreed = select(text_consents).filter_by(venue=self._venue_id, standing="agreed", phone=row.phone).exists()
        is_near = row.starts_at.between(now, now + ahead) & (row.status == "confirmed") & row.seated_at.is_(None)

        def due(connection: Connection) -> list[Reservation]:
            near = connection.execute(select(reservations).where(self._ours, is_near, is_agreed)).mappings().all()
            lately = select(texts.c.about, texts.c.created_at).filter_by(venue=self._venue_id)
            told = dict(
                connection.execute(lately.where(texts.c.created_at >= now - ahead).order_by(texts.c.position)).all()
            )
            found = map(Reservation.model_validate, near)
            return [each for each in found if each.code not in told or told[each.code] < each.starts_at - ahead]

        with self._database.read() as connection:
            if not due(connection):
                return
        with self._database.write(self._lock) as connection:
            for reservation in due(connection):
                self._text(connection, "reminder", reservation)

    def cancel(self, code: str, notify: Sequence[str] = (), *, revision: int | None = None) -> Reservation:
        with self._database.write(self._lock) as connection:
            existing = self._find(connection, row.code == code)
            if existing is None:
                raise UnknownReservation
            if existing.status == "cancelled":
                return existing
            require_revision(existing.revision, revision)
            return self._update(connection, "reservation_cancelled", existing, {"status": "cancelled"}, notify)

    def page(self, day: date | None = None, *, cursor: str | None = None, limit: int = 200) -> Page[Reservation]:
        """Reservations in order of arrival, cancelled ones included."""
        query = select(reservations).where(self._ours).order_by(row.starts_at, row.position)
        if day:
            # The range holds that day's service in any zone, and keeps SQLite from reading the venue's whole book.
            midnight = datetime.combine(min(max(day, date.min + DAY), date.max - 3 * DAY), time(), UTC)
            query = query.where(row.date == day, row.starts_at.between(midnight - DAY, midnight + 3 * DAY))
        if cursor:
            last = reservations.alias()
            is_last = (last.c.venue == self._venue_id) & (last.c.position == position(cursor))
            last_start = select(last.c.starts_at).where(is_last).scalar_subquery()
            query = query.where(tuple_(row.starts_at, row.position) > tuple_(last_start, position(cursor)))
        with self._database.read() as connection:
            rows = connection.execute(query.limit(limit + 1)).mappings().all()
        return page_of(rows, limit, item=Reservation.model_validate, cursor=lambda found: found["position"])

    def _add(
        self,
        connection: Connection,
        booking: Booking,
        request_key: str,
        notify: Sequence[str],
        table: str | None,
        *,
        override: bool = False,
    ) -> Reservation:
        values = self._placed(connection, booking, None, table, override=override)
        reservation = self._insert(connection, values, request_key, notify)
        self._text(connection, "confirmation", reservation)
        return reservation

    def _insert(
        self, connection: Connection, values: dict[str, Any], request_key: str, notify: Sequence[str]
    ) -> Reservation:
        values = values | {"venue": self._venue_id, "code": self._new_code(connection), "request_key": request_key}
        connection.execute(insert(reservations), values | {"created_at": wall_time()})
        reservation = self._publish(connection, "reservation_created", values, notify)
        self._guard(connection, None, reservation)
        return reservation

    def _amend(
        self,
        connection: Connection,
        existing: Reservation,
        booking: Booking,
        notify: Sequence[str],
        table: str | None,
        *,
        override: bool = False,
    ) -> Reservation:
        keeps_time = existing.status == "confirmed" and (existing.date, existing.time) == (booking.date, booking.time)
        keeps_table = keeps_time and existing.party_size == booking.party_size and table in (None, existing.table)
        if keeps_table and existing.booking == booking:
            return existing
        if keeps_table:
            values = booking.model_dump()
        elif keeps_time and (table or existing.seated_at):
            values = self._at_the_same_time(connection, existing, booking, table, override=override)
        else:
            values = self._placed(connection, booking, existing.code, table, override=override)
            seating = Seating(values["date"], booking.time, values["starts_at"])
            booked = self._occupancy(connection, [seating], existing.code, booking.phone)
            is_same_visit = existing.status == "confirmed" and existing.date == seating.day
            # The host may have chosen it. A smaller party gives it up, since it may now be too large.
            if (
                not table
                and is_same_visit
                and booking.party_size >= existing.party_size
                and can_take(self.venue, existing.table, seating, booking.party_size, booked)
            ):
                values["table"] = existing.table
            values |= {} if keeps_time else {"late_minutes": None}
            values |= {} if is_same_visit else {"seated_at": None, "left_at": None}
        return self._update(connection, "reservation_changed", existing, values, notify)

    def _at_the_same_time(
        self, connection: Connection, existing: Reservation, booking: Booking, table: str | None, *, override: bool
    ) -> dict[str, Any]:
        """The time is not checked again, so that a party can grow or change tables after it has passed."""
        seating = Seating(existing.date, existing.time, existing.starts_at)
        booked = self._occupancy(connection, [seating], existing.code, booking.phone)
        fits = can_take(self.venue, existing.table, seating, booking.party_size, booked)
        table = table or (existing.table if fits else free_table(self.venue, seating, booking.party_size, booked))
        try:
            self._require_table(connection, table or existing.table, seating, booking, existing.code)
        except TableTaken as refusal:
            if not override:
                raise
            _, table, broken = self._forced(
                connection, booking, existing.code, table or existing.table, refusal, seating
            )
            return booking.model_dump() | {"table": table, "overridden": broken}
        return booking.model_dump() | {"table": table}

    def _update(
        self,
        connection: Connection,
        fact: str,
        old: Reservation,
        values: dict[str, Any],
        notify: Sequence[str],
    ) -> Reservation:
        values = values | {"revision": old.revision + 1}
        connection.execute(update(reservations).where(self._ours, row.code == old.code).values(values))
        new = self._publish(connection, fact, old.model_dump() | values, notify)
        self._guard(connection, old, new)
        is_news = (new.status, new.starts_at, new.party_size) != (old.status, old.starts_at, old.party_size)
        if is_news and not (old.seated_at or old.ends_at < self.now()):
            self._text(connection, "change" if new.status == "confirmed" else "cancellation", new)
        self.waitlist.offer_free_tables(connection)
        return new

    def _text(self, connection: Connection, kind: Kind, reservation: Reservation) -> None:
        body, code = text_wording.about_table(self.venue, kind, reservation), reservation.code
        key = f"{kind}:{code}" + (f":{reservation.revision}" if kind != "confirmation" else "")
        self._texts.send(connection, reservation.phone, kind, body, key=key, about=code)

    def _publish(self, connection: Connection, fact: str, values: dict[str, Any], notify: Sequence[str]) -> Reservation:
        reservation = Reservation.model_validate(values)
        self._announce(connection, fact, reservation, notify)
        if reservation.status == "confirmed":
            self.waitlist.satisfied_by(connection, reservation)
        return reservation

    def _confirmed(self, connection: Connection, code: str) -> Reservation:
        if existing := self._find(connection, (row.code == code) & (row.status == "confirmed")):
            return existing
        raise UnknownReservation

    def _find(self, connection: Connection, condition: ColumnElement[bool]) -> Reservation | None:
        found = connection.execute(select(reservations).where(self._ours, condition)).mappings().first()
        return Reservation.model_validate(found) if found else None
