import datetime as dt
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import combinations
from uuid import uuid4

import pytest

from hostline.support.clock import Clock
from hostline.support.settings import Settings
from restaurant.orders.order import OrderLine, OrderRefused, OrderRequest
from restaurant.reservations.reservation import Booking, Unavailable
from tests.restaurant.racer import open_books
from tests.support import VENUE, write_venue

MONDAY = dt.date(2027, 3, 1)
JOINED = VENUE.replace("[2, 4]", '[4, 4, 4]\njoins = [["4-1", "4-2", "4-3"]]')
ONE_TABLE = VENUE.replace("[2, 4]", "[4]")


@pytest.fixture
def set_time(monkeypatch):
    def set_to(at):
        now = dt.datetime.fromisoformat(f"{MONDAY}T{at}-08:00")
        monkeypatch.setattr(Clock, "now", lambda _, zone=dt.UTC: now.astimezone(zone))

    set_to("17:00")
    return set_to


@pytest.fixture
def house_of(engine, tmp_path, monkeypatch, set_time):
    def open_house(text):
        monkeypatch.setenv("HOSTLINE_VENUE", str(folder := write_venue(tmp_path / "venue", text)))
        (folder / "menu.csv").write_text("name,price,available\nTea,2,\nThali,9,11:30-14:30")
        return open_books(Settings.load()).house(None)

    return open_house


def party(size=4, at="19:00", number=32):
    return Booking(date=MONDAY, time=at, party_size=size, name="Ana", phone=f"+141555501{number}")


def reserve(book, *details, **options):
    return book.reserve_once(party(*details), request_key=uuid4().hex, **options)


def wait(book, *details):
    return book.waitlist.join(party(*details), request_key=uuid4().hex).id


def standings(book):
    return [entry.status for entry in book.waitlist.page(MONDAY).items]


def test_a_large_party_gets_the_smallest_join_and_takes_all_of_its_tables(house_of):
    book = house_of(JOINED).book
    assert [reserve(book, size).table for size in (7, 2)] == ["4-1+4-2", "4-3"]
    assert book.check(MONDAY, dt.time(19, 30), 1) == "full"
    assert reserve(book, 12, "21:00").table == "4-1+4-2+4-3"


def test_tables_that_are_not_neighbours_are_not_joined(house_of):
    book = house_of(JOINED).book
    reserve(book, table="4-2")
    assert book.check(MONDAY, dt.time(19), 8) == "full"


def test_arrivals_are_paced_and_staff_may_override_any_rule(house_of):
    book = house_of(JOINED + "guests_per_quarter_hour = 6").book
    assert reserve(book, 8).overridden == []  # Alone in its quarter hour.
    with pytest.raises(Unavailable, match="quarter hour"):
        reserve(book, 2, "19:10")
    assert [seating.time for seating in book.alternatives(MONDAY, dt.time(19), 2)] == [dt.time(18, 45), dt.time(19, 15)]
    assert reserve(book, 2, "19:10", override=True).overridden == ["too_many_arrivals"]
    assert reserve(book, 2, "19:30", override=True).overridden == ["table_taken"]
    assert reserve(book, 20, "23:30", override=True).overridden == ["party_too_large", "table_too_small"]


def test_a_party_holds_its_table_from_being_seated_until_it_has_left(house_of, set_time):
    book = house_of(ONE_TABLE).book
    code = reserve(book).code
    assert book.check(MONDAY, dt.time(17, 30), 2) != "full"
    book.seat(code, True)
    assert book.check(MONDAY, dt.time(17, 30), 2) == "full"
    set_time("20:35")
    assert book.check(MONDAY, dt.time(20, 40), 2) == "full"
    assert book.change(code, {"party_size": 3}).seated_at
    book.clear(code, True)
    assert book.check(MONDAY, dt.time(20, 40), 2) != "full"


def test_a_late_party_keeps_its_table_longer_by_no_more_than_the_grace(house_of):
    book = house_of(ONE_TABLE).book
    book.mark_late(reserve(book).code, 40)
    assert [book.check(MONDAY, dt.time(20, minute), 2) == "full" for minute in (30, 45)] == [True, False]


