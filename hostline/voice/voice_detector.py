"""Tells a voice near the microphone from silence, clatter and the talk of a room."""

import asyncio
import logging
import math
from collections import deque
from contextlib import suppress

import numpy as np
from livekit import rtc
from livekit.agents.vad import VAD, VADEventType

from hostline.compat.silero import SAMPLE_RATE, WINDOW_SAMPLES, VadName, Window, speech_model

WINDOW_BYTES = 2 * WINDOW_SAMPLES
LIKELY = 0.35
# Silero hears distant talk as speech, so a voice must also stand out from the last few seconds.
BACKGROUND_WINDOWS = 150
BACKGROUND_PERCENTILE = 20
BACKGROUND_EVERY = 8
STARTS_ABOVE, LASTS_ABOVE = 2.5, 1.8
QUIETEST_RMS = 15
# Silero rests while nothing stands out. It has a memory, so it still gets the windows either side of a sound.
WINDOWS_BEFORE, WINDOWS_AFTER = 4, 12
logger = logging.getLogger(__name__)


class VoiceDetector:
    """A window takes Silero so little time that a thread would cost more."""

    def __init__(self, vad: VadName = "bundled") -> None:
        self._speech_chance = speech_model(vad)
        self._unread = bytearray()
        self._levels: deque[float] = deque(maxlen=BACKGROUND_WINDOWS)
        self._voiced = False
        self._windows = 0
        self._background = 0.0
        self._since_sound = 0
        self._skipped: deque[Window] = deque(maxlen=WINDOWS_BEFORE)

    def hears_voice(self, pcm: bytes, *, mid_speech: bool) -> bool:
        """Takes the next stretch of 16 kHz audio."""
        self._unread += pcm
        while len(self._unread) >= WINDOW_BYTES:
            window = np.frombuffer(self._unread[:WINDOW_BYTES], np.int16)
            del self._unread[:WINDOW_BYTES]
            samples = window.astype(np.float32)
            level = math.sqrt(samples @ samples / len(samples))
            self._note_level(level)
            above = LASTS_ABOVE if mid_speech or self._voiced else STARTS_ABOVE
            self._voiced = self._is_voice(window, stands_out=level >= above * self._background)
        return self._voiced

    def _is_voice(self, window: Window, *, stands_out: bool) -> bool:
        self._since_sound = 0 if stands_out else self._since_sound + 1
        if self._since_sound > WINDOWS_AFTER:
            self._skipped.append(window)
            return False
        while self._skipped:
            self._speech_chance(self._skipped.popleft())
        return self._speech_chance(window) >= LIKELY and stands_out

    def _note_level(self, level: float) -> None:
        self._levels.append(level)
        self._windows += 1
        if self._windows % BACKGROUND_EVERY == 1:
            self._background = max(QUIETEST_RMS, sorted(self._levels)[len(self._levels) * BACKGROUND_PERCENTILE // 100])


class PluginDetector:
    """An app's own VAD. It answers in its own time, so its latest verdict stands for the audio just given."""

    def __init__(self, vad: VAD) -> None:
        self._stream = vad.stream()
        self._voiced = False
        self._fallback = VoiceDetector()
        self._following = asyncio.create_task(self._follow())

    def hears_voice(self, pcm: bytes, *, mid_speech: bool) -> bool:
        with suppress(RuntimeError):  # The stream has ended.
            self._stream.push_frame(rtc.AudioFrame(pcm, SAMPLE_RATE, 1, len(pcm) // 2))
            return self._voiced
        return self._fallback.hears_voice(pcm, mid_speech=mid_speech)

    async def aclose(self) -> None:
        await self._stream.aclose()
        await self._following

    async def _follow(self) -> None:
        try:
            async for event in self._stream:
                if event.type is VADEventType.INFERENCE_DONE:
                    # Its start and end events come after pauses of their own, and turn taking adds those itself.
                    is_held = event.speaking and not event.raw_accumulated_silence
                    self._voiced = event.raw_accumulated_speech > 0 or is_held
                else:
                    self._voiced = event.type is VADEventType.START_OF_SPEECH
        except Exception:
            logger.exception("The app's VAD failed, so the bundled one takes over.")
