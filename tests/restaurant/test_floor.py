"""What staff do on the floor: choosing tables, seating parties, pausing orders and reading the board."""

from datetime import date, datetime, time

import pytest

from hostline.support.errors import Conflict
from hostline.support.settings import Settings
from restaurant.orders.order import OrderLine, OrderRefused, OrderRequest
from restaurant.reservations.reservation import Booking
from restaurant.staff.board import read_board
from tests.restaurant.racer import open_books

COLA = OrderRequest(lines=[OrderLine(item="Cola")], name="Ana", phone=None, total_cents=326)


def reserve(house, name, *, day=1, party_size=2, table=None):
    booking = Booking(date=date(2027, 3, day), time=time(19), party_size=party_size, name=name, phone=None)
    return house.book.reserve(booking, request_key=name, table=table)


def at(monkeypatch, now):
    monkeypatch.setenv("HOSTLINE_NOW", now)
    return open_books(Settings.load()).house(None)


def test_a_chosen_table_must_be_free_and_large_enough(house):
    assert reserve(house, "Ana", table="6-2").table == "6-2"
    ben = reserve(house, "Ben", party_size=4)
    for table in ("6-2", "2-1", "9-9"):
        with pytest.raises(Conflict):
            house.book.change(ben.code, {}, table=table)
        with pytest.raises(Conflict):
            reserve(house, "Cy", party_size=4, table=table)
    assert house.book.find(ben.code) == ben
    assert house.book.change(ben.code, {"time": time(20, 30)}, table="6-2").table == "6-2"


def test_a_seated_party_stays_seated_and_at_its_table_until_it_moves_to_another_day(house, monkeypatch):
    code = reserve(house, "Ana").code
    later = at(monkeypatch, "2027-03-01T19:20:00-08:00")
    seated_at = later.book.seat(code, True).seated_at
    moved = later.book.change(code, {"party_size": 3}, table="4-3")
    assert seated_at and (moved.table, moved.party_size, moved.seated_at) == ("4-3", 3, seated_at)
    assert later.book.seat(code, True).seated_at == seated_at
    assert later.book.change(code, {"party_size": 4}).table == "4-3"
    retimed = later.book.change(code, {"time": time(21)})
    assert (retimed.table, retimed.seated_at) == ("4-3", seated_at)
    assert later.book.change(code, {"date": date(2027, 3, 2)}).seated_at is None


def test_tomorrows_party_cannot_be_seated(house):
    with pytest.raises(Conflict, match="later day"):
        house.book.seat(reserve(house, "Ana", day=2).code, True)


def test_a_pause_refuses_new_dishes_and_nothing_else(house):
    code = house.orders.place(COLA, request_key="a").code
    house.orders.set_paused(True)
    two = COLA.model_copy(update={"lines": [OrderLine(item="Cola", quantity=2)], "total_cents": 652})
    for key, request in (("b", COLA), ("a", two)):
        with pytest.raises(OrderRefused, match="paused"):
            house.orders.place(request, request_key=key)
    assert house.orders.place(COLA, request_key="a").code == code
    assert house.orders.change(code, COLA.model_copy(update={"allergies": ["soy"]})).allergies == ["soy"]
    assert house.orders.cancel(code).status == "cancelled"


def test_the_board_follows_a_service_past_midnight_as_the_clocks_change(sample_copy, monkeypatch):
    venue = sample_copy / "venue.toml"
    venue.write_text(venue.read_text().replace("[reservations]", '"2027-03-13" = ["22:30-04:00"]\n[reservations]'))
    board = read_board(at(monkeypatch, "2027-03-14T00:30:00-08:00"), None)
    assert board.date == board.today == date(2027, 3, 13)
    assert [hour.astimezone(board.now.tzinfo).hour for hour in board.hours] == [22, 23, 0, 1, 3, 4]
    assert board.now == datetime.fromisoformat("2027-03-14T00:30:00-08:00")
