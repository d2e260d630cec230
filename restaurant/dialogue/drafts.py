"""What tables, orders and messages share: a name, a number, and a read-back that can be turned down."""

from typing import Generic, TypeVar

from hostline.dialogue import Asked, Flow, Prompt, Task
from hostline.language import parse_digits, parse_phone
from hostline.language.name_words import is_common_name
from hostline.language.phones import parse_misheard_phone
from hostline.store import CommitUnknown, StoreError
from hostline.support.errors import HostlineError
from restaurant.dialogue.commands import NoteGuest
from restaurant.dialogue.facts import DeskTurn, Facts
from restaurant.dialogue.hearing_names import best_hearing, is_left_to_staff, part_to_spell
from restaurant.dialogue.receipts import keep_receipt
from restaurant.dialogue.state import DeskState, Draft, Found, Message, Search
from restaurant.dialogue.texting import offer_texts
from restaurant.guests.names import same_name
from restaurant.limits.caps import OverLimit, Wish

TaskT = TypeVar("TaskT", bound=Task)
DraftT = TypeVar("DraftT", bound=Draft)
WHOLE_NUMBER_DIGITS = 10
NAME_PARTS = ("name", "first_name", "last_name")


class DeskFlow(Flow[DeskState, Facts, TaskT], Generic[TaskT]):
    def __init__(self, turn: DeskTurn, task: TaskT) -> None:
        super().__init__(turn, task)
        self.lines = turn.facts.lines

    def not_written(self, error: HostlineError) -> None:
        """Any other refusal shows itself when the draft is checked again."""
        if isinstance(error, StoreError):
            self.turn.emotion = "sad"
            self.turn.say(self.lines.records_unsure if isinstance(error, CommitUnknown) else self.not_saved())

    def hold(self, found: Found) -> None:
        self.state.hold(found, self.facts.call.calling_number)

    def not_saved(self) -> str:
        return self.lines.nothing_changed


class DraftFlow(DeskFlow[DraftT], Generic[DraftT]):
    @property
    def existing(self) -> Found | None:
        return None

    @property
    def name(self) -> str | None:
        return self.task.name or self.existing.name if self.existing else self.state.caller.name

    @property
    def phone(self) -> str | None:
        return self.task.phone or self.existing.phone if self.existing else self.state.caller.phone

    @property
    def has_contact(self) -> bool:
        return bool(self.name and (self.phone or self.existing)) and not (self.task.redo or self.state.digits)

    @property
    def knows_phone(self) -> bool:
        """Whether the caller gave the draft's number or is ringing from it. Only then is it read back whole."""
        return self.phone in (self.task.phone, self.state.caller.phone, self.facts.call.calling_number)

    def ask_for_contact(self, name: Prompt, phone: Prompt) -> Asked | None:
        redo, lines = self.task.redo, self.lines
        if redo in NAME_PARTS:
            return self.question("name", lines.spell(redo))
        if self.state.digits:
            return self.question("phone", lines.rest_of_number)
        if not (redo or self.existing) and (question := self._ask_a_regular()):
            return question
        if self.name is None and redo != "phone":
            return self.question("name", name)
        if redo != "phone" and (self.phone or self.existing):
            return None
        if self.facts.call.calling_number and not (self.state.wants_another_number or redo):
            return self.question("this_number", lines.use_calling_number)
        return self.question(
            "phone", phone._replace(rephrased=lines.type_number) if self.facts.call.telephone else phone
        )

    def _ask_a_regular(self) -> Asked | None:
        """Nothing but the first name is said of a guest until the caller has agreed to it, or given it."""
        state, regular = self.state, self.facts.regular
        if regular is None or state.is_someone_else:
            return None
        if state.caller.name is None:
            return self.question("is_it_you", self.lines.is_it_you(regular.name))
        if self._earlier_allergies and not isinstance(self.task, Message):
            return self.question("still_allergic", self.lines.still_allergic(self._earlier_allergies))
        return None

    @property
    def _earlier_allergies(self) -> list[str]:
        caller, regular = self.state.caller, self.facts.regular
        if self.state.has_reviewed_allergies or not (regular and same_name(caller.name or "", regular.name)):
            return []
        return [allergy for allergy in regular.allergies if allergy not in caller.allergies]

    def answer(self, kind: str, yes: bool) -> None:
        state, regular = self.state, self.facts.regular if kind == "is_it_you" else None
        if kind == "is_it_you" and yes and regular:
            state.caller.name, state.caller.phone = regular.name, state.caller.phone or self.facts.call.calling_number
        elif kind == "is_it_you":
            state.is_someone_else = True
        elif kind == "still_allergic":
            state.caller.allergies += self._earlier_allergies if yes else []
            state.has_reviewed_allergies = True
        elif kind == "this_number":
            take_contact(self.turn, NoteGuest(calling_number=yes))
        elif kind.startswith("confirm"):
            # A no to the name alone is dealt with, once that has been left to the staff.
            self.task.declined = not (is_left_to_staff(self.task) and _gives_a_name(self.turn))
        elif kind.startswith("fix"):
            self.task.declined = False
        else:
            self.turn.missed = len(self.turn.commands) == 1

    def confirmed(self, found: Found, line: str) -> None:
        self.turn.finish(self.task)
        self.hold(found)
        keep_receipt(self.turn, found)
        self.state.just_confirmed = self.state.unheard_code = found.code
        self.turn.emotion = "happy"
        self.turn.say(line)
        if self.facts.is_open(found):
            offer_texts(self.turn, found.phone, found.code)


