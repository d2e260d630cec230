"""LiveKit's Cartesia plugin against its loopback server."""

from contextlib import asynccontextmanager

import pytest
from livekit.agents import APIConnectionError, APIConnectOptions, APIError, APIStatusError, APITimeoutError
from livekit.plugins import cartesia

from hostline.providers.cartesia_voice import CartesiaTTS
from tests.loopback import Cartesia, Fault, tone

LINE = "We have a table at seven."
OPTIONS = APIConnectOptions(max_retry=0)


@asynccontextmanager
async def connected(http):
    async with (
        Cartesia(first_audio_s=0) as server,
        cartesia.TTS(api_key=server.api_key, base_url=server.url, http_session=http) as voice,
    ):
        yield server, voice


async def say(voice, text=LINE, patience=10):
    async with voice.stream(conn_options=APIConnectOptions(max_retry=0, timeout=patience)) as stream:
        stream.push_text(text)
        stream.end_input()
        return [audio.frame async for audio in stream]


def pcm(frames):
    return b"".join(frame.data.tobytes() for frame in frames)


async def test_sentences_continue_one_context(http):
    second = "Shall I book it for you?"
    async with connected(http) as (server, voice):
        frames = await say(voice, f"{LINE} {second}")
    assert pcm(frames).startswith(tone(LINE, 24_000) + tone(second, 24_000))
    words = [word for frame in frames for word in frame.userdata.get("lk.timed_transcripts", [])]
    assert "".join(words).split() == f"{LINE} {second}".split()
    assert [body["continue"] for body in server.requests] == [True, True, False]
    assert server.lease["characters"] == sum(len(body["transcript"]) for body in server.requests)


async def test_bytes_endpoint(http):
    async with connected(http) as (server, voice):
        frame = await voice.synthesize(LINE, conn_options=OPTIONS).collect()
        assert pcm([frame]).startswith(tone(LINE, 24_000))
        assert server.lease["characters"] == len(LINE)
        for fault, error in [(Fault.DROP, APIConnectionError), (Fault.RATE_LIMITED, APIStatusError)]:
            server.fail(fault)
            with pytest.raises(error):
                await voice.synthesize(LINE, conn_options=OPTIONS).collect()


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (Fault.HANG, APITimeoutError),
        (Fault.STALL, APITimeoutError),
        (Fault.DROP, APIStatusError),
        (Fault.MALFORMED, APIConnectionError),
        (Fault.UNAUTHORIZED, APIStatusError),
        (Fault.RATE_LIMITED, APIStatusError),
        (Fault.SERVER_ERROR, APIStatusError),
    ],
)
async def test_a_fault_reaches_the_plugin_once(http, fault, error):
    async with connected(http) as (server, voice):
        server.fail(fault)
        with pytest.raises(error):
            await say(voice, patience=0.5 if error is APITimeoutError else 10)
        assert await say(voice)


async def test_only_our_plugin_keeps_the_status_of_an_error_on_an_open_socket(http):
    async with connected(http) as (server, stock):
        async with CartesiaTTS(api_key=server.api_key, base_url=server.url, http_session=http) as ours:
            for voice, error, says in [(stock, APIError, "no audio frames"), (ours, APIStatusError, "429")]:
                await say(voice)
                server.fail(Fault.RATE_LIMITED)
                with pytest.raises(error, match=says):
                    await say(voice)
                assert await say(voice)
        assert not http.closed


async def test_a_cancelled_context_is_silent_but_billed(http):
    audio = {"container": "raw", "encoding": "pcm_s16le", "sample_rate": 8000}
    body = {"model_id": "sonic-3", "voice": {"mode": "id", "id": "v"}, "output_format": audio}
    async with Cartesia(first_audio_s=60) as server:
        headers = {"X-API-Key": server.api_key}
        async with http.ws_connect(f"{server.url}/tts/websocket", headers=headers) as socket:
            await socket.send_json(body | {"context_id": "a", "transcript": LINE})
            await socket.send_json({"context_id": "a", "cancel": True})
            await socket.send_json(body | {"context_id": "b"})
            reply = await socket.receive_json()
            await socket.send_json(body | {"context_id": "c", "transcript": LINE, "pitch": 2})
            assert "pitch" in (await socket.receive_json())["error"]
    assert (reply["type"], reply["context_id"], reply["status_code"]) == ("error", "b", 400)
    assert server.lease["characters"] == len(LINE)
