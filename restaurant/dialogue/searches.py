"""Finding something that was booked earlier, and then telling of it, opening it for changes or cancelling it.

What is said short of a match never depends on what the book holds.
"""

from typing import TypeVar

from hostline.dialogue import Asked, Command
from hostline.language import parse_digits
from hostline.support.errors import HostlineError
from restaurant.dialogue.commands import BookTable, Held, LookUp, OrderDetails, RunningLate, When
from restaurant.dialogue.drafts import DeskFlow
from restaurant.dialogue.effects import Cancel
from restaurant.dialogue.facts import DeskTurn
from restaurant.dialogue.late import note_lateness
from restaurant.dialogue.needs import pass_on_needs
from restaurant.dialogue.receipts import keep_receipt
from restaurant.dialogue.state import Cancellation, Draft, Found, Late, Message, Search, Table, Takeout
from restaurant.dialogue.tables import TableFlow
from restaurant.dialogue.takeout import OrderCommand, TakeoutFlow, reopened
from restaurant.guests.names import same_name
from restaurant.orders.order import Order
from restaurant.records import CODE_DIGITS
from restaurant.reservations.reservation import Reservation

WhenT = TypeVar("WhenT", bound=When)
MOST_MISSES = 3
MOST_CHOICES = 4


def look_up(turn: DeskTurn, command: LookUp) -> None:
    if not _is_about_a_draft(turn, command):
        search = turn.find(Search) or Search()
        digits = parse_digits(command.code or "")
        is_already_more = command.purpose == "check" and search.number in turn.raised
        search.purpose, search.kind = (
            search.purpose if is_already_more else command.purpose or search.purpose,
            command.kind or search.kind,
        )
        search.name, search.date = command.name or search.name, command.date or search.date
        search.digits = digits if len(digits) >= CODE_DIGITS else search.digits + digits
        if isinstance(cancelling := turn.top, Cancellation) and not (digits or command.date):
            search.digits = cancelling.found.code
        was_asked = turn.asked is not None and turn.asked.task == search.number
        turn.take_up(search)
        if command.no_code and was_asked:
            turn.state.access.has_no_code = True
            SearchFlow(turn, search).hand_to_staff(turn.facts.lines.staff_can_help)


def running_late(turn: DeskTurn, command: RunningLate) -> None:
    search = turn.find(Search) or Search()
    if asking := turn.find(Late):
        turn.finish(asking)
        search.digits = asking.code
    search.late, search.date = command, turn.facts.venue.hours.service_day(turn.facts.now)
    turn.take_up(search)


def hold_for_search(turn: DeskTurn, command: Command) -> bool:
    """Whether the command is about the booking that is being looked for."""
    search = turn.find(Search)
    if search is None or (search is not turn.top and search.number not in turn.raised):
        return False
    is_changing = search.purpose == "change" or (search.purpose == "check" and search.number in turn.raised)
    if isinstance(command, BookTable) and not (command.booking or command.waitlist):
        if search.candidates or not is_changing:
            search.date = command.date or search.date
            return command.date is not None
    elif not (isinstance(command, OrderCommand) and is_changing and search.kind != "reservation"):
        return False
    search.changes += filter(None, [Held.of(command)])
    search.purpose = "change"
    return True


def _is_about_a_draft(turn: DeskTurn, command: LookUp) -> bool:
    """ "Cancel it" and "change it" are usually about whatever is being taken down."""
    kinds: dict[str | None, type[Draft]] = {"reservation": Table, "order": Takeout, None: Draft}
    draft, top = turn.find(kinds[command.kind]), turn.top
    if (
        draft is None
        or turn.find(Search)
        or command.code
        or command.name
        or command.date
        or isinstance(top, Search | Cancellation)
    ):
        return False
    existing = draft.booked if isinstance(draft, Table) else draft.placed if isinstance(draft, Takeout) else None
    if isinstance(draft, Table) and draft.rival and command.purpose == "change":
        TableFlow(turn, draft).replace_rival()
    elif command.purpose == "change":
        turn.take_up(draft).declined = bool(turn.asked and turn.asked.terms)
    elif command.purpose == "cancel" and existing:
        turn.hand_over(draft, Search(purpose="cancel", digits=existing.code))
    elif command.purpose == "cancel":
        if isinstance(draft, Takeout):
            draft.cart.lines, draft.held = [], None
        turn.flow(draft).drop()
    elif existing or isinstance(draft, Message) or (turn.state.access.codes and not (turn.asked and turn.asked.terms)):
        return False
    else:
        turn.say(turn.facts.lines.not_placed_yet if isinstance(draft, Takeout) else turn.facts.lines.not_booked_yet)
    return True


