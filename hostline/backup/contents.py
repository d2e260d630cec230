"""Which of an installation's files a backup covers."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from hostline.backup.archive import SETTINGS_FILES, is_backup
from hostline.settings import Settings

REBUILT = ("speech", "knowledge", "lost+found")


def folders(settings: Settings) -> dict[str, Path]:
    """By their names in the archive."""
    return {"data": settings.data_dir} | ({"venues": settings.venue} if settings.venue else {})


def files_in(folder: Path, settings: Settings, database_files: Collection[Path]) -> Iterator[Path]:
    """Links are followed. Hidden files, caches, other backups and whatever is saved separately are left out."""
    elsewhere = [
        *folders(settings).values(),
        *database_files,
        *(settings.data_dir / name for name in REBUILT),
        *map(Path, SETTINGS_FILES),
    ]
    if folder.is_dir():
        yield from _walk(folder, {path.resolve() for path in elsewhere})


def _walk(folder: Path, left_out: set[Path]) -> Iterator[Path]:
    left_out = left_out | {folder.resolve()}  # A link may lead back up.
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or not path.exists() or path.resolve() in left_out:
            continue
        with suppress(FileNotFoundError):  # A recording may be erased at any moment.
            if path.is_dir():
                yield from _walk(path, left_out)
            elif path.is_file() and not is_backup(path):
                yield path
