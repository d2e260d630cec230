"""LiveKit's Deepgram plugin against its loopback server."""

import asyncio

import pytest
from aiohttp import WSServerHandshakeError
from deepgram.listen.v1.types import ListenV1Metadata, ListenV1Results, ListenV1SpeechStarted
from livekit import rtc
from livekit.agents import APIConnectOptions, APIStatusError
from livekit.agents.stt import SpeechEventType
from livekit.plugins import deepgram

from tests.loopback import Deepgram, Fault, in_order, tone

RATE = 16_000
SPEECH = tone("x" * 10, RATE)
QUIET = bytes(RATE)
LINE = "A table for two."


def listen(server, http, pcm):
    plugin = deepgram.STT(api_key=server.api_key, base_url=f"{server.url}/v1/listen", http_session=http)
    stream = plugin.stream(conn_options=APIConnectOptions(max_retry=0))
    stream.push_frame(rtc.AudioFrame(pcm, RATE, 1, len(pcm) // 2))
    return stream


async def finals(stream, count=1):
    """Stops at `count`, because the plugin sleeps out its five-second keep-alive before it ends."""
    stream.end_input()
    heard = []
    async with stream, asyncio.timeout(30):
        while len(heard) < count:
            event = await anext(stream)
            if event.type is SpeechEventType.FINAL_TRANSCRIPT:
                heard.append(event.alternatives[0])
    return heard


async def test_utterances_are_found_timed_and_billed(http):
    pcm = QUIET + SPEECH + QUIET + SPEECH + QUIET + SPEECH
    async with Deepgram(in_order([LINE, "", "At seven."])) as server:
        first, last = await finals(listen(server, http, pcm), count=2)
    assert (first.text, last.text) == (LINE, "At seven.")
    assert first.end_time - first.start_time == pytest.approx(0.6)
    assert last.start_time - first.start_time == pytest.approx(2.2)
    assert server.lease["audio_seconds"] == pytest.approx(len(pcm) / 2 / RATE)
    assert server.requests[0]["model"] == "nova-3"


async def test_a_short_pause_stays_inside_the_utterance(http):
    word = SPEECH[:6400]

    async def transcribe(pcm, sample_rate):
        return f"{pcm.count(word)} at {sample_rate}"

    async with Deepgram(transcribe, quiet_s=0.8) as server:
        heard = await finals(listen(server, http, word + QUIET + word + QUIET * 2))
    assert [final.text for final in heard] == ["2 at 16000"]


def connect(server, http, **query):
    usual = {"model": "nova-3", "encoding": "linear16", "sample_rate": RATE, "interim_results": "true"}
    headers = {"Authorization": f"Token {server.api_key}"}
    return http.ws_connect(f"{server.url}/v1/listen", params=usual | query, headers=headers)


async def test_raw_messages_come_in_order_and_fit_the_sdk(http):
    async with Deepgram(in_order([LINE])) as server, connect(server, http, vad_events="true") as socket:
        await socket.send_bytes(SPEECH * 2)
        for kind in ("KeepAlive", "Finalize", "CloseStream"):
            await socket.send_json({"type": kind})
        messages = [message.json() async for message in socket]
    kinds = [ListenV1SpeechStarted, ListenV1Results, ListenV1Results, ListenV1Metadata]
    _, interim, final, _ = (kind.model_validate(message) for kind, message in zip(kinds, messages, strict=True))
    assert not interim.is_final and final.from_finalize and socket.close_code == 1000


async def test_interims_come_each_second_and_finals_split_speech_and_cover_silence(http):
    line = "One two three four five six seven eight nine. Ten eleven."
    async with Deepgram(in_order([line])) as server, connect(server, http) as socket:
        for pcm in (SPEECH * 7, QUIET * 7):
            await socket.send_bytes(pcm)
        await socket.send_json({"type": "CloseStream"})
        *results, _ = [message.json() async for message in socket]
    interims = [result for result in results if not result["is_final"]]
    assert [result["start"] + result["duration"] for result in interims] == pytest.approx([1, 2, 4], abs=0.02)
    ends = [result for result in results if result["is_final"]]
    assert [(end["channel"]["alternatives"][0]["transcript"], end["speech_final"]) for end in ends] == [
        ("One two three four five six", False),
        ("seven eight nine.", False),
        ("Ten eleven.", True),
        ("", False),
    ]
    edges = [0, *(end["start"] + end["duration"] for end in ends)]
    assert edges == pytest.approx([*(end["start"] for end in ends), 7.7], abs=0.02)


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ({"keyterm": ["Spaghetti alle vongole"] * 60}, "Keyterm limit exceeded"),
        ({"keyterm": "Burrata", "model": "nova-2"}, "only for Nova-3"),
        ({"keyterms": "Burrata"}, "Unknown query parameter"),
        ({"punctuate": "yes"}, "Invalid value"),
    ],
)
async def test_a_request_that_deepgram_would_refuse_is_refused(http, query, reason):
    async with Deepgram(in_order([])) as server:
        with pytest.raises(WSServerHandshakeError) as caught:
            await connect(server, http, **query)
    assert caught.value.status == 400 and reason in caught.value.headers["dg-error"]


