"""What the agents share: the dialogue's state, and the venue that it is about."""

import datetime as dt
from collections.abc import Mapping
from typing import Any, Self

from livekit.agents import RunContext
from pydantic import Field

from hostline.conversation import Userdata
from hostline.resources import CallInfo
from restaurant.books import Books
from restaurant.dialogue.earlier_state import upgraded
from restaurant.dialogue.record import OrderDraft, ReservationDraft, order_draft, reservation_draft
from restaurant.dialogue.state import Caller, DeskState, Table
from restaurant.house import House
from restaurant.reservations.book import Book

MENU_WORDS = 40  # A transcriber takes only a short list.
TABLE_WORDS = ["reservation", "book it", "table", "people", "date", "time", "name", "spelled"]


class FrontDesk(Userdata):
    dialogue: DeskState = Field(default_factory=DeskState)
    house: House = Field(exclude=True)
    call: CallInfo = Field(exclude=True)

    @classmethod
    def answer(cls, books: Books, call: CallInfo) -> Self:
        house = books.house(call.venue, call.org)
        return cls(house=house.rehearsal(call.session_id) if call.rehearsal else house, call=call)

    @property
    def book(self) -> Book:
        return self.house.book

    @property
    def today(self) -> dt.date:
        return self.book.now().date()

    @property
    def caller(self) -> Caller:
        return self.dialogue.caller

    @property
    def reservation(self) -> ReservationDraft:
        return reservation_draft(self.dialogue)

    @property
    def order(self) -> OrderDraft:
        return order_draft(self.dialogue, self.house)

    def listed(self) -> dict[str, Any]:
        views = {"caller": self.caller, "reservation": self.reservation, "order": self.order}
        added = self.model_dump(mode="json", exclude={"dialogue", *self.unlisted})
        added["receipts"] = [receipt.model_dump(mode="json") for receipt in self.dialogue.receipts]
        return {name: view.model_dump(mode="json") for name, view in views.items()} | added

    def restore(self, saved: Mapping[str, Any]) -> None:
        super().restore({**saved, "dialogue": upgraded(saved)} if saved and "dialogue" not in saved else saved)

    def vocabulary(self) -> list[str]:
        dishes = [item.name for item in self.house.menu.items[:MENU_WORDS]]
        return [self.book.venue.name, "reservation", "book a table", *dishes]

    def likely_words(self) -> list[str]:
        is_booking = self.dialogue.tasks and isinstance(self.dialogue.tasks[-1], Table)
        return TABLE_WORDS if is_booking else self.vocabulary()

    def pronunciations(self) -> dict[str, str]:
        return self.book.venue.voice.pronunciations

    def voice_names(self) -> dict[str, str]:
        return self.book.venue.voice.by_provider

    def phone_region(self) -> str:
        return self.book.venue.region


Context = RunContext[FrontDesk]
