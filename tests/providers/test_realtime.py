"""Restaurant calls through LiveKit's real OpenAI Realtime plugin."""

import asyncio
import json
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from livekit.plugins.openai.realtime import RealtimeModel

from hostline import App, HostlineError, SessionManager, Settings, load_app
from hostline.conversation import stock_lines
from hostline.conversation.redaction import CARD_MARK
from tests.good_model import WHOLE_BOOKING, YES, good_model, steer
from tests.loopback import Cartesia, Deepgram, Fault, OpenAIRealtime, Say, tone
from tests.spoken import Phone, eventually
from tests.support import EVERY_DETAIL, booked, speech, transcribe
from tests.vendors import REQUEST, ROW, Guest, Vendors

pytestmark = [pytest.mark.long, pytest.mark.virtual_time]
PARKING = "Is there parking?"
OWN_PITCH_HZ = 660


def own_voice(text, rate):
    """A hum that is three times as high as the TTS's."""
    return tone(text * 3, rate // 3)[: len(tone(text, rate))]


def seconds_at(pitch_hz, pcm, rate=16_000):
    size = rate // 10
    windows = np.frombuffer(pcm, np.int16)[: len(pcm) // 2 // size * size].reshape(-1, size)
    return np.sum(np.abs(np.fft.rfft(windows)).argmax(axis=1) * 10 == pitch_hz) / 10


@pytest.fixture
async def vendors():
    vendors = Vendors()
    async with AsyncExitStack() as stack:
        vendors.stt = await stack.enter_async_context(Deepgram(lambda *_: vendors.being_said))
        realtime = OpenAIRealtime(good_model(), lambda *_: vendors.being_said, own_voice)
        vendors.llm = await stack.enter_async_context(realtime)
        vendors.tts = await stack.enter_async_context(Cartesia())
        yield vendors
    assert realtime.errors == []


@pytest.fixture
def manager_with(vendors, open_manager):
    async def manager_with(app=None, **settings):
        usual = {"stt": "deepgram", "llm": "openai-realtime", "tts": "cartesia", "thinking_sound": "off"}
        return await open_manager(app, **vendors.settings | usual | settings)

    return manager_with


@pytest.fixture
def ring(manager_with, vendors):
    async def ring(app=None, **settings):
        manager = await manager_with(app, **settings)
        session = await manager.create()
        return manager, session, await Guest(vendors).join(session)

    return ring


def said(session):
    return [turn.text for turn in session.transcript if turn.role == "agent"]


def errors(events):
    return [event.data.message for event in events if event.type == "error"]


async def test_it_hears_a_whole_booking_and_answers_a_question_in_its_own_voice(ring, vendors):
    model = vendors.llm
    # All that the model knows of each turn is what Whisper makes of the audio that reached it.
    model.hear = partial(asyncio.to_thread, transcribe)
    model.voice = partial(asyncio.to_thread, speech)
    manager, session, guest = await ring()
    await guest.tell(REQUEST)
    guest.heard.clear()
    await guest.tell(PARKING)
    assert "parking" in (await asyncio.to_thread(transcribe, bytes(guest.heard))).lower()
    assert "parking" not in str(vendors.tts.requests).lower()
    await guest.book()
    await session.stop()

    [row] = booked(manager)
    assert row | ROW == row and row["name"] == "David Chen"
    assert len(model.audio_turns) == 5 and session.metrics.error_count == 0
    [connection] = model.connections
    assert connection.session["model"] == "gpt-realtime-2.1"
    assert connection.session["audio"]["input"]["turn_detection"] is None
    assert {"book_table", "reply"} <= model.asked[-1].tools.keys()
    read_back = next(line for line in said(session) if "David Chen" in line and line.endswith("?"))
    assert read_back in [message.text for message in model.asked[-1].messages]
    [used] = [line for line in session.record.cost.usage if line.stage == "llm"]
    assert (used.input_tokens, used.cost) == (model.lease["input_tokens"], None)
    await eventually(lambda: not connection.is_open)


@pytest.mark.parametrize("modalities", [["text", "audio"], ["text"]])
async def test_one_from_a_factory_speaks_as_it_streams_or_leaves_that_to_the_voice(ring, vendors, modalities):
    answer = "We are on the corner of Fifth Street and we would love to see you there some time soon"
    vendors.llm.decide, vendors.llm.times_real_time = lambda _: Say(answer), 1.5
    factory = partial(RealtimeModel, api_key=vendors.llm.api_key, base_url=vendors.llm.url, modalities=modalities)
    _, session, guest = await ring(replace(load_app(), llm={"live": factory}), llm="live:other", expressive=True)
    guest.heard.clear()
    await guest.tell("Where are you?")

    assert said(session)[-1] == answer and guest.waits_s[-1] < 2
    length_s = len(tone(answer, 16_000)) / 32_000
    assert seconds_at(OWN_PITCH_HZ, guest.heard) == pytest.approx(length_s * ("audio" in modalities), abs=0.3)
    assert vendors.llm.connections[0].session["model"] == "other"
    assert "JSON" not in vendors.llm.asked[0].messages[0].text


async def test_a_yes_before_the_read_back_commits_nothing(ring, vendors):
    vendors.llm.decide = lambda _: [*WHOLE_BOOKING, YES]
    manager, session, guest = await ring()
    await guest.tell("A table for four on Friday at seven thirty and yes just book it.")
    assert (booked(manager), session.record.awaiting) == ([], "confirmation")

    vendors.llm.decide = lambda _: [Say("Lovely."), YES]
    await guest.tell("Yes that is right.")
    assert len(booked(manager)) == 1


@pytest.mark.parametrize("retelling", ["none", "paraphrase", "its start", "word for word"])
async def test_only_the_whole_read_back_in_hostlines_own_voice_can_be_agreed_to(manager_with, vendors, retelling):
    manager = await manager_with()
    phone = await Phone().reach(manager, EVERY_DETAIL)

    async def answer(text, *parts):
        vendors.being_said, vendors.llm.decide = text, lambda _: list(parts)
        await phone.say(text)
        await phone.answered()

    await asyncio.sleep(0.5)
    if retelling != "none":
        results = (item.get("output") for item in reversed(phone.session.snapshot.history["items"]))
        whole = json.loads(next(filter(None, results)))["said"]
        words = {"paraphrase": "Four of you on Friday, is that right?", "its start": f"{whole[:20]}?"}
        # Text-only, so that its start is refused for what it says and not for whose voice it is in.
        if retelling == "its start":
            vendors.llm.connections[0].session["output_modalities"] = ["text"]
        await answer("Sorry hold on what was that?", Say(words.get(retelling, whole)))
        assert phone.said("agent")[-1] == words.get(retelling, whole)
    await answer("Yes that is right.", YES)
    assert any(turn.interrupted for turn in phone.session.transcript)
    assert (booked(manager), phone.session.record.awaiting) == ([], "confirmation")

    await answer("Yes that is right.", YES)
    assert len(booked(manager)) == 1


async def test_a_caller_can_cut_in_on_its_own_voice(manager_with, vendors):
    answer = "We have a long story to tell. " * 8
    vendors.llm.decide, vendors.llm.times_real_time = lambda _: Say(answer), 1.2
    phone = await Phone().reach(await manager_with(), "Tell me about the place")
    await asyncio.sleep(2)
    vendors.being_said, vendors.llm.decide = REQUEST, good_model()
    await phone.say(REQUEST)
    await phone.answered()

    [cut] = [turn.text for turn in phone.session.transcript if turn.interrupted]
    assert answer.startswith(cut) and 15 < len(cut) < 60
    assert (phone.session.record.awaiting, phone.session.metrics.error_count) == ("name", 0)
    assert cut in [message.text for message in vendors.llm.asked[-1].messages]


@pytest.mark.parametrize("fault", [Fault.HANG, Fault.DROP, Fault.UNAUTHORIZED, Fault.MALFORMED])
async def test_when_it_fails_the_next_model_finishes_the_booking(ring, vendors, fault):
    manager, session, guest = await ring(llm="openai-realtime,offline")
    await guest.tell(REQUEST)
    vendors.llm.fail(fault, times=None)
    await guest.book()
    await session.stop()
    [row] = booked(manager)
    assert row | ROW == row
    [error] = errors([event async for event in session.events()])
    assert "openai-realtime failed" in error


async def test_alone_in_the_list_it_reconnects_and_hears_the_turn_again(ring, vendors):
    vendors.llm.decide = lambda _: Say("We are on the corner of Fifth Street.")
    _, session, guest = await ring()
    vendors.llm.fail(Fault.DROP)
    await guest.tell("Where are you?")
    assert said(session)[-1].endswith(f"{stock_lines.STARTING_OVER} We are on the corner of Fifth Street.")
    first, second = vendors.llm.audio_turns
    assert len(first) == pytest.approx(len(second), rel=0.05)


async def test_a_turn_with_a_card_in_it_goes_as_redacted_text(ring, vendors):
    vendors.llm.decide = lambda _: steer("unclear")
    _, _, guest = await ring()
    await guest.tell("My card number is 4111 1111 1111 1111.")
    assert vendors.llm.audio_turns == []
    assert CARD_MARK in vendors.llm.asked[0].messages[-1].text and "4111" not in str(vendors.llm.asked)


async def test_it_answers_a_typed_session(manager_with):
    manager = await manager_with()
    session = await manager.create()
    await session.start()
    assert "parking" in (await session.send_text(PARKING)).reply.lower()
    await session.send_text(EVERY_DETAIL)
    await session.send_text("Yes")
    assert len(booked(manager)) == 1


@pytest.mark.parametrize(
    ("capability", "value", "reason"),
    [
        ("can_disable_turn_detection", False, "taking the turns itself"),
        ("auto_tool_reply_generation", True, "talk over a read-back"),
        ("mutable_chat_context", False, "cannot all be changed"),
    ],
)
async def test_one_that_cannot_be_kept_to_the_rules_is_refused_at_start_up(capability, value, reason):
    def factory():
        model = RealtimeModel(api_key="none", base_url="http://127.0.0.1:8620")
        setattr(model.capabilities, capability, value)
        return model

    with pytest.raises(HostlineError, match=reason):
        SessionManager(App(llm={"live": factory}), Settings.load())
