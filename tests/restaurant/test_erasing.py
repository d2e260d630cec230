"""Erasing a guest, judged by what can still be found in the database."""

import asyncio
import sqlite3
from contextlib import closing
from datetime import date, time

import httpx
import pytest
from sqlalchemy import inspect
from typer.testing import CliRunner

from hostline import App, SessionConfig, SessionManager, Settings, load_app
from hostline.cli.commands import commands
from hostline.language import say_digits
from hostline.server.api import create_api
from hostline.server.auth import Principal
from hostline.store import database as database_module
from hostline.support.errors import InvalidRequest, SessionEnded, SessionNotFound
from restaurant.orders.order import OrderLine, OrderRequest
from restaurant.reservations.reservation import Booking
from tests.restaurant.racer import open_books
from tests.serving import KEY
from tests.support import VENUE, converse, write_venue

NAME, PHONE, OTHER = "Zebediah Quill", "+14155550132", "+14155550177"
TRACES = ("Zebediah", "Quill", "4155550132", "555 0132", "five zero one three two")
BOOKING = f"A table for four on Friday at seven thirty, my name is {NAME}, phone 415 555 0132"
NEVER_SENT = "http://127.0.0.1:8429/hook"


def table(name=NAME, phone=PHONE, day=5):
    return Booking(date=date(2027, 3, day), time=time(19), party_size=2, name=name, phone=phone)


@pytest.fixture
async def start(engine):
    """Managers that are never entered, so that everything stays in the outbox."""
    opened = []

    def start_one(app=None, **overrides):
        waiting = {"webhook_url": NEVER_SENT, "twilio_account_sid": "ACtest", "twilio_auth_token": "t", "api_key": KEY}
        settings = Settings.model_validate(dict(Settings.load()) | waiting | overrides)
        opened.append(SessionManager(app or load_app(), settings))
        return opened[-1]

    yield start_one
    for manager in opened:
        await asyncio.gather(*(session.sleep() for session in manager.awake()))
        await manager.runtime.aclose()


def found_in(manager, traces=TRACES):
    """In every row of every table, and in the bytes of every file in the data folder."""
    with manager.runtime.database.read() as connection:
        tables = inspect(connection).get_table_names()
        stored = str([connection.exec_driver_sql(f'SELECT * FROM "{name}"').all() for name in tables]).encode()
    stored += b"".join(path.read_bytes() for path in manager.runtime.settings.data_dir.rglob("*") if path.is_file())
    return [trace for trace in traces if trace.lower().encode() in stored.lower()]


async def call(manager, *turns, **config):
    session = await manager.create(SessionConfig(**config))
    await converse(session, *turns)
    await session.stop()
    return session.id


async def test_nothing_of_a_guest_is_left_and_nothing_of_another_is_lost(sample_copy, start):
    with (sample_copy / "venue.toml").open("a") as venue:
        venue.write(f'kitchen_url = "{NEVER_SENT}"\n[texts]\nfrom = "+14155550199"\n')
    manager = start()
    books = manager.runtime.services
    house = books.house(None)
    for name, phone in ((NAME, PHONE), ("Ana Stays", OTHER)):
        house.texts.agree(phone)
        house.texts.receive(phone, f"This is {name}", key=phone)
        house.book.reserve_once(table(name, phone, day=6), request_key=f"staff:{phone[-2:]}")
        house.book.waitlist.join(table(name, phone, day=7), request_key=f"staff:{phone[-2:]}")
        order = OrderRequest(lines=[OrderLine(item="Cola")], name=name, phone=phone, total_cents=326)
        house.orders.place(order, request_key=phone[-2:])
        house.inbox.leave(kind="other", text=f"Ring {name}", name=name, phone=phone, request_key=phone[-2:])
    booked = await call(manager, BOOKING, "yes")
    code = house.book.upcoming_for(PHONE)[0].code
    by_code = await call(manager, "I need to cancel my reservation", say_digits(code), "no")
    rang = await call(manager, "Do you have a helipad?", calling_number=PHONE)
    await call(manager, "When do you open? I'm on four one five five five five zero one three two")
    await call(manager, BOOKING, "yes", rehearsal=True)
    house.inbox.leave(kind="other", text=f"{NAME} lost a scarf", name=NAME, phone=None, request_key=f"{by_code}:1")
    theirs = await call(manager, "Are you open on Friday?", calling_number=OTHER)
    (recording := manager.runtime.recording_path(booked)).parent.mkdir()
    recording.write_text(NAME)
    books.summarise_calls()
    assert found_in(manager) == list(TRACES)
    changes = house.book.changes()

    erased = await manager.erase_guest("(415) 555-0132", house.venue.id)

    assert found_in(manager, (*TRACES, "helipad", rang, booked)) == []
    assert erased.compacted and erased.counts.pop("webhooks") > 5 and erased.counts.pop("texts") > 1
    others = {"waitlist": 1, "orders": 1, "text_consents": 1, "recordings": 1}
    assert erased.counts == {"calls": 5, "reservations": 2, "messages": 2} | others
    assert [record.id for record in (await manager.list()).items] == [theirs]
    for records in (house.book, house.book.waitlist, house.orders, house.inbox):
        assert [record.name for record in records.page().items] == ["Ana Stays"]
    assert house.orders.page().items[0].ticket != "acknowledged" and house.texts.standing(OTHER) == "agreed"
    assert house.regulars.by_number(PHONE) is None and house.book.changes() > changes
    assert not any((await manager.erase_guest(PHONE)).counts.values())


