"""Makes the dialogue's commands of what the tagger found in a turn."""

import datetime as dt
from typing import Any

from hostline.dialogue import Answer, Command
from hostline.language import parse_digits, pick_choice
from hostline.offline.trained import Part, Reading
from restaurant.dialogue import commands as c
from restaurant.dialogue.state import DeskState, Draft, Table, Takeout
from restaurant.orders.cart import Cart
from restaurant.understanding.detail_parts import Details
from restaurant.understanding.guest_parts import MOST_SPANS, contact_in, needs_in
from restaurant.understanding.mending import in_context, mended
from restaurant.understanding.message_parts import split_off_message
from restaurant.understanding.order_parts import is_only_an_unknown_dish, order_commands
from restaurant.understanding.values import Values, allergen, mealtime, phrase
from restaurant.venue import Venue
from restaurant.venue.menu import Menu

WORTH_READING_BACK = 0.25
WORTH_ACTING_ON = 0.4
WORTH_A_WRITE = 0.65
WORTH_A_DETOUR = 0.5
"""Before another request, "scrap it" may only drop the subject, and a cancellation would hold that request up."""
WORTH_DROPPING_AN_ALLERGY = 0.85
WORTH_HANGING_UP = 0.6
LONGEST_CODE = 20

MOVES = {act: act for act in ("never_mind", "repeat", "wait", "hello", "thanks", "card", "voicemail", "not_now")}
MOVES |= {"bye": "goodbye", "robot": "automated", "help": "hello"}
OFFERS = {"times": "around", **{act: act for act in ("earlier", "later", "earliest", "latest")}}
MENU_QUESTIONS = {"menu": "list", "describe": "description", "choices": "options", "recommend": "recommended"}
MENU_QUESTIONS |= {act: act for act in ("price", "cheapest", "contains", "free_of", "diet", "total")}
VENUE_QUESTIONS = {"phone_number": "phone", "ready": "ready_time"}
VENUE_QUESTIONS |= {act: act for act in ("hours", "open_now", "address", "weather")}
# These share their probability, and whichever is meant, the caller hears the details before they count.
GIVE_DETAILS = {"give", "change", "book"}
LINE_ACTS = {"add", "edit", "remove", "swap", "again"}
LOOK_UPS = {"change", "cancel", "check", "change_order", "cancel_order", "check_order"}
SMALL_TALK = {"chat", "hello", "thanks", "help", "other"}
# However doubtful, these are harmless to act on. An allergy is read back, and can be taken off.
ALWAYS_TAKEN = {"allergy", "ask", *SMALL_TALK}
NAME_PARTS = {"first": "first_name", "last": "last_name", "surname": "last_name", "family": "last_name"}


