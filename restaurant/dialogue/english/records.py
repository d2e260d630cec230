"""Lines about what was booked earlier, on a call in or a call out."""

import datetime as dt
from collections.abc import Sequence

from hostline.dialogue import Prompt
from hostline.language import N_
from restaurant.dialogue.commands import RunningLate
from restaurant.dialogue.english.orders import OrderLines
from restaurant.dialogue.english.tables import TableLines
from restaurant.dialogue.english.values import sentences
from restaurant.dialogue.state import Found
from restaurant.orders.order import Order
from restaurant.reservations.reservation import Reservation

LONGEST_REASON = 160
VERBS = {"check": N_("check"), "change": N_("change"), "cancel": N_("cancel")}
NOUNS = {"reservation": N_("reservation"), "order": N_("order"), None: N_("booking")}
ONE_DIGIT_AT_A_TIME = N_("Please say the code one digit at a time, or tell me if you don't have it.")


class RecordLines(TableLines, OrderLines):
    ask_code = Prompt(N_("What's the six-digit confirmation code?"), ONE_DIGIT_AT_A_TIME)
    rest_of_code = Prompt(N_("And the rest of the code?"), ONE_DIGIT_AT_A_TIME)
    code_again = Prompt(N_("Could you say it again?"), ONE_DIGIT_AT_A_TIME)
    whose_booking = Prompt(N_("What name is it under?"), N_("Could you spell the name that it's under?"))
    code_is_needed = N_("To keep our guests' bookings private, I'll need the code.")
    no_such_code = N_("I can't find anything under that code.")
    no_such_code_and_name = N_("I can't find anything under that code and name.")
    not_a_code = N_("I can only look it up by its code, which has six digits.")
    no_more_codes = N_("I'm sorry, I can't try any more codes on this call.")
    staff_can_help = N_("I'm sorry, without the code I can't look it up, but our staff can help.")
    nothing_has_changed = N_("No problem, nothing has changed.")
    changed_meanwhile = N_("That has just been updated at our end.")

    good_time = Prompt(N_("Do you have a moment?"))
    change_or_cancel = Prompt(
        N_("Would you like to change it, or cancel it?"), N_("Please say change, cancel, or keep.")
    )
    thanks_for_your_time = N_("Thanks for your time. Goodbye.")
    still_confirmed = N_("Lovely, you're confirmed.")
    sorry_to_disturb = N_("Sorry to have disturbed you. Goodbye.")
    nothing_to_confirm = N_("I'm sorry, there's nothing to confirm after all. Goodbye.")

    def booked(self, found: Found) -> str:
        if isinstance(found, Reservation):
            return self.table_for(found)
        pickup, count = found.pickup_at.astimezone(self.venue.timezone), sum(line.quantity for line in found.lines)
        size = self.ngettext("{count} item", "{count} items", count, count=count)
        day, time = self.on_day(pickup.date()), self.time(pickup.time())
        return self._("an order of {size}, for pickup {day}, at {time}", size=size, day=day, time=time)

    def found(self, found: Found) -> str:
        return self._("I have {booking}, under the name {name}.", booking=self.booked(found), name=found.name)

    def its_code(self, found: Found) -> str:
        ready = self._("It's ready now.") if found.status == "ready" else ""
        return sentences(ready, self._("The code is {code}.", code=self.digits(found.code)))

    def status(self, found: Found) -> str:
        lines = {
            ("order", "ready"): N_("That order is ready now."),
            ("order", "placed"): N_("That order has already been placed."),
            ("order", "collected"): N_("That order has already been collected."),
            ("order", "cancelled"): N_("That order has already been cancelled."),
            ("reservation", "confirmed"): N_("That reservation is in the past."),
            ("reservation", "cancelled"): N_("That reservation has already been cancelled."),
        }
        kind = "order" if isinstance(found, Order) else "reservation"
        return self._(lines[kind, found.status])

    def which_booking(self, candidates: Sequence[Found]) -> Prompt:
        text = self._("I have {bookings}. Which one do you mean?", bookings=self.listed(map(self.booked, candidates)))
        return Prompt(text, self._("You can say the first one, the last one, or its day."))

    def cancel_read_back(self, found: Found) -> Prompt:
        return self.asking(
            self.found(found), N_("Shall I cancel it?"), N_("Please say yes to cancel it, or no to keep it.")
        )

    def cancelled(self, found: Found) -> str:
        if isinstance(found, Order):
            return self._("Your order is cancelled.")
        return self._("Your reservation is cancelled.")

    def kept(self, found: Found) -> str:
        return (
            self.order_stands if isinstance(found, Order) else self._("No problem, your reservation stays as it was.")
        )

    def already_made(self, purpose: str) -> str:
        return self._("I'm sorry, that order is already made, so I can't {verb} it.", verb=self._(VERBS[purpose]))

    def wants_with_order(self, purpose: str, code: str) -> str:
        return self._("Would like to {verb} order {code}.", verb=self._(VERBS[purpose]), code=code)

    def gave_no_code(self, purpose: str, kind: str | None, name: str | None, day: dt.date | None) -> str:
        booking = sentences(
            self._(NOUNS[kind]),
            self._("on {date}", date=self.written_date(day)) if day else "",
            self._("under the name {name}", name=name) if name else "",
        )
        verb = self._(VERBS[purpose])
        return self._("Would like to {verb} their {booking}, but gave no valid code.", verb=verb, booking=booking)

    def late_with_no_code(self, late: RunningLate, name: str | None) -> str:
        parts = [self._("Running late")]
        if late.later_minutes:
            parts = [self._("Running late by {minutes} minutes", minutes=str(late.later_minutes))]
        if late.time:
            parts.append(self._("arriving at {time}", time=late.time.strftime("%H:%M")))
        if late.in_minutes:
            parts.append(self._("arriving in {minutes} minutes", minutes=str(late.in_minutes)))
        if name:
            parts.append(self._("under the name {name}", name=name))
        return f"{', '.join(parts)}."

    def briefing(self, caller: str | None, booked: Reservation | None, task: str | None, reason: str) -> str:
        """For the staff who pick up, so always in English. The caller hears it too."""
        has = f", who has {TableLines(self.venue, self.today).table_for(booked)}" if booked else ""
        return sentences(
            f"Hello, this is the automated assistant at {self.venue.name}.",
            f"I have {caller or 'a caller'} on the line{has}.",
            f"They speak {self.language.locale.english_name}." if self.language.is_translated else "",
            f"They were in the middle of {'booking a table' if task == 'table' else 'ordering'}." if task else "",
            f"They said: {reason.rstrip('.?! ')}." if 0 < len(reason) <= LONGEST_REASON else "",
            "I'll leave you to talk.",
        )

    @property
    def calling_out(self) -> str:
        hello = self._("Hello, this is the automated assistant at {venue}, about a reservation.", venue=self.venue.name)
        return f"{hello} {self.good_time.text}"

    @property
    def who_is_calling(self) -> str:
        return self._("It's the automated assistant at {venue}.", venue=self.venue.name)

    @property
    def voicemail(self) -> str:
        """Anyone may hear it, so it has no name, day or code."""
        hello, phone = (
            self._("Hello, this is the automated assistant at {venue}.", venue=self.venue.name),
            self.venue.phone,
        )
        if phone:
            return sentences(hello, self._("Please call us back on {number}. Thank you.", number=self.number(phone)))
        return sentences(hello, self._("Please call us back. Thank you."))

    def still_coming(self, reservation: Reservation) -> Prompt:
        again = N_("Please say yes to keep it, or no to change or cancel it.")
        return self.asking(self.found(reservation), N_("Are you still coming?"), again)
