"""What `record_retention_days` deletes, and what it never does."""

import asyncio
from datetime import UTC, date, datetime, time

import pytest
from sqlalchemy import select

from hostline.store import Database
from hostline.store.tables import outbox
from hostline.support.settings import Settings
from restaurant.guests import inbox, retention
from restaurant.orders.order import OrderLine, OrderRequest
from restaurant.reservations.reservation import Booking
from tests.restaurant.racer import open_books

OLD, STAYS, STOPPED = "+14155550132", "+14155550177", "+14155550178"
THEN = "2021-03-01T18:00:00-08:00"  # A Monday that is past by any clock.


def table(name, phone, day):
    return Booking(date=date(2021, 3, day), time=time(19), party_size=2, name=name, phone=phone)


@pytest.fixture
def house(engine, sample_copy, monkeypatch):
    """Of each kind of record, some that are over by March 10th and some that are not."""
    monkeypatch.setenv("HOSTLINE_NOW", THEN)
    monkeypatch.setattr(inbox, "wall_time", lambda: datetime.fromisoformat(THEN))
    with (sample_copy / "venue.toml").open("a") as venue:
        venue.write('kitchen_url = "http://127.0.0.1:8429/never"\n[texts]\nfrom = "+14155550199"\n')
    house = open_books(Settings.load()).house(None)
    house.texts.set_stopped(STOPPED, True)
    for phone in (OLD, STAYS):
        house.texts.agree(phone)
    for key in "abc":
        house.book.reserve(table("Past", OLD, 2 + "abc".index(key)), request_key=key)
    house.book.reserve(table("Upcoming", STAYS, 19), request_key="d")
    house.book.waitlist.leave(house.book.waitlist.join(table("Left", OLD, 5), request_key="a").id)
    house.book.waitlist.join(table("Waiting", STAYS, 20), request_key="b")
    for name, phone in (("Collected", OLD), ("Open", None)):
        asked = OrderRequest(lines=[OrderLine(item="Cola")], name=name, phone=phone, total_cents=326)
        order = house.orders.place(asked, request_key=name)
        message = house.inbox.leave(kind="other", text="Hello", name=name, phone=phone, request_key=name)
        if phone:
            house.orders.mark(order.code, "collected")
            house.inbox.mark(message.id, "done")
    return house


def names(house):
    kinds = (house.book, house.book.waitlist, house.orders, house.inbox)
    return [[record.name for record in records.page().items] for records in kinds]


def test_only_what_is_over_is_deleted(house, monkeypatch):
    monkeypatch.setattr(retention, "AT_A_TIME", 2)
    database, before = Database.from_settings(Settings.load()), names(house)
    assert {text.phone for text in house.texts.page().items} == {OLD, STAYS}
    retention.forget_records(None, database, datetime(2021, 3, 1, tzinfo=UTC))
    assert names(house) == before

    retention.forget_records(None, database, datetime(2021, 3, 10, tzinfo=UTC))
    assert names(house) == [["Upcoming"], ["Waiting"], ["Open"], ["Open"]]
    assert {text.phone for text in house.texts.page().items} == {STAYS}
    assert [house.texts.standing(phone) for phone in (OLD, STAYS, STOPPED)] == ["unasked", "agreed", "stopped"]
    with database.read() as connection:
        assert not any(OLD in body for body in connection.scalars(select(outbox.c.body)))


async def test_it_takes_its_own_setting(house, open_manager):
    before = names(house)
    manager = await open_manager(retention_days=0.000001, now="2021-03-15T12:00:00-07:00")
    await (await manager.create()).stop()
    async with asyncio.timeout(60):
        while (await manager.list()).items:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    assert names(house) == before

    await open_manager(record_retention_days=5, now="2021-03-15T12:00:00-07:00")
    async with asyncio.timeout(60):
        while names(house) != [["Upcoming"], ["Waiting"], ["Open"], ["Open"]]:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
