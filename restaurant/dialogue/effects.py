"""What the step asks to have done, and what it is told afterwards."""

import datetime as dt
from typing import Any, ClassVar, Literal

from pydantic import BaseModel

from hostline.dialogue import Command, Effect, Write
from restaurant.dialogue.state import Found
from restaurant.guests.inbox import MessageKind
from restaurant.orders.order import OrderRequest
from restaurant.reservations.reservation import Booking, Reservation


class GuestWrite(Write):
    """Its terms show in tool results, which the caller can read, so they have no number that was not read back."""

    whole_number: bool = True

    @property
    def terms(self) -> str:
        left_out: dict[str, Any] = dict.fromkeys([*self.unspoken, "whole_number"], True)
        if not self.whole_number:
            left_out |= {"booking": {"phone"}, "request": {"phone"}}
        return f"{type(self).__name__} {self.model_dump_json(exclude=left_out)}"


class SaveTable(GuestWrite):
    unspoken: ClassVar[set[str]] = {"notes", "revision"}
    booking: Booking
    notes: list[str]
    request_key: str
    code: str | None = None
    revision: int | None = None
    """These two are of the reservation that is changed, as it was read."""


class JoinWaitlist(GuestWrite):
    unspoken: ClassVar[set[str]] = {"notes"}
    booking: Booking
    notes: list[str]
    request_key: str
    code: str | None = None
    """Of the reservation that it would move."""


class LeaveWaitlist(Write):
    entries: list[str]


class AnswerOffer(Effect):
    entry: str
    yes: bool


class OfferAnswered(Command):
    outcome: Literal["booked", "declined", "gone", "over_limit", "failed"]
    reservation: Reservation | None = None


class MarkLate(Effect):
    code: str
    minutes: int


class MarkedLate(Command):
    reservation: Reservation | None


class SetTexts(Effect):
    phone: str
    agreed: bool
    code: str | None = None
    """Of what is to be confirmed."""


class TextsSet(Command):
    outcome: Literal["sent", "agreed", "withdrawn", "not_sent"]


class SaveOrder(GuestWrite):
    unspoken: ClassVar[set[str]] = {"notes", "revision"}
    request: OrderRequest
    notes: list[str]
    request_key: str
    code: str | None = None
    revision: int | None = None


class Cancel(Write):
    unspoken: ClassVar[set[str]] = {"revision"}
    code: str
    is_order: bool
    details: dict[str, Any]
    revision: int


class LeaveMessage(Write):
    kind: MessageKind
    text: str
    name: str
    phone: str
    request_key: str


class RemoveAllergies(Write):
    allergies: list[str]
    codes: list[str]


class AddNeeds(Effect):
    """Adding to what staff know can do no harm, so it needs no read-back."""

    allergies: list[str]
    codes: list[str]
    notes: list[str]
    in_hand: list[str]
    """An allergy goes wherever the caller eats, but a birthday belongs only to these."""
    line: str | None = None
    """To say once it is done."""


class NeedsAdded(Command):
    outcome: Literal["added", "too_late", "failed"]
    records: tuple[Found, ...] = ()
    line: str | None = None


class AskToCallBack(Effect):
    text: str
    name: str | None
    phone: str
    request_key: str


class CallBackAsked(Command):
    phone: str | None
    """None if it could not be stored."""


Aside = AddNeeds | AnswerOffer | AskToCallBack | MarkLate | SetTexts
"""The effects that write, but not after a read-back in this conversation."""


class FetchForecast(Effect):
    date: dt.date


class Forecast(BaseModel):
    date: dt.date
    conditions: str | None
    high: int
    low: int
    unit: Literal["fahrenheit", "celsius"]
    precipitation_percent: int | None


class Forecasted(Command):
    forecast: Forecast | None


class Transfer(Effect):
    reason: str


class Transferred(Command):
    outcome: Literal["connected", "handed_over", "busy", "no_answer", "failed"]
    reason: str
