"""Something read from a venue's files, which follows edits and outlasts bad ones."""

import hashlib
import logging
import os
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Generic, TypeVar
from zipfile import BadZipFile, ZipFile

from hostline.support.errors import HostlineError

ValueT = TypeVar("ValueT")
Stamp = list[tuple[str, int, int, int]]
logger = logging.getLogger(__name__)


def stamp_of(folder: Path, names: Collection[str]) -> Stamp:
    """Differs after any edit to the files with these lower-case names."""
    try:
        with os.scandir(folder) as entries:
            found = [(entry.name, entry.stat()) for entry in entries if entry.name.lower() in names]
    except OSError:
        return []
    return sorted((name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in found)


class Live(Generic[ValueT]):
    """`names` are the files that `load` reads, in lower case.

    The last good files are also kept under `copies`, for a process that starts during a bad edit.
    """

    def __init__(self, folder: Path, names: Collection[str], load: Callable[[Path], ValueT], copies: Path) -> None:
        self._folder = folder
        self._names = names
        self._load = load
        self._copy = copies / f"{hashlib.sha256(repr((folder.resolve(), sorted(names))).encode()).hexdigest()[:16]}.zip"
        self._reading = threading.Lock()
        self.problem: HostlineError | None = None
        self._stamp = self._look()
        try:
            self._value = self._read(self._stamp)
        except HostlineError as error:
            try:
                self._value = self._read_copy()
            except (OSError, BadZipFile, HostlineError):
                raise error from None
            self._complain(error)

    def __call__(self) -> ValueT:
        if self._look() != self._stamp:
            with self._reading:
                if (stamp := self._look()) != self._stamp:
                    try:
                        self._value, self.problem = self._read(stamp), None
                    except HostlineError as error:
                        self._complain(error)
                    self._stamp = stamp
        return self._value

    def _look(self) -> Stamp:
        return stamp_of(self._folder, self._names)

    def _read(self, stamp: Stamp) -> ValueT:
        value = self._load(self._folder)
        with suppress(OSError):  # Without a copy, only a process that starts during a bad edit is affected.
            self._copy.parent.mkdir(exist_ok=True)
            with TemporaryDirectory(dir=self._copy.parent) as scratch:
                with ZipFile(draft := Path(scratch, "copy"), "w", strict_timestamps=False) as archive:
                    for name, *_ in stamp:
                        archive.write(self._folder / name, name)
                # With no files there is no version to keep, and files that changed meanwhile are unproven.
                if not stamp:
                    self._copy.unlink(missing_ok=True)
                elif self._look() == stamp:
                    draft.replace(self._copy)
        return value

    def _read_copy(self) -> ValueT:
        with ZipFile(self._copy) as archive, TemporaryDirectory() as scratch:
            folder = Path(scratch, self._folder.resolve().name)  # A venue's id comes from its folder's name.
            archive.extractall(folder)
            return self._load(folder)

    def _complain(self, error: HostlineError) -> None:
        self.problem = error
        logger.error("%s The last good version stays in use.", error)
