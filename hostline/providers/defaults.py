"""The model that each vendor is asked for when none is named. docs/providers.md has their prices.

The plugins' own defaults lag behind the vendors' shutdowns, and change with an upgrade.
"""

from hostline.providers.choice import Choice, Stage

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


def model_of(choice: Choice) -> str:
    return choice.model or DEFAULT_MODELS[choice.stage, choice.provider]


def full_name(choice: Choice) -> str:
    """An app's plugin chooses its own default model."""
    return str(choice) if choice.from_app else f"{choice.provider}:{model_of(choice)}"
