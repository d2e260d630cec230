"""Downloads models into a cache folder, which repairs itself after a crash or a truncated file."""

import json
import logging
import re
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from platformdirs import user_cache_path

from hostline.models.loading import open_session
from hostline.support.errors import HostlineError

_SIZES = "sizes.json"


def models_folder() -> Path:
    return user_cache_path("hostline") / "models"


def cached_folder(key: str, build: Callable[[Path], None]) -> Path:
    """Return the folder for `key`, first having `build` fill it if it is missing or damaged."""
    folder = models_folder() / re.sub(r"[^\w.-]+", "--", key)
    if _is_whole(folder):
        return folder

    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            # Another process may have built it while this one waited.
            if not _is_whole(folder):
                _rebuild(folder, build)
    except OSError as error:
        raise unwritable(folder.parent, error) from error
    return folder


def unwritable(folder: Path, error: OSError) -> HostlineError:
    return HostlineError(
        f"Cannot store models in {folder}: {error.strerror or error}. "
        "Free some space or make the folder writable, or set XDG_CACHE_HOME to another one."
    )


def local_path(name: str) -> Path | None:
    """The file or folder that a model name points to, or None for a name on the hub."""
    path = Path(name).expanduser()
    if name and path.exists():
        return path.absolute()
    if path.is_absolute() or name.startswith((".", "~")) or len(path.parts) > 2 or path.suffix == ".onnx":
        raise HostlineError(f"There is no model at {name}. Check the path, or give a model's name instead.")
    return None


def _is_whole(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / _SIZES).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False


def _rebuild(folder: Path, build: Callable[[Path], None]) -> None:
    # The name is fixed, so the next attempt clears whatever a killed process left behind.
    partial = Path(f"{folder}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        build(partial)
        sizes = {file.name: file.stat().st_size for file in partial.iterdir()}
        (partial / _SIZES).write_text(json.dumps(sizes))
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


class NotOnHub(HostlineError):
    """The hub answered, and has no such repository or file for this user."""


def cached_files(name: str, repo: str, files: Mapping[str, str]) -> Path:
    """Return a folder holding `files`, which maps each local file name to its path in `repo`."""

    def copy(folder: Path) -> None:
        for local, remote in files.items():
            shutil.copyfile(download(name, repo, remote), folder / local)

    return cached_folder(name, copy)


def download(name: str, repo: str, file: str) -> Path:
    """Return a readable copy of one file of the model `name`, using the network only if there is none."""
    from huggingface_hub import constants, try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    constants.HF_HUB_DISABLE_TELEMETRY = True
    # The client warns about anonymous use and about each retry. Failures are reported below.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        cached = try_to_load_from_cache(repo, file)
        if isinstance(cached, str) and _is_readable(Path(cached)):
            return Path(cached)
        path = _request(name, repo, file, replace=isinstance(cached, str))
    except HFValidationError as error:
        raise NotOnHub(f"{name!r} is neither a model's name nor a folder. Check its spelling.") from error
    if not _is_readable(path):
        raise HostlineError(f"The download of {file} for {name} is damaged. Check the network and try again.")
    return path


def _request(name: str, repo: str, file: str, *, replace: bool) -> Path:
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import HFValidationError

    try:
        # Fails at once with no network, where the download would retry in silence for half a minute.
        get_hf_file_metadata(hf_hub_url(repo, file), timeout=constants.HF_HUB_ETAG_TIMEOUT)
        return Path(hf_hub_download(repo, file, force_download=replace))
    except HFValidationError:
        raise
    except Exception as error:  # The client lets its HTTP library's own errors through.
        if _status(error) in (401, 403, 404):
            raise NotOnHub(
                f"The model {name} was not found: the Hugging Face hub has no {file} in {repo}. "
                "Check the name, or set HF_TOKEN if the model is private."
            ) from error
        if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
            raise unwritable(Path(constants.HF_HUB_CACHE), error) from error
        raise HostlineError(
            f"The model {name} is not on this machine yet, and the Hugging Face hub cannot be reached. "
            "Connect to the internet once to download it, or give the path of a folder that holds it."
        ) from error


def _status(error: BaseException | None) -> int | None:
    while error is not None:
        if (response := getattr(error, "response", None)) is not None:
            return int(response.status_code)
        error = error.__cause__
    return None


def _is_readable(path: Path) -> bool:
    """The client trusts any file in its cache, including a truncated one."""
    from safetensors import safe_open

    try:
        if path.suffix == ".onnx":
            open_session(path, optimize=False)
        elif path.suffix == ".safetensors":
            safe_open(path, framework="numpy")
        else:
            json.loads(path.read_bytes())
    except Exception:  # Each parser has errors of its own, with no common base.
        return False
    return True
