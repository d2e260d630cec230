"""What every local model shares: fetch once, load once, and leave most of a small machine to live calls."""

import os
import threading
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from hostline.support.errors import HostlineError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Engine = TypeVar("Engine")

_FATAL_ONLY = 4


class LocalModel(ABC, Generic[Engine]):
    """Construction is free. The other methods block, and are safe to call from any thread."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._engine: Engine | None = None
        self._loading = threading.Lock()

    def fetch(self) -> None:
        """Put the model on disk, ready to load. Makes no request if it is already there."""
        self._locate()

    def load(self) -> None:
        """Fetch the model if need be, then bring it into memory and warm it up."""
        self._loaded()

    def _loaded(self) -> Engine:
        with self._loading:
            if self._engine is None:
                path = self._locate()
                try:
                    self._engine = self._open(path)
                except HostlineError:
                    raise
                except Exception as error:  # The native libraries' errors have no common base.
                    raise self._unusable(path, error) from error
            return self._engine

    def _unusable(self, path: Path, error: Exception) -> HostlineError:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        return HostlineError(
            f"The model at {path} cannot be loaded ({cause}). "
            "Replace it with a complete copy, or delete it if Hostline downloaded it."
        )

    @abstractmethod
    def _locate(self) -> Path: ...

    @abstractmethod
    def _open(self, path: Path) -> Engine: ...


def open_session(path: Path, *, optimize: bool = True) -> "InferenceSession":
    # Read once, when the library starts.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    # Extra threads, and threads that spin while idle, take the core that the event loop needs.
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.inter_op.allow_spinning", "0")
    if not optimize:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
