import subprocess
import sys
from collections import Counter
from datetime import date, time

import pytest

from hostline.support.settings import Settings
from restaurant.reservations.reservation import Booking, Unavailable
from tests.restaurant.racer import open_book
from tests.support import write_venue

FRIDAY = date(2027, 3, 5)


def booking(at=time(19), party_size=4, day=FRIDAY):
    return Booking(date=day, time=at, party_size=party_size, name="Ana", phone="+14155550132")


@pytest.fixture(autouse=True)
def venue(engine, tmp_path, monkeypatch):
    monkeypatch.setenv("HOSTLINE_VENUE", str(write_venue(tmp_path / "venue")))


@pytest.fixture
def book():
    return open_book(Settings.load())


def test_a_repeated_request_makes_one_reservation(book):
    first = book.reserve(booking(), request_key="a")
    assert book.reserve(booking(), request_key="a") == first
    assert open_book(Settings.load()).page().items == [first]


def test_an_overlap_is_refused_with_the_nearest_times_either_side(book):
    book.reserve(booking(), request_key="a")
    with pytest.raises(Unavailable, match="full"):
        book.reserve(booking(time(19, 30)), request_key="b")
    assert [seating.time for seating in book.alternatives(FRIDAY, time(19, 30), 4)] == [time(17, 30), time(20, 30)]


def test_alternatives_to_a_time_after_closing_are_at_the_end_of_that_night(book):
    assert [seating.time for seating in book.alternatives(FRIDAY, time(0, 45), 4)] == [time(0, 30)]


def test_a_full_day_offers_the_next_open_one(book):
    wednesday = date(2027, 3, 3)
    for at in (time(7), time(8, 30), time(10)):
        book.reserve(booking(at, day=wednesday), request_key=str(at))
    assert [(seating.day, seating.time) for seating in book.alternatives(wednesday, time(9), 4)] == [(FRIDAY, time(17))]


def test_a_failed_move_keeps_the_original(book):
    original = book.reserve(booking(), request_key="a")
    other = book.reserve(booking(time(21)), request_key="b")
    with pytest.raises(Unavailable):
        book.change(original.code, {"time": time(20, 30)})
    assert book.page().items == [original, other]


def test_a_reservation_is_not_in_its_own_way_and_a_cancelled_one_is_in_nobodys(book):
    code = book.reserve(booking(), request_key="a").code
    assert book.change(code, {"time": time(19, 15)}).time == time(19, 15)
    book.cancel(code)
    assert book.reserve(booking(), request_key="b").table == "4-1"


@pytest.mark.slow
def test_twenty_processes_racing_for_the_last_table_make_one_booking():
    command = [sys.executable, "-m", "tests.restaurant.racer"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen([*command, str(number)], **pipes) for number in range(20)]
    try:
        # They have also raced to create and migrate the database.
        assert [racer.stdout.readline() for racer in racers] == ["ready\n"] * 20
        for racer in racers:
            print(file=racer.stdin, flush=True)
        outcomes = Counter(racer.communicate(timeout=120)[0].strip() for racer in racers)
    finally:
        for racer in racers:
            racer.kill()
    assert outcomes == {"booked": 1, "full": 19}
    assert len(open_book(Settings.load()).page().items) == 1
