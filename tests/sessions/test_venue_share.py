import httpx
import pytest

from hostline import SessionConfig
from hostline.server.api import create_api
from hostline.support.errors import AtCapacity
from hostline.transports import QueueTransport
from tests.support import VENUE, write_venue

pytestmark = pytest.mark.virtual_time


@pytest.fixture
def venues(tmp_path):
    for number, name in enumerate(("north", "south")):
        write_venue(tmp_path / "venues" / name, VENUE.replace("0100", f"011{number}"))
    return tmp_path / "venues"


async def ring(manager, venue, calls):
    sessions = []
    for _ in range(calls):
        sessions.append(await manager.create(SessionConfig(venue=venue)))
        await sessions[-1].start(QueueTransport())
    return sessions


async def test_one_of_several_venues_leaves_room_for_the_others(open_manager, venues):
    manager = await open_manager(venue=venues, max_sessions=4)
    early = await manager.create(SessionConfig(venue="north"))
    calls = await ring(manager, "north", 3)
    for one_more in (ring(manager, "north", 1), early.send_text("Hello"), early.start(QueueTransport())):
        with pytest.raises(AtCapacity, match="This venue"):
            await one_more
    async with httpx.AsyncClient(transport=httpx.ASGITransport(create_api(manager)), base_url="http://api") as client:
        answers = [await client.post("/v1/calls", json={"venue": venue}) for venue in ("north", "south")]
    assert [answer.status_code for answer in answers] == [429, 201]
    assert (await calls[0].send_text("What is your address?")).reply

    await ring(manager, "south", 1)
    with pytest.raises(AtCapacity, match="This server"):
        await ring(manager, "south", 1)
    await calls[0].stop()
    assert (await early.send_text("Hello")).reply


@pytest.mark.parametrize(("folder", "settings"), [("north", {}), ("", {"venue_share": 1})])
async def test_a_lone_venue_or_a_whole_share_may_have_every_call(open_manager, venues, folder, settings):
    manager = await open_manager(venue=venues / folder, max_sessions=2, **settings)
    assert all(call.has_audio for call in await ring(manager, "north", 2))
    with pytest.raises(AtCapacity, match="This server"):
        await ring(manager, "north", 1)
