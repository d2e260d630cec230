"""All that the staff page shows of a venue's own records, read in one go."""

import datetime as dt
from collections.abc import Sequence

from pydantic import BaseModel

from restaurant.guests.inbox import Message
from restaurant.guests.texts import Text
from restaurant.house import House
from restaurant.orders.order import Order
from restaurant.reservations.reservation import Reservation
from restaurant.reservations.seating import seats_by_table
from restaurant.reservations.waitlist import Waiting
from restaurant.venue import Venue

HOUR = dt.timedelta(hours=1)
DONE_MESSAGES = 20
LATEST_TEXTS = 50


class Period(BaseModel):
    starts_at: dt.datetime
    ends_at: dt.datetime


class DiningTable(BaseModel):
    label: str
    seats: int


class Dish(BaseModel):
    name: str
    category: str
    sold_out: bool


class Board(BaseModel):
    """`today` is the day of the service under way, and `date` the day whose book this is."""

    name: str
    timezone: str
    currency: str
    now: dt.datetime
    today: dt.date
    date: dt.date
    services: list[Period]
    hours: list[dt.datetime]
    """Whole hours on the venue's clock that span the services and the reservations."""
    tables: list[DiningTable]
    joins: list[DiningTable]
    late_grace_minutes: int
    reservations: list[Reservation]
    waitlist: list[Waiting]
    """That day's, and those of any day that have a table held."""
    texts: list[Text] | None
    """The latest. Null while the venue has texts off."""
    orders: list[Order]
    orders_paused: bool
    messages: list[Message]
    menu: list[Dish]


def read_board(house: House, day: dt.date | None) -> Board:
    venue, now = house.venue, house.book.now()
    today = venue.hours.service_day(now)
    day = day or today
    services, reservations, sold_out = _services(venue, day), _reservations(house, day), house.orders.sold_out()
    standing = [reservation for reservation in reservations if reservation.status == "confirmed"]
    return Board(
        name=venue.name,
        timezone=venue.timezone.key,
        currency=venue.currency,
        now=now.replace(second=0, microsecond=0),  # So that an idle board changes only once a minute.
        today=today,
        date=day,
        services=services,
        hours=_hours(venue, [*services, *standing]),
        tables=[DiningTable(label=label, seats=seats) for label, seats in seats_by_table(venue).items()],
        joins=[DiningTable(label=label, seats=seats) for label, seats in venue.reservations.seats_by_join.items()],
        late_grace_minutes=venue.reservations.late_grace_minutes,
        reservations=reservations,
        waitlist=[
            *{
                entry.id: entry for entry in (*house.book.waitlist.offers(), *house.book.waitlist.page(day).items)
            }.values()
        ],
        texts=house.texts.page(limit=LATEST_TEXTS).items if venue.texts.sender else None,
        orders=house.orders.current(),
        orders_paused=house.orders.paused(),
        messages=house.inbox.on_the_board(DONE_MESSAGES),
        menu=[Dish(name=i.name, category=i.category, sold_out=i.name in sold_out) for i in house.menu.items],
    )


def _reservations(house: House, day: dt.date) -> list[Reservation]:
    page = house.book.page(day)
    found = page.items
    while page.next:
        page = house.book.page(day, cursor=page.next)
        found += page.items
    return found


def _services(venue: Venue, day: dt.date) -> list[Period]:
    spans = (service.on(day) for service in venue.hours.services(day))
    zone = venue.timezone
    return [
        Period(starts_at=opens.replace(tzinfo=zone), ends_at=closes.replace(tzinfo=zone)) for opens, closes in spans
    ]


def _hours(venue: Venue, periods: Sequence[Period | Reservation]) -> list[dt.datetime]:
    if not periods:
        return []
    first = min(period.starts_at for period in periods).astimezone(venue.timezone)
    last = max(period.ends_at for period in periods)
    hours = [first.replace(minute=0).astimezone(dt.UTC)]  # In UTC, where an hour is an hour when the clocks change.
    while hours[-1] < last:
        hours.append(hours[-1] + HOUR)
    return hours
