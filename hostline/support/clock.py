"""The time that callers and rules go by, and waiting with a limit."""

import asyncio
import time
from collections.abc import Awaitable
from datetime import UTC, datetime, timedelta, tzinfo
from typing import TypeVar

Result = TypeVar("Result")


class Clock:
    """Real time, or time running on from `start`. A start with no offset is local to whoever asks."""

    def __init__(self, start: datetime | None = None) -> None:
        self._start = start
        self._started = time.monotonic()

    def now(self, zone: tzinfo = UTC) -> datetime:
        if self._start is None:
            return datetime.now(zone)
        start = self._start if self._start.tzinfo else self._start.replace(tzinfo=zone)
        elapsed = timedelta(seconds=time.monotonic() - self._started)
        return (start.astimezone(UTC) + elapsed).astimezone(zone)


def wall_time() -> datetime:
    """Real time, for leases, retries and timestamps, which a demo clock must not move."""
    return datetime.now(UTC)


async def within(work: Awaitable[Result], limit_s: float | None) -> Result:
    """Python 3.11's `wait_for` drops a cancellation that comes as the work finishes, and its task then never ends."""
    async with asyncio.timeout(limit_s):
        return await work
