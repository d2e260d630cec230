"""Lines about tables."""

import datetime as dt
from collections.abc import Mapping, Sequence

from hostline.dialogue import Prompt
from hostline.language import say_date, say_digits, say_list, say_number, say_time
from restaurant.dialogue.english.values import Values
from restaurant.reservations.reservation import Booking, Reservation
from restaurant.reservations.seating import Refusal, seating_windows

PROMPTS = {
    "date": Prompt("What day would you like?", "Which day should I book? You can say tomorrow, or next Friday."),
    "time": Prompt("What time would you like?", "At what time will you arrive? For example, seven thirty."),
    "party_size": Prompt("For how many people?", "How many of you will there be? Just the number is fine."),
}


class TableLines(Values):
    no_tables = "I'm sorry, I can't book tables here."
    wants_a_table = "Would like to book a table."
    other_day = Prompt("What other day would suit you?", PROMPTS["date"].rephrased)
    what_to_change = Prompt(
        "What should I change?",
        "Which is wrong: the day, the time, the number of people, the name or the phone number?",
    )
    nothing_for_a_fortnight = "I have nothing free in the two weeks from then."
    booking_stands = "No problem, your booking stays as it was."
    booking_stands_for_now = "Your booking stands for now."
    booking_unchanged = "Your booking stays as it was."
    nothing_booked = "No problem, I haven't booked anything new."
    not_booked_yet = "It isn't booked yet."
    table_not_booked = "That table is not booked."
    back_to_table = "Now, about your table."

    def ask_for(self, detail: str) -> Prompt:
        return PROMPTS[detail]

    def table_for(self, booking: Booking) -> str:
        return (
            f"a table for {say_number(booking.party_size)}, {say_date(booking.date, self.today)}, {self._at(booking)}"
        )

    def _at(self, booking: Booking) -> str:
        past_midnight = not any(first.time() <= booking.time for first, _ in seating_windows(self.venue, booking.date))
        return f"at {say_time(booking.time)}" + (", at the end of that night" * past_midnight)

    def table_parts(self, booking: Booking, *, whole_number: bool = True) -> dict[str, str]:
        return {
            "party": f"a table for {say_number(booking.party_size)}",
            "date": say_date(booking.date, self.today),
            "time": self._at(booking),
            **self.contact_parts(booking.name, booking.phone, whole_number=whole_number),
            "allergies": f"with an allergy to {say_list(booking.allergies)}" if booking.allergies else "",
        }

    def table_read_back(self, parts: Mapping[str, str], only: Sequence[str], *, changing: bool) -> Prompt:
        due, whole = (", ".join(filter(None, map(parts.get, names))) for names in (only, parts))
        lead, action = ("Your booking would become", "go ahead") if changing else ("That's", "book it")
        return Prompt(
            f"{lead if due == whole else self.taken_in} {due}. Shall I {action}?",
            f"I have {whole}. Please say yes to {action}, or no to correct it.",
        )

    def confirmed(self, reservation: Reservation) -> str:
        return f"You're confirmed: {self.table_for(reservation)}. {self.your_code(reservation.code)}"

    def your_code(self, code: str) -> str:
        return f"Your confirmation code is {say_digits(code)}."

    def table_not_saved(self, *, changing: bool) -> str:
        return f"I'm sorry, I can't reach our book just now, so this isn't {'changed' if changing else 'booked'} yet."

    def change_or_add(self, *, is_in_hand: bool) -> Prompt:
        text = "Should I change the booking you just made, or add another?"
        return Prompt(
            text if is_in_hand else "You already have a table around then. Should I change it, or add another?",
            "Say change to alter your booking, or another to make a second one.",
        )

    def day_refused(self, refusal: Refusal, day: dt.date) -> str:
        if refusal is Refusal.PAST:
            return "That day has already passed."
        if refusal is Refusal.TOO_FAR_AHEAD:
            return f"We take bookings up to {say_number(self.venue.reservations.max_days_ahead)} days ahead."
        return f"I'm sorry, we're closed {self.on_day(day)}."

    def time_refused(self, refusal: Refusal, day: dt.date) -> str:
        if refusal is Refusal.PAST:
            return "That time has already passed."
        if refusal is Refusal.FULL:
            return "I'm sorry, I don't have a table at that time."
        windows = seating_windows(self.venue, day)
        spans = [f"from {say_time(first.time())} to {say_time(last.time())}" for first, last in windows]
        return f"I can't book that time. That day we seat guests {say_list(spans)}."

    def nothing_free(self, direction: str | None, day: dt.date) -> str:
        return f"I'm sorry, I have nothing {direction or 'free'} {self.on_day(day)}."

    def offer(self, times: Sequence[dt.time], other_day: dt.date | None) -> Prompt:
        said = say_list(map(say_time, times), "or")
        lead = (
            f"The nearest I have is {say_date(other_day, self.today)}, at {said}." if other_day else f"I can do {said}."
        )
        ending = "Would that work?" if len(times) == 1 else "Which would you prefer?"
        return Prompt(f"{lead} {ending}", f"{lead} Tell me the time you'd like, or another day.")

    @property
    def party_too_large(self) -> str:
        largest = say_number(self.venue.reservations.largest_party)
        return f"I can book for up to {largest}. Our staff arrange larger parties themselves."

    def large_party(self, party_size: int, day: dt.date | None, at: dt.time | None, code: str | None) -> str:
        wish = f"Would like reservation {code} to be" if code else "Would like a table"
        return f"{wish} for {party_size}{f' on {day:%A %Y-%m-%d}' if day else ''}{f' at {at:%H:%M}' if at else ''}."
