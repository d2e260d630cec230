"""`erase`: one guest, everywhere."""

import asyncio
import sys
from pathlib import Path

import typer

from hostline.cli.startup import chosen_venue, open_manager
from hostline.errors import HostlineError
from hostline.guest import Erased
from hostline.sessions.erasing import find_guest


def run_erase(app_file: Path, phone: str, *, venue: str | None, yes: bool, thorough: bool) -> None:
    manager = open_manager(app_file, quiet=True)  # Never entered, so that it sends none of the webhooks that wait.
    venue = chosen_venue(manager, venue) if venue is not None else None
    number = find_guest(manager.runtime, phone, venue).number
    if not yes:
        if not sys.stdin.isatty():
            raise HostlineError("Erasing cannot be undone. Add --yes to go ahead without being asked.")
        question = f"Erase {number} at {venue or 'every venue'}, with anything upcoming? This cannot be undone."
        typer.confirm(question, abort=True)

    async def erase() -> Erased:
        try:
            return await manager.erase_guest(number, venue, thorough=thorough)
        finally:
            await manager.runtime.aclose()

    erased = asyncio.run(erase())
    lines = [f"  {kind.replace('_', ' ')}: {count}" for kind, count in erased.counts.items() if count]
    print("\n".join([f"Erased {number}:", *lines]) if lines else f"Nothing is stored for {number}.")
    if not erased.compacted:
        print(
            "The database was too large or too busy to rewrite, so its files may hold old copies of erased rows. "
            "At a quiet time, run this again with --thorough."
        )
