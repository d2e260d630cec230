"""Which failures are worth another try, and how long to wait first."""

import random
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime

from livekit.agents import APIStatusError

from hostline.providers.choice import Choice
from hostline.support.clock import wall_time

LONGEST_RETRY_AFTER_S = 3600


@dataclass(frozen=True)
class Backoff:
    attempts: int
    first_s: float
    longest_s: float

    def delay_s(self, failures: int, retry_after: str | None = None) -> float:
        """Jittered, so that calls which failed together do not all return together."""
        ceiling = min(self.first_s * 2.0 ** min(failures - 1, 32), self.longest_s)
        asked = retry_after_s(retry_after)
        return random.uniform(0.75 * ceiling, ceiling) if asked is None else asked


def retry_after_s(header: str | None) -> float | None:
    """The header gives either seconds or a date."""
    if not header:
        return None
    try:
        seconds = float(header)
    except ValueError:
        try:
            moment = parsedate_to_datetime(header)
        except ValueError:
            return None
        seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - wall_time()).total_seconds()
    return min(max(0, seconds), LONGEST_RETRY_AFTER_S)


def http_status(error: Exception) -> int | None:
    """Plugins also put WebSocket close codes in a status error."""
    return error.status_code if isinstance(error, APIStatusError) and 400 <= error.status_code < 600 else None


def is_transient(error: Exception) -> bool:
    status = http_status(error)
    return status is None or status in (408, 429) or status >= 500


def is_crowded(choice: Choice, error: Exception) -> bool:
    """Cartesia limits how many sentences it makes at once, so its 429 passes as soon as one of them is done."""
    return choice.provider == "cartesia" and http_status(error) == 429


def is_outage(error: Exception) -> bool:
    """False when only this one request was at fault, which must not take the provider from other calls."""
    return is_transient(error) or http_status(error) in (401, 402, 403)
