"""Courtesies, and lines about the guest, messages and the venue."""

import datetime as dt
from collections.abc import Mapping, Sequence

from hostline.dialogue import Command, Prompt
from hostline.language import N_
from restaurant.dialogue import commands
from restaurant.dialogue.effects import Forecast
from restaurant.dialogue.english.values import Values, sentences

WORTH_MENTIONING_PERCENT = 20
LONGEST_READ_OUT = 400
MOST_NAMES_NOTED = 4
SPELL_IT = N_("Could you spell your name for me, letter by letter?")
DIGIT_BY_DIGIT = N_("Please say your phone number one digit at a time, starting with the area code.")


class DeskLines(Values):
    how_can_i_help = N_("How can I help?")
    what_would_you_like = N_("What would you like?")
    anything_else = Prompt(N_("Is there anything else I can help with?"), N_("Do you need anything else, yes or no?"))
    didnt_get_that = N_("Sorry, I didn't get that.")
    no_problem = N_("No problem.")
    take_your_time = N_("Of course, take your time.")
    im_here = N_("I'm here.")
    youre_welcome = N_("You're welcome.")
    automated = N_("I'm an automated assistant, not a person. You can ask for a person at any time.")
    cannot_do = N_("I'm sorry, that's not something I can do.")
    no_cards = N_(
        "Thank you, but I can't take card details over the phone, and I don't keep them. You can pay when you're here."
    )
    nothing_changed = N_("I'm sorry, I can't reach our book just now, so nothing has changed.")
    records_unsure = N_("I'm sorry, I lost my connection just then, so I can't tell whether that went through.")

    ask_name = Prompt(N_("What name should I put it under?"), SPELL_IT)
    name_left_to_staff = N_("In case I still have your name wrong, I've marked it for our staff to check.")
    ask_phone = Prompt(N_("And what's the best phone number for you?"), DIGIT_BY_DIGIT)
    rest_of_number = Prompt(N_("And the rest of the number?"), DIGIT_BY_DIGIT)
    use_calling_number = Prompt(
        N_("Shall I use the number you're calling from?"),
        N_("Is the number you're calling from the best one for you, yes or no?"),
    )
    type_number = N_("Please type your phone number on the keypad.")
    not_a_number = N_("That doesn't sound like a whole phone number.")
    keypad = N_("You can also type it on your keypad.")

    noted = N_("Noted.")
    ask_allergy = Prompt(N_("What is the allergy to?"))
    was_it_an_allergy = Prompt(N_("Sorry, did you mention an allergy? If so, what is it to?"))
    unnamed_allergy_note = "mentioned an allergy without naming it"
    tell_staff_of_allergy = N_("I've noted that there's an allergy. Please tell our staff what it is.")
    allergy_not_kept = N_("I have no booking or order to put that allergy on, so please mention it again.")
    no_such_allergy = N_("I don't have that allergy noted.")
    allergy_stays = N_("I'll leave it on.")
    allergy_removed = N_("I've taken it off.")
    allergy_too_late = N_(
        "I couldn't add that to your order, as it's already made. I've left word for our staff, "
        "but please check with them before you eat."
    )
    needs_not_saved = N_("I couldn't add that to your booking just now, so please tell our staff when you arrive.")

    offer_message = Prompt(
        N_("Shall I take a message, so that someone can call you back?"),
        N_("Would you like our staff to call you back about it, yes or no?"),
    )
    ask_message = Prompt(N_("What would you like me to tell them?"))
    message_from = Prompt(N_("Who shall I say it's from?"), SPELL_IT)
    call_back_on = Prompt(N_("And what number should they call you back on?"), DIGIT_BY_DIGIT)
    fix_message = Prompt(N_("Sorry about that. What's the right number, or the right name?"), DIGIT_BY_DIGIT)
    will_take_message = N_("I'll take a message, and someone will call you back.")
    could_take_message = N_("I can take a message if you like.")
    passed_on = N_("Thank you, I've passed that on.")
    message_not_saved = N_("I'm sorry, I couldn't save that just now, so let me try again.")
    sorry_to_hear = N_("I'm sorry to hear that.")
    cannot_put_through = N_("I can't put you through just now.")
    trying_staff = N_("I'll try our staff for you.")
    placing_order = N_("Placing your order now.")
    unreached: Mapping[str, str] = {
        "busy": N_("I'm sorry, their line is busy."),
        "no_answer": N_("I'm sorry, nobody is picking up."),
        "failed": N_("I'm sorry, I couldn't get through."),
    }

    over_limit = N_("I'm sorry, I can't take that myself. It needs one of our staff.")
    was_over_limit = N_("The assistant could not take it.")
    no_more_messages = N_("I'm sorry, I can't take any more messages from you for now.")
    can_press_zero = N_("You can press zero for a person.")

    staff_see_to: Mapping[str, str] = {
        "event": N_("Our staff arrange those themselves, so I'll take the details for them."),
        "lost_property": N_("I'll ask our staff to look for it."),
    }
    ask_particular: Mapping[str, Prompt] = {
        "date": Prompt(N_("What date do you have in mind?")),
        "guests": Prompt(N_("For about how many guests?")),
        "occasion": Prompt(N_("And what's the occasion?")),
        "thing": Prompt(N_("What did you lose, and when were you here?")),
    }

    dont_know = N_("I'm sorry, I don't know the answer to that.")
    cannot_look_up = N_("I'm sorry, I can't look that up just now.")
    no_forecasts = N_("I'm sorry, I don't have the forecast.")
    forecast_too_far = N_("I only have the forecast for the next two weeks or so.")

    now_speaking = N_("Of course, let's speak English.")
    no_such_language = N_("I'm sorry, I can't speak that language.")
    cannot_understand = N_("I'm sorry, I can't understand English just now.")
    key_in_number = Prompt(N_("Please type your phone number on the keypad, and our staff will call you back."))
    key_in_again = Prompt(N_("If that's wrong, type it again. Otherwise you can hang up."))

    @property
    def greeting(self) -> str:
        opening = self.owners(self.venue.greeting) or self._("Thanks for calling {venue}", venue=self.venue.name)
        opening = opening.rstrip(". ")
        return sentences(
            opening + "." * (opening[-1:] not in "!?"), self._("I'm an automated assistant."), self.how_can_i_help
        )

    def abilities(self, *, has_menu: bool) -> str:
        if has_menu:
            return self._("I can book you a table, take an order for pickup, answer a question, or take a message.")
        return self._("I can book you a table, answer a question, or take a message.")

    def way_out(self, *, can_transfer: bool) -> str:
        staff = self._("press zero for a person.") if can_transfer and self.venue.staff_phone else self.reach_staff
        return self._(
            "I'm sorry, I'm having trouble understanding. You can ask me to take a message, or {reach_staff}",
            reach_staff=staff,
        )

    def other_way(self, *, can_transfer: bool) -> str:
        if can_transfer:
            return self.can_press_zero
        return self._("For more help, {reach_staff}", reach_staff=self.reach_staff)

    def unusable(self, detail: str) -> str:
        lines = {
            "date": N_("I couldn't place that date."),
            "party_size": N_("I didn't get how many you are."),
            "time": N_("I didn't get the time."),
            "name": N_("I didn't get the name."),
            "phone": N_("I didn't get the phone."),
        }
        return self._(lines[detail]) if detail in lines else f"I didn't get the {detail}."

    def did_you_mean(self, command: Command) -> Prompt:
        """Only the local model guesses, so this is only in English."""
        match command:
            case commands.BookTable():
                wish = "book a table" if command.booking else "change the details of a table"
            case commands.AddDish(dish=str(dish)):
                wish = f"order the {self.name(dish)}"
            case commands.ChangeLine():
                action = "remove" if command.action == "remove" else "change"
                wish = f"{action} the {self.name(command.named or 'last dish')}"
            case commands.LookUp():
                wish = f"{command.purpose or 'check'} {'an order' if command.kind == 'order' else 'a booking'}"
            case commands.TellStaff():
                wish = "speak to a person" if command.kind == "person" else "leave a message"
            case _:
                wish = "order for pickup"
        return Prompt(f"Sorry, would you like to {wish}?")

    def spell(self, part: str) -> Prompt:
        lines = {
            "first_name": N_("Could you spell your first name for me?"),
            "last_name": N_("Could you spell your last name for me?"),
        }
        return Prompt(self._(lines.get(part, SPELL_IT)))

    def uncertain_name(self, hearings: Sequence[str]) -> str:
        return f"name uncertain, heard as: {'; '.join([*dict.fromkeys(hearings)][-MOST_NAMES_NOTED:])}"

    def removal_read_back(self, allergies: Sequence[str]) -> Prompt:
        noted = self._("I have an allergy to {allergies} noted.", allergies=self.foods(allergies))
        return self.asking(noted, N_("Shall I take it off?"), N_("Please say yes to take it off, or no to keep it."))

    def late_allergy_message(self, code: str, allergies: Sequence[str]) -> str:
        return f"Allergy for order {code}, too late for its ticket: {self.listed(allergies)}."

    def particular(self, value: object) -> str:
        return self.written_date(value) if isinstance(value, dt.date) else str(value)

    def particulars(self, given: Mapping[str, str]) -> str:
        titles = {"date": N_("Date"), "guests": N_("Guests"), "occasion": N_("Occasion"), "thing": N_("Lost")}
        missing = self._("not given")
        return " ".join(
            f"{self._(title)}: {given[name] or missing}." for name, title in titles.items() if name in given
        )

    def message_read_back(self, text: str, name: str, phone: str, *, is_question: bool = False) -> Prompt:
        if len(text) > LONGEST_READ_OUT:
            text = self._("{text}, and so on", text=text[:LONGEST_READ_OUT].rpartition(" ")[0])
        message = self._("The message is: {text}.", text=self.prose(text).rstrip(".?! "))
        if is_question and self.language.is_translated:  # The model put it into English, to search the documents.
            message = self._("I'll pass on your question.")
        contact = self._("I'll ask them to call {name} on {number}.", name=name, number=self.number(phone))
        return self.asking(
            f"{message} {contact}", N_("Is that right?"), N_("Please say yes to send it, or no to correct it.")
        )

    def will_call_back(self, phone: str) -> str:
        return self._("Thank you. Our staff will call you back on {number}.", number=self.number(phone))

    @property
    def call_back_message(self) -> str:
        language = self.language.locale.english_name
        return f"Please call back, in {language}. The assistant could not understand {language} during this call."

    def hours(self, day: dt.date, spans: Sequence[tuple[dt.datetime, dt.datetime]]) -> str:
        if not spans:
            return self._("We're closed {day}.", day=self.on_day(day))
        return self._(
            "We're open {day}, {hours}.", day=self.on_day(day), hours=self.listed(self.span(*s) for s in spans)
        )

    def open_until(self, closes: dt.datetime) -> str:
        return self._("Yes, we're open until {time}.", time=self.time(closes.time()))

    def closed_until(self, opens: dt.datetime | None) -> str:
        closed = self._("No, we're closed just now.")
        if opens is None:
            return closed
        day, time = self.on_day(opens.date()), self.time(opens.time())
        return sentences(closed, self._("We open {day}, at {time}.", day=day, time=time))

    @property
    def address(self) -> str:
        if self.venue.address:
            return self._("We're at {address}.", address=self.prose(self.venue.address))
        return self._("I don't have the address to hand, so {reach_staff}", reach_staff=self.reach_staff)

    @property
    def phone_number(self) -> str:
        if phone := self.venue.phone or self.venue.staff_phone:
            return self._("Our number is {number}.", number=self.number(phone))
        return self._("I'm sorry, I don't have our number to hand.")

    def forecast(self, forecast: Forecast | None) -> str:
        if forecast is None:
            return self._("Sorry, I can't get the forecast just now.")
        when, sky = self.on_day(forecast.date), forecast.conditions and self._(forecast.conditions)
        weather = self._("a high of {high} degrees and a low of {low}", high=forecast.high, low=forecast.low)
        weather = self._("{sky}, with {temperatures}", sky=sky, temperatures=weather) if sky else weather
        line = self._("{day}, expect {weather}.", day=when[0].upper() + when[1:], weather=weather)
        if (percent := forecast.precipitation_percent or 0) < WORTH_MENTIONING_PERCENT:
            return line
        falling = self._("snow") if "snow" in (forecast.conditions or "") else self._("rain")
        return sentences(
            line, self._("The chance of {falling} is {percent} percent.", falling=falling, percent=percent)
        )
