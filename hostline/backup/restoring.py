"""Puts a backup in place: all of it or none, and with whatever it replaces set aside."""

import filecmp
import secrets
import shutil
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from hostline.backup.archive import DATABASE, SETTINGS_FILES, Manifest, damaged, unpack
from hostline.backup.saving import files_in, folders
from hostline.store.dumps import PostgresDump, SqliteDump, dump_for
from hostline.support import data_folder
from hostline.support.clock import wall_time
from hostline.support.errors import HostlineError
from hostline.support.settings import Settings


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    set_aside: list[Path]
    """The folders that hold what was replaced."""
    unused_settings: list[Path]
    """The backup's settings files that were put beside those in force."""


def restore(settings: Settings, path: Path, *, keep_venues: bool = False) -> Restored:
    """Where each part goes is up to `settings`, and never to the archive."""
    data_folder.prepare(settings.data_dir)
    try:
        with TemporaryDirectory(prefix=".hostline-restore-", dir=settings.data_dir) as scratch:
            staged, dump = Path(scratch), dump_for(settings)
            manifest = unpack(path, staged)
            places = folders(settings)
            if keep_venues or not (staged / "venues").exists():
                places.pop("venues", None)
            elif not settings.venue:
                raise HostlineError(
                    f"{path} holds venue files, from {manifest.venue_folder!r}. Say where they go, as in "
                    "`hostline --venue DIR restore FILE`, or leave them out with --keep-venues."
                )
            if manifest.engine != dump.engine:
                raise HostlineError(
                    f"{path} holds a {manifest.engine} database, but the settings name {dump.engine}. "
                    "Set HOSTLINE_DATABASE_URL to one of the same kind, or unset it for SQLite."
                )
            if not dump.is_sound(staged / DATABASE):
                raise damaged(path, "its database cannot be read")
            dump.require_idle()
            return Restored(manifest, *_put_in_place(settings, staged, places, dump))
    except OSError as error:
        about = f" ({error.filename})" if error.filename else ""
        raise HostlineError(f"Cannot restore {path}: {error.strerror}{about}.") from error


def _put_in_place(
    settings: Settings, staged: Path, places: dict[str, Path], dump: SqliteDump | PostgresDump
) -> tuple[list[Path], list[Path]]:
    with ExitStack() as undo:
        swap = _Swap(undo)
        if isinstance(dump, PostgresDump):
            dump.set_aside(swap.aside(settings.data_dir) / "postgres.dump")
        for section, folder in places.items():
            swap.folder(folder, staged / section, list(files_in(folder, settings, dump.files)))
        unused = _settings_files(settings, staged / "settings", swap)
        if isinstance(dump, PostgresDump):
            dump.load(staged / DATABASE)  # Last, as the one step that cannot be taken back.
        else:
            for file in dump.files:  # A log that stayed would be replayed into the restored file.
                swap.set_aside(dump.path.parent, file)
            swap.move(staged / DATABASE, dump.path)
        undo.pop_all()
    return sorted(folder for folder in swap.asides if folder.exists()), unused


def _settings_files(settings: Settings, staged: Path, swap: "_Swap") -> list[Path]:
    """One goes in only where there is none, and only if it points at the places that have just been restored."""
    try:
        theirs = Settings.load(staged)
        agrees = all(getattr(theirs, name) == getattr(settings, name) for name in ("data_dir", "database_url", "venue"))
    except HostlineError:
        agrees = False
    unused = []
    for name in SETTINGS_FILES:
        source, target = staged / name, Path(name).absolute()
        if not source.exists() or _same(source, target):
            continue
        if target.exists() or not agrees:
            unused.append(target := target.with_name(f"{name}.from-backup"))
        swap.file(target.parent, source, target)
    return unused


class _Swap:
    """Moves files one at a time, since a folder may be a mount. Each move leaves its reverse on `undo`."""

    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo
        # Hidden, so that it is neither served as a venue nor backed up.
        self._name = f".before-restore-{wall_time():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        self.asides: set[Path] = set()

    def aside(self, root: Path) -> Path:
        self.asides.add(root / self._name)
        return root / self._name

    def folder(self, root: Path, staged: Path, present: Collection[Path]) -> None:
        incoming = {root / file.relative_to(staged): file for file in staged.rglob("*") if file.is_file()}
        for file in present:
            if file not in incoming:
                self.set_aside(root, file)
        for target, source in incoming.items():
            self.file(root, source, target)

    def file(self, root: Path, source: Path, target: Path) -> None:
        if not _same(source, target):
            self.set_aside(root, target)
            self.move(source, target)

    def set_aside(self, root: Path, file: Path) -> None:
        if file.exists() or file.is_symlink():
            self.aside(root).mkdir(mode=0o700, exist_ok=True)
            self.move(file, self.aside(root) / file.relative_to(root))

    def move(self, source: Path, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            shutil.move(source, target)
        except OSError:
            if source.is_file():
                target.unlink(missing_ok=True)  # Part of a copy to another disk.
            raise
        self._undo.callback(shutil.move, target, source)


def _same(source: Path, target: Path) -> bool:
    return target.is_file() and filecmp.cmp(source, target, shallow=False)
