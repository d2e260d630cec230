"""The owner erases a guest in Chromium."""

from datetime import date, time

import pytest
from playwright.async_api import expect

from restaurant.reservations.reservation import Booking
from tests.browser import PATIENCE_MS, needs_chromium
from tests.pages.staff import arrival, open_tab, press, sign_in, watched
from tests.serving import Server

pytestmark = [pytest.mark.slow, needs_chromium]
expect.set_options(timeout=PATIENCE_MS)


async def test_a_guest_is_erased_only_once_the_owner_is_sure(tmp_path, open_manager):
    with Server(tmp_path) as server:
        book = (await open_manager(data_dir=server.data_dir)).runtime.services.of(None)
        booking = Booking(date=date(2027, 3, 5), time=time(19), party_size=2, name="Ana", phone="+14155550132")
        book.reserve(booking, request_key="a")
        async with watched(server, width=390) as page:
            await sign_in(page, server, date="2027-03-05")
            await expect(arrival(page, "Ana")).to_be_visible()
            await open_tab(page, "Settings")
            await press(page, "Erase a guest")
            await page.get_by_label("Guest's phone number").fill("555")
            await press(page, "Erase")
            await press(page, "Yes, erase them")
            await expect(page.get_by_role("alert").filter(has_text="Include the area code")).to_be_visible()
            await page.get_by_label("Guest's phone number").fill("415 555 0132")
            await press(page, "Erase")
            await press(page, "Go back")
            assert len(book.page().items) == 1
            await press(page, "Erase")
            await press(page, "Yes, erase them")
            await expect(page.get_by_role("status").filter(has_text="Erased 1 reservation.")).to_be_visible()
            await open_tab(page, "Book")
            await expect(arrival(page, "Ana")).to_have_count(0)
