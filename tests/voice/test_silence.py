import asyncio

import numpy as np
import pytest

from hostline import App, Reply, tool
from hostline.conversation.stock_lines import CHECK_IN, NOBODY_THERE
from tests.spoken import Phone, cough, eventually, hum, now
from tests.support import EVERY_DETAIL, booked

pytestmark = [pytest.mark.long, pytest.mark.virtual_time]


def check_ins(phone):
    return [line for line in phone.said("agent") if line.startswith(CHECK_IN)]


def looped(pcm):
    sound, at = np.frombuffer(pcm, np.int16), 0

    def line(chunk):
        nonlocal at
        at += len(chunk) // 2
        return sound.take(range(at - len(chunk) // 2, at), mode="wrap").tobytes()

    return line


HISS = np.random.default_rng(0).normal(0, 1500, 16_000).astype(np.int16).tobytes()
LINES = {"quiet": bytes(32_000), "hiss": HISS, "coughs": cough() + bytes(60_000), "drone": hum(seconds=0.4)}


@pytest.mark.parametrize("line", LINES)
async def test_a_caller_who_says_nothing_is_checked_on_and_then_let_go(manager, line):
    phone = await Phone(line=looped(LINES[line])).dial(manager)
    await eventually(lambda: phone.session.status != "active")
    assert len(check_ins(phone)) == 1 and phone.said("agent")[-1] == NOBODY_THERE
    assert phone.session.record.end_reason == "silence" and not phone.said("user")
    assert phone.heard(phone.played[-1][0] - 3).lower().rstrip(".! ").endswith("bye")


async def test_the_check_in_asks_the_open_question_again_and_a_yes_to_it_is_not_consent(manager):
    phone = await Phone().reach(manager, EVERY_DETAIL)
    await phone.session.wait_until_quiet()
    quiet_at = now()
    await eventually(lambda: phone.sound_times(quiet_at + 1))
    assert 10 <= phone.sound_times(quiet_at + 1)[0] - quiet_at < 10.5
    await phone.say(1.2, "Yes.")
    await phone.answered()
    assert not booked(manager) and check_ins(phone)[0].endswith("?") and "Friday" in check_ins(phone)[0]
    await phone.say("Yes please.")
    await phone.answered()
    assert len(booked(manager)) == 1


async def test_nobody_is_checked_on_while_a_tool_works(open_manager):
    @tool(examples=["run the report"], deadline_s=60)
    async def run_report() -> Reply:
        await asyncio.sleep(40)
        return Reply(line="The report is ready.")

    phone = await Phone().reach(await open_manager(App(tools=[run_report]), thinking_sound="off"), "run the report")
    await eventually(lambda: "The report is ready." in phone.said("agent"))
    assert not check_ins(phone)


@pytest.mark.parametrize("reason", ["asked for a moment", "muted", "switched off"])
async def test_there_are_good_reasons_for_silence(manager, reason):
    typed = ["hold on"] if reason == "asked for a moment" else []
    phone = await Phone().reach(manager, *typed, silence_s=0 if reason == "switched off" else 3)
    if reason == "muted":
        phone.session.control("mute")
    await asyncio.sleep(15)
    assert not check_ins(phone) and phone.session.status == "active"


@pytest.mark.parametrize(("words", "stays"), [("Wait, what is your address?", True), ("Thank you.", False)])
async def test_a_caller_who_speaks_over_the_goodbye_is_kept_only_if_they_want_something(manager, words, stays):
    phone = await Phone().reach(manager, "goodbye")
    await phone.say(0.3, words)
    await phone.answered()
    assert (phone.session.status == "active") == stays == ("Street" in phone.said("agent")[-1])
