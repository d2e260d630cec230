import pytest

from hostline import Settings
from hostline.knowledge import Library
from hostline.knowledge.topics import Topics
from hostline.models.embeddings import Embedder

FAQ = """\
question,answer
Is there parking?,There is a garage next door.
Can I bring my dog?,Dogs are welcome on the patio.
What is the wifi password?,Ask for the Zanzibar network.
"""


@pytest.fixture(scope="session")
def embedder():
    embedder = Embedder()
    Topics(embedder).fetch()  # Or the first test would see their examples being embedded.
    return embedder


class Watched:
    """The real model, with a record of what it embeds and a hook that runs first."""

    def __init__(self, embedder):
        self.name, self.load, self._embedder = embedder.name, embedder.load, embedder
        self.texts = []
        self.before = lambda _texts: None

    def embed(self, texts):
        self.before(texts)
        self.texts += texts
        return self._embedder.embed(texts)


@pytest.fixture
def model(embedder):
    return Watched(embedder)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "knowledge").mkdir()
    (tmp_path / "knowledge" / "faq.csv").write_text(FAQ)
    return tmp_path / "knowledge"


@pytest.fixture
def open_knowledge(tmp_path, folder, model):
    """Each one starts from the disk alone, as a new process does."""
    return lambda **settings: Library(Settings(data_dir=tmp_path / "data", **settings), model)(folder)
