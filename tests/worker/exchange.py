"""A telephone exchange on loopback: Redis, LiveKit's server and SIP service, and baresip phones."""

import asyncio
import json
import os
import shutil
import socket
import wave
from contextlib import asynccontextmanager
from itertools import count

import numpy as np
import pytest
from livekit import api

from tests.rooms import livekit_server, running
from tests.serving import until
from tests.support import HOSTLINE, ROOT, speech, transcribe

RATE = 8_000
SIP_PORT, NEAR_PORT, FAR_PORT = 5060, 5070, 5080
VENUE, STAFF, GUEST = "+14155550100", "+14155550101", "+14155550132"
MISSING = [name for name in ("livekit-server", "livekit-sip", "redis-server", "baresip") if not shutil.which(name)]
needs_sip = pytest.mark.skipif(bool(MISSING), reason=f"not on PATH: {', '.join(MISSING)}")

BARESIP = """\
sip_listen 127.0.0.1:{port}
net_interface 127.0.0.1
ctrl_tcp_listen 127.0.0.1:{control_port}
audio_source aufile,{folder}/silence.wav
audio_player aubridge,ear
audio_alert aubridge,bell
snd_path {folder}
module_path {modules}
module g711.so
module aufile.so
module aubridge.so
module sndfile.so
module_app account.so
module_app menu.so
module_app ctrl_tcp.so
"""


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def beep(rate=RATE, pitch_hz=1000):
    return (8000 * np.sin(2 * np.pi * pitch_hz * np.arange(rate // 2) / rate)).astype(np.int16).tobytes()


@asynccontextmanager
async def exchange(folder):
    """Runs the project's own livekit.yaml and sip.yaml, and yields the variables that point Hostline at them."""
    assert not listening(6379), "Another Redis has the port that sip.yaml names."
    async with running(["redis-server", "--bind", "127.0.0.1", "--save", ""], folder / "redis.log"):
        await until(lambda: listening(6379))
        async with (
            livekit_server(folder, "--redis-host", "127.0.0.1:6379") as variables,
            running(["livekit-sip", "--config", str(ROOT / "sip.yaml")], folder / "sip.log", **variables),
        ):
            await until(lambda: listening(SIP_PORT))
            yield variables | {
                "HOSTLINE_SIP_OUTBOUND_ADDRESS": f"127.0.0.1:{FAR_PORT}",
                "HOSTLINE_SIP_ALLOWED_ADDRESSES": "127.0.0.1",
                "HOSTLINE_SILENCE_S": "0",
                "HOSTLINE_RING_S": "6",
            }


def client(variables):
    return api.LiveKitAPI(*(variables[f"LIVEKIT_{name}"] for name in ("URL", "API_KEY", "API_SECRET")))


async def hostline(variables, *arguments):
    """Runs a command, and returns its exit status and all that it printed."""
    process = await asyncio.create_subprocess_exec(
        *HOSTLINE, *arguments, stdout=-1, stderr=-2, env=os.environ | variables
    )
    try:
        output, _ = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
    return process.returncode, output.decode()


@asynccontextmanager
async def softphone(folder, number, port):
    folder = folder / f"phone-{number}-{port}"
    folder.mkdir()
    modules = os.path.join(os.path.dirname(shutil.which("baresip")), "../lib/baresip/modules")  # noqa: PTH118, PTH120
    (folder / "config").write_text(BARESIP.format(port=port, control_port=port + 5, folder=folder, modules=modules))
    (folder / "accounts").write_text(f"<sip:{number}@127.0.0.1:{port}>;regint=0;audio_codecs=PCMU\n")
    _write_wav(folder / "silence.wav", b"")
    async with running(["baresip", "-f", str(folder)], folder / "baresip.log"):
        await until(lambda: "baresip is ready" in (folder / "baresip.log").read_text() or listening(port + 5))
        reader, writer = await asyncio.open_connection("127.0.0.1", port + 5)
        phone = Softphone(folder, writer)
        following = asyncio.create_task(phone.follow(reader))
        try:
            yield phone
        finally:
            following.cancel()
            writer.close()


def _write_wav(path, pcm):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(pcm + bytes(2 * RATE * 240))  # baresip hangs up when its file ends.


class Softphone:
    def __init__(self, folder, writer):
        self._folder = folder
        self._writer = writer
        self._events = []
        self._files = count()

    async def follow(self, reader):
        while True:
            length = int((await reader.readuntil(b":"))[:-1])
            message = json.loads((await reader.readexactly(length + 1))[:-1], strict=False)
            if message.get("event"):
                self._events.append(message)

    def do(self, command, params=""):
        body = json.dumps({"command": command, "params": params}).encode()
        self._writer.write(b"%d:%s," % (len(body), body))

    async def expect(self, kind):
        """The next event of this kind, which also uses up those before it."""
        event = await until(lambda: next((event for event in self._events if event["type"] == f"CALL_{kind}"), None))
        del self._events[: self._events.index(event) + 1]
        return event

    async def dial(self, number):
        self.do("ausrc", f"aufile,{self._folder}/silence.wav")
        self.do("dial", f"sip:{number}@127.0.0.1:{SIP_PORT}")
        await self.expect("ESTABLISHED")

    async def pick_up(self, *parts):
        """Answers the next call with these first words, and returns who it is from."""
        path = await self._record(parts)
        ringing = await self.expect("INCOMING")
        self.do("accept")
        await self.expect("ESTABLISHED")
        self.do("ausrc", f"aufile,{path}")
        return ringing["peeruri"]

    async def refuse(self):
        await self.expect("INCOMING")
        self.do("hangup")
        await self.expect("CLOSED")

    async def say(self, *parts):
        self.do("ausrc", f"aufile,{await self._record(parts)}")

    async def press(self, keys):
        for key in keys:
            self.do("sndcode", key)
            await asyncio.sleep(0.4)

    async def heard(self):
        """The words in the last half minute of sound on the latest call."""
        path = max(self._folder.glob("*-dec.wav"), key=lambda path: path.stat().st_mtime)
        samples = np.frombuffer(path.read_bytes()[44:], np.int16)
        end = np.flatnonzero(np.abs(samples.astype(np.int32)) > 500)[-1]
        return await asyncio.to_thread(transcribe, samples[max(0, end - 25 * RATE) : end + RATE].tobytes(), RATE)

    async def _record(self, parts):
        sounds = [await asyncio.to_thread(speech, part, RATE) if isinstance(part, str) else part for part in parts]
        _write_wav(path := self._folder / f"turn-{next(self._files)}.wav", bytes(RATE) + b"".join(sounds))
        return path
