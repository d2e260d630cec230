"""One folder of documents, searchable and kept up to date."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from hostline.knowledge import scan
from hostline.knowledge.cache import open_cache
from hostline.knowledge.embeddings import Embeddings, Vectors
from hostline.knowledge.index import Hit, Index, texts_to_embed
from hostline.knowledge.stores import ChromaStore, EmbeddedStore, Store, digest
from hostline.knowledge.topics import Topics
from hostline.support.errors import HostlineError
from hostline.support.settings import Settings

logger = logging.getLogger(__name__)

EDIT_WAIT_S = 1.0
FIRST_WAIT_S = 8.0
RELATED_SHARE = 0.75
"""Of the threshold. A model that reads the passages can ignore a poor one, but cannot use one that it never saw."""


class _Closed(HostlineError):
    pass


class Knowledge:
    """Construction is free. The other methods block, and are safe to call from any thread."""

    def __init__(self, folder: Path, settings: Settings, model: Embeddings, topics: Topics | None = None) -> None:
        self.folder = folder
        self.problems: list[str] = []
        """A line for each file that the last refresh could not use."""
        self._settings = settings
        self._model = model
        self._topics = topics
        nothing = np.empty((0, 0), dtype=np.float32)
        self._index = Index([], nothing, model, EmbeddedStore(nothing), topics)
        self._indexed: scan.Stamps | None = None
        self._building = threading.Lock()
        self._starting = threading.Lock()
        self._builder: threading.Thread | None = None
        self._wait_until = self._retry_at = 0.0
        self._failure: HostlineError | None = None
        self._closed = False

    def refresh(self) -> None:
        """Returns once the index matches the files. Raises `HostlineError` if the model or the store fails."""
        with self._building:
            if (found := scan.stamps(self.folder)) != self._indexed:
                self._build(found)
                self._indexed = found

    def search(self, query: str, k: int = 3) -> list[Hit]:
        """Best first, however poor."""
        if scan.stamps(self.folder) != self._indexed:
            self._catch_up()
        if self._indexed is None:
            raise HostlineError(str(self._failure or f"{self.folder} is still being indexed. Try again shortly."))
        return self._index.search(query, k)

    def answer(self, query: str) -> Hit | None:
        """The best passage, if it is good enough to say."""
        hits = self.search(query, 1)
        return hits[0] if hits and hits[0].score >= self._settings.knowledge_threshold else None

    def passages_for(self, query: str, k: int = 3) -> list[Hit]:
        """The passages worth giving to a model that will combine them, best first. More lenient than `answer`."""
        floor = RELATED_SHARE * self._settings.knowledge_threshold
        return [hit for hit in self.search(query, k) if hit.score >= floor]

    def nearness(self, text: str, others: Sequence[str]) -> Vectors:
        """How like each of `others` it is in meaning, up to 1."""
        vectors = self._model.embed([text, *others])
        return np.asarray(vectors[1:] @ vectors[0])

    def describe(self) -> Iterator[str]:
        """What was understood, for `check`."""
        try:
            self.refresh()
        except HostlineError as error:
            yield f"Knowledge: not indexed. {error}"
            return
        counts = Counter(passage.source for passage in self._index.passages)
        yield f"Knowledge: {_count(counts.total(), 'passage')} from {_count(len(counts), 'file')}"
        yield from (f"  {source}: {_count(count, 'passage')}" for source, count in counts.items())
        yield from (f"  {problem}" for problem in self.problems)

    def warm_up(self) -> None:
        """Like `refresh`, but a failure is logged and tried again later: calls can go on without documents."""
        try:
            self.refresh()
        except _Closed:
            pass
        except HostlineError as error:
            logger.error("%s is not indexed. %s", self.folder, error)
            self._failure, self._retry_at = error, time.monotonic() + self._settings.retry_first_s
        else:
            self._failure = None

    def close(self) -> None:
        """Makes a build in progress stop soon. What it has embedded is kept."""
        self._closed = True

    def _catch_up(self) -> None:
        """A small edit shows in this very search. A large one is indexed while the old version answers."""
        with self._starting:
            now = time.monotonic()
            if not (self._builder and self._builder.is_alive()) and now >= self._retry_at:
                self._builder = threading.Thread(target=self.warm_up, name="knowledge")
                self._builder.start()
                # One deadline for all, so that waiting searches cannot use up the process's threads for long.
                self._wait_until = now + (FIRST_WAIT_S if self._indexed is None else EDIT_WAIT_S)
        if self._builder:
            self._builder.join(max(0, self._wait_until - now))

    def _build(self, found: scan.Stamps) -> None:
        path = self._settings.data_dir / "knowledge" / f"{digest(str(self.folder))}.sqlite"
        if not (found or self._indexed or path.exists()):
            return
        with open_cache(path, self._checkpoint) as cache:
            passages, self.problems = scan.gather(self.folder, found, cache, self._checkpoint)
            for problem in self.problems:
                logger.warning("%s", problem)
            texts = texts_to_embed(passages)
            vectors = cache.vectors(texts, self._model)
            url, name = self._settings.chroma_url, f"{self.folder} {self._model.name}"
            store: Store = ChromaStore(url, name, texts, vectors) if url else EmbeddedStore(vectors)
        if passages:
            self._model.load()  # With every vector cached, the first question would pay for this.
        self._index = Index(passages, vectors, self._model, store, self._topics)

    def _checkpoint(self) -> None:
        if self._closed:
            raise _Closed("Hostline is shutting down.")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
