"""The behaviours of a call with audio, put together around its line."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

from livekit import rtc

from hostline.conversation.call import CallSession
from hostline.conversation.redaction import redact_cards
from hostline.providers.failover.listening import Transcriber
from hostline.sessions.background_sound import BackgroundSound
from hostline.sessions.card_audio import CardSilencer
from hostline.sessions.config import MAX_TEXT_CHARS, SessionConfig
from hostline.sessions.recording import Recording
from hostline.sessions.text_length import clip
from hostline.settings import Settings
from hostline.transports.base import Control, Person
from hostline.transports.intake import Intake
from hostline.transports.line import Line
from hostline.transports.playout import Playout
from hostline.turns.activity import Activity
from hostline.turns.expectation import INTERJECTION
from hostline.turns.floor import Floor, FloorRules
from hostline.turns.handover import Handover
from hostline.turns.keypad import Keypad
from hostline.turns.listener import Hooks, Listener
from hostline.turns.push_to_talk import PushToTalk
from hostline.turns.silence import SilenceWatch
from hostline.turns.speakers import Speakers


class VoiceCall:
    def __init__(
        self,
        session: CallSession,
        activity: Activity,
        line: Line,
        playout: Playout,
        *,
        settings: Settings,
        config: SessionConfig,
        make_transcriber: Callable[[Callable[[], str], Callable[[], None]], Transcriber],
        recording: Recording | None,
        answer: Callable[[str, None, float], Awaitable[None]],
    ) -> None:
        self._line = line
        self._make_transcriber = make_transcriber
        self._recording = recording
        self._cards = CardSilencer(recording) if recording else None
        self._push_to_talk = config.chosen("push_to_talk", settings)
        self._vad = settings.vad
        self._present: dict[str, Listener] = {}
        self._retiring: set[asyncio.Task[None]] = set()
        self._speakers = Speakers(session.call.memory.inject)
        self._handover = Handover(session, self._speakers, self._on_turn_closed)
        longest_turn_s = config.chosen("max_turn_duration_s", settings)
        rules = FloorRules(
            config.chosen("interruption_mode", settings), settings.adaptive_turns, longest_turn_s, settings.think_ahead
        )
        self.floor = Floor(session, activity, playout, self._handover, rules)
        self.floor.on_lull = self._retire_leavers
        silence_s = config.chosen("silence_s", settings)
        self.silence = SilenceWatch(
            session, activity, self.floor.lull, silence_s, lambda: session.call.leave("silence")
        )
        self._sound = BackgroundSound(session, activity, playout.backdrop, settings.thinking_sound)
        self._keypad = Keypad(session, activity, lambda text: answer(text, None, time.time()))
        if recording:
            playout.on_audio = lambda pcm, rate: recording.add(None, pcm, rate)

    def join(self, person: Person, intake: Intake) -> None:
        def expected() -> str:
            return INTERJECTION if listener.utterance and listener.utterance.is_interjection else self.floor.expected

        hooks = Hooks(
            transcriber=lambda on_change: self._make_transcriber(expected, on_change),
            moment=self.floor.moment,
            on_change=self.floor.review,
            on_words=self._on_words,
            on_audio=self._on_audio,
        )
        kind = PushToTalk if self._push_to_talk else Listener
        listener = self._present[person.id] = kind(person, intake, hooks, self._vad)
        self.floor.listeners.append(listener)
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
            self.floor.review()

    def key(self, key: str) -> None:
        if self._cards:
            self._cards.key_pressed()
        if self.floor.is_open:
            self.silence.heard_words()
            self._keypad.press(key)

    def typed(self, text: str) -> None:
        if self.floor.is_open and (text := clip(text.replace("\0", "").strip(), MAX_TEXT_CHARS)):
            self._keypad.enter(text)

    async def everyone_heard(self) -> None:
        """Waits until whatever is being said has been dropped, or given to the agent."""
        await self.floor.lull.wait()
        await self._handover.wait()

    async def aclose(self) -> None:
        self.floor.close()
        async with AsyncExitStack() as cleanup:
            if self._recording:
                cleanup.push_async_callback(self._recording.aclose)
            if self._cards:
                cleanup.callback(self._cards.close)
            closers = (self._handover.aclose, self.silence.aclose, self._sound.aclose, self._keypad.aclose)
            for close in (*closers, *(listener.aclose for listener in self.floor.listeners)):
                cleanup.push_async_callback(close)
            await asyncio.gather(*self._retiring)
            await self.floor.keep_last_words()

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
        if self._cards and any(each.person is person and each.utterance for each in self.floor.listeners):
            self._cards.in_turn(person.id)

    def _retire_leavers(self) -> None:
        for listener in list(self.floor.listeners):
            if listener not in self._present.values() and not listener.utterance:
                self.floor.listeners.remove(listener)
                self._retiring.add(task := asyncio.create_task(listener.aclose()))
                task.add_done_callback(self._retiring.discard)
