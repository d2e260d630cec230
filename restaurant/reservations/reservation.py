"""A reservation, as asked for and as stored."""

import datetime as dt
from typing import Annotated, Literal

from pydantic import BaseModel, PlainSerializer

from hostline.support.errors import NotFound, Overridable
from restaurant.reservations.seating import Refusal

ClockTime = Annotated[dt.time, PlainSerializer(lambda at: f"{at:%H:%M}", return_type=str, when_used="json")]


class Booking(BaseModel):
    date: dt.date
    time: ClockTime
    party_size: int
    name: str
    phone: str | None
    allergies: list[str] = []
    notes: list[str] = []


class Reservation(Booking):
    """`date` is the service's day, and `starts_at` the exact instant."""

    code: str
    status: Literal["confirmed", "cancelled"]
    venue: str
    table: str
    starts_at: dt.datetime
    ends_at: dt.datetime
    seated_at: dt.datetime | None = None
    left_at: dt.datetime | None = None
    late_minutes: int | None = None
    """Set once the guest has said that they are running late. 0 if they did not say by how much."""
    overridden: list[str] = []
    """The rules that staff chose to break for it."""
    revision: int = 1
    """Counts changes. A change that names it is refused if the reservation has changed since."""

    @property
    def booking(self) -> Booking:
        return Booking.model_validate(self.model_dump())


class Unavailable(Overridable):
    def __init__(self, reason: Refusal, detail: str = "") -> None:
        super().__init__(f"That table cannot be booked: {reason.replace('_', ' ')}. {detail}".strip())
        self.reason = reason


class TableTaken(Overridable):
    pass


class UnknownReservation(NotFound):
    def __init__(self) -> None:
        super().__init__("No confirmed reservation has that code.")