class Interpretation:
    def __init__(self, reading: Reading, state: DeskState, venue: Venue, menu: Menu, today: dt.date) -> None:
        self._state, self._menu, self._values = state, menu, Values(state, venue, today)
        self._question = state.question.kind if state.question else "open"
        self._is_read_back = bool(state.question and state.question.terms)
        self._table, self._order = state.latest(Table), state.latest(Takeout)
        self._details = Details(self._values, self._question, self._table)
        draft = state.latest(Draft)
        self._is_ordering = isinstance(draft, Takeout) if draft else bool(state.order and not state.reservation)
        self._commands: list[Command] = []

        parts = in_context([mended(part, self._question, state.caller.phone) for part in reading.parts], menu)
        if self._table and not self._is_ordering and len(parts) == 1 and is_only_an_unknown_dish(parts[0], menu):
            parts = [Part("other", parts[0].text)]
        self._acts = {part.act for part in parts}
        self._has_code = any(part.last("code") for part in parts)
        doubtful = [part for part in parts if not self._is_sure(part, is_last=part is parts[-1])]
        sure = [part for part in parts if part not in doubtful]
        message, sure = split_off_message(sure, state, self._values, venue.reservations.largest_party)
        self._commands += filter(None, [message])
        # Whatever was not understood may have been a correction.
        may_commit = "unsure" not in self._acts and all(part.act in ("yes", "bye", "done") for part in doubtful)
        for part in parts:
            if part in sure and (may_commit or not (self._is_read_back and part.act == "yes")):
                self._take(part)
            elif part in doubtful:
                self._take_what_is_harmless(part)
        self._take_guest(sure, reading.chances.get("allergy", 0))
        self.is_whole = not (doubtful or self._details.unusable or self._details.has_alternatives)
        """Every part was understood, and every detail had one value."""
        self.commands = self._tidied(doubtful)

    def _is_sure(self, part: Part, *, is_last: bool) -> bool:
        if part.act == "bye":
            return is_last and part.confidence >= WORTH_HANGING_UP
        if self._question == "still_allergic" and part.act in ("no", "not_allergy"):
            return part.confidence >= WORTH_DROPPING_AN_ALLERGY
        if part.act in GIVE_DETAILS and part.spans:
            return part.confidence >= WORTH_READING_BACK
        is_consent = self._is_read_back and (part.act == "yes" or self._agrees_to_cancel(part))
        if part.act.startswith("cancel") and not (is_consent or is_last):
            return part.confidence >= WORTH_A_DETOUR
        return part.act in ALWAYS_TAKEN or part.confidence >= (WORTH_A_WRITE if is_consent else WORTH_ACTING_ON)

    def _agrees_to_cancel(self, part: Part) -> bool:
        return self._question == "confirm_cancel" and part.act.startswith("cancel") and not part.spans

    def _tidied(self, doubtful: list[Part]) -> list[Command]:
        commands = [command for command in self._commands if not _is_empty(command)]
        if self._is_read_back and self._acts & {"give", "pick", *LINE_ACTS} and all(map(_changes_nothing, commands)):
            # "Yes, but..." with no value that could be used is still not a yes.
            self.is_whole = False
            commands = [Answer(answer="no"), *(each for each in commands if not isinstance(each, Answer))]
        unnamed = sum(isinstance(command, c.AddDish) and not command.dish for command in commands)
        # "Could you add that?" is about something else if no dish was spoken of, or the next part says more.
        if len(commands) > 1 and (unnamed > 1 or not self._state.dishes):
            commands = [command for command in commands if command != c.AddDish()] or commands
        if any(isinstance(command, c.RunningLate) for command in commands):
            commands = _as_one_delay(commands)
        if meant := [command for command in commands if not _is_small_talk(command)]:
            return meant
        if commands and not doubtful:
            return commands[-1:]
        self.is_whole, self._commands = False, []
        for part in doubtful:
            self._take(part)
        has_order = self._state.order or any(isinstance(task, Takeout) for task in self._state.tasks)
        possible = [each for each in self._commands if has_order or not isinstance(each, c.ChangeLine)]
        guess = next(filter(None, (c.Held.of(each) for each in possible if not _is_empty(each))), None)
        is_chat = self._acts == {"chat"} and not self._state.tasks
        return [c.Steer(move="hello" if is_chat else "unclear", guess=guess)]

    def _take(self, part: Part) -> None:
        act, add = part.act, self._commands.append
        if act not in LOOK_UPS and (code := _code(part)):
            self._commands.insert(0, c.LookUp(code=code))
        if act in ("yes", "no") or self._agrees_to_cancel(part):
            add(Answer(answer="no" if act == "no" else "yes"))
        elif act in ("book", "give", "another", "pickup", "waitlist", *OFFERS):
            self._take_details(part)
        elif act == "leave_waitlist":
            add(c.BookTable(waitlist="leave"))
        elif act == "late":
            add(c.RunningLate(**self._details.when(part)))
            self._details.unusable = []  # That they are late matters, however little else was made out.
        elif act in LOOK_UPS:
            self._look_up(part)
        elif act == "no_code":
            add(c.LookUp(no_code=True))
        elif act in LINE_ACTS:
            self._is_ordering = True
            self._commands += order_commands(
                part, self._values, self._menu, self._order.cart if self._order else Cart()
            )
        elif act in ("order", "done"):
            self._is_ordering |= act == "order"
            add(c.OrderDetails(done=act == "done", **self._details.when(part)))
        elif act == "pick":
            add(self._choice(part))
        elif act.startswith("wrong_"):
            add(_redo(part))
        elif act in MOVES:
            add(c.Steer.model_validate({"move": MOVES[act]}))
        elif act in (*MENU_QUESTIONS, *VENUE_QUESTIONS, "ask", "other"):
            add(self._enquiry(part))

    def _take_what_is_harmless(self, part: Part) -> None:
        """Of a doubtful part: a look-up or an answer changes nothing, and silence about either could mislead."""
        if code := _code(part):
            self._commands.insert(0, c.LookUp(code=code))
        elif part.act in (*MENU_QUESTIONS, *VENUE_QUESTIONS) and part.spans:
            self._commands.append(self._enquiry(part))

    def _take_details(self, part: Part) -> None:
        act = part.act
        is_another_order = act == "another" and "order" in part.text.lower()
        is_beside_dishes = act == "book" and "add" in self._acts and part.last("time") and not _names_a_table(part)
        is_for_the_order = (
            act == "pickup"
            or is_another_order
            or is_beside_dishes
            or (act == "give" and self._is_ordering and self._question != "delay")
        )
        count = self._values.count(part.last("number") or part.last("party"))
        has_lines = bool(self._order and self._order.cart.lines)
        if is_for_the_order and count and has_lines and not part.last("date"):
            self._commands.append(c.ChangeLine(quantity=count))
        elif is_for_the_order and not part.last("party"):
            when = self._details.when(part)
            if act == "pickup" and not when and self._question in ("fix_order", "confirm_order"):
                self._commands.append(c.Redo(detail="time"))
            elif when or act != "give":
                self._commands.append(c.OrderDetails(another=is_another_order, **when))
        elif (fields := self._details.table(part) | self._wish(part)) or self._details.unusable:
            self._is_ordering = False
            self._add_to_the_table(fields)

    def _wish(self, part: Part) -> dict[str, Any]:
        if part.act == "waitlist":
            return {"waitlist": "join"}
        if part.act in OFFERS and not (part.last("later_by") or part.last("earlier_by")):
            around = None if part.last("time") or part.act != "times" else mealtime(part.text)
            return {"offer": OFFERS[part.act]} | ({"time": around} if around else {})
        if part.act == "another" or (part.act == "book" and self._question == "which" and self._table):
            return {"booking": "another"}
        is_a_change = self._has_code or (self._table and self._table.booked and part.spans)
        return {"booking": "new"} if part.act == "book" and not is_a_change else {}

    def _add_to_the_table(self, fields: dict[str, Any]) -> None:
        """A turn's details make one command, in which the later ones win."""
        at = next((at for at, each in enumerate(self._commands) if isinstance(each, c.BookTable)), len(self._commands))
        earlier = self._commands[at].model_dump(exclude_defaults=True) if at < len(self._commands) else {}
        self._commands[at : at + 1] = [
            c.BookTable(**earlier | ({"or_time": None} if "time" in fields else {}) | fields)
        ]

    def _look_up(self, part: Part) -> None:
        purpose, _, order = part.act.partition("_")
        day_words = part.last("booked") or (part.last("date") if purpose != "change" else None)
        # "Cancel it" may be about either.
        names_a_table = _names_a_table(part)
        fields = {
            "purpose": purpose,
            "kind": "order" if order else "reservation" if names_a_table else None,
            "code": _code(part),
            "name": self._values.name(part.all("name")),
            "date": self._values.date(day_words) if day_words else None,
        }
        self._commands.append(c.LookUp.model_validate(fields))
        if purpose == "change":
            self._is_ordering = bool(order) or (self._is_ordering and not names_a_table)
            self._take_details(Part("give", part.text, part.spans))

    def _choice(self, part: Part) -> Command:
        asked = self._state.question
        count, words = len(asked.choices if asked and asked.choices else self._state.dishes), part.last("nth") or ""
        index = next((at for said in (words, part.text) if (at := pick_choice(said, count)) is not None), None)
        if index is not None or {"both", "all"} & set(words.lower().split()):
            return Answer(choice=0 if index is None else index + 1)
        return Answer(answer="yes") if count == 1 else c.Steer(move="unclear")

    def _enquiry(self, part: Part) -> Command:
        if part.act in MENU_QUESTIONS:
            dishes = [phrase(words) for words in (*part.all("dish"), *part.all("line"))]
            foods = [*map(allergen, part.all("allergen")), *map(phrase, (*part.all("diet"), *part.all("with")))]
            fields = {"dishes": dishes[:MOST_SPANS], "foods": foods[:MOST_SPANS], "question": part.text}
            return c.AskMenu.model_validate({"about": MENU_QUESTIONS[part.act], **fields})
        if part.act in VENUE_QUESTIONS:
            day = self._values.date(part.last("date") or "") or self._values.date(part.text)
            return c.AskVenue.model_validate({"about": VENUE_QUESTIONS[part.act], "date": day})
        return c.AskDocuments(question=part.text, quote=True, off_topic=part.act == "other")

    def _take_guest(self, parts: list[Part], allergy_chance: float) -> None:
        """After the turn's tasks, which these may be for, and before its questions."""
        contact = contact_in(parts, self._values, self._question)
        self._details.unusable += [detail for detail in ("name", "phone") if contact.get(detail, "") is None]
        guest = c.NoteGuest(**contact | needs_in(parts, allergy_chance, self._question))
        added: list[Command] = [guest, *(c.Redo(detail=d, unusable=True) for d in self._details.unusable[:1])]
        if "not_allergy" in self._acts and _is_empty(guest) and not self._commands:
            added = [
                Answer(answer="no") if self._question in ("allergy", "still_allergic") else c.Steer(move="carry_on")
            ]
        enquiries = (
            at for at, each in enumerate(self._commands) if isinstance(each, c.Enquiry | c.Steer) and each.may_wait
        )
        at = next(enquiries, len(self._commands))
        self._commands[at:at] = added


