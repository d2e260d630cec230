"""When a venue seats guests, and at which table. Pure rules, with no storage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum

from restaurant.venue import Venue
from restaurant.venue.hours import DAY, QUARTER_HOUR, quarter_of
from restaurant.venue.profile import JOINED

OFFER_STEP = QUARTER_HOUR


class Refusal(StrEnum):
    PAST = "past"
    TOO_FAR_AHEAD = "too_far_ahead"
    CLOSED = "closed"
    OUTSIDE_HOURS = "outside_hours"
    PARTY_TOO_LARGE = "party_too_large"
    FULL = "full"


@dataclass(frozen=True)
class Seating:
    """`day` and `time` are as the venue says them, so half past midnight can belong to the day before."""

    day: date
    time: time
    starts_at: datetime


@dataclass(frozen=True)
class Occupancy:
    table: str
    party_size: int
    starts_at: datetime
    ends_at: datetime
    seated_at: datetime | None = None
    left_at: datetime | None = None
    late_minutes: int | None = None

    @property
    def tables(self) -> list[str]:
        return self.table.split(JOINED)


def as_it_stands(venue: Venue, booked: Sequence[Occupancy], now: datetime) -> list[Occupancy]:
    """A party that is seated holds its table until it is cleared, another is seated there, or a second turn is over."""
    rules, standing = venue.reservations, []
    seated = [other for other in booked if other.seated_at]
    for party in booked:
        ends_at = party.ends_at + timedelta(minutes=min(party.late_minutes or 0, rules.late_grace_minutes))
        if party.left_at:
            ends_at = party.left_at
        elif since := party.seated_at:
            is_replaced = any({*o.tables} & {*party.tables} and o.seated_at and o.seated_at > since for o in seated)
            if not is_replaced and now < party.ends_at + timedelta(minutes=rules.turn_minutes):
                ends_at = max(ends_at, now + QUARTER_HOUR)
        standing.append(replace(party, ends_at=ends_at))
    return standing


def refuse_day(venue: Venue, day: date, now: datetime) -> Refusal | None:
    if day < venue.hours.service_day(now):
        return Refusal.PAST
    if (day - now.date()).days > venue.reservations.max_days_ahead:
        return Refusal.TOO_FAR_AHEAD
    return None if venue.hours.services(day) else Refusal.CLOSED


def find_seating(venue: Venue, day: date, at: time, now: datetime) -> Seating | Refusal:
    refusal = refuse_day(venue, day, now)
    if refusal in (Refusal.PAST, Refusal.TOO_FAR_AHEAD):
        return refusal
    wall = datetime.combine(day, at)
    # "Saturday at 12:30 am" may be the end of Saturday's service or of Friday's.
    readings = [(day, wall), (day, wall + DAY), (day - DAY, wall)]
    if day > venue.hours.service_day(now) and day == now.date():
        readings.reverse()  # After midnight, "tonight" is the service that is still running.
    possible = [
        seating
        for service_day, moment in readings
        if any(first <= moment <= last for first, last in seating_windows(venue, service_day))
        and (seating := _seating(venue, service_day, moment, now))
    ]
    if not possible:
        return refusal or Refusal.OUTSIDE_HOURS
    return next((seating for seating in possible if seating.starts_at >= now), Refusal.PAST)


def settle_time(venue: Venue, readings: Sequence[time], day: date | None, now: datetime) -> time:
    """Picks between am and pm: the reading at which the venue seats guests, or else the likelier one."""
    days = [day] if day else [now.date() + DAY * ahead for ahead in range(8)]
    open_readings = (at for at in readings if any(isinstance(find_seating(venue, on, at, now), Seating) for on in days))
    return next(open_readings, readings[0])


def seating_windows(venue: Venue, day: date) -> list[tuple[datetime, datetime]]:
    """The first and last seating of each service, in local wall time."""
    before_closing = timedelta(minutes=venue.reservations.last_seating_minutes)
    spans = [service.on(day) for service in venue.hours.services(day)]
    return [(opens, max(opens, closes - before_closing)) for opens, closes in spans]


def seatings_on(venue: Venue, day: date, now: datetime) -> Iterator[Seating]:
    """The times worth offering on a day."""
    for moment, last in seating_windows(venue, day):
        while moment <= last:
            if (seating := _seating(venue, day, moment, now)) and seating.starts_at >= now:
                yield seating
            moment += OFFER_STEP


def free_table(venue: Venue, seating: Seating, party_size: int, booked: Sequence[Occupancy]) -> str | None:
    """The smallest table that seats the party and is free for the whole turn, or failing that the smallest join."""
    overlapping = _overlapping(venue, seating, booked)
    tables, rules = seats_by_table(venue), venue.reservations
    taken = {table for other in overlapping for table in other.tables}

    def smallest(seats: int) -> str | None:
        places = (*tables.items(), *rules.seats_by_join.items())
        return next((place for place, size in places if size >= seats and taken.isdisjoint(place.split(JOINED))), None)

    # Guests whose table the owner has since removed still need somewhere to sit.
    for other in overlapping:
        if not {*other.tables} <= tables.keys():
            taken -= {*other.tables} - {table for each in overlapping if each is not other for table in each.tables}
            taken |= {*(smallest(other.party_size) or other.table).split(JOINED)}
    return smallest(party_size)


def can_take(venue: Venue, table: str, seating: Seating, party_size: int, booked: Sequence[Occupancy]) -> bool:
    """Whether this very table or join seats the party and is free for the whole turn."""
    seats = seats_by_table(venue) | venue.reservations.seats_by_join
    return is_free(venue, table, seating, booked) and seats.get(table, 0) >= party_size


def is_free(venue: Venue, table: str, seating: Seating, booked: Sequence[Occupancy]) -> bool:
    return all({*table.split(JOINED)}.isdisjoint(other.tables) for other in _overlapping(venue, seating, booked))


def is_within_pace(venue: Venue, seating: Seating, party_size: int, booked: Sequence[Occupancy]) -> bool:
    """A party larger than the cap may have a quarter hour to itself."""
    if (cap := venue.reservations.guests_per_quarter_hour) is None:
        return True
    arriving = sum(other.party_size for other in booked if quarter_of(other.starts_at) == quarter_of(seating.starts_at))
    return not arriving or arriving + party_size <= cap


def _overlapping(venue: Venue, seating: Seating, booked: Sequence[Occupancy]) -> list[Occupancy]:
    ends_at = turn_end(venue, seating)
    return [
        other
        for other in booked
        if min(other.starts_at, other.seated_at or other.starts_at) < ends_at and seating.starts_at < other.ends_at
    ]


def turn_end(venue: Venue, seating: Seating) -> datetime:
    return seating.starts_at + timedelta(minutes=venue.reservations.turn_minutes)


def seats_by_table(venue: Venue) -> dict[str, int]:
    return venue.reservations.seats_by_table


def _seating(venue: Venue, day: date, wall: datetime, now: datetime) -> Seating | None:
    """None for a time that daylight saving skips. One that it repeats means the first, until that has passed."""
    first, second = (wall.replace(tzinfo=venue.timezone, fold=fold).astimezone(UTC) for fold in (0, 1))
    starts_at = first if first >= now else second
    exists = starts_at.astimezone(venue.timezone).replace(tzinfo=None) == wall
    return Seating(day, wall.time(), starts_at) if exists else None
