"""The real local models, loaded once for a whole run, with a voice that says each clause the same way."""

from contextlib import contextmanager
from functools import cache, partialmethod
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from unittest.mock import patch

from hostline.models.embeddings import _Encoder
from hostline.models.loading import LocalModel
from hostline.providers.local.piper import PiperModel

_load, _say = LocalModel._loaded, PiperModel.say_clause
_models = {}
_encoded_once = cache(_Encoder.encode)  # Every manager would otherwise embed the tools' examples afresh.


def _loaded_once(model):
    return _load(_models.setdefault((type(model), model.name), model))


def _said_steadily(model, folder, clause, **manner):
    manner["steady"] = True
    kept = folder / sha256(repr((model.name, clause, sorted(manner.items()))).encode()).hexdigest()
    if not kept.exists():
        with NamedTemporaryFile(dir=folder, delete=False) as draft:
            draft.write(_say(model, clause, **manner))
        Path(draft.name).replace(kept)
    return kept.read_bytes()


@contextmanager
def steady_models(folder):
    """What has been said is kept in `folder`, which processes may share."""
    with (
        patch.object(LocalModel, "_loaded", _loaded_once),
        patch.object(PiperModel, "say_clause", partialmethod(_said_steadily, folder)),
        patch.object(_Encoder, "encode", _encoded_once),
    ):
        yield
