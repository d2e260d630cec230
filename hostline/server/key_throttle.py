"""Slows and logs guessing at the operator's key."""

import asyncio
import logging
import math
from collections.abc import Callable
from datetime import datetime, timedelta

from fastapi import HTTPException
from starlette.requests import HTTPConnection

from hostline.server.rate_limit import MAX_TRACKED, RateLimiter, subscriber
from hostline.store import Database, StoreError
from hostline.store.wrong_keys import Tally, WrongKeys
from hostline.support.clock import wall_time

PERIOD = timedelta(minutes=1)
LOG_LINES_PER_MINUTE = 20
# A proxy may pass on any text as the address.
MAX_ADDRESS_CHARS = 64
logger = logging.getLogger(__name__)


def address_of(connection: HTTPConnection) -> str:
    return subscriber(connection.client.host if connection.client else "")[:MAX_ADDRESS_CHARS]


class KeyThrottle:
    """The count is in the database. A copy here covers guesses that are still being written, or cannot be."""

    def __init__(self, database: Database, per_minute: int, now: Callable[[], datetime] = wall_time) -> None:
        self._stored = WrongKeys(database)
        self._allowed = per_minute
        self._now = now
        self._tallies: dict[str, Tally] = {}
        self._log_lines = RateLimiter(LOG_LINES_PER_MINUTE, lambda: now().timestamp())
        self._unlogged = 0

    async def check(self, address: str) -> None:
        """Refuses a throttled address, before its key is compared. Await nothing between this and `count`."""
        self._refuse_if_spent(address)
        if stored := await asyncio.to_thread(self._stored.tally, address, self._now()):
            self._note(address, stored)
        self._refuse_if_spent(address)

    async def count(self, address: str) -> None:
        known = self._tally(address)
        self._note(address, tally := Tally(known.guesses + 1, known.until))
        try:
            tally = await asyncio.to_thread(self._stored.add, address, self._now(), PERIOD)
        except StoreError:
            pass  # This process's own count still holds.
        else:
            self._note(address, tally)
        if tally.guesses == self._allowed:
            self._log(f"{address} sent {tally.guesses} wrong keys or passwords within a minute, and is throttled.")
        elif tally.guesses == 1:
            self._log(f"{address} sent a wrong key or password.")

    def _tally(self, address: str) -> Tally:
        known, now = self._tallies.get(address), self._now()
        return known if known and known.until > now else Tally(0, now + PERIOD)

    def _note(self, address: str, tally: Tally) -> None:
        guesses = max(tally.guesses, self._tally(address).guesses)
        self._tallies.pop(address, None)
        if len(self._tallies) >= MAX_TRACKED:
            del self._tallies[next(iter(self._tallies))]  # The address that has been quiet longest.
        self._tallies[address] = Tally(guesses, tally.until)

    def _refuse_if_spent(self, address: str) -> None:
        if (tally := self._tally(address)).guesses >= self._allowed:
            wait_s = max(1, math.ceil((tally.until - self._now()).total_seconds()))
            detail = "Too many wrong keys or passwords from this address. Wait a minute and try again."
            raise HTTPException(429, detail, {"Retry-After": str(wait_s)})

    def _log(self, line: str) -> None:
        if self._log_lines.take("all addresses"):
            self._unlogged += 1
            return
        logger.warning("%s%s", line, f" {self._unlogged} such lines were left out." if self._unlogged else "")
        self._unlogged = 0
