"""`init`: a folder of the app's starter files, to edit."""

import shlex
import shutil
from pathlib import Path

from hostline.app_file import load_app
from hostline.support.errors import HostlineError


def run_init(app_file: Path, folder: Path) -> None:
    starter = load_app(app_file).starter
    if starter is None:
        raise HostlineError(f"The app in {app_file} has no starter files. Set `starter` on its App.")
    names = sorted(path.relative_to(starter) for path in starter.rglob("*") if path.is_file())
    try:
        if taken := [name for name in names if (folder / name).exists()]:
            raise HostlineError(f"{folder / taken[0]} already exists, so nothing was copied. Name a new folder.")
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(starter / name, folder / name)  # Not its permissions: an install may be read-only.
            print(f"Wrote {folder / name}")
    except OSError as error:
        raise HostlineError(f"Cannot write to {folder}: {error.strerror}. Name another folder.") from error
    print(f"Edit them, set HOSTLINE_VENUE={shlex.quote(str(folder.resolve()))}, and run `check`.")
    print("For several venues, set it to the folder that holds them, and give each its own phone number.")
