"""The tool loop, from Python."""

import pytest

from hostline import App, RunReport, SessionConfig, tool
from hostline.support.errors import InvalidRequest
from tests.loopback import OpenAI
from tests.loopback.brains import scripted
from tests.loopback.chat import Call, Say
from tests.vendors import settings_for


@tool(examples=["double a number"])
def double(number: int) -> int:
    """Double a number."""
    return 2 * number


APP = App(tools=[double])


async def run(open_manager, answers, config=None, **keywords):
    async with OpenAI(scripted(answers)) as openai:
        manager = await open_manager(APP, **settings_for(openai=openai), llm="openai")
        report = await manager.run("Double one, five times", config, **keywords)
    assert (await manager.get(report.session_id)).record.end_reason == "task_finished"
    return report


async def test_a_task_runs_to_its_end(open_manager):
    events, calls = [], [Call("double", {"number": 2**n}) for n in range(5)]
    report = await run(open_manager, [*calls, Say("It is 32.")], on_event=events.append)
    assert isinstance(report, RunReport)
    assert (report.output, report.completed, report.problem, report.turns) == ("It is 32.", True, None, 6)
    assert [call.result for call in report.tool_calls] == ["2", "4", "8", "16", "32"]
    assert report.usage.input_tokens and report.messages[0].role == "user"
    assert [event.type for event in events].count("tool_call") == 5 and events[-1].type == "session_ended"


async def test_running_out_of_rounds_is_reported(open_manager):
    report = await run(open_manager, [Call("double", {"number": 1})] * 4, SessionConfig(max_tool_rounds=2))
    assert (report.completed, report.problem) == (False, "The task was not finished in 2 tool rounds.")


async def test_a_task_that_stops_at_a_question_is_not_completed_and_an_empty_one_is_refused(open_manager):
    manager = await open_manager(APP)
    report = await manager.run("double a number")
    assert (report.output, report.completed, report.problem) == ("What is the number?", False, None)
    with pytest.raises(InvalidRequest):
        await manager.run(" ")
    assert len((await manager.list()).items) == 1


async def test_a_task_that_was_not_understood_is_not_completed(open_manager):
    report = await (await open_manager(APP)).run("Write me a poem")
    assert (report.completed, report.problem) == (False, "The task was not understood.")
