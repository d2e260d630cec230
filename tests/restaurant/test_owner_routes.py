"""The owner's edits, and insights, over HTTP."""

import shutil

import httpx
import pytest

from hostline import SessionConfig
from hostline.server.api import create_api
from restaurant.venue import SAMPLE_VENUE
from restaurant.venue.menu_drafts import as_csv, grid_of
from tests.support import EVERY_DETAIL, converse

KEY = "k" * 40
PRINTED = """\
STARTERS
Samosa ........ $5.50
Two pastries with peas and potato

Mains
12. Butter Chicken - mild and creamy 14
Roast Duck 14 (half) / 26 (full)
Lobster MP
"""


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLE_VENUE, tmp_path / "juniper")


@pytest.fixture
async def manager(engine, open_manager, folder):
    return await open_manager(venue=folder, api_key=KEY)


@pytest.fixture
async def owner(manager):
    transport, headers = httpx.ASGITransport(create_api(manager)), {"Authorization": f"Bearer {KEY}"}
    async with httpx.AsyncClient(transport=transport, base_url="http://juniper.test/v1", headers=headers) as client:
        yield client


async def change(owner, changes, *, version=None, **query):
    version = version or (await owner.get("/owner/settings")).json()["version"]
    return await owner.patch("/owner/settings", json={"changes": changes, "version": version}, params=query)


async def test_an_edit_keeps_comments_is_checked_first_and_can_be_undone(owner, folder):
    file = folder / "venue.toml"
    before, version = file.read_text(), (await owner.get("/owner/settings")).json()["version"]
    refused = await change(owner, {"timezone": "Central", "hours": {"0": "5-10"}})
    assert (refused.status_code, refused.json()["detail"].count("is invalid"), file.read_text()) == (422, 2, before)
    name = 'Joe\'s "Place"\n[texts]'
    assert (await change(owner, {"name": name, "reservations.max_party": 6, "hours": {"0": ""}})).status_code == 204
    values = (await owner.get("/owner/settings")).json()["values"]
    assert (values["name"], values["hours"][:2]) == (name, ["", "11:30am-2:30pm, 5pm-10pm"])
    assert all(line.partition("#")[2] in file.read_text() for line in before.splitlines())
    assert (await change(owner, {"name": "Stale"}, version=version)).status_code == 409
    assert (await owner.post("/owner/undo")).status_code == 204 and file.read_text() == before
    await change(owner, {"name": "New"})
    file.write_text(file.read_text() + "# by hand\n")
    assert "by hand" in (await owner.post("/owner/undo")).json()["detail"]


@pytest.mark.parametrize("changes", [{"dates": {"2027-03-04 to 2027-03-06": ""}}, {"reservations.tables": [2]}])
async def test_a_change_that_strands_a_booking_must_be_meant(owner, session, changes):
    await converse(session, EVERY_DETAIL, "Yes")
    refusal = (await change(owner, changes)).json()
    assert "Maria Lopez" in refusal["detail"] and refusal["can_override"]
    assert (await change(owner, changes, override=True)).status_code == 204


async def test_staff_cannot_edit_and_nobody_leaves_the_folder(owner, folder, tmp_path):
    await owner.put("/staff/passwords", json={"staff": "the staff's own", "owner": "the owner's own"})
    for password, status in (("the staff's own", 403), ("the owner's own ", 200)):
        token = (await owner.post("/staff/sign-in", json={"password": password})).json()["token"]
        assert (await owner.get("/owner/settings", headers={"Authorization": f"Bearer {token}"})).status_code == status
    assert (await owner.put("/staff/passwords", json={"staff": "the owner's own"})).status_code == 422
    for changes in ({"takeout.kitchen_url": "http://127.0.0.1/"}, {"id": "other"}, {"name": [None]}):
        assert (await change(owner, changes)).status_code == 422
    (folder / "knowledge/link.md").symlink_to(outside := tmp_path / "outside.md")
    for name in ("..%5Cvenue.toml", "%2E%2E", ".hidden.md", "run.exe", "link.md"):
        assert (await owner.put(f"/owner/uploads/documents/{name}", content=b"Words.")).status_code == 422
    assert (await owner.delete("/owner/documents/..%2Fvenue.toml")).status_code == 404 and not outside.exists()
    assert (await owner.put("/owner/uploads/documents/big.md", content=bytes(10_000_001))).status_code == 413


