"""The folders of documents that a process answers from."""

from importlib.util import find_spec
from pathlib import Path

from hostline.knowledge.embeddings import Embeddings, OpenAIEmbeddings
from hostline.knowledge.folder import Knowledge
from hostline.knowledge.topics import Topics
from hostline.models.embeddings import DEFAULT, Embedder
from hostline.support.errors import HostlineError
from hostline.support.settings import Settings


class Library:
    """Call it with a folder to get that folder's one `Knowledge`. Nothing is read until it is needed."""

    def __init__(self, settings: Settings, local: Embeddings | None = None) -> None:
        self._settings = settings
        self.model = _choose_model(settings, local)
        # How near a topic a text must be was measured on the local model, and hosted ones have other scales.
        self._topics = None if isinstance(self.model, OpenAIEmbeddings) else Topics(self.model)
        self._folders: dict[Path, Knowledge] = {}
        if settings.chroma_url and not find_spec("chromadb"):
            raise HostlineError("HOSTLINE_CHROMA_URL is set, but Chroma's client is missing. Install hostline[chroma].")

    def __call__(self, folder: Path) -> Knowledge:
        folder = folder.absolute()
        return self._folders.setdefault(folder, Knowledge(folder, self._settings, self.model, self._topics))

    def warm_up(self) -> None:
        """Blocks until every folder asked for so far is indexed."""
        for knowledge in list(self._folders.values()):
            knowledge.warm_up()

    def close(self) -> None:
        for knowledge in list(self._folders.values()):
            knowledge.close()


def _choose_model(settings: Settings, local: Embeddings | None) -> Embeddings:
    provider, _, model = (part.strip() for part in settings.knowledge_embeddings.partition(":"))
    if provider.lower() == "openai":
        return OpenAIEmbeddings(settings, model)
    if provider.lower() != "local" or model:
        raise HostlineError("HOSTLINE_KNOWLEDGE_EMBEDDINGS is invalid. Use local, openai or openai:MODEL.")
    return local or Embedder(settings.embeddings or DEFAULT)
