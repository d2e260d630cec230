"""Which of a venue's tables are free, given its book. Every method blocks on the database."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from hostline.support.errors import InvalidRequest
from restaurant.records import Records
from restaurant.reservations.reservation import Booking, TableTaken, Unavailable
from restaurant.reservations.seating import (
    Occupancy,
    Refusal,
    Seating,
    as_it_stands,
    can_take,
    find_seating,
    free_table,
    is_free,
    is_within_pace,
    refuse_day,
    seatings_on,
    turn_end,
)
from restaurant.tables import reservations, waitlist
from restaurant.venue import Venue
from restaurant.venue.hours import DAY
from restaurant.venue.profile import JOINED

DAYS_SEARCHED = 14
row = reservations.c


class Floor(Records):
    @property
    def _ours(self) -> ColumnElement[bool]:
        return row.venue == self._venue_id

    def check(
        self, day: date, at: time, party_size: int, *, moving: str | None = None, phone: str | None = None
    ) -> Seating | Refusal:
        """Whether there is a table just now. Neither the reservation `moving` nor a hold for `phone` is in the way."""
        with self._database.read() as connection:
            try:
                return self._place(connection, day, at, party_size, moving, phone)[0]
            except Unavailable as refused:
                return refused.reason

    def alternatives(self, day: date, at: time, party_size: int, *, moving: str | None = None) -> list[Seating]:
        """The nearest free times either side of `at`, or else the nearest on the next day that has one."""
        for other_day in (day + DAY * ahead for ahead in range(DAYS_SEARCHED)):
            if free := self.free_seatings(other_day, party_size, moving=moving):
                nearest = _nearest(free, other_day, at, self.venue)
                return sorted(nearest, key=lambda seating: seating.starts_at) if other_day == day else nearest[:1]
        return []

    def free_seatings(self, day: date, party_size: int, *, moving: str | None = None) -> list[Seating]:
        """In order of time."""
        venue, now = self.venue, self.now()
        if refuse_day(venue, day, now) or not (seatings := list(seatings_on(venue, day, now))):
            return []
        with self._database.read() as connection:
            booked = self._occupancy(connection, seatings, moving)
        return [
            seating
            for seating in seatings
            if is_within_pace(venue, seating, party_size, booked) and free_table(venue, seating, party_size, booked)
        ]

    def _placed(
        self, connection: Connection, booking: Booking, moving: str | None, table: str | None, *, override: bool = False
    ) -> dict[str, Any]:
        """The columns of a confirmed booking, at the table that was asked for or else at one found for it."""
        try:
            seating, found = self._place(
                connection, booking.date, booking.time, booking.party_size, moving, booking.phone
            )
            if table:
                self._require_table(connection, table, seating, booking, moving)
            broken = list[str]()
        except (Unavailable, TableTaken) as refusal:
            if not override:
                raise
            seating, found, broken = self._forced(connection, booking, moving, table, refusal)
        when = {"date": seating.day, "starts_at": seating.starts_at, "ends_at": turn_end(self.venue, seating)}
        return booking.model_dump() | when | {"table": table or found, "status": "confirmed", "overridden": broken}

    def _forced(
        self,
        connection: Connection,
        booking: Booking,
        moving: str | None,
        table: str | None,
        refusal: Exception,
        at: Seating | None = None,
    ) -> tuple[Seating, str, list[str]]:
        """Where staff's booking goes whatever the rules say, and which of them that breaks."""
        venue, rules = self.venue, self.venue.reservations
        seating = at or find_seating(venue, booking.date, booking.time, self.now())
        if isinstance(seating, Refusal):
            starts_at = datetime.combine(booking.date, booking.time, venue.timezone).astimezone(UTC)
            seating = Seating(booking.date, booking.time, starts_at)
        booked, seats = self._occupancy(connection, [seating], moving), rules.seats_by_table | rules.seats_by_join
        if not seats or (table and not {*table.split(JOINED)} <= seats.keys()):
            raise InvalidRequest("The venue has no such table. Choose one of those in venue.toml.")
        free = [place for place in seats if is_free(venue, place, seating, booked)]
        nearest = min(free or seats, key=lambda place: (abs(seats[place] - booking.party_size), seats[place]))
        table = table or free_table(venue, seating, booking.party_size, booked) or nearest
        reason = refusal.reason if isinstance(refusal, Unavailable) else Refusal.FULL
        broken = {
            str(reason): reason is not Refusal.FULL,
            "too_many_arrivals": not is_within_pace(venue, seating, booking.party_size, booked),
            "table_taken": not is_free(venue, table, seating, booked),
            "table_too_small": sum(seats[part] for part in table.split(JOINED)) < booking.party_size,
        }
        return seating, table, [rule for rule, is_broken in broken.items() if is_broken]

    def _require_table(
        self, connection: Connection, table: str, seating: Seating, booking: Booking, moving: str | None
    ) -> None:
        booked = self._occupancy(connection, [seating], moving, booking.phone)
        if not can_take(self.venue, table, seating, booking.party_size, booked):
            raise TableTaken("That table is taken then, or does not seat the party. Choose another.")

    def _place(
        self, connection: Connection, day: date, at: time, party_size: int, moving: str | None, phone: str | None = None
    ) -> tuple[Seating, str]:
        if party_size > self.venue.reservations.largest_party:
            raise Unavailable(Refusal.PARTY_TOO_LARGE)
        seating = find_seating(self.venue, day, at, self.now())
        if isinstance(seating, Refusal):
            raise Unavailable(seating)
        booked = self._occupancy(connection, [seating], moving, phone)
        if (table := free_table(self.venue, seating, party_size, booked)) is None:
            raise Unavailable(Refusal.FULL)
        if not is_within_pace(self.venue, seating, party_size, booked):
            raise Unavailable(Refusal.FULL, "Too many guests arrive in that quarter hour.")
        return seating, table

    def _occupancy(
        self, connection: Connection, seatings: Sequence[Seating], moving: str | None, phone: str | None = None
    ) -> list[Occupancy]:
        """The reservations and the waitlist's holds that may overlap a turn from any of the seatings."""
        starts, now, held = sorted(seating.starts_at for seating in seatings), self.now(), waitlist.c
        turn = timedelta(minutes=self.venue.reservations.turn_minutes)
        query = select(
            row.table, row.party_size, row.starts_at, row.ends_at, row.seated_at, row.left_at, row.late_minutes
        ).where(
            self._ours,
            row.status == "confirmed",
            row.code != (moving or ""),
            row.starts_at.between(starts[0] - DAY, starts[-1] + DAY),  # No turn is longer than a day.
            row.seated_at.is_not(None) | ((row.starts_at < starts[-1] + turn) & (row.ends_at > starts[0] - turn)),
        )
        holds = select(held.table, held.party_size, held.starts_at, held.ends_at, held.phone).where(
            held.venue == self._venue_id, held.status == "offered", held.held_until > now
        )
        others = [Occupancy(*found[:-1]) for found in connection.execute(holds) if not phone or found.phone != phone]
        return as_it_stands(self.venue, [Occupancy(*found) for found in connection.execute(query)], now) + others


def _nearest(free: Sequence[Seating], day: date, at: time, venue: Venue) -> list[Seating]:
    """The closest seating before `at` and the closest after it, closer first."""
    wanted = datetime.combine(day, at, venue.timezone)
    # A time in the small hours may mean the end of this day's service rather than its start.
    wanted = min(wanted, wanted + DAY, key=lambda moment: min(abs(s.starts_at - moment) for s in free))
    either_side = [s for s in free if s.starts_at < wanted][-1:] + [s for s in free if s.starts_at >= wanted][:1]
    return sorted(either_side, key=lambda seating: abs(seating.starts_at - wanted))
