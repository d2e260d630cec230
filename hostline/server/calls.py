"""The route by which an anonymous caller starts a call."""

import asyncio
import hmac
import secrets
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict

from hostline.server import call_page
from hostline.server.auth import Gate, Principal, from_app_state
from hostline.server.rate_limit import RateLimiter, subscriber
from hostline.server.room_pass import RoomPass, browser_url, room_pass
from hostline.sessions.config import Label, SessionConfig
from hostline.sessions.manager import SessionManager
from hostline.support.data_folder import operator_key
from hostline.support.errors import HostlineError

JOIN_WAIT_S = 90
AFTERWARDS_S = 60  # The page reads how the call ended.

router = APIRouter()
router.include_router(call_page.router)


class NewCall(BaseModel):
    model_config = ConfigDict(extra="forbid")

    venue: Label | None = None
    push_to_talk: bool | None = None
    rehearsal: bool = False


class Call(BaseModel):
    id: str
    token: str
    """Reaches this session and nothing else."""
    livekit: RoomPass | None


class Switchboard:
    """Opens sessions for strangers, within a limit for each address."""

    def __init__(self, manager: SessionManager, gate: Gate) -> None:
        self._manager = manager
        self._gate = gate
        self._settings = manager.runtime.settings
        self._limiter = RateLimiter(self._settings.anonymous_calls_per_hour, period_s=3600)
        # Keyed, since there are few enough addresses to try them all against a plain digest.
        self._source_key = operator_key(self._settings).encode()
        self._waiting: set[asyncio.Task[None]] = set()

    async def open(self, asked: NewCall, address: str) -> Call:
        if not self._settings.anonymous_calls_per_hour:
            raise HTTPException(403, "This server takes no anonymous calls.")
        venue = self._manager.runtime.venue(asked.venue)
        # First, so that trying a busy line does not use up the caller's allowance.
        self._manager.check_capacity(venue=venue.id if venue else None)
        if wait_s := self._limiter.take(subscriber(address)):
            raise HTTPException(429, "Too many calls from this address.", {"Retry-After": str(wait_s)})
        # The limit is stored with the session, so it ends even if this process is not there to end it.
        limit_s = self._settings.max_session_duration_s
        session = await self._manager.create(
            SessionConfig(
                venue=venue and venue.id,
                push_to_talk=asked.push_to_talk,
                rehearsal=asked.rehearsal,
                source=hmac.new(self._source_key, subscriber(address).encode(), "sha256").hexdigest(),
                max_session_duration_s=limit_s,
            )
        )
        self._waiting.add(task := asyncio.create_task(self._end_unless_joined(session.id)))
        task.add_done_callback(self._waiting.discard)
        caller = Principal("user", user=secrets.token_hex(16), session_id=session.id)
        token = self._gate.issue(caller, limit_s + AFTERWARDS_S)
        return Call(id=session.id, token=token, livekit=room_pass(self._settings, session.id))

    async def _end_unless_joined(self, session_id: str) -> None:
        await asyncio.sleep(JOIN_WAIT_S + (self._settings.answer_wait_s if browser_url(self._settings) else 0))
        with suppress(HostlineError):  # It was erased, or the store is down and the stored limit will do.
            session = await self._manager.get(session_id)
            if not session.snapshot.started:
                await session.stop("never_joined")


@router.post("/v1/calls", status_code=201, tags=["calls"])
async def start_call(
    request: Request,
    response: Response,
    switchboard: Annotated[Switchboard, from_app_state("switchboard")],
    body: Annotated[NewCall | None, Body()] = None,
) -> Call:
    """Needs no credential. Join the session by its audio WebSocket, or in the LiveKit room if there is one."""
    response.headers["Cache-Control"] = "no-store"
    return await switchboard.open(body or NewCall(), request.client.host if request.client else "")
