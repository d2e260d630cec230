"""A period's calls, added up. Every function blocks on the database."""

import datetime as dt
from typing import Any

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, Table, delete, func, select

from hostline.store import Database
from restaurant.tables import call_summaries, unanswered_questions

MOST_TROUBLES, MOST_TOPICS, MOST_WORDINGS = 50, 50, 5
call, asked = call_summaries.c, unanswered_questions.c


class Day(BaseModel):
    date: dt.date
    calls: int
    guests: int
    order_cents: int


class Trouble(BaseModel):
    session_id: str
    day: dt.date
    hour: int
    trouble: str
    trouble_turn: int
    """An index into the transcript."""


class Topic(BaseModel):
    id: str
    times: int
    questions: list[str]


class Insights(BaseModel):
    """Of the calls that have ended. Days and hours are on the venue's clock."""

    start: dt.date
    end: dt.date
    calls: int
    after_hours: int
    guests: int
    order_cents: int
    median_wait_ms: int | None
    p90_wait_ms: int | None
    """These two are over each call's mean wait for an answer."""
    cost: float
    by_day: list[Day]
    by_hour: list[int]
    by_outcome: dict[str, int]
    went_badly: int
    troubles: list[Trouble]
    """The latest of them."""
    unanswered: list[Topic]


def read_insights(database: Database, venue: str, org: str | None, start: dt.date, end: dt.date) -> Insights:
    def within(table: Table) -> ColumnElement[bool]:
        theirs = (table.c.venue == venue) & table.c.day.between(start, end)
        return theirs if org is None else theirs & (table.c.org.is_(None) | (table.c.org == org))

    chosen = within(call_summaries)
    sums = (func.count(), func.sum(call.guests), func.sum(call.order_cents), func.sum(call.after_hours))
    more = (func.sum(call.cost), func.count(call.trouble), func.count(call.wait_ms))
    troubled = select(call_summaries).where(chosen, call.trouble.is_not(None)).order_by(call.ended_at.desc())
    with database.read() as connection:
        days = connection.execute(
            select(call.day, *sums, *more).where(chosen).group_by(call.day).order_by(call.day)
        ).all()
        calls, guests, cents, after_hours, cost, went_badly, timed = (
            sum(day[at] or 0 for day in days) for at in range(1, 8)
        )
        waits = select(call.wait_ms).where(chosen, call.wait_ms.is_not(None)).order_by(call.wait_ms).limit(1)
        by_hour = _counts(connection, call.hour, chosen)
        return Insights(
            start=start,
            end=end,
            calls=calls,
            after_hours=after_hours,
            guests=guests,
            order_cents=cents,
            median_wait_ms=connection.scalar(waits.offset(timed // 2)),
            p90_wait_ms=connection.scalar(waits.offset(timed * 9 // 10)),
            cost=cost,
            by_day=[Day(date=day[0], calls=day[1], guests=day[2], order_cents=day[3]) for day in days],
            by_hour=[by_hour.get(hour, 0) for hour in range(24)],
            by_outcome=_counts(connection, call.outcome, chosen),
            went_badly=went_badly,
            troubles=[*map(Trouble.model_validate, connection.execute(troubled.limit(MOST_TROUBLES)).mappings())],
            unanswered=_topics(connection, within(unanswered_questions)),
        )


def close_topic(database: Database, venue: str, topic: str) -> None:
    with database.write() as connection:
        connection.execute(delete(unanswered_questions).filter_by(venue=venue, topic=topic))


def _counts(connection: Connection, column: ColumnElement[Any], chosen: ColumnElement[bool]) -> dict[Any, int]:
    """The commonest first."""
    query = select(column, func.count()).where(chosen).group_by(column).order_by(func.count().desc())
    return dict(connection.execute(query).tuples().all())


def _topics(connection: Connection, chosen: ColumnElement[bool]) -> list[Topic]:
    commonest = [*_counts(connection, asked.topic, chosen).items()][:MOST_TOPICS]
    wordings = {topic: _counts(connection, asked.question, chosen & (asked.topic == topic)) for topic, _ in commonest}
    return [Topic(id=topic, times=times, questions=[*wordings[topic]][:MOST_WORDINGS]) for topic, times in commonest]
