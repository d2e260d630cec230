"""Which sessions a principal may reach, and what it may set on them."""

import asyncio
from typing import Annotated

from fastapi import Depends, HTTPException, Path

from hostline.resources import VenueCard
from hostline.server.auth import Bearer, Principal, from_app_state
from hostline.sessions.config import MAX_PROMPT_CHARS, Owner, SessionConfig
from hostline.sessions.manager import SessionManager
from hostline.support.errors import InvalidRequest, SessionNotFound
from hostline.support.text_length import normalized_length

# A list of what is allowed, so that a field added later is the operator's until someone decides otherwise.
OPEN_TO_TOKENS = {
    "name",
    "agent",
    "venue",
    "initial_context",
    "language",
    "voice_id",
    "memory_window",
    "interruption_mode",
    "push_to_talk",
    "expressive",
    "max_turn_duration_s",
    "max_session_duration_s",
}
LIMITS = ("max_turn_duration_s", "max_session_duration_s")


Manager = Annotated[SessionManager, from_app_state("manager")]


def owner_of(principal: Principal) -> Owner | None:
    return Owner(principal.org, principal.user) if principal.org and principal.user else None


def named_venue(manager: SessionManager, venue_id: str | None, org: str | None = None) -> VenueCard:
    if venue := manager.find_venue(venue_id, org):
        return venue
    raise InvalidRequest("Name a venue that exists.")


def is_at_another_venue(principal: Principal, venue: str | None) -> bool:
    """A token that names a venue reaches no other. One org and user may have tokens for several."""
    return bool(principal.venue and venue) and venue != principal.venue


async def check_access(session_id: Annotated[str, Path()], principal: Bearer, manager: Manager) -> str:
    if not (session_id.isascii() and session_id.isalnum()):
        raise SessionNotFound("with that id")
    if principal.password_stamp or principal.session_id not in (None, session_id):
        raise SessionNotFound(session_id)
    header = await asyncio.to_thread(manager.runtime.store.header, session_id)
    if principal.is_operator or principal.session_id:
        return session_id
    if header["org"] != principal.org or is_at_another_venue(principal, header["venue"]):
        raise SessionNotFound(session_id)  # Another org or venue may not even learn that it exists.
    if header["user_id"] != principal.user:
        raise HTTPException(403, "This session belongs to another user.")
    return session_id


OwnSessionId = Annotated[str, Depends(check_access)]


def permitted_config(config: SessionConfig, principal: Principal, manager: SessionManager) -> SessionConfig:
    if principal.is_operator:
        return config
    if refused := sorted(config.model_dump(exclude_defaults=True).keys() - OPEN_TO_TOKENS):
        raise HTTPException(403, f"Only the operator may set {', '.join(refused)}.")
    if config.voice_id and manager.runtime.providers.lineup(config).tts[0].local:
        raise HTTPException(403, "Only the operator may choose a local voice, since that can start a download.")
    # Not a rule of the config itself, which stored sessions must still pass.
    if normalized_length(config.initial_context or "") > MAX_PROMPT_CHARS:
        raise InvalidRequest(f"initial_context may have at most {MAX_PROMPT_CHARS:,} characters once it is normalised.")
    for limit in LIMITS:
        if (getattr(config, limit) or 0) > (longest := getattr(manager.runtime.settings, limit)):
            raise HTTPException(403, f"Only the operator may set {limit} above {longest:g}.")
    return config.model_copy(update={"venue": principal.venue_for(config.venue)})
