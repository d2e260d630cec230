"""The speech that is still to be transcribed, and how far into it a transcriber's results reach."""

import math
from collections import deque
from collections.abc import AsyncIterator
from dataclasses import dataclass

from livekit import rtc
from livekit.agents import stt

from hostline.compat.plugins import report_every_final

LEAD_IN_S = 0.4
TAIL_S = 0.25
LONGEST_S = 90


@dataclass(slots=True)
class _Kept:
    frame: rtc.AudioFrame
    voiced: bool
    end_s: float


class Clip:
    """Its times count all the audio added, cut or not, so they match those of a stream that is sent the same."""

    def __init__(self) -> None:
        self._frames: deque[_Kept] = deque()
        self._lead_in: deque[_Kept] = deque()
        self._quiet_s = TAIL_S
        self._clears = self._voiced_frames = 0
        self.duration_s = self.voiced_s = self._now_s = 0.0

    def __len__(self) -> int:
        return len(self._frames)

    @property
    def version(self) -> tuple[int, int]:
        """Changes when there is more speech, or the clip is cleared."""
        return self._clears, self._voiced_frames

    def continues(self, version: tuple[int, int]) -> bool:
        return version[0] == self._clears

    def frames(self, *, padded: bool = False) -> list[rtc.AudioFrame]:
        """`padded` adds the quiet since, in which the next word may be beginning."""
        return [kept.frame for kept in (*self._frames, *(self._lead_in if padded else ()))]

    def replay(self) -> list[rtc.AudioFrame]:
        """The frames to open a new stream with. Times count from the first of them."""
        self._now_s = 0
        for kept in (*self._frames, *self._lead_in):
            kept.end_s = self._now_s = self._now_s + kept.frame.duration
        return self.frames(padded=True)

    def voiced_after(self, time_s: float) -> float:
        return sum(kept.frame.duration for kept in self._frames if kept.voiced and kept.end_s > time_s)

    def add(self, frame: rtc.AudioFrame, *, voiced: bool) -> None:
        self._now_s += frame.duration
        self._lead_in.append(_Kept(frame, voiced, self._now_s))
        self._quiet_s = 0 if voiced else self._quiet_s + frame.duration
        if voiced:
            self._voiced_frames += 1
            self.voiced_s += frame.duration
        if self._quiet_s < TAIL_S:
            self.duration_s += sum(kept.frame.duration for kept in self._lead_in)
            self._frames += self._lead_in
            self._lead_in.clear()
            while self.duration_s > LONGEST_S:
                self.forget(1)
        elif len(self._lead_in) * frame.duration > LEAD_IN_S:
            self._lead_in.popleft()

    def forget(self, frames: int) -> None:
        for _ in range(min(frames, len(self._frames))):
            kept = self._frames.popleft()
            self.duration_s -= kept.frame.duration
            self.voiced_s -= kept.frame.duration if kept.voiced else 0

    def forget_until(self, time_s: float) -> None:
        self.forget(sum(kept.end_s <= time_s for kept in self._frames))

    def clear(self) -> None:
        self._frames.clear()
        self._clears += 1
        self._quiet_s = TAIL_S
        self.duration_s = self.voiced_s = 0


# A provider gives a word's end less exactly than voice detection does, and waits out a pause before it answers.
AFTER_LAST_WORD_S = 0.2
KINDS = (stt.SpeechEventType.INTERIM_TRANSCRIPT, stt.SpeechEventType.FINAL_TRANSCRIPT)


@dataclass(frozen=True)
class Result:
    text: str
    speaker: str | None
    final: bool
    words_end_s: float | None
    """In seconds of the stream's audio. None if there are no words, or they are not timed."""
    reach_s: float
    """The audio up to here is accounted for."""


async def results(provider: str, stream: stt.RecognizeStream) -> AsyncIterator[Result]:
    if provider == "deepgram":
        report_every_final(stream)
    async for event in stream:
        if event.type in KINDS and event.alternatives:
            heard, final = event.alternatives[0], event.type == stt.SpeechEventType.FINAL_TRANSCRIPT
            words_end_s = heard.end_time if heard.words else None
            reach_s = math.inf if words_end_s is None else words_end_s + AFTER_LAST_WORD_S
            reach_s = (heard.metadata or {}).get("reach_s", reach_s)
            yield Result(heard.text.strip(), heard.speaker_id, final, words_end_s, reach_s)
