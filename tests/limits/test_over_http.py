"""As an anonymous web caller and the staff meet it."""

from contextlib import AsyncExitStack

import httpx
import pytest
from sqlalchemy import select

from hostline import SessionConfig
from hostline.server.api import create_api
from hostline.store.tables import sessions
from restaurant.tables import call_writes
from tests.dialogue.desk import PHONE
from tests.loopback import Call, OpenAI
from tests.serving import KEY
from tests.support import EVERY_DETAIL, converse
from tests.vendors import settings_for

STAFF = {"Authorization": f"Bearer {KEY}"}
OTHER_DETAILS = "A table for two on Saturday at seven, my name is Sam Carter, phone 415 555 0177"


@pytest.fixture
async def client_at(venue, open_manager):
    """The addresses only label requests that never leave this process."""
    api = create_api(await open_manager(api_key=KEY))
    async with AsyncExitStack() as cleanup:

        async def open_one(address="192.0.2.1"):
            transport = httpx.ASGITransport(api, client=(address, 1))
            return await cleanup.enter_async_context(httpx.AsyncClient(transport=transport, base_url="http://api/v1"))

        yield open_one


async def web_call(client, *turns):
    """Returns its id, the last reply, and all that the caller could read."""
    call = (await client.post("/calls")).raise_for_status().json()
    path, headers = f"/sessions/{call['id']}", {"Authorization": f"Bearer {call['token']}"}
    answers = [await client.post(f"{path}/messages", json={"text": text}, headers=headers) for text in turns]
    reply = answers[-1].raise_for_status().json()["reply"]
    answers.append(await client.post(f"{path}/stop", headers=headers))
    answers += [await client.get(f"{path}{part}", headers=headers) for part in ("", "/messages", "/events")]
    return call["id"], reply, "".join(answer.raise_for_status().text for answer in answers)


async def test_web_calls_are_counted_by_a_digest_of_their_address(limited, client_at):
    restaurant, client = limited(bookings_per_source=1), await client_at()
    await web_call(client, EVERY_DETAIL, "yes")
    assert "needs one of our staff" in (await web_call(client, OTHER_DETAILS))[1]
    assert "You're confirmed" in (await web_call(await client_at("192.0.2.2"), OTHER_DETAILS, "yes"))[1]
    with restaurant.database.read() as connection:
        stored = [connection.execute(select(table)).all() for table in (call_writes, sessions)]
    assert "192.0.2" not in repr([[tuple(row) for row in rows] for rows in stored])
    assert PHONE[2:] not in repr([tuple(row) for row in stored[0]])


async def test_a_code_reveals_neither_the_number_nor_the_notes(limited, client_at):
    code = (restaurant := limited()).reserve()
    restaurant.house.book.change(code, {"notes": ["poor tipper"]})
    turns = [f"I need to change my reservation, the code is {code}", "Make it two people", "yes"]
    turns += ["I'm allergic to peanuts", "Cancel my reservation", "yes", "Please tell the manager that I am sorry"]
    _, _, everything = await web_call(await client_at(), *turns)
    assert "ending in" in everything
    assert not [secret for secret in (PHONE[2:], "five five five", "tipper") if secret in everything]
    stored = restaurant.house.book.find(code)
    assert (stored.party_size, stored.status, stored.phone, stored.notes) == (2, "cancelled", PHONE, ["poor tipper"])


async def test_staff_undo_a_call_and_block_its_number(limited, client_at):
    restaurant, client = limited(), await client_at()
    call_id, _, _ = await web_call(client, EVERY_DETAIL, "yes")
    log, block = f"/call-log/{call_id}", "/blocked-numbers/(415) 555-0132"
    routes = [("POST", f"{log}/undo"), ("GET", f"{log}/writes"), ("PUT", block), ("GET", "/blocked-numbers")]
    assert [(await client.request(*route)).status_code for route in routes] == [401] * 4

    async def staff(method, path):
        return (await client.request(method, path, headers=STAFF)).raise_for_status().json()

    assert [each["problem"] for each in (await staff("POST", f"{log}/undo"))["items"]] == [None]
    assert restaurant.tables == []
    blocked = [await staff("PUT", block), await staff("PUT", block)][1:]
    assert (await staff("GET", "/blocked-numbers"))["items"] == blocked == [{"phone": PHONE, "blocked": True}]
    assert await staff("GET", f"{log}/writes") == {"standing": 0, "undone": 1, "numbers": blocked}
    assert "needs one of our staff" in (await web_call(client, EVERY_DETAIL))[1]
    await staff("DELETE", block)
    assert "You're confirmed" in (await web_call(client, EVERY_DETAIL, "yes"))[1]
    assert (await client.put("/blocked-numbers/12", headers=STAFF)).status_code == 422
    assert (await client.post("/call-log/unknown/undo", headers=STAFF)).status_code == 404


async def test_the_cap_holds_for_a_hosted_model_and_the_released_tools(limited, open_manager):
    restaurant = limited(bookings_per_number=1)
    await converse(await (await open_manager()).create(), EVERY_DETAIL, "yes")
    details = {"date": "2027-03-06", "time": "19:00", "party_size": 2}
    guest = {"name": "Maria Lopez", "phone": PHONE}
    answers = {
        "today's": [Call("book_table", details), Call("note_guest", guest)],
        "released": [Call("update_reservation", details | guest | {"date": "Saturday", "time": "seven"})],
    }
    for tools, calls in answers.items():
        async with OpenAI(lambda request, calls=calls: calls, first_token_s=0, tokens_per_s=10_000) as model:
            manager = await open_manager(**settings_for(openai=model), shortcuts=False)
            session = await manager.create(SessionConfig(tools=["update_reservation"] if tools == "released" else None))
            await session.start()
            assert "needs one of our staff" in (await session.send_text("The same for the day after")).reply
    assert len(restaurant.reservations) == 1
