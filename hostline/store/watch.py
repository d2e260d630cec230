"""Waiting for another process's write. One poll serves all who wait, so each of them costs no queries."""

import asyncio
import contextvars
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Generic, TypeVar

from hostline.store.errors import StoreError

Key = TypeVar("Key", bound=Hashable)
Mark = TypeVar("Mark")

RETRY_S = 1
# Both databases limit a statement's parameters.
KEYS_PER_READ = 5000


class Watch(Generic[Key, Mark]):
    """`read` blocks, and gives the present mark of each key that has one. It runs only while someone waits."""

    def __init__(self, read: Callable[[Collection[Key]], Mapping[Key, Mark]], every_s: float) -> None:
        self._read = read
        self._every_s = every_s
        self._waiting: dict[asyncio.Future[Mark | None], tuple[Key, Mark | None]] = {}
        self._polling: asyncio.Task[None] | None = None

    async def change(self, key: Key, seen: Mark | None) -> Mark | None:
        """The key's mark, once it is no longer `seen`. The wait outlasts an outage."""
        changed: asyncio.Future[Mark | None] = asyncio.get_running_loop().create_future()
        self._waiting[changed] = key, seen
        if self._polling is None:
            self._polling = asyncio.create_task(self._poll(), context=contextvars.Context())
        try:
            return await changed
        finally:
            del self._waiting[changed]
            if not self._waiting:
                self._polling.cancel()
                self._polling = None

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(self._every_s)
            # Whoever joins during the read may have seen something newer than it finds.
            asked = dict(self._waiting)
            try:
                marks = await asyncio.to_thread(self._read_all, [*{key for key, _ in asked.values()}])
            except StoreError:
                await asyncio.sleep(RETRY_S)
            except Exception as error:
                for changed in asked:
                    if not changed.done():
                        changed.set_exception(error)
            else:
                for changed, (key, seen) in asked.items():
                    if marks.get(key) != seen and not changed.done():
                        changed.set_result(marks.get(key))

    def _read_all(self, keys: list[Key]) -> dict[Key, Mark]:
        marks: dict[Key, Mark] = {}
        for at in range(0, len(keys), KEYS_PER_READ):
            marks |= self._read(keys[at : at + KEYS_PER_READ])
        return marks
