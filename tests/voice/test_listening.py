"""Whole calls on real audio and the local models. Times are the virtual clock's, so they are exact."""

import asyncio

import numpy as np
import pytest

from hostline.providers.local.piper import PiperModel
from hostline.support.audio import decode_mulaw, encode_mulaw
from tests.spoken import Phone, cough, hum, now, voiced
from tests.support import EVERY_DETAIL, booked

pytestmark = [pytest.mark.long, pytest.mark.virtual_time]

ALL_BUT_THE_PHONE = "A table for four on Friday at seven thirty, my name is Maria Lopez"
ALL_BUT_THE_NAME = "A table for four on Friday at seven thirty"


def telephone():
    return Phone(8000, lambda pcm: decode_mulaw(encode_mulaw(pcm)))


def state(phone, part="reservation"):
    return phone.session.record.state[part]


@pytest.mark.parametrize("rate", [8000, 16_000])
async def test_a_phone_number_in_three_groups_is_one_turn_and_is_not_talked_over(manager, rate):
    phone = await Phone(rate).reach(manager, ALL_BUT_THE_PHONE)
    await phone.answered()
    began = now()
    await phone.say("Two one two.", 1.2, "Eight six seven.", 1.2, "Five three one nine.")
    assert not phone.sound_times(began)
    await phone.answered()
    assert len(phone.said("user")) == 2 and state(phone, "caller")["phone"] == "+12128675319"


@pytest.mark.parametrize(("word", "rows"), [("Yes.", 1), ("No.", 0)])
async def test_a_very_short_answer_on_a_phone_line_is_acted_on_once(manager, word, rows):
    phone = await telephone().reach(manager, EVERY_DETAIL)
    await phone.answered()
    await phone.say(squeezed(voiced(word, 8000), 0.2, 8000))
    await phone.answered()
    assert len(phone.said("user")) == 2 and len(booked(manager)) == rows
    assert ("confirmation code" if rows else "change") in phone.said("agent")[-1]


def squeezed(pcm, seconds, rate):
    """Shortens a word and keeps its pitch, by overlapping its slices more closely."""
    samples, size = np.frombuffer(pcm, np.int16).astype(float), rate // 40
    out = np.zeros(round(seconds * rate))
    last = 0
    for at in range(0, len(out) - size + 1, size // 2):
        ideal = at * (len(samples) - size) // (len(out) - size)
        follow = samples[last + size // 2 :][:size]
        near = range(max(0, ideal - size // 4), min(len(samples) - size, ideal + size // 4) + 1)
        last = max(near, key=lambda start: samples[start : start + len(follow)] @ follow) if at else 0
        out[at : at + size] += samples[last : last + size] * np.hanning(size)
    return out.astype(np.int16).tobytes()


@pytest.mark.parametrize("sound", [hum(), cough(), "Uh-huh.", "Yeah.", "Okay.", "Yes."], ids=lambda s: str(s)[:8])
async def test_a_backchannel_in_the_read_back_neither_stops_it_nor_agrees_to_it(manager, sound):
    phone = await Phone().reach(manager, EVERY_DETAIL)
    await phone.say(1.5, sound)
    await phone.answered()
    read_back = phone.session.transcript[-1]
    assert read_back.text.endswith("?") and not read_back.interrupted and "Shall I" in phone.heard(now() - 8)
    assert phone.said("user") == [EVERY_DETAIL] and not booked(manager)
    assert phone.session.metrics.interruption_count == 0
    await phone.say("Yes please.")
    await phone.answered()
    assert len(booked(manager)) == 1


async def test_no_wait_in_the_read_back_stops_the_agent_at_once(manager):
    phone = await Phone().reach(manager, EVERY_DETAIL)
    await phone.say(1.5)
    began = now()
    await phone.say("No, wait.")
    assert not phone.sound_times(began + 0.3)
    await phone.answered()
    cut = next(turn for turn in phone.session.transcript if turn.interrupted)
    assert cut.text and "Lopez" not in cut.text
    assert "wait" in phone.said("user")[-1].lower() and not booked(manager)


@pytest.mark.parametrize("mode", ["immediate", "after_sentence", "disabled"])
async def test_consent_that_comes_before_the_details_have_been_heard_books_nothing(manager, mode):
    phone = await Phone().reach(manager, EVERY_DETAIL, interruption_mode=mode)
    await phone.say(1.0, "Yes, go ahead and book it.")
    await phone.answered()
    assert not booked(manager) and phone.session.record.awaiting == "confirmation"
    await phone.say("Yes please.")
    await phone.answered()
    assert len(booked(manager)) == 1


async def test_a_caller_who_starts_one_second_into_the_greeting_loses_no_word(manager):
    phone = await Phone().dial(manager)
    await phone.say(1.0)
    began = now()
    await phone.say("Tomorrow at seven thirty, a table for four people.")
    assert phone.sound_times(0, began) and not phone.sound_times(began + 0.4)
    await phone.answered()
    assert phone.session.transcript[0].interrupted
    assert state(phone) == {"date": "2027-03-02", "time": "19:30", "party_size": 4, "code": None}


@pytest.mark.parametrize("pause_s", [0.8, 1.3, 1.8])
async def test_a_late_surname_completes_the_name_and_is_answered_aloud(manager, pause_s):
    phone = await Phone().reach(manager, ALL_BUT_THE_NAME)
    await phone.answered()
    await phone.say("My name is David.", pause_s, "Johnson.")
    finished = now()
    await phone.answered()
    assert state(phone, "caller")["name"] == "David Johnson"
    assert "number" in phone.heard(finished)


async def test_a_list_that_is_cut_is_stored_as_played_and_does_not_start_again(manager):
    phone = await Phone().reach(manager, "What pizzas do you have?")
    began = phone.sound_times()[-1]
    await phone.say(3.0)
    cut_at = now()
    await phone.say("What is your address?")
    await phone.answered()
    cut = next(turn for turn in phone.session.transcript if turn.interrupted)
    whole = phone.session.transcript[1].tool_calls[0].result
    assert cut.text in whole and len(cut.text) < whole.index("?")
    spoken_s = len(await asyncio.to_thread(PiperModel().synthesize, cut.text)) / 2 / PiperModel().sample_rate
    assert abs(spoken_s - (cut_at - began)) < 0.7
    assert "pizza" not in phone.heard(cut_at + 0.5).lower() and "Street" in phone.said("agent")[-1]


async def test_a_trailing_and_um_keeps_the_turn_open(manager):
    phone = await Phone().reach(manager)
    await phone.say("I'd like to book a table for four people and, um,", 1.3, "tomorrow at seven thirty.")
    await phone.answered()
    assert len(phone.said("user")) == 1 and state(phone)["time"] == "19:30"


async def test_an_expected_answer_ends_the_turn_sooner_than_a_fixed_pause_would(open_manager):
    gaps = []
    for adaptive in (True, False):
        phone = await Phone().reach(await open_manager(adaptive_turns=adaptive), "A table on Friday at seven thirty")
        await phone.answered()
        await phone.say("Four people.")
        finished = now()
        await phone.answered()
        gaps.append(phone.sound_times(finished)[0] - finished)
    assert gaps[0] < 0.4 < gaps[1] < 0.8


async def test_words_that_were_being_said_at_the_hang_up_are_kept_and_not_acted_on(manager):
    phone = await Phone().reach(manager, EVERY_DETAIL)
    await phone.answered()
    await phone.say("That is right.")
    await phone.session.stop("caller_hung_up")
    await asyncio.sleep(1)
    assert "right" in phone.said("user")[-1] and not booked(manager)
