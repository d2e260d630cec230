"""OpenAI's chat completions, embeddings and speech, and DeepSeek's variant of them."""

import base64
import io
import json
import re
import secrets
import time
import zlib

import numpy as np
import soundfile
from aiohttp import web

from tests.loopback.cartesia_api import tone
from tests.loopback.chat import Call
from tests.loopback.model_server import BadRequest, Event, ModelServer, count_tokens, tokens
from tests.loopback.openai_rules import CHAT, EMBEDDINGS, SPEECH, check_deepseek, check_reasoning_effort, read_request

ERRORS = {
    400: ("invalid_request_error", None),
    401: ("invalid_request_error", "invalid_api_key"),
    404: ("invalid_request_error", "model_not_found"),
    429: ("requests", "rate_limit_exceeded"),
    500: ("server_error", None),
}
MODELS = {"gpt-6-luna": None, "gpt-transcribe": None, "gpt-4.1": "2027-01-14", "gpt-4o-mini-tts": "2027-01-06"}
DIMENSIONS = 1536
SPEECH_RATE = 24_000
STOCK_REASONING = "Let me think."


class OpenAI(ModelServer):
    base_path = "/v1"

    def __init__(self, respond, first_token_s=0.35, tokens_per_s=80, *, deepseek=False):
        super().__init__(respond, first_token_s, tokens_per_s)
        self.deepseek = deepseek
        self.transcript = ""
        """What it takes any clip to say."""

    def routes(self):
        return [
            web.post("/v1/chat/completions", self.complete),
            web.post("/v1/embeddings", self._embed),
            web.post("/v1/audio/speech", self._speak),
            web.post("/v1/audio/transcriptions", self._transcribe),
            web.get("/v1/models", self._models),
        ]

    def presented_key(self, request):
        return request.headers.get("Authorization", "").removeprefix("Bearer ")

    def error_response(self, status, message):
        kind, code = ERRORS[status]
        error = {"message": message, "type": kind, "param": None, "code": code}
        return web.json_response({"error": error}, status=status)

    def read(self, body):
        if self.deepseek:
            check_deepseek(body, thinks=self._thinks(body))
        else:
            CHAT.check(body)
            check_reasoning_effort(body)
        return read_request(body)

    def prompt_usage(self, body):
        prompt = json.dumps([body.get("tools"), *body["messages"]])
        return {"input_tokens": count_tokens(prompt), "cached_tokens": self.cache.read_and_write(prompt)}

    def events(self, body, parts, usage):
        wants_usage = (body.get("stream_options") or {}).get("include_usage")
        envelope = {
            "id": f"chatcmpl-{secrets.token_hex(12)}",
            "object": "chat.completion.chunk",
            "created": int(time.time()),
            "model": body["model"],
        } | ({"usage": None} if wants_usage else {})

        def chunk(delta, finish_reason=None, is_token=False):
            choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}
            return Event(envelope | {"choices": [choice]}, is_token=is_token)

        calls = any(isinstance(part, Call) for part in parts)
        reasoning = "".join(part.reasoning or "" for part in parts)
        if self.deepseek:
            reasoning = (reasoning or STOCK_REASONING) if self._thinks(body) else ""
        deltas = [{"reasoning_content": token} for token in tokens(reasoning)] + list(_deltas(parts, self.split))
        limit = body.get("max_tokens") if self.deepseek else None  # It ignores `max_completion_tokens`.
        ending = "length" if limit and limit < len(deltas) else "tool_calls" if calls else "stop"
        deltas = deltas[:limit]

        yield chunk({"role": "assistant", "content": ""})
        yield from (chunk(delta, is_token=True) for delta in deltas)
        yield chunk({}, ending)
        if wants_usage:
            totals = self._usage(usage, len(deltas), count_tokens(reasoning))
            yield Event(envelope | {"choices": [], "usage": totals})
        yield Event("[DONE]")

    def split(self, part):
        return tokens(part.text)

    def _thinks(self, body):
        return self.deepseek and (body.get("thinking") or {}).get("type") != "disabled"

    def _usage(self, usage, output, reasoning):
        prompt, cached = usage["input_tokens"], usage["cached_tokens"]
        totals = {
            "prompt_tokens": prompt,
            "completion_tokens": output,
            "total_tokens": prompt + output,
            "prompt_tokens_details": {"cached_tokens": cached},
            "completion_tokens_details": {"reasoning_tokens": reasoning},
        }
        if self.deepseek:
            totals |= {"prompt_cache_hit_tokens": cached, "prompt_cache_miss_tokens": prompt - cached}
        return totals

    async def _models(self, request):
        data = [
            {"id": name, "object": "model", "created": 0, "owned_by": "system", "shutdown_date": date}
            for name, date in (self.models or MODELS).items()
        ]
        return await self.health(request, {"object": "list", "data": data})

    async def _transcribe(self, request):
        form = await request.post()
        self.requests.append({name: value for name, value in form.items() if name != "file"})
        try:
            self.check_model(form["model"])
        except BadRequest as error:
            return self.error_response(error.status, str(error))
        self.lease["audio_seconds"] += soundfile.info(io.BytesIO(form["file"].file.read())).duration
        return await self.send_json(request, {"text": self.transcript}, self.schedule.for_work())

    async def _speak(self, request):
        body = await request.json()
        self.requests.append(body)
        try:
            self.check_model(body.get("model"))
            SPEECH.check(body)
        except BadRequest as error:
            return self.error_response(error.status, str(error))
        if not body.get("input") or not 0.25 <= body.get("speed", 1) <= 4:
            return self.error_response(400, "'input' is required, and 'speed' is from 0.25 to 4.")
        outage = self.schedule.for_work()
        if outage.status:
            return self.refusal(outage)
        self.lease["characters"] += len(body["input"])
        samples, mp3 = np.frombuffer(tone(body["input"][:10], SPEECH_RATE), "<i2"), io.BytesIO()
        soundfile.write(mp3, samples, SPEECH_RATE, format="MP3")
        if body.get("stream_format") != "sse":
            return web.Response(body=mp3.getvalue(), content_type="audio/mpeg")
        delta = {"type": "speech.audio.delta", "audio": base64.b64encode(mp3.getvalue()).decode()}
        events = (Event(delta), Event({"type": "speech.audio.done"}))
        return web.Response(body=b"".join(event.encode() for event in events), content_type="text/event-stream")

    async def _embed(self, request):
        body = await request.json()
        self.requests.append(body)
        try:
            EMBEDDINGS.check(body)
        except BadRequest as error:
            return self.error_response(error.status, str(error))
        texts = body["input"] if isinstance(body.get("input"), list) else [body.get("input")]
        if not texts or not all(text and isinstance(text, str) for text in texts):
            return self.error_response(400, "'$.input' is invalid.")
        outage = self.schedule.for_work()
        used = sum(map(count_tokens, texts))
        if not outage.status:
            self.lease.update(input_tokens=used, requests=1)
        data = [
            {"object": "embedding", "index": index, "embedding": _embedding(text, body)}
            for index, text in enumerate(texts)
        ]
        usage = {"prompt_tokens": used, "total_tokens": used}
        answer = {"object": "list", "data": data, "model": body["model"], "usage": usage}
        return await self.send_json(request, answer, outage)


def _deltas(parts, split):
    index = 0
    for part in parts:
        if not isinstance(part, Call):
            yield from ({"content": token} for token in split(part))
            continue
        opening = {"index": index, "id": f"call_{secrets.token_hex(12)}", "type": "function"}
        yield {"tool_calls": [opening | {"function": {"name": part.name, "arguments": ""}}]}
        for token in split(part):
            yield {"tool_calls": [{"index": index, "function": {"arguments": token}}]}
        index += 1


def _embedding(text, body):
    vector = np.zeros(body.get("dimensions") or DIMENSIONS, "<f4")
    for word in re.findall(r"\w+", text.lower()) or [text]:
        vector[zlib.crc32(word.encode()) % len(vector)] += 1
    vector /= np.linalg.norm(vector)
    if body.get("encoding_format") == "base64":
        return base64.b64encode(vector.tobytes()).decode()
    return vector.tolist()
