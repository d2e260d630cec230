"""Drives the staff page."""

from contextlib import asynccontextmanager

from tests.browser import chromium
from tests.serving import KEY


@asynccontextmanager
async def watched(server, **size):
    """A page that must raise no error, break no policy and ask no other host for anything."""
    faults = []
    async with chromium(**size) as page:
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: server.url in request.url or faults.append(request.url))
        clock = await page.context.new_cdp_session(page)
        await clock.send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"})
        yield page
    assert faults == []


async def press(page, name, role="button"):
    await page.get_by_role(role, name=name, exact=True).press("Enter")


async def sign_in(page, server, password=KEY, *, venue=None, date=None):
    """Leaves the page on the book: today's, or that of `date`, such as "2027-03-05". `venue` is a venue's id."""
    await page.goto(f"{server.url}/staff")
    if venue:
        await page.get_by_label("Venue", exact=True).select_option(venue)
    await page.get_by_label("Password", exact=True).fill(password)
    await page.get_by_role("button", name="Sign in").click()
    await page.get_by_role("navigation").wait_for()
    if date:
        await page.get_by_label("Day shown").fill(date)


async def open_tab(page, name):
    await page.get_by_role("navigation").get_by_role("link", name=name).click()


def arrival(page, name):
    """A party's row in the list under the timeline."""
    return page.get_by_role("list", name="Arrivals").get_by_role("listitem").filter(has_text=name)
