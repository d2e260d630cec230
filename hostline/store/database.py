"""Blocking access to the database. Async code calls it through `asyncio.to_thread`."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from sqlalchemy import URL, Connection, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError, DBAPIError, IntegrityError, InterfaceError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from hostline.store.deadline import remaining_s, within
from hostline.store.errors import CommitUnknown, StoreError
from hostline.store.sqlite import Sqlite
from hostline.support.errors import HostlineError
from hostline.support.settings import Settings

if TYPE_CHECKING:
    from hostline.store.postgres import Postgres

__all__ = ["Database", "StoreError"]

# For the whole of one read or transaction. It is less than a tool's deadline and a call's lease.
BUSY_TIMEOUT_MS = 6000
POOL_WAIT_S = 3
# Writers wait while the database is rewritten, and this much is done well within their timeout.
QUICK_TO_REWRITE_BYTES = 100 * 2**20
REWRITE_TIMEOUT_S = 3600
URL_FORMS = "Give sqlite:///FILE or postgresql://USER:PASSWORD@HOST/DATABASE, with the password percent-encoded."
logger = logging.getLogger(__name__)


class Database:
    def __init__(self, url: str | URL) -> None:
        url = _parse(url)
        try:
            self._backend = _backend_for(url)
        except (ArgumentError, ValueError):
            # The cause is left out because it may quote the password.
            raise HostlineError(f"Cannot use HOSTLINE_DATABASE_URL. {URL_FORMS}") from None
        self.name = url.set(query={}).render_as_string(hide_password=True)
        with self._attempt():
            self._backend.prepare()

    @classmethod
    def from_settings(cls, settings: Settings) -> "Database":
        return cls(database_url(settings))

    @contextmanager
    def read(self, *, timeout_s: float | None = None) -> Iterator[Connection]:
        with self._attempt(timeout_s), self._backend.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self, lock: str | None = None, *, timeout_s: float | None = None) -> Iterator[Connection]:
        """A transaction. Those that name the same `lock` run one at a time, across all processes."""
        with self._attempt(timeout_s), self._backend.transaction(lock) as connection:
            yield connection
            if not remaining_s():
                raise TimeoutError("it took too long")  # Whoever asked may have been told that it failed.
            try:
                connection.commit()
            except DBAPIError as error:
                if error.connection_invalidated:
                    raise CommitUnknown(
                        f"The connection to the database {self.name} was lost during a commit. "
                        "Check that it is reachable, and whether the change was made."
                    ) from error
                raise

    def scrub(self) -> None:
        """Drops the copies of deleted rows that SQLite still has in its write-ahead log."""
        with self._attempt():
            self._backend.scrub()

    def compact(self, *, at_any_size: bool = False) -> bool:
        """Rewrites the files, so that no free page holds a deleted row. False if too large or too busy for that."""
        try:
            with self._attempt(REWRITE_TIMEOUT_S if at_any_size else None):
                return self._backend.compact(math.inf if at_any_size else QUICK_TO_REWRITE_BYTES)
        except StoreError as error:
            logger.warning("%s", error)
            return False

    def close(self) -> None:
        self._backend.engine.dispose()

    @contextmanager
    def _attempt(self, timeout_s: float | None = None) -> Iterator[None]:
        try:
            with within(timeout_s or BUSY_TIMEOUT_MS / 1000):
                yield
        except IntegrityError:
            raise
        except (DatabaseError, InterfaceError, PoolTimeout, OSError) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise StoreError(
                f"Cannot use the database {self.name}: {cause}. Check that it is reachable and writable."
            ) from error


def database_url(settings: Settings) -> URL:
    if settings.database_url:
        return _parse(settings.database_url.get_secret_value())
    return URL.create("sqlite", database=str(settings.data_dir / "hostline.db"))


def _parse(url: str | URL) -> URL:
    with suppress(ArgumentError, ValueError):
        parsed = make_url(url)
        # An @ there is the rest of the password, which would be shown as the host.
        if "@" not in (parsed.host or "") and parsed.get_backend_name() in ("sqlite", "postgresql", "postgres"):
            return parsed
    raise HostlineError(f"Cannot use HOSTLINE_DATABASE_URL. {URL_FORMS}")


def _backend_for(url: URL) -> "Sqlite | Postgres":
    # Parameters hold callers' details, and SQLAlchemy would print them in errors.
    options = {"hide_parameters": True, "pool_timeout": POOL_WAIT_S}
    if url.get_backend_name() == "sqlite":
        return Sqlite(url, **options)
    try:
        from hostline.store.postgres import Postgres
    except ImportError as error:
        raise HostlineError(
            "HOSTLINE_DATABASE_URL names PostgreSQL, but its driver is not installed. Install hostline[postgres]."
        ) from error
    return Postgres(url, **options)
