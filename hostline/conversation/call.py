"""LiveKit's session, with what agents, tools and providers need to know about the call."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import aiohttp
from livekit import rtc
from livekit.agents import Agent, AgentSession, llm, tts

from hostline.conversation.history import last_exchanges
from hostline.conversation.reply import Question
from hostline.conversation.userdata import Userdata
from hostline.dialogue import Command, Understood
from hostline.language import Language, Languages

Unreached = Literal["busy", "no_answer", "failed"]
TransferOutcome = Literal["connected", "handed_over"] | Unreached


class PhoneControl(Protocol):
    can_transfer: bool
    reached_voicemail: bool
    """A call out was answered by a machine. The agent's greeting is left as the message, and the call ends."""

    async def transfer(self, number: str) -> TransferOutcome:
        """Rings a number that the operator configured, never one from a caller or a model.

        After `connected`, both people hear the agent, and stay on the line when its session ends. After
        `handed_over`, the caller has gone. After anything else, the caller is still with the agent.
        """


class Memory:
    """Changes take effect at the model's next request, even between two tool rounds of one turn."""

    def __init__(self, window: int | None) -> None:
        self.history = llm.ChatContext()
        self.window = window
        self._injected: list[llm.ChatItem] = []
        self._forgotten: set[str] = set()

    def inject(self, text: str, role: Literal["system", "user", "assistant"] = "system") -> None:
        """Adds a message for the model to see, without prompting a reply."""
        self._injected.append(self.history.add_message(role=role, content=text))

    def shrink(self, exchanges: int) -> None:
        """Forgets, for good, all but the latest exchange and that many before it."""
        self._keep(last_exchanges(self.history.items, exchanges))

    def reset(self) -> None:
        """Forgets everything so far, injected messages included."""
        self._keep([])

    def view(self, items: Sequence[llm.ChatItem]) -> list[llm.ChatItem]:
        """What to show the model, of the `items` that LiveKit gathered when the turn began."""
        present = {item.id for item in items}
        context = llm.ChatContext([item for item in items if item.id not in self._forgotten])
        context.insert([item for item in self._injected if item.id not in present | self._forgotten])
        return list(context.items) if self.window is None else last_exchanges(context.items, self.window)

    def _keep(self, kept: Sequence[llm.ChatItem]) -> None:
        self._forgotten |= {item.id for item in self.history.items} - {item.id for item in kept}
        self.history.items = list(kept)


@dataclass
class Round:
    """The tool calls of one model answer. Together they ask one question, hand off once, and repeat no line."""

    last_call_id: str | None = None
    question: Question | None = None
    handoff: str | Agent | None = None
    lines: set[str] = field(default_factory=set)


class Voice(Protocol):
    """How one call's text becomes audio, whichever agent has it."""

    def declare(self, lines: Iterable[str]) -> None:
        """Lines that hold no caller's details, whose audio may be kept."""

    def speak(
        self, text: AsyncIterable[str], engine: tts.TTS[Any] | None, voices: Mapping[str, str]
    ) -> AsyncIterable[rtc.AudioFrame]: ...

    def labelled(self, frames: AsyncGenerator[rtc.AudioFrame, None]) -> AsyncIterable[rtc.AudioFrame]:
        """Marks the sentences in what an agent's own `tts_node` made."""


class Call(Protocol):
    """What agents, tools and providers may know of the call, and do to it. `LiveCall` is the one that runs."""

    agents: Mapping[str, Callable[[], Agent]]
    memory: Memory
    userdata: Userdata
    """Always the runtime's kind, where the session's may be an app's own dataclass."""
    tool_deadline_s: float
    audio: bool
    system_prompt: str | None
    initial_context: str | None
    language: Language
    """Assign one of `languages` to change it."""
    languages: Languages
    http: Callable[[], aiohttp.ClientSession]
    """Lent to plugins whenever they start a request."""
    opening_lines: dict[Agent, str]
    """What a tool that handed the call over left for its successor to say."""
    phone: PhoneControl | None
    """Only on a phone call that can be put through to someone."""
    floor_is_free: asyncio.Event
    """Clear while the agent is holding back because someone is speaking."""
    expressive: bool
    """Whether a hosted model is asked to say how each reply should sound."""
    caller_wants_time: bool
    round: Round
    batches: dict[str, list[Command]]
    """The commands of one model answer, by the id of the tool call that is to carry them out."""
    understand: Callable[[str, str | None], Understood | None] | None
    """The present agent's trained model, if it has one. It blocks."""

    @property
    def voice(self) -> Voice: ...

    @property
    def reply_format(self) -> str:
        """What the call's model is told about marking how a reply should sound."""

    def tools_for(self, agent: str, /) -> Sequence[llm.Tool]:
        """An agent's tools beyond its own."""

    async def answer(self, text: str, preamble: str | None = None, sent_at: float | None = None) -> None:
        """Takes a typed turn, and waits for the reply."""

    async def answered(self) -> None:
        """Returns when the agent has nothing more to do or say, through tool calls and handoffs."""

    def announce(self, line: str) -> None:
        """Says a line that the model does not see, so that an open question stays open."""

    def note(self, line: str) -> None:
        """Adds a line that was played some other way to the transcript."""

    def stop_listening(self) -> None:
        """For the rest of the call, nothing that anyone says is answered."""

    def hang_up(self) -> None:
        """Ends the call once the agent has finished speaking."""

    def leave(self, reason: str) -> None:
        """Like `hang_up`, with a reason of its own for the record."""

    def give_up(self) -> None:
        """Like `hang_up`, but as a failure. A typed conversation stays open, to be tried again."""

    def report_error(self, source: str, error: Exception) -> None: ...

    def out_of_rounds(self) -> None:
        """The model wanted more rounds of tools than the call allows."""


class CallSession(AgentSession[Any]):
    call: Call

    def take(self, call: Call) -> None:
        self.call, call.memory.history = call, self.history


def call_of(session: AgentSession[Any]) -> Call:
    if not isinstance(session, CallSession):
        raise TypeError("Hostline's agents run in a session made by SessionManager.")
    return session.call
