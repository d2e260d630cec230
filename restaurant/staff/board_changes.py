"""Word of when the staff page should read the board or the calls again."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection

from hostline.store import Database, StoreError
from hostline.store.call_log import CallLog
from hostline.store.watch import Watch
from hostline.support.clock import within
from restaurant.books import Books

LOOK_EVERY_S = 0.4
# Some things change with no write, such as a ticket that becomes overdue.
AT_LEAST_EVERY_S = 15
# So that the token is checked again.
STREAM_S = 300

Marks = dict[str, object]


class BoardChanges:
    """The database is all that a worker and a server are sure to share, so it is watched here, once for all pages."""

    def __init__(self, books: Books, database: Database) -> None:
        self._books = books
        self._database = database
        self._watch = Watch(self._marks, LOOK_EVERY_S)

    async def follow(self, venue: str) -> AsyncIterator[str]:
        until, seen = time.monotonic() + STREAM_S, Marks()
        fresh = (await asyncio.to_thread(self._marks, [venue])).get(venue)
        while fresh:
            for topic in (topic for topic, mark in fresh.items() if mark != seen.get(topic, ...)):
                yield f"data: {topic}\n\n"
            try:
                seen, fresh = fresh, await within(self._watch.change(venue, fresh), until - time.monotonic())
            except TimeoutError:
                return

    def _marks(self, venues: Collection[str]) -> dict[str, Marks]:
        """With no marks a stream ends, and its page finds out that the database or the venue has gone."""
        houses, tick = (
            [house for house in self._books if house.venue.id in venues],
            time.monotonic() // AT_LEAST_EVERY_S,
        )
        try:
            calls = CallLog(self._database, "", None).last_change()
            return {
                house.venue.id: {"board": (house.book.changes(), id(house.venue), id(house.menu), tick), "calls": calls}
                for house in houses
            }
        except StoreError:
            return {}
