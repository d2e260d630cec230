"""The agents in examples/livekit_agents, in this process."""

import ast
import asyncio
import json
import sys

import pytest

from hostline import SessionConfig
from tests.livekit_agents.plays import APP_FILE, PLAYS, example, lines_of, model_for
from tests.spoken import Phone
from tests.support import converse
from tests.vendors import loopback_vendors, settings_for

pytestmark = pytest.mark.virtual_time


def said(session):
    return " ".join(turn.text for turn in session.transcript if turn.role == "agent")


def test_they_import_only_livekit():
    trees = [ast.parse(path.read_text()) for path in APP_FILE.parent.glob("*.py") if path != APP_FILE]
    nodes = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    packages = {getattr(node, "module", node.names[0].name).partition(".")[0] for node in nodes}
    assert len(trees) == 5 and packages - sys.stdlib_module_names == {"livekit"}


@pytest.mark.parametrize("agent", PLAYS)
async def test_typed(begin, agent):
    session, (greeting, turns) = await begin(example(agent)), PLAYS[agent]
    assert said(session) == greeting
    assert {turn: (await session.send_text(turn)).reply for turn in turns} == turns
    assert session.metrics.error_count == (agent == "shopper")


@pytest.mark.parametrize("agent", PLAYS)
@pytest.mark.long
async def test_spoken(open_manager, agent):
    async with loopback_vendors(model_for()) as vendors:
        phone = await Phone().dial(await open_manager(example(agent), **vendors.settings), silence_s=0)
        await phone.answered()
        for turn in PLAYS[agent][1]:
            vendors.being_said = turn
            await phone.say("I would like that one please")
            await phone.answered()
        await phone.session.stop()
    assert said(phone.session) == lines_of(agent) and phone.sound_times()
    voiced = json.dumps(vendors.tts.requests)
    assert ("sequel light" in voiced) == (agent == "tutor") and "SQLite" not in voiced


@pytest.mark.parametrize("agent", ["guide", "shopper", "reception", "tutor"])
async def test_each_turn_may_be_taken_by_another_process(begin, open_manager, model, agent):
    session = await begin(example(agent))
    for turn in PLAYS[agent][1]:
        await session.sleep()
        session = await (await open_manager(example(agent), **settings_for(openai=model))).get(session.id)
        await session.send_text(turn)
    assert said(session) == lines_of(agent)


async def test_userdata_is_shown_and_restored_as_its_own_types(begin):
    session = await begin(example("shopper"))
    assert session.record.state == {"items": []}
    await session.send_text("Add two apples.")
    await session.sleep()
    result = await session.send_text("Add two apples.")
    assert result.reply == "That makes 4 things."
    assert result.session.state == {"items": [{"name": "apples", "quantity": 2}] * 2}


async def test_on_exit_runs_at_the_end_and_not_for_a_sleep(begin, caplog):
    session = await begin(example("guide"))
    await session.sleep()
    await session.send_text("Hello")
    assert (caplog.text.count("came in"), caplog.text.count("has left")) == (1, 0)
    await session.stop()
    assert caplog.text.count("has left") == 1


async def test_a_successor_has_its_arguments_and_the_conversation(begin, model):
    session = await begin(example("reception"))
    assert (await session.send_text("I need a refund.")).session.agent == "billing"
    shown = json.dumps(model.requests[-1]["messages"])
    assert "asks about a refund" in shown and "I need a refund." in shown


async def test_a_task_outlasts_every_deadline(begin):
    session = await begin(example("surveyor"), SessionConfig(max_turn_duration_s=5), tool_deadline_s=2)
    for turn, answer in PLAYS["surveyor"][1].items():
        await asyncio.sleep(20)
        assert (await session.send_text(turn)).reply == answer
    assert session.metrics.error_count == 0


async def test_a_task_in_on_enter_cannot_be_skipped_by_sleeping(begin):
    session = await begin(example("surveyor"))
    await session.sleep()
    assert (await session.send_text("I bought a kettle.")).reply == "I cannot."
    assert (await session.send_text("Yes you may.")).reply == "What did you buy?"
    await session.sleep()
    assert (await session.send_text("I bought a kettle.")).reply == "How many stars, out of five?"
    assert said(session).count("May I ask") == 2


async def test_a_task_in_a_tool_is_given_up_by_sleeping_and_can_be_begun_again(begin):
    session = await begin(example("surveyor"))
    assert (await converse(session, "Yes you may.", "I bought a kettle.")).session.agent == "ask_score"
    await session.sleep()
    result = await converse(session, "I bought a kettle.", "I give it four.")
    assert (result.reply, result.session.agent) == ("So: The kettle got 4 stars.", "surveyor")


async def test_shutting_the_session_down_hangs_up(begin):
    session = await begin(example("surveyor"))
    assert (await session.send_text("No you may not.")).reply == "No problem. Goodbye."
    await session.wait_until_released()
    assert session.status == "ended"


async def test_with_no_keys_it_runs_and_says_what_is_missing(open_manager, caplog):
    session = await (await open_manager(example("reception"))).create(SessionConfig(agent="billing"))
    result = await session.send_text("Look up what I owe")
    assert [call.name for call in result.tool_calls] == ["balance"]
    assert "Set OPENAI_API_KEY" in caplog.text and "get_job_context" in caplog.text
