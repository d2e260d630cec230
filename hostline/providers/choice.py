"""Which providers to use, from `provider[:model]` lists and the keys that are set."""

import hashlib
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Literal

from hostline.support.errors import InvalidRequest
from hostline.support.settings import Settings, variable_name

Stage = Literal["stt", "llm", "tts"]

DEFAULT_MODELS: dict[tuple[Stage, str], str] = {
    ("stt", "deepgram"): "nova-3",
    ("stt", "assemblyai"): "universal-3-6-pro",
    ("stt", "openai"): "gpt-transcribe",
    ("llm", "openai"): "gpt-6-luna",
    ("llm", "openai-realtime"): "gpt-realtime-2.1",
    ("llm", "anthropic"): "claude-haiku-5-5",
    ("tts", "cartesia"): "sonic-3",
    ("tts", "deepgram"): "aura-2-andromeda-en",
    ("tts", "openai"): "gpt-4o-mini-tts",  # It shuts down on 6 January 2027, and its endpoint has no successor.
}

PROVIDERS: dict[Stage, tuple[str, ...]] = {
    "stt": ("deepgram", "assemblyai", "openai", "whisper"),
    "llm": ("openai", "openai-realtime", "anthropic", "claude-cli", "remote", "offline"),
    "tts": ("cartesia", "openai", "deepgram", "piper"),
}
# With no list given: those of these that have a key, and then the local one.
DEFAULTS: dict[Stage, tuple[str, ...]] = {"stt": ("deepgram",), "llm": ("openai", "anthropic"), "tts": ("cartesia",)}
VENDORS = ("deepgram", "assemblyai", "openai", "anthropic", "cartesia")
LOCAL = {names[-1] for names in PROVIDERS.values()}


@dataclass(frozen=True)
class Choice:
    stage: Stage
    provider: str
    model: str | None = None
    from_app: bool = False
    """It is made by one of the app's factories."""

    @property
    def local(self) -> bool:
        return self.provider in LOCAL and not self.from_app

    @property
    def vendor(self) -> str | None:
        """Whose key and address in the settings it uses."""
        name = self.provider.removesuffix("-realtime")
        return name if name in VENDORS and not self.from_app else None

    @property
    def hosted(self) -> bool:
        """It is a LiveKit plugin, and not a local model, a command or a managed agent."""
        return self.from_app or self.vendor is not None

    def __str__(self) -> str:
        return f"{self.provider}:{self.model}" if self.model else self.provider

    def identity(self, settings: Settings) -> str:
        """Differs when the address or key does, so that correcting either ends a remembered outage."""
        name = self.vendor or self.provider
        account = f"{base_url(settings, name)} {api_key(settings, name)}"
        return f"{self.stage} {self} {hashlib.sha256(account.encode()).hexdigest()[:8]}"


def choose(
    stage: Stage,
    settings: Settings,
    override: str | None = None,
    own: Collection[str] = (),
    plugins: Collection[str] = (),
) -> list[Choice]:
    """In failover order. `override` is a session's own list. The app has `own` managed agents, and `plugins`."""
    source = f"{stage}_provider" if override else f"HOSTLINE_{stage.upper()}"
    names: Sequence[str] = override.split(",") if override else getattr(settings, stage)
    if not names:
        installed = [name for name in DEFAULTS[stage] if api_key(settings, name) and _plugin_installed(name)]
        names = [*installed, PROVIDERS[stage][-1]]
    choices = []
    for name in names:
        provider, _, model = (part.strip() for part in name.partition(":"))
        if provider not in own:
            provider = provider.lower()
            if provider not in (*PROVIDERS[stage], *plugins):
                known = ", ".join([*PROVIDERS[stage], *plugins, *own])
                raise InvalidRequest(f"{source} names the unknown provider {provider!r}. Use {known}.")
        choice = Choice(stage, provider, model or None, from_app=provider in plugins)
        if provider not in (*own, *plugins) and (lacking := _lacking(choice.vendor or provider, settings)):
            raise InvalidRequest(f"{source} names {provider}, which is not set up. {lacking}")
        choices.append(choice)
    return choices


def api_key(settings: Settings, provider: str) -> str | None:
    key = getattr(settings, f"{provider}_api_key", None)
    return key.get_secret_value() if key else None


def base_url(settings: Settings, provider: str) -> str | None:
    url: str | None = getattr(settings, f"{provider}_base_url", None)
    return url and url.rstrip("/")


def _lacking(provider: str, settings: Settings) -> str | None:
    """The remedy, if the provider cannot be used as things stand."""
    if provider in VENDORS and not (api_key(settings, provider) or base_url(settings, provider)):
        return f"Set {variable_name(f'{provider}_api_key')}."
    if provider in VENDORS and not _plugin_installed(provider):
        return f"Install the extra: hostline[{provider}]."
    if provider == "remote" and not (api_key(settings, provider) and base_url(settings, provider)):
        return "Set HOSTLINE_REMOTE_BASE_URL and HOSTLINE_REMOTE_API_KEY."
    if provider == "claude-cli" and not shutil.which(settings.claude_command):
        return f"Put {settings.claude_command} on PATH, or set HOSTLINE_CLAUDE_COMMAND."
    return None


def _plugin_installed(provider: str) -> bool:
    return find_spec(f"livekit.plugins.{provider}") is not None


def model_of(choice: Choice) -> str:
    return choice.model or DEFAULT_MODELS[choice.stage, choice.provider]


def full_name(choice: Choice) -> str:
    """An app's plugin chooses its own default model."""
    return str(choice) if choice.from_app else f"{choice.provider}:{model_of(choice)}"
