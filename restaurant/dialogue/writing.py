"""Carries the step's effects to the venue's records. Each blocks on the database, and is safe to repeat."""

from collections.abc import Callable, Sequence
from functools import partial

from hostline.dialogue import Command, Write
from hostline.resources import CallInfo
from hostline.support.errors import HostlineError
from restaurant.dialogue import effects
from restaurant.dialogue.english import Lines
from restaurant.dialogue.state import Found, merged
from restaurant.guests import text_wording
from restaurant.house import House
from restaurant.limits.caps import OverLimit
from restaurant.orders.order import Order, OrderRequest
from restaurant.records import Stale
from restaurant.reservations.reservation import Unavailable
from restaurant.reservations.waitlist import UnknownWaiting

ATTEMPTS = 5


class Writer:
    def __init__(self, house: House, call: CallInfo) -> None:
        self._house, self._call, self._notify = house.for_caller(call), call, call.fact_urls

    def write(self, write: Write) -> object:
        book, orders, notify = self._house.book, self._house.orders, self._notify
        match write:
            case effects.SaveTable(code=None):
                booking = write.booking.model_copy(update={"notes": write.notes})
                return book.reserve(booking, request_key=write.request_key, notify=notify)
            case effects.SaveTable(code=str(code)):
                changes = write.booking.model_dump() | {"notes": write.notes}
                return book.change(code, changes, notify, revision=write.revision)
            case effects.JoinWaitlist():
                booking = write.booking.model_copy(update={"notes": write.notes})
                return book.waitlist.join(booking, request_key=write.request_key, moving=write.code, notify=notify)
            case effects.LeaveWaitlist():
                return [book.waitlist.leave(entry) for entry in write.entries]
            case effects.SaveOrder():
                request = write.request.model_copy(update={"notes": write.notes})
                if write.code:
                    return orders.change(write.code, request, notify, revision=write.revision)
                return orders.place(request, request_key=write.request_key, notify=notify)
            case effects.Cancel():
                return (orders if write.is_order else book).cancel(write.code, notify, revision=write.revision)
            case effects.LeaveMessage():
                return self._house.inbox.leave(**write.model_dump(), notify=notify)
            case effects.RemoveAllergies():

                def without(found: Found) -> tuple[list[str], list[str]]:
                    return [allergy for allergy in found.allergies if allergy not in write.allergies], found.notes

                return tuple(self._amend(write.codes, without))
        raise TypeError(f"There is no way to store {type(write).__name__}.")

    def do(self, effect: effects.Aside, on_failure: Callable[[HostlineError], None]) -> Command:
        """A failure is a result too, so that the caller is told of it."""
        work: Callable[[], Command]
        failure: Command
        match effect:
            case effects.AddNeeds():
                work, failure = partial(self.add_needs, effect), effects.NeedsAdded(outcome="failed")
            case effects.AnswerOffer():
                work, failure = partial(self._answer_offer, effect), effects.OfferAnswered(outcome="failed")
            case effects.AskToCallBack():
                work, failure = partial(self._ask_to_call_back, effect), effects.CallBackAsked(phone=None)
            case effects.MarkLate():
                work, failure = partial(self._mark_late, effect), effects.MarkedLate(reservation=None)
            case effects.SetTexts():
                work, failure = partial(self._set_texts, effect), effects.TextsSet(outcome="not_sent")
        try:
            return work()
        except OverLimit:
            return failure
        except HostlineError as error:
            on_failure(error)
            return failure

    def _answer_offer(self, answer: effects.AnswerOffer) -> effects.OfferAnswered:
        book = self._house.book
        if not answer.yes:
            book.waitlist.leave(answer.entry, "declined")
            return effects.OfferAnswered(outcome="declined")
        try:
            reservation = book.reserve_from_waitlist(answer.entry, self._notify)
        except (Unavailable, UnknownWaiting):
            return effects.OfferAnswered(outcome="gone")
        except OverLimit:
            return effects.OfferAnswered(outcome="over_limit")
        return effects.OfferAnswered(outcome="booked", reservation=reservation)

    def _ask_to_call_back(self, wish: effects.AskToCallBack) -> effects.CallBackAsked:
        self._house.inbox.leave(kind="person", **wish.model_dump(), notify=self._notify)
        return effects.CallBackAsked(phone=wish.phone)

    def _mark_late(self, late: effects.MarkLate) -> effects.MarkedLate:
        return effects.MarkedLate(reservation=self._house.book.mark_late(late.code, late.minutes, self._notify))

    def _set_texts(self, wish: effects.SetTexts) -> effects.TextsSet:
        house = self._house
        if not wish.agreed:
            house.texts.withdraw_consent(wish.phone)
            return effects.TextsSet(outcome="withdrawn")
        if found := wish.code and (house.book.find(wish.code) or house.orders.find(wish.code)):
            is_sent = house.texts.agree(wish.phone, (found.code, text_wording.confirmation(house.venue, found)))
            return effects.TextsSet(outcome="sent" if is_sent else "not_sent")
        house.texts.agree(wish.phone)
        return effects.TextsSet(outcome="agreed")

    def add_needs(self, needs: effects.AddNeeds) -> effects.NeedsAdded:
        def with_needs(found: Found) -> tuple[list[str], list[str]]:
            notes = merged(found.notes, needs.notes) if found.code in needs.in_hand else found.notes
            return merged(found.allergies, needs.allergies), notes

        records, lines = self._amend(needs.codes, with_needs), Lines(self._house.venue, self._house.book.now().date())
        made = [order for order in records if order.status in ("ready", "collected")]
        too_late = [order for order in made if not {*needs.allergies} <= {*order.allergies}]
        for order in too_late:
            self._house.inbox.leave(
                kind="other",
                text=lines.late_allergy_message(order.code, needs.allergies),
                name=order.name,
                phone=order.phone,
                request_key=f"{self._call.session_id}:allergy:{order.code}:{len(needs.allergies)}",
                notify=self._notify,
            )
        return effects.NeedsAdded(outcome="too_late" if too_late else "added", records=tuple(records), line=needs.line)

    def _amend(self, codes: Sequence[str], needs_of: Callable[[Found], tuple[list[str], list[str]]]) -> list[Found]:
        return [found for code in codes if (found := self._amend_one(code, needs_of, ATTEMPTS))]

    def _amend_one(
        self, code: str, needs_of: Callable[[Found], tuple[list[str], list[str]]], attempts: int
    ) -> Found | None:
        house = self._house
        found = house.book.find(code) or house.orders.find(code)
        if found is None or found.status not in ("confirmed", "placed"):
            return found
        needs = dict(zip(("allergies", "notes"), needs_of(found), strict=True))
        try:
            if isinstance(found, Order):
                request = OrderRequest.model_validate(found.model_dump() | needs)
                return house.orders.change(code, request, self._notify, revision=found.revision)
            return house.book.change(code, needs, self._notify, revision=found.revision)
        except Stale:
            if attempts == 1:
                raise
            return self._amend_one(code, needs_of, attempts - 1)
