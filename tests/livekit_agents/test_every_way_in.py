"""The example agents through real processes: the console, the call page's socket, and a room."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from tests.livekit_agents.plays import APP_FILE, PLAYS, lines_of, model_for
from tests.rooms import RoomCaller, livekit_server, needs_livekit, worker
from tests.serving import Server, until
from tests.support import run_hostline, speech
from tests.vendors import loopback_vendors

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("agent", PLAYS)]
# The transcriber is told what to hear, but the turn is taken on real speech.
SOUND = "I would like that one please."


@pytest.fixture
async def vendors():
    async with loopback_vendors(model_for()) as vendors:
        yield vendors


@pytest.fixture
def variables(vendors, agent):
    accounts = {name.upper(): value for name, value in vendors.settings.items()}
    return accounts | {"AGENT": agent, "HOSTLINE_PATIENCE_S": "20", "HOSTLINE_SILENCE_S": "0"}


def without_holds(lines):
    return " ".join(" ".join(lines).replace("One moment, please.", "").split())


async def test_console(agent, variables):
    greeting, turns = PLAYS[agent]
    done = await asyncio.to_thread(
        run_hostline, "--app", APP_FILE, "console", "--text", stdin="\n".join(turns), **variables
    )
    assert done.returncode == 0, done.stderr
    for line in (greeting, *turns.values()):
        assert all(sentence in done.stdout for sentence in line.split(". "))
    assert done.stdout.count(greeting) == 1


async def test_call_page(agent, vendors, variables, tmp_path):
    sound = await asyncio.to_thread(speech, SOUND)
    async with AsyncExitStack() as cleanup:
        server = await asyncio.to_thread(cleanup.enter_context, Server(tmp_path, app=APP_FILE, **variables))
        async with server.call(await asyncio.to_thread(server.create)) as call:
            await call.greeted()
            for turn in PLAYS[agent][1]:
                vendors.being_said = turn
                await call.say(sound)
    lines = [event["data"]["text"] for event in call.events if event["type"] == "agent_transcript"]
    # The greeting was in the transcript before the socket opened, and is only played again.
    assert without_holds(lines).removeprefix(f"{PLAYS[agent][0]} ") == " ".join(PLAYS[agent][1].values())
    assert call.voiced["agent"]


@needs_livekit
async def test_room(agent, vendors, variables, tmp_path):
    async with (
        livekit_server(tmp_path) as livekit,
        worker(tmp_path / "worker.log", livekit | variables, "--app", str(APP_FILE), "start"),
        RoomCaller(livekit, "lobby") as caller,
    ):
        await caller.greeted()
        for turn, answer in PLAYS[agent][1].items():
            vendors.being_said = turn
            await caller.speak(SOUND)
            await until(lambda answer=answer: without_holds(caller.captions).endswith(answer))
    assert without_holds(caller.captions) == lines_of(agent) and caller.voices_heard_at
    assert ("by the room lobby" in (tmp_path / "worker.log").read_text()) == (agent == "guide")
