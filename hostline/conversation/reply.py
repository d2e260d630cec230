"""What a tool returns when it speaks for itself."""

from dataclasses import dataclass
from typing import Any, Self

from livekit.agents import Agent, llm
from pydantic import BaseModel, ConfigDict, ValidationError

from hostline.conversation.style import EMOTIONS, Emotion


class Question(BaseModel):
    """Something that a tool asks. It stays open until another tool speaks or the model uses its own words."""

    model_config = ConfigDict(frozen=True)

    text: str
    rephrased: str | None = None
    awaiting: str | None = None
    """The argument that the answer fills, or "confirmation". It is shown in the session record."""
    fills: str | None = None
    """The argument that the answer fills, for a question that the record should not show."""
    tool: str | None = None
    """The tool that takes the answer. By default, the one that asked."""
    arguments: dict[str, Any] = {}
    """Arguments to pass along with the answer."""
    choices: list[dict[str, Any]] = []
    """The arguments that each offered choice stands for, in the order spoken."""
    on_yes: str | None = None
    on_no: str | None = None
    subject: str | None = None
    """For a read-back: identifies exactly what was read, so that a yes cannot apply to anything else."""
    expects: str | None = None
    """The kind of answer to listen for, where the tool's arguments do not say: a kind of detail, or "yes or no"."""

    @property
    def wants(self) -> str | None:
        return self.fills or self.awaiting


@dataclass(frozen=True)
class Reply:
    """`line` and then `question` are spoken at once, with no second model call. With neither, it is silent."""

    data: object = None
    line: str | None = None
    question: Question | None = None
    handoff: str | Agent | None = None
    """The agent that takes over and speaks the line."""
    missed: bool = False
    """The caller was not understood. A second miss rephrases the question, and a third offers a way out."""
    aside: bool = False
    """The open question stays open, without being asked again."""
    hang_up: bool = False
    emotion: Emotion | None = None
    """How the line and the question sound, whichever agent speaks them."""

    def __post_init__(self) -> None:
        if self.emotion not in (None, *EMOTIONS):
            raise ValueError(f"There is no emotion {self.emotion!r}. Use one of: {', '.join(EMOTIONS)}.")


class ToolOutput(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @classmethod
    def of(cls, item: llm.ChatItem) -> Self | None:
        if item.type != "function_call_output" or item.is_error:
            return None
        try:
            return cls.model_validate_json(item.output)
        except ValidationError:
            return None


class Outcome(ToolOutput):
    """A `Reply` as it stands in the chat history, where every model can read it."""

    data: Any = None
    said: str
    question: Question | None = None
    misses: int = 0
    aside: bool = False


class Material(ToolOutput):
    """`said` is spoken at once, and then the model answers from the passages, best first."""

    said: str
    passages: list[str]
