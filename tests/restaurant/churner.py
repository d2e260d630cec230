"""Books, cancels, waits and takes offers for one time, until it is killed. It prints a line for each."""

import sys
from contextlib import suppress
from random import Random
from uuid import uuid4

from hostline.support.errors import HostlineError
from hostline.support.settings import Settings
from restaurant.reservations.reservation import Booking
from tests.restaurant.racer import open_book

if __name__ == "__main__":
    book, chance = open_book(Settings.load()), Random(sys.argv[1])
    while True:
        size, phone = chance.choice([2, 4, 8, 12]), f"+1415555{chance.randrange(10_000):04}"
        booking = Booking(date="2027-03-01", time="19:00", party_size=size, name="Racer", phone=phone)
        try:
            book.reserve(booking, request_key=uuid4().hex)
        except HostlineError:
            book.waitlist.join(booking, request_key=uuid4().hex)
        with suppress(HostlineError, IndexError):
            book.reserve_from_waitlist(chance.choice(book.waitlist.offers()).id)
        with suppress(HostlineError, IndexError):
            book.cancel(chance.choice([each for each in book.page().items if each.status == "confirmed"]).code)
        print(flush=True)
