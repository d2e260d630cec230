"""One person's records: finding the calls that involved them, and what erasing them came to."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field

import phonenumbers
from pydantic import BaseModel
from sqlalchemy import ColumnElement, Text, cast, delete, func, select, true

from hostline.store.database import Database
from hostline.store.tables import outbox, sessions, turns, waiting_calls

SEARCH_TIMEOUT_S = 600
DIGIT_WORDS = ("zero|oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
row = sessions.c


@dataclass(frozen=True)
class Guest:
    """What an app knows of a phone number. The runtime finds their calls from it, and erases those first."""

    number: str
    """In E.164."""
    erase: Callable[[Collection[str]], Mapping[str, int]]
    """Given the ids of their calls, deletes the app's records and says how many of each kind. It may block."""
    session_ids: Collection[str] = ()
    """The calls that made their records."""
    references: Mapping[str, Collection[str]] = field(default_factory=dict)
    """Their records' codes and ids, by venue. A call whose state holds one was about them."""


class Erased(BaseModel):
    counts: dict[str, int]
    """By kind, such as `calls`, or one of the app's own."""
    compacted: bool
    """False if the database was too large or too busy to rewrite, so that its files may still hold old copies."""


def calls_of(database: Database, guest: Guest, venue: str | None, *, or_no_venue: bool = False) -> set[str]:
    """Those from their number, those in which it was given, and those that made or touched their records."""
    in_scope: ColumnElement[bool] = true()
    if venue is not None:
        unplaced = row.venue.is_(None) & (true() if or_no_venue else row.id.in_(guest.session_ids))
        in_scope = (row.venue == venue) | unplaced
    said = _as_said(guest.number)
    # As text, because PostgreSQL's JSON operators fail on a body that has a NUL anywhere in it.
    marks = [guest.number[1:], *(mark for marks in guest.references.values() for mark in marks)]
    stored = cast(row.config, Text) + cast(row.snapshot, Text)
    may_be_theirs = row.id.in_(guest.session_ids) | stored.regexp_match("|".join(map(re.escape, marks)))
    spoken = select(turns.c.session_id, turns.c.body).join(sessions).where(in_scope)
    spoken = spoken.where(func.lower(cast(turns.c.body, Text)).regexp_match(said))
    found = set()
    with database.read(timeout_s=SEARCH_TIMEOUT_S) as connection:
        for call in connection.execute(select(sessions).where(in_scope, may_be_theirs)):
            # Not its history, where the agent may have given out the number as the venue's own.
            held = {*_strings([call.config, call.snapshot.get("state"), call.snapshot.get("userdata")])}
            theirs = {guest.number, *guest.references.get(call.venue or venue or "", ())}
            if call.id in guest.session_ids or held & theirs:
                found.add(call.id)
        for session_id, turn in connection.execute(spoken):
            if turn["role"] == "user" and re.search(said, turn["text"].lower()):
                found.add(session_id)
    return found


def count_webhooks(database: Database, session_ids: list[str]) -> int:
    """Those not yet delivered, which go with their sessions."""
    with database.read() as connection:
        return connection.scalar(select(func.count()).where(outbox.c.session_id.in_(session_ids))) or 0


def forget_waiting(database: Database, number: str, venue: str | None) -> None:
    """A call that no worker has answered has the number, and no session yet."""
    with database.write() as connection:
        for session_id, config in connection.execute(select(waiting_calls.c.session_id, waiting_calls.c.config)).all():
            if config and config.get("calling_number") == number and venue in (None, config.get("venue", venue)):
                connection.execute(delete(waiting_calls).filter_by(session_id=session_id))


def _as_said(number: str) -> str:
    """A pattern for the number in figures or digit by digit, which Python and PostgreSQL read alike."""
    parsed = phonenumbers.parse(number)
    digits = (f"({digit}|{DIGIT_WORDS[int(digit)]})" for digit in phonenumbers.national_significant_number(parsed))
    return f"(^|[^0-9])(0|0{{0,2}}{parsed.country_code})?{'[ ,().-]*'.join(digits)}([^0-9]|$)"


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
