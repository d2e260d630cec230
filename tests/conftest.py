import asyncio
import gc
import logging
import os
import shutil
from contextlib import AsyncExitStack, nullcontext

import pytest
from hypothesis import settings as hypothesis_settings

from hostline import SessionManager, Settings, load_app
from hostline.store import Database
from hostline.store.migrate import RUNTIME_MIGRATIONS
from hostline.support import data_folder
from restaurant.tables import MIGRATIONS
from restaurant.venue import SAMPLE_VENUE
from tests.postgres import needs_postgres, postgres_server
from tests.steady_models import steady_models
from tests.support import NOW, VENDOR_VARIABLES
from tests.virtual_time import VirtualTimeLoop

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if needs_postgres.mark in item.iter_markers("skipif"):
            item.add_marker(pytest.mark.long)


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would walk all that the tests have imported.


def pytest_asyncio_loop_factories(item):
    marker = item.get_closest_marker("virtual_time")
    return {"virtual": VirtualTimeLoop} if marker and marker.args != (False,) else {"real": asyncio.new_event_loop}


@pytest.fixture(scope="session")
def clauses_said(tmp_path_factory, worker_id):
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "clauses"
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture(autouse=True)
def models(request, clauses_said):
    """Only the models' own tests load them afresh."""
    with nullcontext() if request.path.parent.name == "local" else steady_models(clauses_said):
        yield


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test sees the developer's keys, `.env` or data, so none can reach a vendor or a real book."""
    for name in list(os.environ):
        if name.startswith(VENDOR_VARIABLES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOSTLINE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("HOSTLINE_NOW", NOW)
    monkeypatch.chdir(tmp_path)
    # A command in an earlier test may have quietened them.
    logging.getLogger().setLevel(logging.WARNING)
    logging.getLogger("hostline").setLevel(logging.NOTSET)


@pytest.fixture
def sample_copy(tmp_path, monkeypatch):
    folder = shutil.copytree(SAMPLE_VENUE, tmp_path / "juniper", ignore=shutil.ignore_patterns("knowledge"))
    monkeypatch.setenv("HOSTLINE_VENUE", str(folder))
    monkeypatch.setenv("HOSTLINE_NOW", "2027-03-01T18:00:00-08:00")
    return folder


@pytest.fixture(scope="session")
def postgres():
    """One server for each test process. A test that stops or freezes it must leave it running."""
    with postgres_server() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=needs_postgres)])
def engine(request, isolated, monkeypatch):
    """Runs a test on each kind of database, and names the kind. Put it before fixtures that open the database."""
    if request.param == "sqlite":
        yield request.param
        return
    server = request.getfixturevalue("postgres")
    monkeypatch.setenv("HOSTLINE_DATABASE_URL", url := server.new_database())
    yield request.param
    server.drop_database(url)


@pytest.fixture(scope="session")
def empty_book(tmp_path_factory):
    """The restaurant's SQLite file, migrated once for all the tests that would start with none."""
    database = Database.from_settings(Settings(data_dir=(folder := tmp_path_factory.mktemp("empty"))))
    for migrations in (RUNTIME_MIGRATIONS, MIGRATIONS):
        migrations.upgrade(database)
    database.close()
    return folder / "hostline.db"


@pytest.fixture
async def open_manager(empty_book):
    """Opens a manager on this test's database. Keywords override settings; the app defaults to the restaurant."""
    async with AsyncExitStack() as cleanup:

        async def open_one(app=None, **overrides):
            settings = Settings.model_validate(dict(Settings.load()) | overrides)
            if app is None and not settings.database_url and not settings.data_dir.exists():
                data_folder.prepare(settings.data_dir)
                shutil.copy(empty_book, settings.data_dir)
            # On a clock that skips waits, polling for webhooks would be most of a test's work.
            sends = not isinstance(asyncio.get_running_loop(), VirtualTimeLoop)
            return await cleanup.enter_async_context(SessionManager(app or load_app(), settings, send_webhooks=sends))

        yield open_one


@pytest.fixture
async def manager(open_manager):
    return await open_manager()


@pytest.fixture
async def session(manager):
    """A typed conversation with the sample restaurant, already greeted."""
    session = await manager.create()
    await session.start()
    return session
