"""Lookups, messages and needs in whole typed calls, judged by what was said and what is stored."""

import datetime as dt

import pytest

from hostline.language import say_digits
from hostline.sessions.config import SessionConfig
from restaurant.reservations.reservation import Booking
from tests.support import EVERY_DETAIL, booked, converse

MARIA = "+14155550132"
ORDER = ["I'd like a Caesar salad to go", "that's all", "Ana Ruiz", "415 555 0177", "yes"]


def house(manager):
    return manager.runtime.services.house(None, None)


def reserve(manager, day=5, hour=19, party_size=4, name="Maria Lopez", phone=MARIA):
    booking = Booking(date=dt.date(2027, 3, day), time=dt.time(hour), party_size=party_size, name=name, phone=phone)
    return house(manager).book.reserve(booking, request_key=f"{day}{hour}{name}").code


async def call(manager, calling_number=None):
    session = await manager.create(SessionConfig(calling_number=calling_number))
    await session.start()
    return session


def column(manager, name):
    return [row[name] for row in booked(manager)]


def messages(manager):
    return [(m.kind, m.name, m.phone, m.text) for m in house(manager).inbox.page().items]


async def test_a_cancellation_is_read_back_and_needs_a_yes(manager, session):
    code = reserve(manager)
    result = await converse(session, "I need to cancel my reservation", say_digits(code[:3]), say_digits(code[3:]))
    assert "Maria Lopez" in result.reply
    assert "stays as it was" in (await session.send_text("no, don't cancel it")).reply
    await session.send_text("actually, cancel my reservation")
    assert column(manager, "status") == ["confirmed"]
    await session.send_text("Yes, cancel it")
    assert column(manager, "status") == ["cancelled"]


async def test_the_calling_number_and_name_find_a_booking_and_move_it(manager):
    code, session = reserve(manager), await call(manager, MARIA)
    assert (await session.send_text("Can I move my reservation to Saturday?")).session.awaiting == "name"
    assert (await session.send_text("Maria Lopes")).session.awaiting == "confirmation"
    assert column(manager, "date") == ["2027-03-05"]
    await session.send_text("yes, move it")
    assert (column(manager, "date"), column(manager, "code")) == (["2027-03-06"], [code])


async def test_the_caller_picks_one_of_several(manager):
    reserve(manager), reserve(manager, day=6)
    await converse(await call(manager, MARIA), "cancel my reservation", "Lopez", "the Saturday one", "yes")
    assert column(manager, "status") == ["confirmed", "cancelled"]


async def test_a_move_to_a_full_time_keeps_the_original(manager, session):
    code = reserve(manager, party_size=8)
    reserve(manager, day=6, party_size=8, name="Sam Rivera", phone=None)
    result = await converse(session, "I need to change my reservation", code, "Saturday")
    assert "stands" in result.reply
    await session.send_text("never mind")
    assert column(manager, "date") == ["2027-03-05", "2027-03-06"]


@pytest.mark.parametrize("calling_number", [None, "+14155550199", MARIA])
async def test_what_is_said_of_another_guest_does_not_depend_on_the_book(manager, calling_number):
    async def replies():
        session = await call(manager, calling_number)
        turns = ["Does Sam Rivera have a table tonight?", "Sam Rivera", "the number is 415 555 0150"]
        return [(await session.send_text(turn)).reply for turn in turns]

    before = await replies()
    reserve(manager, day=1, name="Sam Rivera", phone="+14155550150")
    reserve(manager, day=1)
    assert await replies() == before
    assert "code" in before[-1]


async def test_three_wrong_codes_end_the_search_even_for_a_right_one(manager, session):
    code = reserve(manager)
    result = await converse(session, "can you check my reservation", "000001", "000002", "000003")
    assert "any more codes" in result.reply
    result = await session.send_text(f"cancel my reservation, the code is {code}")
    assert "any more codes" in result.reply
    assert "Maria" not in result.model_dump_json()


async def test_an_order_is_changed_and_cancelled_from_later_calls(manager, session):
    await converse(session, *ORDER)
    [order] = house(manager).orders.page().items
    await converse(await call(manager), "I need to change my order", order.code, "add a veggie burger", "yes")
    [changed] = house(manager).orders.page().items
    assert [line.item for line in changed.lines] == ["Caesar Salad", "Veggie Burger"]
    await converse(await call(manager, order.phone), "please cancel my order", "Ana Ruiz", "yes, cancel it")
    assert house(manager).orders.find(order.code).status == "cancelled"


