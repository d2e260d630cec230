"""A folder of venues, as its operator adds to it, breaks it and mends it."""

import json
import shutil
from datetime import date, time

import pytest

from hostline import SessionConfig, Settings
from hostline.support.errors import HostlineError, InvalidRequest
from restaurant.reservations.reservation import Booking
from tests.restaurant.racer import open_books
from tests.support import EVERY_DETAIL, VENUE, run_hostline, write_venue


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("HOSTLINE_VENUE", str(tmp_path / "venues"))
    for number, name in enumerate(("north", "south")):
        write_venue(tmp_path / "venues" / name, numbered(number).replace("Test", name.title()))
    return tmp_path / "venues"


def numbered(number):
    return VENUE.replace("0100", f"011{number}")


def ids(books):
    return [house.venue.id for house in books]


def phones(books):
    return {card.id: card.phone for card in books.cards()}


def test_venues_come_and_go_without_a_restart(root):
    books = open_books(Settings.load())
    north, draft = books.house("north"), write_venue(root / ".east", numbered(2))
    assert ids(books) == ["north", "south"]
    draft.rename(root / "east")
    shutil.rmtree(root / "south")
    (root / "north" / "venue.toml").unlink()  # As an editor does while it saves.
    assert ids(books) == ["east", "north"] and books.house("north") is north


async def test_a_venue_that_was_never_good_is_left_out_and_its_calls_go_to_no_other(root, open_manager, caplog):
    (root / "south" / "menu.csv").write_text("name,price\nCola,three\n")
    runtime = (await open_manager()).runtime
    assert runtime.venue(dialled="+14155550110").id == "north"
    for attempt in (lambda: runtime.venue(dialled="+14155550111"), lambda: runtime.services.house(None)):
        with pytest.raises(InvalidRequest):
            attempt()
    assert caplog.text.count("price 'three'") == 1
    (root / "south" / "menu.csv").write_text("name,price\nCola,3\n")
    assert (runtime.venue(dialled="+14155550111").id, runtime.services.problems()) == ("south", [])


def test_check_names_every_venues_mistake_at_once(root):
    write_venue(root / "east", VENUE.replace("timezone", "zone"))
    write_venue(root / "west", numbered(0))
    with pytest.raises(HostlineError, match=r"(?s)east/venue\.toml, line 2.*north, west have the same phone"):
        list(open_books(Settings.load()).describe())


def test_a_disputed_number_stays_with_the_venue_that_had_it_or_reaches_neither(root):
    books = open_books(Settings.load())
    write_venue(root / "north", numbered(1))
    assert phones(books) == {"north": None, "south": "+14155550111"}
    assert phones(open_books(Settings.load())) == {"north": None, "south": None}


def test_no_folder_can_take_another_venues_id(root):
    books = open_books(Settings.load())
    write_venue(root / "copy", 'id = "south"\n' + numbered(2))
    write_venue(root / "north", 'id = "south"\n' + numbered(0))
    assert [(house.venue.id, house.folder.name) for house in books] == [("north", "north"), ("south", "south")]
    assert len(books.problems()) == 2
    write_venue(root / "north", numbered(0))
    assert ids(open_books(Settings.load())) == ["north"]


async def test_each_venue_has_its_own_clock(root, open_manager):
    write_venue(root / "south", numbered(1).replace("America/Los_Angeles", "Asia/Tokyo"))
    manager, todays = await open_manager(), []
    for venue in ("north", "south"):
        session = await manager.create(SessionConfig(venue=venue))
        todays.append((await session.send_text("Are you open today?")).reply)
    assert "We're open" in todays[0] and "We're closed" in todays[1]  # It is Tuesday in Tokyo.


@pytest.mark.slow
def test_commands_name_their_venue(root):
    refused = run_hostline("run", "Are you open?")
    assert refused.returncode == 1 and "--at. The venues are: north, south." in refused.stderr
    assert "South Kitchen" in run_hostline("console", "--at", "south", stdin=f"{EVERY_DETAIL}\nyes").stdout
    booking = Booking(date=date(2027, 3, 5), time=time(19), party_size=2, name="Ann", phone=None)
    open_books(Settings.load()).of("north").reserve(booking, request_key="ann")
    exported = json.loads(run_hostline("export", "reservations", "--json", "--at", "south").stdout)
    assert [row["venue"] for row in exported] == ["south"]


async def test_a_conversation_with_the_only_venue_resumes_once_there_are_two(root, open_manager):
    (root / "south").rename(root / ".south")
    session = await (await open_manager()).create()
    await session.send_text(EVERY_DETAIL)
    (root / ".south").rename(root / "south")
    later = await open_manager()
    await (await later.get(session.id)).send_text("yes")
    assert len(later.runtime.services.of("north").page().items) == 1
