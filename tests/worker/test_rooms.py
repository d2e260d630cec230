"""Push-to-talk, ambience and company, in a real LiveKit room."""

import asyncio
import shutil

import pytest
from livekit import rtc

from restaurant.venue import SAMPLE_VENUE
from tests.rooms import RoomCaller, livekit_server, needs_livekit, worker
from tests.serving import until
from tests.voice.test_background_sound import tone_level, write_tone

pytestmark = [pytest.mark.slow, needs_livekit]


@pytest.fixture
async def livekit(tmp_path):
    async with livekit_server(tmp_path) as variables:
        yield variables | {"HOSTLINE_SILENCE_S": "0"}


async def turns_of(manager):
    [record] = (await manager.list()).items
    return [turn for turn in record.transcript if turn.role == "user"]


async def test_push_to_talk_obeys_the_caller_alone(livekit, tmp_path, manager):
    async with (
        worker(tmp_path / "worker.log", livekit | {"HOSTLINE_PUSH_TO_TALK": "true"}),
        RoomCaller(livekit, "buttons") as caller,
    ):
        await caller.greeted()
        async with RoomCaller(livekit, "buttons", "meddler") as meddler:
            await meddler.send("START_RECORDING")
            with pytest.raises(rtc.RpcError, match="Only the caller"):
                await meddler.call("start_turn")
            await caller.speak("I'd like to order a pizza.")
            await meddler.send("STOP_RECORDING")

        await caller.call("start_turn")
        await caller.speak("I'd like to leave a message.")
        await caller.call("cancel_turn")

        await caller.call("start_turn")
        await caller.speak("What is your address?")
        await caller.call("end_turn")
        await until(lambda: len(caller.captions) == 2)

        await caller.send("START_RECORDING")
        await caller.speak("Are you a robot?")
        await caller.send("STOP_RECORDING")
        await until(lambda: len(caller.captions) == 3)
    assert "Street" in caller.captions[1] and "automated" in caller.captions[2]
    assert len(await turns_of(manager)) == 2


async def test_two_people_are_heard_and_named_over_the_ambience(livekit, tmp_path, manager):
    venue = shutil.copytree(SAMPLE_VENUE, tmp_path / "venue")
    write_tone(venue / "room.ogg")
    text = (venue / "venue.toml").read_text().partition("\n[voice")[0]
    (venue / "venue.toml").write_text(f'{text}\n[voice]\nambience = "room.ogg"\n')
    async with (
        worker(tmp_path / "worker.log", livekit | {"HOSTLINE_VENUE": str(venue)}),
        RoomCaller(livekit, "party", "first", name="Ana") as ana,
    ):
        await ana.greeted()
        await asyncio.sleep(1.5)
        assert tone_level(bytes(ana.heard[-16_000:])) > 100
        async with RoomCaller(livekit, "party", "second", name="Ben") as ben:
            await until(lambda: ben.heard)
            await ana.say("I'd like to book a table for four people.")
            await ana.room.disconnect()
            answer = await ben.say("Tomorrow at seven thirty.")
    assert "name" in answer and ("first", "true") in ben.captioned
    assert [turn.speaker for turn in await turns_of(manager)] == ["Ana", "Ben"]
