"""Asks a voice for one piece of speech, in a style, in the terms of its provider."""

from typing import Any

from livekit.agents import APIConnectOptions, tts

from hostline.compat.plugins import speaking_with
from hostline.conversation.style import Style

# From Cartesia's documentation. Its plugin would let speeds up to 2 through.
CARTESIA_SLOWEST, CARTESIA_FASTEST = 0.6, 1.5
OPENAI_INSTRUCTIONS = {
    "happy": "Sound happy and warm, with a smile in your voice.",
    "sad": "Sound a little sad: gentle, quiet and sincerely sorry.",
    "neutral": "Sound neutral: calm, even and polite.",
    "excited": "Sound excited: bright, lively and full of energy.",
}
OPENAI_MODELS_WITHOUT_INSTRUCTIONS = ("tts-1", "tts-1-hd")


def request_speech(
    provider: str, plugin: tts.TTS[Any], text: str, style: Style, voice: str | None, conn_options: APIConnectOptions
) -> tts.ChunkedStream | tts.SynthesizeStream:
    options = _options(provider, plugin.model, style, voice)
    with speaking_with(plugin, {name: value for name, value in options.items() if value}):
        # Deepgram's open socket is tied to the voice that it was opened with.
        if not plugin.capabilities.streaming or options.get("model"):
            return plugin.synthesize(text, conn_options=conn_options)
        stream = plugin.stream(conn_options=conn_options)  # It reuses an open socket, which a plain request cannot.
    stream.push_text(text)
    stream.end_input()
    return stream


def _options(provider: str, model: str, style: Style, voice: str | None) -> dict[str, object]:
    if provider == "cartesia":
        speed = None if style.speed == 1 else min(max(style.speed, CARTESIA_SLOWEST), CARTESIA_FASTEST)
        return {"voice": voice, "speed": speed, "emotion": style.emotion and [style.emotion]}
    if provider == "openai":
        emotion = None if model in OPENAI_MODELS_WITHOUT_INSTRUCTIONS else style.emotion
        return {"voice": voice, "speed": style.speed, "instructions": emotion and OPENAI_INSTRUCTIONS[emotion]}
    return {"model": voice} if provider == "deepgram" else {}
