"""LiveKit's AssemblyAI plugin against its loopback server."""

import asyncio

import pytest
from livekit import rtc
from livekit.agents import APIConnectOptions, APIStatusError
from livekit.agents.stt import SpeechEventType
from livekit.plugins import assemblyai

from tests.loopback import AssemblyAI, Fault, in_order, tone

RATE = 16_000
SPEECH = tone("x" * 10, RATE)
QUIET = bytes(RATE)
LINE = "A table for two."


def listen(server, http, pcm, key=None):
    plugin = assemblyai.STT(api_key=key or server.api_key, base_url=server.url, http_session=http)
    stream = plugin.stream(conn_options=APIConnectOptions(max_retry=0))
    stream.push_frame(rtc.AudioFrame(pcm, RATE, 1, len(pcm) // 2))
    return stream


async def heard(stream, count=1, kind=SpeechEventType.FINAL_TRANSCRIPT):
    found = []
    async with asyncio.timeout(30):
        while len(found) < count:
            if (event := await anext(stream)).type is kind:
                found.append(event.alternatives[0])
    return found


async def test_utterances_are_found_timed_and_billed(http):
    pcm = QUIET + SPEECH + QUIET + SPEECH
    async with AssemblyAI(in_order([LINE, "At seven."])) as server, listen(server, http, pcm) as stream:
        stream.end_input()
        first, last = await heard(stream, 2)
    assert (first.text, last.text) == (LINE, "At seven.")
    assert first.end_time - first.start_time == pytest.approx(0.6)
    assert last.start_time - first.start_time == pytest.approx(1.1)
    assert server.lease["audio_seconds"] == pytest.approx(len(pcm) / 2 / RATE)


async def test_turns_grow_until_the_endpoint_is_forced(http):
    async with AssemblyAI(in_order([LINE]), words_per_s=6) as server, listen(server, http, SPEECH) as stream:
        grown = await heard(stream, 3, SpeechEventType.INTERIM_TRANSCRIPT)
        assert [interim.text for interim in grown] == ["A", "A table", "A table for"]
        stream.update_options(agent_context="For how many?")
        stream.force_endpoint()
        assert [final.text for final in await heard(stream)] == [LINE]


async def test_flushing_less_than_a_chunk_ends_the_session(http):
    async with AssemblyAI(in_order([LINE])) as server, listen(server, http, SPEECH + bytes(320)) as stream:
        stream.flush()
        with pytest.raises(APIStatusError) as caught:
            await heard(stream)
    assert caught.value.status_code == 3007


async def test_a_wrong_key_closes_the_socket(http):
    async with AssemblyAI(in_order([LINE])) as server, listen(server, http, SPEECH, key="wrong") as stream:
        with pytest.raises(APIStatusError) as caught:
            await heard(stream)
    assert caught.value.status_code == 1008 and not server.lease


@pytest.mark.parametrize("fault", [Fault.HANG, Fault.STALL, Fault.MALFORMED])
async def test_a_quiet_fault_loses_one_utterance_with_no_error(http, fault):
    async with AssemblyAI(lambda pcm, rate: LINE) as server:
        server.fail(fault)
        async with listen(server, http, (SPEECH + QUIET) * 2) as stream:
            [final] = await heard(stream)
    assert final.start_time >= 1.1


@pytest.mark.parametrize(
    ("fault", "spared", "code"),
    [
        (Fault.DROP, 1, 1006),
        (Fault.UNAUTHORIZED, 1, 1008),
        (Fault.RATE_LIMITED, 0, 1008),
        (Fault.SERVER_ERROR, 1, 3005),
    ],
)
async def test_a_loud_fault_closes_the_socket(http, fault, spared, code):
    async with AssemblyAI(lambda pcm, rate: LINE) as server:
        server.fail(fault, after=spared)
        with pytest.raises(APIStatusError) as caught:
            async with listen(server, http, (SPEECH + QUIET) * 2) as stream:
                await heard(stream, 2)
        assert caught.value.status_code == code
        async with listen(server, http, SPEECH + QUIET) as stream:
            assert [final.text for final in await heard(stream)] == [LINE]
