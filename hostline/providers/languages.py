"""Puts a transcriber or a voice into the call's language, in its vendor's terms."""

from pathlib import Path
from typing import Any

from hostline.language import Language
from hostline.support.settings import Settings

# The plugin refuses a language for any other model.
ASSEMBLYAI_PRO_MODELS = ("u3-rt-pro", "universal-3-5-pro", "universal-3-6-pro")


def language_to_hear(provider: str, language: Language, settings: Settings) -> str:
    """Vendors have a model for Spanish, but not for each country's."""
    if provider == "deepgram" and settings.multilingual:
        return "multi"
    return language.code if language.is_translated else language.tag


def listen_in(provider: str, plugin: Any, tag: str) -> None:
    """Call it with no stream open. Other plugins take the language with each request."""
    if provider == "deepgram":
        plugin.update_options(model=plugin.model, language=tag)  # With the model, it leaves one that has only English.
    elif provider == "assemblyai" and plugin.model in ASSEMBLYAI_PRO_MODELS:
        plugin.update_options(language_codes=tag)


def piper_voices(settings: Settings) -> list[str]:
    return [name.strip() for name in settings.piper_voices.split(",") if name.strip()]


def voice_in(provider: str, plugin: Any, voice: str | None, language: Language, settings: Settings) -> str | None:
    """The voice to ask for. Each of Deepgram's has one language, which ends its name. Piper's begin with it."""
    if provider == "piper" and language.is_translated:
        return next((name for name in piper_voices(settings) if Path(name).name.startswith(f"{language.code}_")), voice)
    if provider == "deepgram" and not (voice or plugin.model).endswith(f"-{language.code}"):
        return language.vendor_name("deepgram voice") or voice
    return voice
