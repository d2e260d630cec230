import datetime as dt

import pytest
from sqlalchemy import select

from hostline.dialogue import step
from hostline.resources import CallInfo
from hostline.support.errors import HostlineError
from restaurant.dialogue.commands import AddDish, BookTable, LookUp, NoteGuest, OrderDetails, TellStaff
from restaurant.dialogue.effects import Transfer
from restaurant.dialogue.facts import Facts
from restaurant.dialogue.rules import DeskRules
from restaurant.dialogue.state import DeskState
from restaurant.tables import call_writes
from tests.dialogue.desk import DONE, MANNER, MARIA, NO, PHONE, YES
from tests.limits.callers import day, from_address, guest, race, table
from tools.missed_call import tell_staff
from tools.userdata import FrontDesk

REFERRED, NO_MESSAGES = "It needs one of our staff.", "I can't take any more messages"
NOTE = TellStaff(message="Please call me about the patio.")


def book(call, number, who=MARIA):
    reply = call.say(table(number), who)
    return call.say(YES) if "Shall I book it?" in reply else reply


def order(call, quantity=1, who=MARIA):
    reply = call.say(OrderDetails(another=True), AddDish(dish="Cola", quantity=quantity), DONE, who)
    return call.say(YES) if "Shall I place the order?" in reply else reply


def leave_message(call, who=MARIA):
    reply = call.say(NOTE, who)
    return call.say(YES) if "Is that right?" in reply else reply


def test_one_call_is_sent_to_staff_before_its_sixth_booking_is_read_back(limited):
    call = (restaurant := limited()).call()
    assert all("You're confirmed" in book(call, number) for number in range(5))
    assert REFERRED in book(call, 5)
    assert "Shall I take a message" in call.reply
    assert len(call.writes) == len(restaurant.tables) == 5
    call.say(YES)
    call.say(YES)
    assert f"for 2 on Friday {day(5)} at 19:00" in restaurant.messages[0].text


@pytest.mark.parametrize(("kind", "write"), [("bookings", book), ("orders", order), ("messages", leave_message)])
@pytest.mark.parametrize("scope", ["call", "number", "source", "caller ID"])
def test_each_cap_holds_and_leaves_other_callers_alone(limited, kind, write, scope):
    restaurant = limited(**{f"{kind}_per_{'source' if scope == 'caller ID' else scope}": 2})
    same = restaurant.call()
    calls = {
        "call": lambda: same,
        "number": restaurant.call,
        "source": lambda: from_address(restaurant, "a"),
        "caller ID": lambda: restaurant.call("+14155550199"),
    }

    def attempt(call, number, who):
        return write(call, number, who) if write is book else write(call, who=who)

    def stored():
        return len(getattr(restaurant, "reservations" if kind == "bookings" else kind))

    replies = [attempt(calls[scope](), n, guest(0 if scope == "number" else n)) for n in range(3)]
    assert (NO_MESSAGES if kind == "messages" else REFERRED) in replies[-1]
    assert stored() == 2
    attempt(from_address(restaurant, "b"), 9, guest(9))
    assert stored() == 3


def test_the_waitlist_has_its_own_cap(limited):
    restaurant = limited(waitlist_per_call=1)
    for number in range(2):
        while restaurant.house.book.check(day(number), dt.time(19), 2) != "full":
            restaurant.reserve(day(number), 2)
    call = restaurant.call()
    call.say(table(0, waitlist="join"), guest(1))
    call.say(YES)
    assert REFERRED in call.say(table(1, waitlist="join"))
    assert len(restaurant.house.book.waitlist.page().items) == 1


def test_the_value_of_orders_is_capped_even_by_adding_to_one(limited):
    call = (restaurant := limited(order_value_per_call=20)).call()
    assert "Your order is in" in order(call, 5)
    assert REFERRED in order(call, 2)
    call.say(NO)
    assert REFERRED in call.say(AddDish(dish="Cola", quantity=2))
    assert [(each.lines[0].quantity, each.revision) for each in restaurant.orders] == [(5, 1)]
    restaurant.house.orders.cancel(restaurant.orders[0].code)
    call.say(NO)
    assert "Your order is in" in order(call, 6)


