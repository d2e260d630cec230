"""A turn ends only when a streaming transcriber's finals cover the last of the voice."""

from contextlib import AsyncExitStack

import pytest

from hostline import App
from hostline.conversation import stock_lines
from tests.loopback import AssemblyAI, Deepgram, Fault, OpenAI, Say, in_order
from tests.spoken import Phone
from tests.vendors import settings_for

pytestmark = [pytest.mark.long, pytest.mark.virtual_time]

YES, CHANGE = "Yes that is right.", "But make it eight o'clock."


@pytest.fixture
async def call(open_manager):
    """Opens a call to an agent that says "Noted." to everything. Calls in one test share a manager."""
    async with OpenAI(lambda _: Say("Noted.")) as model, AsyncExitStack() as cleanup:
        managers = []

        async def call(ear, rate=16_000, **settings):
            if not managers:
                vendor = {type(ear).__name__.lower(): await cleanup.enter_async_context(ear)}
                managers.append(await open_manager(App(), **settings_for(**vendor, openai=model), **settings))
            phone = await Phone(rate).reach(managers[0], telephone=rate == 8000)
            cleanup.push_async_callback(phone.session.stop)
            return phone

        yield call


@pytest.mark.parametrize("rate", [16_000, 8000])
async def test_two_finals_for_one_breath_are_one_turn(call, rate):
    line = f"{YES} {CHANGE}"
    ear = Deepgram(lambda *_: line, final_delay_s=0.4, quiet_s=0.25)
    ear.can_be_hurried = False
    phone = await call(ear, rate)
    for _ in range(3):
        await phone.say("Yes that is right but make it eight")
        await phone.answered()
    assert phone.said("user") == [line] * 3 and phone.session.metrics.error_count == 0


@pytest.mark.parametrize("vendor", [Deepgram, AssemblyAI])
async def test_a_final_that_comes_after_the_caller_has_gone_on_does_not_end_the_turn(call, vendor):
    ear = vendor(in_order([YES, "At eight."]), final_delay_s=1.1, quiet_s=0.2)
    ear.can_be_hurried = False
    phone = await call(ear, stt=vendor.__name__.lower(), patience_s=5)
    await phone.say(YES, 0.3, "At eight.")
    await phone.answered()
    assert phone.said("user") == [f"{YES} At eight."]


async def test_a_long_sentence_keeps_the_words_on_both_sides_of_a_final(call):
    line = "We are coming in from the airport on Friday and would love a quiet table by the window if you have one."
    phone = await call(Deepgram(lambda *_: line))
    await phone.say(line)
    await phone.answered()
    assert phone.said("user") == [line]


async def test_an_empty_final_keeps_this_call_and_the_next_on_deepgram(call):
    ear = Deepgram(in_order(["", "Heard by Deepgram.", "Heard again."]))
    first = await call(ear)
    for _ in range(2):
        await first.say("What is your address?")
        await first.answered()
    second = await call(ear)
    await second.say("What is your address?")
    await second.answered()
    assert (first.said("user"), second.said("user")) == (["Heard by Deepgram."], ["Heard again."])
    assert first.session.metrics.error_count == 0


async def test_empty_finals_do_not_restart_the_silence_clock(call):
    phone = await call(Deepgram(in_order([])), silence_s=5)
    await phone.say(30)
    assert phone.session.record.end_reason == "silence"


@pytest.mark.parametrize("fault", [Fault.HANG, Fault.DROP])
async def test_when_deepgram_fails_between_finals_whisper_reads_only_the_rest(call, fault):
    ear = Deepgram(in_order(["Heard by Deepgram.", "Never finished."]), final_delay_s=0.8, quiet_s=0.2)
    ear.fail(fault, after=1)
    phone = await call(ear)
    await phone.say(YES, 0.3, CHANGE)
    await phone.answered()
    [turn] = phone.said("user")
    assert turn.lower().startswith("heard by deepgram. but make it") and "right" not in turn


@pytest.mark.parametrize("fault", [Fault.HANG, Fault.STALL])
async def test_with_no_fallback_half_a_turn_is_asked_for_again_and_not_acted_on(call, fault):
    ear = Deepgram(in_order([YES, CHANGE]))
    ear.fail(fault, after=1)
    phone = await call(ear, stt="deepgram")
    await phone.say(YES, 0.3, CHANGE)
    await phone.answered()
    assert phone.said("user") == [] and phone.said("agent")[1:] == [stock_lines.MISSED_THAT]
