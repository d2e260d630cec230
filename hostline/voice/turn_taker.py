"""Listens to everyone on a line, and carries out what `floor.decide` makes of it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from functools import partial

from livekit import agents as lk
from livekit import rtc

from hostline.compat.silero import VadName
from hostline.conversation import stock_lines
from hostline.conversation.agent_session import AnyAgentSession
from hostline.conversation.interruptible import Interruptible, Interruptions
from hostline.conversation.redaction import redact_cards
from hostline.providers.failover.stt import Transcriber
from hostline.support.text_length import MAX_TEXT_CHARS, clip
from hostline.transports.base import Control, Person
from hostline.transports.intake import Intake
from hostline.transports.line import Line
from hostline.transports.playout import Playout
from hostline.voice.activity import Activity
from hostline.voice.endpointing import closing_pause_s
from hostline.voice.expectation import INTERJECTION, expected_answer
from hostline.voice.floor import CUTTING_IN, AgentState, Decision, FloorRules, decide
from hostline.voice.handover import Handover, Speakers, think_ahead
from hostline.voice.keypad import Keypad
from hostline.voice.listener import Hooks, Listener, PushToTalk
from hostline.voice.recording import CardSilencer, Recording
from hostline.voice.silence import SilenceWatch
from hostline.voice.utterance import Moment, Utterance

ASKING_S = 1.5
FINISHING_S = 0.4
LAST_WORDS_WAIT_S = 2


class TurnTaker:
    def __init__(
        self,
        session: AnyAgentSession,
        activity: Activity,
        line: Line,
        playout: Playout,
        rules: FloorRules,
        vad: VadName | lk.vad.VAD,
        make_transcriber: Callable[[Callable[[], str], Callable[[], None]], Transcriber],
        recording: Recording | None,
    ) -> None:
        self._session = session
        self._activity = activity
        self._line = line
        self._playout = playout
        self._rules = rules
        self._vad = vad
        self._make_transcriber = make_transcriber
        self._recording = recording
        self._cards = CardSilencer(recording) if recording else None
        self._present: dict[str, Listener] = {}
        self._listeners: list[Listener] = []
        """Those present, and those who left with something unanswered."""
        self._retiring: set[asyncio.Task[None]] = set()
        self._expected: str | None = None
        self._region: str | None = None
        self._is_open = True
        self._asked_to_repeat = False
        self._lull = asyncio.Event()
        """Set while nobody has anything unanswered."""
        self._lull.set()
        self._speakers = Speakers(session.call.memory.inject)
        self._handover = Handover(session, self._speakers, self._on_turn_closed)
        activity.watch(self._review)
        self.silence = SilenceWatch(
            session, activity, self._lull, rules.silence_s, partial(session.call.leave, "silence")
        )
        self._keypad = Keypad(session, activity, session.call.answer)
        if recording:
            playout.on_audio = lambda pcm, rate: recording.add(None, pcm, rate)

    def join(self, person: Person, intake: Intake) -> None:
        def expected() -> str:
            return (
                INTERJECTION if listener.utterance and listener.utterance.is_interjection else self._expected_answer()
            )

        hooks = Hooks(
            transcriber=lambda on_change: self._make_transcriber(expected, on_change),
            moment=self._moment,
            on_change=self._review,
            on_words=self._on_words,
            on_audio=self._on_audio,
        )
        kind = PushToTalk if self._rules.push_to_talk else Listener
        listener = self._present[person.id] = kind(person, intake, hooks, self._vad)
        self._listeners.append(listener)
        self._speakers.joined(person)

    def leave(self, person: Person) -> None:
        """What they were saying is still answered."""
        if isinstance(listener := self._present.pop(person.id), PushToTalk):
            listener.release()
        if self._present:
            self._speakers.left(person)
            self._retire_leavers()

    def obey(self, person: Person, control: Control) -> None:
        listener = self._present.get(person.id)
        if control in ("mute", "unmute"):
            self.silence.set_muted(control == "mute")
        elif isinstance(listener, PushToTalk):
            if control == "press":
                listener.press()
            elif control == "release":
                listener.release()
            elif listener.utterance and listener.utterance.speaking:
                self._handover.drop(listener)
            self.silence.heard_words()
            self._review()

    def key(self, key: str) -> None:
        if self._cards:
            self._cards.key_pressed()
        if self._is_open:
            self.silence.heard_words()
            self._keypad.press(key)

    def typed(self, text: str) -> None:
        if self._is_open and (text := clip(text.replace("\0", "").strip(), MAX_TEXT_CHARS)):
            self._keypad.enter(text)

    async def everyone_heard(self) -> None:
        """Waits until whatever is being said has been dropped, or given to the agent."""
        await self._lull.wait()
        await self._handover.wait()

    def stop(self) -> None:
        """Nothing more is acted on."""
        self._is_open = False
        self._give_way(Decision())
        self._lull.set()

    async def aclose(self) -> None:
        self.stop()
        async with AsyncExitStack() as cleanup:
            if self._recording:
                cleanup.push_async_callback(self._recording.aclose)
            if self._cards:
                cleanup.callback(self._cards.close)
            closers = (self._handover.aclose, self.silence.aclose, self._keypad.aclose)
            for close in (*closers, *(listener.aclose for listener in self._listeners)):
                cleanup.push_async_callback(close)
            await asyncio.gather(*self._retiring)
            # What someone was saying as the call ended goes into the transcript, unanswered.
            with suppress(TimeoutError):
                async with asyncio.timeout(LAST_WORDS_WAIT_S):
                    for listener in self._talking():
                        await listener.transcriber.finish()
            self._handover.note(list(self._talking()))

    def _review(self) -> None:
        """Runs on every frame of an utterance, every transcript, and every change in what the agent is doing."""
        if not self._is_open or self._handover.under_way:
            return
        talking = self._talking()
        utterances = list(talking.values())
        self._announce_state(utterances)
        for utterance in utterances:
            utterance.behind_tool |= self._activity.working
        decision = decide(utterances, self._agent_state(), self._rules) if utterances else Decision()
        self._carry_out(decision, talking)
        if not self._talking():
            self._announce_state([], ended_at=max((utterance.ended_at for utterance in utterances), default=None))

    def _carry_out(self, decision: Decision, talking: dict[Listener, Utterance]) -> None:
        call = self._session.call
        for listener, utterance in talking.items():
            if utterance in decision.dropped:
                self._handover.drop(listener)
            elif utterance in decision.too_long:
                utterance.cut_short = True
                call.note(line := call.language.gettext(CUTTING_IN))
                self._session.say(line, add_to_chat_ctx=False, allow_interruptions=False)
            elif utterance is decision.probably_over:
                think_ahead(self._session, utterance, partial(self._handover.preview, listener))
        if decision.ask_to_repeat:
            self._asked_to_repeat = True
            call.announce(stock_lines.MISSED_THAT)
        self._give_way(decision)
        if decision.turn_is_over:
            self._asked_to_repeat = False
            self._handover.take(list(self._talking()))

    def _give_way(self, decision: Decision) -> None:
        self._playout.hold(decision.hold)
        free = self._session.call.floor_is_free
        free.clear() if decision.hold else free.set()
        if (cutter := decision.barge_in) and not self._activity.protected and not self._playout.audible:
            line = self._playout.line
            cutter.cut_off = cutter.cut_off or (line.played_text if line else "")
            self._session.interrupt(force=True)

    def _talking(self) -> dict[Listener, Utterance]:
        return {listener: listener.utterance for listener in self._listeners if listener.utterance}

    def _agent_state(self) -> AgentState:
        agent = self._session.current_agent
        rules = agent.interruptions if isinstance(agent, Interruptible) else Interruptions()
        activity = self._activity
        return AgentState(activity.busy, activity.protected, rules, self._closing_pause_s, self._asked_to_repeat)

    def _closing_pause_s(self, words: str) -> float:
        self._region = self._region or self._session.call.userdata.phone_region()
        return closing_pause_s(words, self._expected_answer(), self._region)

    def _expected_answer(self) -> str:
        """Read once for each utterance, since it takes a walk through the history."""
        if self._expected is None or self._activity.working:
            self._expected = expected_answer(self._session)
        return self._expected

    def _moment(self) -> Moment:
        line = self._playout.line
        speaking = line is not None and line.started
        left_s = line.remaining_s if line and speaking else float("inf")
        offer = self._session.call.language.gettext(stock_lines.CHANGE_COURSE)
        offering = line is not None and line.text.strip() == offer  # It follows a question.
        return Moment(
            busy=self._activity.busy,
            speaking=speaking,
            asking=(left_s < ASKING_S and bool(line and line.in_closing_question)) or offering,
            finishing=left_s < FINISHING_S,
            leaving=self._activity.leaving is not None,
        )

    def _announce_state(self, utterances: list[Utterance], ended_at: float | None = None) -> None:
        if utterances and self._lull.is_set():
            self._lull.clear()
            self._expected = self._region = None
            began_at = min(utterance.began_at for utterance in utterances)
            event = lk.UserStateChangedEvent(old_state="listening", new_state="speaking", created_at=began_at)
            self._session.emit("user_state_changed", event)
        elif not utterances and not self._lull.is_set():
            self._lull.set()
            at = ended_at or time.time()
            event = lk.UserStateChangedEvent(old_state="speaking", new_state="listening", created_at=at)
            self._session.emit("user_state_changed", event)
            self._retire_leavers()

    def _on_words(self, listener: Listener) -> None:
        if listener.utterance and listener.utterance.words:
            self.silence.heard_words()
            self._caption(listener, final=False)

    def _on_turn_closed(self, listener: Listener) -> None:
        self._caption(listener, final=True)
        if self._cards and (utterance := listener.utterance):
            self._cards.turn_closed(listener.person.id, utterance.words, is_whole=utterance.transcribed)

    def _caption(self, listener: Listener, *, final: bool) -> None:
        if listener.utterance and listener.utterance.words:
            self._line.caption(listener.person, redact_cards(listener.utterance.words), final=final)

    def _on_audio(self, person: Person, frame: rtc.AudioFrame) -> None:
        if self._recording:
            self._recording.add(person.id, bytes(frame.data), frame.sample_rate)
        if self._cards and any(each.person is person and each.utterance for each in self._listeners):
            self._cards.in_turn(person.id)

    def _retire_leavers(self) -> None:
        for listener in list(self._listeners):
            if listener not in self._present.values() and not listener.utterance:
                self._listeners.remove(listener)
                self._retiring.add(task := asyncio.create_task(listener.aclose()))
                task.add_done_callback(self._retiring.discard)
