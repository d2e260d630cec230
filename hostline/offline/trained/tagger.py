"""Runs a trained model on one core."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hostline.models.files import cached_folder
from hostline.models.loading import LocalModel
from hostline.offline.trained.merging import merge, read_weights
from hostline.offline.trained.reading import Labels, Mark, Reading, Tokens, open_tokenizer, read_scores
from hostline.support.errors import HostlineError


class _Network:
    def __init__(self, merged: Path, trained: Path) -> None:
        import ctranslate2

        self.labels, weights = labels_in(trained), read_weights(trained)
        self._head, self._bias = weights["head.weight"].T, weights["head.bias"]
        self._tokenizer = open_tokenizer(merged / "tokenizer.json")
        self._encoder = ctranslate2.Encoder(str(merged), compute_type="int8", intra_threads=1)
        self.read(self.labels.questions[0], "Hello.", ())

    def read(self, question: str, text: str, marks: Sequence[Mark]) -> Reading:
        # The tokenizer refuses lone surrogates, which JSON can carry.
        text = text.encode(errors="replace").decode()
        tokens = Tokens(self._tokenizer, text, marks)
        types = self.labels.token_types(question, tokens.marks)
        states = np.asarray(self._encoder.forward_batch([tokens.ids], token_type_ids=[types]).last_hidden_state)[0]
        return read_scores(self.labels, text, tokens.words, states[tokens.firsts] @ self._head + self._bias)


class Tagger(LocalModel[_Network]):
    """`trained` is the file that `train` wrote. Its base model is fetched and merged with it on first use."""

    def __init__(self, trained: Path) -> None:
        super().__init__(str(trained))
        self._trained = trained

    def read(self, question: str, text: str, marks: Sequence[Mark] = ()) -> Reading:
        """`question` is one of the corpus's. Words past `MOST_TOKENS` are not read."""
        return self._loaded().read(question, text, marks)

    def _locate(self) -> Path:
        if not self._trained.is_file():
            raise HostlineError(f"There is no trained model at {self._trained}. Make it with the train command.")
        base, digest = labels_in(self._trained).base, hashlib.sha256(self._trained.read_bytes()).hexdigest()[:12]
        return cached_folder(f"{base}-{digest}", lambda folder: merge(base, read_weights(self._trained), folder))

    def _open(self, path: Path) -> _Network:
        return _Network(path, self._trained)


def labels_in(trained: Path) -> Labels:
    from safetensors import safe_open

    tensors: Any = safe_open(trained, framework="numpy")
    return Labels.model_validate_json(tensors.metadata()["labels"])
