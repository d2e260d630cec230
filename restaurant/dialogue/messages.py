"""Messages for the staff, and putting a caller through to them."""

from hostline.dialogue import Answer, Asked, Command
from restaurant.dialogue.commands import BookTable, NoteGuest, Steer, TellStaff
from restaurant.dialogue.drafts import DraftFlow
from restaurant.dialogue.effects import LeaveMessage, Transfer, Transferred
from restaurant.dialogue.facts import DeskTurn
from restaurant.dialogue.receipts import keep_receipt
from restaurant.dialogue.state import Message, Table, Takeout
from restaurant.dialogue.venue_questions import quotation_for
from restaurant.guests import inbox
from restaurant.limits.caps import OverLimit, Wish

LONGEST_MESSAGE = 2000
BRIEF_ANSWER_WORDS = 4
PARTICULARS = {"event": ("date", "guests", "occasion"), "lost_property": ("thing",)}


def as_a_particular(turn: DeskTurn, command: Command) -> Command:
    """While an event is being taken down, a day and a head count are its own, and no table's."""
    message = turn.top
    if isinstance(message, Message) and message.kind == "event" and isinstance(command, BookTable):
        is_its_own = (command.date or command.party_size) and not (command.booking and not message.asking)
        return TellStaff(kind="event", date=command.date, guests=command.party_size) if is_its_own else command
    return command


def tell_staff(turn: DeskTurn, command: TellStaff) -> None:
    lines = turn.facts.lines
    if command.kind == "person" and turn.facts.can_transfer and not turn.facts.is_blocked:
        turn.effects.append(Transfer(reason=command.message))
        return
    is_vague = command.kind in PARTICULARS and not any(getattr(command, name) for name in PARTICULARS[command.kind])
    may_be_a_question = (is_vague and not turn.find(Message)) or (not command.requested and command.kind == "other")
    is_a_question = may_be_a_question and command.message.endswith("?")
    if is_a_question and (answer := quotation_for(turn, command.message)):
        turn.say(answer, lines.could_take_message)
        turn.state.unanswered = command.message
        return
    turn.say({"complaint": lines.sorry_to_hear, "person": lines.cannot_put_through}.get(command.kind))
    _take_message(turn, command)


def transferred(turn: DeskTurn, result: Transferred) -> None:
    state, lines = turn.state, turn.facts.lines
    if result.outcome not in ("connected", "handed_over"):
        turn.say(lines.unreached[result.outcome])
        return _take_message(turn, TellStaff(kind="person", message=result.reason))
    turn.ends = "transferred"
    task = "table" if turn.find(Table) else "order" if turn.find(Takeout) else None
    briefing = lines.briefing(state.caller.name, state.reservation, task, result.reason)
    return turn.say(briefing if result.outcome == "connected" else None)


def _take_message(turn: DeskTurn, command: TellStaff) -> None:
    message = turn.find(Message)
    if message is None:
        message, turn.state.unanswered = Message(kind=command.kind, text=turn.state.unanswered), ""
        if message.kind in PARTICULARS:
            turn.say(turn.facts.lines.staff_see_to[message.kind])
        elif command.requested and not command.message and not message.text:
            turn.say(turn.facts.lines.will_take_message)
    elif message.kind == "other" or (command.kind == "complaint" and message.kind != "person"):
        message.kind = command.kind
    given = {name: value for name in PARTICULARS.get(message.kind, ()) if (value := getattr(command, name))}
    message.particulars |= {name: turn.facts.lines.particular(value) for name, value in given.items()}
    if message.asking and command.message and not given:
        message.particulars[message.asking] = command.message.rstrip(". ")
    elif command.message not in message.text and not (
        message.asking in given and len(command.message.split()) <= BRIEF_ANSWER_WORDS
    ):
        is_restated = message.text and message.text in command.message
        message.text = (command.message if is_restated else f"{message.text} {command.message}".strip())[
            :LONGEST_MESSAGE
        ]
    message.declined, message.is_announced = False, command.only_announces
    turn.take_up(message)
    if command.requested or message.kind in PARTICULARS:
        MessageFlow(turn, message).accept()


class MessageFlow(DraftFlow[Message]):
    interrupts = True

    def accept(self) -> None:
        if self.task.kind == "large_party" and (table := self.turn.find(Table)):
            self.turn.finish(table)
        self.task.accepted = True

    def refresh(self) -> None:
        """An offer lapses when the caller goes on to something else. A name or a number takes it up."""
        task, commands = self.task, self.turn.commands
        asked = self.turn.asked if self.turn.asked and self.turn.asked.task == task.number else None
        task.is_announced &= not (asked and asked.kind == "message")
        if task.accepted or not asked:
            return
        if any(isinstance(command, NoteGuest) and (command.name or command.phone) for command in commands):
            is_alone = all(isinstance(command, Answer | NoteGuest) for command in commands)
            self.accept() if is_alone else self._lapse()
        elif not any(isinstance(command, Answer | TellStaff | Steer) for command in commands):
            self._lapse()

    def ask(self) -> Asked | None:
        task, lines, facts = self.task, self.lines, self.facts
        if not facts.allows(Wish("messages", self.phone)):
            promises = (lines.will_take_message, *lines.staff_see_to.values())
            self.turn.lines = [line for line in self.turn.lines if line not in promises]
            other_way = lines.other_way(can_transfer=facts.can_transfer and not facts.is_blocked)
            self.turn.refuse(str(OverLimit()), lines.no_more_messages, other_way)
            return None
        if not task.accepted:
            return self.question("yes_no", lines.offer_message)
        if task.asking:  # Each is asked for only once, since they may not know yet.
            task.particulars.setdefault(task.asking, "")
        task.asking = next((name for name in PARTICULARS.get(task.kind, ()) if name not in task.particulars), None)
        if task.asking:
            return self.question("message", lines.ask_particular[task.asking])
        if not self._text or task.is_announced:
            return self.question("message", lines.ask_message)
        if question := self.ask_for_contact(lines.message_from, lines.call_back_on):
            return question
        if task.declined:
            return self.question("phone", lines.fix_message)
        is_question = task.kind == "question"
        return self.read_back(
            "confirm", lines.message_read_back(self._text, self.name or "", self.phone or "", is_question=is_question)
        )

    def propose(self) -> LeaveMessage | None:
        task, name, phone = self.task, self.name, self.phone
        if not (task.accepted and self._text and self.has_contact and name and phone):
            return None
        key = self.facts.request_key("message", task.number)
        return LeaveMessage(kind=task.kind, text=self._text, name=name, phone=phone, request_key=key)

    def answer(self, kind: str, yes: bool) -> None:
        if kind == "yes_no" and yes:
            self.accept()
        elif kind == "message" and (self.task.text or self.task.asking):
            return
        elif kind == "yes_no" or (kind in ("message", "name", "phone") and not yes and len(self.turn.commands) == 1):
            self.drop()
        else:
            super().answer(kind, yes)

    def written(self, record: inbox.Message) -> None:
        keep_receipt(self.turn, record)
        self.turn.finish(self.task)
        self.turn.say(self.lines.passed_on)

    def not_saved(self) -> str:
        return self.lines.message_not_saved

    def drop(self) -> None:
        super().drop()
        self.turn.say(self.lines.no_problem)

    @property
    def _text(self) -> str:
        text, particulars = self.task.text, self.lines.particulars(self.task.particulars)
        return f"{text}{'.' * text[-1:].isalnum()} {particulars}".strip() if particulars else text

    def _lapse(self) -> None:
        self.state.unanswered = self.task.text
        self.turn.finish(self.task)
