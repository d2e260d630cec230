"""Spoken calls through the real Deepgram, OpenAI and Cartesia plugins. bench/faults.py has the whole matrix."""

import asyncio
import logging

import pytest

from hostline import SessionConfig
from hostline.conversation import stock_lines
from hostline.support.logs import JsonFormatter
from tests.loopback import Fault
from tests.rooms import RoomCaller, livekit_server, needs_livekit, worker
from tests.support import booked, transcribe
from tests.vendors import NO_FALLBACKS, REQUEST, ROW, Guest, loopback_vendors

pytestmark = pytest.mark.long

# So that a slow test machine is not taken for an outage.
UNHURRIED = {"patience_s": 20}


@pytest.fixture(autouse=True)
def every_turn_reaches_the_model(monkeypatch, isolated):
    monkeypatch.setenv("HOSTLINE_SHORTCUTS", "false")


@pytest.fixture
async def vendors():
    async with loopback_vendors() as vendors:
        yield vendors


@pytest.fixture
def ring(open_manager, vendors):
    async def ring(config=None, **settings):
        manager = await open_manager(**vendors.settings | settings)
        await asyncio.to_thread(manager.runtime.warm_up, audio=True)
        session = await manager.create(config)
        return manager, session, await Guest(vendors).join(session)

    return ring


def said(session):
    return " ".join(turn.text for turn in session.transcript if turn.role == "agent")


@pytest.mark.virtual_time
async def test_a_booking_on_the_wire_and_its_usage_equals_the_ledgers(ring, vendors):
    config = SessionConfig(language="en-GB", voice_id="warm-voice", temperature=0.3, max_tokens=200)
    # With shortcuts the model is asked only once, and nothing is read from its cache.
    manager, session, guest = await ring(config, shortcuts=False, **UNHURRIED)
    await guest.book()
    await session.stop()

    [row] = booked(manager)
    assert row | ROW == row
    assert session.metrics.error_count == 0
    cost = session.record.cost
    used = {line.stage: line for line in cost.usage}
    billed = vendors.llm.lease
    assert (used["llm"].input_tokens, used["llm"].cache_read_tokens, used["llm"].output_tokens) == (
        billed["input_tokens"],
        billed["cached_tokens"],
        billed["output_tokens"],
    )
    assert billed["cached_tokens"] > billed["input_tokens"] / 3
    assert used["tts"].characters == vendors.tts.lease["characters"]
    # The plugin sends whole 50 ms packets, so the last of the audio never leaves.
    assert used["stt"].audio_seconds == pytest.approx(vendors.stt.lease["audio_seconds"], abs=0.2)
    assert cost.unpriced == []
    assert cost.total == pytest.approx(sum(line.cost for line in cost.usage))
    assert all(line.cost > 0 for line in cost.usage)

    listening, chat, speaking = (str(server.requests) for server in (vendors.stt, vendors.llm, vendors.tts))
    assert "Juniper Table" in listening
    assert "en-GB" in listening
    assert "warm-voice" in speaking
    assert "'temperature': 0.3" in chat
    assert "'max_completion_tokens': 200" in chat


@pytest.mark.virtual_time
async def test_all_three_vendors_fail_in_mid_call_and_the_booking_is_made_once(ring, vendors, caplog):
    caplog.set_level(logging.INFO)
    manager, session, guest = await ring()
    vendors.llm.fail(Fault.HANG, times=None)
    await guest.tell(REQUEST)
    assert said(session).count(stock_lines.HOLDING) == 1
    assert session.record.awaiting == "name"

    vendors.stt.fail(Fault.HANG, times=None)
    vendors.tts.fail(Fault.UNAUTHORIZED, times=None)
    await guest.book()
    await session.stop()
    [row] = booked(manager)
    assert row | ROW == row
    events = [event async for event in session.events()]
    assert {event.data.source for event in events if event.type == "error"} == {"stt", "llm", "tts"}
    assert "confirmation code" in await asyncio.to_thread(transcribe, bytes(guest.heard[-400_000:]))
    everything = f"{events} {session.record} {[JsonFormatter().format(record) for record in caplog.records]}"
    assert not any(server.api_key in everything for server in (vendors.stt, vendors.llm, vendors.tts))


@pytest.mark.virtual_time
async def test_a_dropped_socket_reconnects_and_the_words_are_not_lost(ring, vendors):
    _, session, guest = await ring(**NO_FALLBACKS | UNHURRIED)
    vendors.stt.fail(Fault.DROP)
    await guest.tell(REQUEST)
    assert (session.record.awaiting, session.metrics.error_count) == ("name", 1)


@pytest.mark.virtual_time
async def test_a_lost_utterance_is_asked_for_again_and_the_draft_is_intact(ring, vendors):
    _, session, guest = await ring(**NO_FALLBACKS)
    await guest.tell(REQUEST)
    vendors.stt.fail(Fault.MALFORMED)
    await guest.tell("My name is David Chen.")
    assert session.transcript[-1].text == stock_lines.MISSED_THAT
    await guest.tell("My name is David Chen.")
    assert (session.record.awaiting, session.record.state["reservation"]["party_size"]) == ("phone", 4)


@pytest.mark.parametrize("stage", ["stt", "llm", "tts"])
@pytest.mark.virtual_time
async def test_with_no_fallback_the_caller_hears_an_apology_before_the_call_ends(ring, vendors, stage):
    manager, session, guest = await ring(**NO_FALLBACKS)
    getattr(vendors, stage).fail(Fault.UNAUTHORIZED, times=None)
    guest.heard.clear()
    await guest.tell(REQUEST)
    *_, last = [event async for event in session.events()]
    assert (last.type, last.data.reason, booked(manager)) == ("session_failed", "provider_error", [])
    if stage == "tts":
        assert "technical trouble" in await asyncio.to_thread(transcribe, bytes(guest.heard))
    else:
        assert "technical trouble" in str(vendors.tts.requests)


@pytest.mark.slow
@needs_livekit
async def test_a_second_room_call_skips_the_provider_that_failed_in_the_first(vendors, tmp_path, manager):
    vendors.llm.fail(Fault.HANG, times=None)
    hosted = {"OPENAI_API_KEY": vendors.llm.api_key, "OPENAI_BASE_URL": vendors.llm.url}
    async with livekit_server(tmp_path) as livekit, worker(tmp_path / "worker.log", livekit | hosted):
        for room in ("first", "second"):
            async with RoomCaller(livekit, room) as caller:
                await caller.greeted()
                await caller.book()
            # Or the same guest would be asked whether they want a second table.
            manager.runtime.services.of(None).cancel(booked(manager)[-1]["code"])
    second, first = (await manager.list()).items
    assert (first.metrics.error_count, second.metrics.error_count, len(booked(manager))) == (1, 0, 2)
