"""OpenAI's Realtime API over a WebSocket, with the client taking the turns. Chat and the model list come with it."""

import asyncio
import base64
import json
import secrets

from aiohttp import WSMsgType, web
from openai.types.realtime import RealtimeClientEvent, RealtimeServerEvent
from pydantic import TypeAdapter

from tests.loopback.cartesia_api import tone
from tests.loopback.chat import Call, Message, Request, ToolCall, ToolResult
from tests.loopback.faults import GARBAGE, HALFWAY, Fault
from tests.loopback.model_server import BadRequest, count_tokens, tokens
from tests.loopback.openai_api import OpenAI
from tests.loopback.server import drop, finish, forever, share

RATE = 24_000
CHUNK_S = 0.1
SHORTEST_COMMIT_S = 0.1
LONGEST_ID = 32
# Both directions are checked against the types that OpenAI's SDK generates from its OpenAPI document.
CLIENT_EVENT, SERVER_EVENT = TypeAdapter(RealtimeClientEvent), TypeAdapter(RealtimeServerEvent)


class OpenAIRealtime(OpenAI):
    """`hear(pcm, rate)` gives the words in a committed turn, and `voice(text, rate)` the audio of the model's own."""

    def __init__(self, respond, hear, voice=tone, times_real_time=4):
        super().__init__(respond)
        self.decide, self.hear, self.voice, self.times_real_time = respond, hear, voice, times_real_time
        self.connections = []
        self.asked = []
        """The `Request` that each response answered."""
        self.audio_turns = []
        self.errors = []

    def routes(self):
        return [*super().routes(), web.get("/v1/realtime", self._connect)]

    async def _connect(self, request):
        if (outage := self.schedule.for_handshake()).status:
            return self.refusal(outage)
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self.connections.append(connection := Connection(self, request, socket))
        try:
            await connection.send("session.created", session=connection.session)
            async for message in socket:
                if message.type is WSMsgType.TEXT:
                    await connection.take(json.loads(message.data))
        finally:
            connection.is_open = False
            await finish(*filter(None, [connection.responding]))
        return socket


