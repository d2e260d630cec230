"""Understanding with no hosted model: matching by examples, and a trained tagger."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hostline.offline.cards import IntentMatcher
    from hostline.offline.model import OfflineLLM

__all__ = ["IntentMatcher", "OfflineLLM"]
_MODULES = {"IntentMatcher": "intents", "OfflineLLM": "model"}


def __getattr__(name: str) -> object:
    # These import LiveKit, which the tagger and its trainer do without.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