def take_contact(turn: DeskTurn, command: NoteGuest) -> None:
    state, lines = turn.state, turn.facts.lines
    draft = turn.find(Draft) or Draft()
    if command.name and isinstance(search := turn.top, Search):
        search.name = command.name
    elif command.name:
        # It was heard the same way twice, so only its letters will do.
        is_repeated = command.name == state.caller.name and (draft.declined or _is_declined(turn)) and not command.phone
        # So is an odd name that is said again at a read-back, where the "no" before it may have been misheard.
        is_read_back = turn.facts.is_spoken and bool(turn.asked and turn.asked.terms)
        is_repeated |= (
            is_read_back and command.name == state.caller.name and not all(map(is_common_name, command.name.split()))
        )
        state.caller.name = draft.name = name = best_hearing(turn, draft, command.name)
        draft.redo = part_to_spell(draft, name) if is_repeated else None if draft.redo in NAME_PARTS else draft.redo
        draft.declined = False

    phone = turn.facts.call.calling_number if command.calling_number else None
    if command.calling_number is False:
        state.wants_another_number = True
        draft.redo = "phone" if state.caller.phone and not command.phone else draft.redo
    if command.phone:
        # A number may come in several breaths, so a short run of digits waits for the rest.
        digits, region = parse_digits(command.phone), turn.facts.venue.region
        joined, state.wants_another_number = state.digits + digits, True
        phone = parse_phone(command.phone, region) or parse_phone(joined, region)
        if turn.facts.is_spoken and not state.digits:
            phone = phone or parse_misheard_phone(digits, region)
        is_begun = bool(digits) and not phone and len(joined) < WHOLE_NUMBER_DIGITS and draft.number >= 0
        state.digits = joined if is_begun else ""
        if not (phone or is_begun):
            turn.refuse(
                "That is not a whole phone number.", lines.not_a_number, *[lines.keypad] * turn.facts.call.telephone
            )
            draft.redo = "phone"
    if phone:
        state.caller.phone, draft.phone, state.digits, draft.declined = phone, phone, "", False
        draft.redo = None if draft.redo == "phone" else draft.redo


def offer_message(turn: DeskTurn, message: Message, line: str) -> None:
    turn.say(line)
    earlier = turn.find(Message)
    if earlier and earlier.number in turn.raised:
        earlier.text = f"{earlier.text} {message.text}"
    else:
        turn.take_up(message)


def refer_to_staff(turn: DeskTurn, wish: str) -> None:
    """For what is past a limit. The words do not say which, or that a number is blocked."""
    facts, lines = turn.facts, turn.facts.lines
    turn.refuse(str(OverLimit()), lines.over_limit)
    if facts.allows(Wish("messages", turn.state.caller.phone)):
        turn.say(lines.can_press_zero if facts.can_transfer else None)
        turn.take_up(Message(text=f"{wish} {lines.was_over_limit}"))
    else:
        turn.say(lines.other_way(can_transfer=facts.can_transfer and not facts.is_blocked))


def _gives_a_name(turn: DeskTurn) -> bool:
    return any(isinstance(command, NoteGuest) and command.name for command in turn.commands)


def _is_declined(turn: DeskTurn) -> bool:
    """A no, with nothing beside it but one more command."""
    answers = [getattr(command, "answer", None) for command in turn.commands]
    return bool(turn.asked and turn.asked.terms) and "no" in answers and len(answers) == 2
