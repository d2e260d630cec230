"""Transcribes one person, with failover. Audio is kept until it is transcribed, so nobody need repeat it."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from livekit import rtc
from livekit.agents import NOT_GIVEN, APIConnectionError, NotGivenOr, stt, utils

from hostline.compat.plugins import lend_http
from hostline.conversation import stock_lines
from hostline.providers.cost import Usage
from hostline.providers.failover.backoff import is_transient
from hostline.providers.failover.supervisor import ONE_TRY, Provider, Supervisor
from hostline.providers.failover.untranscribed import Clip, Result, results
from hostline.providers.languages import language_to_hear, listen_in

Ear = Provider[stt.STT[Any]]
Passage = tuple[str | None, str]
# Of the caller's patience, counted from the pause.
STREAMING_SHARE = 0.3
LAST_RESORT_SHARE = 0.6
NUDGE_AFTER_S = 0.2
# Voice detection lets go of a word a little later than a provider does.
LEEWAY_S = 0.1
SHORTEST_WORD_S = 0.15
SURELY_SPEECH_S = 0.4
LONGEST_REREAD_S = 15
LAST_RESORT_ATTEMPTS = 3
RECONNECT_PAUSE_S = 0.2
METER_EVERY_S = 5
DOUBTFUL_BELOW = 0.55


class Transcriber:
    """Streaming providers and those that take whole clips look alike through it. `on_change` follows the words."""

    def __init__(self, ears: Sequence[Ear], supervisor: Supervisor, on_change: Callable[[], None]) -> None:
        self._ears = supervisor.usable(ears)
        self._supervisor = supervisor
        self._on_change = on_change
        self._progress = asyncio.Event()
        self._clip = Clip()
        self._whole = Clip()
        """All of the utterance, for a model that listens."""
        self._finals: list[Passage] = []
        self._draft = ""
        self._interim: Result | None = None
        """The present stream's, since its last final."""
        self._owed = asyncio.Event()
        """Set from a pause until its words are known."""
        self._stream: stt.RecognizeStream | None = None
        self._unbilled_s = 0.0
        self._failures = 0
        self._language = supervisor.call.language
        self._language_changed = asyncio.Event()
        self.caught_up = True
        """Whether `words` covers all that has been said."""
        self.is_doubtful = False
        """The words were read from a whole clip, with so little confidence that they may have been made of noise."""
        self._listening = asyncio.create_task(self._listen())

    @property
    def passages(self) -> list[Passage]:
        """The words since `clear`, each stretch with its speaker's label if the provider gives one."""
        finals = self._finals
        return [*finals, (finals[-1][0] if finals else None, self._draft)] if self._draft else finals

    @property
    def words(self) -> str:
        return " ".join(text for _, text in self.passages)

    def push(self, frame: rtc.AudioFrame, *, voiced: bool) -> None:
        if self._language is not self._supervisor.call.language:
            self._language = self._supervisor.call.language
            self._language_changed.set()
        self._clip.add(frame, voiced=voiced)
        if self._supervisor.on_utterance:
            # Once there are words, more may follow that are too soft for voice detection.
            self._whole.add(frame, voiced=voiced or bool(self._finals or self._draft))
        if voiced:
            self.caught_up = False
            self._owed.clear()
        self._send(frame)

    def catch_up(self) -> None:
        """Asks for the words so far, as at a pause."""
        if not self.caught_up:
            self._owed.set()

    async def finish(self) -> None:
        """Waits for the words of all that has been said."""
        while not self.caught_up and not self._listening.done():
            self._progress.clear()
            self.catch_up()
            await self._progress.wait()

    async def holds_words(self) -> bool:
        """For a sound that has not paused. A streaming provider would have sent a draft by now, unless it has hung."""
        if reader := next((ear for ear in self._ears if not ear.plugin.capabilities.streaming), None):
            with suppress(Exception):
                return await self._recognise(reader) is not None
        return True

    def clear(self) -> None:
        if self.words and self._whole.voiced_s >= SHORTEST_WORD_S:
            for hear in self._supervisor.on_utterance:
                hear(self.words, self._whole.frames())
        self._whole.clear()
        self._finals, self._draft, self.is_doubtful = [], "", False
        self._settle()

    async def aclose(self) -> None:
        await utils.aio.cancel_and_wait(self._listening)

    async def _listen(self) -> None:
        while self._ears:
            ear = self._ears[0]
            try:
                await (self._follow_stream(ear) if ear.plugin.capabilities.streaming else self._read_clips(ear))
            except Exception as error:  # A malformed answer can make a plugin raise anything.
                self._supervisor.failed(ear.choice, error)
                self._failures += 1
                if len(self._ears) > 1 or self._failures >= LAST_RESORT_ATTEMPTS or not is_transient(error):
                    del self._ears[0]
                    self._failures = 0
                else:
                    await asyncio.sleep(RECONNECT_PAUSE_S)
        self._supervisor.call.give_up()
        self._supervisor.call.announce(stock_lines.CANNOT_GO_ON)

    async def _read_clips(self, ear: Ear) -> None:
        """The whole turn is read again at each pause, since half a sentence is easily misheard."""
        self._draft, drafted = "", 0  # Another provider's, for audio that is about to be read.
        while await self._owed.wait():
            version, length = self._clip.version, len(self._clip)
            heard = await self._recognise(ear)
            self._succeeded(ear)
            if not self._clip.continues(version):
                continue
            if self._draft and (heard is None or self._clip.duration_s > LONGEST_REREAD_S):
                # Too much to read as one, so the words so far stand, and the rest is read apart.
                self._finals.append((None, self._draft))
                self._clip.forget(drafted)
                self._draft = ""
                continue
            self._draft, drafted = heard.text.strip() if heard else "", length
            self.is_doubtful = heard is not None and 0 < heard.confidence < DOUBTFUL_BELOW  # 0 is "not given".
            if self._clip.version == version:
                self.caught_up = True
                self._owed.clear()
            self._changed()

    async def _follow_stream(self, ear: Ear) -> None:
        """Returns when the language changes, to be begun again in the new one."""
        self._language_changed.clear()
        with lend_http(self._supervisor.call.http):
            stream = self._stream = ear.plugin.stream(language=self._tuned(ear), conn_options=ONE_TRY)
        for frame in self._clip.replay():
            self._send(frame)
        works = (self._relay(ear, stream), self._watch(stream), self._language_changed.wait())
        tasks = [asyncio.create_task(work) for work in works]
        try:
            [ended, *_], _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            if ended is not tasks[-1]:
                raise ended.exception() or APIConnectionError("the stream ended")
        finally:
            self._charge()
            self._stream = self._interim = None
            await utils.aio.cancel_and_wait(*tasks)
            await stream.aclose()

    async def _relay(self, ear: Ear, stream: stt.RecognizeStream) -> None:
        async for result in results(ear.choice.provider, stream):
            if result.final:
                self._take_final(ear, result)
            else:
                self._draft, self._interim = result.text, result
                self.caught_up &= not self._draft
                self._changed()

    def _take_final(self, ear: Ear, final: Result) -> None:
        """A final may come in mid-speech, or after the speaker has gone on. One with no words is an answer too."""
        if self.caught_up and not final.text:
            return
        self._succeeded(ear)
        if final.text:
            self._finals.append((final.speaker, final.text))
        reach_s = final.reach_s + LEEWAY_S
        # The interim may have held words that were too soft for voice detection.
        drafted_s = (self._interim and self._interim.words_end_s) or 0
        self._draft, self._interim = "", None
        if self._clip.voiced_after(reach_s) or drafted_s > reach_s:
            self._clip.forget_until(final.reach_s)
        else:
            self._settle()
        self._changed()

    async def _watch(self, stream: stt.RecognizeStream) -> None:
        """A hung transcriber and one that rightly ignores a cough are both silent. A second opinion tells which."""
        last = len(self._ears) == 1
        patience_s = self._supervisor.settings.patience_s * (LAST_RESORT_SHARE if last else STREAMING_SHARE)
        while await self._owed.wait():
            version = self._clip.version
            if not await self._still_owed_after(NUDGE_AFTER_S, version):
                continue
            # In noise, a provider may not notice the pause by itself. A flush would close AssemblyAI's socket.
            getattr(stream, "force_endpoint", stream.flush)()
            if not await self._still_owed_after(patience_s - NUDGE_AFTER_S, version):
                continue
            voiced_s, conclusive, opinion = self._clip.voiced_s, False, None
            if voiced_s >= SHORTEST_WORD_S:
                conclusive, opinion = await self._second_opinion()
            if not await self._still_owed_after(0, version) or self._clip.voiced_s != voiced_s:
                continue
            lost = not conclusive and self._words_are_missing()
            self._supervisor.running_late = opinion is not None
            if lost:
                self._finals, self._draft = [], ""  # "Yes" must not be acted on without its "but".
                if not last or self._failures + 1 < LAST_RESORT_ATTEMPTS:
                    self._supervisor.call.announce(stock_lines.MISSED_THAT)
            self._take(opinion)
            if opinion or lost:
                raise TimeoutError

    def _words_are_missing(self) -> bool:
        unread_s = self._clip.voiced_after(self._interim.reach_s if self._interim else 0)
        return unread_s >= (SHORTEST_WORD_S if self.words else SURELY_SPEECH_S)

    async def _still_owed_after(self, delay_s: float, version: tuple[int, int]) -> bool:
        await asyncio.sleep(delay_s)
        return self._owed.is_set() and self._clip.version == version

    async def _second_opinion(self) -> tuple[bool, stt.SpeechData | None]:
        if other := next((ear for ear in self._ears[1:] if ear.plugin.capabilities.offline_recognize), None):
            try:
                return True, await self._recognise(other)
            except Exception as error:
                self._supervisor.failed(other.choice, error)
        return False, None

    async def _recognise(self, ear: Ear) -> stt.SpeechData | None:
        frames, seconds = self._clip.frames(), self._clip.duration_s
        try:
            async with asyncio.timeout(None if ear.choice.local else self._supervisor.settings.patience_s):
                with lend_http(self._supervisor.call.http):
                    result = await ear.plugin.recognize(frames, language=self._tuned(ear), conn_options=ONE_TRY)
        finally:
            # If a plugin swallowed the hang-up's cancellation, listening would go on and the call would never end.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError
        self._supervisor.charge(ear.choice, ear.plugin.model, Usage(audio_seconds=seconds))
        return next((heard for heard in result.alternatives if heard.text.strip()), None)

    def _tuned(self, ear: Ear) -> NotGivenOr[str]:
        """The language to ask for, once the call has left the one that the plugins were made for."""
        if self._language is self._supervisor.first_language:
            return NOT_GIVEN
        tag = language_to_hear(ear.choice.provider, self._language, self._supervisor.settings)
        listen_in(ear.choice.provider, ear.plugin, tag)
        return tag

    def _succeeded(self, ear: Ear) -> None:
        self._failures = 0
        self._supervisor.health.succeeded(ear.choice)

    def _take(self, heard: stt.SpeechData | None) -> None:
        if heard and heard.text.strip():
            self._finals.append((heard.speaker_id, heard.text.strip()))
            self._draft = ""
        self._settle()
        self._changed()

    def _changed(self) -> None:
        self._progress.set()
        self._on_change()

    def _settle(self) -> None:
        self._clip.clear()
        self._interim = None
        self._owed.clear()
        self.caught_up = True

    def _send(self, frame: rtc.AudioFrame) -> None:
        if self._stream is None:
            return
        try:
            self._stream.push_frame(frame)
        except RuntimeError:  # It has just failed, and its successor is given the frame.
            return
        self._unbilled_s += frame.duration
        if self._unbilled_s >= METER_EVERY_S:
            self._charge()

    def _charge(self) -> None:
        ear, seconds, self._unbilled_s = self._ears[0], self._unbilled_s, 0
        if seconds:
            self._supervisor.charge(ear.choice, ear.plugin.model, Usage(audio_seconds=seconds))
