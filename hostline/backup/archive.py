"""The archive: a zip of a manifest, the database, and the folders `data/`, `venues/` and `settings/`."""

import errno
import shutil
import zlib
from datetime import datetime
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from pydantic import BaseModel, ValidationError

from hostline.support.errors import HostlineError

MANIFEST, DATABASE = "hostline-backup.json", "database"
SETTINGS_FILES = (".env", "hostline.toml")
FORMAT = 1
NAME_OFFSET = 30  # Of a zip's first member, which here is the manifest.


class Manifest(BaseModel):
    format: int = FORMAT
    made_at: datetime
    engine: str
    venue_folder: str | None
    """Where `venues/` came from. It is only ever shown: an archive does not choose where it is restored to."""


def is_backup(path: Path) -> bool:
    """By how it starts, so that one that was cut short is still known."""
    with path.open("rb") as file:
        start = file.read(NAME_OFFSET + len(MANIFEST))
    return start.startswith(b"PK") and start[NAME_OFFSET:] == MANIFEST.encode()


def damaged(path: Path, how: object) -> HostlineError:
    return HostlineError(f"{path} is damaged ({how}). Nothing was changed. Restore another backup.")


def unpack(path: Path, into: Path) -> Manifest:
    """Checks every name and checksum. It makes only plain files, and only under `into`."""
    if not is_backup(path):
        raise HostlineError(f"{path} is not a Hostline backup. Name a file that `hostline backup` wrote.")
    try:
        with ZipFile(path) as archive:
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
            if manifest.format > FORMAT:
                raise HostlineError(f"{path} was written by a newer release. Upgrade Hostline.")
            archive.getinfo(DATABASE)
            for member in archive.infolist():
                target = into / member.filename
                if not (_belongs(member.filename) and target.is_relative_to(into)) or target.exists():
                    raise damaged(path, f"no backup holds {member.filename!r}")
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, target.open("xb") as file:
                    shutil.copyfileobj(source, file)
                # A venue's files may be read by another user, such as a container's. The rest is secret.
                shared = member.external_attr >> 16 & 0o755 if member.filename.startswith("venues/") else 0
                target.chmod(0o600 | shared)
    except ValidationError as error:
        raise damaged(path, "its manifest cannot be read") from error
    except (BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError) as error:
        raise damaged(path, error) from error
    except OSError as error:
        if error.errno in (errno.EINVAL, None):  # A seek to an offset that cannot be, or data that will not expand.
            raise damaged(path, "its index cannot be read") from error
        raise
    return manifest


def _belongs(name: str) -> bool:
    section, *parts = name.split("/")
    if section in ("data", "venues"):
        return bool(parts) and all(part and part[0] != "." for part in name.replace("\\", "/").split("/"))
    return name in (MANIFEST, DATABASE, *(f"settings/{file}" for file in SETTINGS_FILES))
