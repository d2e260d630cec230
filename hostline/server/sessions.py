"""Routes for sessions and conversations."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Body, Header, HTTPException, Path, Query, Response
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import BaseModel, ConfigDict, model_validator

from hostline.server.access import Manager, OwnSessionId, is_at_another_venue, owner_of, permitted_config
from hostline.server.auth import Anyone, Bearer
from hostline.server.limits import Quota, Streams
from hostline.sessions.config import Label, Message, Owner, SessionConfig
from hostline.sessions.record import SessionRecord, Turn, TurnResult
from hostline.sessions.session import Session
from hostline.store import Page
from hostline.store.paging import position
from hostline.support.errors import HostlineError, SessionEnded

# No token can have an empty org, so the operator's own conversations are out of every token's reach.
OPERATOR = Owner(org="", user="operator")
Limit = Annotated[int, Query(ge=1, le=200)]

router = APIRouter(prefix="/v1", tags=["sessions"])


class NewSession(BaseModel):
    """The config's fields may also be given at the top level."""

    model_config = ConfigDict(extra="forbid")

    config: SessionConfig = SessionConfig()

    @model_validator(mode="before")
    @classmethod
    def _nest(cls, body: Any) -> Any:
        return {"config": body} if isinstance(body, dict) and "config" not in body else body


NewSessionBody = Annotated[NewSession | None, Body()]


@router.post("/sessions", status_code=201)
async def create_session(
    principal: Anyone, manager: Manager, quota: Quota, body: NewSessionBody = None
) -> SessionRecord:
    config = permitted_config((body or NewSession()).config, principal, manager)
    async with quota.room_for(owner_of(principal)):
        session = await manager.create(config, owner=owner_of(principal))
    try:
        await session.start()
    except HostlineError:
        await manager.erase([session.id])  # The client never learned its id.
        raise
    return session.record


@router.put("/conversations/{key}")
async def open_conversation(
    key: Annotated[Label, Path()], principal: Anyone, manager: Manager, quota: Quota, body: NewSessionBody = None
) -> SessionRecord:
    """The one session of this org, user and key. The config applies only when it is first created."""
    config = permitted_config((body or NewSession()).config, principal, manager)
    owner = owner_of(principal) or OPERATOR
    session = await manager.find_conversation(owner, key)
    if session is None:
        async with quota.room_for(owner_of(principal), key=key):
            session = await manager.conversation(owner, key, config)
    if is_at_another_venue(principal, session.venue):
        raise HTTPException(409, "This user has a conversation with that key at another venue. Use another key.")
    if session.status == "active":
        with suppress(SessionEnded):  # The record says so.
            await session.start()
    return session.record


@router.get("/sessions")
async def list_sessions(
    principal: Anyone, manager: Manager, cursor: str | None = None, limit: Limit = 50
) -> Page[SessionRecord]:
    return await manager.list(owner=owner_of(principal), venue=principal.venue, cursor=cursor, limit=limit)


@router.get("/sessions/{session_id}")
async def read_session(own_id: OwnSessionId, manager: Manager) -> SessionRecord:
    return (await manager.get(own_id)).record


@router.delete("/sessions/{session_id}", status_code=204)
async def erase_session(own_id: OwnSessionId, _account: Anyone, manager: Manager) -> None:
    await manager.delete(own_id)


@router.post("/sessions/{session_id}/stop")
async def stop_session(own_id: OwnSessionId, manager: Manager) -> SessionRecord:
    session = await manager.get(own_id)
    await session.stop()
    return session.record


@router.post("/sessions/{session_id}/messages")
async def send_message(own_id: OwnSessionId, manager: Manager, message: Message) -> TurnResult:
    session = await manager.get(own_id)
    return await session.send_text(message.text, context_preamble=message.context_preamble)


@router.get("/sessions/{session_id}/messages")
async def read_history(
    own_id: OwnSessionId, manager: Manager, before: str | None = None, limit: Limit = 50
) -> Page[Turn]:
    """The latest turns, in the order spoken. Pass `next` as `before` for the ones before them."""
    return await manager.history(own_id, before=before, limit=limit)


@router.get("/sessions/{session_id}/recording", response_class=FileResponse)
async def read_recording(own_id: OwnSessionId, manager: Manager) -> Response:
    path = manager.runtime.recording_path(own_id)
    if (await manager.get(own_id)).status == "active" or not await asyncio.to_thread(path.exists):
        raise HTTPException(404, "This session has no finished recording.")
    return FileResponse(path, media_type="audio/ogg")


@router.get(
    "/sessions/{session_id}/events",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def stream_events(
    own_id: OwnSessionId,
    principal: Bearer,
    manager: Manager,
    streams: Streams,
    last_event_id: Annotated[str | None, Header()] = None,
) -> Response:
    """Every event from the start, or after `Last-Event-ID`. The stream closes when the session ends."""
    after = position(last_event_id) if last_event_id else 0
    return streams.respond(principal, _server_sent(await manager.get(own_id), after))


async def _server_sent(session: Session, after: int) -> AsyncIterator[str]:
    async for event in session.events(after):
        yield f"id: {event.id}\ndata: {event.model_dump_json()}\n\n"
