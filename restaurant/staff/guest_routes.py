"""Staff routes: the waitlist, texts, and erasing a guest."""

import datetime as dt
from typing import Annotated
from uuid import uuid4

from fastapi import APIRouter, Depends, Header, Request
from pydantic import BaseModel, ConfigDict, Field

from hostline.server.auth import StaffVenue, VenueOwner
from hostline.sessions.config import Label
from hostline.store import Page
from hostline.store.guests import Erased
from hostline.support.errors import InvalidRequest
from restaurant.books import Books
from restaurant.guests.texts import Text
from restaurant.house import House
from restaurant.reservations.reservation import Booking, Reservation
from restaurant.reservations.waitlist import Waiting
from restaurant.staff.reservation_routes import Code, Limit, NewReservation


class WhomToErase(BaseModel):
    model_config = ConfigDict(extra="forbid")

    phone: str = Field(min_length=1, max_length=40)


def guest_routes(books: Books) -> APIRouter:
    router = APIRouter()

    def their_house(venue: StaffVenue) -> House:
        return books.house(venue)

    TheirHouse = Annotated[House, Depends(their_house)]

    @router.get("/waitlist", tags=["waitlist"])
    def list_waitlist(
        house: TheirHouse, date: dt.date | None = None, cursor: str | None = None, limit: Limit = 200
    ) -> Page[Waiting]:
        """In the order of joining. Ring a party that `needs_call`."""
        return house.book.waitlist.page(date, cursor=cursor, limit=limit)

    @router.post("/waitlist", tags=["waitlist"], status_code=201)
    def add_to_waitlist(
        house: TheirHouse, body: NewReservation, idempotency_key: Annotated[Label | None, Header()] = None
    ) -> Waiting:
        if not body.phone:
            raise InvalidRequest("A party on the waitlist needs a phone number, so that it can be told of a table.")
        booking = Booking.model_validate(body.resolved(house.book))
        return house.book.waitlist.join(booking, request_key=f"staff:{idempotency_key or uuid4().hex}")

    @router.put("/waitlist/{entry_id}/booked", tags=["waitlist"])
    def book_from_waitlist(house: TheirHouse, entry_id: Code, override: bool = False) -> Reservation:
        """Gives the party the table that is held for it, or any that is free."""
        return house.book.reserve_from_waitlist(entry_id, override=override)

    @router.delete("/waitlist/{entry_id}", tags=["waitlist"])
    def remove_from_waitlist(house: TheirHouse, entry_id: Code) -> Waiting:
        """A table that was held for it is offered to the next party."""
        return house.book.waitlist.leave(entry_id)

    @router.get("/texts", tags=["texts"])
    def list_texts(house: TheirHouse, cursor: str | None = None, limit: Limit = 200) -> Page[Text]:
        """Newest first: those sent, those received, and those that would have been sent."""
        return house.texts.page(cursor=cursor, limit=limit)

    @router.post("/guests/erase", tags=["guests"])
    async def erase(_owner: VenueOwner, venue: StaffVenue, request: Request, body: WhomToErase) -> Erased:
        """All that this venue holds about the number, for good. It is in the body so that no proxy logs it."""
        erased: Erased = await request.app.state.manager.erase_guest(body.phone, venue)
        return erased

    return router
