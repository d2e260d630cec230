"""The step, with the task stack and the one way to a write: an unchanged read-back, heard and agreed to."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from hostline.dialogue.state import (
    Answer,
    Asked,
    Command,
    Effect,
    NotWritten,
    Prompt,
    State,
    Task,
    TaskT,
    Write,
    Written,
)
from hostline.support.errors import HostlineError

StateT = TypeVar("StateT", bound=State)
FactsT = TypeVar("FactsT")
REPHRASE_AFTER_MISSES = 2


@dataclass
class Turn(Generic[StateT, FactsT]):
    """A step while it is being decided, and then its result."""

    rules: "Rules[StateT, FactsT]"
    state: StateT
    facts: FactsT
    """Read, never changed."""
    commands: Sequence[Command]
    asked: Asked | None
    """The question that was open when the turn began."""
    heard: bool
    """The caller heard that question out before speaking."""
    lines: list[str] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    later: list[Command] = field(default_factory=list)
    """To be given to the next step, after the effects' results."""
    refusals: list[str] = field(default_factory=list)
    """Why commands were not carried out, for the model that gave them."""
    data: dict[str, Any] = field(default_factory=dict)
    """For the record and the model, beside the lines."""
    passages: list[str] = field(default_factory=list)
    """For a model to put into words, before the question is asked."""
    emotion: str | None = None
    missed: bool = False
    waits: bool = False
    """The open question stays open, and is not asked again."""
    ends: str | None = None
    """Why the call is over."""
    raised: list[int] = field(default_factory=list)
    """The tasks that this turn took up."""

    @property
    def top(self) -> Task | None:
        return self.state.tasks[-1] if self.state.tasks else None

    def say(self, *lines: str | None) -> None:
        self.lines += [line for line in dict.fromkeys(lines) if line and line not in self.lines]

    def refuse(self, reason: str, *lines: str) -> None:
        self.refusals.append(reason)
        self.say(*lines)

    def find(self, kind: type[TaskT]) -> TaskT | None:
        return self.state.latest(kind)

    def flow(self, task: Task) -> "Flow[StateT, FactsT, Any]":
        return self.rules.flows[type(task)](self, task)

    def take_up(self, task: TaskT) -> TaskT:
        """Begins a task or returns to one. Of two in one turn, the first is dealt with first."""
        if task.number < 0:
            task.number, self.state.tasks_begun = self.state.tasks_begun, self.state.tasks_begun + 1
        interrupts = self.flow(task).interrupts
        others = [
            other
            for other in self.state.tasks
            if other is not task and (interrupts or other.number in self.raised or not self.flow(other).can_be_left)
        ]
        ahead = [o for o in others if not interrupts and (o.number in self.raised or self.flow(o).is_urgent)]
        if task.number not in self.raised:
            self.state.tasks = [*(other for other in others if other not in ahead), task, *ahead]
            self.raised.append(task.number)
        return task

    def finish(self, task: Task) -> None:
        self.state.tasks = [other for other in self.state.tasks if other is not task]

    def hand_over(self, task: Task, successor: TaskT) -> TaskT:
        """One task ends, and another is next whatever else is waiting."""
        self.finish(task)
        self.take_up(successor)
        self.state.tasks.sort(key=lambda other: (self.flow(other).is_urgent, other is successor))
        return successor


class Flow(ABC, Generic[StateT, FactsT, TaskT]):
    """How one kind of task goes."""

    can_be_left = False
    """It is forgotten when the caller takes up something else."""
    interrupts = False
    """It goes ahead of whatever is in hand, which resumes after it."""
    is_urgent = False
    """Nothing else is asked or written until it is settled."""

    def __init__(self, turn: Turn[StateT, FactsT], task: TaskT) -> None:
        self.turn, self.task, self.state, self.facts = turn, task, turn.state, turn.facts

    @abstractmethod
    def ask(self) -> Asked | None:
        """The next question, or None when the task is over."""

    def refresh(self) -> None:
        """Runs before each step's commands, to catch up with whatever others have stored."""

    def propose(self) -> Write | None:
        """What the draft would write, once it is whole."""
        return None

    def answer(self, kind: str, yes: bool) -> None:
        """Any yes or no, except a yes to a read-back."""
        self.turn.missed = True

    def choose(self, index: int | None) -> None:
        """None is all of the choices."""
        self.turn.missed = True

    def written(self, record: Any) -> None:
        self.turn.finish(self.task)

    def not_written(self, error: HostlineError) -> None:
        """The task stays, and is asked about again."""
        raise error

    def drop(self) -> None:
        self.turn.finish(self.task)

    def resumed(self) -> None:
        """The call comes back to this task from another."""

    def question(self, kind: str, prompt: Prompt, choices: Sequence[str] = ()) -> Asked:
        return Asked(kind=kind, **prompt._asdict(), task=self.task.number, choices=list(choices))

    def read_back(self, kind: str, prompt: Prompt) -> Asked:
        """`prompt` must state all of `propose()` but its `unspoken` fields."""
        write = self.propose()
        assert write, "Only a whole draft can be read back."
        return self.question(kind, prompt).model_copy(update={"terms": write.terms})

    def read_back_in_parts(self, kind: str, parts: Mapping[str, str], word: Callable[[Sequence[str]], Prompt]) -> Asked:
        """After a correction, only what the caller has not heard is said. `word` is given the names of those parts.

        Between them, the parts must state all that `read_back` must. One that does not apply has no words.
        """
        heard = self.task.parts_heard
        changed = [name for name, words in parts.items() if heard.get(name) != words]
        is_brief = changed and 2 * len(changed) <= len(parts) and all(parts[name] for name in changed)
        return self.read_back(kind, word(changed if is_brief else [*parts])).model_copy(update={"parts": dict(parts)})


