"""Voices that are loaded once, and speech that is kept between runs."""

import tempfile
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path

from hostline.providers.local.piper import PiperModel

KEPT = Path(tempfile.gettempdir()) / "hostline-bench"
piper = cache(PiperModel)


def kept(key: str, make: Callable[[], bytes]) -> bytes:
    path = KEPT / sha256(key.encode()).hexdigest()
    if not path.exists():
        KEPT.mkdir(exist_ok=True)
        path.write_bytes(make())
    return path.read_bytes()
