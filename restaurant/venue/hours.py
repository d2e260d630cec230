"""Opening hours. A service belongs to the day on which it opens, even when it runs past midnight."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainValidator, RootModel, TypeAdapter

from restaurant.venue.time_ranges import parse_range

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
GROUPS = {
    **dict.fromkeys(["daily", "every day", "everyday", "all week", "24/7"], range(7)),
    **dict.fromkeys(["weekdays", "weekday"], range(5)),
    **dict.fromkeys(["weekends", "weekend"], range(5, 7)),
}
CLOSED = ("", "closed", "off", "shut", "none", "-")
ALL_DAY = ("24/7", "24h", "24 hours", "open 24 hours", "all day")
LONGEST_CLOSURE_DAYS = 366
MOST_ENTRIES, MOST_RANGES = 2_000, 96
_DATE = r"\d{4}-\d\d?-\d\d?"
_THROUGH = r"\s*(?:[-\u2010-\u2015/]|\.\.+|\b(?:to|through|thru|until)\b)\s*"
DAY, QUARTER_HOUR = timedelta(days=1), timedelta(minutes=15)


@dataclass(frozen=True)
class Service:
    """Both ends count from the midnight that starts the service's day, so `closes` may pass 24 hours."""

    opens: timedelta
    closes: timedelta

    def on(self, day: date) -> tuple[datetime, datetime]:
        midnight = datetime.combine(day, time())
        return midnight + self.opens, midnight + self.closes

    def __str__(self) -> str:
        return "-".join(f"{moment:%H:%M}" for moment in self.on(date.min))


def quarter_of(moment: datetime) -> datetime:
    """The start of its quarter hour, in UTC."""
    moment = moment.astimezone(UTC)
    return moment.replace(minute=moment.minute // 15 * 15, second=0, microsecond=0)


def _ranges(value: object) -> object:
    """One text may hold several ranges, or say that there are none."""
    texts = [value] if isinstance(value, str) else [] if value is False else value
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        return value
    parts = (part.strip() for text in texts for part in re.split(r"[,;&]| and |(?<=[\dm]) / (?=\d)", text))
    ranges = ["00:00-24:00" if part.lower() in ALL_DAY else part for part in parts if part.lower() not in CLOSED]
    if len(ranges) > MOST_RANGES:
        raise ValueError(f"expected at most {MOST_RANGES} ranges in a day")
    return ranges


def _weekday(word: str) -> int | None:
    word = word.strip(" .")
    starts = (word, word.removesuffix("s"), "wed" * (word == "weds"))
    return next((n for n, name in enumerate(WEEKDAYS) if any(len(s) > 1 and name.startswith(s) for s in starts)), None)


def days_in(key: str) -> tuple[int | date, ...]:
    """Weekdays by their numbers, and dates: one, a run, or a list of either."""
    parts = [part.strip() for part in re.split(r"[,&+]| and ", " ".join(key.lower().replace("_", "-").split()))]
    days = list(islice((day for part in filter(None, parts) for day in _run(part)), MOST_ENTRIES + 1))
    if len(days) > MOST_ENTRIES:
        raise ValueError(f"expected at most {MOST_ENTRIES:,} dates. Remove those that have passed")
    return tuple(dict.fromkeys(days)) or _run("")


def _run(text: str) -> tuple[int | date, ...]:
    if text in GROUPS:
        return tuple(GROUPS[text])
    if dates := re.fullmatch(rf"({_DATE})(?:{_THROUGH}({_DATE}))?", text):
        try:
            start, end = (date(*map(int, written.split("-"))) for written in (dates[1], dates[2] or dates[1]))
        except ValueError:
            raise ValueError("expected a weekday, or a date that exists, with its month before its day") from None
        if not 0 <= (end - start).days < LONGEST_CLOSURE_DAYS:
            raise ValueError("a run of dates must end after it starts, and within a year")
        return tuple(start + DAY * ahead for ahead in range((end - start).days + 1))
    if "/" in text and all(_weekday(word) is not None for word in text.split("/")):
        return days_in(text.replace("/", ","))
    ends = [_weekday(word) for word in re.split(_THROUGH, text, maxsplit=1)]
    if (first := ends[0]) is None or (last := ends[-1]) is None:
        raise ValueError(
            'expected a weekday such as mon or mon-fri, or a date such as "2027-12-25" or "2027-12-24 to 2027-12-26"'
        )
    return tuple((first + ahead) % 7 for ahead in range((last - first) % 7 + 1))


Days = Annotated[tuple[int | date, ...], PlainValidator(days_in)]
Services = Annotated[
    list[Annotated[Service, PlainValidator(lambda text: Service(*parse_range(text)))]], BeforeValidator(_ranges)
]
_AS_WRITTEN = TypeAdapter(dict[Days, Services])


def parse_times(text: str) -> list[tuple[int | date, Service]]:
    """Days and times in one text: "Tue-Fri 11:30-14:30; Sat 12-4pm". Either may be left out. Raises ValueError."""
    times: list[tuple[int | date, Service]] = []
    for entry in re.split(r"[|;]|(?<=[\dm]), ?(?=[a-z]{2})(?!noon|mid)", text.lower()):
        dates_end = max((found.end() for found in re.finditer(_DATE, entry)), default=0)
        start = re.compile(r"\d|noon|midday|midnight|all day|$").search(entry, dates_end)
        days, ranges = entry[: start.start() if start else 0], entry[start.start() if start else 0 :]
        spans = _ranges(ranges.removesuffix(" only") or "all day")
        assert isinstance(spans, list)
        keys = days_in(re.sub(r"\b(?:from|only)\b", "", days).strip(" :,") or "daily") if entry.strip() else ()
        if len(times) + len(keys) * len(spans) > MOST_ENTRIES:
            raise ValueError(f"expected at most {MOST_ENTRIES:,} dates and times. Remove those that have passed")
        times += [(day, Service(*parse_range(span))) for day in keys for span in spans]
    return times


def _by_day(table: Any) -> dict[int | date, list[Service]]:
    """A key that lies within another is an exception to it: `daily`, and then `mon`."""
    written = _AS_WRITTEN.validate_python({"daily": table} if isinstance(table, str) else table)
    keys = sorted(map(days_in, table) if isinstance(table, dict) else written, key=len, reverse=True)
    covering: dict[int | date, tuple[int | date, ...]] = {}
    for days in keys:
        for day in days:
            if day in covering and not {*days} < {*covering[day]}:
                raise ValueError(f"{WEEKDAYS[day][:3] if isinstance(day, int) else day} is given twice")
        covering |= dict.fromkeys(days, days)
    return {day: written[days] for day, days in covering.items()}


class Hours(RootModel[Annotated[dict[int | date, list[Service]], BeforeValidator(_by_day)]]):
    def services(self, day: date) -> list[Service]:
        listed = self.root.get(day, self.root.get(day.weekday(), []))
        return sorted(listed, key=lambda service: service.opens)

    def is_open(self, moment: datetime) -> bool:
        """`moment` is on the venue's clock."""
        wall = moment.replace(tzinfo=None)
        spans = (service.on(day) for day in (wall.date() - DAY, wall.date()) for service in self.services(day))
        return any(opens <= wall <= closes for opens, closes in spans)

    def service_day(self, now: datetime) -> date:
        """Today, or yesterday while its last service is still running."""
        yesterday = now.date() - DAY
        running = any(now.replace(tzinfo=None) < service.on(yesterday)[1] for service in self.services(yesterday))
        return yesterday if running else now.date()
