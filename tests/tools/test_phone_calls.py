"""The calling number, and calls out to confirm a reservation."""

import pytest

from hostline import SessionConfig
from hostline.support.errors import HostlineError
from tests.support import EVERY_DETAIL, booked, converse
from tools.reminder import errand_for

GUEST, OTHER = "+14155550132", "+14155550177"
ALL_BUT_THE_NUMBER = "A table for four tomorrow at seven thirty, my name is David Chen"


async def call(manager, **config):
    session = await manager.create(SessionConfig(telephone=True, **config))
    await session.start()
    return session


@pytest.mark.parametrize(
    ("answers", "number"),
    [
        (["yes"], GUEST),
        (["Yes, use this number"], GUEST),
        (["no", "415 555 0177"], OTHER),
        (["No, use a different number", "415 555", "0177"], OTHER),
        (["No, use 415 555 0177"], OTHER),
    ],
)
async def test_the_calling_number_is_offered_for_a_table(manager, answers, number):
    session = await call(manager, calling_number=GUEST)
    offer = await session.send_text(ALL_BUT_THE_NUMBER)
    assert (offer.reply, offer.session.awaiting) == ("Shall I use the number you're calling from?", "phone")
    assert (await converse(session, *answers)).session.awaiting == "confirmation"
    assert booked(manager) == []
    await session.send_text("yes")
    assert [row["phone"] for row in booked(manager)] == [number]


@pytest.mark.parametrize(("answers", "number"), [(["yes"], GUEST), (["no", "415 555 0177"], OTHER)])
async def test_the_calling_number_is_offered_for_an_order(manager, answers, number):
    session = await call(manager, calling_number=GUEST)
    offer = await converse(session, "I'd like to order a tiramisu", "that's all", "David Chen")
    assert "calling from" in offer.reply
    state = (await converse(session, *answers, "yes")).session.state
    assert state["order"]["code"] and state["caller"]["phone"] == number


async def test_a_hidden_number_is_asked_for_and_a_miss_mentions_the_keypad(manager):
    session = await call(manager)
    assert "best phone number" in (await session.send_text(ALL_BUT_THE_NUMBER)).reply
    assert "keypad" in (await session.send_text("415 555 0132 9876")).reply


@pytest.fixture
async def errand(manager, session):
    await converse(session, EVERY_DETAIL, "yes")
    return errand_for(manager.runtime.services, "(415) 555-0132")


async def call_out(manager, errand, *turns):
    session = await call(manager, agent=errand.agent, calling_number=errand.number, initial_context=errand.context)
    await converse(session, *turns)
    return errand.outcome(session.snapshot.userdata), " ".join(t.text for t in session.transcript if t.role == "agent")


async def test_a_call_out_with_no_number_is_no_way_to_try_a_code(manager, errand):
    [row] = booked(manager)
    manager.runtime.services.of(None).change(row["code"], {"phone": None})
    session = await call(manager, agent=errand.agent, initial_context=errand.context)
    assert "nothing to confirm" in (await session.send_text("yes")).reply


@pytest.mark.parametrize(
    ("turns", "outcome"),
    [
        (["Hello?", "yes", "Yes, we'll be there"], "confirmed"),
        (["sure", "no", "keep it"], "confirmed"),
        (["yes", "no", "cancel it", "yes"], "cancelled"),
        (["yes", "No, we can't make it", "yes"], "cancelled"),
        (["yes", "Can we make it eight o'clock", "yes"], "changed"),
        (["yes", "no", "change it", "six people", "yes"], "changed"),
    ],
)
async def test_the_guest_confirms_changes_or_cancels(manager, errand, turns, outcome):
    settled, said = await call_out(manager, errand, *turns)
    assert settled and settled.startswith(outcome), said
    assert [row["status"] for row in booked(manager)] == ["cancelled" if outcome == "cancelled" else "confirmed"]


@pytest.mark.parametrize(
    ("words", "reply"),
    [
        ("Please leave a message after the tone", "call us back"),
        ("You have the wrong number", "disturbed"),
        ("Who is this?", "It's the automated assistant"),
    ],
)
async def test_a_machine_or_a_stranger_hears_no_details(manager, errand, words, reply):
    settled, said = await call_out(manager, errand, words)
    assert settled is None and reply in said
    assert not any(detail in said for detail in ("Maria", "Friday", "seven"))


async def test_a_code_is_no_use_with_another_number(manager, errand):
    session = await call(manager, agent=errand.agent, calling_number=OTHER, initial_context=errand.context)
    assert "nothing to confirm" in (await session.send_text("yes")).reply


@pytest.mark.parametrize(("number", "problem"), [("soon", "not a phone number"), (OTHER, "No upcoming reservation")])
async def test_only_a_number_with_a_reservation_is_rung(manager, number, problem):
    with pytest.raises(HostlineError, match=problem):
        errand_for(manager.runtime.services, number)
