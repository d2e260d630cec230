import asyncio

import numpy as np
import pytest
import soundfile

from hostline import App, SessionConfig, SessionManager, load_app, tool
from hostline.sessions.session import OUT_OF_TIME
from hostline.support.errors import InvalidRequest, SessionBusy
from hostline.voice.floor import CUTTING_IN
from hostline.voice.recording import RECORDING_NOTICE
from tests.serving import PATIENCE_S, until
from tests.support import EVERY_DETAIL, booked, speech, transcribe

pytestmark = [pytest.mark.long, pytest.mark.virtual_time]


class Softphone:
    """A transport as a user would write one."""

    sample_rate = 8000

    def __init__(self):
        self.microphone, self.heard, self.calls = asyncio.Queue(), bytearray(), []

    async def connect(self):
        self.calls.append("connect")

    async def disconnect(self):
        self.calls.append("disconnect")

    async def audio_in(self):
        while pcm := await self.microphone.get():
            yield pcm

    async def audio_out(self, pcm):
        self.heard += pcm

    def hang_up(self):
        self.microphone.put_nowait(None)


async def next_event(session, event_type, after=0):
    async with asyncio.timeout(PATIENCE_S):
        return await anext(event async for event in session.events(after) if event.type == event_type)


async def all_events(session):
    async with asyncio.timeout(PATIENCE_S):
        return [event async for event in session.events()]


async def test_a_recorded_call_through_send_audio_and_receive_audio(manager):
    said = speech("I'd like to book a table for four people.")
    session = await manager.create(SessionConfig(record=True))

    async def listen():
        return b"".join([pcm async for pcm in session.receive_audio()])

    listening = asyncio.create_task(listen())
    await session.send_audio(bytes(640))
    await session.wait_until_quiet()
    with pytest.raises(InvalidRequest):
        await session.send_audio(b"odd")
    await session.send_audio(said)
    await next_event(session, "turn_completed")
    await session.stop()

    assert "recorded" in transcribe((await listening)[: 2 * 16_000 * 5])
    assert session.transcript[0].text == RECORDING_NOTICE and session.record.recorded
    assert session.record.state["reservation"]["party_size"] == 4
    assert all(value > 0 for name, value in session.metrics if name.endswith("_ms"))
    types = [event.type for event in await all_events(session)]
    turn = iter(types)
    in_order = ["session_started", "agent_speech_start", "agent_speech_end", "user_speech_start", "user_speech_end"]
    in_order += ["user_transcript", "tool_started", "tool_call", "handoff", "agent_transcript", "turn_completed"]
    assert all(expected in turn for expected in [*in_order, "session_ended"]), types
    assert "agent_thinking" in types

    path = manager.runtime.recording_path(session.id)
    samples, rate = soundfile.read(path, dtype="int16")
    caller, agent = (transcribe(np.ascontiguousarray(side).tobytes(), rate) for side in samples.T)
    assert "people" in caller and "recorded" not in caller and "recorded" in agent
    await manager.delete(session.id)
    assert not path.exists()


async def test_an_interruption_keeps_only_what_was_played(manager, session):
    objection = speech("No, wait, make it six people.", 8000)
    phone = Softphone()
    await session.start(phone)
    joined = session.last_event_id
    typing = asyncio.create_task(session.send_text(EVERY_DETAIL))
    called = await next_event(session, "tool_call", joined)
    await next_event(session, "agent_speech_start", called.id)
    already = len(phone.heard)
    await until(lambda: len(phone.heard) > already + 16_000)
    phone.microphone.put_nowait(objection)
    cut = await next_event(session, "interruption", called.id)
    await typing
    whole = session.transcript[1].tool_calls[-1].result  # A turn's last call speaks for all of them.
    turn = next(turn for turn in reversed(session.transcript) if turn.interrupted)
    assert turn.text == cut.data.played and turn.text.split()[0] in whole and not turn.text.endswith("?")
    assert session.metrics.interruption_count >= 1 and not booked(manager)
    assert not session.record.recorded and not manager.runtime.recording_path(session.id).exists()
    with pytest.raises(SessionBusy):
        await session.start(Softphone())


@pytest.mark.parametrize("moment", ["before the greeting", "mid-speech", "mid-tool"])
async def test_a_hang_up_ends_the_session_exactly_once(open_manager, monkeypatch, moment):
    monkeypatch.setattr("hostline.sessions.live_call.TOOL_GRACE_S", 0.5)

    @tool(examples=["check my balance"])
    async def check_balance() -> str:
        await asyncio.Event().wait()

    manager = await open_manager(App(tools=[check_balance]))
    session, phone = await manager.create(), Softphone()
    if moment == "before the greeting":
        phone.hang_up()
    await session.start(phone)
    if moment == "mid-speech":
        await until(lambda: phone.heard)
    elif moment == "mid-tool":
        phone.microphone.put_nowait(speech("Please check my balance.", 8000))
        await next_event(session, "tool_started")
    phone.hang_up()
    types = [event.type for event in await all_events(session)]
    await session.stop()
    assert types.count("session_ended") == 1 and types[-1] == "session_ended"
    assert types.count("agent_speech_start") == types.count("agent_speech_end")
    assert types.count("tool_started") == types.count("tool_call")
    assert (await manager.list()).items[0].end_reason == "caller_hung_up"
    assert phone.calls == ["connect", "disconnect"] and not manager.awake()


async def test_a_transport_that_breaks_ends_the_call(manager):
    class Broken(Softphone):
        async def audio_out(self, pcm):
            raise OSError

    session = await manager.create()
    await session.start(Broken())
    assert (await all_events(session))[-1].data.reason == "transport_error"


@pytest.mark.virtual_time(False)
@pytest.mark.parametrize(("own_s", "usual_s"), [(2, 600), (None, 2)])
async def test_the_time_limit_is_spoken_before_the_line_drops(monkeypatch, own_s, usual_s):
    monkeypatch.setenv("HOSTLINE_MAX_SESSION_DURATION_S", str(usual_s))
    async with SessionManager(load_app(), tidy_store=False) as manager:  # As a worker's call has it.
        session, phone = await manager.create(SessionConfig(max_session_duration_s=own_s)), Softphone()
        await session.start(phone)
        assert (await all_events(session))[-1].data.reason == "max_session_duration"
    assert session.transcript[-1].text == OUT_OF_TIME
    assert "time limit" in transcribe(bytes(phone.heard), 8000)


async def test_a_caller_who_talks_too_long_is_answered_from_what_was_said(manager):
    rambling = speech("I'd like to book a table for four people " + "and it is for a really lovely evening " * 2)
    session = await manager.create(SessionConfig(max_turn_duration_s=4))
    await session.send_audio(bytes(640))
    await session.wait_until_quiet()
    await session.send_audio(rambling)
    turn = await next_event(session, "turn_completed")
    assert CUTTING_IN in [turn.text for turn in session.transcript]
    assert "table" in turn.data.text and turn.data.tool_calls
