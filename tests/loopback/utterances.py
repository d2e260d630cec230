"""What the transcription servers share: finding utterances by their energy, and answering each in turn."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from aiohttp import WSMsgType, web

from tests.loopback.faults import GARBAGE, HALFWAY, UNANSWERED, Fault, Outage
from tests.loopback.server import Server, drop, finish, now, share

WINDOW_S = 0.01
VOICED_RMS = 200
# Soft first sounds fall under the threshold, and a real transcriber needs them.
MARGIN_S = 0.2
CONFIDENCE = 0.99


@dataclass
class Utterance:
    start: float
    end: float
    pcm: bytearray = field(default_factory=bytearray)
    speaker: int | None = 0
    words: list[str] | None = None
    """None until it has been transcribed."""

    def timed(self, count, end):
        """The first `count` words as (word, start, end), spread evenly up to `end`."""
        step = (end - self.start) / max(count, 1)
        return [
            (word, self.start + at * step, self.start + (at + 1) * step) for at, word in enumerate(self.words[:count])
        ]


class UtteranceFinder:
    def __init__(self, sample_rate, quiet_s):
        self.position = 0.0
        self._sample_rate = sample_rate
        self._quiet_s = quiet_s
        self._unread = bytearray()
        self._lead_in = bytearray()
        self._current = None

    def push(self, pcm):
        """Yields ("start", utterance), then ("voice", utterance) as it grows, and ("end", utterance) after quiet."""
        self._unread += pcm
        size = self._bytes(WINDOW_S)
        while len(self._unread) >= size:
            window = bytes(self._unread[:size])
            del self._unread[:size]
            start, self.position = self.position, self.position + size / 2 / self._sample_rate
            voiced = np.sqrt(np.mean(np.frombuffer(window, "<i2").astype(float) ** 2)) >= VOICED_RMS
            if voiced and not self._current:
                self._current = Utterance(start, start, self._lead_in)
                self._lead_in = bytearray()
                yield "start", self._current
            if not self._current:
                self._lead_in = (self._lead_in + window)[-self._bytes(MARGIN_S) :]
                continue
            self._current.pcm += window
            if voiced:
                self._current.end = self.position
                yield "voice", self._current
            elif self.position - self._current.end >= self._quiet_s - 1e-6:
                yield "end", self.flush()

    def flush(self):
        utterance, self._current = self._current, None
        return utterance

    @property
    def mid_utterance(self):
        return self._current is not None

    def _bytes(self, seconds):
        return 2 * round(seconds * self._sample_rate)


class Transcriber(Server):
    """An utterance ends after `quiet_s` of quiet audio. Its final waits for `final_delay_s` if longer.

    `transcribe(pcm, sample_rate)` is called once an utterance, and returns text or (speaker number, text).
    With `words_per_s`, interim results gain words at that pace while the voice lasts, so `transcribe` is called
    when the first word is due, with the audio so far. The last one has every word, and comes after `quiet_s`.
    """

    def __init__(self, transcribe, final_delay_s=0.25, quiet_s=None, words_per_s=None):
        super().__init__()
        self.transcribe = transcribe
        self.final_delay_s = final_delay_s
        self.quiet_s = final_delay_s if quiet_s is None else quiet_s
        self.words_per_s = words_per_s
        self.can_be_hurried = True


class Stream:
    """One socket. A subclass gives the vendor's messages."""

    def __init__(self, server, request, rate, interims):
        self.server = server
        self.rate = rate
        self.finder = UtteranceFinder(rate, server.quiet_s)
        self.socket = web.WebSocketResponse(timeout=1)
        self._request = request
        self._interims = interims
        self._outage = Outage()
        self._words_due = 0
        self._closure = None
        # Answers go out in order, without holding up the audio behind a slow transcriber.
        self._answers = asyncio.Queue()
        self._forced = asyncio.Event()

    def control(self, text):
        raise NotImplementedError

    def speech_started(self, utterance):
        raise NotImplementedError

    def interim(self, utterance, words):
        raise NotImplementedError

    def final(self, utterance, words, forced):
        raise NotImplementedError

    async def refuse(self, outage):
        raise NotImplementedError

    async def run(self):
        await self.socket.prepare(self._request)
        tasks = [asyncio.create_task(work) for work in (self._read(), self._send_answers())]
        try:
            [ended, *_], _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            ended.result()
        finally:
            await finish(*tasks)
        # While a read is waiting, aiohttp closes without the handshake, and the client may not learn the code.
        if self._closure:
            await self.socket.close(**self._closure)
        return self.socket

    def hear(self, pcm):
        server = self.server
        server.lease["audio_seconds"] += len(pcm) / 2 / self.rate
        for event, utterance in self.finder.push(pcm):
            if event == "start":
                self._outage, self._words_due = server.schedule.for_work(), 0
                if self._outage.fault is not Fault.HANG and (started := self.speech_started(utterance)):
                    self.send(started)
            elif event == "end":
                due = now() + server.final_delay_s - server.quiet_s
                self.queue(self._answer, utterance, self._outage, due, self._forced)
            else:
                self.voice_goes_on(utterance)

    def voice_goes_on(self, utterance):
        count = int((utterance.end - utterance.start) * (self.server.words_per_s or 0))
        if self._interims and count > self._words_due:
            self._words_due = count
            self.queue(self._grow, utterance, self._outage, count, utterance.end)

    def last_draft(self, words, outage):
        """The words of the interim that follows the voice, if there is one."""
        return words if self.server.words_per_s else share(words, Fault.STALL)

    async def conclude(self, utterance, words, forced):
        await self.socket.send_json(self.final(utterance, words, forced))

    def force_final(self):
        """Answers all the audio so far at once, including an utterance whose final was being held back."""
        if self.server.can_be_hurried and (utterance := self.finder.flush()):
            self.queue(self._answer, utterance, self._outage, 0, self._forced)
        self._forced.set()
        self._forced = asyncio.Event()

    def send(self, message):
        self.queue(self.socket.send_json, message)

    def queue(self, action, *arguments):
        self._answers.put_nowait((action, arguments))

    async def close(self, code, reason=b""):
        self._closure = {"code": code, "message": reason}

    async def _read(self):
        async for message in self.socket:
            if message.type is WSMsgType.BINARY:
                self.hear(message.data)
            elif message.type is WSMsgType.TEXT:
                self.control(message.data)

    async def _send_answers(self):
        while not self._closure:
            action, arguments = await self._answers.get()
            await action(*arguments)

    async def _transcribe(self, utterance):
        if utterance.words is None:
            heard = await self.server.call(self.server.transcribe, bytes(utterance.pcm), self.rate)
            utterance.speaker, text = heard if isinstance(heard, tuple) else (0, heard)
            utterance.words = text.split()
        return utterance.words

    async def _grow(self, utterance, outage, count, end):
        if outage.status or outage.fault in UNANSWERED:
            return
        if count <= len(share(await self._transcribe(utterance), outage.fault)):
            await self.socket.send_json(self.interim(utterance, utterance.timed(count, end)))

    async def _answer(self, utterance, outage, due, forced):
        if outage.status:
            await self.refuse(outage)
        elif outage.fault is Fault.MALFORMED:
            await self.socket.send_str(GARBAGE)
        elif outage.fault is not Fault.HANG:
            words = utterance.timed(len(await self._transcribe(utterance)), utterance.end)
            if words and self._interims and (draft := self.last_draft(words, outage)):
                await self.socket.send_json(self.interim(utterance, draft))
            if outage.fault is Fault.DROP:
                await drop(self._request)
            if outage.fault not in HALFWAY:
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(due):
                        await (forced if self.server.can_be_hurried else asyncio.Event()).wait()
                await self.conclude(utterance, words, forced.is_set())
