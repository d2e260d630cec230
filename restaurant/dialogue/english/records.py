"""Lines about what was booked earlier, on a call in or a call out."""

import datetime as dt
from collections.abc import Sequence

from hostline.dialogue import Prompt
from hostline.language import say_digits, say_list, say_number, say_time
from restaurant.dialogue.commands import RunningLate
from restaurant.dialogue.english.orders import OrderLines
from restaurant.dialogue.english.tables import TableLines
from restaurant.dialogue.state import Found
from restaurant.orders.order import Order
from restaurant.reservations.reservation import Reservation

LONGEST_REASON = 160
ONE_DIGIT_AT_A_TIME = "Please say the code one digit at a time, or tell me if you don't have it."


class RecordLines(TableLines, OrderLines):
    ask_code = Prompt("What's the six-digit confirmation code?", ONE_DIGIT_AT_A_TIME)
    rest_of_code = Prompt("And the rest of the code?", ONE_DIGIT_AT_A_TIME)
    code_again = Prompt("Could you say it again?", ONE_DIGIT_AT_A_TIME)
    whose_booking = Prompt("What name is it under?", "Could you spell the name that it's under?")
    code_is_needed = "To keep our guests' bookings private, I'll need the code."
    no_such_code = "I can't find anything under that code."
    no_such_code_and_name = "I can't find anything under that code and name."
    not_a_code = "I can only look it up by its code, which has six digits."
    no_more_codes = "I'm sorry, I can't try any more codes on this call."
    staff_can_help = "I'm sorry, without the code I can't look it up, but our staff can help."
    nothing_has_changed = "No problem, nothing has changed."
    changed_meanwhile = "That has just been updated at our end."

    good_time = Prompt("Do you have a moment?")
    change_or_cancel = Prompt("Would you like to change it, or cancel it?", "Please say change, cancel, or keep.")
    thanks_for_your_time = "Thanks for your time. Goodbye."
    still_confirmed = "Lovely, you're confirmed."
    sorry_to_disturb = "Sorry to have disturbed you. Goodbye."
    nothing_to_confirm = "I'm sorry, there's nothing to confirm after all. Goodbye."

    def booked(self, found: Found) -> str:
        if isinstance(found, Reservation):
            return self.table_for(found)
        pickup, count = found.pickup_at.astimezone(self.venue.timezone), sum(line.quantity for line in found.lines)
        size = f"{say_number(count)} item{'s' * (count != 1)}"
        return f"an order of {size}, for pickup {self.on_day(pickup.date())}, at {say_time(pickup.time())}"

    def found(self, found: Found) -> str:
        return f"I have {self.booked(found)}, under the name {found.name}."

    def its_code(self, found: Found) -> str:
        return "It's ready now. " * (found.status == "ready") + f"The code is {say_digits(found.code)}."

    def status(self, found: Found) -> str:
        states = {"confirmed": "is in the past", "ready": "is ready now"}
        return f"That {_noun(found)} {states.get(found.status, f'has already been {found.status}')}."

    def which_booking(self, candidates: Sequence[Found]) -> Prompt:
        text = f"I have {say_list(map(self.booked, candidates))}. Which one do you mean?"
        return Prompt(text, "You can say the first one, the last one, or its day.")

    def cancel_read_back(self, found: Found) -> Prompt:
        described = self.found(found)
        return Prompt(f"{described} Shall I cancel it?", f"{described} Please say yes to cancel it, or no to keep it.")

    def cancelled(self, found: Found) -> str:
        return f"Your {_noun(found)} is cancelled."

    def kept(self, found: Found) -> str:
        return f"No problem, your {_noun(found)} stays as it was."

    def already_made(self, purpose: str) -> str:
        return f"I'm sorry, that order is already made, so I can't {purpose} it."

    def wants_with_order(self, purpose: str, code: str) -> str:
        return f"Would like to {purpose} order {code}."

    def gave_no_code(self, purpose: str, kind: str | None, name: str | None, day: dt.date | None) -> str:
        under = (f" on {day:%A %Y-%m-%d}" if day else "") + (f" under the name {name}" if name else "")
        return f"Would like to {purpose} their {kind or 'booking'}{under}, but gave no valid code."

    def late_with_no_code(self, late: RunningLate, name: str | None) -> str:
        delay = f" by {late.later_minutes} minutes" if late.later_minutes else ""
        arrival = f", arriving at {late.time:%H:%M}" if late.time else ""
        arrival += f", arriving in {late.in_minutes} minutes" if late.in_minutes else ""
        return f"Running late{delay}{arrival}{f', under the name {name}' if name else ''}."

    def briefing(self, caller: str | None, booked: Reservation | None, task: str | None, reason: str) -> str:
        """For the staff who pick up. The caller hears it too."""
        has = f", who has {self.table_for(booked)}" if booked else ""
        lines = (
            f"Hello, this is the automated assistant at {self.venue.name}.",
            f"I have {caller or 'a caller'} on the line{has}.",
            f"They were in the middle of {'booking a table' if task == 'table' else 'ordering'}." if task else "",
            f"They said: {reason.rstrip('.?! ')}." if 0 < len(reason) <= LONGEST_REASON else "",
            "I'll leave you to talk.",
        )
        return " ".join(filter(None, lines))

    @property
    def calling_out(self) -> str:
        return (
            f"Hello, this is the automated assistant at {self.venue.name}, about a reservation. {self.good_time.text}"
        )

    @property
    def who_is_calling(self) -> str:
        return f"It's the automated assistant at {self.venue.name}."

    @property
    def voicemail(self) -> str:
        """Anyone may hear it, so it has no name, day or code."""
        number = f" on {self.number(self.venue.phone)}" if self.venue.phone else ""
        return f"Hello, this is the automated assistant at {self.venue.name}. Please call us back{number}. Thank you."

    def still_coming(self, reservation: Reservation) -> Prompt:
        details = self.found(reservation)
        return Prompt(
            f"{details} Are you still coming?", f"{details} Please say yes to keep it, or no to change or cancel it."
        )


def _noun(found: Found) -> str:
    return "order" if isinstance(found, Order) else "reservation"
