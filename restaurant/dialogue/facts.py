"""What the step may read: the clock, the venue's files and its records. It writes to none of them.

The one thing that it stores is the count of a wrong code, which must be committed before the caller learns of it.
"""

import datetime as dt
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

from hostline.dialogue import Turn
from hostline.language import ENGLISH, Language
from hostline.resources import CallInfo
from hostline.store import StoreError
from hostline.support.errors import HostlineError
from restaurant.dialogue.english import Lines
from restaurant.dialogue.state import DeskState, Found
from restaurant.guests.regulars import Regular
from restaurant.guests.texts import Standing, Text
from restaurant.house import House
from restaurant.limits.caps import Wish
from restaurant.limits.codes import Verdict
from restaurant.orders.order import Order
from restaurant.reservations.seating import Refusal, Seating, find_seating
from restaurant.reservations.waitlist import Waiting
from restaurant.venue.documents import sayable, search_words

FoundT = TypeVar("FoundT", bound=Found)
ResultT = TypeVar("ResultT")


class Manner(NamedTuple):
    """The lines that an agent may override."""

    greeting: str
    abilities: str
    way_out: str
    farewell: str


class Facts:
    """For one step. Its queries block on the database."""

    def __init__(
        self,
        house: House,
        call: CallInfo,
        manner: Manner,
        *,
        can_transfer: bool = False,
        is_spoken: bool = False,
        language: Language = ENGLISH,
    ) -> None:
        self.is_spoken = is_spoken
        self.venue, self.menu, self.now = house.venue, house.menu, house.book.now()
        self.call, self.manner, self.today = call, manner, self.now.date()
        self.can_transfer = can_transfer and self.venue.staff_phone not in (None, call.calling_number)
        self.lines = Lines(self.venue, self.today, language)
        self.failures: list[HostlineError] = []
        self._house = house

    def request_key(self, *parts: object) -> str:
        return ":".join(map(str, (self.call.session_id, *parts)))

    @cached_property
    def sold_out(self) -> set[str]:
        return self._or_else(self._house.orders.sold_out, set())

    @cached_property
    def orders_paused(self) -> bool:
        return self._or_else(self._house.orders.paused, False)

    def seating(
        self, day: dt.date, at: dt.time, party_size: int, moving: str | None, phone: str | None = None
    ) -> Seating | Refusal:
        by_the_hours = find_seating(self.venue, day, at, self.now)
        return self._or_else(
            lambda: self._house.book.check(day, at, party_size, moving=moving, phone=phone), by_the_hours
        )

    def free_seatings(self, day: dt.date, party_size: int, moving: str | None) -> list[Seating]:
        return self._house.book.free_seatings(day, party_size, moving=moving)

    def alternatives(self, day: dt.date, at: dt.time, party_size: int, moving: str | None) -> list[Seating]:
        return self._house.book.alternatives(day, at, party_size, moving=moving)

    def find(self, code: str) -> Found | None:
        return self._house.book.find(code) or self._house.orders.find(code)

    def judge_code(self, attempt: int, code: str, name: str | None) -> Verdict:
        return self._house.codes.judge(self.call, attempt, code, name)

    def allows(self, wish: Wish) -> bool:
        return self._or_else(lambda: self._house.caps.allow(self.call, wish), True)

    @cached_property
    def is_blocked(self) -> bool:
        number = self.call.calling_number
        return self._or_else(lambda: self._house.blocked.has(number), False) if number else False

    def latest(self, found: FoundT) -> FoundT:
        """The row as it now stands."""
        records = self._house.orders if isinstance(found, Order) else self._house.book
        return cast(FoundT, self._or_else(lambda: records.find(found.code), None) or found)

    def made_by(self, request_key: str) -> Found | None:
        house = self._house
        return self._or_else(lambda: house.book.made_by(request_key) or house.orders.made_by(request_key), None)

    def open_for(self, phone: str, *, required: bool = True) -> list[Found]:
        def read() -> list[Found]:
            return [*self._house.book.upcoming_for(phone), *self._house.orders.open_for(phone)]

        return read() if required else self._or_else(read, [])

    def names_on_this_number(self) -> list[str]:
        number = self.call.calling_number
        return self._or_else(lambda: self._house.book.names_for(number), []) if number else []

    @cached_property
    def regular(self) -> Regular | None:
        """Only the network's number counts, since anyone can say a number."""
        number = self.call.calling_number
        return self._or_else(lambda: self._house.regulars.by_number(number), None) if number else None

    def waiting_on_this_number(self) -> list[Waiting]:
        number = self.call.calling_number
        return self._house.book.waitlist.open_for(number) if number else []

    def text_standing(self, phone: str) -> Standing:
        off: Standing = "off"
        return self._or_else(lambda: self._house.texts.standing(phone), off)

    def texted_offer(self) -> Waiting | None:
        """If the last thing that this number was told of was the waitlist's offer."""
        latest = next(iter(self._house.texts.notices_to(self.call.calling_number or "")), None)
        return (
            self._house.book.waitlist.find(latest.about) if latest and latest.about and latest.kind == "offer" else None
        )

    def texted_records(self) -> list[Found]:
        """Those that are open and that this number has been texted about, the latest last."""
        number = self.call.calling_number or ""
        codes = [text.about for text in self._or_else(lambda: self._house.texts.notices_to(number), list[Text]())]
        theirs = (found for found in self.open_for(number, required=False) if found.code in codes)
        return sorted(theirs, key=lambda found: codes.index(found.code), reverse=True)

    def full_quarters(self, besides: str | None) -> set[dt.datetime]:
        return self._or_else(lambda: self._house.orders.full_quarters(besides), set())

    def is_open(self, found: Found) -> bool:
        if isinstance(found, Order):
            return found.status in ("placed", "ready")
        return found.status == "confirmed" and found.ends_at > self.now

    def quotation(self, question: str) -> str:
        if self.lines.language.is_translated:  # Only a model can put the documents into another language.
            return ""
        hit = self._house.knowledge.answer(search_words(question, self.venue.name))
        return sayable(hit, question, self.menu) if hit else ""

    def passages(self, question: str) -> list[str]:
        hits = self._house.knowledge.passages_for(search_words(question, self.venue.name))
        bodies = ((hit, sayable(hit, question, self.menu)) for hit in hits)
        return [hit.text.removesuffix(hit.body) + body for hit, body in bodies if body]

    def _or_else(self, read: Callable[[], ResultT], otherwise: ResultT) -> ResultT:
        """For whatever a write checks again, so that details can still be taken during an outage."""
        if not any(isinstance(failure, StoreError) for failure in self.failures):
            try:
                return read()
            except StoreError as error:
                self.failures.append(error)
        return otherwise


DeskTurn = Turn[DeskState, Facts]
