"""Two venues of one org, with the same guest. Nothing that is issued for `north` may reach what `south` holds."""

import re
import shutil
from datetime import date, time
from types import SimpleNamespace

import httpx
import pytest
from fastapi.routing import iter_route_contexts

from hostline.language import say_digits
from hostline.server.api import create_api
from hostline.server.auth import Principal
from hostline.server.sign_in import SignInAttempts
from hostline.sessions.config import Owner, SessionConfig
from restaurant.orders.order import OrderLine, OrderRequest
from restaurant.orders.pricing import totals
from restaurant.reservations.reservation import Booking
from restaurant.venue import SAMPLE_VENUE
from tests.serving import KEY
from tests.support import VENUE, converse, write_venue

pytestmark = pytest.mark.long

SECRET, PHONE = "Zebediah", "+14155550132"
# What each route needs to get past validation. A write that is missing here fails the walk.
BODIES = {
    "POST /v1/sessions": {"venue": "south"},
    "PUT /v1/conversations/{key}": {},
    "POST /v1/sessions/{session_id}/messages": {"text": "cancel my reservation"},
    "POST /v1/tokens": {"org": "acme", "user": "ann", "venue": "south", "role": "staff"},
    "POST /v1/staff/sign-in": {"venue": "south", "password": "north's password"},
    "PUT /v1/staff/password": {"venue": "south", "password": "a new password"},
    "POST /v1/reservations": {"date": "2027-03-05", "time": "18:00", "party_size": 2, "name": "Ann"},
    "POST /v1/reservations/walk-ins": {"party_size": 2},
    "POST /v1/waitlist": {"date": "2027-03-05", "time": "18:00", "party_size": 2, "name": "Ann", "phone": "4155550133"},
    "POST /v1/staff/welcome": {"venue": "south", "password": "a guess"},
    "PUT /v1/staff/passwords": {},
    "POST /v1/owner/venue": {"changes": {}},
    "PATCH /v1/owner/settings": {"changes": {}, "version": "stale"},
    "POST /v1/owner/uploads/rows/{sheet}": {"grid": [["name", "price"], ["Cola", "2"]]},
    "PUT /v1/owner/uploads/rows/{sheet}": {"grid": [["name", "price"], ["Cola", "2"]], "version": "stale"},
    "POST /v1/owner/answers": {"question": "Who cooks?", "answer": "Ann does."},
    "POST /v1/owner/voice-sample": {"text": "Hello."},
    "PATCH /v1/reservations/{code}": {"name": "Ann"},
    "POST /v1/guests/erase": {"phone": PHONE},
    "PATCH /v1/orders/{code}": {"status": "ready"},
    "PATCH /v1/messages/{message_id}": {"status": "done"},
}


@pytest.fixture
async def manager(open_manager, tmp_path):
    for number, name in enumerate(("north", "south")):
        folder = write_venue(tmp_path / "venues" / name, 'org = "acme"\n' + VENUE.replace("0100", f"011{number}"))
        for file in ("menu.csv", "modifiers.csv"):
            shutil.copy(SAMPLE_VENUE / file, folder)
    (folder / "knowledge").mkdir()
    (folder / "knowledge" / "about.md").write_text(f"# The chef\n\nOur chef is {SECRET}.")
    return await open_manager(venue=tmp_path / "venues", api_key=KEY, requests_per_minute=1000, now="2027-03-01T12:00")


