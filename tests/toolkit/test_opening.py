import re
import sys
import tomllib

import pytest

from hostline import HostlineError, Settings
from hostline.support.tool_declarations import CommandDeclaration, HttpDeclaration, McpDeclaration, PythonDeclaration
from hostline.toolkit.opening import check_tools
from tests.support import ROOT
from tests.toolkit.support import LIBRARY_SERVER, call, takes

NAMED = {"name": "capitalise", "description": "Capitalise words."}
PYTHON = NAMED | {"type": "python", "handler": "string:capwords", "parameters": takes(s="string")}


async def test_each_kind_opens_and_runs(toolkit, endpoint):
    tools = await toolkit.open(
        PYTHON | {"agents": ["clerk"], "progress": "One moment.", "timeout_s": 30},
        NAMED | {"type": "http", "name": "stock", "url": endpoint.address},
        NAMED | {"type": "command", "name": "greet", "argv": ["echo", "hello"]},
    )
    results = [await call(tools["capitalise"], s="elm road"), await call(tools["stock"]), await call(tools["greet"])]
    assert results == ["Elm Road", "In stock.", "hello"]
    assert [each.agents for each in toolkit.opened] == [("clerk",), None, None]
    assert (tools["capitalise"].progress, tools["capitalise"].deadline_s) == ("One moment.", 30)
    assert not toolkit.http.closed


async def test_a_name_is_used_once_for_each_agent(toolkit):
    await toolkit.open(PYTHON | {"agents": ["clerk"]}, PYTHON | {"agents": ["sales"]}, PYTHON)
    assert [each.agents for each in toolkit.opened] == [("clerk",), ("sales",)]
    assert "already a tool named capitalise" in toolkit.problems[0]


async def test_check_lists_the_tools_and_calls_none(endpoint):
    command = [sys.executable, LIBRARY_SERVER]
    library = McpDeclaration(name="library", command=command, tools=["reserve_book"], start_timeout_s=60)
    assert await check_tools([library, HttpDeclaration(**NAMED, url=endpoint.address, agents=["clerk"])]) == [
        "Tool library (mcp: reserve_book), for every agent",
        "Tool capitalise (http), for clerk",
    ]
    assert endpoint.requests == []


@pytest.mark.parametrize(
    ("declared", "problem"),
    [
        (PythonDeclaration(**NAMED, handler="absent_module:run"), "No module named 'absent_module'"),
        (PythonDeclaration(**NAMED, handler="string:digits"), "Name a function"),
        (CommandDeclaration(**NAMED, argv=["./absent"]), "Install it"),
        (CommandDeclaration(**NAMED, argv=["echo"], env={"KEY": "${ABSENT_KEY}"}), "ABSENT_KEY is not set"),
    ],
)
async def test_check_names_the_cause_and_the_remedy(declared, problem):
    with pytest.raises(HostlineError, match=f"Tool capitalise: .*{problem}"):
        await check_tools([declared])


def test_the_manual_declares_every_kind_correctly():
    blocks = re.findall(r"```toml\n(\[\[tools]].*?)```", (ROOT / "docs/external-tools.md").read_text(), re.DOTALL)
    settings = Settings.model_validate(tomllib.loads("\n".join(blocks)))
    assert {tool.type for tool in settings.tools} == {"mcp", "http", "python", "command"}
