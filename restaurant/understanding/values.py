"""Turns the words of a span into the value that a command takes. Each parser sees only its span."""

import datetime as dt
import re
from typing import Any

from hostline.language import amend_phone, parse_count, parse_date, parse_delay, parse_digits, parse_name, parse_time
from hostline.language.phone_fixes import is_phone_fix
from hostline.language.tokens import normalize
from hostline.language.vocabulary import WEEKDAYS
from restaurant.dialogue.state import DeskState, Draft, Table
from restaurant.guests.names import TITLES
from restaurant.venue import Venue

DAY_MINUTES = {"day": 24 * 60, "night": 24 * 60, "week": 7 * 24 * 60}
IMPLIED_ALLERGENS = {"coeliac": "gluten", "celiac": "gluten", "gf": "gluten"}
AROUND_AN_ALLERGEN = {"free", "allergy", "allergies", "intolerant", "intolerance", "disease", "a", "an", "any", "all"}
MEALTIMES = {"breakfast": dt.time(9), "morning": dt.time(10), "brunch": dt.time(11), "afternoon": dt.time(14, 30)}
MEALTIMES |= dict.fromkeys(["lunch", "lunchtime"], dt.time(12, 30))
MEALTIMES |= dict.fromkeys(["dinner", "supper", "evening", "night", "tonight"], dt.time(19))
SHORT_NUMBER_DIGITS = 4
LONGEST_VALUE = 200
_WEEKDAYS = re.compile(rf"\b({'|'.join(WEEKDAYS)})'?s\b", re.IGNORECASE)


class Values:
    def __init__(self, state: DeskState, venue: Venue, today: dt.date) -> None:
        self._state, self._venue, self._today = state, venue, today
        self._draft = state.latest(Draft)

    def date(self, words: str) -> dt.date | None:
        day = parse_date(_WEEKDAYS.sub(r"\1", words), self._today, day_first=self._venue.writes_day_first)
        return day if day and abs(day.year - self._today.year) < 100 else None

    def time(self, words: str, day_words: str = "") -> dict[str, Any]:
        """Fields of a `When`, or none. The day's words may say which half of it is meant: "tomorrow morning"."""
        readings = parse_time(words)
        delay = parse_delay(words)
        if delay is not None and (not readings or not {"past", "to", "after"} & set(words.lower().split()[1:])):
            return {"in_minutes": int(delay.total_seconds() // 60)}
        if len(readings) > 1 and len(settled := parse_time(f"{words} {day_words.rpartition(' ')[2]}")) == 1:
            readings = settled if settled[0] in readings else readings
        return dict(zip(("time", "or_time"), readings, strict=False))

    def minutes(self, words: str) -> int | None:
        amount, _, unit = normalize(words).removesuffix("s").rpartition(" ")
        if unit in DAY_MINUTES:
            return (self.count(amount) or 1) * DAY_MINUTES[unit]
        delay = parse_delay(f"in {words}") or parse_delay(f"in {words} minutes") or parse_delay(f"in an {words}")
        return int(delay.total_seconds() // 60) if delay else None

    def count(self, words: str | None) -> int | None:
        count = parse_count(words) if words else None
        return count if count is not None and abs(count) <= 100_000 else None

    def party(self, words: str) -> int | None:
        """ "The two of us and our son" is a total and a list, to be added up."""
        group, _, others = words.lower().partition(" of us and ")
        counts = (self.count(group), self.count(f"me and {others}")) if others else (None, None)
        return counts[0] + counts[1] - 1 if counts[0] and counts[1] else self.count(words)

    def name(self, spans: list[str], *, is_correcting: bool = False) -> str | None:
        """A spelling or a correction amends the name so far, and a part that was asked for replaces only that part."""
        known, redo = self._state.caller.name, self._draft.redo if self._draft else None
        # Beside a capitalised name, a word in lower case is about it: "hyphenated".
        spans = [span for span in spans if not (span.isalpha() and span.islower() and spans[0][0].isupper())]
        if len(spans) > 1 and all(len(span.split()) == 1 and span.isalpha() for span in spans):
            spans = [" ".join(dict.fromkeys(spans))]
        name = None
        for words in spans:
            if redo in ("first_name", "last_name") and len((parse_name(words) or "").split()) == 1:
                words = f"{redo.replace('_', ' ')} {words}"
            plain = words.title() if words.replace(" ", "").isalpha() and len(words.split()) <= 3 else None
            name = parse_name(words, name or known) or name or plain
        if is_correcting and known and name in known.split():
            return known  # That word was misheard again, and the rest still stands.
        title, _, rest = (name or "").partition(" ")
        return (rest if title.rstrip(".").lower() in TITLES and " " in rest else name or "")[:80] or None

    def phone(self, spans: list[str], old: str | None, *, is_correcting: bool) -> str | None:
        """None for a correction that fits nowhere."""
        known, words = self._state.caller.phone, " ".join(spans)
        digits = parse_digits(words)
        if known and is_phone_fix(words):
            return amend_phone(words, known)
        if known and is_correcting and not self._state.digits and 0 < len(digits) <= SHORT_NUMBER_DIGITS:
            if old and parse_digits(old):
                return amend_phone(f"{digits}, not {parse_digits(old)}", known)
            if len(digits) == SHORT_NUMBER_DIGITS:
                return amend_phone(f"ending in {digits}", known)
        last = parse_digits(spans[-1])
        return (last if len(last) >= 10 else digits)[:LONGEST_VALUE] or None

    def number(self, words: str, old: str | None, table: Table | None) -> dict[str, Any]:
        """ "Eight, not seven" is about whichever detail is seven. A bare "make it eight" is about the nearer one."""
        booked = table.booked if table else self._state.reservation
        day, at, party_size = (
            getattr(table, d, None) or getattr(booked, d, None) for d in ("date", "time", "party_size")
        )
        number, before = self.count(words), self.count(old)
        hour = (at.hour % 12 or 12) if at else None
        if number is None or not 0 < number < 100:
            return self.time(words)
        if before is not None and day and before == day.day and before not in (party_size, hour):
            return {"date": self.date(str(number))}
        if before is not None and (before == party_size) != (before == hour):
            is_time = before == hour
        elif hour is None or party_size is None:
            is_time = party_size is not None
        else:
            is_time = number <= 12 and number != hour and abs(number - hour) < abs(number - party_size)
        return self.time(words) if is_time else {"party_size": number}


def mealtime(words: str) -> dt.time | None:
    return next((MEALTIMES[word] for word in reversed(normalize(words).split()) if word in MEALTIMES), None)


def allergen(words: str) -> str:
    kept = [word for word in words.lower().replace("-", " ").split() if word not in AROUND_AN_ALLERGEN]
    named = " ".join(kept or [words.lower()])
    return IMPLIED_ALLERGENS.get(named.removesuffix("s"), named)[:LONGEST_VALUE]


def phrase(words: str) -> str:
    first, _, rest = words.partition(" ")
    return (rest if first.lower() in ("a", "an", "the") and rest else words)[:LONGEST_VALUE]
