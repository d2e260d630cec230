import shutil
from datetime import timedelta

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from hostline.store import Database, Migrations, tables
from hostline.store.migrate import RUNTIME_MIGRATIONS
from hostline.store.passwords import StaffPasswords
from hostline.store.revoked_tokens import KEPT_AFTER_EXPIRY, RevokedTokens
from hostline.support.clock import wall_time
from hostline.support.settings import Settings


def test_an_earlier_database_gains_the_tables_and_keeps_its_passwords(engine, tmp_path):
    settings = Settings.load()
    settings.data_dir.mkdir(exist_ok=True)
    database = Database.from_settings(settings)
    (earlier := tmp_path / "earlier").mkdir()
    for revision in RUNTIME_MIGRATIONS.folder.glob("000[1-6]_*.py"):
        shutil.copy(revision, earlier)
    Migrations(RUNTIME_MIGRATIONS.branch, earlier).upgrade(database)
    stamp = StaffPasswords(database).set("north", "correct horse battery")

    RUNTIME_MIGRATIONS.upgrade(database)
    with database.read() as connection:
        differences = str(compare_metadata(MigrationContext.configure(connection), tables.metadata))
    assert "wrong_keys" not in differences and "revoked_tokens" not in differences
    assert StaffPasswords(database).stamp("north") == stamp
    database.close()


def test_a_revoked_token_is_forgotten_only_well_after_it_expires(database):
    revoked, minute = RevokedTokens(database), timedelta(minutes=1)
    for token_id, expired_for in (("old", KEPT_AFTER_EXPIRY + minute), ("recent", minute), *[("live", -minute)] * 2):
        revoked.add(token_id, wall_time() - expired_for)
    assert revoked.among(["old", "recent", "live", "other"]).keys() == {"recent", "live"}
