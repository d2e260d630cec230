"""Lines about tables."""

import datetime as dt
from collections.abc import Mapping, Sequence

from hostline.dialogue import Prompt
from hostline.language import N_
from restaurant.dialogue.english.values import Values, sentences
from restaurant.reservations.reservation import Booking, Reservation
from restaurant.reservations.seating import Refusal, seating_windows

PROMPTS = {
    "date": Prompt(
        N_("What day would you like?"), N_("Which day should I book? You can say tomorrow, or next Friday.")
    ),
    "time": Prompt(N_("What time would you like?"), N_("At what time will you arrive? For example, seven thirty.")),
    "party_size": Prompt(N_("For how many people?"), N_("How many of you will there be? Just the number is fine.")),
}


class TableLines(Values):
    prompts: Mapping[str, Prompt] = PROMPTS
    no_tables = N_("I'm sorry, I can't book tables here.")
    wants_a_table = N_("Would like to book a table.")
    other_day = Prompt(N_("What other day would suit you?"), PROMPTS["date"].rephrased)
    what_to_change = Prompt(
        N_("What should I change?"),
        N_("Which is wrong: the day, the time, the number of people, the name or the phone number?"),
    )
    nothing_for_a_fortnight = N_("I have nothing free in the two weeks from then.")
    booking_stands = N_("No problem, your booking stays as it was.")
    booking_stands_for_now = N_("Your booking stands for now.")
    booking_unchanged = N_("Your booking stays as it was.")
    nothing_booked = N_("No problem, I haven't booked anything new.")
    not_booked_yet = N_("It isn't booked yet.")
    table_not_booked = N_("That table is not booked.")
    back_to_table = N_("Now, about your table.")

    def ask_for(self, detail: str) -> Prompt:
        return self.prompts[detail]

    def table_for(self, booking: Booking) -> str:
        return f"{self._table(booking)}, {self.day(booking.date)}, {self._at(booking)}"

    def _table(self, booking: Booking) -> str:
        return self.ngettext("a table for {count}", "a table for {count}", booking.party_size, count=booking.party_size)

    def _at(self, booking: Booking) -> str:
        if any(first.time() <= booking.time for first, _ in seating_windows(self.venue, booking.date)):
            return self._("at {time}", time=self.time(booking.time))
        return self._("at {time}, at the end of that night", time=self.time(booking.time))

    def table_parts(self, booking: Booking, *, whole_number: bool = True) -> dict[str, str]:
        allergies = self.foods(booking.allergies)
        return {
            "party": self._table(booking),
            "date": self.day(booking.date),
            "time": self._at(booking),
            **self.contact_parts(booking.name, booking.phone, whole_number=whole_number),
            "allergies": allergies and self._("with an allergy to {allergies}", allergies=allergies),
        }

    def table_read_back(self, parts: Mapping[str, str], only: Sequence[str], *, changing: bool) -> Prompt:
        due, whole = (", ".join(filter(None, map(parts.get, names))) for names in (only, parts))
        lead, ask = self._("Your booking would become"), self.go_ahead
        if not changing:
            lead = self._("That's")
            ask = Prompt(self._("Shall I book it?"), self._("Please say yes to book it, or no to correct it."))
        return Prompt(
            f"{lead if due == whole else self.taken_in} {due}. {ask.text}", f"{self.i_have} {whole}. {ask.rephrased}"
        )

    def confirmed(self, reservation: Reservation) -> str:
        confirmed = self._("You're confirmed: {table}.", table=self.table_for(reservation))
        return f"{confirmed} {self.your_code(reservation.code)}"

    def your_code(self, code: str) -> str:
        return self._("Your confirmation code is {code}.", code=self.digits(code))

    def table_not_saved(self, *, changing: bool) -> str:
        if changing:
            return self._("I'm sorry, I can't reach our book just now, so this isn't changed yet.")
        return self._("I'm sorry, I can't reach our book just now, so this isn't booked yet.")

    def change_or_add(self, *, is_in_hand: bool) -> Prompt:
        if is_in_hand:
            text = self._("Should I change the booking you just made, or add another?")
        else:
            text = self._("You already have a table around then. Should I change it, or add another?")
        return Prompt(text, self._("Say change to alter your booking, or another to make a second one."))

    def day_refused(self, refusal: Refusal, day: dt.date) -> str:
        if refusal is Refusal.PAST:
            return self._("That day has already passed.")
        if refusal is Refusal.TOO_FAR_AHEAD:
            return self._("We take bookings up to {days} days ahead.", days=self.venue.reservations.max_days_ahead)
        return self._("I'm sorry, we're closed {day}.", day=self.on_day(day))

    def time_refused(self, refusal: Refusal, day: dt.date) -> str:
        if refusal is Refusal.PAST:
            return self._("That time has already passed.")
        if refusal is Refusal.FULL:
            return self._("I'm sorry, I don't have a table at that time.")
        hours = self.listed(self.span(*window) for window in seating_windows(self.venue, day))
        return self._("I can't book that time. That day we seat guests {hours}.", hours=hours)

    def nothing_free(self, direction: str | None, day: dt.date) -> str:
        if direction in ("earlier", "later") or (direction and not self.language.is_translated):
            sooner, later = self._("earlier"), self._("later")
            said = {"earlier": sooner, "later": later}.get(direction, direction)
            return self._("I'm sorry, I have nothing {direction} {day}.", direction=said, day=self.on_day(day))
        return self._("I'm sorry, I have nothing free {day}.", day=self.on_day(day))

    def offer(self, times: Sequence[dt.time], other_day: dt.date | None) -> Prompt:
        said = self.listed(map(self.time, times), "or")
        if other_day:
            lead = self._("The nearest I have is {day}, at {times}.", day=self.day(other_day), times=said)
        else:
            lead = self._("I can do {times}.", times=said)
        ending = N_("Would that work?") if len(times) == 1 else N_("Which would you prefer?")
        return self.asking(lead, ending, N_("Tell me the time you'd like, or another day."))

    @property
    def party_too_large(self) -> str:
        return self._(
            "I can book for up to {count}. Our staff arrange larger parties themselves.",
            count=self.venue.reservations.largest_party,
        )

    def large_party(self, party_size: int, day: dt.date | None, at: dt.time | None, code: str | None) -> str:
        if code:
            wish = self._("Would like reservation {code} to be for {count}", code=code, count=str(party_size))
        else:
            wish = self._("Would like a table for {count}", count=str(party_size))
        date = self._("on {date}", date=self.written_date(day)) if day else ""
        time = self.language.pgettext("written", "at {time}", time=at.strftime("%H:%M")) if at else ""
        return f"{sentences(wish, date, time)}."
