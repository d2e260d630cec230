"""Makes a clean recording sound like a call from a busy room."""

import numpy as np

from hostline.support.audio import decode_mulaw, encode_mulaw, resample

PHONE_RATE = 8000
SIGNAL_TO_NOISE_DB = 15

_FRAME_SAMPLES = PHONE_RATE // 50
_PAUSE_BELOW_PEAK_DB = 25


def over_the_phone(pcm: bytes, rate: int, noise: bytes, seed: int) -> bytes:
    """Return 8 kHz PCM that has had noise added and been through mu-law.

    `pcm` and `noise` are both 16-bit mono at `rate`. The noise loops from a point that `seed` picks, 15 dB below
    the speech. Pauses do not count towards the speech's level, so padding a clip does not make the noise quieter.
    """
    voice, room = (np.frombuffer(resample(each, rate, PHONE_RATE), np.int16).astype(float) for each in (pcm, noise))
    if voice.any() and room.any():
        start = np.random.default_rng(seed).integers(len(room))
        gain = np.sqrt(speech_power(voice) / np.mean(room**2) / 10 ** (SIGNAL_TO_NOISE_DB / 10))
        voice += gain * np.resize(np.roll(room, -start), len(voice))
    return decode_mulaw(encode_mulaw(np.rint(voice).clip(-32768, 32767).astype(np.int16).tobytes()))


class Room:
    """The same for a whole call, in which the noise never stops. `noise` is at 8 kHz."""

    def __init__(self, noise: bytes, voice_power: float, seed: int) -> None:
        room = np.frombuffer(noise, np.int16).astype(float)
        self._noise = room * np.sqrt(voice_power / max(np.mean(room**2), 1) / 10 ** (SIGNAL_TO_NOISE_DB / 10))
        self._at = int(np.random.default_rng(seed).integers(len(room)))

    def over_the_phone(self, pcm: bytes) -> bytes:
        voice = np.frombuffer(pcm, np.int16)
        mixed = voice + self._noise.take(np.arange(self._at, self._at + len(voice)), mode="wrap")
        self._at = (self._at + len(voice)) % len(self._noise)
        return decode_mulaw(encode_mulaw(mixed.clip(-32768, 32767).astype(np.int16).tobytes()))


def speech_power(samples: np.ndarray) -> float:
    frames = np.pad(samples, (0, -len(samples) % _FRAME_SAMPLES)).reshape(-1, _FRAME_SAMPLES)
    power = np.mean(frames**2, axis=1)
    return float(power[power >= power.max() / 10 ** (_PAUSE_BELOW_PEAK_DB / 10)].mean())
