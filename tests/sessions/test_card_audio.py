"""Recorded calls in real speech, in which the caller gives a card."""

import numpy as np
import pytest
import soundfile

from hostline.support.audio import decode_mulaw, encode_mulaw
from hostline.voice.recording import COLUMNS_HZ, ROWS_HZ, has_keypad_tone
from tests.spoken import Phone, now, voiced
from tests.support import transcribe

pytestmark = [pytest.mark.long, pytest.mark.virtual_time]

RATE, QUIET = 16_000, 30
BEFORE, AFTER = "Do you have parking nearby?", "What is the address of the restaurant?"
GROUPS = ["Four five three nine.", "Seven six two five.", "Nine three seven five.", "Six seven three nine."]


def tone(key, rate):
    row, column = divmod("123A456B789C*0#D".index(key), 4)
    at = np.arange(round(0.07 * rate)) / rate
    pair = 4000 * np.sin(2 * np.pi * ROWS_HZ[row] * at) + 6000 * np.sin(2 * np.pi * COLUMNS_HZ[column] * at)
    return pair.astype(np.int16).tobytes()


class RecordedCall(Phone):
    async def begin(self, manager):
        await self.dial(manager, record=True, silence_s=0)
        self._began_at, self._path = now(), manager.runtime.recording_path(self.session.id)
        await self.answered()
        return self

    async def turn(self, *parts, wait=True):
        """Returns its span in the recording."""
        start = now()
        await self.say(*parts)
        span = slice(round((start - self._began_at) * RATE), round((now() + 0.2 - self._began_at) * RATE))
        if wait:
            await self.answered()
        return span

    async def sides(self):
        await self.session.stop()
        return soundfile.read(self._path, dtype="int16")[0].T.copy()


def loudest(samples):
    return np.abs(samples.astype(np.int32)).max(initial=0)


@pytest.mark.parametrize(
    "turns",
    [
        ["My card number is " + " ".join(GROUPS).replace(".", ",")],
        [f"My card number is {GROUPS[0]}", *GROUPS[1:3]],
        GROUPS,
        ["I'll give you the security code.", "Seven three five."],
    ],
    ids=["at once", "announced", "unannounced", "code"],
)
async def test_the_turns_with_a_card_are_silent_and_the_rest_is_kept(manager, turns):
    call = await RecordedCall().begin(manager)
    before, *spans, after = [await call.turn(words) for words in (BEFORE, *turns, AFTER)]
    caller, agent = await call.sides()
    with_digits = [span for span, words in zip(spans, turns, strict=True) if "give you" not in words]
    assert all(loudest(caller[span]) < QUIET for span in with_digits), call.said("user")
    assert "parking" in transcribe(caller[before].tobytes()) and "address" in transcribe(caller[after].tobytes())
    assert loudest(agent[spans[-1].stop : after.start]) > 1000


async def test_a_phone_number_is_kept(manager):
    call = await RecordedCall().begin(manager)
    span = await call.turn("My phone number is four one five, five five five, zero one three two.")
    assert loudest((await call.sides())[0][span]) > 1000


async def test_a_card_cut_off_by_the_end_of_the_call_is_silent(manager):
    call = await RecordedCall().begin(manager)
    span = await call.turn(f"My card number is {GROUPS[0]}", wait=False)
    caller, _ = await call.sides()
    assert len(caller[span]) > RATE and loudest(caller[span]) < QUIET


async def test_keypad_tones_are_silent_though_no_key_was_reported(manager):
    call = await RecordedCall(8000, lambda pcm: decode_mulaw(encode_mulaw(pcm))).begin(manager)
    keyed = await call.turn(b"".join(tone(key, 8000) + bytes(1234) for key in "4539762593750018#"))
    after = await call.turn(AFTER)
    caller, _ = await call.sides()
    assert loudest(caller[keyed]) < QUIET and loudest(caller[after]) > 1000


async def test_the_scrap_of_tone_around_a_reported_key_is_silent(manager):
    call = await RecordedCall().begin(manager)
    span = await call.turn(tone("4", RATE)[:160], 0.1, wait=False)
    call.session.press_key("4")
    await call.answered()
    assert loudest((await call.sides())[0][span]) < QUIET


async def test_speech_is_not_taken_for_tones():
    samples = np.frombuffer(voiced(f"{BEFORE} {AFTER}"), np.int16)
    assert not any(has_keypad_tone(samples[at : at + 320], RATE) for at in range(0, len(samples), 320))
