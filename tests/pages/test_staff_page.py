"""The staff page in Chromium. Whatever this process writes reaches the server only through the database."""

import asyncio
import re

import numpy as np
import pytest
import soundfile
from playwright.async_api import expect

from hostline.store.providers import RefusalStore
from restaurant.orders.order import OrderLine, OrderRequest
from tests.browser import PATIENCE_MS, needs_chromium
from tests.pages.staff import arrival, open_tab, press, sign_in, watched
from tests.serving import KEY, Server, wait_until
from tests.support import EVERY_DETAIL, VENUE, converse, write_venue

pytestmark = [pytest.mark.slow, needs_chromium]
expect.set_options(timeout=PATIENCE_MS)
MARKUP = "<img src=x onerror=alert(1)><b>Ana</b>"
PASSWORD = "correct horse battery"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("staff")) as running:
        yield running
    assert '"level": "error"' not in running.log, running.log


@pytest.fixture
async def worker(server, open_manager):
    return await open_manager(data_dir=server.data_dir)


@pytest.fixture
def house(worker):
    return worker.runtime.services.house(None)


async def test_a_provider_that_refuses_every_request_is_shown(server, worker):
    refusals = RefusalStore(worker.runtime.database)
    refusals.add("llm", "openai", 401)
    async with watched(server) as page:
        await sign_in(page, server)
        await expect(page.get_by_role("alert").filter(has_text="openai is refusing")).to_be_visible()
    refusals.remove("llm", ["openai"])


async def test_a_call_in_another_process_shows_up_without_a_reload(server, worker):
    async with watched(server, width=390) as page:
        await sign_in(page, server, date="2027-03-05")
        await expect(page.get_by_role("heading", name="Friday, March 5")).to_be_visible()
        session = await worker.create()
        await converse(session, MARKUP, EVERY_DETAIL, "yes")
        await expect(arrival(page, "Maria Lopez")).to_contain_text(re.compile(r"7:30\sPM"))
        await expect(page.get_by_role("status")).to_contain_text("New reservation: Maria Lopez")
        await press(page, "Next day")
        await expect(page.get_by_role("heading", name="Saturday, March 6")).to_be_visible()
        await press(page, "Previous day")
        timeline = page.get_by_role("group", name="Timeline by table")
        await expect(timeline.get_by_role("button", name="Maria Lopez")).to_be_in_viewport()

        await open_tab(page, "Calls")
        await page.get_by_role("link", name="Maria Lopez").click()
        transcript = page.get_by_role("list", name="Transcript")
        await expect(transcript).to_contain_text(MARKUP)
        await expect(transcript).to_contain_text("book_table")
        await expect(page.get_by_role("table", name="Wait for each reply").get_by_role("row")).to_have_count(3)
        await expect(page.get_by_role("article")).to_contain_text("$0.00")
        assert await page.locator("img").count() == 0

        recording = worker.runtime.recording_path(session.id)
        recording.parent.mkdir(exist_ok=True)
        soundfile.write(recording, np.zeros((16_000, 2)), 16_000)
        await session.stop()
        await page.get_by_role("button", name="Play recording").click()
        await expect(page.locator("audio")).to_have_js_property("readyState", 4)


async def test_a_party_is_added_moved_seated_and_cancelled_by_keyboard(server):
    def stored():
        return server.operator.get("/v1/reservations?date=2027-03-01").json()["items"][0]

    async with watched(server, width=390) as page:
        await sign_in(page, server)
        await press(page, "Add reservation")
        await page.keyboard.type(MARKUP)
        await page.get_by_label("Allergies").fill("peanuts, soy")
        await page.get_by_label("Time", exact=True).fill("15:30")
        await press(page, "Save")
        await expect(page.get_by_role("alertdialog")).to_contain_text("outside hours")
        await press(page, "Go back")
        await page.get_by_label("Time", exact=True).fill("12:00")
        await press(page, "Save")
        await expect(arrival(page, MARKUP)).to_contain_text("Allergy: peanuts, soy")

        await page.get_by_role("group", name="Timeline by table").get_by_role("button").press("Enter")
        await page.get_by_label("Time", exact=True).fill("13:00")
        await page.get_by_label("Table", exact=True).select_option("6-2")
        await press(page, "Save")
        await expect(arrival(page, MARKUP)).to_contain_text("Table 6-2")
        await expect(page.get_by_role("button", name=re.compile("table 6-2"))).to_be_focused()
        await press(page, f"Seat: {MARKUP}")
        await expect(page.get_by_role("button", name=f"Unseat: {MARKUP}")).to_be_focused()
        assert (stored()["time"], stored()["allergies"]) == ("13:00", ["peanuts", "soy"]) and stored()["seated_at"]
        assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth && !document.images.length")

        await press(page, f"Cancel: {MARKUP}")
        await press(page, "Yes, cancel it")
        await expect(page.get_by_text("Cancelled (1)")).to_be_visible()
        assert stored()["status"] == "cancelled"


