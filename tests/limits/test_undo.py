import datetime as dt

from restaurant.dialogue.commands import AddDish, BookTable, LookUp, NoteGuest
from restaurant.limits.undo import undo_call
from restaurant.reservations.reservation import Booking
from tests.dialogue.desk import FRIDAY, PHONE, SATURDAY, YES
from tests.limits.callers import day, guest, table
from tests.limits.test_caps import book, leave_message, order


def undo(call):
    return [each.problem for each in undo_call(call.house, call.info.session_id)]


def test_what_a_call_made_is_cancelled_and_no_longer_counts_against_the_number(limited):
    restaurant = limited(bookings_per_number=1)
    book(restaurant.call(), 0, guest(1))
    book(call := restaurant.call(), 1)
    order(call)
    leave_message(call)
    while restaurant.house.book.check(day(2), dt.time(19), 2) != "full":
        restaurant.reserve(day(2), 2)
    call.say(table(2, waitlist="join"))
    call.say(YES)
    assert undo(call) == [None] * 4
    assert [each.status for each in restaurant.reservations[:2]] == ["confirmed", "cancelled"]
    others = [*restaurant.orders, *restaurant.messages, *restaurant.house.book.waitlist.page().items]
    assert [each.status for each in others] == ["cancelled", "done", "cancelled"]
    assert undo(call) == []
    assert "You're confirmed" in book(restaurant.call(), 3)


def test_what_a_call_changed_or_cancelled_is_put_back(limited):
    house = (restaurant := limited()).house
    moved, cancelled = restaurant.reserve(), restaurant.reserve(SATURDAY)
    house.book.change(moved, {"notes": ["owner's friend"], "allergies": ["peanuts"]})
    order(restaurant.call())
    booking = Booking(date=FRIDAY, time=dt.time(19), party_size=2, name="Maria Lopez", phone=PHONE)
    entry = house.book.waitlist.join(booking.model_copy(update={"date": day(3)}), request_key="w")

    def records():
        return [each.booking for each in restaurant.reservations], restaurant.tables, restaurant.orders[0].lines

    before, call = records(), restaurant.call(PHONE)
    for turn in (
        [LookUp(purpose="change", code=moved), BookTable(time="20:00", party_size=2), NoteGuest(notes=("cake",))],
        [NoteGuest(not_allergies=("peanuts",))],
        [LookUp(purpose="cancel", code=cancelled)],
        [LookUp(purpose="change", code=restaurant.orders[0].code), AddDish(dish="Cola")],
        [LookUp(purpose="cancel", code=restaurant.orders[0].code)],
        [BookTable(waitlist="leave")],
    ):
        call.say(*turn)
        call.say(YES)
    assert (restaurant.tables, restaurant.orders[0].status) == ([("Fri 20:00", 2)], "cancelled")
    assert undo(call) == [None] * 4
    assert records() == before
    assert restaurant.orders[0].status == "placed"
    assert house.book.waitlist.find(entry.id).status in ("waiting", "offered")


def test_what_cannot_be_put_back_is_reported(limited):
    house = (restaurant := limited()).house
    edited, renamed, call = restaurant.reserve(), restaurant.reserve(SATURDAY), restaurant.call()
    for code, change in ((edited, BookTable(party_size=2)), (renamed, NoteGuest(name="Sam Carter"))):
        call.say(LookUp(purpose="change", code=code))
        call.say(change)
        call.say(YES)
    order(call, who=guest(1))
    house.orders.mark(restaurant.orders[0].code, "collected")
    house.book.change(edited, {"party_size": 3})
    assert sorted(undo(call)) == [
        "It has been changed since the call.",
        "That order has been collected.",
        "The call changed its name or number, and the earlier one is not kept.",
    ]
    assert house.book.find(edited).party_size == 3