class Rules(ABC, Generic[StateT, FactsT]):
    """An app's dialogue."""

    flows: Mapping[type[Task], type[Flow[StateT, FactsT, Any]]]

    @abstractmethod
    def apply(self, turn: Turn[StateT, FactsT], command: Command) -> None:
        """Given the app's own commands, and any answer that no task asked for."""

    @abstractmethod
    def idle(self, turn: Turn[StateT, FactsT]) -> Asked:
        """Asked when no task is in hand."""

    def begin(self, turn: Turn[StateT, FactsT]) -> None:
        """Runs first in each step."""

    def missed(self, turn: Turn[StateT, FactsT]) -> None:
        """The turn was not understood, for the `state.misses`th time running."""


def step(
    rules: Rules[StateT, FactsT],
    state: StateT,
    commands: Sequence[Command],
    facts: FactsT,
    *,
    heard: bool,
    played: bool = False,
) -> Turn[StateT, FactsT]:
    """Changes none of its arguments. If the result has effects, do them and step again with their results.

    `played` says that the question was played out, even if the answer was not such as could agree to it.
    """
    turn = Turn(rules, state.model_copy(deep=True), facts, commands, state.question, heard)
    asker = next((task for task in turn.state.tasks if state.question and task.number == state.question.task), None)
    if asker and state.question and (parts := state.question.parts):
        # Of a read-back that was cut short, there is no knowing how much was heard.
        unchanged = {name: words for name, words in parts.items() if asker.parts_heard.get(name) == words}
        asker.parts_heard = parts if heard or played else unchanged
    for result in commands:
        if asker and isinstance(result, Written):
            turn.flow(asker).written(result.record)
        elif asker and isinstance(result, NotWritten):
            turn.flow(asker).not_written(result.error)
    rules.begin(turn)
    for task in list(turn.state.tasks):
        turn.flow(task).refresh()

    rest = [command for command in commands if not isinstance(command, Written | NotWritten)]
    verdicts = {command.answer for command in rest if isinstance(command, Answer) and command.answer}
    if asker and turn.asked and turn.asked.terms and verdicts:
        rest = [command for command in rest if not isinstance(command, Answer)]
        _apply(turn, asker, [command for command in rest if not command.may_wait])
        _settle(turn, asker, turn.asked, verdicts)
        rest = [command for command in rest if command.may_wait]
    _apply(turn, asker, rest)

    if not (turn.effects or turn.ends or turn.waits):
        _ask(turn)
    return turn


def _apply(turn: Turn[Any, Any], asker: Task | None, commands: Sequence[Command]) -> None:
    for command in commands:
        if turn.effects and command.may_wait:
            turn.later.append(command)
        elif isinstance(command, Answer) and turn.asked and asker:
            if asker in turn.state.tasks:
                _answer(turn, asker, turn.asked, command)
        else:
            turn.rules.apply(turn, command)


def _answer(turn: Turn[Any, Any], asker: Task, asked: Asked, command: Answer) -> None:
    count, choice = len(asked.choices), command.choice
    if choice is None and command.answer == "yes" and count == 1:
        choice = 1
    if choice is None:
        if command.answer:
            turn.flow(asker).answer(asked.kind, command.answer == "yes")
    elif not count:
        turn.rules.apply(turn, command)
    elif abs(choice) <= count:
        turn.flow(asker).choose(None if choice == 0 else choice - 1 if choice > 0 else count + choice)
    else:
        turn.refuse(f"There are only {count} choices.")
        turn.missed = True


def _settle(turn: Turn[Any, Any], asker: Task, asked: Asked, verdicts: set[Any]) -> None:
    """Whatever else is so, the draft is read back again."""
    write = turn.flow(asker).propose() if asker in turn.state.tasks else None
    if write is None or write.terms != asked.terms:
        turn.refusals += ["The draft is not what was read back, so nothing was written."] * ("yes" in verdicts)
    elif verdicts == {"no"}:
        turn.flow(asker).answer(asked.kind, False)
    elif not turn.heard or "no" in verdicts:
        turn.refuse("The caller has not heard the read-back and agreed to it, so nothing was written.")
    elif not any(turn.flow(task).is_urgent for task in turn.state.tasks if task is not asker):
        turn.effects.insert(0, write)


def _ask(turn: Turn[Any, Any]) -> None:
    state, question = turn.state, None
    while question is None and (task := turn.top) and not turn.ends:
        flow = turn.flow(task)
        if task.number not in turn.raised and turn.asked and turn.asked.task not in (None, task.number):
            flow.resumed()
        if turn.asked and turn.asked.task != task.number:
            task.parts_heard = {}
        question = flow.ask()
        if question is None and turn.top is task:
            turn.finish(task)
    if turn.effects or turn.ends:
        return
    question = question or turn.rules.idle(turn)
    # A turn that moved the call on was understood well enough.
    turn.missed &= turn.asked is None or turn.asked.task == question.task
    state.misses = state.misses + 1 if turn.missed else 0
    if turn.missed:
        turn.rules.missed(turn)
    if state.misses >= REPHRASE_AFTER_MISSES and question.rephrased:
        question.text = question.rephrased
    state.question, state.last_lines = question, [] if turn.missed else turn.lines
