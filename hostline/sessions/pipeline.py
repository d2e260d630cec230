"""A session while it is awake: LiveKit's `AgentSession`, rebuilt from the journal."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress

from livekit import agents as lk

from hostline.clock import wall_time
from hostline.conversation import Userdata, pending_question
from hostline.conversation.call import Call
from hostline.conversation.history import recent
from hostline.conversation.memory import Memory
from hostline.conversation.resuming import go_on, without_unfinished_calls
from hostline.conversation.stock_lines import CUT_OFF
from hostline.errors import HostlineError
from hostline.sessions.assemble import Assembly
from hostline.sessions.journal import Journal
from hostline.sessions.observer import Observer
from hostline.sessions.record import Status, Turn
from hostline.sessions.recording import RECORDING_NOTICE, Recording
from hostline.sessions.running_tools import cancel_tools
from hostline.sessions.runtime import Runtime
from hostline.sessions.toolset import built_in_tools, open_toolset
from hostline.sessions.turn_ends import TurnEnds
from hostline.sessions.turn_limit import TurnLimit
from hostline.sessions.voice_call import VoiceCall
from hostline.speaking.fixed_lines import FixedLines
from hostline.transports.base import Control
from hostline.transports.line import Line
from hostline.transports.playout import Playout
from hostline.turns.activity import Activity

# Longer than a write waits for the database, so that a booking under way is in the record.
TOOL_GRACE_S = 10


class Pipeline:
    """`on_end` is called when the conversation ends itself: by a goodbye, a hang-up or a failure."""

    def __init__(self, runtime: Runtime, journal: Journal, on_end: Callable[[Status, str], object]) -> None:
        self._runtime = runtime
        self._journal = journal
        self._on_end = on_end
        self._cleanup = AsyncExitStack()
        self._line: Line | None = None
        self._voice: VoiceCall | None = None

    @property
    def said_goodbye(self) -> bool:
        return self._activity.leaving is not None

    async def open(self, line: Line | None) -> None:
        runtime, journal, config = self._runtime, self._journal, self._journal.config
        self._userdata: Userdata = runtime.userdata(journal.id, config, journal.org, journal.venue)
        self._userdata.restore(journal.snapshot.userdata)
        self.memory = Memory(config.memory_window)
        call = Call(
            agents=runtime.app.agents_by_name,
            memory=self.memory,
            tools_for=await open_toolset(
                runtime, config, self._cleanup, journal.report_error, built_in_tools(runtime, journal, self._userdata)
            ),
            tool_deadline_s=runtime.settings.tool_deadline_s,
            audio=line is not None,
            system_prompt=config.system_prompt,
            initial_context=config.initial_context,
            hang_up=lambda: self._turn_ends.leave("agent_hung_up"),
            give_up=self._give_up,
            announce=self._mention,
            note=self._note,
            report_error=journal.report_error,
            expressive=config.chosen("expressive", runtime.settings),
            leave=lambda reason: self._turn_ends.leave(reason),
            stop_listening=lambda: self._voice.floor.close() if self._voice else None,
            fixed_lines=FixedLines(await runtime.code() if line else ""),
            phone=line.phone if line else None,
            answered=self.settled,
            out_of_rounds=lambda: journal.count("out_of_rounds"),
        )
        assembly = Assembly(runtime, journal, call, self._userdata)
        self._session = session = await assembly.build(self._cleanup)
        session.history.insert(without_unfinished_calls(lk.llm.ChatContext.from_dict(journal.snapshot.history).items))
        self._observer = Observer(journal, session, self.refresh)
        self._activity = Activity(session)
        self._turn_ends = TurnEnds(session, self._activity, self._observer, self.settled, self._on_end)
        self._turn_limit = TurnLimit(session, config.chosen("max_turn_duration_s", runtime.settings), self.announce)

        agents = runtime.app.agents_by_name
        self._first_agent = agents.get(journal.snapshot.agent, next(iter(agents.values())))()
        await self._first_agent.equip(session)
        playout = await self._cleanup.enter_async_context(line.attach(session, self._hung_up)) if line else None
        self._cleanup.push_async_callback(self._shut_down)
        # The last two would upload to LiveKit Cloud, and let any participant steer the session.
        await session.start(self._first_agent, record=False, session_host=False)
        if line and playout:
            self._listen(line, playout, assembly)

    def _listen(self, line: Line, playout: Playout, assembly: Assembly) -> None:
        runtime, journal, recording = self._runtime, self._journal, None
        if journal.config.record or runtime.settings.record_calls:
            recording = Recording(runtime.recording_path(journal.id))
            journal.snapshot.recorded = True
        self._line = line
        self._voice = self._turn_ends.voice = VoiceCall(
            self._session,
            self._activity,
            line,
            playout,
            settings=runtime.settings,
            config=journal.config,
            make_transcriber=assembly.transcriber,
            recording=recording,
            answer=self.answer,
        )
        line.admit(self._voice)

    def control(self, control: Control) -> None:
        if self._line:
            self._line.control(control)

    def press_key(self, key: str) -> None:
        if self._voice:
            self._voice.key(key)

    def greet(self) -> None:
        """Opens the conversation, or lets a caller who joins by voice hear where it stands."""
        notice = RECORDING_NOTICE if self._journal.snapshot.recorded else ""
        last_line = next((turn.text for turn in reversed(self._journal.turns) if turn.role == "agent"), None)
        # The notice cannot be talked over: a caller who did not hear it has not been told.
        if notice:
            self._session.say(notice, add_to_chat_ctx=False, allow_interruptions=False)
            self._note(notice)
        self._session.say(last_line or self._first_agent.greeting(), add_to_chat_ctx=last_line is None)

    def take_over(self) -> None:
        """Goes on with a call whose process died."""
        self._journal.report_error("worker", HostlineError("The worker was lost, and another took the call over."))
        self._session.say(CUT_OFF, add_to_chat_ctx=False, allow_interruptions=False)
        self._note(CUT_OFF)
        go_on(self._session, self._first_agent.greeting())

    async def answer(self, text: str, preamble: str | None, sent_at: float) -> None:
        await self._session.interrupt(force=True)
        self._observer.typed(sent_at)
        self._session.generate_reply(user_input=text, instructions=preamble or lk.NOT_GIVEN)
        await self.settled()
        self._observer.complete_turn()

    async def announce(self, line: str, *, interrupt: bool = False) -> None:
        """Says a line of the runtime's own. It stays out of the model's history, so an open question stays open."""
        if interrupt:
            await self._session.interrupt(force=True)
        self._note(line)
        await self._session.say(line, add_to_chat_ctx=False, allow_interruptions=False)

    async def settled(self) -> None:
        """Waits until the agent has nothing more to do or say, through tool calls and handoffs."""
        await self._activity.settled()
        while (giving_up := self._turn_limit.acting) and not giving_up.done():
            await asyncio.wait([giving_up])
            await self._activity.settled()

    def refresh(self) -> None:
        """Copies the conversation's present state into the journal."""
        snapshot, history = self._journal.snapshot, self._session.history
        pending = pending_question(history.items)
        snapshot.awaiting = pending.question.awaiting if pending else None
        snapshot.state = self._userdata.listed()
        snapshot.userdata = self._userdata.model_dump(mode="json")
        snapshot.history = recent(history).to_dict(exclude_timestamp=False, exclude_metrics=True)
        with suppress(RuntimeError):  # It has no agent before it starts.
            snapshot.agent = self._session.current_agent.id

    async def close(self) -> None:
        await self._cleanup.aclose()

    async def _shut_down(self) -> None:
        self._observer.closing = self._activity.closing = True
        self._turn_limit.close()
        if self._voice:
            self._voice.floor.close()
        self._session.options.session_close_transcript_timeout = 0  # LiveKit has no transcript to wait for.
        overdue = asyncio.get_running_loop().call_later(TOOL_GRACE_S, cancel_tools, self._session)
        try:
            await self._session.aclose()
        finally:
            overdue.cancel()
            if self._voice:
                await self._voice.aclose()
        self._observer.finish()
        await self._turn_ends.aclose()
        self._observer.complete_turn()
        self.refresh()

    def _note(self, line: str) -> None:
        self._journal.add_turn(Turn(role="agent", text=line, timestamp=wall_time()))

    def _mention(self, line: str) -> None:
        with suppress(RuntimeError):  # The session may be closing.
            self._session.say(line, add_to_chat_ctx=False)
            self._note(line)

    def _give_up(self) -> None:
        self._journal.count("unanswered")
        self._turn_ends.give_up()

    def _hung_up(self, reason: str) -> None:
        self._on_end("ended", reason)
