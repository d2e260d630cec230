"""An agent with a prompt, stock lines and courtesies. What every agent gets is in `agent_session.py`."""

from collections.abc import AsyncIterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from livekit import rtc
from livekit.agents import Agent, AgentSession, FlushSentinel, ModelSettings, llm

from hostline.conversation.call import call_of
from hostline.conversation.courtesies import COURTESIES
from hostline.conversation.history import recent
from hostline.conversation.interruptible import Interruptible
from hostline.conversation.speaker import Speaker
from hostline.conversation.tool import Tool
from hostline.conversation.userdata import Userdata

UserdataT = TypeVar("UserdataT", bound=Userdata)
MANNERS = Path(__file__).with_name("manners.md")


class BaseAgent(Speaker, Interruptible, Agent, Generic[UserdataT]):
    """Subclass it with a `name`, a `prompt` (text or a Markdown file) and a `toolbox`."""

    name: ClassVar[str]
    prompt: ClassVar[str | Path] = ""
    toolbox: ClassVar[Sequence[Tool]] = ()
    voices: ClassVar[Mapping[str, str]] = {}
    """The agent's own voice at each provider that may speak for it. With any other, it has the call's voice."""
    courtesies: ClassVar[Sequence[Tool]] = COURTESIES
    manners: ClassVar[Path] = MANNERS

    def __init__(self) -> None:
        prompt = self.prompt.read_text("utf-8") if isinstance(self.prompt, Path) else self.prompt
        instructions = f"{self.manners.read_text('utf-8')}\n{prompt}"
        super().__init__(id=self.name, instructions=instructions, tools=[*self.toolbox, *self.courtesies])

    @property
    def userdata(self) -> UserdataT:
        userdata: UserdataT = self.session.userdata
        return userdata

    def optional_tools(self, userdata: UserdataT) -> Sequence[Tool]:
        """Tools that only some calls have."""
        return ()

    def ambience(self) -> Path | None:
        """A sound file to loop quietly for as long as this agent has the call."""
        return None

    def briefing(self) -> str:
        """Facts for a hosted model that are the same on every call."""
        return ""

    def situation(self) -> str:
        """Facts about this moment, read once. They go last, so that a provider can cache all that comes before."""
        return ""

    def as_shown(self, chat_ctx: llm.ChatContext) -> llm.ChatContext:
        """The last word on what the model is sent."""
        return chat_ctx

    async def equip(self, session: AgentSession[Any]) -> None:
        """Runs whenever it gets the call, which unlike `on_enter` includes each time that the call resumes."""
        # By default LiveKit would drop the results of other agents' tools.
        await self.update_chat_ctx(recent(session.history), exclude_invalid_function_calls=False)

    def llm_node(
        self, chat_ctx: llm.ChatContext, tools: list[llm.Tool], model_settings: ModelSettings
    ) -> AsyncIterable[llm.ChatChunk | str | FlushSentinel]:
        return Agent.default.llm_node(self, self.as_shown(chat_ctx), tools, model_settings)

    def tts_node(self, text: AsyncIterable[str], model_settings: ModelSettings) -> AsyncIterable[rtc.AudioFrame]:
        voice = call_of(self.session).voice
        voice.declare(self.fixed_lines())
        return voice.speak(text, self.tts or self.session.tts, self.voices)


class Assistant(BaseAgent[Userdata]):
    """A general agent whose prompt, voice, providers and tools all come from the session's config."""

    name = "assistant"