class Connection:
    def __init__(self, server, request, socket):
        self.is_open = True
        self.responding = None
        self.session = {
            "type": "realtime",
            "model": request.query["model"],
            "output_modalities": ["audio"],
            "audio": {"input": {"turn_detection": {"type": "server_vad"}}},
        }
        self._server, self._request, self._socket = server, request, socket
        self._items, self._heard, self._buffer = [], {}, bytearray()

    async def send(self, kind, **fields):
        event = {"type": kind, "event_id": new_id("event"), **fields}
        await self._server.call(SERVER_EVENT.validate_python, event)
        await self._socket.send_json(event)

    async def take(self, event):
        await self._server.call(CLIENT_EVENT.validate_python, event)
        try:
            await getattr(self, f"_on_{event['type'].replace('.', '_')}")(event)
        except BadRequest as error:
            self._server.errors.append(str(error))
            problem = {"type": "invalid_request_error", "message": str(error), "event_id": event.get("event_id")}
            await self.send("error", error=problem)

    async def _on_session_update(self, event):
        self.session |= event["session"]
        await self.send("session.updated", session=self.session)

    async def _on_input_audio_buffer_append(self, event):
        self._buffer += base64.b64decode(event["audio"])

    async def _on_input_audio_buffer_commit(self, _):
        pcm, self._buffer = bytes(self._buffer), bytearray()
        if len(pcm) < 2 * RATE * SHORTEST_COMMIT_S:
            raise BadRequest("The buffer holds too little audio to commit.")
        item = {"id": new_id("item"), "type": "message", "role": "user", "content": [{"type": "input_audio"}]}
        self._server.audio_turns.append(pcm)
        self._heard[item["id"]] = await self._server.call(self._server.hear, pcm, RATE)
        await self.send("input_audio_buffer.committed", item_id=item["id"])
        await self._add(item, len(self._items))

    async def _on_conversation_item_create(self, event):
        item, previous = event["item"], event.get("previous_item_id")
        if len(item["id"]) > LONGEST_ID or any(other["id"] == item["id"] for other in self._items):
            raise BadRequest(f"The id {item['id']} is too long, or is taken.")
        calls = {other["call_id"] for other in self._items if other["type"] == "function_call"}
        if item["type"] == "function_call_output" and item["call_id"] not in calls:
            raise BadRequest(f"The conversation has no call {item['call_id']}.")
        await self._add(item, 0 if previous == "root" else self._index(previous) + 1 if previous else len(self._items))

    async def _on_conversation_item_delete(self, event):
        del self._items[self._index(event["item_id"])]
        await self.send("conversation.item.deleted", item_id=event["item_id"])

    async def _on_response_create(self, event):
        if self.responding and not self.responding.done():
            raise BadRequest("The conversation already has an active response.")
        self.responding = asyncio.create_task(self._respond(event.get("response", {}).get("metadata")))

    async def _on_response_cancel(self, _):
        await finish(*filter(None, [self.responding]))

    def _index(self, item_id):
        ids = [item["id"] for item in self._items]
        if item_id not in ids:
            raise BadRequest(f"The conversation has no item {item_id}.")
        return ids.index(item_id)

    async def _add(self, item, at):
        self._items.insert(at, item)
        await self.send(
            "conversation.item.added", item=item, previous_item_id=self._items[at - 1]["id"] if at else None
        )

    async def _respond(self, metadata):
        server, outage = self._server, self._server.schedule.for_work()
        if outage.fault is Fault.HANG:
            await forever()
        if outage.fault is Fault.MALFORMED:
            return await self._socket.send_str(GARBAGE)
        response = {"id": new_id("resp"), "object": "realtime.response", "status": "in_progress", "metadata": metadata}
        await self.send("response.created", response=response)
        if outage.status:
            details = {"type": "failed", "error": {"type": "server_error", "code": str(outage.status)}}
            return await self.send("response.done", response=response | {"status": "failed", "status_details": details})
        messages = [Message("system", self.session.get("instructions", "")), *map(self._message, self._items)]
        tools = {tool["name"]: tool for tool in self.session.get("tools", [])}
        server.asked.append(request := Request(messages, tools, self.session.get("tool_choice", "auto"), self.session))
        parts = await server.call(server.decide, request)
        parts = parts if isinstance(parts, list) else [parts]
        await asyncio.sleep(server.first_token_s)
        for index, part in enumerate(share(parts, outage.fault)):
            place = {"response_id": response["id"], "output_index": index}
            await (self._call(part, place) if isinstance(part, Call) else self._say(part.text, place, outage.fault))
        if outage.fault is Fault.DROP:
            await drop(self._request)
        if outage.fault in HALFWAY:
            await forever()
        used = {
            "input_tokens": count_tokens(json.dumps(self._items)),
            "output_tokens": sum(count_tokens(part.text) for part in parts),
        }
        server.lease.update(used)
        usage = used | {"total_tokens": sum(used.values())}
        return await self.send("response.done", response=response | {"status": "completed", "usage": usage})

    async def _call(self, call, place):
        item = {"id": new_id("item"), "type": "function_call", "call_id": new_id("call"), "name": call.name}
        await self._begin(item := item | {"arguments": ""}, place)
        item["arguments"] = call.text
        await self.send("response.output_item.done", item=item, **place)

    async def _say(self, text, place, fault):
        item = {"id": new_id("item"), "type": "message", "role": "assistant", "content": []}
        await self._begin(item, place)
        part, aloud = (
            place | {"item_id": item["id"], "content_index": 0},
            self.session["output_modalities"] == ["audio"],
        )
        await self.send("response.content_part.added", part={"type": "audio" if aloud else "text"}, **part)
        for token in tokens(text):
            await self.send(f"response.output_{'audio_transcript' if aloud else 'text'}.delta", delta=token, **part)
        pcm = share(await self._server.call(self._server.voice, text, RATE), fault) if aloud else b""
        size = 2 * round(RATE * CHUNK_S)
        for at in range(0, len(pcm) - 1, size):
            chunk = pcm[at : min(at + size, len(pcm) // 2 * 2)]
            await self.send("response.output_audio.delta", delta=base64.b64encode(chunk).decode(), **part)
            await asyncio.sleep(CHUNK_S / self._server.times_real_time)
        if fault not in HALFWAY:
            item["content"] = [
                {"type": "output_audio", "transcript": text} if aloud else {"type": "output_text", "text": text}
            ]
            await self.send("response.output_item.done", item=item, **place)

    async def _begin(self, item, place):
        await self.send("response.output_item.added", item=item, **place)
        await self._add(item, len(self._items))

    def _message(self, item):
        if item["type"] == "function_call":
            return Message("assistant", tool_calls=[ToolCall(item["call_id"], item["name"], item["arguments"])])
        if item["type"] == "function_call_output":
            return Message("tool", tool_results=[ToolResult(item["call_id"], item["output"])])
        written = "\n".join(part.get("text") or part.get("transcript") or "" for part in item["content"])
        return Message(item["role"], self._heard.get(item["id"], written))


def new_id(kind):
    return f"{kind}_{secrets.token_hex(10)}"