async def test_needs_reach_the_booking_before_and_after_the_commit(manager, session):
    await converse(session, EVERY_DETAIL, "I'm allergic to peanuts", "we'd love a window seat", "yes")
    await converse(session, "oh, I have another allergy", "sesame", "it's my wife's birthday")
    assert column(manager, "allergies") == [["peanuts", "sesame"]]
    assert column(manager, "notes") == [["window seat", "birthday"]]


async def test_a_late_allergy_reaches_the_ticket_or_else_the_staff(manager, session):
    await converse(session, *ORDER, "I'm allergic to shellfish")
    [order] = house(manager).orders.page().items
    assert order.allergies == ["shellfish"]
    house(manager).orders.mark(order.code, "ready")
    assert "couldn't add" in (await session.send_text("I'm also allergic to eggs")).reply
    assert "eggs" in messages(manager)[0][-1]


async def test_a_table_and_an_order_are_both_done_with_one_name_and_number(manager, session):
    answers = {"time": "7 pm", "party_size": "four", "name": "Ana Ruiz", "phone": "415 555 0177"}
    record = (await session.send_text("A table on Friday, and a Caesar salad for now")).session
    for _ in range(10):
        if record.awaiting is None:
            break
        answer = {"confirmation": "yes", "item": "that's all"}.get(record.awaiting) or answers.pop(record.awaiting)
        record = (await session.send_text(answer)).session
    assert column(manager, "name") == [order.name for order in house(manager).orders.page().items] == ["Ana Ruiz"]


async def test_a_caller_with_a_code_can_give_a_new_number_and_hears_it_whole(manager, session):
    result = await converse(session, "I need to change my reservation", reserve(manager), "My number is 415 555 0177")
    assert "five five five" in result.reply
    await session.send_text("yes")
    assert column(manager, "phone") == ["+14155550177"]


async def test_a_large_party_becomes_a_message(manager, session):
    await converse(session, "a table for twenty people on Friday", "yes please", "Ana Ruiz", "415 555 0177", "yes")
    assert messages(manager) == [
        ("large_party", "Ana Ruiz", "+14155550177", "Would like a table for 20 on Friday 2027-03-05.")
    ]
    assert booked(manager) == []


async def test_a_message_in_mid_booking_returns_to_it_and_shares_its_details(manager, session):
    await converse(session, "a table for four on Friday", "can I speak to the manager", "I left a scarf on Sunday")
    await converse(session, "Ana Ruiz", "415 555 0177", "no", "415 555 0178")
    assert (await session.send_text("yes")).session.awaiting == "time"
    assert messages(manager) == [("person", "Ana Ruiz", "+14155550178", "I left a scarf on Sunday")]
    assert (await session.send_text("seven")).session.awaiting == "confirmation"


async def test_a_complaint_is_called_back_on_the_calling_number(manager):
    complaint = "Our food was cold and the waiter was rude"
    await converse(await call(manager, MARIA), complaint, "yes", "Maria Lopez", "yes", "yes")
    assert messages(manager) == [("complaint", "Maria Lopez", MARIA, complaint)]


async def test_a_card_is_declined_and_the_question_is_asked_again(session):
    result = await converse(session, "a table for Friday", "my card is 4111 1111 1111 1111")
    assert "can't take card details" in result.reply
    assert result.session.awaiting == "time"
    assert not any("4111" in line.text for line in session.transcript)


@pytest.mark.parametrize("groups", [("4012 8888", "8888 1881"), ("4000", "0566", "5566", "5556")])
@pytest.mark.parametrize("offer", ["Let me give you my credit card", "I'll give you my card number."])
async def test_a_card_that_was_offered_and_then_given_in_groups_is_not_stored(session, offer, groups):
    for turn in (offer, *groups, "09/28", "737"):
        await session.send_text(turn)
    assert {turn.text for turn in session.transcript if turn.role == "user"} == {offer, "[card details]"}


async def test_a_time_after_a_question_about_cards_is_kept(session):
    await session.send_text("Can I pay by card?")
    await session.send_text("1930")
    assert "1930" in [turn.text for turn in session.transcript]
