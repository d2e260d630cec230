"""What a browser needs to join the LiveKit room of one session."""

from datetime import timedelta

from livekit import api
from pydantic import BaseModel

from hostline.support.settings import Settings
from hostline.worker.room_session import room_for

# It only has to last until the browser has joined: the server renews it for reconnecting.
LIFETIME = timedelta(minutes=1)


class RoomPass(BaseModel):
    url: str
    room: str
    token: str
    answer_wait_s: float
    """How long the call may wait for a worker."""


def browser_url(settings: Settings) -> str | None:
    """Where browsers reach LiveKit, or None if it is not configured."""
    return (settings.livekit_public_url or settings.livekit_url) if settings.livekit_login else None


def room_pass(settings: Settings, session_id: str) -> RoomPass | None:
    if not ((url := browser_url(settings)) and settings.livekit_login):
        return None
    room = room_for(session_id)
    grants = api.VideoGrants(room_join=True, room=room, can_publish_sources=["microphone"])
    token = api.AccessToken(*settings.livekit_login[1:]).with_identity("caller").with_ttl(LIFETIME).with_grants(grants)
    if settings.agent_name:
        token.with_room_config(api.RoomConfiguration(agents=[api.RoomAgentDispatch(agent_name=settings.agent_name)]))
    return RoomPass(url=url, room=room, token=token.to_jwt(), answer_wait_s=settings.answer_wait_s)
