"""How long a call's queries take with 50 venues and a million stored reservations, on SQLite and PostgreSQL.

uv run python -m bench.availability
"""

import random
import shutil
import statistics
import tempfile
import time
from datetime import UTC, date, datetime, timedelta
from datetime import time as clock_time
from itertools import count, islice
from pathlib import Path

from sqlalchemy import insert, literal, select, true, union_all

from hostline.store import Database
from hostline.support.settings import Settings
from restaurant.reservations.reservation import Booking
from restaurant.reservations.seating import seats_by_table
from restaurant.staff.board import read_board
from restaurant.tables import reservations
from restaurant.venue import SAMPLE_VENUE
from tests.postgres import PROGRAMS, postgres_server
from tests.restaurant.racer import open_books
from tests.support import NOW

VENUES, EACH, RUNS = 50, 20_000, 500
TODAY, DAYS_AHEAD = date(2027, 3, 1), 30
# Every table is taken for each of these, every day: 72 reservations, and nothing free.
SITTINGS = [clock_time(*at) for at in ((11, 30), (13, 0), (17, 0), (18, 30), (20, 0), (21, 30))]
GUESTS = 5000


def phone(number):
    return f"+1415{5_550_000 + number % GUESTS}"


def full_book(venue):
    """From a month ahead, back in time."""
    for days_back in count(-DAYS_AHEAD):
        day = TODAY - timedelta(days_back)
        for at in SITTINGS:
            starts_at = datetime.combine(day, at, venue.timezone).astimezone(UTC)
            when = {"date": day, "time": at, "starts_at": starts_at, "ends_at": starts_at + timedelta(minutes=90)}
            for table, seats in seats_by_table(venue).items():
                yield when | {"table": table, "party_size": seats, "created_at": starts_at - timedelta(3)}


def fill(database, venues):
    first, *others = venues
    rows = [
        row
        | {"venue": first.id, "code": str(100_000 + 41 * number), "request_key": f"stored:{number}"}
        | {"status": "confirmed", "name": "Maria Lopez", "phone": phone(number)}
        for number, row in enumerate(islice(full_book(first), EACH))
    ]
    ids = union_all(*(select(literal(venue.id).label("venue")) for venue in others)).subquery()
    copied = [column for column in reservations.c if column.name not in ("position", "venue")]
    # In order of time, so that one venue's rows are scattered among the others', as they are in service.
    copies = select(ids.c.venue, *copied).select_from(reservations.join(ids, true())).order_by(reservations.c.starts_at)
    with database.write(timeout_s=1800) as connection:
        connection.execute(insert(reservations), rows)
        connection.execute(insert(reservations).from_select(["venue", *(column.name for column in copied)], copies))


def measure(engine, folder, url):
    for number in range(VENUES):
        (venue := folder / "venues" / f"venue-{number}").mkdir(parents=True)
        shutil.copy(SAMPLE_VENUE / "menu.csv", venue)
        shutil.copy(SAMPLE_VENUE / "modifiers.csv", venue)
        text = (SAMPLE_VENUE / "venue.toml").read_text()
        (venue / "venue.toml").write_text(text.replace("+14155550100", f"+1415556{number:04}"))
    settings = Settings(venue=folder / "venues", data_dir=folder / "data", database_url=url, now=NOW)
    books, chance, keys = open_books(settings), random.Random(0), count()
    houses, database = list(books), Database.from_settings(settings)
    fill(database, [house.venue for house in houses])

    def day(beyond=0):
        return TODAY + timedelta(beyond + chance.randint(1, 14))

    def reserve(house):
        booking = Booking(date=day(DAYS_AHEAD), time=clock_time(19), party_size=2, name="Ana", phone=phone(0))
        house.book.reserve(booking, request_key=str(next(keys)))

    queries = {
        "availability check": lambda house: house.book.check(day(), clock_time(19), 4),
        "alternatives, two full weeks": lambda house: house.book.alternatives(day(), clock_time(19), 4),
        "find by phone": lambda house: house.book.upcoming_for(phone(chance.randrange(GUESTS))),
        "find by code": lambda house: house.book.find(str(100_000 + 41 * chance.randrange(EACH))),
        "reserve, with a new code": reserve,
        "staff board": lambda house: read_board(house, day()),
    }
    for name, query in queries.items():
        report(engine, name, [timed(query, chance.choice(houses)) for _ in range(RUNS)])
    report(engine, "`check`, all venues", [timed(lambda: list(books.describe())) for _ in range(5)])
    database.close()


def timed(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - started) * 1000


def report(engine, name, times_ms):
    p99 = statistics.quantiles(times_ms, n=100, method="inclusive")[98]
    print(f"{engine:<11} {name:<30} median {statistics.median(times_ms):7.2f} ms   p99 {p99:7.2f} ms", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure("SQLite", Path(scratch), None)
    if PROGRAMS is None:
        raise SystemExit("PostgreSQL is not installed, so it was not measured.")
    with tempfile.TemporaryDirectory() as scratch, postgres_server(durable=True) as server:
        measure("PostgreSQL", Path(scratch), server.new_database())
