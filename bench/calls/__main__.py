"""Places whole calls with a simulated caller, and grades the stored rows. bench/calls/README.md has the details."""

import argparse
import asyncio
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from bench.calls import people, report, written
from bench.calls.placing import at_their_desks, place_all, why_unachievable
from bench.calls.voice import Voice
from bench.kept_audio import KEPT
from bench.speakers import VOICES
from hostline import HostlineError
from hostline.cli.startup import load_settings
from tests.steady_models import steady_models
from tests.virtual_time import SkippingLoop, VirtualTimeLoop

ROWS = {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}
CLOCKS = {"virtual": VirtualTimeLoop, "timed": SkippingLoop, "real": None}
PUBLIC_SOURCES = {
    "reservations": "people's own turns when booking a table",
    "coffee": "people's own coffee orders",
    "yeses": "people's own answers to a read-back",
}


def parse_arguments():
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--misses", action="store_true", help="print the calls that failed or needed a repair")
    shared.add_argument("--limit", type=int, metavar="N", help="place N calls, spread evenly over the source")
    shared.add_argument("--rows", choices=ROWS, default="all")
    shared.add_argument("--only", action="append", metavar="ID", help="an id, or its last part; may be repeated")
    shared.add_argument("--json", type=Path, metavar="FILE", help="write the figures and every call")
    shared.add_argument("--spoken", action="store_true", help="say each turn aloud, on a clean line")
    shared.add_argument("--voices", choices=("tuned", "unseen"), default="tuned")
    shared.add_argument("--clock", choices=CLOCKS, default="virtual", help="for spoken calls")
    shared.add_argument("--calling-number", action="store_true", help="every caller rings from their own number")
    shared.add_argument("--phone", action="store_true", help="spoken, over a phone line")
    shared.add_argument("--noise", type=Path, metavar="FILE", help="the room behind --phone; by default DATA_DIR's")
    parser = argparse.ArgumentParser(prog="python -m bench.calls", description=__doc__)
    parser.set_defaults(data=None, check=False)
    sources = parser.add_subparsers(dest="source", required=True)
    for name, summary in PUBLIC_SOURCES.items():
        sources.add_parser(name, parents=[shared], help=summary).add_argument("data", type=Path, metavar="DATA_DIR")
    natural = sources.add_parser("natural", parents=[shared], help="model-written calls")
    natural.add_argument("files", type=Path, nargs="*", metavar="FILE", help="files or folders; by default all")
    natural.add_argument("--check", action="store_true", help="only check that the venue allows each goal")
    return parser.parse_args()


def load(arguments):
    """The calls, and for `yeses` the ids of those that should commit."""
    if arguments.source == "natural":
        return written.natural(arguments.files), None
    if arguments.source == "yeses":
        return people.yeses(arguments.data)
    return getattr(people, arguments.source)(arguments.data), None


def choose(calls, arguments):
    calls = calls[ROWS[arguments.rows]]
    if arguments.only:
        calls = [call for call in calls if any(f"/{call.id}".endswith(f"/{only}") for only in arguments.only)]
    if arguments.limit is not None and arguments.limit < len(calls):
        calls = [calls[at * len(calls) // arguments.limit] for at in range(arguments.limit)]
    return [replace(call, calling_number=call.phone) for call in calls] if arguments.calling_number else calls


def voice_for(arguments):
    if not (arguments.spoken or arguments.phone):
        return None
    noise = arguments.noise or (arguments.phone and arguments.data and people.noise_in(arguments.data))
    return Voice(VOICES[arguments.voices], phone=arguments.phone, noise=noise)


def verdict_on(outcome, agreeing):
    if agreeing is None:
        return "right" if outcome.smooth else "REPAIRED" if outcome.right else "FAILED"
    is_right = outcome.right if outcome.call.id in agreeing else not outcome.committed
    return "right" if is_right and outcome.reached_read_back else "FAILED"


async def measure(calls, agreeing, settings, arguments):
    judged = []
    async for outcome in place_all(calls, settings, voice_for(arguments)):
        judged.append((outcome, verdict := verdict_on(outcome, agreeing)))
        if arguments.only or (arguments.misses and verdict != "right"):
            report.show_call(outcome, verdict)
        if sys.stderr.isatty():
            print(f"{len(judged)} of {len(calls)}", end="\r", file=sys.stderr)
    outcomes = [outcome for outcome, _ in judged]
    figures = report.call_figures(outcomes) if agreeing is None else report.consent_figures(outcomes, agreeing)
    figures |= report.spoken_figures(outcomes, timed=arguments.clock != "virtual")
    report.show_figures(arguments.source, figures)
    if arguments.json:
        report.write_json(arguments.json, arguments.source, figures, judged)


async def check(calls, settings):
    refused = [f"{call.id}: {why}" async for call, why in at_their_desks(calls, settings, why_unachievable) if why]
    if refused:
        raise written.BadCall("\n".join(refused))
    print(f"The venues allow the goals of all {len(calls)} calls.")


def main():
    arguments = parse_arguments()
    try:
        calls, agreeing = load(arguments)
        if not (calls := choose(calls, arguments)):
            sys.exit("No call was chosen.")
        settings = load_settings(quiet=True)
        clock = CLOCKS[arguments.clock] if arguments.spoken or arguments.phone else None
        KEPT.mkdir(exist_ok=True)
        # Where time is not measured, the agent's clauses need only be synthesised once.
        with (
            steady_models(KEPT) if clock is VirtualTimeLoop else nullcontext(),
            asyncio.Runner(loop_factory=clock) as runner,
        ):
            runner.run(check(calls, settings) if arguments.check else measure(calls, agreeing, settings, arguments))
    except (FileNotFoundError, HostlineError, written.BadCall) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
