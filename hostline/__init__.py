"""A voice runtime on LiveKit Agents. docs/python-api.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING

from hostline.support.old_paths import RUNTIME_FOLDERS, RUNTIME_MOVES, keep_old_paths

if TYPE_CHECKING:
    from hostline.app import App
    from hostline.app_file import load_app
    from hostline.conversation import BaseAgent, Question, Reply, Userdata, tool
    from hostline.conversation.interruptible import Interruption, Interruptions
    from hostline.resources import CallInfo, Resources
    from hostline.sessions.config import Owner, SessionConfig
    from hostline.sessions.manager import SessionManager
    from hostline.sessions.session import Session
    from hostline.sessions.tool_loop import RunReport
    from hostline.store.guests import Guest
    from hostline.support.errors import HostlineError
    from hostline.support.export import Export
    from hostline.support.settings import Settings
    from hostline.transports import Transport

__all__ = [
    "App",
    "BaseAgent",
    "CallInfo",
    "Export",
    "Guest",
    "HostlineError",
    "Interruption",
    "Interruptions",
    "Owner",
    "Question",
    "Reply",
    "Resources",
    "RunReport",
    "Session",
    "SessionConfig",
    "SessionManager",
    "Settings",
    "Transport",
    "Userdata",
    "load_app",
    "tool",
]

_MODULES = (
    "support.errors",
    "support.settings",
    "app_file",
    "transports",
    "conversation",
    "conversation.interruptible",
    "support.export",
    "app",
    "store.guests",
    "sessions.manager",
)
keep_old_paths(__name__, RUNTIME_MOVES, RUNTIME_FOLDERS)


def __getattr__(name: str) -> object:
    # LiveKit takes seconds to import, and `hostline --help` does not need it.
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"hostline.{module}"), name, None):
                return found
    raise AttributeError(f"module 'hostline' has no attribute {name!r}")
