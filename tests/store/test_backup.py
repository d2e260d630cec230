"""`backup` and `restore`, as they are typed."""

import errno
import os
import shutil
import stat
from contextlib import closing, contextmanager
from datetime import date, time
from pathlib import Path
from zipfile import ZipFile

import pytest
from sqlalchemy import inspect
from typer.testing import CliRunner

from hostline import SessionManager, Settings, load_app
from hostline.backup.archive import DATABASE, MANIFEST
from hostline.cli.commands import commands
from hostline.resources import Resources
from hostline.store import Database
from hostline.store.migrate import RUNTIME_MIGRATIONS
from hostline.support.clock import Clock
from hostline.support.data_folder import operator_key
from hostline.support.errors import HostlineError
from restaurant.books import Books
from restaurant.reservations.reservation import Booking
from restaurant.tables import MIGRATIONS
from tests.postgres import PROGRAMS
from tests.support import EVERY_DETAIL, VENUE, booked, converse, write_venue

ARCHIVE = Path("backup.zip")


def hostline(*arguments):
    """What it printed. The environment is put back, as it would be for another process."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "environ", dict(os.environ))
        return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False).output


@contextmanager
def opened():
    settings = Settings.load()
    settings.data_dir.mkdir(exist_ok=True)
    with closing(Database.from_settings(settings)) as database:
        for migrations in (RUNTIME_MIGRATIONS, MIGRATIONS):
            migrations.upgrade(database)
        yield database, Books(Resources(settings, Clock(settings.now), database)).of(None)


def guests(*added):
    with opened() as (_, book):
        for name in added:
            booking = Booking(date=date(2027, 3, 5), time=time(19), party_size=2, name=name, phone=None)
            book.reserve(booking, request_key=name)
        return sorted(reservation.name for reservation in book.page().items)


def files():
    found = (path for path in Path.cwd().rglob("*") if path.is_file() and "hostline.db" not in path.name)
    return {path: path.read_bytes() for path in found if path.parent.name != "last-good"}


def rewritten(**changes):
    with ZipFile(ARCHIVE) as good, ZipFile("changed.zip", "w") as changed:
        for name, content in ({name: good.read(name) for name in good.namelist()} | changes).items():
            if content is not None:
                changed.writestr(name, content)
    return "changed.zip"


@pytest.fixture(autouse=True)
def programs(monkeypatch):
    if PROGRAMS:
        monkeypatch.setenv("PATH", f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def venue(engine, tmp_path, monkeypatch):
    """An installation that was backed up with Ana in its book, and has since gained Bo."""
    monkeypatch.setenv("HOSTLINE_VENUE", str(folder := write_venue(tmp_path / "place")))
    guests("Ana")
    operator_key(Settings.load())
    hostline("backup", ARCHIVE)
    guests("Bo")
    (folder / "venue.toml").write_text(VENUE + "# Edited since.\n")
    return folder


async def test_a_backup_taken_in_service_restores_on_a_new_machine(engine, server, monkeypatch, tmp_path):
    archive = tmp_path / "data" / "nightly.zip"
    (write_venue(tmp_path / "place") / "knowledge").mkdir()
    (tmp_path / "place" / "knowledge" / "café.md").write_text("# Parking\n\nBehind the bank.")
    (tmp_path / ".env").write_text(dotenv := "HOSTLINE_VENUE=place\nTWILIO_AUTH_TOKEN=kept\n")
    async with SessionManager(load_app(), Settings.load()) as manager:
        key, session = operator_key(manager.runtime.settings), await manager.create()
        hostline("backup", archive)
        await converse(session, EVERY_DETAIL, "yes")
        book, transcript = booked(manager), session.transcript
        (recording := manager.runtime.recording_path(session.id)).parent.mkdir()
        recording.write_bytes(b"audio")
        assert ("HOSTLINE_DATABASE_URL" in hostline("backup", archive)) == bool(server)
        await converse(session, "cancel my reservation", "yes")
        assert len(book) == 1 and booked(manager) != book
    with ZipFile(archive) as saved:
        assert not [name for name in saved.namelist() if "nightly" in name or "hostline.db" in name]

    (machine := tmp_path / "new machine").mkdir()
    monkeypatch.chdir(machine)
    monkeypatch.setenv("HOSTLINE_DATA_DIR", str(machine / "data"))
    if server:
        monkeypatch.setenv("HOSTLINE_DATABASE_URL", server.new_database())
    with pytest.raises(HostlineError, match="--venue DIR"):
        hostline("restore", archive)
    monkeypatch.setenv("HOSTLINE_VENUE", "place")
    assert "replaced" not in hostline("restore", archive)
    monkeypatch.delenv("HOSTLINE_VENUE")
    assert (machine / ".env").read_text() == dotenv and (machine / "place" / "knowledge" / "café.md").exists()
    for secret in (archive, machine / ".env", machine / "data" / "api_key"):
        assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    async with SessionManager(load_app(), Settings.load()) as manager:
        assert (booked(manager), operator_key(manager.runtime.settings)) == (book, key)
        assert (await manager.get(session.id)).transcript == transcript
        assert manager.runtime.recording_path(session.id).read_bytes() == b"audio"
        await converse(await manager.create(), EVERY_DETAIL.replace("Friday", "Saturday"), "yes")
        assert len(booked(manager)) == 2


def test_a_restore_sets_aside_all_that_it_replaces(venue, server, tmp_path, monkeypatch):
    (venue / "notes.txt").write_text("New since.")
    with opened() as (database, _), database.write() as connection:
        connection.exec_driver_sql("CREATE TABLE of_a_later_release (id TEXT REFERENCES sessions (id))")
    said = hostline("restore", ARCHIVE)
    (data_aside,), (venue_aside,) = (folder.glob(".before-restore-*") for folder in (tmp_path / "data", venue))
    assert str(data_aside) in said and str(venue_aside) in said
    assert (venue / "venue.toml").read_text() == VENUE and not (venue / "notes.txt").exists()
    assert sorted(path.name for path in venue_aside.iterdir()) == ["notes.txt", "venue.toml"]
    hostline("restore", ARCHIVE)
    assert guests() == ["Ana"]
    with opened() as (database, _), database.read() as connection:
        assert "of_a_later_release" not in inspect(connection).get_table_names()

    if server:
        hostline("restore", rewritten(**{DATABASE: (data_aside / "postgres.dump").read_bytes()}))
    else:
        monkeypatch.setenv("HOSTLINE_DATA_DIR", str(data_aside))
    assert guests() == ["Ana", "Bo"]


def test_settings_in_force_and_kept_venues_are_left_alone(venue):
    Path(".env").write_text("HOSTLINE_SILENCE_S=5\n")
    said = hostline("restore", rewritten(**{"settings/.env": b"HOSTLINE_SILENCE_S=7\n"}), "--keep-venues")
    assert "5" in Path(".env").read_text() and "7" in Path(".env.from-backup").read_text()
    assert ".env.from-backup" in said and "Edited" in (venue / "venue.toml").read_text() and guests() == ["Ana"]


def test_a_failed_backup_leaves_the_last_one_whole(venue, monkeypatch):
    def full(_file):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = files()
    with pytest.raises(HostlineError, match="is not a Hostline backup"):
        hostline("backup", venue / "venue.toml")
    with pytest.raises(HostlineError, match="Cannot back up to"):
        hostline("backup", venue / "venue.toml" / "backup.zip")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(HostlineError, match="No space left"):
        hostline("backup", ARCHIVE)
    assert files() == before


def test_an_empty_installation_does_not_replace_a_backup(engine):
    with pytest.raises(HostlineError, match="no Hostline database"):
        hostline("backup", ARCHIVE)
    assert files() == {}


def test_a_damaged_or_foreign_archive_changes_nothing(venue, engine, tmp_path):
    def refused(path, reason):
        before = files()
        with pytest.raises(HostlineError, match=reason):
            hostline("restore", path)
        assert files() == before

    good, bad = ARCHIVE.read_bytes(), Path("bad.zip")
    middle = len(good) // 2
    for content in (good[:middle], good[:middle] + bytes(50) + good[middle + 50 :]):
        bad.write_bytes(content)
        refused(bad, "is damaged")
    refused("absent.zip", "No such file")
    refused(venue / "venue.toml", "not a Hostline backup")
    refused(shutil.make_archive("foreign", "zip", venue), "not a Hostline backup")
    for name in ("data/../../escaped", str(tmp_path / "escaped"), "settings/agent.py", "venues/.git/config"):
        refused(rewritten(**{name: b"x"}), "no backup holds")
    for change in ({DATABASE: None}, {DATABASE: b"not one"}, {MANIFEST: b"{}"}):
        refused(rewritten(**change), "is damaged")
    with ZipFile(ARCHIVE) as archive:
        manifest = archive.read(MANIFEST).decode()
    refused(rewritten(**{MANIFEST: manifest.replace('"format":1', '"format":2')}), "newer release")
    kinds = ("SQLite", "PostgreSQL") if engine == "sqlite" else ("PostgreSQL", "SQLite")
    refused(rewritten(**{MANIFEST: manifest.replace(*kinds)}), "of the same kind")
    with opened():
        refused(ARCHIVE, "Stop every Hostline process")
    assert guests() == ["Ana", "Bo"]


def test_a_restore_that_fails_part_way_is_undone(venue, server, monkeypatch):
    move = shutil.move

    def failing(source, target):
        if source.name == DATABASE:
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        move(source, target)

    if server:  # The dump makes this table too, after the others have been dropped.
        with opened() as (database, _), database.write() as connection:
            connection.exec_driver_sql("ALTER TABLE sold_out RENAME TO was; CREATE VIEW sold_out AS SELECT 1")
    monkeypatch.setattr(shutil, "move", failing)
    before = files()
    with pytest.raises(HostlineError, match=r"Input/output error|already exists"):
        hostline("restore", ARCHIVE)
    assert before.items() <= files().items() and guests() == ["Ana", "Bo"]


def test_a_damaged_sqlite_file_is_not_backed_up_but_is_restored_over(tmp_path):
    guests("Ana")
    hostline("backup", ARCHIVE)
    (tmp_path / "data" / "hostline.db").write_bytes(b"garbage" * 1000)
    with pytest.raises(HostlineError, match="Cannot copy the database"):
        hostline("backup", ARCHIVE)
    hostline("restore", ARCHIVE)
    assert guests() == ["Ana"]


@pytest.mark.parametrize("engine", ["postgres"], indirect=True)
@pytest.mark.skipif(PROGRAMS is None, reason="PostgreSQL is not installed (apt install postgresql)")
def test_postgresql_without_its_programs_says_what_to_install(venue, monkeypatch):
    monkeypatch.setenv("PATH", str(venue))
    for command, program in (("backup", "pg_dump"), ("restore", "pg_restore")):
        with pytest.raises(HostlineError, match=f"{program} is not installed.*postgresql-client"):
            hostline(command, ARCHIVE)
