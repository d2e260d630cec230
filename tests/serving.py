"""A real `serve` process, a real voice client, and a loopback server for whatever Hostline posts to."""

import asyncio
import json
import os
import re
import subprocess
import threading
import time
from contextlib import asynccontextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle

import httpx
import numpy as np
from websockets import ConnectionClosed
from websockets.asyncio.client import connect

from tests.support import HOSTLINE, NOW, SPOKEN_BOOKING, VENDOR_VARIABLES, speech

KEY = "test-operator-key"
SECRET = "whsec_dGVzdC13ZWJob29rLXNlY3JldC0wMTIzNDU2Nzg5"
PATIENCE_S = 90
CHUNK_S = 0.02
VOICED_RMS = 200
ANSWERS = {
    "party_size": [SPOKEN_BOOKING[0], "I need a reservation for four people."],
    "date": [SPOKEN_BOOKING[1], "On March the fifth, please."],
    "time": ["At seven thirty in the evening."],
    "name": [SPOKEN_BOOKING[2]],
    "phone": [SPOKEN_BOOKING[3]],
    "confirmation": [SPOKEN_BOOKING[4], "Yes, please go ahead."],
}


def wait_until(condition):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline, "The condition never held."
        time.sleep(0.05)
    return found


async def until(condition):
    """`wait_until`, leaving the event loop free."""
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline, "The condition never held."
        await asyncio.sleep(0.02)
    return found


class Server:
    """`hostline serve` on a free port. Servers given the same folder share a database. Keywords are variables."""

    def __init__(self, folder, *options, app=None, **variables):
        self.data_dir = folder / "data"
        self._log = folder / f"serve-{time.monotonic_ns()}.log"
        self._clients = []
        environment = {name: value for name, value in os.environ.items() if not name.startswith(VENDOR_VARIABLES)}
        ours = {
            "HOSTLINE_DATA_DIR": self.data_dir,
            "HOSTLINE_NOW": NOW,
            "HOSTLINE_API_KEY": KEY,
            "HOSTLINE_WEBHOOK_SECRET": SECRET,
        }
        environment |= {name: str(value) for name, value in (ours | variables).items()}
        with self._log.open("w") as log:
            command = [*HOSTLINE, *(["--app", str(app)] if app else []), "serve", "--port", "0", *options]
            self.process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)

    def __enter__(self):
        try:
            wait_until(lambda: "Serving on" in self.log or self.process.poll() is not None)
            assert self.process.poll() is None, self.log
            self.url = re.search(r"Serving on (\S+)", self.log)[1]
            self.operator = self.client(KEY)
            self.operator.get("/healthz").raise_for_status()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_exception):
        for client in self._clients:
            client.close()
        try:
            self.stop()
        finally:
            self.kill()

    @property
    def log(self):
        return self._log.read_text()

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE_S)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def client(self, credential=None):
        headers = {"Authorization": f"Bearer {credential}"} if credential else {}
        # With no keep-alive expiry of its own, a client can reuse a connection just as the server closes it.
        limits = httpx.Limits(keepalive_expiry=1)
        client = httpx.Client(base_url=self.url, headers=headers, timeout=PATIENCE_S, limits=limits, trust_env=False)
        self._clients.append(client)
        return client

    def token(self, user, org="acme", **fields):
        issued = self.operator.post("/v1/tokens", json={"org": org, "user": user, **fields})
        return issued.raise_for_status().json()["token"]

    def create(self, client=None, **config):
        return (client or self.operator).post("/v1/sessions", json={"config": config}).raise_for_status().json()["id"]

    def say(self, session_id, *turns):
        """Types each turn, and returns the answer to the last."""
        for text in turns:
            answer = self.operator.post(f"/v1/sessions/{session_id}/messages", json={"text": text}).raise_for_status()
        return answer.json()

    def record(self, session_id):
        return self.operator.get(f"/v1/sessions/{session_id}").raise_for_status().json()

    def events(self, session_id, **headers):
        """Reads the event stream to its end."""
        text = self.operator.get(f"/v1/sessions/{session_id}/events", headers=headers).raise_for_status().text
        return [json.loads(line.removeprefix("data: ")) for line in text.splitlines() if line.startswith("data: ")]

    def socket(self, session_id, credential=KEY, query="rate=16000"):
        url = f"{self.url.replace('http', 'ws', 1)}/v1/sessions/{session_id}/audio?{query}"
        headers = {"Authorization": f"Bearer {credential}"} if credential else {}
        return connect(url, additional_headers=headers, proxy=None, open_timeout=PATIENCE_S)

    @asynccontextmanager
    async def call(self, session_id, rate=16_000):
        async with self.socket(session_id, query=f"rate={rate}") as socket:
            call = VoiceCall(socket, rate)
            try:
                yield call
            finally:
                await socket.close()
                await call.closed()


