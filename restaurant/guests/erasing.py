"""Finds and deletes all that the restaurant's tables hold about one phone number. Everything here blocks."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, Text, cast, delete, false, null, select, union, update

from hostline.language.phones import parse_phone
from hostline.store import Database, outbox
from hostline.store.guests import Guest
from hostline.store.tables import outbox as deliveries
from hostline.support.errors import InvalidRequest
from restaurant.books import Books
from restaurant.house import REHEARSAL
from restaurant.records import count_change, venue_lock
from restaurant.tables import (
    call_writes,
    messages,
    metadata,
    orders,
    reservations,
    text_consents,
    texts,
    waitlist,
    wrong_codes,
)

# Each kind of record, by the column that a call or a webhook names it with.
NAMED_BY = {reservations: "code", waitlist: "id", orders: "code", messages: "id"}
WITH_A_NUMBER = (*NAMED_BY, texts, text_consents)
# A text's body also holds the venue's own number, as its sender.
IS_FACT = deliveries.c.session_id.is_(None) & (deliveries.c.type != "text")


def find_guest(books: Books, database: Database, phone: str, venue: str | None) -> Guest:
    """With no `venue` it covers every id in the database, whether or not that venue is still loaded."""
    number = _number(books, phone, venue)
    references, session_ids = defaultdict[str, set[str]](set), set[str]()
    with database.read() as connection:
        for table, name in NAMED_BY.items():
            query = select(table.c.venue, table.c[name], table.c.request_key).where(table.c.phone == number)
            for at, reference, key in connection.execute(query.where(table.c.venue == venue) if venue else query):
                references[at].add(reference)
                session_ids.add(_session_of(key))
    return Guest(number, partial(_erase, database, number, venue), session_ids, references)


def _number(books: Books, phone: str, venue: str | None) -> str:
    houses = [books.house(venue)] if venue else books
    readings = {number for house in houses if (number := parse_phone(phone, house.venue.region))}
    if len(readings) > 1:
        raise InvalidRequest("The venues are in several countries. Give the number with its country code.")
    if not readings:
        raise InvalidRequest("The phone is not a whole number. Include the area code.")
    return readings.pop()


def _session_of(request_key: str) -> str:
    return request_key.partition(":")[0]


def _erase(database: Database, number: str, venue: str | None, calls: Collection[str]) -> Mapping[str, int]:
    counts = Counter({table.name: 0 for table in WITH_A_NUMBER})
    with database.read() as connection:
        stored = set(connection.scalars(union(*(select(table.c.venue) for table in WITH_A_NUMBER))))
    for venue_id in sorted([venue] if venue else stored):
        with database.write(venue_lock(venue_id)) as connection:
            counts.update(_erase_at(connection, venue_id, number, set(calls)))
            count_change(connection, venue_id)
    with database.write() as connection:
        # A test call's records are cleared away with its summary, which an erased call never gets.
        for rehearsal in stored & {REHEARSAL + call for call in calls}:
            for table in metadata.tables.values():
                if "venue" in table.c:
                    connection.execute(delete(table).where(table.c.venue == rehearsal))
        if venue is None:  # These may have outlived every record of their venue.
            theirs = deliveries.c.body.contains(json.dumps(number), autoescape=True)
            counts["webhooks"] += connection.execute(delete(deliveries).where(theirs, IS_FACT)).rowcount
    return counts


def _erase_at(connection: Connection, venue: str, number: str, calls: set[str]) -> Counter[str]:
    counts, references = Counter[str](), set[str]()
    for table, name in NAMED_BY.items():
        theirs = (table.c.phone == number) | _left_without_a_number(connection, table, venue, calls)
        gone = connection.scalars(delete(table).where(table.c.venue == venue, theirs).returning(table.c[name])).all()
        counts[table.name] = len(gone)
        references.update(gone)
    is_about_them = call_writes.c.record.in_(references) | call_writes.c.session_id.in_(calls)
    connection.execute(delete(call_writes).filter_by(venue=venue).where(is_about_them))
    connection.execute(delete(wrong_codes).filter_by(venue=venue).where(wrong_codes.c.session_id.in_(calls)))
    # A reservation that has since been given another number still has this one in what staff first asked for.
    was_theirs = cast(reservations.c.first_request, Text).contains(json.dumps(number), autoescape=True)
    connection.execute(update(reservations).filter_by(venue=venue).where(was_theirs).values(first_request=null()))

    mine = {"venue": venue, "phone": number}
    sent = connection.scalars(delete(texts).filter_by(**mine).returning(texts.c.delivery_id)).all()
    for delivery_id in filter(None, sent):
        outbox.withdraw(connection, delivery_id)
    counts[texts.name] = len(sent)
    counts[text_consents.name] = connection.execute(delete(text_consents).filter_by(**mine)).rowcount

    for delivery_id, body in connection.execute(select(deliveries.c.id, deliveries.c.body).where(IS_FACT)).all():
        data: dict[str, Any] = json.loads(body).get("data", {})
        # By reference too, since an earlier revision may have had another number, or none.
        is_theirs = data.get("phone") == number or data.get("id", data.get("code")) in references
        if data.get("venue") == venue and is_theirs:
            counts["webhooks"] += outbox.withdraw(connection, delivery_id)
    return counts


def _left_without_a_number(connection: Connection, table: Table, venue: str, calls: set[str]) -> ColumnElement[bool]:
    """What their calls made that names no number. One with another number is that other person's."""
    if not calls:
        return false()
    numberless = connection.execute(select(table.c.position, table.c.request_key).filter_by(venue=venue, phone=None))
    return table.c.position.in_([at for at, key in numberless if _session_of(key) in calls])
