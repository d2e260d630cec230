"""Courtesies, and lines about the guest, messages and the venue."""

import datetime as dt
from collections.abc import Mapping, Sequence

from hostline.dialogue import Command, Prompt
from hostline.language import say_list, say_number, say_time, speakable
from restaurant.dialogue import commands
from restaurant.dialogue.effects import Forecast
from restaurant.dialogue.english.values import Values, name

WORTH_MENTIONING_PERCENT = 20
LONGEST_READ_OUT = 400
MOST_NAMES_NOTED = 4
SPELL_IT = "Could you spell your name for me, letter by letter?"
DIGIT_BY_DIGIT = "Please say your phone number one digit at a time, starting with the area code."


class DeskLines(Values):
    how_can_i_help = "How can I help?"
    what_would_you_like = "What would you like?"
    anything_else = Prompt("Is there anything else I can help with?", "Do you need anything else, yes or no?")
    didnt_get_that = "Sorry, I didn't get that."
    no_problem = "No problem."
    take_your_time = "Of course, take your time."
    im_here = "I'm here."
    youre_welcome = "You're welcome."
    automated = "I'm an automated assistant, not a person. You can ask for a person at any time."
    cannot_do = "I'm sorry, that's not something I can do."
    no_cards = (
        "Thank you, but I can't take card details over the phone, and I don't keep them. You can pay when you're here."
    )
    nothing_changed = "I'm sorry, I can't reach our book just now, so nothing has changed."
    records_unsure = "I'm sorry, I lost my connection just then, so I can't tell whether that went through."

    ask_name = Prompt("What name should I put it under?", SPELL_IT)
    name_left_to_staff = "In case I still have your name wrong, I've marked it for our staff to check."
    ask_phone = Prompt("And what's the best phone number for you?", DIGIT_BY_DIGIT)
    rest_of_number = Prompt("And the rest of the number?", DIGIT_BY_DIGIT)
    use_calling_number = Prompt(
        "Shall I use the number you're calling from?",
        "Is the number you're calling from the best one for you, yes or no?",
    )
    type_number = "Please type your phone number on the keypad."
    not_a_number = "That doesn't sound like a whole phone number."
    keypad = "You can also type it on your keypad."

    noted = "Noted."
    ask_allergy = Prompt("What is the allergy to?")
    was_it_an_allergy = Prompt("Sorry, did you mention an allergy? If so, what is it to?")
    unnamed_allergy_note = "mentioned an allergy without naming it"
    tell_staff_of_allergy = "I've noted that there's an allergy. Please tell our staff what it is."
    allergy_not_kept = "I have no booking or order to put that allergy on, so please mention it again."
    no_such_allergy = "I don't have that allergy noted."
    allergy_stays = "I'll leave it on."
    allergy_removed = "I've taken it off."
    allergy_too_late = (
        "I couldn't add that to your order, as it's already made. I've left word for our staff, "
        "but please check with them before you eat."
    )
    needs_not_saved = "I couldn't add that to your booking just now, so please tell our staff when you arrive."

    offer_message = Prompt(
        "Shall I take a message, so that someone can call you back?",
        "Would you like our staff to call you back about it, yes or no?",
    )
    ask_message = Prompt("What would you like me to tell them?")
    message_from = Prompt("Who shall I say it's from?", SPELL_IT)
    call_back_on = Prompt("And what number should they call you back on?", DIGIT_BY_DIGIT)
    fix_message = Prompt("Sorry about that. What's the right number, or the right name?", DIGIT_BY_DIGIT)
    will_take_message = "I'll take a message, and someone will call you back."
    could_take_message = "I can take a message if you like."
    passed_on = "Thank you, I've passed that on."
    message_not_saved = "I'm sorry, I couldn't save that just now, so let me try again."
    sorry_to_hear = "I'm sorry to hear that."
    cannot_put_through = "I can't put you through just now."
    trying_staff = "I'll try our staff for you."
    placing_order = "Placing your order now."
    unreached: Mapping[str, str] = {
        "busy": "I'm sorry, their line is busy.",
        "no_answer": "I'm sorry, nobody is picking up.",
        "failed": "I'm sorry, I couldn't get through.",
    }

    over_limit = "I'm sorry, I can't take that myself. It needs one of our staff."
    was_over_limit = "The assistant could not take it."
    no_more_messages = "I'm sorry, I can't take any more messages from you for now."
    can_press_zero = "You can press zero for a person."

    staff_see_to: Mapping[str, str] = {
        "event": "Our staff arrange those themselves, so I'll take the details for them.",
        "lost_property": "I'll ask our staff to look for it.",
    }
    ask_particular: Mapping[str, Prompt] = {
        "date": Prompt("What date do you have in mind?"),
        "guests": Prompt("For about how many guests?"),
        "occasion": Prompt("And what's the occasion?"),
        "thing": Prompt("What did you lose, and when were you here?"),
    }

    dont_know = "I'm sorry, I don't know the answer to that."
    cannot_look_up = "I'm sorry, I can't look that up just now."
    no_forecasts = "I'm sorry, I don't have the forecast."
    forecast_too_far = "I only have the forecast for the next two weeks or so."

    @property
    def greeting(self) -> str:
        opening = (self.venue.greeting or f"Thanks for calling {self.venue.name}").rstrip(". ")
        return f"{opening}{'.' * (opening[-1:] not in '!?')} I'm an automated assistant. How can I help?"

    def abilities(self, *, has_menu: bool) -> str:
        return f"I can book you a table,{' take an order for pickup,' * has_menu} answer a question, or take a message."

    def way_out(self, *, can_transfer: bool) -> str:
        staff = "press zero for a person." if can_transfer and self.venue.staff_phone else self.reach_staff
        return f"I'm sorry, I'm having trouble understanding. You can ask me to take a message, or {staff}"

    def other_way(self, *, can_transfer: bool) -> str:
        return self.can_press_zero if can_transfer else f"For more help, {self.reach_staff}"

    def unusable(self, detail: str) -> str:
        lines = {"date": "I couldn't place that date.", "party_size": "I didn't get how many you are."}
        return lines.get(detail, f"I didn't get the {detail}.")

    def did_you_mean(self, command: Command) -> Prompt:
        match command:
            case commands.BookTable():
                wish = "book a table" if command.booking else "change the details of a table"
            case commands.AddDish(dish=str(dish)):
                wish = f"order the {name(dish)}"
            case commands.ChangeLine():
                wish = (
                    f"{'remove' if command.action == 'remove' else 'change'} the {name(command.named or 'last dish')}"
                )
            case commands.LookUp():
                wish = f"{command.purpose or 'check'} {'an order' if command.kind == 'order' else 'a booking'}"
            case commands.TellStaff():
                wish = "speak to a person" if command.kind == "person" else "leave a message"
            case _:
                wish = "order for pickup"
        return Prompt(f"Sorry, would you like to {wish}?")

    def spell(self, part: str) -> Prompt:
        return Prompt(SPELL_IT if part == "name" else f"Could you spell your {part.replace('_', ' ')} for me?")

    def uncertain_name(self, hearings: Sequence[str]) -> str:
        return f"name uncertain, heard as: {'; '.join([*dict.fromkeys(hearings)][-MOST_NAMES_NOTED:])}"

    def allergy_noted(self, allergies: Sequence[str]) -> str:
        return f"I've noted the allergy to {say_list(allergies)}."

    def removal_read_back(self, allergies: Sequence[str]) -> Prompt:
        noted = f"I have an allergy to {say_list(allergies)} noted."
        return Prompt(f"{noted} Shall I take it off?", f"{noted} Please say yes to take it off, or no to keep it.")

    def late_allergy_message(self, code: str, allergies: Sequence[str]) -> str:
        return f"Allergy for order {code}, too late for its ticket: {say_list(allergies)}."

    def particular(self, value: object) -> str:
        return f"{value:%A %Y-%m-%d}" if isinstance(value, dt.date) else str(value)

    def particulars(self, given: Mapping[str, str]) -> str:
        titles = {"date": "Date", "guests": "Guests", "occasion": "Occasion", "thing": "Lost"}
        return " ".join(f"{title}: {given[name] or 'not given'}." for name, title in titles.items() if name in given)

    def message_read_back(self, text: str, name: str, phone: str) -> Prompt:
        start = text if len(text) <= LONGEST_READ_OUT else f"{text[:LONGEST_READ_OUT].rpartition(' ')[0]}, and so on"
        details = (
            f"The message is: {speakable(start).rstrip('.?! ')}. I'll ask them to call {name} on {self.number(phone)}."
        )
        return Prompt(f"{details} Is that right?", f"{details} Please say yes to send it, or no to correct it.")

    def hours(self, day: dt.date, spans: Sequence[tuple[dt.datetime, dt.datetime]]) -> str:
        hours = say_list([f"from {say_time(opens.time())} to {say_time(closes.time())}" for opens, closes in spans])
        return f"We're open {self.on_day(day)}, {hours}." if spans else f"We're closed {self.on_day(day)}."

    def open_until(self, closes: dt.datetime) -> str:
        return f"Yes, we're open until {say_time(closes.time())}."

    def closed_until(self, opens: dt.datetime | None) -> str:
        next_opening = f" We open {self.on_day(opens.date())}, at {say_time(opens.time())}." if opens else ""
        return f"No, we're closed just now.{next_opening}"

    @property
    def address(self) -> str:
        if self.venue.address:
            return f"We're at {speakable(self.venue.address)}."
        return f"I don't have the address to hand, so {self.reach_staff}"

    @property
    def phone_number(self) -> str:
        phone = self.venue.phone or self.venue.staff_phone
        return f"Our number is {self.number(phone)}." if phone else "I'm sorry, I don't have our number to hand."

    def forecast(self, forecast: Forecast | None) -> str:
        if forecast is None:
            return "Sorry, I can't get the forecast just now."
        when, sky = self.on_day(forecast.date), f"{forecast.conditions}, with " if forecast.conditions else ""
        line = f"{when[0].upper()}{when[1:]}, expect {sky}a high of {say_number(forecast.high)} degrees"
        line += f" and a low of {say_number(forecast.low)}."
        if (percent := forecast.precipitation_percent or 0) >= WORTH_MENTIONING_PERCENT:
            falling = "snow" if "snow" in (forecast.conditions or "") else "rain"
            line += f" The chance of {falling} is {say_number(percent)} percent."
        return line
