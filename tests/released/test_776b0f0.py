"""What release 776b0f0 stored, and what an app or an operator could name in it, still works."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import httpx
import pytest

from hostline import BaseAgent, SessionConfig, Settings, load_app, tool
from hostline.server.api import create_api
from tests.loopback import Call, OpenAI, scripted
from tests.serving import KEY
from tests.support import EVERY_DETAIL, booked, converse
from tests.vendors import settings_for
from tools.ordering.tools import TAKEOUT_TOOLS, load_order, next_order_step, order_tools, takeout_tools
from tools.userdata import Context, FrontDesk

RELEASE = Path(__file__).with_name("776b0f0")
EXPECTED = json.loads((RELEASE / "expected.json").read_text("utf-8"))
BOOKED_SESSION = "e806d0c038514e54995a196c45c2ff09"
DETAILS = {"date": "Friday", "time": "7:30", "party_size": 4, "name": "Ana", "phone": "4155550132"}
FILL, CONFIRM = Call("update_reservation", DETAILS), Call("confirm_reservation", {})
SAM_REEDS_ORDER = {"code": "989850", "name": "Sam Reed"}
# Each released tool, the calls that lead up to it, its arguments, and words of its answer.
TOOLS = {
    "update_reservation": ([], DETAILS, "table for four"),
    "change_reservation": ([FILL], {"time": "8 pm"}, "at eight"),
    "confirm_reservation": ([FILL], {}, "You're confirmed"),
    "drop_reservation": ([FILL], {}, "anything else"),
    "find_booking": ([], {"code": "489460", "name": "Pat O'Brien"}, "table for six"),
    "cancel_booking": ([], {"code": "489460", "name": "Pat O'Brien"}, "cancel it?"),
    "reopen_order": ([], SAM_REEDS_ORDER, "order of three items"),
    "lost_code": ([Call("find_booking", {})], {}, "message"),
    "finish_order": ([Call("reopen_order", SAM_REEDS_ORDER)], {}, "your order stays as it was"),
    "confirm_order": ([Call("find_booking", SAM_REEDS_ORDER)], {}, "nine eight nine"),
    "note_name": ([Call("update_reservation", DETAILS | {"name": None})], {"name": "Bo Lin"}, "Bo Lin"),
    "note_allergy": ([FILL], {"allergy": "peanuts"}, "peanut"),
    "ask_about_allergy": ([], {}, "allerg"),
    "note_preference": ([FILL], {"preference": "window seat"}, "Noted"),
    "decline_card": ([], {}, "card"),
    "leave_message": ([], {}, "message"),
    "reach_a_person": ([], {}, "message"),
    "take_message": (
        [Call("leave_message", {"message": "I left my red scarf there on Sunday"})],
        {"name": "Bo"},
        "number",
    ),
    "never_mind": ([Call("leave_message", {})], {}, "anything else"),
    "tell_hours": ([], {"date": "Friday"}, "eleven thirty"),
    "tell_address": ([], {}, "Street"),
    "answer_question": ([], {"question": "Is there parking?"}, "metered parking"),
}
MODULES = {
    "restaurant": "board book books exports floor hours house inbox live menu menu_cells menu_files modifier_file "
    "money order orders page_routes phone_book pickup pricing records reservation reservation_routes roster routes "
    "seating stock summary tables tickets time_ranges venue",
    "restaurant.ordering": "allergens cart lexicon options words",
}


@pytest.fixture
def upgraded(open_manager, tmp_path):
    """Opens a manager on the released database and venue."""
    folder = Settings.load().data_dir
    folder.mkdir()
    with closing(sqlite3.connect(folder / "hostline.db")) as database:
        database.executescript((RELEASE / "hostline.sql").read_text("utf-8"))
    venue = shutil.copytree(RELEASE / "venue", tmp_path / "juniper")
    return lambda **settings: open_manager(venue=venue, now=EXPECTED["now"], api_key=KEY, **settings)


def cut_to(expected, actual):
    """`actual` without the fields that have been added since."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return {key: cut_to(expected[key], value) for key, value in actual.items() if key in expected}
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return list(map(cut_to, expected, actual))
    return actual


async def test_every_route_still_gives_what_it_gave(upgraded):
    transport = httpx.ASGITransport(create_api(await upgraded()))
    headers = {"Authorization": f"Bearer {KEY}"}
    async with httpx.AsyncClient(transport=transport, base_url="http://api", headers=headers) as client:
        for path, expected in EXPECTED["get"].items():
            assert cut_to(expected, (await client.get(path)).json()) == expected, path


async def test_its_unfinished_booking_can_be_finished(upgraded):
    manager = await upgraded()
    before = booked(manager)
    session = await manager.get(EXPECTED["unfinished_session"])
    assert (await session.send_text("415 555 0139")).session.awaiting == "confirmation"
    assert "You're confirmed" in (await session.send_text("Yes")).reply
    [row] = (row for row in booked(manager) if row not in before)
    details = [row[field] for field in ("date", "time", "party_size", "name", "phone")]
    assert details == ["2027-03-06", "20:00", 3, "Lou Diaz", "+14155550139"]


