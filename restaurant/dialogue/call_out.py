"""A call out to confirm a reservation. Its details are said only once a person has agreed to talk."""

from hostline.dialogue import Answer, Asked, Command
from hostline.language import parse_digits
from restaurant.dialogue.commands import BookTable, LookUp, Steer
from restaurant.dialogue.drafts import DeskFlow
from restaurant.dialogue.state import CallOut, DeskState, Search
from restaurant.reservations.reservation import Reservation


def begin_call_out(state: DeskState) -> None:
    if state.call_out is None:
        state.call_out, task = "begun", CallOut(number=state.tasks_begun)
        state.tasks, state.tasks_begun = [task], task.number + 1
        state.question = Asked(kind="good_time", text="", task=task.number)


class CallOutFlow(DeskFlow[CallOut]):
    can_be_left = True

    def screen(self, command: Command) -> bool:
        """Whether the command may go on to the rest of the desk."""
        turn, lines = self.turn, self.lines
        move = command.move if isinstance(command, Steer) else None
        if self.task.booked or turn.ends or move in ("repeat", "wait"):
            return not turn.ends
        if move == "voicemail":
            turn.lines, turn.ends = [lines.voicemail], "voicemail"
        elif move in ("not_now", "goodbye"):
            self._leave(lines.sorry_to_disturb)
        elif isinstance(command, BookTable | LookUp):
            self._open()
            return not turn.ends
        elif not any(isinstance(other, Answer) for other in turn.commands):
            turn.say(lines.who_is_calling)
        return False

    def ask(self) -> Asked:
        if self.task.booked is None:
            return self.question("good_time", self.lines.good_time)
        if self.task.in_doubt:
            return self.question("which", self.lines.change_or_cancel, ["change it", "cancel it"])
        return self.question("still_coming", self.lines.still_coming(self.task.booked))

    def answer(self, kind: str, yes: bool) -> None:
        has_request = any(isinstance(command, BookTable | LookUp) for command in self.turn.commands)
        is_gone = any(isinstance(c, Steer) and c.move in ("voicemail", "not_now") for c in self.turn.commands)
        if has_request or is_gone:
            return
        if kind == "good_time":
            self._open() if yes else self._leave(self.lines.sorry_to_disturb)
        elif yes or kind == "which":
            self.drop()
        else:
            self.task.in_doubt = True

    def choose(self, index: int | None) -> None:
        self.turn.hand_over(self.task, Search(purpose="cancel" if index else "change", kind="reservation"))

    def drop(self) -> None:
        super().drop()
        booked = self.task.booked and self.facts.latest(self.task.booked)
        if booked and self.facts.is_open(booked):
            self.state.call_out, self.turn.emotion = "kept", "happy"
            self.turn.say(self.lines.still_confirmed)
        elif booked:
            self.turn.say(self.lines.status(booked))

    def _open(self) -> None:
        call = self.facts.call
        found = self.facts.find(parse_digits(call.initial_context or ""))
        # With no number on either side, this would be a way to try codes uncounted.
        is_theirs = found and call.calling_number and found.phone == call.calling_number
        if isinstance(found, Reservation) and is_theirs and self.facts.is_open(found):
            self.task.booked = found
            self.state.hold(found, call.calling_number)
        else:
            self._leave(self.lines.nothing_to_confirm)

    def _leave(self, line: str) -> None:
        self.turn.lines, self.turn.ends = [line], "agent_hung_up"
