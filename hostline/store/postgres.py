"""PostgreSQL through psycopg, for several machines. Only imported when the URL asks for it."""

import hashlib
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from sqlalchemy import URL, Connection, create_engine, event, inspect
from sqlalchemy.exc import InvalidatePoolError

from hostline.store.deadline import OUTAGE_WAIT_S, remaining_s, within

DEFAULTS: dict[str, Any] = {"connect_timeout": 3, "application_name": "hostline", "client_encoding": "utf8"}
PING_TIMEOUT_S = 1.5
READERS_WAIT_MS = 2000
SILENT = "the server did not answer in time"
# The server gives up a little before the client does, so that the reason is known and the connection is kept.
SERVER_SHARE = 0.9


class Postgres:
    def __init__(self, url: URL, **options: Any) -> None:
        # A read needs no transaction, and `transaction` begins its own.
        self.engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT", **options)
        self._silent = False
        self._scout = threading.Lock()
        event.listen(self.engine, "do_connect", self._connect)
        event.listen(self.engine, "checkout", _ping)
        event.listen(self.engine, "before_cursor_execute", _without_nul, retval=True)

    def prepare(self) -> None:
        self.engine.connect().close()

    @contextmanager
    def transaction(self, lock: str | None) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            limit_ms = max(1, int(remaining_s() * SERVER_SHARE * 1000))
            statements = [
                # At a stricter level, what is read under the lock would date from before the wait for it.
                "BEGIN ISOLATION LEVEL READ COMMITTED",
                f"SET LOCAL statement_timeout = {limit_ms}",
                # Frees the locks of a process that has frozen, or whose machine has vanished.
                f"SET LOCAL idle_in_transaction_session_timeout = {limit_ms}",
            ]
            if lock:
                key = int.from_bytes(hashlib.sha256(lock.encode()).digest()[:8]) >> 1
                statements.append(f"SELECT pg_advisory_xact_lock({key})")
            connection.exec_driver_sql("; ".join(statements))
            yield connection

    def scrub(self) -> None:
        """Deleted rows are left to the server's own vacuum."""

    def compact(self, most_bytes: float) -> bool:
        with self.engine.connect() as connection:
            if connection.exec_driver_sql("SELECT pg_database_size(current_database())").scalar_one() > most_bytes:
                return False
            quote = connection.dialect.identifier_preparer.quote
            tables = ", ".join(map(quote, inspect(connection).get_table_names()))
            # Everyone would queue behind a rewrite that is waiting for a long read, such as a backup's.
            connection.exec_driver_sql(f"SET lock_timeout = {READERS_WAIT_MS}")
            try:
                connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {tables}")  # Statistics hold sample values.
            finally:
                connection.invalidate()  # So that the setting does not go back into the pool.
        return True

    def _connect(self, _dialect: Any, _record: Any, arguments: list[Any], options: dict[str, Any]) -> "_Impatient":
        # While the server is silent, one thread waits for it. Speech needs the others.
        scouting = self._silent and self._scout.acquire(timeout=OUTAGE_WAIT_S)
        try:
            if (self._silent and not scouting) or not remaining_s():
                raise psycopg.OperationalError(SILENT)
            # With nothing prepared, a connection holds no state between transactions.
            options = DEFAULTS | options | {"prepare_threshold": None}
            connection = _Impatient.connect(*arguments, **options)
        except psycopg.errors.ConnectionTimeout:
            self._silent = True
            raise
        else:
            self._silent = False
            return connection
        finally:
            if scouting:
                self._scout.release()


class _Impatient(psycopg.Connection[Any]):
    """Gives up on a server that has stopped answering, which no setting of libpq or of the server can do."""

    def wait(self, gen: Generator[Any, Any, Any], *arguments: Any, **options: Any) -> Any:
        return super().wait(self._until(time.monotonic() + remaining_s(), gen), *arguments, **options)

    def _until(self, deadline: float, exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        # psycopg resumes an exchange ten times a second, with nothing ready if the socket is silent.
        try:
            wanted = next(exchange)
            while (ready := (yield wanted)) or time.monotonic() < deadline:
                wanted = exchange.send(ready)
        except StopIteration as finished:
            return finished.value
        self.pgconn.finish()
        raise psycopg.OperationalError(SILENT)


def _ping(connection: _Impatient, record: Any, _proxy: Any) -> None:
    """Finds a connection that a restart has closed, or a firewall has forgotten, in time to open another."""
    if not record.info.get("used"):
        record.info["used"] = True
        return
    try:
        with within(PING_TIMEOUT_S):
            connection.execute("")
    except psycopg.Error as error:
        raise InvalidatePoolError(str(error)) from error


def _without_nul(_connection: Any, _cursor: Any, statement: str, values: Any, *_rest: Any) -> tuple[str, Any]:
    """PostgreSQL's text cannot hold a NUL, and refuses even to compare with one."""
    return statement, _replaced(values)


def _replaced(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace("\0", "\N{REPLACEMENT CHARACTER}")
    if isinstance(value, dict):
        return {name: _replaced(item) for name, item in value.items()}
    return type(value)(map(_replaced, value)) if type(value) in (list, tuple) else value
