"""Writes a backup. It takes the place of the last one only once it is whole and on the disk."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from hostline.backup.archive import DATABASE, MANIFEST, SETTINGS_FILES, Manifest, is_backup
from hostline.store.dumps import dump_for
from hostline.support.clock import wall_time
from hostline.support.errors import HostlineError
from hostline.support.settings import Settings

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


def back_up(settings: Settings, path: Path) -> Counter[str]:
    """Returns how many files went into each of the archive's folders."""
    path = path.resolve()
    try:
        if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or is_backup(path))):
            raise HostlineError(f"{path} exists, and is not a Hostline backup. Name another file.")
        if settings.venue and not settings.venue.is_dir():
            raise HostlineError(f"There is no venue folder at {settings.venue}. Check HOSTLINE_VENUE.")
        path.parent.mkdir(parents=True, exist_ok=True)
        # Beside it, so that the last step is a rename. Only its owner can enter a temporary folder.
        with TemporaryDirectory(prefix=".hostline-backup-", dir=path.parent) as scratch:
            draft = Path(scratch, "draft")
            counts = _write(settings, draft)
            draft.replace(path)
    except OSError as error:
        about = f" ({error.filename})" if error.filename and ".hostline-backup-" not in str(error.filename) else ""
        raise HostlineError(
            f"Cannot back up to {path}: {error.strerror}{about}. Any earlier backup there is as it was."
        ) from error
    return counts


def _write(settings: Settings, draft: Path) -> Counter[str]:
    dump, counts = dump_for(settings), Counter[str]()
    manifest = Manifest(
        made_at=wall_time(), engine=dump.engine, venue_folder=str(settings.venue) if settings.venue else None
    )
    dump.save(database := draft.with_name(DATABASE))
    members = {f"settings/{name}": Path(name) for name in SETTINGS_FILES if Path(name).is_file()}
    for section, folder in folders(settings).items():
        for file in files_in(folder, settings, dump.files):
            members[f"{section}/{file.relative_to(folder).as_posix()}"] = file
    draft.touch(mode=0o600)
    with draft.open("wb") as out:
        with ZipFile(out, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, manifest.model_dump_json())
            for name, file in members.items():
                with suppress(FileNotFoundError):  # A recording may be erased at any moment.
                    archive.write(file, name, ZIP_STORED if file.suffix == ".ogg" else None)
                    counts[name.partition("/")[0]] += 1
            archive.write(database, DATABASE)  # Last, so that an index that damage has cut short lacks it.
        out.flush()
        os.fsync(out.fileno())
    return counts
