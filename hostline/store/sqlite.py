"""SQLite: one file and one writer at a time, for the processes of one machine."""

import math
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import OperationalError

from hostline.store.deadline import OUTAGE_WAIT_S, remaining_s
from hostline.store.errors import StoreError
from hostline.support.errors import HostlineError

OPENING_WAIT_S = 60
READERS_WAIT_MS = 2000


class Sqlite:
    def __init__(self, url: URL, **options: Any) -> None:
        if not url.database or url.database == ":memory:":
            raise HostlineError("An in-memory database keeps nothing. Name a file in HOSTLINE_DATABASE_URL.")
        if not Path(url.database).parent.is_dir():
            raise StoreError(f"The folder of the database {url.database} does not exist. Create it.")
        self.engine = create_engine(url, **options)
        event.listen(self.engine, "connect", _configure)
        # SQLite waits for its lock by sleeping, so this process's writers queue here instead.
        self._writers = threading.Lock()
        self._locked_out = False

    def prepare(self) -> None:
        # Changing the live record mode ignores the busy timeout, so processes that start together take turns.
        with FileLock(f"{self.engine.url.database}.lock", OPENING_WAIT_S), self.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")

    @contextmanager
    def transaction(self, lock: str | None) -> Iterator[Connection]:
        with self._alone() as connection:
            try:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            except OperationalError:
                self._locked_out = True
                raise
            self._locked_out = False
            yield connection

    def scrub(self) -> None:
        with self._alone() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def compact(self, most_bytes: float) -> bool:
        # `secure_delete` misses the copies that moving a row leaves, and what another program has deleted.
        with self._alone() as connection:
            size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            if fits := connection.exec_driver_sql(size).scalar_one() <= most_bytes:
                connection.exec_driver_sql("VACUUM")
            # Writers queue behind a checkpoint that is waiting for a long read, such as a backup's.
            connection.exec_driver_sql(f"PRAGMA busy_timeout={READERS_WAIT_MS}")
            is_blocked = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
        return bool(fits and not is_blocked)

    @contextmanager
    def _alone(self) -> Iterator[Connection]:
        # While another program keeps the lock, one thread waits for it. Speech needs the others.
        if not self._writers.acquire(timeout=min(remaining_s(), OUTAGE_WAIT_S if self._locked_out else math.inf)):
            raise TimeoutError("database is locked")
        try:
            with self.engine.connect() as connection:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={int(remaining_s() * 1000)}")
                yield connection
        finally:
            self._writers.release()


def _configure(connection: sqlite3.Connection, _record: Any) -> None:
    connection.isolation_level = None  # `transaction` begins them itself.
    for pragma in ("foreign_keys=ON", "synchronous=FULL", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
