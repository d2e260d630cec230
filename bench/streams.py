"""Measures what idle event streams cost a booking, on a real `serve` process.

Run it with `uv run python -m bench.streams`.
"""

import socket
import statistics
import tempfile
import time
from contextlib import ExitStack
from datetime import date, timedelta
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from tests.serving import KEY, Server

STREAMS = 560
BOOKINGS = 7
IDLE_S = 5
BOOKING = count()


def book(server):
    """Seconds for a typed booking: a new session, every detail, and a yes."""
    number, started = next(BOOKING), time.perf_counter()
    day = date(2027, 3, 2) + timedelta(days=number // 5 * 7 + number % 5)
    details = f"A table for two on {day:%B} {day.day} at 7 pm, my name is Maria Lopez, phone 415 555 01{number:02}"
    answer = server.say(server.create(), details, "yes")
    assert answer["session"]["state"]["reservation"]["code"], answer["reply"]
    return time.perf_counter() - started


def open_stream(server, path):
    address = urlsplit(server.url)
    stream = socket.create_connection((address.hostname, address.port))
    stream.sendall(f"GET {path} HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {KEY}\r\n\r\n".encode())
    assert stream.recv(12).endswith(b"200")
    return stream


def measure(server, name, paths):
    process = psutil.Process(server.process.pid)
    with ExitStack() as streams:
        for path in paths:
            streams.enter_context(open_stream(server, path))
        process.cpu_percent()
        time.sleep(IDLE_S)
        idle = process.cpu_percent()
        median_s = statistics.median(book(server) for _ in range(BOOKINGS))
    print(f"{name}: a booking takes {median_s:.2f} s (median of {BOOKINGS}); idle, {idle:.0f}% of a core", flush=True)


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), HOSTLINE_ANONYMOUS_CALLS_PER_HOUR=STREAMS) as server,
    ):
        book(server)
        measure(server, "No streams", [])
        measure(server, f"{STREAMS} board streams", ["/v1/board/events"] * STREAMS)
        # Calls that nobody has joined, which end after a minute and a half. Each stream has its own.
        calls = [server.operator.post("/v1/calls").raise_for_status().json()["id"] for _ in range(STREAMS)]
        measure(server, f"{STREAMS} session streams", [f"/v1/sessions/{call}/events" for call in calls])


if __name__ == "__main__":
    main()
