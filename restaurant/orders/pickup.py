"""When an order can be collected. Pure rules, with no storage."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta

from restaurant.orders.order import OrderRefused
from restaurant.venue import Venue
from restaurant.venue.hours import DAY, QUARTER_HOUR, quarter_of

DAYS_AHEAD = 14
QUOTE_STEP_MINUTES = 5


def pickup_time(venue: Venue, wanted: datetime | None, now: datetime, full: Collection[datetime] = ()) -> datetime:
    """`wanted`, or the soonest time when that is None, in the venue's zone. Raises `OrderRefused`.

    `full` has the start of each quarter hour in which no more orders can be due.
    """
    try:
        moment = _by_the_hours(venue, wanted, now)
    except OrderRefused as refusal:
        refusal.earliest = _with_room(venue, refusal.earliest, now, full)
        raise
    free = _with_room(venue, moment, now, full)
    if free is None or (wanted and free != moment):
        raise OrderRefused("busy", earliest=free)
    return free


def _with_room(venue: Venue, moment: datetime | None, now: datetime, full: Collection[datetime]) -> datetime | None:
    while moment and quarter_of(moment) in full:
        following = quarter_of(moment) + QUARTER_HOUR
        try:
            moment = _by_the_hours(venue, following, now)
        except OrderRefused as refusal:
            moment = refusal.earliest if refusal.earliest and refusal.earliest > following else None
    return moment


def _by_the_hours(venue: Venue, wanted: datetime | None, now: datetime) -> datetime:
    zone = venue.timezone
    # In UTC, because sums and comparisons within one zone ignore daylight saving.
    ready = now.astimezone(UTC).replace(second=0, microsecond=0) + timedelta(minutes=venue.takeout.prep_minutes)
    windows = [(max(opens, ready), closes) for opens, closes in _services(venue, now) if closes >= ready]
    moment = (wanted if wanted.tzinfo else wanted.replace(tzinfo=zone)).astimezone(UTC) if wanted else ready

    def quote(first: datetime, last: datetime) -> datetime:
        return min(first + timedelta(minutes=-first.minute % QUOTE_STEP_MINUTES), last).astimezone(zone)

    if any(first <= moment <= last for first, last in windows):
        return moment.astimezone(zone) if wanted else quote(*windows[0])
    following = [window for window in windows if window[0] > moment] or windows
    too_soon = moment < ready and bool(windows) and windows[0][0] == ready
    raise OrderRefused("too_soon" if too_soon else "closed", earliest=quote(*following[0]) if following else None)


def _services(venue: Venue, now: datetime) -> Iterator[tuple[datetime, datetime]]:
    today = now.astimezone(venue.timezone).date()
    for day in (today + DAY * ahead for ahead in range(-1, DAYS_AHEAD + 1)):
        for service in venue.hours.services(day):
            opens, closes = (wall.replace(tzinfo=venue.timezone).astimezone(UTC) for wall in service.on(day))
            yield opens, closes
