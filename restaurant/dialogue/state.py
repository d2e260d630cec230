"""All that the front desk remembers of a call. It is stored after every turn."""

import datetime as dt
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from hostline.dialogue import State, Task
from restaurant.dialogue.commands import BookingKind, ChangeLine, Detail, Held, Offer, Purpose, RunningLate
from restaurant.guests.inbox import MessageKind
from restaurant.orders.cart import Cart, Line
from restaurant.orders.order import Order
from restaurant.reservations.reservation import ClockTime, Reservation

Found = Reservation | Order


class Caller(BaseModel):
    name: str | None = None
    phone: str | None = None
    allergies: list[str] = []
    notes: list[str] = []
    """Preferences, such as a window seat."""


class Receipt(BaseModel):
    key: str
    """The record's code or id."""
    outcome: Literal["booked", "ordered", "changed", "cancelled", "waitlisted", "late", "message"]
    title: str
    fields: dict[str, Any]
    code: str | None = None
    event: dict[str, str] | None = None
    """For a calendar: `title`, `place`, `starts_at` and `ends_at`."""


class Access(BaseModel):
    """What the caller may see, and how often they have guessed."""

    codes: list[str] = []
    """Everything made on this call or shown to be theirs, the latest last."""
    wrong_codes: list[str] = []
    wrong_names: list[str] = []
    has_no_code: bool = False


class Draft(Task):
    """A task that ends in a write with a name and a number."""

    name: str | None = None
    phone: str | None = None
    """These two are set only where they differ from a booking that is being changed."""
    redo: Detail | None = None
    """Asked for next, whatever is known."""
    declined: bool = False
    """The read-back was turned down, and the caller has not yet said why."""
    names_heard: list[str] = []
    """On a spoken call, each time that it was said."""


class Table(Draft):
    """For a change, it holds only what the caller has changed."""

    type: Literal["table"] = "table"
    booked: Reservation | None = None
    date: dt.date | None = None
    time: ClockTime | None = None
    readings: list[dt.time] = []
    party_size: int | None = None
    wants: Offer | None = None
    offered: list[ClockTime] = []
    offered_another_day: bool = False
    rival: str | None = None
    """The code of a booking that this one may be meant to replace."""
    is_another: bool = False
    full_at: tuple[dt.date, ClockTime] | None = None
    """The last time that was asked for and taken."""
    waits: bool = False


class Takeout(Draft):
    type: Literal["takeout"] = "takeout"
    placed: Order | None = None
    cart: Cart = Field(default_factory=Cart)
    pickup_at: dt.datetime | None = None
    complete: bool = False
    """The caller has said that there is nothing more to add."""
    wants_more: bool = False
    held: ChangeLine | None = None
    """A change that could be to any of the lines in `held_for`."""
    held_for: list[int] = []
    not_served: list[Line] = []
    """Left off because of the pickup time. They come back if that changes to suit them."""


class Message(Draft):
    type: Literal["message"] = "message"
    kind: MessageKind = "other"
    text: str = ""
    accepted: bool = False
    """False while it is only an offer."""
    is_announced: bool = False
    """The text so far only leads up to it."""
    particulars: dict[str, str] = {}
    """What staff need for this kind of message. One that was asked for and not given is empty."""
    asking: str | None = None


class Search(Task):
    """For something that was booked earlier."""

    type: Literal["search"] = "search"
    purpose: Purpose = "check"
    kind: BookingKind | None = None
    name: str | None = None
    """The name that it is said to be under, which need not be the caller's."""
    date: dt.date | None = None
    digits: str = ""
    candidates: list[str] = []
    changes: list[Held] = []
    redo: Detail | None = None
    """These two were asked for before it was found."""
    late: RunningLate | None = None


class Late(Task):
    type: Literal["late"] = "late"
    code: str


class Leaving(Task):
    type: Literal["leaving"] = "leaving"
    entries: list[str]


class TextOffer(Task):
    type: Literal["text_offer"] = "text_offer"
    phone: str
    code: str | None


class Cancellation(Task):
    type: Literal["cancellation"] = "cancellation"
    found: Found


class UnnamedAllergy(Task):
    type: Literal["unnamed_allergy"] = "unnamed_allergy"
    is_certain: bool
    times_asked: int = 0


class AllergyRemoval(Task):
    type: Literal["allergy_removal"] = "allergy_removal"
    allergies: list[str]


class CallOut(Task):
    """To confirm a reservation."""

    type: Literal["call_out"] = "call_out"
    booked: Reservation | None = None
    """Set once a person has agreed to talk."""
    in_doubt: bool = False


class Guess(Task):
    type: Literal["guess"] = "guess"
    held: Held


class CallBack(Task):
    """Takes the number of a caller whose language no model understands just now."""

    type: Literal["call_back"] = "call_back"
    is_left: bool = False


Aside = UnnamedAllergy | AllergyRemoval | CallBack | Guess | Late | TextOffer
AnyTask = Table | Takeout | Message | Search | Cancellation | CallOut | Leaving | Aside


class DeskState(State):
    tasks: list[Annotated[AnyTask, Field(discriminator="type")]] = []
    caller: Caller = Field(default_factory=Caller)
    access: Access = Field(default_factory=Access)
    reservation: Reservation | None = None
    order: Order | None = None
    """These two are the latest that were made or found, as they were last read."""
    just_confirmed: str | None = None
    unheard_code: str | None = None
    digits: str = ""
    """The start of a phone number."""
    wants_another_number: bool = False
    dishes: list[str] = []
    """Last spoken of, in the order said."""
    unlisted: list[str] = []
    """What is left of a list that the caller may ask to hear more of."""
    warned: list[str] = []
    """Each dish and allergen that the caller has been warned of."""
    unanswered: str = ""
    """The last thing that the desk could not help with, which a message may be about."""
    earlier_question: str = "open"
    call_out: Literal["begun", "kept"] | None = None
    is_someone_else: bool = False
    """Than the guest who is known by this calling number."""
    has_reviewed_allergies: bool = False
    waiting: list[str] = []
    """The waitlist's entries that this call made."""
    wants_texts: bool | None = None
    offer_answered: bool = False
    receipts: list[Receipt] = []
    no_answers: list[str] = []
    """The questions that the documents did not answer."""

    def grant(self, code: str) -> None:
        self.access.codes = [*(other for other in self.access.codes if other != code), code]

    def hold(self, found: Found, calling_number: str | None = None) -> None:
        """Makes it the booking in hand. The caller can read `caller`, so a number that they may not know stays out."""
        if isinstance(found, Reservation):
            self.reservation = found
        else:
            self.order = found
        self.caller.name = found.name
        if calling_number and found.phone == calling_number:
            self.caller.phone = calling_number
        self.caller.allergies = merged(found.allergies, self.caller.allergies)
        self.grant(found.code)

    def release(self, code: str) -> None:
        self.reservation = None if self.reservation and self.reservation.code == code else self.reservation
        self.order = None if self.order and self.order.code == code else self.order


def merged(first: list[str], second: list[str]) -> list[str]:
    return list(dict.fromkeys([*first, *second]))
