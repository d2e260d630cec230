"""Staff sign-in and the call log, with three venues: two that have no org, and one that has."""

import httpx
import pytest

from hostline.server.api import create_api
from hostline.server.auth import Principal
from hostline.server.sign_in import ATTEMPTS_PER_ADDRESS
from hostline.sessions.config import Owner, SessionConfig
from tests.serving import KEY
from tests.support import VENUE, write_venue

PASSWORD = "correct horse battery"


def bearer(credential):
    return {"Authorization": f"Bearer {credential}"}


@pytest.fixture
async def manager(open_manager, tmp_path):
    for number, (name, org) in enumerate({"north": "", "south": "", "chain": 'org = "acme"\n'}.items()):
        write_venue(tmp_path / "venues" / name, org + VENUE.replace("0100", f"011{number}"))
    return await open_manager(venue=tmp_path / "venues", api_key=KEY)


@pytest.fixture
def api(manager):
    return create_api(manager)


@pytest.fixture
async def client(api):
    async with httpx.AsyncClient(transport=httpx.ASGITransport(api), base_url="http://api/v1") as client:
        yield client


async def set_password(client, venue, password=PASSWORD):
    return await client.put("/staff/password", json={"venue": venue, "password": password}, headers=bearer(KEY))


async def sign_in(client, venue, password=PASSWORD):
    return await client.post("/staff/sign-in", json={"venue": venue, "password": password})


async def staff_of(client, venue, password=KEY):
    return bearer((await sign_in(client, venue, password)).json()["token"])


async def call_ids(client, headers):
    return [call["id"] for call in (await client.get("/call-log", headers=headers)).json()["items"]]


async def test_a_password_opens_its_own_venue_and_is_stored_hashed(client, manager):
    assert (await sign_in(client, "north")).status_code == 401
    assert (await set_password(client, "north", "short")).status_code == 422
    await set_password(client, "north")
    tries = [("north", PASSWORD), ("north", PASSWORD + "!"), ("south", PASSWORD), ("nowhere", PASSWORD), (None, KEY)]
    assert [(await sign_in(client, *attempt)).status_code for attempt in tries] == [200, 401, 401, 422, 422]
    stored = b"".join(path.read_bytes() for path in manager.runtime.settings.data_dir.glob("hostline.db*"))
    assert b"north" in stored and PASSWORD.encode() not in stored


async def test_a_password_that_cannot_be_encoded_is_refused(client):
    body, headers = '{"venue": "north", "password": "\\ud800"}', {"Content-Type": "application/json"}
    assert (await client.post("/staff/sign-in", content=body, headers=headers)).status_code == 422


async def test_a_new_password_signs_out_that_venue_alone(client):
    before_any = await staff_of(client, "north")
    await set_password(client, "north")
    north, south = await staff_of(client, "north", PASSWORD), await staff_of(client, "south")
    setter = bearer((await set_password(client, "north")).json()["token"])
    statuses = [(await client.get("/board", headers=who)).status_code for who in (before_any, north, south, setter)]
    assert statuses == [401, 401, 200, 200]


@pytest.mark.long
async def test_guessing_is_limited_but_cannot_lock_out_the_operator_elsewhere(client, api):
    await set_password(client, "north")
    api.state.sign_in_attempts._by_address._now = lambda: 0
    for _ in range(ATTEMPTS_PER_ADDRESS):
        assert (await sign_in(client, "north", "a guess")).status_code == 401
    refused = await sign_in(client, "north")
    assert refused.status_code == 429 and "Retry-After" in refused.headers
    assert (await sign_in(client, "north", KEY)).status_code == 429
    api.state.sign_in_attempts._by_venue.take = lambda _venue: 60
    transport = httpx.ASGITransport(api, client=("192.0.2.1", 1))
    async with httpx.AsyncClient(transport=transport, base_url="http://api/v1") as elsewhere:
        assert [(await sign_in(elsewhere, "north", typed)).status_code for typed in (PASSWORD, KEY)] == [429, 200]


async def test_a_token_that_is_over_its_rate_limit_can_still_sign_out(client, api):
    staff, colleague = await staff_of(client, "north"), await staff_of(client, "north")
    api.state.gate._limiter.take = lambda _client: 60
    assert (await client.get("/board", headers=staff)).status_code == 429
    assert (await client.post("/staff/sign-out", headers=staff)).status_code == 204
    del api.state.gate._limiter.take
    assert [(await client.get("/board", headers=who)).status_code for who in (staff, colleague)] == [401, 200]


@pytest.mark.parametrize("own", ["north", "chain"])
async def test_staff_see_nothing_of_another_venue(client, manager, own):
    ours, theirs = [await manager.create(SessionConfig(venue=venue)) for venue in (own, "south")]
    await theirs.stop()
    recording = manager.runtime.recording_path(theirs.id)
    recording.parent.mkdir(exist_ok=True)
    recording.write_bytes(b"OggS")
    staff = await staff_of(client, own)
    assert await call_ids(client, staff) == [ours.id]
    for path in ("board", "reservations", "orders", "messages", "order-pause", "call-log", f"call-log/{theirs.id}"):
        assert (await client.get(f"/{path}?venue=south", headers=staff)).status_code == 403, path
    for path in (f"/call-log/{theirs.id}", f"/call-log/{theirs.id}/recording"):
        assert (await client.get(path, headers=staff)).status_code == 404
        assert (await client.get(path, headers=await staff_of(client, "south"))).status_code == 200


async def test_an_orgs_staff_token_does_not_see_other_orgs_at_a_shared_venue(client, api, manager):
    config = SessionConfig(venue="north")
    owners = (None, Owner("acme", "ann"), Owner("rival", "rob"))
    anonymous, acmes, rivals = [(await manager.create(config, owner=owner)).id for owner in owners]
    acme = bearer(api.state.gate.issue(Principal("staff", "acme", "host", "north"), 600))
    assert await call_ids(client, acme) == [acmes, anonymous]
    assert (await client.get(f"/call-log/{rivals}", headers=acme)).status_code == 404
    assert await call_ids(client, await staff_of(client, "north")) == [rivals, acmes, anonymous]


async def test_a_session_that_names_no_venue_is_logged_at_its_orgs_only_one(open_manager, two_venues):
    manager = await open_manager(venue=two_venues)
    session = await manager.create(owner=Owner("rival", "rob"))
    assert manager.runtime.store.load(session.id).columns["venue"] == "rival"


async def test_a_call_has_its_transcript_tools_and_a_latency_for_each_turn(client, manager):
    session = await manager.create(SessionConfig(venue="north", calling_number="+14155550132"))
    turns = ["I'd like a table for two", "Friday"]
    for text in turns:
        await session.send_text(text)
    staff = await staff_of(client, "north")
    call = (await client.get(f"/call-log/{session.id}", headers=staff)).json()
    assert [turn["text"] for turn in call["latencies"] if turn["latency_ms"] is not None] == turns
    assert all(turn["tool_calls"] for turn in call["transcript"] if turn["role"] == "user")
    assert (call["calling_number"], call["cost"]["total"], call["has_recording"]) == ("+14155550132", 0, False)
    assert (await client.get(f"/call-log/{session.id}/recording", headers=staff)).status_code == 404
