"""Opening a database, and how one fails."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from sqlalchemy import text

from hostline.store import Database, StoreError, counters
from hostline.support.errors import HostlineError
from tests.postgres import needs_postgres
from tests.store.faults import frozen, on_postgres, on_sqlite, stopped


@needs_postgres
@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg"])
def test_the_usual_urls_open(postgres, scheme):
    database = Database(postgres.url("postgres").replace("postgresql", scheme))
    with database.read() as connection:
        assert connection.scalar(text("SELECT current_database()")) == "postgres"
    database.close()


@needs_postgres
@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://hostline:{password}x@127.0.0.1:{port}/postgres", "password authentication failed"),
        ("postgresql://hostline@127.0.0.1:{port}/missing?password={password}", '"missing" does not exist'),
        ("postgresql://hostline:a@{password}@127.0.0.1:{port}/postgres", "percent-encoded"),
        ("postgresql://hostline:{password}/postgres", "percent-encoded"),
        ("mysql://hostline:{password}@127.0.0.1:{port}/postgres", "Give sqlite"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(postgres, url, cause):
    with pytest.raises(HostlineError, match=cause) as refusal:
        Database(url.format(password=postgres.password, port=postgres.port))
    assert postgres.password not in str(refusal.value) and "\n" not in str(refusal.value)


def test_a_missing_driver_names_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "hostline.store.postgres", raising=False)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(HostlineError, match=r"Install hostline\[postgres\]"):
        Database("postgresql://hostline@127.0.0.1:1/hostline")


@on_sqlite
def test_a_database_with_no_page_left_says_so_and_keeps_none_of_the_transaction(database):
    with pytest.raises(StoreError, match="disk is full"), database.write() as connection:
        counters.add(connection, {"small": 1})
        connection.execute(text("PRAGMA max_page_count=1"))
        counters.add(connection, {"large" * 10_000: 1})
    assert counters.read(database) == {}


@on_postgres
def test_a_restart_between_two_queries_goes_unnoticed(server, database):
    with database.read(), database.read(), stopped(server):
        pass
    with database.write() as connection:
        counters.add(connection, {"after": 1})
    assert counters.read(database) == {"after": 1}


@on_postgres
def test_a_server_that_falls_silent_in_mid_transaction_is_given_up_on(server, database):
    with ExitStack() as faults, pytest.raises(StoreError, match="in time"), database.write(timeout_s=2) as connection:
        faults.enter_context(frozen(server))
        counters.add(connection, {"lost": 1})
    assert counters.read(database) == {}


@on_postgres
def test_a_process_that_stalls_loses_its_lock(database):
    def go_next():
        with database.write("book") as connection:
            counters.add(connection, {"next": 1})

    with ThreadPoolExecutor() as other, pytest.raises(StoreError), database.write("book", timeout_s=1) as stalled:
        counters.add(stalled, {"stalled": 1})
        other.submit(go_next).result()
    assert counters.read(database) == {"next": 1}
