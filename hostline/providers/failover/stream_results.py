"""What a streaming transcriber has heard, and how far into its audio each result reaches."""

import math
from collections.abc import AsyncIterator
from dataclasses import dataclass

from livekit.agents import stt

from hostline.compat.plugins import report_every_final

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
