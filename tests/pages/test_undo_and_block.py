import pytest
from playwright.async_api import expect

from tests.browser import PATIENCE_MS, needs_chromium
from tests.pages.staff import open_tab, press, sign_in, watched
from tests.serving import Server
from tests.support import EVERY_DETAIL

pytestmark = [pytest.mark.slow, needs_chromium]
expect.set_options(timeout=PATIENCE_MS)


async def test_a_call_is_undone_and_its_number_blocked_from_its_page(tmp_path):
    with Server(tmp_path) as server:
        server.say(server.create(), EVERY_DETAIL, "yes")
        async with watched(server) as page:
            await sign_in(page, server)
            await open_tab(page, "Calls")
            await page.get_by_role("link", name="Maria Lopez").click()
            await press(page, "Undo this call")
            await press(page, "Yes, undo it")
            await expect(page.get_by_role("article")).to_contain_text("Undone")
            assert [each["status"] for each in server.operator.get("/v1/reservations").json()["items"]] == ["cancelled"]

            await page.get_by_role("button", name="Block").press("Enter")
            await press(page, "Yes, block it")
            await expect(unblock := page.get_by_role("button", name="Unblock")).to_be_visible()
            assert server.operator.get("/v1/blocked-numbers").json()["items"][0]["phone"] == "+14155550132"
            await unblock.press("Enter")
            await expect(unblock).to_have_count(0)
            assert server.operator.get("/v1/blocked-numbers").json()["items"] == []