async def test_staff_work_through_tickets_messages_and_switches(server, house):
    async with watched(server) as page:
        await sign_in(page, server)
        await open_tab(page, "Orders")
        cola = OrderRequest(lines=[OrderLine(item="Cola")], name="Ben", phone=None, total_cents=326, allergies=[MARKUP])
        cola.pickup_at = house.book.now().replace(hour=18, minute=0, second=0, microsecond=0)
        code = house.orders.place(cola, request_key="a").code
        house.inbox.leave(kind="complaint", text=MARKUP, name="Cy", phone=None, request_key="a")
        await expect(page.get_by_role("list", name="To make")).to_contain_text(f"Allergy: {MARKUP}")
        await press(page, "Mark ready: order for Ben")
        await expect(page.get_by_role("button", name="Mark collected: order for Ben")).to_be_focused()
        await page.keyboard.press("Enter")
        await expect(page.get_by_text("Collected or cancelled (1)")).to_be_visible()
        await press(page, "Pause orders", "switch")
        await expect(page.get_by_role("switch", name="Pause orders")).to_be_checked()

        await open_tab(page, "Messages")
        await expect(page.get_by_role("list", name="New messages")).to_contain_text(MARKUP)
        await press(page, "Mark done: message from Cy")
        await expect(page.get_by_text("No new messages.")).to_be_visible()

        await open_tab(page, "Menu")
        await page.get_by_label("Find a dish").fill("iced")
        await expect(page.get_by_role("switch")).to_have_count(1)
        await press(page, "Iced Tea sold out", "switch")
        await expect(page.get_by_role("switch", name="Iced Tea sold out")).to_be_checked()
        assert await page.locator("img").count() == 0
    assert (house.orders.find(code).status, house.orders.paused()) == ("collected", True)
    assert (house.orders.sold_out(), house.inbox.page("new").items) == ({"Iced Tea"}, [])


async def test_a_password_is_set_used_and_revoked(server):
    async with watched(server) as page:
        await sign_in(page, server)
        await open_tab(page, "Settings")
        await press(page, "Passwords", "link")
        await page.get_by_label("New staff password").fill(PASSWORD)
        await press(page, "Save")
        await expect(page.get_by_role("status")).to_contain_text("Saved")
        assert KEY not in await page.evaluate("JSON.stringify(localStorage)")
        signed_out = server.client(await page.evaluate("JSON.parse(localStorage['hostline-staff']).token"))
        await press(page, "Sign out")
        await asyncio.to_thread(wait_until, lambda: signed_out.get("/v1/sold-out").status_code == 401)

        await page.get_by_label("Password", exact=True).fill("a guess")
        await press(page, "Sign in")
        await expect(page.get_by_role("alert")).to_have_text("That password is not right.")
        await sign_in(page, server, PASSWORD)
        await page.reload()
        await expect(page.get_by_role("navigation")).to_be_visible()
        await expect(page.get_by_role("link", name="Settings")).to_be_hidden()
        await press(page, "Add reservation")
        await page.keyboard.type("Half Typed")
        await asyncio.to_thread(server.operator.put, "/v1/staff/password", json={"password": PASSWORD + "!"})
        await page.get_by_label("Password, again").fill(f" {KEY} ")
        await press(page, "Continue")
        await expect(page.get_by_label("Name", exact=True)).to_have_value("Half Typed")


async def test_a_lost_connection_is_shown_until_it_is_back(server):
    async with watched(server) as page:
        await sign_in(page, server)
        warning = page.get_by_text("This page may be out of date")
        await page.context.set_offline(True)
        await expect(warning).to_be_visible()
        await page.context.set_offline(False)
        await expect(warning).to_be_hidden()


async def test_a_link_chooses_the_venue_to_sign_in_to(tmp_path):
    for number, name in enumerate(("north", "south")):
        write_venue(tmp_path / "venues" / name, VENUE.replace("0100", f"011{number}"))
    with Server(tmp_path, HOSTLINE_VENUE=tmp_path / "venues") as server:
        async with watched(server) as page:
            await page.goto(f"{server.url}/staff?venue=south")
            await expect(page.get_by_label("Venue", exact=True)).to_have_value("south")
