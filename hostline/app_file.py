"""Loads an app from its file, as `flask` does."""

import importlib.util
import sys
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from hostline.support.errors import HostlineError

if TYPE_CHECKING:
    from hostline.app import App


def default_app_file() -> Path:
    """The bundled app: inside the package when installed, and beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / "_app" / "agent.py"
    return installed if installed.exists() else package.parent / "agent.py"


def load_app(path: str | Path | None = None) -> "App":
    from hostline.app import App

    app = getattr(load_module(Path(path) if path else default_app_file()), "app", None)
    if not isinstance(app, App):
        raise HostlineError(f"{path} defines no app. It needs a line such as: app = hostline.App(agents=[...])")
    return app


def load_module(path: Path) -> ModuleType:
    path = path.resolve()
    name = f"hostline_app_{sha256(bytes(path)).hexdigest()[:8]}"  # An app may load another, to extend it.
    if loaded := sys.modules.get(name):
        return loaded
    spec = importlib.util.spec_from_file_location(name, path) if path.is_file() else None
    if spec is None or spec.loader is None:
        raise HostlineError(f"There is no Python file at {path}. Pass your app's file to --app.")
    # First on the path, so that the app's own `agents` and `tools` win over installed packages of those names.
    sys.path.insert(0, str(path.parent))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
