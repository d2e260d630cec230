"""The dental desk in examples/, and the manual's page that builds it."""

import ast
import asyncio
import re
import sys
from importlib import import_module

import pytest

from hostline import Settings, load_app
from hostline.scenarios.format import load_scenarios
from hostline.scenarios.runner import run_scenario
from tests.loopback import OpenAI
from tests.loopback.brains import scripted
from tests.loopback.chat import Call
from tests.support import ROOT, converse
from tests.vendors import settings_for

FOLDER = ROOT / "examples" / "appointments"
DESK = FOLDER / "desk.py"
PAGE = (ROOT / "docs" / "build-an-app.md").read_text()
SCENARIOS = load_scenarios(FOLDER / "scenarios.toml")
ASKS = "I'd like an appointment on Friday at three, my name is {}, phone 415 555 0132"
ANA = {"day": "Friday", "time": "three", "name": "Ana Ruiz", "phone": "415 555 0132"}


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])  # Loading an app adds its folder.


def book(**arguments):
    return Call("book_appointment", arguments)


def search(question):
    return Call("search_documents", {"question": question})


# For each scenario, a model's answer to each turn. It passes only what is new, as hosted models often do.
HOSTED_ANSWERS = [
    [
        *(book(), book(day="Friday"), search("Is there parking?"), book(time="three o'clock"), book(name="Ana Ruiz")),
        *(book(phone="415 555 0132"), search("Do you take insurance?"), Call("confirm", {})),
    ],
    [
        *(book(**ANA), Call("amend", {}), book(time="four thirty"), Call("confirm", {})),
        book(day="Friday", time="four thirty", name="Sam Lee", phone="415 555 0177"),
        *(book(time="nine in the morning"), Call("confirm", {})),
    ],
    [
        *(book(day="tuesday"), Call("take_message", {})),
        Call("take_message", {"message": "Please tell the dentist that my crown came loose"}),
        *(Call("take_message", {"name": "Sam Lee"}), Call("take_message", {"phone": "415 555 0177"})),
        *(Call("send_message", {}), book(day="tuesday", time="ten"), Call("drop_draft", {})),
    ],
    [search("How much is a check-up?"), search("Do you sell gift cards?")],
]


def hosted(openai):
    return settings_for(openai=openai) | {"llm": "openai", "shortcuts": False, "patience_s": 60}


def appointments(manager):
    return [(each.name, f"{each.time:%H:%M}") for each in manager.runtime.services.find()]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
async def test_offline(scenario):
    verdict = await run_scenario(scenario, load_app(DESK), Settings.load())
    assert not verdict.problems, "\n".join([*verdict.dialogue, *verdict.problems])


@pytest.mark.parametrize(("scenario", "answers"), list(zip(SCENARIOS, HOSTED_ANSWERS, strict=True)))
@pytest.mark.long
async def test_with_a_hosted_model(scenario, answers):
    async with OpenAI(scripted(answers)) as openai:
        settings = Settings.model_validate(dict(Settings.load()) | hosted(openai))
        verdict = await run_scenario(scenario, load_app(DESK), settings)
    assert not verdict.problems, "\n".join([*verdict.dialogue, *verdict.problems])
    assert len(openai.requests) == len(answers)


async def test_a_model_cannot_book_what_was_not_heard_and_agreed_to(open_manager):
    confirm = Call("confirm", {})
    answers = [[book(**ANA), confirm], confirm, [book(time="four"), confirm], [confirm, confirm], confirm]
    async with OpenAI(scripted(answers)) as openai:
        manager = await open_manager(load_app(DESK), **hosted(openai))
        session = await manager.create()
        result = await converse(session, ASKS.format("Ana Ruiz"), "no", "yes")
        assert (appointments(manager), result.session.awaiting) == ([], "confirmation")
        assert "at four" in result.reply
        await converse(session, "yes", "yes")
    assert appointments(manager) == [("Ana Ruiz", "16:00")]


async def test_a_detail_and_a_side_question_in_one_answer_keep_the_detail(open_manager):
    answers = [book(day="Friday"), [book(time="three"), search("Is there parking?")]]
    async with OpenAI(scripted(answers)) as openai:
        session = await (await open_manager(load_app(DESK), **hosted(openai))).create()
        result = await converse(session, "An appointment on Friday", "Three. Is there parking?")
    assert result.reply == "There is free parking behind the building. What's the patient's name?"


async def test_callers_who_race_for_a_slot_and_a_draft_that_outlasts_its_process(engine, open_manager):
    first, second = await open_manager(load_app(DESK)), await open_manager(load_app(DESK))
    ids = []
    for name in ("Ana Ruiz", "Sam Lee"):
        session = await first.create()
        assert (await session.send_text(ASKS.format(name))).session.awaiting == "confirmation"
        await session.sleep()
        ids.append(session.id)
    sessions = [await first.get(ids[0]), await second.get(ids[1])]
    results = await asyncio.gather(*(session.send_text("yes") for session in sessions))
    [loser] = [each for each, result in zip(sessions, results, strict=True) if "just taken" in result.reply]
    assert len(appointments(first)) == 1
    await converse(loser, "four", "yes")
    assert sorted(time for _, time in appointments(second)) == ["15:00", "16:00"]

    erased = await second.erase_guest("415 555 0132")
    assert (erased.counts["appointments"], erased.counts["calls"], appointments(first)) == (2, 2, [])


def test_it_is_short_and_uses_public_names_only():
    source = DESK.read_text()
    assert len(source.splitlines()) < 150
    imports = [node for node in ast.parse(source).body if isinstance(node, ast.ImportFrom)]
    ours = {node.module: {name.name for name in node.names} for node in imports if node.module.startswith("hostline")}
    assert ours.keys() == {"hostline", "hostline.conversation", "hostline.language"}
    for module, names in ours.items():
        assert names <= set(import_module(module).__all__)


def test_the_manual_holds_the_whole_app():
    assert ast.dump(ast.parse("\n".join(blocks("python")))) == ast.dump(ast.parse(DESK.read_text()))
    assert blocks("markdown") == [(FOLDER / "documents" / "practice.md").read_text()]
    scenario = blocks("toml")[0]
    assert (FOLDER / "scenarios.toml").read_text().startswith(scenario)


async def test_the_manuals_dialogue_from_the_manuals_files(open_manager, tmp_path):
    (tmp_path / "documents").mkdir()
    (tmp_path / "documents" / "practice.md").write_text(blocks("markdown")[0])
    (tmp_path / "desk.py").write_text("\n\n".join(blocks("python")))
    dialogue = re.findall(r"^(Agent|Caller): +(.*)", blocks("text")[0], re.M)
    session = await (await open_manager(load_app("desk.py"))).create()
    await converse(session, *(text for speaker, text in dialogue if speaker == "Caller"))
    assert [turn.text for turn in session.transcript] == [text for _, text in dialogue]
