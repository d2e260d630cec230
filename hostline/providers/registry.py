"""The providers that a process knows. Local models are loaded once and shared by all of its calls."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from hostline.conversation import BaseAgent
from hostline.conversation.dialogue_agent import DialogueAgent
from hostline.knowledge.topics import Topics
from hostline.models.embeddings import Embedder
from hostline.models.loading import LocalModel
from hostline.offline import IntentMatcher
from hostline.providers.choice import Choice, Stage, choose
from hostline.providers.hosted import import_plugin
from hostline.providers.languages import piper_voices
from hostline.providers.local.piper import PiperModel
from hostline.providers.local.whisper import WhisperModel
from hostline.providers.plugins import Plugins
from hostline.support.errors import InvalidRequest
from hostline.support.settings import Settings

ModelT = TypeVar("ModelT", bound=LocalModel[Any])
MAX_LOCAL_MODELS = 12


class Overrides(Protocol):
    """The part of a session's config that changes its providers."""

    @property
    def stt_provider(self) -> str | None: ...
    @property
    def llm_provider(self) -> str | None: ...
    @property
    def llm_model(self) -> str | None: ...
    @property
    def tts_provider(self) -> str | None: ...
    @property
    def voice_id(self) -> str | None: ...


class _NoOverrides:
    stt_provider = llm_provider = llm_model = tts_provider = voice_id = None


@dataclass(frozen=True)
class Lineup:
    """One call's providers, each in failover order."""

    stt: list[Choice]
    llm: list[Choice]
    tts: list[Choice]

    def choices(self) -> list[Choice]:
        return [*self.stt, *self.llm, *self.tts]

    def vendors(self) -> set[str]:
        return {choice.vendor for choice in self.choices() if choice.vendor}


class Providers:
    def __init__(
        self,
        settings: Settings,
        managed_agents: Collection[str] = (),
        agents: Sequence[type[BaseAgent[Any]]] = (),
        plugins: Plugins | None = None,
    ) -> None:
        self.plugins = plugins or Plugins()
        self._agent_voices = sorted({agent.voices["piper"] for agent in agents if "piper" in agent.voices})
        self._taggers = [*{agent.tagger for agent in agents if issubclass(agent, DialogueAgent) and agent.tagger}]
        self._managed_agents = managed_agents
        self._settings = settings
        self._models: dict[tuple[type, str | None], Any] = {}
        self.embedder = self._shared(Embedder, settings.embeddings)
        self.matcher = IntentMatcher(self.embedder.embed)
        for vendor in self.lineup(_NoOverrides()).vendors():
            import_plugin(vendor)

    def lineup(self, config: Overrides) -> Lineup:
        def listed(stage: Stage, override: str | None) -> list[Choice]:
            agents = self._managed_agents if stage == "llm" else ()
            return choose(stage, self._settings, override, agents, self.plugins.names(stage))

        models, voices = listed("llm", config.llm_provider), listed("tts", config.tts_provider)
        if config.llm_model:
            models[0] = replace(models[0], model=config.llm_model)
        if config.voice_id and voices[0].provider == "piper":
            voices[0] = Choice("tts", "piper", config.voice_id)
        lineup = Lineup(listed("stt", config.stt_provider), models, voices)
        for choice in lineup.choices():
            if choice.from_app and choice.model and not self.plugins.takes(choice.stage, choice.provider, "model"):
                raise InvalidRequest(
                    f"{choice} names a model, but the factory of {choice.provider} has no `model` parameter. Add one."
                )
        return lineup

    def local_models(self, config: Overrides, *, audio: bool) -> list[LocalModel[Any]]:
        """In the order that a call needs them."""
        lineup = self.lineup(config)
        voices = [self.voice(c.model) for c in lineup.tts if audio and c.provider == "piper"]
        voices += [self.voice(name) for name in (*self._agent_voices, *piper_voices(self._settings)) if voices]
        ears = [self.ear(c.model) for c in lineup.stt if audio and c.provider == "whisper"]
        embeds = any(choice.local for choice in lineup.llm) or self._settings.knowledge_embeddings == "local"
        tags = self._settings.shortcuts or any(choice.local for choice in lineup.llm)
        topics = [Topics(self.embedder)] if self._settings.knowledge_embeddings == "local" else []
        return [*voices, *ears, *(self._taggers if tags else []), *([self.embedder] if embeds else []), *topics]

    async def fetch(self, config: Overrides, *, audio: bool) -> None:
        for model in self.local_models(config, audio=audio):
            try:
                await asyncio.to_thread(model.fetch)
            except Exception:
                # A name that leads nowhere must not use up one of the places.
                self._models = {key: kept for key, kept in self._models.items() if kept is not model}
                raise

    def load(self, *, audio: bool) -> None:
        """Blocks until the default providers can answer at full speed."""
        for model in self.local_models(_NoOverrides(), audio=audio):
            model.load()

    def voice(self, name: str | None) -> PiperModel:
        model = self._shared(PiperModel, name)
        model.find_voice = self.voice
        return model

    def ear(self, name: str | None) -> WhisperModel:
        return self._shared(WhisperModel, name)

    def _shared(self, kind: type[ModelT], name: str | None) -> ModelT:
        if (kind, name) not in self._models:
            if len(self._models) >= MAX_LOCAL_MODELS:
                raise InvalidRequest(f"This process already holds {MAX_LOCAL_MODELS} local models. Use one of them.")
            make: Callable[..., ModelT] = kind
            self._models[kind, name] = make(name) if name else make()
        model: ModelT = self._models[kind, name]
        return model
