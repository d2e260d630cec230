"""What LiveKit does not export of rooms: its frontends' topic and attributes, and the pool of runners."""

import asyncio

from livekit.agents import AgentServer, JobExecutorType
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


async def stop_starting_runners(server: AgentServer) -> None:
    """Returns once no runner's thread is still starting. A server that has never run has no pool."""
    if pool := getattr(server, "_proc_pool", None):
        pool._default_num_idle_processes = 0
        if pool._job_executor_type is JobExecutorType.THREAD:
            await asyncio.gather(*pool._spawn_tasks)
