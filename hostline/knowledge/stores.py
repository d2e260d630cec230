"""Where an index's vectors are searched: in this process, or in Chroma."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

import numpy as np

from hostline.knowledge.embeddings import Vectors
from hostline.support.errors import HostlineError

CHROMA_NEIGHBOURS = 200
CHROMA_BUILD_TIMEOUT_S = 15.0
CHROMA_SEARCH_TIMEOUT_S = 3.0
_CHROMA_BATCH = 1000
_CHROMA_PORT = 8000


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


class Store(Protocol):
    def similarities(self, query: Vectors) -> Vectors:
        """The dot product of `query` with each text that the store was made with."""


class EmbeddedStore:
    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors

    def similarities(self, query: Vectors) -> Vectors:
        # Unlike `@`, this stays on one core and leaves the other to the calls.
        return np.asarray(np.einsum("ij,j->i", self._vectors, query))


class ChromaStore:
    """A collection on a Chroma server, brought in line with `texts`. Its embedded mode allows only one process."""

    def __init__(self, url: str, name: str, texts: Sequence[str], vectors: Vectors) -> None:
        from chromadb.api import ServerAPI
        from chromadb.api.models.Collection import Collection
        from chromadb.config import Settings, System

        self._rows = {digest(text): row for row, text in enumerate(texts)}
        with _explained():
            settings = Settings(
                chroma_api_impl="chromadb.api.fastapi.FastAPI",
                chroma_server_host=url,
                chroma_server_http_port=_CHROMA_PORT,
                anonymized_telemetry=False,
            )
            # `HttpClient` has no timeout to set, and makes requests before its session can be reached.
            server = System(settings).instance(ServerAPI)  # type: ignore[type-abstract]
            session = server._session  # type: ignore[attr-defined]
            session.timeout = CHROMA_BUILD_TIMEOUT_S
            model = server.get_or_create_collection(f"hostline-{digest(name)}", metadata={"hnsw:space": "ip"})
            self._collection = Collection(server, model, embedding_function=None)
            held = set(self._collection.get(include=[])["ids"])
            for ids in _batches([key for key in self._rows if key not in held]):
                rows = [self._rows[key] for key in ids]
                self._collection.upsert(ids, embeddings=vectors[rows], documents=[texts[row] for row in rows])
            for ids in _batches(list(held - self._rows.keys())):
                self._collection.delete(ids)
        session.timeout = CHROMA_SEARCH_TIMEOUT_S

    def similarities(self, query: Vectors) -> Vectors:
        with _explained():
            found = self._collection.query(query, n_results=CHROMA_NEIGHBOURS, include=["distances"])
        distances = (found["distances"] or [[]])[0]
        # Whatever was not returned is no nearer than the last one that was.
        products = np.full(len(self._rows), 1 - max(distances, default=1), dtype=np.float32)
        for key, distance in zip(found["ids"][0], distances, strict=True):
            if key in self._rows:
                products[self._rows[key]] = 1 - distance
        return products


def _batches(ids: list[str]) -> Iterator[list[str]]:
    return (ids[start : start + _CHROMA_BATCH] for start in range(0, len(ids), _CHROMA_BATCH))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The client raises its own errors, its HTTP library's and plain ones.
        raise HostlineError(
            f"Chroma did not answer ({type(error).__name__}). Check that it is running at HOSTLINE_CHROMA_URL."
        ) from error