def test_a_freed_table_is_held_for_the_first_party_that_fits_and_then_the_next(house_of, set_time):
    book = house_of(VENUE).book
    two_top = reserve(book, 2)
    reserve(book, 4)
    too_many, first, second = wait(book, 4, "19:00", 40), wait(book, 2, "19:00", 41), wait(book, 2, "19:00", 42)
    book.cancel(two_top.code)
    assert standings(book) == ["waiting", "offered", "waiting"] and book.waitlist.find(first).needs_call
    for take in (lambda: reserve(book, 2), lambda: book.reserve_from_waitlist(second)):
        with pytest.raises(Unavailable):
            take()
    set_time("17:16")
    book.waitlist.review()
    assert standings(book) == ["waiting", "expired", "offered"]
    taken = book.reserve_from_waitlist(second)
    assert book.reserve_from_waitlist(second) == taken and (taken.table, taken.phone) == ("2-1", "+14155550142")
    set_time("19:01")
    book.waitlist.review()
    assert book.waitlist.find(too_many).status == "expired"


def test_a_party_that_rings_back_can_have_the_table_that_is_held_for_it(house_of):
    book = house_of(ONE_TABLE).book
    code = reserve(book).code
    wait(book, 2, "19:00", 41)
    book.cancel(code)
    assert reserve(book, 2, "19:00", 41).table == "4-1" and standings(book) == ["booked"]


def test_an_offer_moves_the_booking_that_it_was_for(house_of):
    book = house_of(ONE_TABLE).book
    wanted, own = reserve(book), reserve(book, 2, "21:00", 41)
    entry = book.waitlist.join(party(2, "19:00", 41), request_key="a", moving=own.code)
    book.cancel(wanted.code)
    assert book.reserve_from_waitlist(entry.id).code == own.code and book.find(own.code).time == dt.time(19)


def assert_no_table_is_shared(book):
    holders = [each for each in book.page(limit=10_000).items if each.status == "confirmed"] + book.waitlist.offers()
    assert holders
    summary = "; ".join(f"{type(each).__name__} {each.time} at {each.table}" for each in holders)
    assert all({*a.table.split("+")}.isdisjoint(b.table.split("+")) for a, b in combinations(holders, 2)), summary


def test_racing_callers_share_no_joined_or_held_table(house_of):
    book = house_of(JOINED).book
    whole_room = reserve(book, 12)
    entries = [wait(book, size, "19:00", 40 + at) for at, size in enumerate((8, 8, 4, 4))]
    work = [lambda: book.cancel(whole_room.code), *[book.waitlist.review] * 3]
    work += [lambda size=size: reserve(book, size) for size in (8, 4, 12, 8)]
    work += [lambda entry=entry: book.reserve_from_waitlist(entry) for entry in entries]

    def attempt(do):
        with suppress(Unavailable):
            do()

    with ThreadPoolExecutor(len(work)) as pool:
        list(pool.map(attempt, work))
    assert_no_table_is_shared(book)
    assert standings(book)[1::2] == ["waiting", "waiting"]


@pytest.mark.slow
def test_processes_killed_in_mid_write_share_no_joined_or_held_table(house_of, set_time):
    set_time("10:00")  # The other processes' time, or their holds would have lapsed for this one.
    book = house_of(JOINED).book
    command = [sys.executable, "-m", "tests.restaurant.churner"]
    churners = [subprocess.Popen([*command, str(seed)], stdout=subprocess.PIPE) for seed in range(3)]
    try:
        for churner in churners:
            assert all(churner.stdout.readline() for _ in range(40))
            churner.kill()
    finally:
        for churner in churners:
            churner.kill()
            churner.communicate()
    with suppress(Unavailable):
        reserve(book, 1)
    assert_no_table_is_shared(book)
    assert Counter(standings(book))["booked"]


def test_orders_are_paced_and_keep_to_serving_times(house_of):
    orders = house_of(VENUE + "[takeout]\norders_per_quarter_hour = 1").orders

    def place(dish="Tea", cents=200, at=None):
        request = OrderRequest(lines=[OrderLine(item=dish)], name="Ana", phone=None, total_cents=cents, pickup_at=at)
        return orders.place(request, request_key=uuid4().hex)

    first, second = place(), place()
    assert (f"{first.pickup_at:%H:%M}", f"{second.pickup_at:%H:%M}") == ("17:20", "17:30")
    with pytest.raises(OrderRefused, match="busy") as refused:
        place(at=first.pickup_at)
    assert f"{refused.value.earliest:%H:%M}" == "17:45"
    with pytest.raises(OrderRefused, match="not served"):
        place("Thali", 900)
