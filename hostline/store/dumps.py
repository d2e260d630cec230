"""The whole database as one file. Nothing here migrates it, so a backup before an upgrade is of the old release."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL, inspect, text

from hostline.store.database import Database, database_url
from hostline.store.migrate import RUNTIME_MIGRATIONS
from hostline.support.errors import HostlineError
from hostline.support.settings import Settings

OURS = RUNTIME_MIGRATIONS.version_table
IN_USE = "The database is in use. Stop every Hostline process, then restore."
NOTHING_THERE = "There is no Hostline database at {}. Check HOSTLINE_DATA_DIR and HOSTLINE_DATABASE_URL."


class SqliteDump:
    engine = "SQLite"

    def __init__(self, url: URL) -> None:
        self.path = Path(url.database or "").resolve()
        self.files = [Path(f"{self.path}{suffix}") for suffix in ("", "-wal", "-shm", "-journal", ".lock")]

    def save(self, to: Path) -> None:
        if not self.path.is_file():
            raise HostlineError(NOTHING_THERE.format(self.path))
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as connection:
                connection.execute("VACUUM INTO ?", [str(to)])  # One moment's rows, and none that were deleted.
        except sqlite3.Error as error:
            raise HostlineError(f"Cannot copy the database {self.path}: {error}.") from error
        if not self.is_sound(to):
            raise HostlineError(f"The database {self.path} is damaged, or is not Hostline's.")

    def is_sound(self, dump: Path) -> bool:
        try:
            with closing(sqlite3.connect(f"{dump.absolute().as_uri()}?immutable=1", uri=True)) as connection:
                connection.execute(f"SELECT * FROM {OURS}")
                return bool(connection.execute("PRAGMA quick_check").fetchone() == ("ok",))
        except sqlite3.Error:
            return False

    def require_idle(self) -> None:
        if not self.path.exists():
            return
        try:
            with closing(sqlite3.connect(self.path, timeout=1)) as connection:
                connection.execute("PRAGMA locking_mode=EXCLUSIVE")  # Refused while anyone has the file open.
                connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            # Any other failure is damage, which is a reason to restore.
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise HostlineError(IN_USE) from error


class PostgresDump:
    engine = "PostgreSQL"

    def __init__(self, url: URL) -> None:
        self._url = url
        self.files: list[Path] = []

    def save(self, to: Path) -> None:
        schema, tables = self._tables()
        if OURS not in tables:
            raise HostlineError(NOTHING_THERE.format(self._url.set(query={})))
        self._run("pg_dump", "--format=custom", f"--table={_quoted(schema)}.*", f"--file={to}", connect=True)

    def is_sound(self, dump: Path) -> bool:
        _program("pg_restore")  # Its absence is no fault of the dump's.
        try:
            return f" {OURS} " in self._run("pg_restore", "--list", str(dump))
        except HostlineError as error:
            if "unsupported version" in str(error):
                raise
            return False

    def require_idle(self) -> None:
        _program("psql")
        others = text(
            "SELECT count(*) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid() "
            "AND application_name = current_setting('application_name')"
        )
        with closing(Database(self._url)) as database, database.read() as connection:
            if connection.scalar(others):
                raise HostlineError(IN_USE)

    def set_aside(self, to: Path) -> None:
        """Dumps what `load` would drop, if there is anything."""
        if tables := self._tables()[1]:
            if OURS not in tables:
                raise HostlineError("The database holds another program's tables. Restore into an empty one.")
            to.parent.mkdir(mode=0o700, exist_ok=True)
            self.save(to)

    def load(self, dump: Path) -> None:
        """In one transaction. `pg_restore --clean` would leave the tables that a later release has added."""
        script = dump.with_suffix(".sql")
        self._run("pg_restore", "--no-owner", "--no-privileges", f"--file={script}", str(dump))
        tables = ", ".join(map(_quoted, self._tables()[1]))
        drop = [f"--command=SET lock_timeout = '10s'; DROP TABLE {tables}"] if tables else []
        options = ("--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1")
        self._run("psql", *options, *drop, f"--file={script}", connect=True)

    def _tables(self) -> tuple[str, list[str]]:
        with closing(Database(self._url)) as database, database.read() as connection:
            inspector = inspect(connection)
            return inspector.default_schema_name or "public", inspector.get_table_names()

    def _run(self, program: str, *arguments: str, connect: bool = False) -> str:
        command, environment = [_program(program), *arguments], dict(os.environ)
        if connect:
            from psycopg.conninfo import make_conninfo

            options = self._url.translate_connect_args(username="user", database="dbname")
            options |= {name: ",".join(values) for name, values in self._url.normalized_query.items()}
            if password := options.pop("password", None):
                environment["PGPASSWORD"] = str(password)  # Any user can read a command's arguments.
            command += ["--no-password", f"--dbname={make_conninfo(**options)}"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
        if done.returncode:
            # Later lines may quote a guest's row.
            cause = done.stderr.strip().partition("\n")[0]
            raise HostlineError(f"{program} failed: {cause}")
        return done.stdout


def dump_for(settings: Settings) -> SqliteDump | PostgresDump:
    url = database_url(settings)
    return SqliteDump(url) if url.get_backend_name() == "sqlite" else PostgresDump(url)


def _program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise HostlineError(
        f"{name} is not installed, and PostgreSQL's backups need it. "
        "Install PostgreSQL's client programs (apt install postgresql-client), no older than the server."
    )


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