async def next_text(stream, kind):
    async with asyncio.timeout(30):
        while (event := await anext(stream)).type is not kind:
            pass
    return event.alternatives[0].text


async def test_interim_results_grow_while_the_voice_lasts(http):
    async with (
        Deepgram(in_order([LINE, "At seven."]), words_per_s=6) as server,
        listen(server, http, SPEECH) as stream,
    ):
        grown = [await next_text(stream, SpeechEventType.INTERIM_TRANSCRIPT) for _ in range(3)]
        assert grown == ["A", "A table", "A table for"]
        rest = QUIET + SPEECH + QUIET
        stream.push_frame(rtc.AudioFrame(rest, RATE, 1, len(rest) // 2))
        assert [await next_text(stream, SpeechEventType.FINAL_TRANSCRIPT) for _ in range(2)] == [LINE, "At seven."]


@pytest.mark.parametrize("pcm", [SPEECH, SPEECH + QUIET], ids=["in speech", "after speech"])
async def test_finalize_answers_at_once_and_the_stream_goes_on(http, pcm):
    async with (
        Deepgram(in_order([LINE, "At seven."]), final_delay_s=3600, quiet_s=0.25) as server,
        listen(server, http, pcm) as stream,
    ):
        stream.flush()
        assert await next_text(stream, SpeechEventType.FINAL_TRANSCRIPT) == LINE
        stream.push_frame(rtc.AudioFrame(pcm, RATE, 1, len(pcm) // 2))
        stream.flush()
        assert await next_text(stream, SpeechEventType.FINAL_TRANSCRIPT) == "At seven."


@pytest.mark.parametrize("fault", [Fault.HANG, Fault.STALL, Fault.MALFORMED])
async def test_a_quiet_fault_loses_one_utterance_with_no_error(http, fault):
    async with Deepgram(lambda pcm, rate: LINE) as server:
        server.fail(fault)
        [heard] = await finals(listen(server, http, (SPEECH + QUIET) * 2))
    assert heard.start_time >= 1.1


@pytest.mark.parametrize(
    ("fault", "codes"),
    [
        (Fault.DROP, [1006]),
        (Fault.UNAUTHORIZED, [1011, 401]),
        (Fault.RATE_LIMITED, [1011, 429]),
        (Fault.SERVER_ERROR, [1011, 500]),
    ],
)
async def test_a_loud_fault_closes_the_socket(http, fault, codes):
    async with Deepgram(lambda pcm, rate: LINE) as server:
        server.fail(fault, after=1)
        for code in codes:
            with pytest.raises(APIStatusError) as caught:
                async with listen(server, http, (SPEECH + QUIET) * 2) as stream:
                    _ = [event async for event in stream]
            assert caught.value.status_code == code
        assert await finals(listen(server, http, SPEECH))


async def test_a_lasting_fault_refuses_every_handshake(http):
    async with Deepgram(in_order([])) as server:
        server.fail(Fault.UNAUTHORIZED, times=None)
        for _ in range(2):
            with pytest.raises(APIStatusError, match="401"):
                await finals(listen(server, http, SPEECH))
        assert not server.lease