class VoiceCall:
    """Streams a microphone's worth of audio, and notes when each side was audible by the client's own clock."""

    def __init__(self, socket, rate):
        self.socket, self.rate = socket, rate
        self.events = []
        self.turns_spoken = 0
        self.heard = bytearray()
        self.voiced = {"user": [], "agent": []}
        self._unsaid = bytearray()
        self._running = asyncio.gather(self._listen(), self._speak())

    def count(self, event_type):
        return sum(event["type"] == event_type for event in self.events)

    async def greeted(self):
        await until(lambda: self.count("agent_speech_end"))

    async def say(self, pcm):
        """Returns when the agent has finished answering."""
        before = self.count("turn_completed")
        self.turns_spoken += 1
        self._unsaid += pcm
        await until(lambda: self.count("turn_completed") > before and not self._unsaid)

    async def book(self):
        """Makes the spoken booking, and like a person says a detail another way when asked for it again."""

        def rehearse():
            return {detail: cycle([speech(text, self.rate) for text in ways]) for detail, ways in ANSWERS.items()}

        answers = await asyncio.to_thread(rehearse)
        await self.greeted()
        awaiting = "party_size"
        for _ in range(12):
            await self.say(next(answers.get(awaiting, answers["party_size"])))
            turn = next(event["data"] for event in reversed(self.events) if event["type"] == "turn_completed")
            if code := turn["state"]["reservation"]["code"]:
                return code
            awaiting = turn["awaiting"]
        raise AssertionError([event["data"]["text"] for event in self.events if event["type"].endswith("transcript")])

    async def closed(self):
        await asyncio.wait_for(self._running, PATIENCE_S)
        return self.socket.close_code

    async def _listen(self):
        played_until = 0
        with suppress(ConnectionClosed):
            async for message in self.socket:
                if isinstance(message, str):
                    self.events.append(json.loads(message))
                else:
                    self.heard += message
                    played_until = self._note("agent", message, max(played_until, time.monotonic()))

    async def _speak(self):
        size, at = 2 * round(self.rate * CHUNK_S), time.monotonic()
        with suppress(ConnectionClosed):
            while True:
                chunk = bytes(self._unsaid[:size]).ljust(size, b"\0")
                del self._unsaid[:size]
                at = self._note("user", chunk, at)
                await asyncio.sleep(at - time.monotonic())
                await self.socket.send(chunk)

    def _note(self, who, pcm, start):
        end = start + len(pcm) / 2 / self.rate
        if np.sqrt(np.mean(np.frombuffer(pcm, np.int16).astype(float) ** 2)) > VOICED_RMS:
            self.voiced[who].append((start, end))
        return end


class Receiver:
    """Keeps every POST as `(headers, body)`, and answers with whatever `status`, `headers` and `body` then are."""

    def __init__(self):
        self.status, self.headers, self.body = 200, {}, b""
        self.accepted, self.refused = [], []
        self.answering = threading.Event()
        self.answering.set()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = (dict(self.headers), self.rfile.read(int(self.headers.get("content-length", 0))))
                status = receiver.status
                (receiver.accepted if status == 200 else receiver.refused).append(request)
                receiver.answering.wait()
                with suppress(OSError):
                    self.send_response(status)
                    for name, value in (receiver.headers | {"content-length": len(receiver.body)}).items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(receiver.body)

            def log_message(self, *_arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_exception):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()

    def bodies(self):
        return [json.loads(body) for _, body in self.accepted]

    def types(self):
        return [body["type"] for body in self.bodies()]
