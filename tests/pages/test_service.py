"""The staff page on a busy evening, and what the call page keeps."""

import signal
from pathlib import Path
from uuid import uuid4

import pytest
from playwright.async_api import expect

from restaurant.orders.order import OrderLine, OrderRequest
from restaurant.reservations.reservation import Booking
from tests.browser import PATIENCE_MS, needs_chromium
from tests.pages.calling import button, call_page, noticed, said, type_in
from tests.pages.staff import arrival, open_tab, press, sign_in, watched
from tests.serving import Server
from tests.support import EVERY_DETAIL, converse

pytestmark = [pytest.mark.slow, needs_chromium]
expect.set_options(timeout=PATIENCE_MS)
EVENING, TODAY = "2027-03-01T18:00:00-08:00", "2027-03-01"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("service"), HOSTLINE_NOW=EVENING) as running:
        yield running
    assert '"level": "error"' not in running.log, running.log


@pytest.fixture
async def worker(server, open_manager):
    return await open_manager(data_dir=server.data_dir, now=EVENING)


@pytest.fixture
def house(worker):
    return worker.runtime.services.house(None)


def booking(name, at="18:30", size=2, day=TODAY):
    return Booking(date=day, time=at, party_size=size, name=name, phone="+14155550177", allergies=["soy"])


def reserve(house, *details, table=None):
    return house.book.reserve(booking(*details), request_key=uuid4().hex, table=table).code


async def test_a_host_finds_edits_and_seats_guests(server, house):
    ana, ben = reserve(house, "Ana", table="6-1"), reserve(house, "Ben", "20:30", table="6-1")
    reserve(house, "Zoë Far", "19:00", 2, "2027-04-02")
    house.book.mark_late(ana, 10)
    async with watched(server, width=390) as page:
        await sign_in(page, server)
        await expect(arrival(page, "Ana")).to_contain_text("Running 10 min late")
        await expect(page.get_by_role("button", name="Seat: Ana")).to_be_in_viewport()
        await press(page, "Move or edit: Ana")
        house.book.change(ana, {"allergies": ["soy", "kiwi"]})
        await page.get_by_label("Allergies").fill("soy, egg")
        await press(page, "Save")
        await expect(arrival(page, "Ana")).to_contain_text("soy, egg, kiwi")

        await page.get_by_role("button", name="Seat: Ana").click()
        await press(page, "Seat: Ben")
        await expect(page.get_by_role("alertdialog")).to_contain_text("Table 6-1 still has a party of 2")
        await press(page, "Go back")
        await press(page, "Move or edit: Ana")
        await page.get_by_label("Time", exact=True).fill("18:45")
        await page.get_by_label("Guests", exact=True).fill("5")
        await press(page, "Save")
        await expect(arrival(page, "Ana")).to_contain_text("5 guests")
        assert house.book.find(ana).seated_at and house.book.find(ana).table == "6-1"
        assert not house.book.find(ben).seated_at

        await press(page, "Seat a walk-in")
        await press(page, "Seat now")
        await expect(arrival(page, "Walk-in")).to_contain_text("Seated")
        await press(page, "Add reservation")
        await page.keyboard.type(" ")
        await press(page, "Save")
        await expect(page.get_by_role("dialog").get_by_role("alert")).to_have_text("Name is empty or too short.")
        await press(page, "Close")
        for words in ("zoë", "555-0177"):
            await page.get_by_label("Find a guest").fill(words)
            await expect(page.get_by_role("list", name="Reservations found")).to_contain_text("Fri, Apr 2")
        await press(page, "Next day")
        await expect(page.get_by_role("heading", name="Tuesday, March 2")).to_be_visible()
        await page.reload()
        await expect(page.get_by_role("heading", name="Tuesday, March 2")).to_be_visible()


async def test_staff_are_told_to_ring_a_waiting_party(server, house):
    code = reserve(house, "Cy", "19:00", 8, "2027-03-03")
    house.book.waitlist.join(booking("Di", "19:00", 8, "2027-03-03"), request_key="di")
    async with watched(server) as page:
        await sign_in(page, server)
        house.book.cancel(code)
        await expect(page.get_by_role("list", name="Tables held")).to_contain_text("Ring them now")
        await press(page, "Book: Di")
        await expect(page.get_by_role("status")).to_contain_text("Di is booked")


