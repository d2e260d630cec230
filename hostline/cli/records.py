"""The commands that move stored data: `backup`, `restore`, `export` and `erase`."""

import asyncio
import io
import os
import sys
from pathlib import Path

import typer
from pydantic import SecretStr

from hostline.backup.restoring import restore
from hostline.backup.saving import back_up, folders
from hostline.cli.startup import chosen_venue, load_settings, open_manager
from hostline.sessions.erasing import find_guest
from hostline.store.guests import Erased
from hostline.support.errors import HostlineError
from hostline.support.settings import read_dotenv, variable_name


def run_backup(path: Path) -> None:
    settings = load_settings(quiet=True)
    counts = back_up(settings, path)
    print(f"Backed up the database to {path}, with these files. Keep it private: it holds keys and guests' details.")
    for section, source in (folders(settings) | {"settings": Path.cwd()}).items():
        print(f"  {section}: {counts[section]} from {source}")
    secrets = (variable_name(field) for field, value in settings if isinstance(value, SecretStr))
    in_file = read_dotenv(Path.cwd())
    if missing := [name for name in secrets if os.environ.get(name) and os.environ[name] != in_file.get(name)]:
        print(f"Not in it, because they are set only in the environment: {', '.join(missing)}. Keep them yourself.")


def run_restore(path: Path, *, keep_venues: bool) -> None:
    restored = restore(settings := load_settings(quiet=True), path, keep_venues=keep_venues)
    print(f"Restored the backup of {restored.manifest.made_at:%Y-%m-%d %H:%M} UTC.")
    former = Path(restored.manifest.venue_folder or "").name
    if former and settings.venue and former != settings.venue.name:
        print(
            f"Warning: the venue folder was named {former!r}, and a venue's records are filed under its folder's name "
            "unless it has an id. Run `check` before you take calls."
        )
    for folder in restored.set_aside:
        print(f"What it replaced is in {folder}. Delete that once you are sure.")
    for file in restored.unused_settings:
        print(f"The backup's settings differ from those in force, and are in {file}. Copy over what you need.")


def run_export(app_file: Path, kind: str, *, out: Path | None, as_json: bool, venue: str | None = None) -> None:
    manager = open_manager(app_file, quiet=True)
    runtime = manager.runtime
    export = runtime.exports.get(kind.lower())
    if export is None:
        raise HostlineError(f"There is no export {kind!r}. The kinds are: {', '.join(runtime.exports) or 'none'}.")
    if venue is not None:
        export = export.of_venue(chosen_venue(manager, venue))
    text = io.StringIO()  # In full first, so that a failure leaves an earlier export as it was.
    (export.write_json if as_json else export.write_csv)(runtime.services, text)
    if out is None:
        sys.stdout.buffer.write(text.getvalue().encode())
        return
    try:
        # Excel reads UTF-8 as such only after a byte-order mark.
        out.write_bytes(text.getvalue().encode("utf-8" if as_json else "utf-8-sig"))
    except OSError as error:
        raise HostlineError(f"Cannot write {out}: {error.strerror}. Choose another --out.") from error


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
