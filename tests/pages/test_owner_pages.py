"""A new owner in Chromium, from an empty data folder to a right call on their own menu."""

import re

import pytest
from playwright.async_api import expect

from tests.browser import PATIENCE_MS, needs_chromium
from tests.pages.calling import another_page, button, said, type_in
from tests.pages.staff import open_tab, press, sign_in, watched
from tests.serving import Server

pytestmark = [pytest.mark.slow, needs_chromium]
expect.set_options(timeout=PATIENCE_MS)
PASSWORD = "a long enough password"
MENU = "Item;Price;Category\nButter Chicken;14,50;Curries\nGarlic Naan;three;Breads\n"
ORDER = ["Can I get a butter chicken and two garlic naan", "That's all", "Sam Carter, 415 555 0132", "Yes"]


async def next_step(page, title, label="Save and continue"):
    await press(page, label)
    await expect(page.get_by_role("heading", name=title, exact=True)).to_be_focused()


async def test_a_new_owner_sets_up_tries_a_call_and_answers_what_was_asked(tmp_path):
    with Server(tmp_path) as server:
        link = re.search(r"works once: (\S+)", server.log)[1]
        async with watched(server, width=390) as page:
            await page.goto(link)
            await page.get_by_role("textbox", name="Name", exact=True).fill("Spice Route")
            await page.get_by_label("Time zone").select_option("America/Los_Angeles")
            await page.get_by_label("Phone number").fill("(415) 555-0100")
            await page.get_by_label("Your password").fill(PASSWORD)
            await next_step(page, "Hours and closures")
            await page.get_by_label("Tuesday").fill("5-10")
            await press(page, "Save and continue")
            await expect(page.get_by_role("alert").filter(has_text="Add am and pm")).to_be_visible()
            await page.get_by_label("Tuesday").fill("")
            await next_step(page, "Tables")
            await page.get_by_label("Tables for 4").fill("2")
            await page.get_by_label("pushed together").fill("4-1 + 4-2")
            await next_step(page, "Menu")
            file = {"name": "menu.csv", "mimeType": "text/csv", "buffer": MENU.encode("cp1252")}
            await page.get_by_label("Upload a spreadsheet").set_input_files(file)
            await expect(page.get_by_role("list", name="Rows to check")).to_contain_text("'three' is not a price")
            await page.get_by_label("Price, row 3").fill("3")
            await press(page, "Check again")
            await expect(page.get_by_role("heading", name="2 items understood", exact=True)).to_be_visible()
            await next_step(page, "Documents")
            await page.get_by_label("Question", exact=True).fill("Is there parking?")
            await page.get_by_label("Answer", exact=True).fill("There is a car park behind the bank.")
            await next_step(page, "Greeting and voice")
            await page.get_by_label("Greeting", exact=True).fill("Namaste, this is Spice Route.")
            await press(page, "Hear a sample")
            await expect(page.locator("audio")).to_have_js_property("readyState", 4)
            await next_step(page, "Test call")

            call = await another_page(page)
            await call.goto(server.url + await page.get_by_role("link", name="Start a test call").get_attribute("href"))
            await button(call, "Type instead").click()
            await said(call, "Namaste, this is Spice Route.")
            for turn, reply in zip(
                ORDER, ["two garlic naans", "name", "twenty dollars and fifty", "order is in"], strict=True
            ):
                await type_in(call, turn)
                await said(call, reply)
            await expect(call.locator(".card.confirmed")).to_contain_text("$20.50")
            assert server.operator.get("/v1/orders").json()["items"] == []

            await next_step(page, "Phone number", "Continue")
            await expect(page.get_by_text("Speaking: piper")).to_be_visible()
            await press(page, "Finish")
            await expect(page.get_by_role("heading", name="Spice Route")).to_be_visible()
            assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            await press(page, "Sign out")
            await page.get_by_label("Password", exact=True).wait_for()
            await page.goto("about:blank")
            await page.goto(link)
            await expect(page.get_by_role("alert").filter(has_text="has been used")).to_be_visible()

            for words in ("Do you sell gift cards?", "Can I buy a gift card there?"):
                server.say(session := server.create(), words, "No, thanks.", "flurb", "grum")
                server.operator.post(f"/v1/sessions/{session}/stop")
            await sign_in(page, server, PASSWORD)
            await open_tab(page, "Insights")
            questions = page.get_by_role("region", name="Questions that got no answer")
            await expect(questions).to_contain_text("2 times")
            await questions.get_by_role("textbox").first.fill("Yes, we sell gift cards at the bar.")
            await page.keyboard.press("Enter")
            await expect(page.get_by_role("status")).to_contain_text("The next caller")
            assert "at the bar" in server.say(server.create(), "Do you have gift cards?")["reply"]
            await page.get_by_role("link", name="Misunderstood").first.press("Enter")
            await expect(page.locator("#marked-turn")).to_be_focused()
