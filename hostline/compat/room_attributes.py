"""The topic and attributes that LiveKit's frontends read in a room. `livekit.agents` does not export them."""

from livekit.agents.types import (
    ATTRIBUTE_AGENT_NAME,
    ATTRIBUTE_TRANSCRIPTION_FINAL,
    ATTRIBUTE_TRANSCRIPTION_SEGMENT_ID,
    ATTRIBUTE_TRANSCRIPTION_TRACK_ID,
    TOPIC_TRANSCRIPTION,
)

__all__ = ["ATTRIBUTE_AGENT_NAME", "TOPIC_TRANSCRIPTION", "caption_attributes"]


def caption_attributes(segment_id: str, track_id: str, *, final: bool) -> dict[str, str]:
    return {
        ATTRIBUTE_TRANSCRIPTION_SEGMENT_ID: segment_id,
        ATTRIBUTE_TRANSCRIPTION_FINAL: str(final).lower(),
        ATTRIBUTE_TRANSCRIPTION_TRACK_ID: track_id,
    }
