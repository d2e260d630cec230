import pytest

from hostline import SessionConfig
from hostline.support.errors import InvalidRequest
from tests.spoken import Phone, eventually, now, voiced
from tests.support import EVERY_DETAIL

pytestmark = pytest.mark.virtual_time


async def test_only_what_is_said_between_press_and_release_is_heard_however_long_the_pauses(manager):
    phone = await Phone().reach(manager, push_to_talk=True)
    await phone.say("I'd like to order a pizza.", 1.0)
    began = now()
    phone.session.control("press")
    await phone.say("I'd like to book a table.", 4.0, "For four people.")
    assert not phone.sound_times(began)
    phone.session.control("release")
    await phone.answered()
    [turn] = phone.said("user")
    assert "pizza" not in turn and phone.session.record.state["reservation"]["party_size"] == 4


async def test_a_press_stops_the_agent_and_a_cancel_lets_it_go_on(manager):
    phone = await Phone().reach(manager, EVERY_DETAIL, push_to_talk=True)
    await phone.say(1.0)
    phone.session.control("press")
    await phone.say("No, make it six people.")
    assert not phone.sound_times(now() - 1)
    phone.session.control("cancel")
    await phone.answered()
    assert phone.said("user") == [EVERY_DETAIL] and not phone.session.transcript[-1].interrupted


async def test_controls_keep_their_place_among_audio_that_is_sent_all_at_once(manager):
    session = await manager.create(SessionConfig(push_to_talk=True))
    await session.send_audio(voiced("I'd like to order a pizza."))
    session.control("press")
    await session.send_audio(voiced("What is your address?"))
    session.control("release")
    await eventually(lambda: "Street" in session.transcript[-1].text if session.transcript else False)
    assert [turn.text for turn in session.transcript if turn.role == "user"] == ["What is your address?"]


async def test_stray_controls_do_nothing(manager):
    pushed, free = await Phone().reach(manager, push_to_talk=True), await Phone().reach(manager)
    for control in ("release", "cancel", "press", "press", "release", "release"):
        pushed.session.control(control)
        free.session.control(control)
    await pushed.answered()
    assert len(pushed.session.transcript) == len(free.session.transcript) == 1
    with pytest.raises(InvalidRequest, match="press"):
        free.session.control("hold")
