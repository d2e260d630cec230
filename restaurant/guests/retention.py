"""Deletes the records that were over before a given time. Nothing upcoming or open is touched. It blocks."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import ColumnElement, Table, delete, func, select, tuple_

from hostline.store import Database
from hostline.store.tables import outbox
from restaurant.books import Books
from restaurant.records import count_change, venue_lock
from restaurant.reservations.waitlist import OPEN
from restaurant.tables import messages, orders, reservations, text_consents, texts, waitlist

# Few enough that a caller's booking never waits long for the venue's lock.
AT_A_TIME = 500
DELIVERY_COLUMNS = {orders: orders.c.ticket_id, texts: texts.c.delivery_id}


def forget_records(_books: Books, database: Database, before: datetime) -> None:
    """It goes by the database and not by `_books`, so that a venue that is no longer loaded is covered."""
    for table, is_over in _rules(before):
        with database.read() as connection:
            venues = connection.scalars(select(table.c.venue).where(is_over).distinct()).all()
        for venue in venues:
            while _delete_some(database, table, venue, is_over) == AT_A_TIME:
                pass


def _rules(before: datetime) -> Iterator[tuple[Table, ColumnElement[bool]]]:
    """In this order, since the later ones ask what the earlier ones have left."""
    yield reservations, reservations.c.ends_at < before
    yield waitlist, waitlist.c.status.not_in(OPEN) & (waitlist.c.ends_at < before)
    yield orders, orders.c.status.in_(("collected", "cancelled")) & (orders.c.pickup_at < before)
    done_at = func.coalesce(messages.c.done_at, messages.c.created_at)
    yield messages, (messages.c.status == "done") & (done_at < before)

    # The text about a record that stays is what keeps it from being sent again.
    is_spent = (texts.c.status != "sending") & (texts.c.created_at < before)
    for name in (reservations.c.code, orders.c.code, waitlist.c.id):
        is_spent &= ~select(name).where(name.table.c.venue == texts.c.venue, name == texts.c.about).exists()
    yield texts, is_spent

    consent = text_consents.c
    is_unused = (consent.standing != "stopped") & (consent.changed_at < before)  # A STOP holds for good.
    for table in (reservations, orders, waitlist, texts):
        is_unused &= ~select(table).where(table.c.venue == consent.venue, table.c.phone == consent.phone).exists()
    yield text_consents, is_unused


def _delete_some(database: Database, table: Table, venue: str, is_over: ColumnElement[bool]) -> int:
    key, delivery = table.primary_key.columns, DELIVERY_COLUMNS.get(table)
    with database.write(venue_lock(venue)) as connection:
        found = connection.execute(select(*key).where(table.c.venue == venue, is_over).limit(AT_A_TIME)).all()
        these = tuple_(*key).in_(found)
        if delivery is not None:
            connection.execute(delete(outbox).where(outbox.c.id.in_(select(delivery).where(these))))
        connection.execute(delete(table).where(these))
        count_change(connection, venue)
    return len(found)
