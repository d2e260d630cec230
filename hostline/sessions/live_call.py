"""The one owner of a call in progress: LiveKit's `AgentSession`, its providers, its tools and its audio."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from functools import partial

import aiohttp
from livekit import agents as lk

from hostline.compat.agent_hooks import cancel_tools
from hostline.conversation import Userdata, pending_question
from hostline.conversation.agent_session import AnyAgentSession
from hostline.conversation.call import Memory, Round
from hostline.conversation.history import go_on, recent, without_unfinished_calls
from hostline.conversation.listing import make_agent
from hostline.conversation.speaker import Speaker
from hostline.conversation.stock_lines import CUT_OFF
from hostline.conversation.userdata import PlainUserdata
from hostline.dialogue import Command, Understood
from hostline.providers.styled_answer import FORMAT_PROMPT
from hostline.sessions.assemble import Assembly
from hostline.sessions.live_record import LiveRecord
from hostline.sessions.observer import Observer
from hostline.sessions.record import Status, Turn
from hostline.sessions.runtime import Runtime
from hostline.sessions.toolset import built_in_tools, open_toolset
from hostline.sessions.turn_limit import TurnLimit
from hostline.support.clock import wall_time
from hostline.support.errors import HostlineError
from hostline.transports.base import Control
from hostline.transports.line import Line
from hostline.transports.playout import Playout
from hostline.voice.activity import Activity
from hostline.voice.background_sound import BackgroundSound
from hostline.voice.floor import FloorRules
from hostline.voice.recording import RECORDING_NOTICE, Recording
from hostline.voice.speaking import CallVoice, FixedLines
from hostline.voice.turn_taker import TurnTaker

# Longer than a write waits for the database, so that a booking under way is in the record.
TOOL_GRACE_S = 10


class LiveCall:
    """Built from the stored session, and the `Call` that its agents see. With no line, the turns are typed.

    `on_end` is called when the conversation ends itself: by a goodbye, a hang-up or a failure.
    """

    def __init__(
        self, runtime: Runtime, live_record: LiveRecord, line: Line | None, on_end: Callable[[Status, str], object]
    ) -> None:
        self.live_record = live_record
        self._runtime = runtime
        self._line = line
        self._on_end = on_end
        self._cleanup = AsyncExitStack()
        self._turn_taker: TurnTaker | None = None
        self._sound: BackgroundSound | None = None
        self._finishing: asyncio.Task[None] | None = None
        self._failing: asyncio.Task[None] | None = None
        self._will_resume = False

        config = live_record.config
        self.languages = runtime.languages
        self.language = self.languages.get(live_record.snapshot.language or config.language)
        # Not a method: it is left in the context of whoever sent a turn, which must not keep the call alive.
        self.http: Callable[[], aiohttp.ClientSession] = lambda: runtime.http
        self.opening_lines: dict[lk.Agent, str] = {}
        self.memory = Memory(config.memory_window)
        self.tool_deadline_s = runtime.settings.tool_deadline_s
        self.audio = line is not None
        self.system_prompt = config.system_prompt
        self.initial_context = config.initial_context
        self.phone = line.phone if line else None
        self.floor_is_free = asyncio.Event()
        self.floor_is_free.set()
        self.expressive: bool = config.chosen("expressive", runtime.settings)
        self.caller_wants_time = False
        self.round = Round()
        self.batches: dict[str, list[Command]] = {}
        self.understand: Callable[[str, str | None], Understood | None] | None = None

    @property
    def said_goodbye(self) -> bool:
        return self._activity.leaving is not None

    @property
    def reply_format(self) -> str:
        return FORMAT_PROMPT.read_text("utf-8").strip() if self.expressive else ""

    async def open(self) -> None:
        runtime, live_record, config, line = self._runtime, self.live_record, self.live_record.config, self._line
        self.userdata: Userdata = runtime.userdata(live_record.id, config, live_record.org, live_record.venue)
        self.userdata.restore(live_record.snapshot.userdata)
        built_in = built_in_tools(runtime, live_record, self.userdata)
        self._added_tools = await open_toolset(runtime, config, self._cleanup, self.report_error, built_in)
        self.agents: Mapping[str, Callable[[], lk.Agent]] = {
            name: partial(make_agent, listed, self.userdata.unwrapped())
            for name, listed in runtime.app.agents_by_name.items()
        }
        if isinstance(self.userdata, PlainUserdata):
            self.userdata.restore_agents(live_record.snapshot.userdata, self.agents)
        fixed_lines = FixedLines(runtime.fixed_lines, lambda text: self.language.is_fixed_line(text))
        self.voice = CallVoice(self.userdata, fixed_lines)
        assembly = Assembly(runtime, live_record, self, self.userdata)
        self._session: AnyAgentSession = await assembly.build(self._cleanup)
        session = self._session
        session.history.insert(
            without_unfinished_calls(lk.llm.ChatContext.from_dict(live_record.snapshot.history).items)
        )
        self._observer = Observer(live_record, session, self.refresh)
        self._activity = Activity(session)
        session.on("conversation_item_added", self._on_item)
        session.on("close", self._on_close)
        self._turn_limit = TurnLimit(session, config.chosen("max_turn_duration_s", runtime.settings), self.proclaim)

        snapshot = live_record.snapshot
        has_entered = snapshot.started and not snapshot.is_entering
        self._first_agent = await session.prepare(snapshot.resume_agent or snapshot.agent, has_entered=has_entered)
        playout = None
        if line:
            attached = line.attach(session, lambda reason: self._on_end("ended", reason))
            playout = await self._cleanup.enter_async_context(attached)
        self._cleanup.push_async_callback(self._shut_down)
        # The last two would upload to LiveKit Cloud, and let any participant steer the session.
        await session.start(self._first_agent, record=False, session_host=False)
        if line and playout:
            self._listen(line, playout, assembly)

    async def close(self, *, will_resume: bool) -> None:
        self._will_resume = will_resume
        await self._cleanup.aclose()

    def greet(self) -> None:
        """Opens the conversation, or lets a caller who joins by voice hear where it stands."""
        last_line = next((turn.text for turn in reversed(self.live_record.turns) if turn.role == "agent"), None)
        if self.live_record.snapshot.recorded:
            self._say_whole(RECORDING_NOTICE)  # A caller who did not hear it has not been told.
        self._session.open(lambda: self._session.say(last_line or self._greeting(), add_to_chat_ctx=last_line is None))

    def resume(self) -> None:
        """Goes on with a typed conversation that slept."""
        self._session.open(lambda: None)

    def take_over(self) -> None:
        """Goes on with a call whose process died."""
        self.report_error("worker", HostlineError("The worker was lost, and another took the call over."))
        self._say_whole(CUT_OFF)
        self._session.open(lambda: go_on(self._session, self._greeting()))

    def control(self, control: Control) -> None:
        if self._line:
            self._line.control(control)

    def press_key(self, key: str) -> None:
        if self._turn_taker:
            self._turn_taker.key(key)

    async def proclaim(self, line: str, *, interrupt: bool = False) -> None:
        """Like `announce`, but the line cannot be talked over, and this waits for its end."""
        if interrupt:
            await self._session.interrupt(force=True)
        await self._say_whole(line)

    def refresh(self) -> None:
        """Copies the conversation's present state into the live record."""
        snapshot, history = self.live_record.snapshot, self._session.history
        pending = pending_question(history.items)
        snapshot.awaiting = pending.question.awaiting if pending else None
        snapshot.state = self.userdata.listed()
        snapshot.userdata = self.userdata.saved()
        snapshot.language = self.language.tag
        snapshot.history = recent(history).to_dict(exclude_timestamp=False, exclude_metrics=True)
        with suppress(RuntimeError):  # It has no agent before it starts.
            snapshot.agent = self._session.current_agent.id
        snapshot.resume_agent, snapshot.is_entering = self._session.resume_point()

    def tools_for(self, agent: str, /) -> Sequence[lk.llm.Tool]:
        return self._added_tools(agent)

    async def answer(self, text: str, preamble: str | None = None, sent_at: float | None = None) -> None:
        sent_at = sent_at or time.time()
        await self._session.interrupt(force=True)
        self._observer.typed(sent_at)
        await self._session.take_turn(lk.llm.ChatMessage(role="user", content=[text]), "text", preamble)
        await self.answered()
        self._observer.complete_turn()

    async def answered(self) -> None:
        await self._activity.settled()
        while (giving_up := self._turn_limit.acting) and not giving_up.done():
            await asyncio.wait([giving_up])
            await self._activity.settled()

    def announce(self, line: str) -> None:
        with suppress(RuntimeError):  # The session may be closing.
            self._session.say(line := self.language.translated(line), add_to_chat_ctx=False)
            self.note(line)

    def note(self, line: str) -> None:
        self.live_record.add_turn(Turn(role="agent", text=line, timestamp=wall_time()))

    def stop_listening(self) -> None:
        if self._turn_taker:
            self._turn_taker.stop()

    def hang_up(self) -> None:
        self.leave("agent_hung_up")

    def leave(self, reason: str) -> None:
        self._activity.leaving = reason
        self._finish_turn_soon()

    def give_up(self) -> None:
        async def after_the_apology() -> None:
            await self.answered()
            self._on_end("failed", "provider_error")

        self.live_record.count("unanswered")
        if self._turn_taker and self._failing is None:
            # What the caller was last told may never have been played, so nothing they say can be acted on.
            self.stop_listening()
            self._failing = asyncio.create_task(after_the_apology())

    def report_error(self, source: str, error: Exception) -> None:
        self.live_record.report_error(source, error)

    def out_of_rounds(self) -> None:
        self.live_record.count("out_of_rounds")

    def _listen(self, line: Line, playout: Playout, assembly: Assembly) -> None:
        settings, config, recording = self._runtime.settings, self.live_record.config, None
        if config.record or settings.record_calls:
            recording = Recording(self._runtime.recording_path(self.live_record.id))
            self.live_record.snapshot.recorded = True
        rules = FloorRules(
            mode=config.chosen("interruption_mode", settings),
            adaptive=settings.adaptive_turns,
            longest_turn_s=config.chosen("max_turn_duration_s", settings),
            think_ahead=settings.think_ahead,
            push_to_talk=config.chosen("push_to_talk", settings),
            silence_s=config.chosen("silence_s", settings),
        )
        self._turn_taker = TurnTaker(
            self._session, self._activity, line, playout, rules, self._runtime.vad, assembly.transcriber, recording
        )
        self._sound = BackgroundSound(self._session, self._activity, playout.backdrop, settings.thinking_sound)
        line.admit(self._turn_taker)

    def _greeting(self) -> str:
        agent = self._first_agent
        return self.language.translated((agent if isinstance(agent, Speaker) else Speaker()).greeting())

    def _say_whole(self, line: str) -> lk.voice.SpeechHandle:
        self.note(line := self.language.translated(line))
        return self._session.say(line, add_to_chat_ctx=False, allow_interruptions=False)

    def _on_item(self, event: lk.ConversationItemAddedEvent) -> None:
        if isinstance(event.item, lk.llm.ChatMessage) and event.item.role == "user":
            self._activity.leaving = None  # A caller who talks over the goodbye is not finished.
            self.caller_wants_time = False
            if self._turn_taker:
                self._turn_taker.silence.heard_words()
            self._finish_turn_soon()

    def _finish_turn_soon(self) -> None:
        if self._finishing is None or self._finishing.done():
            self._finishing = asyncio.create_task(self._finish_turn())

    async def _finish_turn(self) -> None:
        """Reports the turn once it is answered, and ends the call if it was the last."""
        while not self._activity.closing:
            await self.answered()
            self._observer.complete_turn()
            if not self._activity.closing:
                await self._session.forget_old_turns()
            if self._activity.leaving and self._turn_taker:
                await self._turn_taker.everyone_heard()
            if not self._activity.busy:
                break
        if self._activity.leaving and not self._activity.closing:
            self._on_end("ended", self._activity.leaving)

    def _on_close(self, event: lk.CloseEvent) -> None:
        if self._observer.closing:
            return
        self._observer.closing = self._activity.closing = True
        if event.error:
            self._on_end("failed", "provider_error")
        else:
            self._on_end("ended", "shutdown")

    async def _shut_down(self) -> None:
        self._observer.closing = self._activity.closing = True
        self._session.will_resume = self._will_resume
        self._turn_limit.close()
        self.stop_listening()
        self._session.options.session_close_transcript_timeout = 0  # LiveKit has no transcript to wait for.
        overdue = asyncio.get_running_loop().call_later(TOOL_GRACE_S, cancel_tools, self._session)
        try:
            await self._session.aclose()
        finally:
            overdue.cancel()
            if self._turn_taker and self._sound:
                await asyncio.gather(self._turn_taker.aclose(), self._sound.aclose())
        self._observer.finish()
        await lk.utils.aio.cancel_and_wait(*filter(None, (self._finishing, self._failing)))
        self._observer.complete_turn()
        self.refresh()