class SearchFlow(DeskFlow[Search]):
    can_be_left = True

    def ask(self) -> Asked | None:
        task, lines = self.task, self.lines
        if task.digits:
            return self._by_code()
        stored = (self.facts.find(code) for code in self.state.access.codes)
        theirs = [found for found in stored if found and (not task.name or same_name(task.name, found.name))]
        # The latest is told of even if it is closed: "Did that go through?" "It was cancelled."
        candidates = self._narrowed(list(filter(self.facts.is_open, theirs))) or self._narrowed(theirs)[-1:]
        if not candidates and self.facts.call.calling_number:
            if (name := task.name or self.state.caller.name) is None:
                return self.question("name", lines.whose_booking)
            theirs = self._by_calling_number(name)
            candidates = self._narrowed(theirs) or self._narrowed(theirs, by_day=False)
        if len(candidates) == 1:
            self._act(candidates[0])
            return None
        if candidates := candidates[:MOST_CHOICES]:
            task.candidates = [found.code for found in candidates]
            return self.question(
                "which", lines.which_booking(candidates), [lines.booked(found) for found in candidates]
            )
        if self._is_cut_off:
            self.hand_to_staff(lines.no_more_codes)
            return None
        if self.state.access.has_no_code:
            self.hand_to_staff(lines.staff_can_help)
            return None
        if not (self.turn.asked and self.turn.asked.kind == "code"):
            self.turn.say(lines.code_is_needed)
        return self.question("code", lines.ask_code)

    def answer(self, kind: str, yes: bool) -> None:
        if len(self.turn.commands) == 1 and not yes:
            self.hand_to_staff(self.lines.staff_can_help) if kind == "code" else self.drop()

    def choose(self, index: int | None) -> None:
        self.task.digits = self.task.candidates[index or 0]

    def drop(self) -> None:
        super().drop()
        self.turn.say(self.lines.nothing_has_changed)

    def hand_to_staff(self, line: str) -> None:
        task = self.task
        self.turn.say(line)
        message = self.turn.find(Message) or Message()
        text = self.lines.gave_no_code(task.purpose, task.kind, task.name, task.date)
        if task.late:
            text = self.lines.late_with_no_code(task.late, task.name)
        message.text = message.text if text in message.text else f"{message.text} {text}".strip()
        self.turn.hand_over(task, message)

    @property
    def _is_cut_off(self) -> bool:
        return len(self.state.access.wrong_codes) >= MOST_MISSES

    def _by_code(self) -> Asked | None:
        task, lines, access = self.task, self.lines, self.state.access
        if len(task.digits) < CODE_DIGITS:
            return self.question("code", lines.rest_of_code)
        code, task.digits = task.digits, ""
        # Once the caller is cut off, a right code fails exactly as a wrong one does.
        verdict = None
        if len(code) == CODE_DIGITS and (code in access.codes or not self._is_cut_off):
            is_known = code in access.codes
            verdict = "right" if is_known else self.facts.judge_code(len(access.wrong_codes), code, task.name)
            if verdict == "needs_name":
                task.digits = code
                return self.question("name", lines.whose_booking)
            if verdict == "right" and (found := self.facts.find(code)):
                self._act(found)
                return None
            access.wrong_codes.append(code)
        if self._is_cut_off:
            self.hand_to_staff(lines.no_more_codes)
            return None
        line = lines.no_such_code if len(code) == CODE_DIGITS else lines.not_a_code
        if verdict == "wrong_with_name":  # Either may have been misheard.
            line, task.name = lines.no_such_code_and_name, None
        self.turn.refuse("Nothing was found.", line, *[lines.keypad] * self.facts.call.telephone)
        return self.question("code", lines.code_again)

    def _by_calling_number(self, name: str) -> list[Found]:
        """Only the network's number counts, since anyone can say a number."""
        wrong_names = self.state.access.wrong_names
        if len(wrong_names) >= MOST_MISSES:
            return []
        theirs = [f for f in self.facts.open_for(self.facts.call.calling_number or "") if same_name(name, f.name)]
        if not theirs and name not in wrong_names:
            wrong_names.append(name)
        for found in theirs:
            self.state.grant(found.code)
        return theirs

    def _narrowed(self, candidates: list[Found], *, by_day: bool = True) -> list[Found]:
        def fits(found: Found) -> bool:
            kind, day = ("order", found.pickup_at.date()) if isinstance(found, Order) else ("reservation", found.date)
            return self.task.kind in (None, kind) and (not by_day or self.task.date in (None, day))

        return list(filter(fits, candidates))

    def _act(self, found: Found) -> None:
        turn, task, lines = self.turn, self.task, self.lines
        was_in_hand = found.code in (held.code for held in (self.state.reservation, self.state.order) if held)
        self.state.grant(found.code)
        if not self.facts.is_open(found):
            self.state.release(found.code)
            return turn.say(lines.status(found))
        if task.late:
            self.hold(found)
            turn.finish(task)
            return note_lateness(turn, found, task.late)
        if task.purpose != "check" and found.status == "ready":
            turn.say(lines.already_made(task.purpose))
            turn.hand_over(task, Message(text=lines.wants_with_order(task.purpose, found.code)))
            return None
        if task.purpose == "cancel":
            turn.hand_over(task, Cancellation(found=found))
            return None
        has_new_needs = not was_in_hand and (
            self.state.caller.notes or {*self.state.caller.allergies} - {*found.allergies}
        )
        self.hold(found)
        if task.purpose == "check":
            turn.say(lines.found(found), lines.its_code(found))
            turn.finish(task)
        else:
            turn.say(None if was_in_hand else lines.found(found))
            self._open_for_changes(found)
        # At once, since the caller may hang up before agreeing to any change.
        return pass_on_needs(turn) if has_new_needs else None

    def _open_for_changes(self, found: Found) -> None:
        turn, task = self.turn, self.task
        if isinstance(found, Reservation):
            self.state.tasks = [t for t in self.state.tasks if not (isinstance(t, Table) and t.booked)]
            table = TableFlow(turn, turn.hand_over(task, Table(booked=found, redo=task.redo)))
            for change in task.changes:
                table.take(change.table or _retimed(change.command, BookTable))
        else:
            self.state.tasks = [t for t in self.state.tasks if not (isinstance(t, Takeout) and t.placed)]
            order = TakeoutFlow(turn, turn.hand_over(task, reopened(found)))
            order.take([change.add or change.line or _retimed(change.command, OrderDetails) for change in task.changes])


