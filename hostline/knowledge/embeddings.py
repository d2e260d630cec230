"""The models that turn passages and questions into vectors."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from hostline.support.errors import HostlineError
from hostline.support.settings import Settings

if TYPE_CHECKING:
    from openai import OpenAI

Vectors = NDArray[np.float32]
OPENAI_DEFAULT = "text-embedding-3-small"
OPENAI_TIMEOUT_S = 4


class Embeddings(Protocol):
    name: str
    """Vectors made under different names are never mixed."""

    def load(self) -> None: ...

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit row per text. Blocks, and raises `HostlineError`."""


class OpenAIEmbeddings:
    def __init__(self, settings: Settings, model: str) -> None:
        if not (settings.openai_api_key or settings.openai_base_url):
            raise HostlineError("HOSTLINE_KNOWLEDGE_EMBEDDINGS names openai, which is not set up. Set OPENAI_API_KEY.")
        self._key = settings.openai_api_key
        self._url = settings.openai_base_url or "https://api.openai.com/v1"
        self._model = model or OPENAI_DEFAULT
        self.name = f"{self._model} at {self._url}"

    @cached_property
    def _client(self) -> "OpenAI":
        from openai import OpenAI

        key = self._key.get_secret_value() if self._key else "none"
        return OpenAI(api_key=key, base_url=self._url, timeout=OPENAI_TIMEOUT_S, max_retries=1)

    def load(self) -> None:
        _ = self._client.embeddings

    def embed(self, texts: Sequence[str]) -> Vectors:
        from openai import OpenAIError

        valid = [text.encode(errors="replace").decode() for text in texts]
        try:
            answer = self._client.embeddings.create(model=self._model, input=valid)
            rows = {item.index: item.embedding for item in answer.data}
            vectors = np.array([rows[row] for row in range(len(texts))], dtype=np.float32)
        except (OpenAIError, ValueError, LookupError, AttributeError, TypeError) as error:
            # The service's own message may quote the key.
            raise HostlineError(
                f"OpenAI gave no embeddings ({type(error).__name__}). "
                "Check OPENAI_API_KEY, OPENAI_BASE_URL and HOSTLINE_KNOWLEDGE_EMBEDDINGS."
            ) from None
        return unit_rows(vectors)


def unit_rows(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9), dtype=np.float32)
