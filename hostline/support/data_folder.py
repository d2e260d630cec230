"""The folder that holds the database, recordings and generated secrets."""

import os
import secrets
import tempfile
from base64 import b64encode
from contextlib import suppress
from pathlib import Path

from hostline.support.errors import HostlineError
from hostline.support.settings import Settings


def prepare(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise HostlineError(
            f"Cannot write to the data folder {folder}: {error.strerror}. "
            "Fix its permissions, or set HOSTLINE_DATA_DIR to a folder that you can write to."
        ) from error


def operator_key(settings: Settings) -> str:
    if settings.api_key:
        return settings.api_key.get_secret_value()
    return _kept_secret(settings.data_dir / "api_key", "hl_" + secrets.token_urlsafe(32))


def webhook_secret(settings: Settings) -> str:
    if settings.webhook_secret:
        return settings.webhook_secret.get_secret_value()
    return _kept_secret(settings.data_dir / "webhook_secret", "whsec_" + b64encode(secrets.token_bytes(32)).decode())


def _kept_secret(path: Path, fresh: str) -> str:
    if not path.exists():
        # Linking publishes the file whole, and lets only the first of two starting processes win.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(fresh)
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    if secret := path.read_text().strip():
        return secret
    raise HostlineError(f"{path} is empty. Delete it, and a new secret is generated.")