async def test_a_reservation_that_changed_hands_loses_only_its_earlier_guest(sample_copy, start):
    manager = start()
    async with client_of(manager) as client:
        asked = table().model_dump(mode="json")
        code = (await client.post("/reservations", json=asked)).json()["code"]
        await client.patch(f"/reservations/{code}", json={"name": "Ana Stays", "phone": OTHER})
        assert (await client.post("/guests/erase", json={"phone": PHONE})).json()["counts"]["reservations"] == 0
        assert found_in(manager) == []
        assert [each["name"] for each in (await client.get("/reservations")).json()["items"]] == ["Ana Stays"]


async def test_a_conversation_that_another_process_has_open_cannot_write_the_guest_back(sample_copy, start):
    session = await start().create()
    await converse(session, BOOKING)
    manager = start()
    assert (await manager.erase_guest(PHONE)).counts["calls"] == 1
    with pytest.raises((SessionNotFound, SessionEnded)):
        await session.send_text("yes")
    assert found_in(manager) == []


def client_of(manager, token=KEY):
    transport, headers = httpx.ASGITransport(create_api(manager)), {"Authorization": f"Bearer {token}"}
    return httpx.AsyncClient(transport=transport, base_url="http://api/v1", headers=headers)


async def test_the_route_is_the_owners_and_keeps_to_one_venue(start, tmp_path):
    for number, name in enumerate(("north", "south")):
        write_venue(tmp_path / "venues" / name, VENUE.replace("0100", f"011{number}"))
    manager = start(venue=tmp_path / "venues")
    for house in manager.runtime.services:
        house.book.reserve(table(), request_key="a")
        await call(manager, "hello", venue=house.venue.id, calling_number=PHONE)
    async with client_of(manager) as client:
        host = create_api(manager).state.gate.issue(Principal("staff", "acme", "ann", "north"), 600)
        erase = {"url": "/guests/erase?venue=north", "json": {"phone": PHONE}}
        assert (await client.post(**erase, headers={"Authorization": f"Bearer {host}"})).status_code == 403
        for phone in ("", "%", "555", "Zebediah"):
            assert (await client.post(**erase | {"json": {"phone": phone}})).status_code == 422
        north = (await client.post(**erase)).json()["counts"]
    assert (north["calls"], north["reservations"]) == (1, 1) and found_in(manager)

    rest = await start(venue=tmp_path / "venues" / "north").erase_guest(PHONE)  # South is no longer loaded.
    assert rest.counts == north and found_in(manager) == []


async def test_the_operator_erases_at_every_venue(start, tmp_path):
    for number, name in enumerate(("north", "south")):
        write_venue(tmp_path / "venues" / name, VENUE.replace("0100", f"011{number}"))
    manager = start(venue=tmp_path / "venues")
    for house in manager.runtime.services:
        house.book.reserve(table(), request_key="a")
    async with client_of(manager) as client:
        host = create_api(manager).state.gate.issue(Principal("staff", "acme", "ann", "north"), 600)
        assert (await client.delete(f"/guests/{PHONE}", headers={"Authorization": f"Bearer {host}"})).status_code == 403
        assert (await client.delete("/guests/nobody")).status_code == 422
        assert (await client.delete(f"/guests/{PHONE}?venue=west")).status_code in (404, 422)
        assert (await client.delete(f"/guests/{PHONE}")).json()["counts"]["reservations"] == 2
    assert found_in(manager) == []


async def test_an_app_with_no_records_of_its_own_has_its_calls_erased(start):
    manager = start(App())
    await manager.create(SessionConfig(calling_number=PHONE))
    with pytest.raises(InvalidRequest, match="country code"):
        await manager.erase_guest("nobody")
    assert (await manager.erase_guest(PHONE)).counts["calls"] == 1 and found_in(manager) == []


async def test_a_reader_or_a_large_database_puts_off_only_the_rewrite(engine, sample_copy, start, monkeypatch):
    manager = start()
    manager.runtime.services.of(None).reserve(table(), request_key="a")
    with manager.runtime.database.read(timeout_s=600) as reader:
        reader.exec_driver_sql("BEGIN")
        reader.exec_driver_sql("SELECT * FROM reservations").all()
        erased = await manager.erase_guest(PHONE)
    assert (erased.counts["reservations"], erased.compacted) == (1, False)
    monkeypatch.setattr(database_module, "QUICK_TO_REWRITE_BYTES", 1)
    assert not (await manager.erase_guest(PHONE)).compacted
    assert (await manager.erase_guest(PHONE, thorough=True)).compacted and found_in(manager) == []


def test_the_command_needs_a_yes_and_also_clears_what_was_once_deleted_by_hand(sample_copy):
    settings = Settings.load()
    house = open_books(settings).house(None)
    house.book.reserve(table(), request_key="a")
    house.inbox.leave(kind="other", text=NAME * 2000, name=NAME, phone=PHONE, request_key="a")
    with closing(sqlite3.connect(settings.data_dir / "hostline.db")) as by_hand:
        by_hand.executescript("PRAGMA secure_delete=OFF; DELETE FROM messages")

    assert "--yes" in str(CliRunner().invoke(commands, ["erase", PHONE]).exception)
    assert "no venue 'x'" in str(CliRunner().invoke(commands, ["erase", PHONE, "--yes", "--at", "x"]).exception)
    assert len(house.book.page().items) == 1
    said = [CliRunner().invoke(commands, ["erase", "415 555 0132", "--yes"]).output for _ in range(2)]
    assert said == [f"Erased {PHONE}:\n  reservations: 1\n", f"Nothing is stored for {PHONE}.\n"]
    assert not any(b"Zebediah" in path.read_bytes() for path in settings.data_dir.glob("hostline.db*"))