async def test_the_kitchen_sees_a_callers_change_and_no_message_is_lost(server, house):
    def cola(count):
        lines = [OrderLine(item="Cola", quantity=count, note="no ice")]
        return OrderRequest(lines=lines, name="Eve", phone=None, total_cents=326 * count)

    code = house.orders.place(cola(1), request_key="eve").code
    oldest, *_ = [
        house.inbox.leave(kind="other", text="Hi", name=f"G{n}", phone=None, request_key=str(n)) for n in range(230)
    ]
    for message in house.inbox.page(limit=25).items:
        house.inbox.mark(message.id, "done")
    async with watched(server) as page:
        await sign_in(page, server)
        await open_tab(page, "Orders")
        house.orders.change(code, cola(2))
        await expect(page.get_by_role("status")).to_contain_text("Eve has changed their order")
        await expect(page.get_by_role("list", name="To make")).to_contain_text("Changed by the caller")
        house.orders.cancel(code)
        await expect(page.get_by_role("list", name="Cancelled by the caller")).to_contain_text("no ice")
        await press(page, "Seen: order for Eve")
        await expect(page.get_by_text("Collected or cancelled (1)")).to_be_visible()
        roughly = "async () => (await import('/staff/format.js')).roughly(1341)"
        assert await page.evaluate(roughly) == "22 hours"

        await open_tab(page, "Messages")
        await press(page, "Mark done: message from G0")
        await expect(page.get_by_label("Reopen: message from G0")).to_be_attached()
        assert house.inbox.on_the_board(20)[204].id == oldest.id
        first = page.get_by_role("button", name="Mark done").first
        await first.scroll_into_view_if_needed()
        box = await first.bounding_box()
        await page.mouse.click(box["x"] + 9, box["y"] + 9)
        await page.wait_for_timeout(450)
        await page.mouse.click(box["x"] + 9, box["y"] + 9)
        await press(page, "Mark done: message from G1")
        await expect(page.get_by_label("Reopen: message from G1", exact=True)).to_be_attached()
        assert len(house.inbox.page("new", limit=300).items) == 202


async def test_the_call_log_says_what_each_call_did_and_links_to_it(server, worker, house):
    kept, gone = reserve(house, "Fay", "19:00", 2, "2027-03-09"), reserve(house, "Gus", "19:00", 2, "2027-03-09")
    await converse(await worker.create(), f"Can you check my booking? The code is {kept}")
    await converse(await worker.create(), f"Cancel {gone}", "Yes")
    async with watched(server) as page:
        await sign_in(page, server)
        await open_tab(page, "Calls")
        log = page.get_by_role("list", name="Call log")
        await expect(log.get_by_role("link", name="Fay").locator(".tag")).to_have_text(["Open"])
        await page.get_by_label("Find a call").fill("gus")
        await expect(log.get_by_role("link")).to_have_count(1)
        await log.get_by_role("link", name="Cancelled").click()
        await page.get_by_role("link", name=f"Cancelled: #{gone}").click()
        await expect(page.get_by_role("list", name="Reservations found")).to_contain_text("Gus")
        await open_tab(page, "Calls")
        await page.get_by_label("Calls on").fill("2020-01-01")
        await expect(page.get_by_text("No call matches.")).to_be_visible()


async def test_the_call_page_keeps_each_confirmation_until_it_is_dismissed(server):
    async with call_page(server, width=360, height=380) as page:
        await button(page, "Type instead").click()
        await said(page, "How can I help?")
        for turn, reply in [
            (EVERY_DETAIL, "Shall I book it?"),
            ("Yes", "confirmed"),
            ("I'd like another table, for two on Saturday at six", "Saturday"),
            ("Yes", "confirmed: a table for two"),
        ]:
            await type_in(page, turn)
            await said(page, reply)
        await expect(page.locator(".code strong")).to_have_count(2)
        await expect(page.get_by_label("Type a message")).to_be_in_viewport(ratio=1)
        codes = await page.locator(".code strong").all_inner_texts()
        await page.reload()
        await noticed(page, "Reloading the page ended your call")
        async with page.expect_download() as download:
            await page.get_by_role("link", name="Add to calendar").last.click()
        assert "DTSTART:20270306T033000Z" in Path(await (await download.value).path()).read_text()  # noqa: ASYNC240

        await button(page, "Type instead").click()
        await said(page, "How can I help?")
        await expect(page.locator(".code strong")).to_have_text(codes)
        await type_in(page, f"Cancel {codes[0]}")
        await said(page, "Shall I cancel it?")
        await type_in(page, "Yes")
        await button(page, "Dismiss: Reservation cancelled").click()
        await expect(page.locator(".code strong")).to_have_text(codes[1:])

        server.process.send_signal(signal.SIGSTOP)
        try:
            await noticed(page, "getting an answer from the server")
        finally:
            server.process.send_signal(signal.SIGCONT)


async def test_an_order_shows_its_prices_and_an_idle_typed_call_no_microphone(tmp_path):
    with Server(tmp_path, HOSTLINE_NOW=EVENING, HOSTLINE_SILENCE_S=1.5) as server:
        async with call_page(server) as page:
            await button(page, "Type instead").click()
            await said(page, "How can I help?")
            await type_in(page, "Two colas to go, that's all. Sam Carter, 415 555 0132")
            await said(page, "Shall I place")
            await type_in(page, "Yes")
            await noticed(page, "nothing was typed")
            shown = await page.locator(".card.confirmed").inner_text()
            assert all(words in shown for words in ("$6.00", "Tax", "$0.52", "$6.52"))
