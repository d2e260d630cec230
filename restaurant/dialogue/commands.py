"""All that a caller can mean. Values are resolved already, except that dishes and options are matched to the menu."""

import datetime as dt
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from hostline.dialogue import Command
from restaurant.reservations.reservation import ClockTime

Words = Annotated[str, Field(min_length=1, max_length=200)]
Several = Annotated[tuple[Words, ...], Field(max_length=30)]
Text = Annotated[str, AfterValidator(lambda text: text[:2000])]
Day = Annotated[dt.date, Field(ge=dt.date(1900, 1, 1), le=dt.date(2999, 1, 1))]
WallTime = Annotated[ClockTime, AfterValidator(lambda at: dt.time(at.hour, at.minute))]
Count = Annotated[int, Field(ge=-100_000, le=100_000)]
Detail = Literal["date", "time", "party_size", "name", "first_name", "last_name", "phone"]
BookingKind = Literal["reservation", "order"]
Purpose = Literal["check", "change", "cancel"]
Offer = Literal["around", "earlier", "later", "earliest", "latest"]


class When(Command):
    date: Day | None = None
    time: WallTime | None = None
    or_time: WallTime | None = None
    """The other reading of a bare "seven". The opening hours settle which is meant."""
    in_minutes: Annotated[Count, Field(ge=0)] | None = None
    later_minutes: Count | None = None
    """From the time in hand. Below zero is earlier."""

    @property
    def readings(self) -> list[dt.time]:
        return [at for at in (self.time, self.or_time) if at is not None]


class BookTable(When):
    party_size: Annotated[Count, Field(ge=1)] | None = None
    more_guests: Count | None = None
    offer: Offer | None = None
    """They ask what is free, rather than for one time."""
    booking: Literal["new", "another"] | None = None
    """Otherwise it is about the table in hand. With `another`, they know that they already have one."""
    waitlist: Literal["join", "leave"] | None = None

    @property
    def is_relative(self) -> bool:
        """Small models fill in a shift beside the value itself, which then counts for nothing."""
        return bool((self.later_minutes and self.time is None) or (self.more_guests and not self.party_size))

    @property
    def may_wait(self) -> bool:
        return self.booking == "another"


class RunningLate(When):
    """`later_minutes` is how late, and the others are when they will arrive."""


class OrderDetails(When):
    """With nothing set, it begins an order."""

    done: bool = False
    another: bool = False


class AddDish(Command):
    dish: Words | None = None
    """By default, the one last spoken of."""
    quantity: Count | None = None
    options: Several = ()
    without: Several = ()
    halves: Several = ()
    """What is on one half, or on each."""
    note: Words | None = None


class ChangeLine(Command):
    action: Literal["change", "remove", "copy"] = "change"
    line: Count | None = None
    named: Words | None = None
    """How the caller spoke of the line, when its number is not known. With neither, the context decides."""
    dish: Words | None = None
    quantity: Count | None = None
    """For `change`, the new total. Otherwise how many to remove or add."""
    only: Count | None = None
    """The change is to this many of the line. 0 is those that an earlier change left."""
    options: Several = ()
    without: Several = ()
    halves: Several = ()
    note: Words | None = None


class NoteGuest(Command):
    name: Annotated[str, Field(min_length=1, max_length=80)] | None = None
    phone: Words | None = None
    """All of its digits, or those said so far."""
    calling_number: bool | None = None
    """Whether to use the number that they are calling from."""
    allergies: Several = ()
    not_allergies: Several = ()
    unnamed_allergy: Literal["stated", "possible"] | None = None
    notes: Several = ()
    texts: bool | None = None
    """Whether they want texts."""


class Redo(Command):
    """A detail is wrong, and its new value is yet to be given."""

    detail: Detail
    unusable: bool = False
    """They did give one, but it made no sense."""


class LookUp(Command):
    purpose: Purpose | None = None
    kind: BookingKind | None = None
    code: Words | None = None
    name: Words | None = None
    date: Day | None = None
    no_code: bool = False

    @property
    def may_wait(self) -> bool:
        return self.purpose == "check"


class TellStaff(Command):
    message: Text = ""
    kind: Literal["complaint", "person", "lost_property", "event", "other"] = "other"
    thing: Words | None = None
    """That was lost."""
    date: Day | None = None
    guests: Annotated[Count, Field(ge=1)] | None = None
    occasion: Words | None = None
    """These three are an event's."""
    requested: bool = True
    """Otherwise the caller is first asked whether they want it passed on."""
    only_announces: bool = False
    """The words say that a message is coming, or who it is for."""


class Enquiry(Command):
    @property
    def may_wait(self) -> bool:
        return True


class AskMenu(Enquiry):
    about: Literal[
        "list", "price", "description", "options", "cheapest", "contains", "free_of", "diet", "total", "recommended"
    ]
    dishes: Several = ()
    """Or categories."""
    foods: Several = ()
    """The allergens, diet or options that are asked about."""
    question: Text = ""
    """For the documents, if the menu has no answer."""


class AskVenue(Enquiry):
    about: Literal["hours", "open_now", "address", "phone", "weather", "ready_time"]
    date: Day | None = None


class AskDocuments(Enquiry):
    question: Text
    quote: bool = False
    """Say the best passage as it stands, since no model is there to word an answer."""
    off_topic: bool = False
    """If there is no answer, staff would have none either."""


class SetLanguage(Command):
    language: Annotated[Words, AfterValidator(lambda tag: tag.lower().partition("-")[0])] | None = None
    """Its code, such as `es`."""
    keyed: Words | None = None
    """No model understands the call's language just now. These are the digits in the turn, or "none"."""


Move = Literal[
    "never_mind", "repeat", "wait", "hello", "thanks", "goodbye", "automated", "card", "cannot_do", "unclear",
    "carry_on", "voicemail", "not_now",
]  # fmt: skip


class Held(Command):
    """A command that is kept for later. One of these is set."""

    table: BookTable | None = None
    add: AddDish | None = None
    line: ChangeLine | None = None
    order: OrderDetails | None = None
    look_up: LookUp | None = None
    tell: TellStaff | None = None

    @classmethod
    def of(cls, command: Command) -> "Held | None":
        fields = (name for name, field in cls.model_fields.items() if type(command) in get_args(field.annotation))
        return next((cls.model_validate({name: command}) for name in fields), None)

    @property
    def command(self) -> Command:
        return next(command for _, command in self if isinstance(command, Command))


class Steer(Command):
    move: Move
    guess: Held | None = None
    """With `unclear`: what they may have meant, to be asked about."""

    @property
    def may_wait(self) -> bool:
        return self.move in ("hello", "thanks", "goodbye", "automated", "card", "cannot_do", "carry_on")
