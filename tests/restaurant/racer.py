"""One of many processes that go for the same table: it starts up, waits for the word, and books."""

import sys
from datetime import date, time

from hostline.resources import Resources
from hostline.store import Database
from hostline.store.migrate import RUNTIME_MIGRATIONS
from hostline.support.clock import Clock
from hostline.support.settings import Settings
from restaurant.books import Books
from restaurant.reservations.reservation import Booking, Unavailable
from restaurant.tables import MIGRATIONS


def open_books(settings):
    settings.data_dir.mkdir(exist_ok=True)
    database = Database.from_settings(settings)
    for migrations in (RUNTIME_MIGRATIONS, MIGRATIONS):
        migrations.upgrade(database)
    return Books(Resources(settings, Clock(settings.now), database))


def open_book(settings):
    return open_books(settings).of(None)


if __name__ == "__main__":
    book, number = open_book(Settings.load()), int(sys.argv[1])
    print("ready", flush=True)
    input()
    booking = Booking(date=date(2027, 3, 5), time=time(19, number), party_size=4, name="Racer", phone=None)
    try:
        book.reserve(booking, request_key=sys.argv[1])
        print("booked")
    except Unavailable as refusal:
        print(refusal.reason)
