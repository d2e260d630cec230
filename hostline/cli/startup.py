"""What every command does first."""

import asyncio
import gc
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from hostline.app_file import load_app
from hostline.support.errors import HostlineError
from hostline.support.logs import configure_logging
from hostline.support.settings import Settings, read_dotenv

if TYPE_CHECKING:
    from hostline.sessions.manager import SessionManager

CALLER_VOICE = "en_US-john-medium"


def load_settings(*, quiet: bool = False) -> Settings:
    """`quiet` is for commands whose terminal shows the conversation."""
    settings = Settings.load()
    for name, value in read_dotenv(Path.cwd()).items():
        if not os.environ.get(name):
            os.environ[name] = value  # For libraries and tools that read their own variables.
    configure_logging("error" if quiet and "log_level" not in settings.model_fields_set else settings.log_level)
    return settings


def open_manager(app_file: Path, *, quiet: bool = False) -> "SessionManager":
    settings = load_settings(quiet=quiet)
    from hostline.sessions.manager import SessionManager

    manager = SessionManager(load_app(app_file), settings)
    gc.freeze()  # A full collection over everything imported would stall a call for 100 ms or more.
    return manager


def chosen_venue(manager: "SessionManager", asked: str | None) -> str | None:
    """The venue that `--at` names, or else the only one. None if the app has no venues."""
    if venue := manager.find_venue(asked):
        return venue.id
    ids = [venue.id for venue in manager.runtime.app.venues(manager.runtime.services)]
    if ids or asked:
        cause = f"There is no venue {asked!r}." if asked else "There are several venues."
        raise HostlineError(f"{cause} Name one with --at. The venues are: {', '.join(ids) or 'none'}.")
    return None


def on_termination(stop: Callable[[], object]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # Windows has no such handlers, and raises KeyboardInterrupt.
            asyncio.get_running_loop().add_signal_handler(number, stop)