async def test_a_call_whose_booking_was_made_ends_on_a_no(upgraded):
    with closing(sqlite3.connect(Settings.load().data_dir / "hostline.db")) as database, database:
        reopening = "UPDATE sessions SET status = 'active', end_reason = NULL, snapshot = json_remove(snapshot, ?)"
        database.execute(f"{reopening}, stop_requested = 0 WHERE id = ?", ("$.ended_at", BOOKED_SESSION))
    session = await (await upgraded()).get(BOOKED_SESSION)
    assert (await session.send_text("No thank you")).session.end_reason == "agent_hung_up"


@pytest.mark.parametrize("package", MODULES)
def test_old_modules_import(package):
    for module in MODULES[package].split():
        assert import_module(f"{package}.{module}").__name__.startswith("restaurant.")


async def test_an_agent_built_on_the_released_ordering_names_changes_a_stored_order(upgraded):
    @tool
    async def reopen(context: Context) -> object:
        """Finds Sam's order."""
        load_order(context.userdata, context.userdata.house.orders.find(SAM_REEDS_ORDER["code"]))
        return await next_order_step(context)

    class Counter(BaseAgent[FrontDesk]):
        name, prompt, toolbox = "takeout", "Take orders.", (reopen, *TAKEOUT_TOOLS)

        def optional_tools(self, userdata):
            return [*order_tools(userdata), *takeout_tools(userdata)]

    removal, renaming = Call("change_line", {"action": "remove", "line": 1}), Call("note_guest", {"name": "Bo Lin"})
    calls = [Call("reopen", {}), removal, renaming, Call("confirm_order", {})]
    app = replace(load_app(), agents=[Counter])
    async with OpenAI(scripted(calls), 0, 10_000) as model:
        manager = await upgraded(app=app, **settings_for(openai=model), llm="openai", shortcuts=False, patience_s=20)
        orders = manager.runtime.services.house(None).orders
        before, session = orders.find(SAM_REEDS_ORDER["code"]), await manager.create()
        assert "change" in (await session.send_text("It's Sam")).reply
        await converse(session, "Drop the first dish", "Put it under Bo Lin", "Yes")
    after = orders.find(before.code)
    assert (after.lines, after.name, after.phone) == (before.lines[1:], "Bo Lin", before.phone)


@pytest.mark.parametrize("agent", ["assistant", "greeter"])
@pytest.mark.parametrize("name", TOOLS)
@pytest.mark.long
async def test_a_hosted_model_can_call_each_released_tool(upgraded, agent, name):
    before, arguments, says = TOOLS[name]
    async with OpenAI(scripted([*before, Call(name, arguments)]), 0, 10_000) as model:
        manager = await upgraded(**settings_for(openai=model), llm="openai", shortcuts=False, patience_s=20)
        tools = [*{call.name for call in before} - {name}, name]
        session = await manager.create(SessionConfig(agent=agent, tools=tools))
        result = await converse(session, *["Hello"] * len(before), "Yes")
    assert says.lower() in result.reply.lower()
    assert session.metrics.error_count == 0


@pytest.mark.parametrize("agent", ["assistant", "greeter"])
class TestWithTheOfflineModel:
    @pytest.fixture
    async def session(self, manager, agent):
        return await manager.create(SessionConfig(agent=agent, tools=list(TOOLS)))

    async def test_a_table_is_booked_and_cancelled(self, manager, session):
        turns = ("I'd like to book a table", "Friday", "7:30", "four", "Maria Lopez", "415 555 0132", "yes")
        assert "You're confirmed" in (await converse(session, *turns)).reply
        [row] = booked(manager)
        assert (row["date"], row["time"], row["party_size"], row["name"]) == ("2027-03-05", "19:30", 4, "Maria Lopez")
        await session.send_text("I'd like to cancel my reservation")
        assert booked(manager) == [row]
        await session.send_text("yes")
        assert [row["status"] for row in booked(manager)] == ["cancelled"]

    async def test_a_read_back_can_be_turned_down_and_corrected(self, manager, session):
        await converse(session, EVERY_DETAIL, "no", "make it eight o'clock")
        assert booked(manager) == []
        await session.send_text("yes")
        assert [row["time"] for row in booked(manager)] == ["20:00"]

    async def test_a_message_is_left(self, manager, session):
        await converse(session, "Can I leave a message?", "I left my scarf there", "Kim Park", "415 555 0137", "yes")
        [message] = manager.runtime.services.house(None).inbox.page().items
        assert (message.name, message.phone, "scarf" in message.text) == ("Kim Park", "+14155550137", True)

    async def test_the_hours_are_told(self, session):
        reply = (await session.send_text("What are your opening hours on Friday?")).reply
        assert "Friday" in reply and "eleven thirty" in reply
