"""Says a caller's turns aloud, on a clean line or from a busy room over a phone, and times each answer."""

import asyncio
import zlib

import numpy as np

from bench.degrade import PHONE_RATE, Room, speech_power
from bench.kept_audio import piper
from bench.speakers import RATE, Speaker
from hostline.support.audio import read_audio, resample
from tests.spoken import Phone, now

BEFORE_SPEAKING_S = 0.4
UNANSWERED_AFTER_S = 8


class Voice:
    def __init__(self, voices, *, phone, noise):
        self.phone = phone
        self._voices = voices
        self._noise = read_audio(noise, PHONE_RATE) if noise else bytes(PHONE_RATE)

    async def connect(self, session, outcome):
        """Starts the call, and returns a function that says one turn and waits for the answer."""
        speaker = Speaker.of(self._voices, outcome.call.id)
        outcome.voice = speaker.voice
        if self.phone:
            sample = resample(await asyncio.to_thread(speaker.say, "A table for two."), RATE, PHONE_RATE)
            power = speech_power(np.frombuffer(sample, np.int16).astype(float))
            line = Phone(PHONE_RATE, Room(self._noise, power, zlib.crc32(outcome.call.id.encode())).over_the_phone)
        else:
            line = Phone(RATE)
        await session.start(line)
        await session.wait_until_quiet()

        async def say(text):
            pcm = resample(await asyncio.to_thread(speaker.say, text), RATE, line.sample_rate)
            await session.wait_until_quiet()
            await line.say(BEFORE_SPEAKING_S)
            line.played.clear()
            await line.say(pcm)
            ended_at = now()
            outcome.cut_off += bool(line.sound_times(line.began_saying_at + BEFORE_SPEAKING_S, ended_at))
            while session.status == "active" and now() < ended_at + UNANSWERED_AFTER_S:
                await asyncio.sleep(0.1)
                if heard_at := line.sound_times(ended_at):
                    outcome.waits_ms.append(round(1000 * (heard_at[0] - ended_at)))
                    break
            else:
                outcome.waits_ms += [1000 * UNANSWERED_AFTER_S] * (session.status == "active")
            while session.status == "active":
                seen = session.last_event_id
                await session.wait_until_quiet()
                await asyncio.sleep(BEFORE_SPEAKING_S)
                if seen == session.last_event_id:
                    break

        return say


def sound_alike(first, second):
    """A caller who hears a name read back cannot tell Stephen from Steven."""
    first, second = (np.concatenate(piper()._loaded().phonemize(name) or [[]]) for name in (first, second))
    return [sound for sound in first if sound not in "ˈˌ "] == [sound for sound in second if sound not in "ˈˌ "]
