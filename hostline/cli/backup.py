"""`backup` and `restore`."""

import os
from pathlib import Path

from pydantic import SecretStr

from hostline.backup.contents import folders
from hostline.backup.restoring import restore
from hostline.backup.saving import back_up
from hostline.cli.startup import load_settings
from hostline.settings import read_dotenv, variable_name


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
    restored = restore(load_settings(quiet=True), path, keep_venues=keep_venues)
    print(f"Restored the backup of {restored.manifest.made_at:%Y-%m-%d %H:%M} UTC.")
    for folder in restored.set_aside:
        print(f"What it replaced is in {folder}. Delete that once you are sure.")
    for file in restored.unused_settings:
        print(f"The backup's settings differ from those in force, and are in {file}. Copy over what you need.")
