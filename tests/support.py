"""Helpers shared by tests and benchmarks."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import httpx2
import numpy as np

from hostline.providers.local.piper import PiperModel
from hostline.providers.local.whisper import WhisperModel
from hostline.support.audio import resample
from hostline.support.data_folder import operator_key

ROOT = Path(__file__).parent.parent
HOSTLINE = [sys.executable, "-m", "hostline"]
VENDOR_VARIABLES = (
    "HOSTLINE_",
    "LIVEKIT_",
    "TWILIO_",
    "DEEPGRAM_",
    "OPENAI_",
    "CARTESIA_",
    "ANTHROPIC_",
    "ASSEMBLYAI_",
    "OPEN_METEO_",
    "OTEL_",
)
NOW = "2027-03-01T10:00:00-08:00"  # A Monday morning at the sample venue.

EVERY_DETAIL = "A table for four on Friday at seven thirty, my name is Maria Lopez, phone 415 555 0132"
SPOKEN_BOOKING = [
    "I'd like to book a table for four people.",
    "Friday at seven thirty.",
    "My name is David Chen.",
    "My number is four one five, five five five, zero one three two.",
    "Yes, that's right.",
]
SPOKEN_BOOKING_ROW = {"date": "2027-03-05", "time": "19:30", "party_size": 4, "phone": "+14155550132"}

VENUE = """\
name = "Test Kitchen"
timezone = "America/Los_Angeles"
phone = "+14155550100"
staff_phone = "+14155550101"

[hours]
mon = ["11:30-14:30", "17:00-22:00"]
wed = ["07:00-11:00"]
fri = ["17:00-01:00"]
sat = ["17:00-04:00"]
"2027-03-08" = []

[reservations]
tables = [2, 4]
turn_minutes = 90
"""


def write_venue(folder, text=VENUE):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "venue.toml").write_text(text, encoding="utf-8")
    return folder


def run_hostline(*arguments, stdin="", **variables):
    command = [*HOSTLINE, *map(str, arguments)]
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(command, input=stdin, capture_output=True, text=True, env=environment, timeout=400)


def api_client(manager):
    """The operator's, to the API in this process."""
    from hostline.server.api import create_api

    headers = {"Authorization": f"Bearer {operator_key(manager.runtime.settings)}"}
    return httpx2.AsyncClient(
        transport=httpx2.ASGITransport(create_api(manager)), base_url="http://api", headers=headers
    )


async def token_for(api, **claims):
    """As headers."""
    return {"Authorization": f"Bearer {(await api.post('/v1/tokens', json=claims)).json()['token']}"}


def booked(manager):
    """The book's rows, as the API would give them."""
    return [row.model_dump(mode="json") for row in manager.runtime.services.of(None).page().items]


async def converse(session, *turns):
    """Types each turn, and returns the result of the last."""
    for turn in turns:
        result = await session.send_text(turn)
    return result


@cache
def _caller_voice():
    return PiperModel("en_US-john-medium")


@cache
def _listener():
    return WhisperModel()


def speech(text, sample_rate=16_000):
    return resample(_caller_voice().synthesize(text, steady=True), _caller_voice().sample_rate, sample_rate)


def transcribe(pcm, sample_rate=16_000):
    samples = np.frombuffer(resample(pcm, sample_rate, 16_000), np.int16).astype(np.float32) / 32768
    return _listener().transcribe(samples)
