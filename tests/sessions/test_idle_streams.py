"""What waiting for events costs, in queries. A second manager stands for another process."""

import asyncio
from contextlib import contextmanager

import httpx
import pytest
from sqlalchemy import event

from hostline.server.api import create_api
from hostline.server.limits import KEEPALIVE_S
from hostline.sessions.runtime import VERSIONS_POLL_S
from hostline.store import StoreError
from hostline.store.watch import KEYS_PER_READ, Watch
from restaurant.staff.board_changes import LOOK_EVERY_S, BoardChanges
from tests.serving import KEY
from tests.support import EVERY_DETAIL

pytestmark = pytest.mark.virtual_time

IDLE_S = 4


@contextmanager
def queries_of(manager):
    statements, engine = [], manager.runtime.database._backend.engine

    def note(_connection, _cursor, statement, *_rest):
        statements.append(statement)

    event.listen(engine, "before_cursor_execute", note)
    yield statements
    event.remove(engine, "before_cursor_execute", note)


async def idle_queries(manager):
    await asyncio.sleep(1)
    with queries_of(manager) as statements:
        await asyncio.sleep(IDLE_S)
    return len(statements)


async def collect(stream, into):
    async for item in stream:
        into.append(item)


@pytest.fixture
async def follow():
    """Reads a stream in the background, into the list that it returns."""
    tasks = []

    def start(stream):
        tasks.append(asyncio.create_task(collect(stream, items := [])))
        return items

    yield start
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def test_idle_streams_share_one_query_and_still_get_another_processs_events(engine, open_manager, follow):
    writer, reader = await open_manager(), await open_manager()
    sessions = [await writer.create() for _ in range(20)]
    without = await idle_queries(reader)
    streams = [follow((await reader.get(session.id)).events()) for session in sessions * 5]
    assert await idle_queries(reader) - without <= IDLE_S / VERSIONS_POLL_S + 4

    await sessions[0].send_text("What is your address?")
    await asyncio.sleep(2 * VERSIONS_POLL_S)
    assert [len(events) for events in streams] == ([sessions[0].last_event_id] + [0] * 19) * 5


async def test_nothing_is_polled_once_the_streams_have_gone(engine, open_manager):
    writer, reader = await open_manager(), await open_manager()
    stopped, erased = await writer.create(), await writer.create()
    streams = [asyncio.create_task(collect((await reader.get(each.id)).events(), [])) for each in (stopped, erased)]
    await asyncio.sleep(1)
    await stopped.stop()
    await writer.erase([erased.id])
    await asyncio.wait_for(asyncio.gather(*streams), 2 * VERSIONS_POLL_S)
    with queries_of(reader) as statements:
        await asyncio.sleep(IDLE_S)
    assert not [statement for statement in statements if "sessions.version" in statement]


async def test_a_stream_follows_a_conversation_between_processes(engine, open_manager, follow):
    here, there = await open_manager(), await open_manager()
    session = await here.create()
    events = follow(session.events())
    for manager in (here, there, here, there):
        await (await manager.get(session.id)).send_text("What is your address?")
        await asyncio.sleep(2 * VERSIONS_POLL_S)
        last = (await manager.get(session.id)).last_event_id
        assert [each.id for each in events] == list(range(1, last + 1))


async def test_staff_pages_share_their_queries_and_hear_of_a_booking(engine, open_manager, follow, monkeypatch):
    monkeypatch.setattr("restaurant.staff.board_changes.AT_LEAST_EVERY_S", float("inf"))
    writer, reader = await open_manager(), await open_manager()
    books, without = reader.runtime.services, await idle_queries(reader)
    changes = BoardChanges(books, reader.runtime.database)
    pages = [follow(changes.follow(books.house(None).venue.id)) for _ in range(50)]
    assert await idle_queries(reader) - without <= 2 * IDLE_S / LOOK_EVERY_S + 4
    assert pages == [["data: board\n\n", "data: calls\n\n"]] * 50

    session = await writer.create()
    for text in (EVERY_DETAIL, "yes"):
        await session.send_text(text)
    await asyncio.sleep(2 * LOOK_EVERY_S)
    assert all({*page[2:]} == {"data: board\n\n", "data: calls\n\n"} for page in pages)


async def test_an_idle_stream_is_kept_alive_and_closes_with_the_server_after_its_last_events(open_manager):
    api = create_api(manager := await open_manager(api_key=KEY))
    idle, ending = await manager.create(), await manager.create()
    async with httpx.AsyncClient(transport=httpx.ASGITransport(api), headers={"Authorization": f"Bearer {KEY}"}) as web:
        reading = asyncio.gather(*(web.get(f"http://api/v1/sessions/{each.id}/events") for each in (idle, ending)))
        await asyncio.sleep(2 * KEEPALIVE_S + 1)
        await ending.stop("shutdown")
        api.state.closing.set()
        quiet, ended = await reading
    assert quiet.text == ": still here\n\n" * 2 and '"session_ended"' in ended.text


async def test_a_watch_outlasts_an_outage_and_reads_many_keys_in_parts():
    sizes = []

    def read(keys):
        sizes.append(len(keys))
        if len(sizes) == 1:
            raise StoreError("The database is down.")
        return dict.fromkeys(keys, "new")

    watch = Watch(read, 1)
    marks = await asyncio.gather(*(watch.change(key, "old") for key in range(KEYS_PER_READ + 1)))
    assert set(marks) == {"new"} and sizes == [KEYS_PER_READ, KEYS_PER_READ, 1]
