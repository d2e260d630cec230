"""The tool loop, driven by a scripted model that misbehaves."""

import asyncio
import json
from typing import Any

import pytest
from livekit.agents import RunContext, function_tool

from hostline import App, SessionConfig, tool
from hostline.conversation import call_of, stock_lines
from tests.good_model import WHOLE_BOOKING, guest, table
from tests.loopback import Call, Fault, OpenAI, Say, scripted
from tests.offline import bike_shop
from tests.support import converse, run_hostline
from tests.vendors import Guest, loopback_vendors


def seen(model):
    return json.dumps(model.requests[-1]["messages"])


@pytest.mark.parametrize(
    "bad", [Call("book_table", '{"party_size": [[['), table(date=5), table(colour="red"), Call("refund", {})]
)
async def test_a_bad_call_goes_back_to_the_model_as_an_error(driven, bad):
    _, session, _ = await driven([bad, WHOLE_BOOKING])
    result = await session.send_text("a table")
    assert [bool(call.error) for call in result.tool_calls] == [True, False, False]
    assert (result.session.awaiting, result.session.state["reservation"]["code"]) == ("confirmation", None)


async def test_saving_a_name_and_handing_off_twice_in_one_step(driven):
    _, session, _ = await driven([[guest(name="Ana"), table(booking="new"), table(time="19:00")]])
    record = (await session.send_text("I'm Ana, a table at seven")).session
    await session.stop()
    assert (record.agent, record.state["caller"]["name"], record.awaiting) == ("reservations", "Ana", "date")
    assert [event.type async for event in session.events()].count("handoff") == 1


async def test_an_apps_own_tools_are_strict_and_its_prompt_has_a_prefix_that_does_not_move(driven):
    _, session, model = await driven(lambda _: Say("Hello."), bike_shop.app)
    await converse(session, "hi", "hi again")
    first, second = model.requests
    assert second["messages"][: len(first["messages"])] == first["messages"]
    assert "spoken aloud" in str(first["messages"][0]["content"])
    assert all(offered["function"]["strict"] for offered in first["tools"])


@pytest.mark.parametrize("rounds", [1, 3])
async def test_the_round_limit_ends_in_speech_even_if_the_model_will_not(driven, rounds):
    config = SessionConfig(max_tool_rounds=rounds)
    _, session, _ = await driven(lambda _: Call("send_receipt", {}), bike_shop.app, config)
    result = await session.send_text("go")
    assert (len(result.tool_calls), result.reply) == (rounds, stock_lines.COULD_NOT_FINISH)


@pytest.mark.parametrize(("window", "remembered"), [(None, 3), (1, 2), (0, 1)])
async def test_the_memory_window(driven, window, remembered):
    def respond(request):  # The server refuses a tool result that has lost its call.
        return Say("Sent.") if request.messages[-1].role == "tool" else Call("send_receipt", {})

    _, session, model = await driven(respond, bike_shop.app, SessionConfig(memory_window=window))
    result = await converse(session, "errand one", "errand two", "errand three")
    assert (seen(model).count("errand"), result.session.metrics.error_count) == (remembered, 0)


async def test_memory_edits_between_turns_last_through_sleep_and_spare_the_transcript(driven):
    _, session, model = await driven(lambda _: Say("Noted."))
    await converse(session, "apples", "pears")
    async with session.memory() as memory:
        memory.shrink(0)
        memory.inject("The caller is a regular.")
    await session.sleep()
    await session.send_text("plums")
    assert [word in seen(model) for word in ("apples", "pears", "a regular")] == [False, True, True]

    async with session.memory() as memory:
        memory.reset()
    await session.send_text("figs")
    assert [word in seen(model) for word in ("plums", "a regular", "figs", "spoken aloud")] == [
        False,
        False,
        True,
        True,
    ]
    assert session.transcript[1].text == "apples"


async def test_a_tool_can_edit_memory_between_two_rounds_of_a_turn(driven):
    @tool
    async def tidy(context: RunContext[Any]):
        """Tidy up."""
        call_of(context.session).memory.shrink(0)
        call_of(context.session).memory.inject("Answer in rhyme.")
        return "tidied"

    _, session, model = await driven([Say("Noted."), Call("tidy", {}), Say("Done.")], App(tools=[tidy]))
    await converse(session, "apples", "pears")
    assert [word in seen(model) for word in ("apples", "pears", "rhyme", "tidied")] == [False, True, True, True]


@function_tool
async def stuck():
    """Never answers."""
    await asyncio.Event().wait()


async def test_any_tool_has_a_deadline(driven):
    _, session, model = await driven([Call("stuck", {}), Say("Sorry.")], App(tools=[stuck]), tool_deadline_s=0.1)
    assert (await session.send_text("go")).reply == "Sorry."
    assert "did not answer in time" in seen(model)


@pytest.mark.long
async def test_a_slow_tool_speaks_while_it_works(open_manager):
    @tool(progress="Let me check the cellar.")
    async def search_cellar():
        """Search."""
        async for event in session.events():
            if event.type == "agent_transcript" and "cellar" in event.data.text:
                return None, "We have two bottles."
        return None

    async with loopback_vendors(scripted([Call("search_cellar", {})])) as vendors:
        session = await (await open_manager(App(tools=[search_cellar]), **vendors.settings, patience_s=20)).create()
        await (await Guest(vendors).join(session)).tell("Do you have any wine?")
        await session.stop()
    spoken = str(vendors.tts.requests)
    assert spoken.index("check the cellar") < spoken.index("two bottles")


@pytest.mark.slow
async def test_run_retries_and_reports_the_whole_task():
    script = scripted([Call("job_status", {"ticket_number": 7}), Say("It is ready.")])
    async with OpenAI(script, first_token_s=0) as model:
        model.fail(Fault.SERVER_ERROR, times=2)
        variables = {"OPENAI_API_KEY": model.api_key, "OPENAI_BASE_URL": model.url, "HOSTLINE_RETRY_FIRST_S": 0.01}
        arguments = ("--app", bike_shop.__file__, "run", "Is job 7 done?", "--json")
        done = await asyncio.to_thread(run_hostline, *arguments, **variables)
        report = json.loads(done.stdout)
        assert (done.returncode, report["output"], report["completed"], report["turns"]) == (0, "It is ready.", True, 2)
        assert [message["role"] for message in report["messages"]] == ["user", "agent"]
        assert report["usage"]["input_tokens"] == model.lease["input_tokens"]

        model.fail(Fault.UNAUTHORIZED, times=None)
        done = await asyncio.to_thread(run_hostline, *arguments, **variables, HOSTLINE_LLM="openai")
    assert (done.returncode, json.loads(done.stdout)["completed"]) == (1, False)
    assert model.api_key not in done.stdout + done.stderr
