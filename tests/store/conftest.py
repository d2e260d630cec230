import pytest

from hostline.store import Database
from hostline.store.migrate import RUNTIME_MIGRATIONS
from hostline.support.settings import Settings


@pytest.fixture
def database(engine):
    settings = Settings.load()
    settings.data_dir.mkdir(exist_ok=True)
    database = Database.from_settings(settings)
    RUNTIME_MIGRATIONS.upgrade(database)
    yield database
    database.close()


@pytest.fixture
def server(request, engine):
    return request.getfixturevalue("postgres") if engine == "postgres" else None