@pytest.fixture
async def south(manager):
    """One record of every kind, each holding the secret."""
    house, guest = manager.runtime.services.house("south"), {"name": f"{SECRET} Quill", "phone": PHONE}
    booking = Booking(date=date(2027, 3, 5), time=time(19), party_size=2, **guest)
    lines = [OrderLine(item="Cola")]
    order = OrderRequest(lines=lines, total_cents=totals(house.venue, house.menu, lines).total_cents, **guest)
    call = await manager.conversation(Owner("acme", "ann"), "key", SessionConfig(venue="south"))
    await call.send_text(f"A table for two, my name is {SECRET} Quill")
    await call.stop()
    waiting = house.book.waitlist.join(booking.model_copy(update={"time": time(20)}), request_key="wait")
    house.book.waitlist.review()  # Or a chore would make the offer during the walk.
    recording = manager.runtime.recording_path(call.id)
    recording.parent.mkdir()
    recording.write_text(SECRET)
    return SimpleNamespace(
        reservation=house.book.reserve(booking, request_key="staff:retry").code,
        order=house.orders.place(order, request_key="order").code,
        message=house.inbox.leave(kind="other", text=SECRET, request_key="message", **guest).id,
        waiting=waiting.id,
        call=call.id,
    )


@pytest.fixture
def api(manager):
    api = create_api(manager)
    api.state.closing.set()  # An endless stream then ends after its first event.
    return api


@pytest.fixture
async def client(api):
    async with httpx.AsyncClient(transport=httpx.ASGITransport(api), base_url="http://api") as client:
        yield client


async def post(client, path, **body):
    return (await client.post(path, json=body, headers={"Authorization": f"Bearer {KEY}"})).raise_for_status().json()


async def credentials_of(client, venue):
    issued = {"org": "acme", "user": "ann", "venue": venue}
    return [
        (await post(client, "/v1/staff/sign-in", venue=venue, password=KEY))["token"],
        (await post(client, "/v1/tokens", role="staff", **issued))["token"],
        (await post(client, "/v1/tokens", **issued))["token"],
        (await post(client, "/v1/calls", venue=venue))["token"],
    ]


def every_route(api, south):
    """Each one aimed at south's records. A parameter that is not known here fails the walk."""
    for route in iter_route_contexts(api.routes):
        template = route.path or route.original_route.path
        code = south.order if "/orders" in template else south.reservation
        values = {"session_id": south.call, "call_id": south.call, "code": code, "message_id": south.message}
        values |= {"key": "key", "item": "Cola", "name": "main.js", "delivery_id": "any"}
        values |= {"entry_id": south.waiting, "sheet": "menu", "topic": "any"}
        values |= {"phone": "+14155550177"}
        path = re.sub(r":\w+}", "}", template).format_map(values)
        for method in sorted(route.methods or ["WS"]):
            yield f"{method} {template}", method, path


async def ask(client, api, route, token, **query):
    name, method, path = route
    if method == "WS":
        return await open_socket(api, path, token)
    headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": "retry"}
    query["q"] = "Quill" if path in ("/v1/search", "/v1/call-log") else "who is the chef"
    if path != "/v1/call-log":
        query["date"] = "2027-03-01" if "/orders" in path else "2027-03-05"
    return await client.request(method, path, params=query, json=BODIES.get(name), headers=headers)


async def open_socket(api, path, token):
    """The server's first answer, as a response. httpx speaks no WebSocket."""
    scope = {"type": "websocket", "path": path, "query_string": f"token={token}".encode(), "headers": []}
    sent = []

    async def receive():
        return {"type": "websocket.disconnect", "code": 1000} if sent else {"type": "websocket.connect"}

    async def send(message):
        sent.append(message)

    await api(scope | {"extensions": {"websocket.http.response": {}}}, receive, send)
    return httpx.Response(sent[0].get("status", 403 if sent[0]["type"] == "websocket.close" else 101), text=str(sent))


async def holdings(manager, south):
    house = manager.runtime.services.house("south")
    calls = [record.id for record in (await manager.list(limit=200)).items]
    return (
        [records.page().items for records in (house.book, house.book.waitlist, house.orders, house.inbox)],
        {file: file.read_bytes() for file in house.folder.rglob("*") if file.is_file()},
        house.blocked.all(),
        (house.orders.sold_out(), house.orders.paused(), (await manager.get(south.call)).record.transcript),
        [call for call in calls if manager.runtime.store.load(call).columns["venue"] == "south"],
    )