def _as_one_delay(commands: list[Command]) -> list[Command]:
    """ "We have a table at seven, and we're stuck in traffic. Ten minutes, maybe" is all about being late."""
    whens = [each for each in commands if isinstance(each, c.RunningLate | c.BookTable)]
    if any(isinstance(each, c.LookUp) and each.purpose in ("change", "cancel") for each in commands):
        return [each for each in commands if not isinstance(each, c.RunningLate)]
    minutes = next((each.later_minutes for each in reversed(whens) if each.later_minutes), None)
    late = next(each for each in reversed(whens) if isinstance(each, c.RunningLate))
    return [late.model_copy(update={"later_minutes": minutes}), *(each for each in commands if each not in whens)]


def _names_a_table(part: Part) -> bool:
    return any(word in part.text.lower() for word in ("reserv", "table", "book"))


def _code(part: Part) -> str | None:
    return parse_digits(" ".join(part.all("code")))[:LONGEST_CODE] or None


def _redo(part: Part) -> c.Redo:
    detail = part.act.removeprefix("wrong_").replace("party", "party_size")
    name_parts = (name for word, name in NAME_PARTS.items() if detail == "name" and word in part.text.lower())
    return c.Redo.model_validate({"detail": next(name_parts, detail)})


def _is_empty(command: Command) -> bool:
    return isinstance(command, c.NoteGuest) and command == c.NoteGuest()


def _changes_nothing(command: Command) -> bool:
    is_bare = isinstance(command, c.AddDish | c.ChangeLine) and not command.model_dump(exclude_defaults=True)
    return is_bare or isinstance(command, Answer) or command.may_wait


def _is_small_talk(command: Command) -> bool:
    is_off_topic = isinstance(command, c.AskDocuments) and command.off_topic
    return is_off_topic or (isinstance(command, c.Steer) and command.move in ("hello", "thanks"))
