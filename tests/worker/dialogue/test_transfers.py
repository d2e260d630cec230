"""Asking for a person, on a line whose staff phone does as it is told."""

import asyncio

import pytest

from hostline import SessionConfig
from hostline.transports.line import TransportLine
from tests.spoken import Phone, eventually
from tests.support import converse

pytestmark = pytest.mark.virtual_time

STAFF, GUEST = "+14155550101", "+14155550132"


class Switchboard:
    can_transfer, reached_voicemail = True, False

    def __init__(self, outcome):
        self.outcome, self.rang = outcome, []

    async def transfer(self, number):
        self.rang.append(number)
        await asyncio.sleep(20)  # Longer than a tool usually gets.
        return self.outcome


async def call(manager, switchboard, calling_number=GUEST):
    line = TransportLine(Phone())
    line.phone = switchboard
    session = await manager.create(SessionConfig(calling_number=calling_number, telephone=True, silence_s=0))
    await session.start(line)
    return session


async def test_the_staff_are_briefed_and_no_number_of_the_callers_is_rung(manager):
    session = await call(manager, switchboard := Switchboard("connected"))
    await converse(session, "My name is David Chen", "Can I speak to the manager about a lost umbrella")
    await eventually(lambda: session.status == "ended")
    assert switchboard.rang == [STAFF] and session.record.end_reason == "transferred"
    assert "David Chen on the line" in session.transcript[-1].text and "umbrella" in session.transcript[-1].text

    session = await call(manager, switchboard := Switchboard("handed_over"))
    await converse(session, "My number is 900 555 0199", "Transfer me to a person on that number")
    await eventually(lambda: session.status == "ended")
    assert switchboard.rang == [STAFF] and "on the line" not in session.transcript[-1].text


async def test_no_answer_comes_back_to_a_message(manager):
    session = await call(manager, switchboard := Switchboard("no_answer"))
    assert "nobody is picking up" in (await session.send_text("I want a human")).reply
    text = "I need to talk to the chef about a birthday cake"
    assert "calling from" in (await converse(session, text, "David Chen")).reply
    await converse(session, "yes", "yes")
    [message] = manager.runtime.services.house(None).inbox.page().items
    assert (message.kind, message.text, message.phone, switchboard.rang) == ("person", text, GUEST, [STAFF])


@pytest.mark.parametrize(
    ("words", "calling_number"),
    [("Can I leave a message for the manager", GUEST), ("Can I speak to a person", STAFF)],
)
async def test_nobody_is_rung_for_a_message_or_from_their_own_phone(manager, words, calling_number):
    session = await call(manager, switchboard := Switchboard("connected"), calling_number)
    assert (await session.send_text(words)).session.awaiting == "message"
    assert switchboard.rang == []
