"""Runs the manual's example as it is printed: each file, and the dialogue that follows it."""

import re
import sys

import pytest

from hostline import HostlineError, load_app
from tests.loopback import OpenAI
from tests.loopback.brains import scripted
from tests.loopback.chat import Call
from tests.support import ROOT
from tests.vendors import settings_for

PAGE = (ROOT / "docs" / "agents.md").read_text()
EXAMPLES = {
    name: (code, re.findall(r"^(Agent|Caller): +(.*)", dialogue, re.M))
    for name, code, dialogue in re.findall(r"as `(\w+\.py)`.*?```python\n(.*?)```.*?```text\n(.*?)```", PAGE, re.S)
}
HOSTED_ANSWERS = {
    "valet.py": [Call("quote_parking", {}), Call("quote_parking", {"vehicle": "van"})],
    "front_desk.py": [Call("go_to_valet", {}), Call("quote_parking", {"vehicle": "car"})],
}


@pytest.fixture(params=HOSTED_ANSWERS)
def name(request, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])  # Loading an app adds its folder.
    for file, (code, _) in EXAMPLES.items():
        (tmp_path / file).write_text(code)
    yield request.param
    sys.modules.pop("valet", None)


async def replay(manager, dialogue):
    session = await manager.create()
    await session.start()
    for speaker, text in dialogue:
        if speaker == "Caller":
            await session.send_text(text)
    return [({"agent": "Agent", "user": "Caller"}[turn.role], turn.text) for turn in session.transcript]


async def test_with_the_offline_model(open_manager, name):
    _, dialogue = EXAMPLES[name]
    assert await replay(await open_manager(load_app(name)), dialogue) == dialogue


async def test_with_a_hosted_model(open_manager, name):
    _, dialogue = EXAMPLES[name]
    async with OpenAI(scripted(HOSTED_ANSWERS[name])) as openai:
        hosted = settings_for(openai=openai) | {"llm": "openai", "shortcuts": False, "patience_s": 60}
        assert await replay(await open_manager(load_app(name), **hosted), dialogue) == dialogue
    assert len(openai.requests) == 2
    for words in ("valet parking", "costs to park for the evening", "motorbike"):
        assert words in str(openai.requests[-1])


def test_an_app_that_builds_on_another_is_loaded_once(name):
    assert load_app(name) is load_app(name)


@pytest.mark.parametrize(
    ("right", "wrong", "remedy"),
    [
        ('name = "valet"', "", 'Add name = "valet"'),
        ("(quote_parking,)", "(quote_parking)", "needs a comma"),
        ("@tool(", "# @tool(", "Put @tool above it"),
        ("[Valet]", "[Valet()]", "subclasses of BaseAgent"),
    ],
)
def test_a_newcomers_slip_is_explained(tmp_path, monkeypatch, right, wrong, remedy):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "slip.py").write_text(EXAMPLES["valet.py"][0].replace(right, wrong))
    with pytest.raises(HostlineError, match=remedy):
        load_app("slip.py")