async def test_no_route_shows_or_changes_another_venue(client, api, manager, south):
    before, tokens = await holdings(manager, south), await credentials_of(client, "north")
    for route in every_route(api, south):
        api.state.sign_in_attempts = SignInAttempts()  # A refusal for haste would prove nothing.
        for token in tokens:
            for query in ({}, {"venue": "south"}):
                answer = await ask(client, api, route, token, **query)
                assert SECRET not in answer.text and PHONE not in answer.text, route
                assert '"loc"' not in answer.text, f"Add a request that {route[0]} accepts to BODIES."
                if any(value in route[2] for value in vars(south).values()) or "south" in str(BODIES.get(route[0])):
                    assert answer.status_code in (401, 403, 404), route
                assert route[1] != "WS" or answer.status_code in (403, 404), route
        assert await holdings(manager, south) == before, route
        if route[2].endswith("/sign-out"):
            tokens = await credentials_of(client, "north")


async def test_the_same_requests_do_show_a_venue_its_own(client, api, south):
    """Or the walk above would prove nothing."""
    token = (await credentials_of(client, "south"))[1]
    reads = [route for route in every_route(api, south) if route[1] == "GET" and route[2].startswith("/v1/")]
    silent = {route[2] for route in reads if SECRET not in (await ask(client, api, route, token)).text}
    assert silent == {
        "/v1/staff/venues",
        "/v1/webhooks/failures",
        "/v1/order-pause",
        "/v1/sold-out",
        "/v1/provider-warnings",
        "/v1/board/events",
        "/v1/insights",
        "/v1/texts",
        "/v1/owner/connections",
        "/v1/owner/settings",
        "/v1/owner/sheets/menu",
        "/v1/blocked-numbers",
        f"/v1/call-log/{south.call}/writes",
    }


async def test_blocking_and_undoing_reach_only_a_venues_own(client, manager, south):
    headers = {"Authorization": f"Bearer {(await credentials_of(client, 'north'))[1]}"}
    assert (await client.post(f"/v1/call-log/{south.call}/undo", headers=headers)).status_code == 404
    assert (await client.get(f"/v1/call-log/{south.call}/writes", headers=headers)).status_code == 404
    await client.put(f"/v1/blocked-numbers/{PHONE}", headers=headers)
    assert [manager.runtime.services.house(venue).blocked.all() for venue in ("north", "south")] == [[PHONE], []]


async def test_a_staff_token_that_names_no_venue_gains_none_that_is_added(client, api, tmp_path):
    write_venue(tmp_path / "venues" / "solo", 'org = "solo"\n' + VENUE)
    headers = {"Authorization": f"Bearer {api.state.gate.issue(Principal('staff', 'solo', 'host'), 600)}"}
    assert (await client.get("/v1/board", headers=headers)).status_code == 200
    write_venue(tmp_path / "venues" / "newcomer", VENUE.replace("0100", "0120"))
    assert (await client.get("/v1/board?venue=newcomer", headers=headers)).status_code == 422


@pytest.mark.parametrize(("venue", "is_told"), [("north", False), ("south", True)])
async def test_a_caller_finds_only_what_the_venue_that_they_rang_holds(manager, south, venue, is_told):
    searches = [
        (None, ["I need to cancel my reservation", say_digits(south.reservation)], SECRET),
        (None, ["I need to cancel my order", say_digits(south.order)], SECRET),
        (PHONE, ["I need to cancel my reservation", f"{SECRET} Quill"], "Friday"),
        (None, ["Who is the chef?"], SECRET),
    ]
    for number, turns, telling in searches:
        session = await manager.create(SessionConfig(venue=venue, calling_number=number))
        result = await converse(session, *turns)
        assert (telling in result.reply) == is_told, result.reply
