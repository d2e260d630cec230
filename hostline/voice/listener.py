"""Follows one person's audio, all the time or while they hold a button, and keeps their utterance up to date."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from livekit import rtc
from livekit.agents.utils import aio
from livekit.agents.vad import VAD

from hostline.compat.silero import VadName
from hostline.providers.failover.stt import Transcriber
from hostline.transports.base import Person
from hostline.transports.intake import Intake
from hostline.voice.utterance import Moment, Utterance
from hostline.voice.voice_detector import PluginDetector, VoiceDetector

ONSET_S = 0.06
PAUSE_S = 0.2
NOISE_CHECK_S = 5
LATE_WITHIN_S = 2


@dataclass(frozen=True)
class Hooks:
    transcriber: Callable[[Callable[[], None]], Transcriber]
    moment: Callable[[], Moment]
    on_change: Callable[[], None]
    on_words: Callable[["Listener"], None]
    on_audio: Callable[[Person, rtc.AudioFrame], None]


class Listener:
    """Its clock is the audio itself, so a busy machine cannot turn a breath into the end of a turn."""

    def __init__(self, person: Person, intake: Intake, hooks: Hooks, vad: VadName | VAD = "bundled") -> None:
        self.person = person
        self.utterance: Utterance | None = None
        self.transcriber = hooks.transcriber(self._on_words)
        self._intake = intake
        self._hooks = hooks
        self._detector = PluginDetector(vad) if isinstance(vad, VAD) else VoiceDetector(vad)
        self._onset_s = 0.0
        self._since_turn_s = float("inf")
        self._noisy = False
        self._checking: asyncio.Task[None] | None = None
        self._following = asyncio.create_task(self._follow())

    def close_utterance(self, *, taken: bool) -> None:
        if utterance := self.utterance:
            self._noisy = utterance.noise
            self._since_turn_s = utterance.quiet_s if taken else self._since_turn_s
        if self._checking:
            self._checking.cancel()
        self.utterance = self._checking = None
        self.transcriber.clear()

    async def aclose(self) -> None:
        await aio.cancel_and_wait(self._following, *filter(None, [self._checking]))
        if isinstance(self._detector, PluginDetector):
            await self._detector.aclose()
        await self._intake.aclose()
        await self.transcriber.aclose()

    async def _follow(self) -> None:
        while True:
            frame = await self._intake.next_frame()
            self._since_turn_s += frame.duration
            self._hear(frame)
            if self.utterance:
                self.utterance.age_s += frame.duration
                self.utterance.transcribed = self.transcriber.caught_up
                self._hooks.on_change()

    def _hear(self, frame: rtc.AudioFrame) -> None:
        utterance = self.utterance
        self._hooks.on_audio(self.person, frame)
        voiced = self._detector.hears_voice(bytes(frame.data), mid_speech=bool(utterance and utterance.speaking))
        if utterance and utterance.cut_short:
            frame, voiced = silenced(frame), False
        self._onset_s = self._onset_s + frame.duration if voiced else 0
        voiced &= bool(utterance and utterance.speaking) or self._onset_s >= ONSET_S
        self.transcriber.push(frame, voiced=voiced)
        if voiced:
            self._on_voice(frame.duration)
        elif utterance:
            utterance.quiet_s += frame.duration
            if utterance.quiet_s >= PAUSE_S:
                utterance.speaking = False
                self.transcriber.catch_up()
        else:
            self._noisy = False

    def _on_voice(self, duration_s: float) -> None:
        utterance = self.utterance or self._begin()
        utterance.voiced_s += duration_s if utterance.speaking and utterance.voiced_s else self._onset_s
        utterance.speaking, utterance.quiet_s, utterance.ended_at = True, 0, time.time()
        # Music or a crowd never pauses, so the only way to tell is to transcribe it.
        if not utterance.words and utterance.age_s >= NOISE_CHECK_S and self._checking is None:
            self._checking = asyncio.create_task(self._check_for_noise(utterance))

    async def _check_for_noise(self, utterance: Utterance) -> None:
        if not await self.transcriber.holds_words() and utterance is self.utterance and not utterance.words:
            utterance.noise = True

    def _begin(self) -> Utterance:
        moment = self._hooks.moment()
        late = moment.busy and self._since_turn_s < LATE_WITHIN_S
        self.utterance = Utterance(moment, doubted=self._noisy, late=late)
        return self.utterance

    def _on_words(self) -> None:
        if self.utterance is None and self.transcriber.words:
            self._begin().speaking = False  # Too soft for voice detection, but not for the transcriber.
        if utterance := self.utterance:
            utterance.words, utterance.transcribed = self.transcriber.words, self.transcriber.caught_up
            utterance.transcribed_at = time.time()
            self._hooks.on_words(self)
            self._hooks.on_change()


def silenced(frame: rtc.AudioFrame) -> rtc.AudioFrame:
    return rtc.AudioFrame.create(frame.sample_rate, frame.num_channels, frame.samples_per_channel)


# People let go as the last word ends, and in a room the release can overtake the audio.
RELEASE_TAIL_S = 0.25
DEAD_MICROPHONE_PEAK = 50


class PushToTalk(Listener):
    _pressed = False

    def press(self) -> None:
        utterance = self.utterance or self._begin()
        self._pressed = utterance.speaking = utterance.deliberate = True
        utterance.quiet_s, utterance.late = 0, False

    def release(self) -> None:
        if self.utterance and self._pressed:
            self.utterance.ended_at = time.time()
        self._pressed = False

    def close_utterance(self, *, taken: bool) -> None:
        self._pressed = False
        super().close_utterance(taken=taken)

    def _hear(self, frame: rtc.AudioFrame) -> None:
        utterance = self.utterance
        if utterance and (utterance.cut_short or not self._pressed):
            utterance.quiet_s += frame.duration
            utterance.speaking = utterance.quiet_s < RELEASE_TAIL_S
        if utterance and utterance.speaking:
            self._hooks.on_audio(self.person, frame)
            self.transcriber.push(frame, voiced=bool(np.ptp(np.asarray(frame.data, np.int32)) > DEAD_MICROPHONE_PEAK))
        else:
            self.transcriber.push(silenced(frame), voiced=False)
            self.transcriber.catch_up()

    def _on_words(self) -> None:
        if self.utterance:
            super()._on_words()
        else:
            self.transcriber.clear()  # The words of a press that was cancelled.
