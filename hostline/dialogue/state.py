"""What goes into a dialogue's step, what comes out of it, and what is kept between turns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict

from hostline.support.errors import HostlineError


class Command(BaseModel):
    """One thing that a caller meant, or the result of an effect."""

    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True, str_strip_whitespace=True)

    @property
    def may_wait(self) -> bool:
        """It changes no draft, so it is handled after the turn's write: "Yes. What's the address?"."""
        return False


class Answer(Command):
    """To the open question."""

    answer: Literal["yes", "no"] | None = None
    choice: int | None = None
    """From 1, in the order offered. -1 is the last, and 0 is all of them."""


@dataclass(frozen=True)
class Understood:
    """What a local model made of a turn."""

    commands: Sequence[Command]
    confidence: float
    is_stray: bool = False
    """It fits none of the dialogue's tasks, so another tool may have a better claim."""
    shortcut: Sequence[Command] = ()
    """What to give in place of a hosted model's answer, if it is sure enough for that."""


class Effect(BaseModel):
    """Work outside the step. Whoever does it passes the result to the next step, as a command."""

    model_config = ConfigDict(frozen=True)


class Write(Effect):
    """An effect that needs consent. Only `step` issues one."""

    unspoken: ClassVar[set[str]] = set()
    """Fields that the read-back leaves out, and that may therefore change after it."""

    @property
    def terms(self) -> str:
        return f"{type(self).__name__} {self.model_dump_json(exclude=self.unspoken)}"


class Written(Command):
    record: Any = None


class NotWritten(Command):
    error: HostlineError


class Prompt(NamedTuple):
    text: str
    rephrased: str | None = None
    """For after a second miss."""


class Asked(BaseModel):
    """The open question."""

    kind: str
    """What an answer is to be understood as."""
    text: str
    rephrased: str | None = None
    task: int | None = None
    terms: str | None = None
    """For a read-back: exactly what a yes would write."""
    parts: dict[str, str] = {}
    """For a read-back: the words for each part of it, whether said now or heard earlier."""
    choices: list[str] = []
    """As they were said, in order."""


class Task(BaseModel):
    """Something that the caller is in the middle of. Subclass it with the draft."""

    number: int = -1
    """Never used twice in a call, so it can key an idempotent write."""
    parts_heard: dict[str, str] = {}
    """Of its read-backs so far, as the caller last heard them."""


TaskT = TypeVar("TaskT", bound=Task)


class State(BaseModel):
    """Subclass it, and declare `tasks` as a list of the union of your tasks."""

    tasks: list[Any] = []
    """The one in hand is last."""
    tasks_begun: int = 0
    question: Asked | None = None
    misses: int = 0
    last_lines: list[str] = []

    def latest(self, kind: type[TaskT]) -> TaskT | None:
        return next((task for task in reversed(self.tasks) if isinstance(task, kind)), None)
