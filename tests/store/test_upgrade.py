"""A database written at the previous revisions opens with everything in it."""

import shutil
from datetime import date

from sqlalchemy import text

from hostline.store import Database, Migrations
from hostline.store.call_log import CallLog
from hostline.store.migrate import RUNTIME_MIGRATIONS
from hostline.support.settings import Settings
from restaurant.tables import MIGRATIONS

THEN = "2027-03-06 03:00:00.000000"
SESSION = text(
    "INSERT INTO sessions (id, status, created_at, updated_at, config, snapshot, version, has_audio, stop_requested) "
    """VALUES (:id, 'ended', :then, :then, :config, '{"agent": "greeter"}', 1, false, false)"""
)
TURN = text("INSERT INTO turns VALUES ('named', 0, :body)")
RESERVATION = text(
    'INSERT INTO reservations (venue, code, request_key, status, name, date, time, party_size, "table", starts_at, '
    "ends_at, created_at) VALUES ('sample', '123456', 'a', 'confirmed', 'Ana', '2027-03-05', '19:00:00.000000', 2, "
    "'2-1', :then, :then, :then)"
)


async def test_sessions_and_reservations_outlast_the_staff_revisions(engine, open_manager, tmp_path):
    settings = Settings.load()
    settings.data_dir.mkdir(exist_ok=True)
    database = Database.from_settings(settings)
    for migrations in (RUNTIME_MIGRATIONS, MIGRATIONS):
        (earlier := tmp_path / migrations.branch).mkdir()
        for revision in migrations.folder.glob("000[12]_*.py"):
            shutil.copy(revision, earlier)
        Migrations(migrations.branch, earlier).upgrade(database)
    with database.write() as connection:
        for session_id, config in {"named": '{"venue": "sample"}', "unnamed": "{}"}.items():
            connection.execute(SESSION, {"id": session_id, "config": config, "then": THEN})
        connection.execute(TURN, {"body": '{"role": "user", "text": "Hello", "timestamp": "2027-03-01T10:00:00Z"}'})
        connection.execute(RESERVATION, {"then": THEN})
    database.close()

    manager = await open_manager()
    records = {record.id: [turn.text for turn in record.transcript] for record in (await manager.list()).items}
    assert records == {"named": ["Hello"], "unnamed": []}
    logged = CallLog(manager.runtime.database, "sample", None).page(None, 10).items
    assert [session.columns["id"] for session in logged] == ["named"]
    house = manager.runtime.services.house(None)
    [reservation] = house.book.page(date(2027, 3, 5)).items
    assert (reservation.name, reservation.seated_at, house.orders.paused()) == ("Ana", None, False)