def _retimed(command: Command, kind: type[WhenT]) -> WhenT:
    """A new time may be given before it is known whether the code is a table's or an order's."""
    return kind.model_validate(command.model_dump(include={*When.model_fields}))


class CancellationFlow(DeskFlow[Cancellation]):
    can_be_left = True

    def refresh(self) -> None:
        self.task.found = found = self.facts.latest(self.task.found)
        if not self.facts.is_open(found) or found.status == "ready":
            self.turn.finish(self.task)
            self.turn.say(self.lines.already_made("cancel") if found.status == "ready" else self.lines.status(found))
        elif self._wants_it_changed():
            self.turn.finish(self.task)
            self.hold(found)

    def ask(self) -> Asked:
        return self.read_back("confirm_cancel", self.lines.cancel_read_back(self.task.found))

    def propose(self) -> Cancel:
        found = self.task.found
        details = found.model_dump(mode="json", include={"name", "date", "time", "party_size", "lines", "pickup_at"})
        return Cancel(code=found.code, is_order=isinstance(found, Order), details=details, revision=found.revision)

    def answer(self, kind: str, yes: bool) -> None:
        self.drop()

    def drop(self) -> None:
        super().drop()
        self.hold(self.task.found)
        self.turn.say(self.lines.kept(self.task.found))

    def written(self, record: Found) -> None:
        state, caller = self.state, self.state.caller
        self.turn.finish(self.task)
        state.release(record.code)
        keep_receipt(self.turn, record)
        state.tasks = [task for task in state.tasks if _code_changed_by(task) != record.code]
        state.unheard_code = None
        caller.name = caller.name or record.name
        if record.phone == self.facts.call.calling_number:
            caller.phone = caller.phone or record.phone
        self.turn.say(self.lines.cancelled(record))

    def not_written(self, error: HostlineError) -> None:
        super().not_written(error)
        self.turn.refuse(str(error))

    def _wants_it_changed(self) -> bool:
        """ "No, make it eight instead"."""
        return any(isinstance(c, BookTable) and not c.booking and c != BookTable() for c in self.turn.commands)


def _code_changed_by(task: object) -> str | None:
    existing = task.booked if isinstance(task, Table) else task.placed if isinstance(task, Takeout) else None
    return existing.code if existing else None
