"""Staff routes: list, add, move, seat and cancel reservations."""

import datetime as dt
from typing import Annotated
from uuid import uuid4

from fastapi import APIRouter, Depends, Header, Path, Query
from pydantic import BaseModel, ConfigDict, Field

from hostline.language import parse_phone
from hostline.server.auth import StaffVenue
from hostline.sessions.config import Label
from hostline.store import Page
from hostline.support.errors import InvalidRequest
from restaurant.books import Books
from restaurant.reservations.book import Book
from restaurant.reservations.reservation import Booking, Reservation

Code = Annotated[Label, Path()]
WallTime = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$", examples=["19:30"])]
Limit = Annotated[int, Query(ge=1, le=1000)]
Labels = Annotated[list[Label], Field(max_length=20)]
Revision = Annotated[int | None, Field(description="As it was read. If it has changed since, the answer is a 409.")]
PartySize = Annotated[int, Field(ge=1, le=10_000)]


class Changes(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    date: dt.date | None = None
    time: WallTime | None = None
    party_size: PartySize | None = None
    name: Label | None = None
    phone: Label | None = None
    allergies: Labels | None = None
    notes: Labels | None = None
    table: Label | None = None
    override: bool = Field(default=False, description="Books it whatever the rules say. `overridden` then names them.")

    def resolved(self, book: Book) -> dict[str, object]:
        fields = self.model_dump(exclude_none=True, exclude={"table", "revision", "override"})
        if self.time:
            fields["time"] = dt.time.fromisoformat(self.time)
        if self.phone:
            fields["phone"] = parse_phone(self.phone, book.venue.region)
            if fields["phone"] is None:
                raise InvalidRequest("The phone is not a whole number. Include the area code.")
        return fields


class GuardedChanges(Changes):
    revision: Revision = None


class WalkIn(Changes):
    date: None = None
    time: None = None
    party_size: PartySize


class NewReservation(Changes):
    date: dt.date
    time: WallTime
    party_size: PartySize
    name: Label


def reservation_routes(books: Books) -> APIRouter:
    router = APIRouter(prefix="/reservations", tags=["reservations"])

    def their_book(venue: StaffVenue) -> Book:
        return books.of(venue)

    TheirBook = Annotated[Book, Depends(their_book)]

    @router.get("")
    def list_reservations(
        book: TheirBook,
        date: dt.date | None = None,
        cursor: str | None = None,
        limit: Limit = 200,
    ) -> Page[Reservation]:
        """In order of arrival, cancelled ones included."""
        return book.page(date, cursor=cursor, limit=limit)

    @router.post("", status_code=201)
    def add_reservation(
        book: TheirBook, body: NewReservation, idempotency_key: Annotated[Label | None, Header()] = None
    ) -> Reservation:
        """Follows the same rules as a call. A repeated `Idempotency-Key` gets the first answer, and writes nothing."""
        booking = Booking.model_validate({"phone": None} | body.resolved(book))
        return book.reserve_once(
            booking, request_key=f"staff:{idempotency_key or uuid4().hex}", table=body.table, override=body.override
        )

    @router.post("/walk-ins", status_code=201)
    def seat_walk_in(
        book: TheirBook, body: WalkIn, idempotency_key: Annotated[Label | None, Header()] = None
    ) -> Reservation:
        """Books a table from now, and seats the party at it."""
        now, key = book.now(), f"staff:{idempotency_key or uuid4().hex}"
        booking = Booking.model_validate(
            {"phone": None, "name": "Walk-in"} | body.resolved(book) | {"date": now.date(), "time": now.time()}
        )
        return book.seat_walk_in(booking, request_key=key, table=body.table, override=body.override)

    @router.patch("/{code}")
    def change_reservation(book: TheirBook, code: Code, body: GuardedChanges) -> Reservation:
        """If the new time or size cannot be had, the original stands."""
        return book.change(code, body.resolved(book), table=body.table, revision=body.revision, override=body.override)

    @router.put("/{code}/seated")
    def seat_party(book: TheirBook, code: Code, override: bool = False) -> Reservation:
        """Sets `seated_at`. The status stays `confirmed`. A table at which another party sits needs `override`."""
        return book.seat(code, True, override=override)

    @router.delete("/{code}/seated")
    def unseat_party(book: TheirBook, code: Code) -> Reservation:
        return book.seat(code, False)

    @router.put("/{code}/left")
    def clear_table(book: TheirBook, code: Code) -> Reservation:
        """Sets `left_at`, and frees the table at once."""
        return book.clear(code, True)

    @router.delete("/{code}/left")
    def unclear_table(book: TheirBook, code: Code) -> Reservation:
        return book.clear(code, False)

    @router.delete("/{code}")
    def cancel_reservation(book: TheirBook, code: Code, revision: int | None = None) -> Reservation:
        """Frees the table. The reservation stays in the book as cancelled."""
        return book.cancel(code, revision=revision)

    return router
