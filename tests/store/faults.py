"""Real ways for the test's database to fail. Each is a context manager, and the database is well again after it."""

import resource
import select
import socket
import sqlite3
import threading
from contextlib import closing, contextmanager, suppress

import psycopg
import pytest

from hostline.support.settings import Settings
from tests.postgres import needs_postgres

on_sqlite = pytest.mark.parametrize("engine", ["sqlite"], indirect=True)
on_postgres = pytest.mark.parametrize("engine", [pytest.param("postgres", marks=needs_postgres)], indirect=True)


@contextmanager
def locked(_server=None):
    settings = Settings.load()
    if settings.database_url:
        with psycopg.connect(settings.database_url.get_secret_value()) as other:
            other.execute("LOCK sessions, reservations, orders, messages IN EXCLUSIVE MODE")
            yield
    else:
        with closing(sqlite3.connect(settings.data_dir / "hostline.db", 60, check_same_thread=False)) as other:
            other.execute("BEGIN IMMEDIATE")
            yield


@contextmanager
def full(_server=None):
    """The kernel refuses this process's writes to any file, as a full disk does."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def stopped(server):
    server.stop()
    try:
        yield
    finally:
        server.start()


def frozen(server):
    return server.frozen()


class Relay:
    """Stands before a server. It lets the first commit after `statement` through, but not the answer."""

    def __init__(self, port, statement, *, then_refuses):
        self.refusing = self.has_cut = False
        self._port, self._statement, self._then_refuses = port, statement.encode(), then_refuses
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=[self._listener.accept()[0]], daemon=True).start()

    def _relay(self, client):
        has_written = False
        with client, socket.create_connection(("127.0.0.1", self._port)) as server, suppress(OSError):
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(65536)) or self.refusing:
                    return
                (server if source is client else client).sendall(data)
                has_written |= self._statement in data
                if has_written and b"COMMIT" in data and not self.has_cut:
                    server.recv(65536)
                    self.has_cut, self.refusing = True, self._then_refuses
                    return
