"""What a text is about, among the things that visitors ask. A small model alone does not link "a view" to "the bay"."""

from pathlib import Path

import numpy as np

from hostline.knowledge.embeddings import Embeddings, Vectors, unit_rows
from hostline.knowledge.stores import digest
from hostline.models.files import cached_folder
from hostline.models.loading import LocalModel

EXAMPLES = Path(__file__).with_name("topics.txt")
NO_TOPIC = 0.4
"""A text that is less similar than this to every topic is probably about none of them."""
SOFTNESS = 0.05
"""A topic that is this much less similar than another is e times less likely."""

_FILE = "centres.npy"


class Topics(LocalModel[Vectors]):
    """The centre of each topic's examples. They are kept with the models, since embedding them takes over a second."""

    def __init__(self, model: Embeddings) -> None:
        super().__init__(f"knowledge topics for {model.name}")
        self._model = model

    def of_question(self, vector: Vectors) -> Vectors:
        """A share for each topic. What they lack of 1 is the chance that it is about something else."""
        odds = np.exp((self._similarities(vector[np.newaxis])[0] - NO_TOPIC) / SOFTNESS)
        return np.asarray(odds / (1 + odds.sum()), dtype=np.float32)

    def of_passages(self, vectors: Vectors) -> Vectors:
        """A row for each, from 0 to 1 per topic. These are not shares, because a paragraph can cover several."""
        similarities = self._similarities(vectors)
        nearest = similarities.max(axis=1, keepdims=True).clip(NO_TOPIC)
        return np.asarray(np.exp((similarities - nearest) / SOFTNESS), dtype=np.float32)

    def _similarities(self, vectors: Vectors) -> Vectors:
        # Unlike `@`, this stays on one core.
        return np.asarray(np.einsum("ij,kj->ik", unit_rows(vectors), self._loaded()))

    def _locate(self) -> Path:
        text = EXAMPLES.read_text(encoding="utf-8")

        def build(folder: Path) -> None:
            lines = (line.partition(": ")[2] for line in text.splitlines() if line and not line.startswith("#"))
            centres = [self._model.embed(line.split(" | ")).mean(axis=0) for line in lines]
            np.save(folder / _FILE, unit_rows(np.array(centres)))

        return cached_folder(f"topics-{digest(self._model.name + text)}", build) / _FILE

    def _open(self, path: Path) -> Vectors:
        return np.asarray(np.load(path), dtype=np.float32)
