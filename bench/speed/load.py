"""Hostline alone: with many calls at once, and late in a long call.

uv run python -m bench.speed.load crowd|long [--workers N] [--calls 40]
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from bench.speed import script, systems
from bench.speed.report import p95
from bench.speed.vendors import Vendors, clip
from hostline import SessionManager, Settings, load_app
from tests.spoken import Phone, eventually, now
from tests.vendors import settings_for
from tests.virtual_time import VirtualTimeLoop

CROWD = 40
LONG_CALL_TURNS = 210


def gaps(timings) -> list[float]:
    return [timing.gap_ms for timing in timings if timing.row != script.GREETING and not timing.cut_off]


async def crowd(workers: int, size: int) -> None:
    scripts = [script.write(number) for number in range(6 + size)]
    await script.rehearse(scripts)
    async with (
        Vendors(scripts, own_lines=True) as vendors,
        systems.hostline(vendors.variables, workers) as (server, dial),
    ):
        first, figures = psutil.Process(server.process.pid), []
        processes = [first, *first.children()]
        await systems.place(dial, vendors, scripts[:4], 4)
        for calls, at_once in ((scripts[4:6], 1), (scripts[6:], size)):
            psutil.cpu_times_percent()
            placing, peak_mb, peak_cpu = asyncio.create_task(systems.place(dial, vendors, calls, at_once, 0.25)), 0, 0
            while not (await asyncio.wait([placing], timeout=3))[0]:
                peak_mb = max(peak_mb, sum(process.memory_info().rss for process in processes) / 2**20)
                peak_cpu = max(peak_cpu, sum(process.cpu_percent() for process in processes))
            waits = gaps(placing.result())
            figures.append((p95(waits), peak_mb))
            print(f"{at_once} at once: median {statistics.median(waits)} ms, p95 {p95(waits)} ms")
            print(f"  {peak_mb:.0f} MB and {peak_cpu:.0f}% of a core at most")
            print(f"  a hypervisor took {psutil.cpu_times_percent().steal:.0f}% of the machine's time")
    (alone_ms, alone_mb), (crowd_ms, crowd_mb) = figures
    print(f"p95 is {crowd_ms / alone_ms:.2f} times one call's")
    print(f"{(crowd_mb - alone_mb) / (size - 1):.1f} MB for each added call")


async def long_call() -> None:
    """On the virtual clock every wait takes no time, which leaves the work: Hostline's, and the providers'."""
    scripts = [script.write(0)]
    await script.rehearse(scripts)
    sound, work_ms = clip(scripts[0].turns[1].clauses[-1], scripts[0].voice), []
    with tempfile.TemporaryDirectory() as folder:
        async with Vendors(scripts, own_lines=True) as vendors:
            providers = settings_for(deepgram=vendors.stt, openai=vendors.llm, cartesia=vendors.tts)
            settings = Settings(data_dir=Path(folder), now=script.NOW, **providers)
            async with SessionManager(load_app(), settings) as manager:
                phone = await Phone().reach(manager)
                for _ in range(LONG_CALL_TURNS):
                    phone.played.clear()
                    await phone.say(sound)
                    began, since = time.perf_counter(), now()
                    await eventually(lambda since=since: phone.sound_times(since))
                    work_ms.append(1000 * (time.perf_counter() - began))
                    await phone.session.wait_until_quiet()
                    await phone.say(0.3)
    early, late = statistics.median(work_ms[1:11]), statistics.median(work_ms[-10:])
    print(f"Work between speech and answer: {early:.0f} ms in turns 2 to 11, {late:.0f} ms in the last ten")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("crowd", "long"))
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--calls", type=int, default=CROWD)
    options = parser.parse_args()
    with asyncio.Runner(loop_factory=VirtualTimeLoop if options.measure == "long" else None) as runner:
        runner.run(long_call() if options.measure == "long" else crowd(options.workers, options.calls))


if __name__ == "__main__":
    main()
