"""`run`: the tool loop on one text task."""

import asyncio
from pathlib import Path

from hostline.cli.display import Display
from hostline.cli.startup import chosen_venue, open_manager
from hostline.sessions.config import SessionConfig, check_message
from hostline.sessions.tool_loop import NO_MODEL, RunReport
from hostline.support.errors import HostlineError


def run_task(
    app_file: Path, task: str, *, agent: str | None, rounds: int, as_json: bool, venue: str | None = None
) -> None:
    check_message(task, None)
    manager = open_manager(app_file, quiet=True)
    config = SessionConfig(venue=chosen_venue(manager, venue), agent=agent or None, max_tool_rounds=rounds)
    display = Display(silent=as_json)

    async def run() -> RunReport:
        async with manager:
            return await manager.run(task, config, on_event=display.show)

    report = asyncio.run(run())
    if as_json:
        print(report.model_dump_json(indent=2))
    cost = "unpriced" if report.cost.total is None else f"${report.cost.total:.4f}"
    display.note(
        f"{'Completed' if report.completed else 'Not completed'} in {report.duration_ms} ms: {report.turns} model "
        f"turns, {len(report.messages)} messages, {report.usage.input_tokens} tokens in and "
        f"{report.usage.output_tokens} out, {cost}."
    )
    if report.problem:
        raise HostlineError(NO_MODEL if report.problem == NO_MODEL else f"{report.problem} Allow more with --rounds.")
