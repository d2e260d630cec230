"""An app's own LiveKit plugins: factories by name, checked at start-up and run for each call."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal

from livekit.agents import llm, stt, tts, vad

from hostline.providers.choice import PROVIDERS, Choice, Stage
from hostline.providers.realtime import RealtimeLLM
from hostline.support.errors import HostlineError

Kind = Stage | Literal["vad"]
Factory = Callable[..., object]

BUILT_IN: dict[str, tuple[str, ...]] = {"vad": ("bundled", "silero"), **{str(k): v for k, v in PROVIDERS.items()}}
BASES: dict[Kind, tuple[type, ...]] = {
    "stt": (stt.STT,),
    "llm": (llm.LLM, llm.RealtimeModel),
    "tts": (tts.TTS,),
    "vad": (vad.VAD,),
}
NAME = re.compile(r"[a-z0-9][a-z0-9_-]*")


class FactoryFailed(HostlineError):
    """A factory raised an error, which is the cause."""


class Plugins:
    def __init__(self, factories: Mapping[Kind, Mapping[str, Factory]] | None = None) -> None:
        self._factories = factories or {}
        for kind, named in self._factories.items():
            example = f'App({kind}={{"acme": acme.{kind.upper()}}})'
            if not isinstance(named, Mapping):
                raise HostlineError(f"An App's {kind} maps names to factories, as in {example}.")
            for name, factory in named.items():
                if not (isinstance(name, str) and NAME.fullmatch(name)):
                    raise HostlineError(f"{name!r} cannot name a plugin. Use lower-case letters, digits, - and _.")
                if name in BUILT_IN[kind]:
                    raise HostlineError(f"The App's {kind} {name!r} has the name of a built-in one. Rename it.")
                if not callable(factory):
                    raise HostlineError(
                        f"The App's {kind} {name!r} is not a factory. Give a class or a function, as in {example}."
                    )

    def names(self, kind: Kind) -> Collection[str]:
        return self._factories.get(kind, {}).keys()

    def takes(self, kind: Kind, name: str, option: str) -> bool:
        return option in inspect.signature(self._factories[kind][name]).parameters

    def make(self, kind: Kind, name: str, **options: object) -> Any:
        """The factory is given each option that has a value, and that it has a parameter for."""
        factory = self._factories[kind][name]
        if "language" in getattr(factory, "keywords", ()):
            options.pop("language", None)  # Every call has one, so it would always override a `partial`'s.
        given = {key: value for key, value in options.items() if value is not None and self.takes(kind, name, key)}
        try:
            plugin = factory(**given)
        except Exception as error:
            raise FactoryFailed(
                f"The App's {kind} {name!r} could not be made. Its factory raised {type(error).__name__}: {error}"
            ) from error
        if not isinstance(plugin, BASES[kind]):
            if inspect.iscoroutine(plugin):
                plugin.close()
            wanted = " or ".join(base.__name__ for base in BASES[kind])
            raise HostlineError(
                f"The App's {kind} {name!r} made a {type(plugin).__name__}. Its factory must return a LiveKit {wanted}."
            )
        if isinstance(plugin, tts.TTS) and plugin.num_channels != 1:
            raise HostlineError(f"The App's tts {name!r} speaks in stereo. Have its factory ask for one channel.")
        return RealtimeLLM(plugin) if isinstance(plugin, llm.RealtimeModel) else plugin

    def check_voices(self, agent: str, voices: Collection[str]) -> None:
        known = [*BUILT_IN["tts"], *self.names("tts")]
        for name in voices:
            if name not in known:
                raise HostlineError(f"{agent} has a voice for the unknown provider {name!r}. Use {', '.join(known)}.")
            if name in self.names("tts") and not self.takes("tts", name, "voice"):
                raise HostlineError(f"{agent} has a voice for {name}, whose factory has no `voice` parameter. Add one.")

    def try_factories(self, listed: Collection[Choice]) -> None:
        """Runs each once. One that no list names may lack its key, and one that needs a call's loop must wait."""
        for stage in PROVIDERS:
            for name in self.names(stage):
                models = [choice.model for choice in listed if (choice.stage, choice.provider) == (stage, name)]
                for model in models or [None]:
                    try:
                        self.make(stage, name, model=model, language="en")
                    except FactoryFailed as error:
                        if models and not isinstance(error.__cause__, RuntimeError):
                            raise

    def load_vad(self, name: str) -> vad.VAD | None:
        """None for a built-in one."""
        if name in BUILT_IN["vad"]:
            return None
        if name not in self.names("vad"):
            known = ", ".join([*BUILT_IN["vad"], *self.names("vad")])
            raise HostlineError(f"HOSTLINE_VAD names the unknown detector {name!r}. Use {known}.")
        detector: vad.VAD = self.make("vad", name)
        return detector