def test_the_default_value_grows_with_the_menus_prices(limited, venue):
    (venue / "menu.csv").write_text("name,price\nCola,400\n")
    (venue / "modifiers.csv").unlink()
    call = limited().call()
    assert "Your order is in" in order(call, 10)
    assert REFERRED in order(call, 45)


def test_a_cap_reached_during_the_read_back_stores_nothing(limited):
    restaurant = limited(bookings_per_number=1)
    first, second = restaurant.call(), restaurant.call()
    second.say(table(1), MARIA)
    book(first, 0)
    assert REFERRED in second.say(YES)
    assert len(second.writes) == len(restaurant.reservations) == 1


def test_a_booking_at_the_cap_can_be_changed_but_not_moved_to_a_full_number(limited):
    restaurant = limited(bookings_per_call=1, bookings_per_number=1)
    book(restaurant.call(), 0)
    book(call := restaurant.call(), 1, guest(1))
    call.say(BookTable(party_size=3))
    assert "You're confirmed" in call.say(YES)
    call.say(LookUp(purpose="change"))
    assert REFERRED in call.say(NoteGuest(phone=PHONE))
    assert [each.phone for each in restaurant.reservations] == [PHONE, guest(1).phone]


def test_staff_are_neither_capped_nor_counted(limited):
    restaurant = limited(bookings_per_number=1)
    for number in range(3):
        restaurant.reserve(day(number))
    assert "You're confirmed" in book(restaurant.call(), 4)


def test_a_rehearsal_counts_apart(limited):
    restaurant = limited(bookings_per_source=1)
    for number in range(2):
        call = from_address(restaurant, "a")
        call.house = restaurant.house.rehearsal(call.info.session_id)
        assert "You're confirmed" in book(call, number)
    assert "You're confirmed" in book(from_address(restaurant, "a"), 0)


def test_counts_lapse_and_sources_are_then_forgotten(limited):
    caps = {"bookings_per_source": 1, "bookings_per_number": 1}
    book(limited(**caps).call("+14155550199"), 0)
    evening = limited("2027-03-01T16:01:00-08:00", **caps)
    evening.house.call_writes.forget_old()
    with evening.database.read() as connection:
        assert connection.scalars(select(call_writes.c.source)).all() == [None]
    assert REFERRED in book(evening.call(), 1)
    assert "You're confirmed" in book(evening.call("+14155550199"), 1, guest(1))
    assert "You're confirmed" in book(limited("2027-03-02T12:01:00-08:00", **caps).call(), 2)


def test_a_blocked_number_can_cancel_but_not_book_order_or_leave_word(limited):
    code = (restaurant := limited()).reserve()
    restaurant.house.blocked.set(PHONE, True)
    assert REFERRED in book(restaurant.call(), 1)
    call = restaurant.call(PHONE)
    assert REFERRED in order(call, who=guest(1))
    assert NO_MESSAGES in leave_message(call, guest(1))
    tell_staff(FrontDesk(house=restaurant.house, call=call.info))
    call.say(LookUp(purpose="cancel", code=code))
    call.say(YES)
    assert restaurant.tables == restaurant.orders == restaurant.messages == []
    restaurant.house.blocked.set(PHONE, False)
    assert "You're confirmed" in book(restaurant.call(PHONE), 1)


def test_only_a_caller_who_is_not_blocked_is_put_through(limited):
    house = limited().house
    house.blocked.set(PHONE, True)

    def asks_for_a_person(number):
        facts = Facts(house, CallInfo("call", calling_number=number), MANNER, can_transfer=True)
        return step(DeskRules(), DeskState(), [TellStaff(kind="person")], facts, heard=True).effects

    assert (asks_for_a_person(PHONE), asks_for_a_person(guest(50).phone)) == ([], [Transfer(reason="")])


def test_a_mistyped_limit_is_reported(limited):
    with pytest.raises(HostlineError, match="Did you mean bookings_per_call"):
        limited(booking_per_call=3)


def test_two_processes_share_a_cap(limited):
    restaurant = limited(bookings_per_source=5)
    assert race("book") == {"booked": 5, "refused": 7}
    assert len(restaurant.reservations) == 5
