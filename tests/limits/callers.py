"""Callers for these tests. Run as a module, it is a process that waits for the word and then books and guesses."""

import datetime as dt
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from uuid import uuid4

from hostline.resources import CallInfo
from hostline.support.settings import Settings
from restaurant.dialogue.commands import BookTable, NoteGuest
from restaurant.limits.caps import OverLimit
from restaurant.reservations.reservation import Booking
from tests.restaurant.racer import open_books

TRIES = 6


def day(number):
    return dt.date(2027, 3, 5) + dt.timedelta(weeks=number)


def guest(number):
    return NoteGuest(name="Maria Lopez", phone=f"+141555501{number:02}")


def table(number, **more):
    return BookTable(date=day(number), time="19:00", party_size=2, booking="another", **more)


def from_address(restaurant, source):
    call = restaurant.call()
    call.info = replace(call.info, source=source)
    return call


def race(errand):
    """What came of each try, in two processes that start together."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as cleanup:
        racers = []
        for number in range(2):
            command = [sys.executable, "-m", "tests.limits.callers", errand, str(number)]
            racers.append(cleanup.enter_context(subprocess.Popen(command, **pipes)))
            cleanup.callback(racers[-1].kill)
        assert [racer.stdout.readline() for racer in racers] == ["ready\n"] * 2
        for racer in racers:
            print(file=racer.stdin, flush=True)
        return Counter(line for racer in racers for line in racer.communicate(timeout=120)[0].split())


def _book(house, call, number):
    booking = Booking(date=day(number), time=dt.time(19), party_size=2, name="Racer", phone=guest(number).phone)
    try:
        house.for_caller(call).book.reserve(booking, request_key=call.session_id)
    except OverLimit:
        return "refused"
    return "booked"


if __name__ == "__main__":
    house, first = open_books(Settings.load()).house(None), int(sys.argv[2]) * TRIES
    print("ready", flush=True)
    input()
    for number in range(first, first + TRIES):
        call = CallInfo(uuid4().hex, source="one address")
        print(_book(house, call, number) if sys.argv[1] == "book" else house.codes.judge(call, 0, "000000", None))
