from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from hostline.store import Database, StoreError, counters, outbox, tables
from hostline.store.call_log import CallLog
from hostline.store.migrate import RUNTIME_MIGRATIONS
from hostline.store.paging import position
from hostline.store.sessions import Changes, SessionStore
from hostline.support.clock import wall_time
from restaurant import tables as restaurant_tables

MINUTE = timedelta(minutes=1)


def test_migrations_build_the_declared_tables(database):
    restaurant_tables.MIGRATIONS.upgrade(database)
    RUNTIME_MIGRATIONS.upgrade(database)
    options = {"include_name": lambda name, kind, _: not (kind == "table" and name.startswith("alembic_"))}
    with database.read() as connection:
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, [tables.metadata, restaurant_tables.reservations.metadata]) == []


def test_a_database_from_a_newer_release_is_refused(database):
    with database.write() as connection:
        connection.execute(text("UPDATE alembic_hostline SET version_num = '9999'"))
    with pytest.raises(StoreError, match="newer release"):
        RUNTIME_MIGRATIONS.upgrade(database)


def test_a_holder_whose_lease_was_taken_writes_nothing(database):
    stalled = SessionStore(database, holder="stalled", lease=-MINUTE)
    fresh = SessionStore(database, holder="fresh", lease=MINUTE)
    stalled.create({"id": "a", "config": {}, "snapshot": {}})
    assert stalled.acquire("a")[0] and fresh.acquire("a")[0] and not stalled.acquire("a")[0]
    assert not stalled.save("a", Changes(turns={0: {"text": "late"}}), release=True)
    assert fresh.load("a").turns == []


def test_a_webhook_is_rolled_back_with_its_fact(database):
    with pytest.raises(ZeroDivisionError), database.write() as connection:
        outbox.enqueue(connection, ["http://hook.test"], {"type": "fact"})
        raise ZeroDivisionError
    assert outbox.Outbox(database).claim(limit=5, hold=MINUTE) == []


def test_a_delivery_is_claimed_once_and_forgotten_only_when_given_up(database):
    box = outbox.Outbox(database)
    with database.write() as connection:
        outbox.enqueue(connection, ["http://a.test", "http://b.test", "http://a.test"], {"type": "fact"})
    waiting, given_up = box.claim(limit=5, hold=MINUTE)
    assert box.claim(limit=5, hold=MINUTE) == []
    box.failed(waiting, "down", retry_in=MINUTE)
    box.failed(given_up, "down", retry_in=None)
    box.forget_given_up(wall_time() + MINUTE)
    assert [failure.id for failure in box.failures().items] == [waiting.id]


def test_threads_can_migrate_different_databases_at_once(tmp_path):
    databases = [Database(f"sqlite:///{tmp_path}/{number}.db") for number in range(6)]
    with ThreadPoolExecutor(len(databases)) as threads:
        list(threads.map(RUNTIME_MIGRATIONS.upgrade, databases))
    assert [counters.read(database) for database in databases] == [{}] * 6


def test_a_nul_can_be_stored_and_looked_for(database):
    store = SessionStore(database, holder="one", lease=MINUTE)
    owner = {"org": "acme", "user_id": "ana", "conversation_key": "a\0b"}
    store.create({"id": "a", "venue": "cafe", "config": {}, "snapshot": {}} | owner)
    store.acquire("a")
    said = {"type": "user_transcript", "data": "turn_completed"}
    store.save("a", Changes(events={1: said, 2: {"type": "turn_completed", "data": "x\0y"}}), release=True)
    assert (store.find_conversation(*owner.values()), store.find_conversation("acme", "ana", "ab")) == ("a", None)
    assert CallLog(database, "cafe", None).exchanges(store.load("a")) == ["x\0y"]


def test_a_cursor_too_large_for_a_column_is_past_every_row(database):
    store, huge = SessionStore(database, holder="one", lease=MINUTE), str(2**40)
    store.create({"id": "a", "config": {}, "snapshot": {}})
    assert len(store.page(None, None, huge, 5).items) == 1
    assert store.events_after("a", position(huge)) == []


def test_saves_and_renewals_at_once_lose_no_count(database):
    store, ids = SessionStore(database, holder="one", lease=MINUTE), list("abcdef")
    for session_id in ids:
        store.acquire(store.create({"id": session_id, "config": {}, "snapshot": {}}))

    def talk(session_id):
        for turn in range(10):
            assert store.save(session_id, Changes(turns={turn: {}}, counts={"turns": 1, "calls": 2}), release=False)

    with ThreadPoolExecutor(len(ids)) as threads:
        talking = threads.map(talk, ids)
        assert [len(store.renew(ids)) for _ in range(20)] == [len(ids)] * 20
        list(talking)
    assert counters.read(database) == {"turns": 60, "calls": 120}


def test_a_receiver_is_claimed_until_its_delivery_is_settled_or_the_claim_runs_out(database):
    box = outbox.Outbox(database)
    with database.write() as connection:
        first, second, third = (outbox.enqueue_tracked(connection, "http://a.test", {"type": "fact"}) for _ in range(3))
    [stalled], [sending] = box.claim(limit=5, hold=-MINUTE), box.claim(limit=5, hold=MINUTE)
    assert stalled.id == sending.id == first
    box.failed(stalled, "late", retry_in=-MINUTE)
    with database.write() as connection:
        outbox.withdraw(connection, first)
    assert box.claim(limit=5, hold=MINUTE) == []
    box.delivered(sending)
    [following] = box.claim(limit=5, hold=MINUTE)
    box.failed(following, "down", retry_in=MINUTE)
    assert [following.id, *(delivery.id for delivery in box.claim(limit=5, hold=MINUTE))] == [second, third]
