"""A token bucket for each client."""

import math
import time
from collections.abc import Callable, Hashable
from ipaddress import IPv6Address, IPv6Network

MAX_TRACKED = 100_000


class RateLimiter:
    def __init__(self, allowed: float, now: Callable[[], float] = time.monotonic, *, period_s: float = 60) -> None:
        self._capacity = allowed
        self._per_second = allowed / period_s
        self._now = now
        self._buckets: dict[Hashable, tuple[float, float]] = {}

    def take(self, client: Hashable) -> int:
        """Zero if the request may go ahead, or else the seconds until one may."""
        now = self._now()
        level = self._level(client, now)
        self._buckets.pop(client, None)
        if len(self._buckets) >= MAX_TRACKED:
            del self._buckets[next(iter(self._buckets))]  # The client that has been quiet longest.
        self._buckets[client] = (level - 1 if level >= 1 else level, now)
        return self._wait_s(level)

    def peek(self, client: Hashable) -> int:
        """What `take` would answer, with nothing used up."""
        return self._wait_s(self._level(client, self._now()))

    def _level(self, client: Hashable, now: float) -> float:
        level, filled_at = self._buckets.get(client, (self._capacity, now))
        return min(self._capacity, level + (now - filled_at) * self._per_second)

    def _wait_s(self, level: float) -> int:
        return 0 if level >= 1 else math.ceil((1 - level) / self._per_second)


def subscriber(address: str) -> str:
    """What to count an address as. One IPv6 subscriber has a whole /64 to choose from."""
    try:
        parsed = IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
