"""Webhooks and texts waiting to be sent. A row is written in the same transaction as the fact that it reports."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal
from uuid import uuid4

from pydantic import BaseModel
from sqlalchemy import Connection, Select, delete, func, insert, select, update

from hostline.store.database import Database
from hostline.store.paging import MAX_POSITION, Page, page_of, position
from hostline.store.tables import outbox
from hostline.store.tables import outbox_claims as claims
from hostline.support.clock import wall_time

TRACKED = "trk_"
OVERDUE_AFTER = timedelta(seconds=30)
Standing = Literal["sending", "overdue", "delivered"]


@dataclass(frozen=True)
class Delivery:
    id: str
    url: str
    body: str
    attempts: int
    claim: str = ""

    @property
    def tracked(self) -> bool:
        return self.id.startswith(TRACKED)


class FailedDelivery(BaseModel):
    """`next_attempt_at` is null once delivery has been given up."""

    id: str
    type: str
    url: str
    session_id: str | None
    created_at: datetime
    attempts: int
    last_error: str
    next_attempt_at: datetime | None


def enqueue(
    connection: Connection, urls: Iterable[str], body: Mapping[str, object], *, session_id: str | None = None
) -> None:
    """Queues `body`, which has a `type`, once for each distinct URL."""
    for url in dict.fromkeys(urls):
        _insert(connection, f"msg_{uuid4().hex}", url, body, session_id)


def enqueue_tracked(connection: Connection, url: str, body: Mapping[str, object]) -> str:
    """Queues `body` and returns an id for `standing` and `withdraw`.

    The URL may be a private address, so it must come from the operator's own files and never from a request.
    """
    delivery_id = f"{TRACKED}{uuid4().hex}"
    _insert(connection, delivery_id, url, body, None)
    return delivery_id


def standing(connection: Connection, delivery_ids: Collection[str]) -> dict[str, Standing]:
    """A delivery is overdue once an attempt has failed, or when no process has got round to sending it."""
    row = outbox.c
    overdue = (row.attempts > 0) | (row.created_at < wall_time() - OVERDUE_AFTER)
    found: dict[str, Standing] = dict.fromkeys(delivery_ids, "delivered")
    for delivery_id, late in connection.execute(select(row.id, overdue).where(row.id.in_(delivery_ids))):
        found[delivery_id] = "overdue" if late else "sending"
    return found


def take_outcomes(connection: Connection, delivery_ids: Collection[str]) -> dict[str, str | None]:
    """Of tracked deliveries that are over: None if delivered, or else the last error. Those are then forgotten."""
    row, outcomes = outbox.c, dict[str, str | None].fromkeys(delivery_ids)
    for found in connection.execute(select(outbox).where(row.id.in_(delivery_ids))).all():
        if found.next_attempt_at is None:
            outcomes[found.id] = found.last_error
            withdraw(connection, found.id)
        else:
            del outcomes[found.id]
    return outcomes


def withdraw(connection: Connection, delivery_id: str) -> bool:
    """Stops further attempts. False if it has been delivered already."""
    return connection.execute(delete(outbox).where(outbox.c.id == delivery_id)).rowcount > 0


def _insert(
    connection: Connection, delivery_id: str, url: str, body: Mapping[str, object], session_id: str | None
) -> None:
    now = wall_time()
    row = {"id": delivery_id, "url": url, "session_id": session_id, "type": body["type"], "body": json.dumps(body)}
    connection.execute(insert(outbox), row | {"attempts": 0, "created_at": now, "next_attempt_at": now})


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def claim(self, *, limit: int, hold: timedelta, skip_urls: Iterable[str] = ()) -> list[Delivery]:
        """The oldest due delivery for each URL. Nobody gets another for the URL until it is settled or `hold` ends."""

        def due(now: datetime) -> Select[Any]:
            busy = select(claims.c.url).where(claims.c.held_until > now)
            free = (outbox.c.url.not_in(busy), outbox.c.url.not_in(skipped))
            oldest = select(func.min(outbox.c.position)).where(outbox.c.next_attempt_at <= now, *free)
            firsts = select(outbox).where(outbox.c.position.in_(oldest.group_by(outbox.c.url)))
            return firsts.order_by(outbox.c.position).limit(limit)

        skipped = list(skip_urls)
        with self._database.read() as connection:
            if connection.execute(due(wall_time())).first() is None:
                return []
        with self._database.write(lock="outbox") as connection:
            now = wall_time()
            rows = connection.execute(due(now)).all()
            claimed = [Delivery(row.id, row.url, row.body, row.attempts, uuid4().hex) for row in rows]
            connection.execute(delete(claims).where(claims.c.held_until <= now))
            for delivery in claimed:
                connection.execute(
                    insert(claims), {"id": delivery.claim, "url": delivery.url, "held_until": now + hold}
                )
        return claimed

    def attempting(self, delivery: Delivery) -> bool:
        """Counts the attempt beforehand, for whoever takes over after a crash. False if it has been withdrawn."""
        this = update(outbox).where(outbox.c.id == delivery.id)
        with self._database.write() as connection:
            return connection.execute(this.values(attempts=delivery.attempts + 1)).rowcount > 0

    def delivered(self, delivery: Delivery) -> None:
        with self._database.write() as connection:
            connection.execute(delete(outbox).where(outbox.c.id == delivery.id))
            connection.execute(delete(claims).where(claims.c.id == delivery.claim))

    def failed(self, delivery: Delivery, error: str, *, retry_in: timedelta | None) -> None:
        next_attempt_at = None if retry_in is None else wall_time() + retry_in
        with self._database.write() as connection:
            connection.execute(
                update(outbox)
                .where(outbox.c.id == delivery.id)
                .values(attempts=delivery.attempts + 1, last_error=error, next_attempt_at=next_attempt_at)
            )
            connection.execute(delete(claims).where(claims.c.id == delivery.claim))

    def retry(self, delivery_id: str) -> bool:
        """Makes a failed delivery due now. False if there is none with that id."""
        failed = update(outbox).where(outbox.c.id == delivery_id, outbox.c.last_error.is_not(None))
        with self._database.write() as connection:
            return connection.execute(failed.values(next_attempt_at=wall_time())).rowcount > 0

    def forget_given_up(self, before: datetime) -> None:
        """An app's facts belong to no session, so nothing else would erase the details in them."""
        given_up = delete(outbox).where(outbox.c.next_attempt_at.is_(None), outbox.c.created_at < before)
        with self._database.write() as connection:
            # A tracked delivery stays, because its absence would read as delivered.
            connection.execute(given_up.where(~outbox.c.id.startswith(TRACKED, autoescape=True)))

    def failures(self, *, cursor: str | None = None, limit: int = 50) -> Page[FailedDelivery]:
        query = select(outbox).where(outbox.c.last_error.is_not(None)).order_by(outbox.c.position.desc())
        if cursor:
            query = query.where(outbox.c.position < position(cursor, last=MAX_POSITION))
        with self._database.read() as connection:
            rows = connection.execute(query.limit(limit + 1)).all()
        return page_of(
            rows,
            limit,
            item=lambda row: FailedDelivery.model_validate(row, from_attributes=True),
            cursor=lambda row: row.position,
        )
