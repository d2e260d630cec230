"""Staff routes: blocking a number, and undoing a call."""

import re
from typing import Annotated

from fastapi import APIRouter, Depends, Path
from pydantic import BaseModel

from hostline.language import parse_phone
from hostline.server.auth import Staff, StaffVenue
from hostline.sessions.config import E164, Label
from hostline.store import Page
from hostline.store.call_log import CallLog
from hostline.support.errors import InvalidRequest
from restaurant.books import Books
from restaurant.house import House
from restaurant.limits.blocked import Block
from restaurant.limits.undo import Undone, undo_call

Number = Annotated[Label, Path()]
CallId = Annotated[Label, Path()]


class CallWritten(BaseModel):
    standing: int
    undone: int
    """These two count the records that the call made or changed."""
    numbers: list[Block]
    """The one that it came from, and those on what it made."""


def limit_routes(books: Books) -> APIRouter:
    router = APIRouter()

    def their_house(venue: StaffVenue) -> House:
        return books.house(venue)

    def their_log(staff: Staff, venue: StaffVenue) -> CallLog:
        return books.call_log(venue, staff.org)

    TheirHouse = Annotated[House, Depends(their_house)]
    TheirLog = Annotated[CallLog, Depends(their_log)]

    @router.get("/blocked-numbers", tags=["blocked numbers"])
    def list_blocked(house: TheirHouse) -> Page[Block]:
        """The latest first."""
        return Page([Block(phone=phone, blocked=True) for phone in house.blocked.all()], None)

    @router.put("/blocked-numbers/{phone}", tags=["blocked numbers"])
    def block_number(house: TheirHouse, phone: Number) -> Block:
        """No caller can book, order or leave a message from it or under it. Staff still can."""
        return house.blocked.set(_whole_number(house, phone), True)

    @router.delete("/blocked-numbers/{phone}", tags=["blocked numbers"])
    def unblock_number(house: TheirHouse, phone: Number) -> Block:
        return house.blocked.set(_whole_number(house, phone), False)

    @router.get("/call-log/{call_id}/writes", tags=["call log"])
    def read_call_writes(house: TheirHouse, log: TheirLog, call_id: CallId) -> CallWritten:
        calling_number = log.load(call_id).columns["config"].get("calling_number")
        writes = house.call_writes.of(call_id)
        numbers = dict.fromkeys(filter(None, [calling_number, *house.call_writes.numbers_of(call_id)]))
        undone = sum(write.undone_at is not None for write in writes)
        blocks = [Block(phone=phone, blocked=house.blocked.has(phone)) for phone in numbers]
        return CallWritten(standing=len(writes) - undone, undone=undone, numbers=blocks)

    @router.post("/call-log/{call_id}/undo", tags=["call log"])
    def undo_call_writes(house: TheirHouse, log: TheirLog, call_id: CallId) -> Page[Undone]:
        """Cancels what the call made, and puts back what it changed. An item with a `problem` needs the staff."""
        log.load(call_id)  # Refuses another venue's or org's call.
        return Page(undo_call(house, call_id), None)

    return router


def _whole_number(house: House, typed: str) -> str:
    """A caller ID need not be a number that can be rung, so any in E.164 is taken as it is."""
    if re.fullmatch(E164, typed):
        return typed
    if phone := parse_phone(typed, house.venue.region):
        return phone
    raise InvalidRequest("That is not a whole phone number. Write it as +14155550132.")
