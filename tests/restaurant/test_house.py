import shutil
from datetime import date, time

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from hostline import SessionManager, load_app
from hostline.resources import CallInfo
from hostline.store import Database, Migrations
from hostline.support.errors import HostlineError
from hostline.support.settings import Settings
from restaurant.reservations.reservation import Booking
from restaurant.tables import MIGRATIONS, metadata
from tests.restaurant.racer import open_books


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def cola_cents(house):
    return house.menu.by_name["Cola"].variations[0].price_cents


def test_edits_show_at_once_and_nothing_is_read_again_without_one(house):
    assert house.menu is house.menu
    edit(house.folder / "menu.csv", "Drinks,3.00", "Drinks,3.25")
    edit(house.folder / "venue.toml", "max_party = 8", "max_party = 6")
    assert (cola_cents(house), house.book.venue.reservations.max_party) == (325, 6)


def test_a_bad_edit_keeps_the_last_good_version_even_in_a_new_process(house, caplog):
    edit(house.folder / "menu.csv", "Drinks,3.00", "Drinks,3.25")
    assert cola_cents(house) == 325
    edit(house.folder / "menu.csv", "category,price", "category,cost")
    edit(house.folder / "venue.toml", "timezone", "zone")
    assert (cola_cents(house), cola_cents(house)) == (325, 325)
    assert caplog.text.count("no column is headed price") == 1

    restarted = open_books(Settings.load())
    assert (cola_cents(restarted.house(None)), restarted.of(None).venue.id) == (325, "juniper")
    with pytest.raises(HostlineError, match=r"venue\.toml, line"):
        list(restarted.describe())
    edit(house.folder / "menu.csv", "category,cost", "category,price")
    edit(house.folder / "menu.csv", "Drinks,3.25", "Drinks,4")
    assert cola_cents(restarted.house(None)) == 400


def test_files_that_were_never_good_stop_the_start(sample_copy):
    edit(sample_copy / "menu.csv", "category,price", "category,cost")
    with pytest.raises(HostlineError, match=r"menu\.csv, row 1: no column is headed price"):
        open_books(Settings.load())


def test_an_edit_that_spoils_one_row_takes_that_dish_off_and_is_logged(house, caplog):
    edit(house.folder / "menu.csv", "Drinks,3.00", "Drinks,three")
    assert "Cola" not in house.menu.by_name and "Tiramisu" in house.menu.by_name
    assert caplog.text.count("price 'three'") == 1


def test_a_database_from_the_first_revision_opens_whole(engine, sample_copy, tmp_path):
    settings = Settings.load()
    for folder in (settings.data_dir, tmp_path / "first"):
        folder.mkdir()
    shutil.copy(MIGRATIONS.folder / "0001_reservations.py", tmp_path / "first")
    database = Database.from_settings(settings)
    Migrations(MIGRATIONS.branch, tmp_path / "first").upgrade(database)
    row = """1, 'juniper', '123456', 'key', 'confirmed', 'Ana', '+14155550132', '2027-03-05', '19:00:00.000000', 8,
        '8-1', '2027-03-06 03:00:00.000000', '2027-03-06 04:30:00.000000', '2027-03-01 18:00:00.000000'"""
    with database.write() as connection:
        connection.execute(text(f"INSERT INTO reservations VALUES ({row})"))

    book = open_books(settings).of(None)
    (kept,) = book.upcoming_for("+14155550132")
    assert kept.booking == Booking(date=date(2027, 3, 5), time=time(19), party_size=8, name="Ana", phone=kept.phone)
    assert book.check(kept.date, kept.time, 8) == "full"
    book.change("123456", {"allergies": ["peanuts"]})
    assert book.find("123456") == kept.model_copy(update={"allergies": ["peanuts"], "revision": 2})
    house = open_books(settings).house(None)
    house.for_caller(CallInfo("call")).book.cancel("123456")
    assert [(write.record, write.earlier) for write in house.call_writes.of("call")] == [
        ("123456", {"status": "confirmed"})
    ]
    with database.read() as connection:
        options = {"include_name": lambda name, kind, _: kind != "table" or name in metadata.tables}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []


def test_a_repeated_message_is_stored_once(house):
    said = {"kind": "complaint", "name": "Ana", "phone": None, "request_key": "a"}
    first = house.inbox.leave(text="Cold soup.", **said)
    second = house.inbox.leave(text="Cold soup, twice.", **said)
    assert first.id == second.id and house.inbox.page().items == [second]


def test_a_renamed_folder_is_warned_of_at_start_up(house, monkeypatch, caplog):
    booking = Booking(date=date(2027, 3, 5), time=time(19), party_size=2, name="Ana", phone="+14155550132")
    house.book.reserve(booking, request_key="a")
    monkeypatch.setenv("HOSTLINE_VENUE", str(shutil.copytree(house.folder, house.folder.with_name("renamed"))))
    SessionManager(load_app())
    assert 'add id = "juniper"' in caplog.text
