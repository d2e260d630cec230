"""Allergies and preferences. An allergy is added at once, everywhere, and removed only after a yes."""

from hostline.dialogue import Asked
from restaurant.dialogue.commands import NoteGuest
from restaurant.dialogue.drafts import DeskFlow
from restaurant.dialogue.effects import AddNeeds, NeedsAdded, RemoveAllergies
from restaurant.dialogue.facts import DeskTurn
from restaurant.dialogue.state import AllergyRemoval, Draft, Found, Table, Takeout, UnnamedAllergy, merged
from restaurant.orders.allergens import are_related
from restaurant.orders.words import keys_of

MOST_NOTES = 20
LONGEST_NOTE = 120
MOST_TIMES_ASKED = 2


def take_needs(turn: DeskTurn, command: NoteGuest) -> None:
    caller, lines = turn.state.caller, turn.facts.lines
    stated = [allergy.lower() for allergy in command.allergies]
    known = {keys_of(allergy) for allergy in caller.allergies}
    caller.allergies = merged(caller.allergies, [allergy for allergy in stated if keys_of(allergy) not in known])
    caller.notes = merged(caller.notes, [note[:LONGEST_NOTE] for note in command.notes])[:MOST_NOTES]
    if stated and (question := turn.find(UnnamedAllergy)):
        turn.finish(question)
    if stated or command.notes:
        pass_on_needs(turn, lines.allergy_noted(stated) if stated else lines.noted)
    regular = turn.facts.regular if turn.asked and turn.asked.kind == "still_allergic" else None
    if regular and command.unnamed_allergy == "stated" and not (stated or command.not_allergies):
        # "He's still allergic" is about the ones that were just named.
        caller.allergies, turn.state.has_reviewed_allergies = merged(caller.allergies, regular.allergies), True
    elif command.unnamed_allergy and not stated and not turn.find(UnnamedAllergy):
        turn.take_up(UnnamedAllergy(is_certain=command.unnamed_allergy == "stated"))
    if command.not_allergies and regular:
        kept = [allergy for allergy in regular.allergies if not are_related(allergy, command.not_allergies)]
        caller.allergies, turn.state.has_reviewed_allergies = merged(caller.allergies, kept), True
    elif command.not_allergies:
        others = [allergy for allergy in caller.allergies if keys_of(allergy) not in map(keys_of, stated)]
        named = [allergy for allergy in others if keys_of(allergy) in map(keys_of, command.not_allergies)]
        if named := named or [allergy for allergy in others if are_related(allergy, command.not_allergies)]:
            turn.state.tasks = [task for task in turn.state.tasks if not isinstance(task, AllergyRemoval)]
            turn.take_up(AllergyRemoval(allergies=named))
        elif not stated:
            turn.refuse("No such allergy is noted.", lines.no_such_allergy)


def pass_on_needs(turn: DeskTurn, line: str | None = None) -> None:
    """`line` is said only once they have reached whatever is already booked."""
    state = turn.state
    if not state.access.codes:
        return turn.say(line)
    is_for_a_new_one = any(
        (isinstance(t, Table) and not t.booked) or (isinstance(t, Takeout) and not t.placed) for t in state.tasks
    )
    in_hand = [] if is_for_a_new_one else [found.code for found in (state.reservation, state.order) if found]
    caller, codes = state.caller, state.access.codes
    return turn.effects.append(
        AddNeeds(allergies=caller.allergies, notes=caller.notes, codes=codes, in_hand=in_hand, line=line)
    )


def needs_added(turn: DeskTurn, result: NeedsAdded) -> None:
    lines = turn.facts.lines
    _keep(turn, result.records)
    turn.say({"too_late": lines.allergy_too_late, "failed": lines.needs_not_saved}.get(result.outcome, result.line))


def _keep(turn: DeskTurn, records: tuple[Found, ...]) -> None:
    """These changes are the caller's own, and must not be told to them as someone else's."""
    by_code = {record.code: record for record in records}
    for holder in (turn.state, *turn.state.tasks):
        for field in ("reservation", "order", "booked", "placed"):
            if (old := getattr(holder, field, None)) and old.code in by_code:
                setattr(
                    holder, field, old.model_copy(update=by_code[old.code].model_dump(include={"allergies", "notes"}))
                )


class UnnamedAllergyFlow(DeskFlow[UnnamedAllergy]):
    interrupts = is_urgent = True

    def ask(self) -> Asked | None:
        if self.task.times_asked >= MOST_TIMES_ASKED:
            self.drop()
            return None
        self.task.times_asked += 1
        return self.question(
            "allergy", self.lines.ask_allergy if self.task.is_certain else self.lines.was_it_an_allergy
        )

    def answer(self, kind: str, yes: bool) -> None:
        if yes:
            self.task.is_certain, self.task.times_asked = True, 0
        elif not any(isinstance(command, NoteGuest) and command.allergies for command in self.turn.commands):
            self.turn.finish(self.task)

    def drop(self) -> None:
        """Staff are told to ask, so that it is not lost."""
        super().drop()
        if self.task.is_certain:
            self.state.caller.notes = merged(self.state.caller.notes, [self.lines.unnamed_allergy_note])
            pass_on_needs(self.turn, self.lines.tell_staff_of_allergy)


class AllergyRemovalFlow(DeskFlow[AllergyRemoval]):
    interrupts = is_urgent = True

    def refresh(self) -> None:
        stated = (allergy for c in self.turn.commands if isinstance(c, NoteGuest) for allergy in c.allergies)
        if {*map(keys_of, stated)} & {*map(keys_of, self.task.allergies)}:
            self.turn.finish(self.task)

    def ask(self) -> Asked:
        return self.read_back("yes_no", self.lines.removal_read_back(self.task.allergies))

    def propose(self) -> RemoveAllergies:
        return RemoveAllergies(allergies=self.task.allergies, codes=self.state.access.codes)

    def answer(self, kind: str, yes: bool) -> None:
        self.drop()

    def drop(self) -> None:
        super().drop()
        self.turn.say(self.lines.allergy_stays)

    def written(self, record: tuple[Found, ...]) -> None:
        caller = self.state.caller
        caller.allergies = [allergy for allergy in caller.allergies if allergy not in self.task.allergies]
        _keep(self.turn, record)
        if draft := self.turn.find(Draft):
            draft.declined = False  # The allergy was what was wrong with its read-back.
        self.turn.finish(self.task)
        self.turn.say(self.lines.allergy_removed)
