"""Cartesia's speech synthesis, over a WebSocket and over HTTP."""

import asyncio
import base64
import json
from http import HTTPStatus

import numpy as np
from aiohttp import WSMsgType, web
from cartesia.types import GenerationRequestParam, TTSGenerateParams

from tests.loopback.faults import GARBAGE, HALFWAY, UNANSWERED, Fault
from tests.loopback.model_server import BadRequest
from tests.loopback.sdk_types import RequestType
from tests.loopback.server import Server, drop, finish, now, share, sleep_until, streaming

OVER_HTTP, OVER_SOCKET = RequestType(TTSGenerateParams), RequestType(GenerationRequestParam)
SECONDS_PER_CHARACTER = 0.06
CHUNK_S = 0.1
NO_SUCH_VOICE = "The requested voice was not found."
VOICES = {"data": [{"id": "loopback", "name": "Loopback", "language": "en"}], "has_more": False}


def tone(text, sample_rate):
    """A hum that lasts about as long as the text would take to say."""
    times = np.arange(round(len(text) * SECONDS_PER_CHARACTER * sample_rate)) / sample_rate
    return (8000 * np.sin(2 * np.pi * 220 * times)).astype("<i2").tobytes()


class Cartesia(Server):
    """On a socket the unit of work is a context: one reply, however many sentences it comes in."""

    def __init__(self, synthesize=None, first_audio_s=0.12):
        super().__init__()
        self.synthesize = synthesize or tone
        self.first_audio_s = first_audio_s
        self.unknown_voices = set()

    def routes(self):
        return [
            web.get("/tts/websocket", self._websocket),
            web.post("/tts/bytes", self._bytes),
            web.get("/voices", self._voices),
            web.get("/voices/", self._voices),
        ]

    def presented_key(self, request):
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        return request.headers.get("X-API-Key") or request.query.get("api_key") or bearer

    def error_response(self, status, message):
        # Errors are plain text in the API version that the plugin asks for.
        return web.Response(status=status, text=f"{HTTPStatus(status).phrase}: {message}")

    async def speech(self, body):
        text, rate = body["transcript"].strip(), body["output_format"]["sample_rate"]
        return await self.call(self.synthesize, text, rate) if text else b""

    async def _voices(self, request):
        return await self.health(request, VOICES)

    async def _bytes(self, request):
        due = now() + self.first_audio_s
        body = await request.json()
        self.requests.append(body)
        if problem := _problem(body, OVER_HTTP):
            return self.error_response(400, problem)
        if body["voice"]["id"] in self.unknown_voices:
            return self.error_response(404, NO_SUCH_VOICE)
        outage = self.schedule.for_work()
        if outage.status:
            return self.refusal(outage)
        self.lease["characters"] += len(body["transcript"])
        pcm = b"" if outage.fault in UNANSWERED else await self.speech(body)
        malformed = outage.fault is Fault.MALFORMED
        async with streaming(request, "text/html" if malformed else "audio/pcm", outage.fault) as response:
            await sleep_until(due)
            for chunk in [GARBAGE.encode()] if malformed else share(_chunks(pcm, body), outage.fault):
                await response.write(chunk)
        return response

    async def _websocket(self, request):
        outage = self.schedule.for_handshake()
        if outage.status:
            return self.refusal(outage)
        socket = web.WebSocketResponse(timeout=1)
        await socket.prepare(request)
        contexts = {}
        try:
            async for message in socket:
                if message.type is WSMsgType.TEXT:
                    await self._take(json.loads(message.data), contexts, request, socket)
        finally:
            await finish(*(context.task for context in contexts.values()))
        return socket

    async def _take(self, body, contexts, request, socket):
        self.requests.append(body)
        name = body.get("context_id")
        if body.get("cancel"):
            if name in contexts:
                await finish(contexts.pop(name).task)
        elif problem := _problem(body, OVER_SOCKET):
            await socket.send_json(_error(name, 400, problem))
        elif body["voice"]["id"] in self.unknown_voices:
            await socket.send_json(_error(name, 404, NO_SUCH_VOICE))
        elif name in contexts and contexts[name].closed:
            await socket.send_json(_error(name, 400, "The context has closed and takes no more input."))
        else:
            if name not in contexts:
                contexts[name] = _Context(self, request, socket, name)
            contexts[name].add(body)


class _Context:
    def __init__(self, server, request, socket, name):
        self._server, self._request, self._socket, self._name = server, request, socket, name
        self._outage = server.schedule.for_work()
        self._due = now() + server.first_audio_s
        self._inputs = asyncio.Queue()
        self._spoken_s = 0.0
        self.closed = False
        self.task = asyncio.create_task(self._run())

    def add(self, body):
        if not self._outage.status:
            self._server.lease["characters"] += len(body["transcript"])
        self.closed = not body.get("continue")
        self._inputs.put_nowait(body)

    async def _run(self):
        outage = self._outage
        if outage.status:
            await self._socket.send_json(_error(self._name, outage.status, self._server.reason(outage)))
        elif outage.fault is Fault.MALFORMED:
            await self._socket.send_str(GARBAGE)
        elif outage.fault in HALFWAY:
            await self._speak(await self._inputs.get())
            if outage.fault is Fault.DROP:
                await drop(self._request)
        elif outage.fault is not Fault.HANG:
            while not (self.closed and self._inputs.empty()):
                await self._speak(await self._inputs.get())
            await self._send("done", done=True)

    async def _speak(self, body):
        pcm = await self._server.speech(body)
        await sleep_until(self._due)
        seconds = len(pcm) / 2 / body["output_format"]["sample_rate"]
        words = body["transcript"].split()
        if words and body.get("add_timestamps"):
            edges = np.linspace(self._spoken_s, self._spoken_s + seconds, len(words) + 1).round(3).tolist()
            timings = {"words": words, "start": edges[:-1], "end": edges[1:]}
            kept = {key: share(values, self._outage.fault) for key, values in timings.items()}
            await self._send("timestamps", word_timestamps=kept)
        for chunk in share(_chunks(pcm, body), self._outage.fault):
            await self._send("chunk", data=base64.b64encode(chunk).decode(), step_time=1.0)
        self._spoken_s += seconds

    async def _send(self, kind, **fields):
        message = {"type": kind, "done": False, "status_code": 206, "context_id": self._name}
        await self._socket.send_json(message | fields)


def _problem(body, request_type):
    try:
        request_type.check(body)
    except BadRequest as error:
        return str(error)
    audio = body["output_format"]
    if (audio.get("container"), audio.get("encoding")) != ("raw", "pcm_s16le") or "sample_rate" not in audio:
        return "The loopback server makes only raw pcm_s16le at a given sample_rate."
    if not 0.6 <= body.get("generation_config", {}).get("speed", 1) <= 1.5:
        return "generation_config.speed must be from 0.6 to 1.5."
    return None


def _error(context_id, status, message):
    error = f"{HTTPStatus(status).phrase}: {message}"
    return {"type": "error", "done": True, "error": error, "status_code": status, "context_id": context_id}


def _chunks(pcm, body):
    size = 2 * round(CHUNK_S * body["output_format"]["sample_rate"])
    return [pcm[start : start + size] for start in range(0, len(pcm), size)]
