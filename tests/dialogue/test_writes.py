"""A caller's write changes only what they changed, whatever others do meanwhile."""

import pytest

from hostline.dialogue import Answer
from restaurant.dialogue.commands import AddDish, BookTable, ChangeLine, LookUp, NoteGuest, Steer
from restaurant.dialogue.writing import Writer
from restaurant.orders.order import OrderRequest
from restaurant.records import Stale
from tests.dialogue.desk import DONE, FRIDAY, MARIA, PHONE, SATURDAY, TABLE, YES, Restaurant


@pytest.fixture
def restaurant():
    return Restaurant()


def booked(restaurant, calling_number=None):
    call = restaurant.call(calling_number)
    call.say(TABLE, MARIA)
    call.say(YES)
    return call, restaurant.reservations[0].code


def test_moving_a_booking_keeps_what_staff_added(restaurant):
    call, code = booked(restaurant)
    restaurant.house.book.change(code, {"allergies": ["sesame"], "party_size": 4})
    assert "for four" in (reply := call.say(BookTable(time="20:00"))) and "sesame" in reply
    call.say(YES)
    assert (restaurant.tables, restaurant.reservations[0].allergies) == ([("Fri 20:00", 4)], ["sesame"])


def test_a_change_made_during_the_read_back_is_read_back(restaurant):
    first, code = booked(restaurant)
    second = restaurant.call()
    first.say(BookTable(time="20:00"))
    second.say(LookUp(purpose="change", code=code), BookTable(party_size=5))
    second.say(YES)
    assert "would become a table for five" in first.say(YES) and restaurant.tables == [("Fri 19:00", 5)]
    first.say(YES)
    assert restaurant.tables == [("Fri 20:00", 5)]


def test_a_number_that_staff_correct_during_the_read_back_is_kept_and_not_said(restaurant):
    code, call = restaurant.reserve(), restaurant.call()
    call.say(LookUp(purpose="change", code=code), BookTable(time="20:00"))
    restaurant.house.book.change(code, {"phone": "+12075550177"})
    assert "phone number" not in call.say(YES)
    assert (restaurant.tables, restaurant.reservations[0].phone) == ([("Fri 20:00", 4)], "+12075550177")


def test_a_write_that_loses_a_race_is_refused_by_its_revision(restaurant):
    call, code = booked(restaurant)
    call.say(BookTable(time="20:00"))
    call.say(YES)
    restaurant.house.book.change(code, {"party_size": 6})
    with pytest.raises(Stale):
        Writer(restaurant.house, call.info).write(call.writes[-1])
    assert restaurant.tables == [("Fri 20:00", 6)]


def test_two_calls_add_to_one_order(restaurant):
    first, second = restaurant.call(), restaurant.call()
    first.say(AddDish(dish="Lasagna"), AddDish(dish="Gelato"), DONE, MARIA)
    first.say(YES)
    [order] = restaurant.orders
    first.say(AddDish(dish="Cola"), ChangeLine(action="remove", line=2))
    second.say(LookUp(code=order.code), AddDish(dish="Tiramisu"), NoteGuest(allergies=["kiwi"]))
    second.say(YES)
    assert "tiramisu" in first.say(YES)
    first.say(YES)
    [order] = restaurant.orders
    assert ([line.item for line in order.lines], order.allergies) == (["Lasagna", "Tiramisu", "Cola"], ["kiwi"])
    with pytest.raises(Stale):
        restaurant.house.orders.change(order.code, OrderRequest(**dict(order) | {"name": "Sam"}), revision=1)


@pytest.mark.parametrize("draft", [[TABLE], [AddDish(dish="Lasagna"), DONE]])
def test_a_commit_whose_reply_was_lost_is_mentioned_and_can_be_cancelled(restaurant, draft):
    call = restaurant.call()
    call.say(*draft, MARIA)
    saved = call.state
    call.say(YES)
    call.state = saved
    assert "code is" in (reply := call.say(Steer(move="never_mind"))) and "haven't" not in reply
    call.say(LookUp(purpose="cancel"))
    call.say(YES)
    assert [row.status for row in (*restaurant.reservations, *restaurant.orders)] == ["cancelled"]


@pytest.mark.parametrize(("choice", "tables"), [(1, [("Fri 20:00", 3)]), (2, [("Fri 19:00", 3), ("Fri 20:00", 3)])])
def test_the_same_guest_booking_the_same_evening_is_asked(restaurant, choice, tables):
    booked(restaurant)
    again = restaurant.call(PHONE)
    assert "change it, or add another" in again.say(BookTable(date=FRIDAY, time="20:00", party_size=3), MARIA)
    again.say(Answer(choice=choice))
    again.say(YES)
    assert restaurant.tables == tables


def test_a_number_that_is_only_said_cannot_change_that_booking_or_hear_of_it(restaurant):
    booked(restaurant)
    stranger = restaurant.call()
    replies = stranger.say(BookTable(date=FRIDAY, time="20:00", party_size=2), MARIA) + stranger.say(Answer(choice=1))
    assert stranger.awaiting == "code" and "seven" not in replies


def test_another_day_is_simply_booked(restaurant):
    call, _ = booked(restaurant)
    call.say(BookTable(date=SATURDAY, time="19:00", party_size=2, booking="new"))
    call.say(YES)
    assert restaurant.tables == [("Fri 19:00", 3), ("Sat 19:00", 2)]
