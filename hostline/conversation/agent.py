"""The base of every Hostline agent."""

import asyncio
from collections.abc import AsyncIterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from livekit import rtc
from livekit.agents import Agent, AgentSession, FlushSentinel, ModelSettings, llm
from livekit.agents.llm.chat_context import DYNAMIC_INSTRUCTIONS_MESSAGE_ID
from livekit.agents.voice.generation import mark_instructions_cache_boundary

from hostline.conversation import stock_lines
from hostline.conversation.call import Round, call_of
from hostline.conversation.card_filter import redact_message
from hostline.conversation.commands import batch_commands
from hostline.conversation.courtesies import COURTESIES
from hostline.conversation.guard import guarded
from hostline.conversation.history import RECENT_ITEMS, recent
from hostline.conversation.interruptible import Interruptible
from hostline.conversation.speaker import Speaker
from hostline.conversation.tool import Tool, hints_of
from hostline.conversation.userdata import Userdata
from hostline.providers.choice import PROVIDERS
from hostline.speaking.answer import FORMAT_PROMPT
from hostline.speaking.nodes import sayable, speak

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
    worded_in: ClassVar[Sequence[str]] = ()
    """Packages that hold its lines, besides those of its class and its tools. Their fixed lines' audio is kept."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if unknown := cls.voices.keys() - PROVIDERS["tts"]:
            known = ", ".join(PROVIDERS["tts"])
            raise TypeError(f"{cls.__name__} has a voice for the unknown provider {unknown.pop()!r}. Use {known}.")

    def __init__(self) -> None:
        prompt = self.prompt.read_text("utf-8") if isinstance(self.prompt, Path) else self.prompt
        instructions = f"{self.manners.read_text('utf-8')}\n{prompt}"
        super().__init__(id=self.name, instructions=instructions, tools=[*self.toolbox, *self.courtesies])
        self.entered = asyncio.Event()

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

    async def equip(self, session: AgentSession[Any]) -> None:
        call = call_of(session)
        # LiveKit's filters would delay the text, drop its style, and make it differ from the transcript.
        session.options.tts_text_transforms = None
        call.understand = None
        added = [*call.tools_for(self.name), *self.optional_tools(session.userdata)]
        own = {tool.id for tool in self.tools}
        tools = [*self.tools, *{tool.id: tool for tool in added if tool.id not in own}.values()]
        await self.update_tools([guarded(tool, call) for tool in tools])
        # By default LiveKit would drop the results of other agents' tools.
        await self.update_chat_ctx(recent(session.history), exclude_invalid_function_calls=False)

    async def on_enter(self) -> None:
        # With no opening line this is the first agent of a call, which the session equips and has greet.
        if self.opening_line is not None:
            await self.equip(self.session)
            self.session.say(self.opening_line or call_of(self.session).language.translated(self.open_question().text))
        self.entered.set()

    async def llm_node(
        self, chat_ctx: llm.ChatContext, tools: list[llm.Tool], model_settings: ModelSettings
    ) -> AsyncIterable[llm.ChatChunk | str | FlushSentinel]:
        call = call_of(self.session)
        call.round = Round()
        async for chunk in Agent.default.llm_node(self, self._as_shown(chat_ctx), tools, model_settings):
            if isinstance(chunk, llm.ChatChunk) and chunk.delta and (calls := chunk.delta.tool_calls):
                await call.floor_is_free.wait()  # A caller who has gone on may be taking it back.
                # Asides go first, so that what they note is there for the tool that does the work.
                asides = {tool.id for tool in tools if hints_of(tool).aside}
                calls.sort(key=lambda called: called.name not in asides)
                batch_commands(call, calls, tools)
                call.round.last_call_id = calls[-1].call_id
            yield chunk
            text = chunk.delta.content if isinstance(chunk, llm.ChatChunk) and chunk.delta else None
            if text and text.strip() == call.language.gettext(stock_lines.HOLDING):
                yield FlushSentinel()  # Or the voice would wait to see what follows it.

    def tts_node(self, text: AsyncIterable[str], model_settings: ModelSettings) -> AsyncIterable[rtc.AudioFrame]:
        engine = self.tts or self.session.tts
        assert engine, "LiveKit asks for speech only on a call that has audio."
        fixed = call_of(self.session).fixed_lines
        fixed.declare(self.fixed_lines())
        voices = {**self.userdata.voice_names(), **self.voices}
        return speak(text, engine, voices, self.userdata.pronunciations(), fixed)

    def transcription_node(self, text: AsyncIterable[str], model_settings: ModelSettings) -> AsyncIterable[str]:
        return sayable(text)

    async def forget_old_turns(self) -> None:
        """Keeps a long call as quick as a short one. It forgets seldom, so that a provider's cached prompt lasts."""
        if len(self.chat_ctx.items) > RECENT_ITEMS * 5 // 4:
            await self.update_chat_ctx(recent(self.session.history), exclude_invalid_function_calls=False)

    def prompt_for(self, turn: llm.ChatMessage) -> tuple[llm.ChatContext, list[llm.Tool]]:
        """What the model would be given if this were the caller's next turn."""
        chat_ctx = llm.ChatContext([*self.chat_ctx.items, turn])
        mark_instructions_cache_boundary(chat_ctx)
        return self._as_shown(chat_ctx), llm.ToolContext(self.tools).flatten()

    def _as_shown(self, chat_ctx: llm.ChatContext) -> llm.ChatContext:
        # A turn can reach the model before the history, where it would otherwise be redacted.
        recorded = {item.id for item in self.session.history.items}
        for message in chat_ctx.messages():
            if message.role == "user" and message.id not in recorded:
                redact_message(message, chat_ctx)
        items = call_of(self.session).memory.view(chat_ctx.items)
        if facts := "\n\n".join(filter(None, (self._facts, call_of(self.session).language.instruction))):
            # Under this id LiveKit joins them to the instructions, for providers that take one system prompt.
            items.insert(1, llm.ChatMessage(id=DYNAMIC_INSTRUCTIONS_MESSAGE_ID, role="system", content=[facts]))
        return llm.ChatContext(items)

    @cached_property
    def _facts(self) -> str:
        call = call_of(self.session)
        context = call.initial_context and f"Background for this conversation:\n{call.initial_context}"
        reply_format = FORMAT_PROMPT.read_text("utf-8").strip() if call.expressive else ""
        return "\n\n".join(filter(None, (reply_format, self.briefing(), call.system_prompt, context, self.situation())))


class Assistant(BaseAgent[Userdata]):
    """A general agent whose prompt, voice, providers and tools all come from the session's config."""

    name = "assistant"
