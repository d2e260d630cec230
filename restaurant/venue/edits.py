"""Writes to a venue's files: whole or not at all, never over a newer version, and in a way that can be undone."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from uuid import uuid4
from zipfile import ZipFile

from filelock import FileLock

from hostline.support.errors import Conflict, InvalidRequest

Contents = Mapping[str, bytes | None]
"""By each file's path within the folder. None is a file that is not there."""
MOST_UNDONE = 20


class Edited(Conflict):
    def __init__(self) -> None:
        super().__init__("That has been changed elsewhere since you opened it. Reload, and make your change again.")


class Edits:
    def __init__(self, folder: Path, history: Path) -> None:
        self._folder = folder
        self._history = history / hashlib.sha256(bytes(folder.resolve())).hexdigest()[:16]

    def read(self, names: Iterable[str]) -> dict[str, bytes | None]:
        return {name: path.read_bytes() if (path := self._path(name)).is_file() else None for name in names}

    def version(self, names: Iterable[str]) -> str:
        return version_of(self.read(names))

    def write(self, title: str, contents: Contents, *, version: str | None, can_undo: bool = True) -> None:
        """`version` is of the same files, as they were read."""
        self._history.mkdir(parents=True, exist_ok=True)
        with FileLock(self._history / "lock"):
            before = self.read(contents)
            if version not in (None, version_of(before)):
                raise Edited
            if before == contents:
                return
            earlier = self._steps()
            step = self._history / f"{int(earlier[-1].stem) + 1 if earlier else 1:09}.zip"
            with ZipFile(draft := step.with_suffix(".tmp"), "w") as archive:
                archive.comment = json.dumps(
                    {"title": title, "names": [*contents], "after": version_of(contents)}
                ).encode()
                for name, content in before.items():
                    archive.writestr(name, content) if content is not None else None
            self._put(contents)
            draft.replace(step) if can_undo else draft.unlink()
            for old in earlier[:-MOST_UNDONE]:
                old.unlink()

    @property
    def last(self) -> str | None:
        """The title of the edit that `undo` would take back."""
        if not (steps := self._steps()):
            return None
        with ZipFile(steps[-1]) as archive:
            return str(json.loads(archive.comment)["title"])

    def before_last(self) -> Contents:
        if not (steps := self._steps()):
            raise Conflict("There is nothing to undo.")
        with ZipFile(steps[-1]) as archive:
            edit = json.loads(archive.comment)
            if self.version(edit["names"]) != edit["after"]:
                raise Conflict("The file has been edited by hand since then, and undoing would lose that.")
            return {name: archive.read(name) if name in archive.namelist() else None for name in edit["names"]}

    def undo(self) -> None:
        self._history.mkdir(parents=True, exist_ok=True)
        with FileLock(self._history / "lock"):
            self._put(self.before_last())
            self._steps()[-1].unlink()

    def _steps(self) -> list[Path]:
        return sorted(self._history.glob("*.zip"))

    def _path(self, name: str) -> Path:
        path = (self._folder / name).resolve()
        if not path.is_relative_to(self._folder.resolve()):
            raise InvalidRequest(f"{name} leads out of the venue's folder, so it cannot be edited here.")
        return path

    def _put(self, contents: Contents) -> None:
        try:
            for name, content in sorted(contents.items(), key=lambda pair: pair[1] is None):
                path = self._path(name)
                if content is None:
                    path.unlink(missing_ok=True)
                    continue
                path.parent.mkdir(parents=True, exist_ok=True)
                draft = path.with_name(f".{uuid4().hex}.tmp")
                try:
                    draft.write_bytes(content)
                    draft.replace(path)
                finally:
                    draft.unlink(missing_ok=True)
        except OSError as error:
            raise Conflict(f"The venue's folder cannot be written to: {error.strerror}.") from error


def version_of(contents: Contents) -> str:
    digests = sorted(
        (name, hashlib.sha256(content).hexdigest()) for name, content in contents.items() if content is not None
    )
    return hashlib.sha256(repr(digests).encode()).hexdigest()[:32]