async def test_a_pasted_menu_is_shown_as_understood_and_then_saved(owner, manager):
    draft = (await owner.post("/owner/uploads/sheets/menu", content=PRINTED)).json()
    assert [dish[:2] for dish in draft["dishes"]] == [
        ["Samosa", "Starters"],
        ["Butter Chicken", "Mains"],
        ["Roast Duck", "Mains"],
    ]
    assert any("Lobster is left out" in note for note in draft["notes"])
    saved = await owner.put("/owner/uploads/rows/menu", json={"grid": draft["grid"], "version": draft["version"]})
    menu = manager.runtime.services.house(None).menu
    assert saved.status_code == 204 and menu.by_name["Samosa"].description == "Two pastries with peas and potato"
    assert [size.price_cents for size in menu.by_name["Roast Duck"].variations] == [1400, 2600]
    assert (await owner.post("/owner/uploads/sheets/menu", content=b"%PDF-1.4 x 5")).status_code == 422


@pytest.mark.parametrize(
    ("lines", "row"),
    [
        ("NOODLES\nPad Thai 15 - our most popular!", ["Pad Thai", "15", "Noodles", "our most popular!", "", ""]),
        ("Red Curry chicken 16 / shrimp 19", ["Red Curry", "chicken 16 / shrimp 19", "", "", "", ""]),
        ("LUNCH (Tue-Fri 11am-2pm only)\nBox 12", ["Box", "12", "Lunch", "", "", "Tue-Fri 11am-2pm only"]),
        ("NOODLES\nOur most popular, by far", ["Our most popular, by far", "", "Noodles", "", "", ""]),
        ("Pad Thai 15 with lime", ["Pad Thai 15 with lime", "", "", "", "", ""]),
    ],
)
def test_a_printed_line_is_not_lost_in_the_dish_above(lines, row):
    _, larb, last = grid_of(f"Larb 11\n{lines}".encode(), "menu")
    assert (larb[3], last[:6]) == ("", row)


async def test_a_name_is_found_whatever_its_case_and_accents(owner):
    booking = {"date": "2027-03-05", "time": "19:00", "party_size": 2, "name": "Nguyễn O'Émile (Ω)"}
    (await owner.post("/reservations?override=true", json=booking)).raise_for_status()
    for words, count in {"nguyen": 1, "NGUYỄN o'emile": 1, "(ω)": 1, "n.uyen": 0, "[": 0, "\\": 0}.items():
        assert len((await owner.get("/search", params={"q": words})).json()["reservations"]) == count, words


def test_no_saved_cell_is_a_formula():
    saved = as_csv([["name", "price"], ["=cmd|x", "+1.50"], ["-@SUM(A1)", "-"]])
    assert grid_of(saved, "menu")[1:] == [["cmd|x", "+1.50"], ["SUM(A1)", "-"]]


async def test_insights_count_what_was_made_and_no_test_call(owner, manager):
    calls = [
        (SessionConfig(), [EVERY_DETAIL, "Yes"]),
        (SessionConfig(), ["Two colas to go, that's all. Sam Carter, 415 555 0133", "Yes"]),
        (SessionConfig(), ["I'd like a table for two"]),
        (SessionConfig(rehearsal=True), [EVERY_DETAIL, "Yes"]),
    ]
    for config, turns in calls:
        await converse(session := await manager.create(config), *turns)
        await session.stop()
    insights = (await owner.get("/insights")).json()
    assert insights["by_outcome"] == {"booked": 1, "ordered": 1, "unfinished": 1}
    assert [insights[key] for key in ("calls", "guests", "order_cents", "after_hours")] == [3, 4, 652, 3]
    assert insights["by_hour"][10] == 3 and [each["trouble"] for each in insights["troubles"]] == ["unfinished"]
    assert len((await owner.get("/reservations")).json()["items"]) == 1
    assert len((await owner.get("/call-log", params={"q": "555-0133"})).json()["items"]) == 1
    await manager.delete(insights["troubles"][0]["session_id"])
    assert (await owner.get("/insights")).json()["calls"] == 2
    assert (await owner.get("/insights", params={"from": "2027-03-02", "to": "2027-03-01"})).status_code == 422
