"""Lists a folder's documents and gathers their passages, falling back on each file's last good version."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from hostline.knowledge.cache import Cache
from hostline.knowledge.passages import Passage
from hostline.knowledge.readers import MAX_PASSAGES, TooCostly, Unreadable, read

MAX_FILES = 500
# Raise this when reading or chunking changes, so that unchanged files are read again.
_READER_VERSION = 2
# Editors' lock and backup files, and the folder of assets that a browser saves beside a page.
_SKIPPED_STARTS = (".", "~", "#", "__MACOSX")
_SKIPPED_ENDS = ("~", ".tmp", ".bak", ".swp", "Thumbs.db", "desktop.ini")
_ASSETS = "_files"

Stamps = dict[str, str]


def stamps(folder: Path) -> Stamps:
    """By relative name, something that changes whenever the file does. Cheap enough for every search."""
    return dict(islice(_walk(folder), MAX_FILES + 1))


def _walk(folder: Path) -> Iterator[tuple[str, str]]:
    for parent, folders, files in os.walk(folder):
        pages = {name.rpartition(".")[0] + _ASSETS for name in files}
        folders[:] = sorted(name for name in folders if not name.startswith(_SKIPPED_STARTS) and name not in pages)
        for name in sorted(files):
            if not (name.startswith(_SKIPPED_STARTS) or name.endswith(_SKIPPED_ENDS)):
                path = Path(parent, name)
                with suppress(OSError):  # It was deleted a moment ago.
                    if path.is_file():
                        about = path.stat()
                        stamp = f"{_READER_VERSION} {about.st_size} {about.st_mtime_ns} {about.st_ctime_ns}"
                        yield path.relative_to(folder).as_posix(), stamp


def gather(
    folder: Path, found: Stamps, cache: Cache, checkpoint: Callable[[], None]
) -> tuple[list[Passage], list[str]]:
    """The passages, and a line for each file that could not be used as it stands."""
    passages: list[Passage] = []
    problems: list[str] = []
    if len(found) > MAX_FILES:
        problems.append(f"{folder} holds over {MAX_FILES} files, and the rest are not read. Remove some.")
    # A name from an old archive may not be valid Unicode.
    sources = {name: name.encode(errors="replace").decode() for name in islice(found, MAX_FILES)}
    for name, source in sources.items():
        checkpoint()
        stamp, current = cache.last_good(source)
        room = MAX_PASSAGES - len(passages)
        try:
            if cause := cache.refusal(source, found[name]):
                raise Unreadable(cause)
            fresh = current if stamp == found[name] else read(folder / name, source, checkpoint)
            if len(fresh) > room:
                raise Unreadable(f"takes the folder over {MAX_PASSAGES:,} passages. Keep only what callers ask about.")
            if fresh is not current:
                cache.keep(source, found[name], current := fresh)
        except Unreadable as error:
            if isinstance(error, TooCostly):
                cache.refuse(source, found[name], str(error))
            current = current if len(current) <= room else []
            problems.append(f"{folder / source} {error}" + (" Its last good version is in use." if current else ""))
        passages += current
    cache.forget_all_but(set(sources.values()))
    return passages, problems
