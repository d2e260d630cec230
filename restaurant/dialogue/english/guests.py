"""Lines for a guest who is known, late, waiting or texted."""

import datetime as dt
from collections.abc import Mapping, Sequence

from hostline.dialogue import Prompt
from hostline.language import N_
from restaurant.dialogue.english.values import Values, sentences
from restaurant.guests.names import TITLES


class GuestLines(Values):
    how_late = Prompt(N_("About how late will you be?"))
    not_due_yet = N_("That isn't for today, so I haven't changed anything.")
    order_waits = N_("No problem, we'll keep your order for you.")
    could_move_it = N_("That's later than we can promise, but I can move it.")
    no_table_later = N_("I have nothing free after that, so I can't promise a table. Our staff will do what they can.")

    can_wait = N_("You can join the waitlist for it.")
    no_waitlist = N_("I'm sorry, we don't keep a waitlist.")
    no_need_to_wait = N_("Good news, there's a table at that time.")
    on_waitlist = N_("You're on the waitlist, which isn't a booking. If a table frees up, we'll be in touch.")
    leave_waitlist = Prompt(N_("Shall I take you off the waitlist?"))
    off_waitlist = N_("You're off the waitlist.")
    still_waiting = N_("No problem, you're still on the waitlist.")
    not_on_waitlist = N_("I can't find you on the waitlist from this number.")
    wants_off_waitlist = N_("Would like to be taken off the waitlist.")
    offer_gone = N_("I'm sorry, the hold ran out and that table has gone.")

    offer_texts = Prompt(
        N_("Would you like that by text, with any updates?"),
        N_("May we text you about this, yes or no? You can reply stop."),
    )
    offer_waitlist_texts = Prompt(N_("May we text you if it does?"), N_("May we text you about the table, yes or no?"))
    will_text = N_("I'll text you once it's confirmed.")
    cannot_text = N_("I'm sorry, I can't send texts.")
    no_texts = N_("All right, no texts.")
    texts_outcomes: Mapping[str, str] = {
        "sent": N_("It's on its way."),
        "agreed": N_("Thank you, we will."),
        "withdrawn": no_texts,
        "not_sent": N_("I'm sorry, I can't text that number just now, so please keep a note of the details."),
    }

    def is_it_you(self, name: str) -> Prompt:
        """Only the first name, since it is not yet known who has rung."""
        first, _, rest = name.partition(" ")
        said = name if first.rstrip(".").lower() in TITLES and rest else first
        return Prompt(self._("Am I speaking with {name}?", name=said), self._("What name should I put it under?"))

    def still_allergic(self, allergies: Sequence[str]) -> Prompt:
        noted = self._("Last time we noted an allergy to {allergies}.", allergies=self.foods(allergies))
        return self.asking(noted, N_("Does that still apply?"), N_("Shall I note it again, yes or no?"))

    def table_held(self, until: dt.datetime) -> str:
        at = self.time(until.astimezone(self.venue.timezone).time())
        return self._("Thanks for telling us. I've let our staff know, and we hold your table until {time}.", time=at)

    def late_note(self, minutes: int) -> str:
        return f"running {f'{minutes} minutes ' if minutes else ''}late"

    def waitlist_read_back(self, parts: Mapping[str, str], only: Sequence[str]) -> Prompt:
        due, whole = (", ".join(filter(None, map(parts.get, names))) for names in (only, parts))
        lead = self._("You would be waiting for") if due == whole else self.taken_in
        return Prompt(
            sentences(lead, f"{due}.", self._("Shall I put you on the waitlist?")),
            sentences(self.i_have, f"{whole}.", self._("Please say yes to join the waitlist, or no to correct it.")),
        )
