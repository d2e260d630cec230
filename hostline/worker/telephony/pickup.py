"""Tells a person from an answering machine by sound: a person says a few words and waits, a machine goes on."""

from typing import Literal

import numpy as np
from livekit import rtc

from hostline.compat.silero import VadName
from hostline.transports.intake import FRAME_S, FRAME_SAMPLES
from hostline.transports.room.audio import Microphone
from hostline.voice.voice_detector import VoiceDetector

SILENT_PICKUP_S = 2.5
LONGEST_HELLO_S = 3.5
AFTER_HELLO_S = 1.1
AFTER_RECORDING_S = 2.5
AFTER_BEEP_S = 0.3
LONGEST_RECORDING_S = 45
BEEP_S = 0.14
LOWEST_BEEP_HZ = 400
BEEP_PURITY = 0.98
QUIETEST_BEEP = 300
LONGEST_STAFF_HELLO_S = 6
LONGEST_SCREENING_S = 9
WINDOW = np.hanning(FRAME_SAMPLES)


class Pickup:
    """Takes the frames of an `Intake`, from the moment that a call is answered."""

    def __init__(self, vad: VadName = "bundled") -> None:
        self._detector = VoiceDetector(vad)
        self._now_s = self._last_sound_s = self._tone_s = 0.0
        self._first_sound_s: float | None = None
        self._pitch_hz: float | None = None
        self._beeped = False

    def hear(self, pcm: bytes) -> Literal["person", "machine"] | None:
        """None until it is the agent's turn to speak, which with a machine is once it is recording."""
        self._now_s += FRAME_S
        pitch_hz = _pure_tone_hz(pcm)
        self._tone_s = self._tone_s + FRAME_S if pitch_hz and pitch_hz == self._pitch_hz else 0
        self._pitch_hz = pitch_hz
        self._beeped |= self._tone_s >= BEEP_S
        if self._detector.hears_voice(pcm, mid_speech=self._first_sound_s is not None) or self._tone_s:
            self._first_sound_s, self._last_sound_s = self._first_sound_s or self._now_s, self._now_s
        if self._first_sound_s is None:
            return "person" if self._now_s >= SILENT_PICKUP_S else None
        quiet_s = self._now_s - self._last_sound_s
        if not self._beeped and self._last_sound_s - self._first_sound_s < LONGEST_HELLO_S:
            return "person" if quiet_s >= AFTER_HELLO_S else None
        is_recording = quiet_s >= (AFTER_BEEP_S if self._beeped else AFTER_RECORDING_S)
        return "machine" if is_recording or self._now_s >= LONGEST_RECORDING_S else None


class StaffPickup(Pickup):
    """For a transfer. Staff answer at more length than guests do, and no message is left, so it need not wait."""

    def hear(self, pcm: bytes) -> Literal["person", "machine"] | None:
        who = super().hear(pcm)
        talked_s = self._last_sound_s - (self._first_sound_s or 0)
        if self._beeped or talked_s >= LONGEST_STAFF_HELLO_S:
            return "machine"
        # A longer hello that no beep has followed was a person's.
        return "person" if who or self._now_s >= LONGEST_SCREENING_S else None


async def is_machine(room: rtc.Room, callee: rtc.RemoteParticipant, pickup: Pickup) -> bool:
    microphone = Microphone()

    def plug_in(*_: object) -> None:
        for publication in callee.track_publications.values():
            microphone.plug_in(publication)

    plug_in()
    room.on("track_subscribed", plug_in)
    try:
        while (who := pickup.hear(bytes((await microphone.intake.next_frame()).data))) is None:
            pass
        return who == "machine"
    finally:
        room.off("track_subscribed", plug_in)
        await microphone.aclose()
        await microphone.intake.aclose()


def _pure_tone_hz(pcm: bytes) -> float | None:
    samples = np.frombuffer(pcm, np.int16).astype(np.float32)
    power = np.abs(np.fft.rfft(samples * WINDOW)) ** 2
    peak = int(power.argmax())
    if samples.std() < QUIETEST_BEEP or peak / FRAME_S < LOWEST_BEEP_HZ:
        return None
    return peak / FRAME_S if power[peak - 2 : peak + 3].sum() >= BEEP_PURITY * power.sum() else None
