"""Lines for a guest who is known, late, waiting or texted."""

import datetime as dt
from collections.abc import Mapping, Sequence

from hostline.dialogue import Prompt
from hostline.language import say_list, say_time
from restaurant.dialogue.english.values import Values
from restaurant.guests.names import TITLES


class GuestLines(Values):
    how_late = Prompt("About how late will you be?")
    not_due_yet = "That isn't for today, so I haven't changed anything."
    order_waits = "No problem, we'll keep your order for you."
    could_move_it = "That's later than we can promise, but I can move it."
    no_table_later = "I have nothing free after that, so I can't promise a table. Our staff will do what they can."

    can_wait = "You can join the waitlist for it."
    no_waitlist = "I'm sorry, we don't keep a waitlist."
    no_need_to_wait = "Good news, there's a table at that time."
    on_waitlist = "You're on the waitlist, which isn't a booking. If a table frees up, we'll be in touch."
    leave_waitlist = Prompt("Shall I take you off the waitlist?")
    off_waitlist = "You're off the waitlist."
    still_waiting = "No problem, you're still on the waitlist."
    not_on_waitlist = "I can't find you on the waitlist from this number."
    wants_off_waitlist = "Would like to be taken off the waitlist."
    offer_gone = "I'm sorry, the hold ran out and that table has gone."

    offer_texts = Prompt(
        "Would you like that by text, with any updates?", "May we text you about this, yes or no? You can reply stop."
    )
    offer_waitlist_texts = Prompt("May we text you if it does?", "May we text you about the table, yes or no?")
    will_text = "I'll text you once it's confirmed."
    cannot_text = "I'm sorry, I can't send texts."
    no_texts = "All right, no texts."
    texts_outcomes: Mapping[str, str] = {
        "sent": "It's on its way.",
        "agreed": "Thank you, we will.",
        "withdrawn": no_texts,
        "not_sent": "I'm sorry, I can't text that number just now, so please keep a note of the details.",
    }

    def is_it_you(self, name: str) -> Prompt:
        """Only the first name, since it is not yet known who has rung."""
        first, _, rest = name.partition(" ")
        said = name if first.rstrip(".").lower() in TITLES and rest else first
        return Prompt(f"Am I speaking with {said}?", "What name should I put it under?")

    def still_allergic(self, allergies: Sequence[str]) -> Prompt:
        noted = f"Last time we noted an allergy to {say_list(allergies)}."
        return Prompt(f"{noted} Does that still apply?", f"{noted} Shall I note it again, yes or no?")

    def table_held(self, until: dt.datetime) -> str:
        at = say_time(until.astimezone(self.venue.timezone).time())
        return f"Thanks for telling us. I've let our staff know, and we hold your table until {at}."

    def late_note(self, minutes: int) -> str:
        return f"running {f'{minutes} minutes ' if minutes else ''}late"

    def waitlist_read_back(self, parts: Mapping[str, str], only: Sequence[str]) -> Prompt:
        due, whole = (", ".join(filter(None, map(parts.get, names))) for names in (only, parts))
        return Prompt(
            f"{'You would be waiting for' if due == whole else self.taken_in} {due}. Shall I put you on the waitlist?",
            f"I have {whole}. Please say yes to join the waitlist, or no to correct it.",
        )
