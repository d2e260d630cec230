"""Sentence embeddings from a small ONNX encoder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hostline.models.files import NotOnHub, cached_files, local_path
from hostline.models.loading import LocalModel, open_session
from hostline.support.errors import HostlineError

DEFAULT = "Xenova/all-MiniLM-L6-v2"

_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 256
# Far more than the tokens above can span. It spares tokenising a whole document to keep its start.
_MAX_CHARS = 8192


class _Encoder:
    def __init__(self, network: Path, tokenizer: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._session = open_session(network)
        self._inputs = [node.name for node in self._session.get_inputs()]
        self.dimensions = len(self.encode("Hello."))

    def encode(self, text: str) -> NDArray[np.float32]:
        # The tokenizer refuses lone surrogates, which JSON can carry.
        valid = text[:_MAX_CHARS].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(valid).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        mean = tokens.mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


class Embedder(LocalModel[_Encoder]):
    """`name` is a hub repository with an ONNX export, a folder laid out like one, or an .onnx file."""

    def __init__(self, name: str = DEFAULT) -> None:
        super().__init__(name)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return one unit row per text, so that a dot product is a cosine."""
        encoder = self._loaded()
        vectors = np.empty((len(texts), encoder.dimensions), dtype=np.float32)
        # One at a time: a quantised network picks its scales per batch, so neighbours would shift a vector.
        for row, text in enumerate(texts):
            vectors[row] = encoder.encode(text)
        return vectors

    def _locate(self) -> Path:
        path = local_path(self.name) or self._download()
        candidates = [path] if path.is_file() else [path / network for network in _NETWORKS]
        for network in candidates:
            if network.is_file() and _tokenizer_for(network).is_file():
                return network
        raise HostlineError(
            f"{path} is not an embedding model. Give a folder that holds model.onnx and tokenizer.json."
        )

    def _download(self) -> Path:
        def files(network: str) -> Path:
            wanted = {"tokenizer.json": "tokenizer.json", "model.onnx": network}
            return cached_files(self.name, self.name, wanted)

        try:
            return files("onnx/model_quantized.onnx")
        except NotOnHub:
            return files("onnx/model.onnx")

    def _open(self, path: Path) -> _Encoder:
        return _Encoder(path, _tokenizer_for(path))


def _tokenizer_for(network: Path) -> Path:
    beside = network.with_name("tokenizer.json")
    return beside if beside.is_file() else network.parent.parent / "tokenizer.json"
