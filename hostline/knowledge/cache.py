"""What one folder's index keeps on disk: each file's last good passages, and every vector."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from hostline.knowledge.embeddings import Embeddings, Vectors
from hostline.knowledge.passages import Passage
from hostline.knowledge.stores import digest
from hostline.support.errors import HostlineError

EMBED_BATCH = 64
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, stamp TEXT, passages TEXT);
CREATE TABLE IF NOT EXISTS refusals (name TEXT PRIMARY KEY, stamp TEXT, cause TEXT);
CREATE TABLE IF NOT EXISTS vectors (model TEXT, digest TEXT, vector BLOB, PRIMARY KEY (model, digest));
"""


class Cache:
    def __init__(self, connection: sqlite3.Connection, checkpoint: Callable[[], None]) -> None:
        self._db = connection
        self._checkpoint = checkpoint

    def last_good(self, name: str) -> tuple[str | None, list[Passage]]:
        row = self._db.execute("SELECT stamp, passages FROM files WHERE name = ?", (name,)).fetchone()
        return (row[0], [Passage(*fields) for fields in json.loads(row[1])]) if row else (None, [])

    def keep(self, name: str, stamp: str, passages: Sequence[Passage]) -> None:
        self._db.execute("REPLACE INTO files VALUES (?, ?, ?)", (name, stamp, json.dumps(passages)))

    def refusal(self, name: str, stamp: str) -> str | None:
        row = self._db.execute("SELECT cause FROM refusals WHERE name = ? AND stamp = ?", (name, stamp)).fetchone()
        return row[0] if row else None

    def refuse(self, name: str, stamp: str, cause: str) -> None:
        self._db.execute("REPLACE INTO refusals VALUES (?, ?, ?)", (name, stamp, cause))
        self._db.commit()  # Whatever becomes of this build, the next is spared the wait.

    def forget_all_but(self, names: Collection[str]) -> None:
        for table in ("files", "refusals"):
            gone = [row for row in self._db.execute(f"SELECT name FROM {table}") if row[0] not in names]
            self._db.executemany(f"DELETE FROM {table} WHERE name = ?", gone)

    def vectors(self, texts: Sequence[str], model: Embeddings) -> Vectors:
        """Embeds only the texts that are new, and forgets those that have gone."""
        held = dict(self._db.execute("SELECT digest, vector FROM vectors WHERE model = ?", (model.name,)))
        wanted = {digest(text): text for text in texts}
        missing = [key for key in wanted if key not in held]
        for start in range(0, len(missing), EMBED_BATCH):
            self._checkpoint()
            keys = missing[start : start + EMBED_BATCH]
            held.update(zip(keys, (row.tobytes() for row in model.embed([wanted[key] for key in keys])), strict=True))
            self._db.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", [(model.name, k, held[k]) for k in keys])
            self._db.commit()  # An interrupted build goes on from here.
        stale = [(model.name, key) for key in held if key not in wanted]
        self._db.executemany("DELETE FROM vectors WHERE model = ? AND digest = ?", stale)
        flat = np.frombuffer(b"".join(held[key] for key in wanted), dtype=np.float32)
        return flat.reshape(len(texts), -1 if texts else 0)


@contextmanager
def open_cache(path: Path, checkpoint: Callable[[], None]) -> Iterator[Cache]:
    """One process at a time, so that the next finds the work done. `checkpoint` raises to give up."""
    lock = FileLock(path.with_suffix(".lock"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.2)
            except Timeout:
                checkpoint()
        if not _sound(path):
            path.unlink()
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.executescript(_SCHEMA)
            yield Cache(connection, checkpoint)
    except (OSError, sqlite3.Error) as error:
        raise HostlineError(f"Cannot keep an index at {path} ({error}). Check the disk and permissions.") from error
    finally:
        lock.release()


def _sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as connection:
            return bool(connection.execute("PRAGMA quick_check").fetchone()[0] == "ok")
    except sqlite3.OperationalError:
        raise  # A full disk or a permission, which starting afresh would not cure.
    except sqlite3.DatabaseError:
        return False
