"""The fault matrix: spoken bookings through the real plugins, with one loopback vendor or tool misbehaving.

uv run python -m bench.faults [--only TEXT] [--at-once N]

A cell passes if the caller hears something within 2.5 s of finishing every turn, and either the table is booked
exactly once or, with fallbacks off, an apology comes before the call ends.
"""

import argparse
import asyncio
import dataclasses
import gc
import itertools
import logging
import sys
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median

from hostline import SessionConfig, SessionManager, Settings, load_app, tool
from hostline.conversation import stock_lines
from hostline.providers.registry import Providers
from hostline.support.tool_declarations import McpDeclaration
from tests.good_model import good_model
from tests.loopback import Call, Fault
from tests.support import NOW, booked
from tests.vendors import NO_FALLBACKS, ROW, Guest, loopback_vendors

LONGEST_WAIT_S = 2.5
ERRAND = "Can you check the cellar for me?"
DYING_SERVER = """
import os
from mcp.server import MCPServer
server = MCPServer("dying")
server.tool(name="server_dies")(lambda: os._exit(1))
server.run()
"""
# Or most turns would never reach the provider that is broken.
UNAIDED = {"shortcuts": False, "speech_cache_mb": 0}


@tool
async def tool_raises():
    """Fails."""
    raise OSError("broken")


@tool
async def tool_hangs():
    """Never answers."""
    await asyncio.Event().wait()


@dataclasses.dataclass
class Cell:
    part: str
    fault: str
    for_good: bool = False
    fallbacks: bool = True

    def __str__(self):
        lasting = "for good" if self.for_good else "once"
        return f"{self.part:4} {self.fault:12} {lasting:8} fallbacks {'on' if self.fallbacks else 'off':3}"


def cells():
    for fallbacks, stage, fault, for_good in itertools.product(
        (True, False), ("stt", "llm", "tts"), Fault, (False, True)
    ):
        yield Cell(stage, fault.value, for_good, fallbacks)
    for fault in ("tool_raises", "tool_hangs", "server_dies"):
        yield Cell("tool", fault)


async def run_cell(cell, providers, folder, all_ready, place):
    good = good_model()

    async def respond(request):
        return Call(cell.fault, {}) if request.messages[-1].text == ERRAND else good(request)

    async with loopback_vendors(respond) as vendors:
        settings = vendors.settings | ({} if cell.fallbacks else NO_FALLBACKS)
        if cell.fault == "server_dies":
            settings["tools"] = [McpDeclaration(name=cell.fault, command=[sys.executable, "-c", DYING_SERVER])]
        app = dataclasses.replace(load_app(), tools=[tool_raises, tool_hangs])
        manager = SessionManager(app, Settings(data_dir=folder, now=NOW, **UNAIDED, **settings))
        # Each cell has its own database, but they share one set of loaded models, as a server's calls do.
        vars(manager.runtime.providers).update({k: v for k, v in vars(providers).items() if k != "_settings"})
        manager.runtime.warm_up(audio=True)
        # Setting a cell up blocks the event loop, so none is timed until all are set up.
        await all_ready.wait()
        gc.freeze()
        async with place(), manager:
            session = await manager.create(SessionConfig(tools=[cell.fault] if cell.part == "tool" else None))
            guest = await Guest(vendors).join(session)
            if cell.part == "tool":
                await guest.tell(ERRAND)
            else:
                getattr(vendors, cell.part).fail(Fault(cell.fault), times=None if cell.for_good else 1)
            booking = asyncio.create_task(guest.book())
            # Once the confirmation has begun there is nothing more to measure.
            while not booking.done() and not (session.record.state["reservation"]["code"] and guest.answered):
                await asyncio.wait([booking], timeout=0.5)
            booking.cancel()
            await session.stop()
            rows = booked(manager)

    record = session.record
    apologised = record.status == "failed" and any(stock_lines.CANNOT_GO_ON in turn.text for turn in record.transcript)
    made = len(rows) == 1 and rows[0] | ROW == rows[0]
    outcome = "booked" if made else "apology" if apologised and not rows else "neither"
    longest_s = max(guest.waits_s, default=float("inf"))
    acceptable = made or (outcome == "apology" and not cell.fallbacks)
    passed = acceptable and longest_s <= LONGEST_WAIT_S and record.metrics.error_count > 0
    print(f"{cell} {outcome:8} longest wait {longest_s:4.2f} s  {'ok' if passed else 'FAILED'}", flush=True)
    if not acceptable:
        print("".join(f"    {turn.role}: {turn.text}\n" for turn in record.transcript), end="")
    return passed, longest_s


async def main(only, at_once):
    logging.disable(logging.CRITICAL)
    keys = {f"{vendor}_api_key": "unused" for vendor in ("deepgram", "openai", "cartesia")}
    providers = Providers(Settings(**keys))
    Guest.rehearse(ERRAND)
    places, starting = asyncio.Semaphore(at_once), asyncio.Lock()

    @asynccontextmanager
    async def place():
        async with places:
            async with starting:
                await asyncio.sleep(1.5)  # Or calls would run in step, and all need Whisper at one moment.
            yield

    chosen = [cell for cell in cells() if all(word in str(cell).split() for word in only.split())]
    all_ready = asyncio.Barrier(len(chosen))
    with tempfile.TemporaryDirectory() as folder:
        runs = [run_cell(cell, providers, Path(folder, str(cell)), all_ready, place) for cell in chosen]
        results = await asyncio.gather(*runs)
    passes, waits = sum(passed for passed, _ in results), [wait for _, wait in results]
    print(f"{passes} of {len(results)} passed. Longest wait: median {median(waits):.2f} s, worst {max(waits):.2f} s.")
    return passes == len(results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help='words that a cell must have, such as "tts off"')
    parser.add_argument("--at-once", type=int, default=4, help="calls at a time; more is quicker and noisier")
    arguments = parser.parse_args()
    sys.exit(not asyncio.run(main(arguments.only, arguments.at_once)))
