"""Which session a room's call is, and whom a new one is for. Any process can tell, so any worker can go on with it."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress

from hostline.sessions import phone_numbers
from hostline.sessions.config import SessionConfig
from hostline.sessions.runtime import Runtime

PREFIX = "hostline-"


def room_for(session_id: str) -> str:
    return f"{PREFIX}{session_id}"


def session_in(room_name: str, room_sid: str) -> str:
    """A name can be used again for another call, but the server's id for the room cannot."""
    return session_of(room_name) or hashlib.sha256(room_sid.encode()).hexdigest()[:32]


def session_of(room_name: str) -> str | None:
    """The session that the room was made for, if it was made for one."""
    match = re.fullmatch(rf"{PREFIX}([0-9a-f]{{32}})", room_name)
    return match[1] if match else None


def config_for(runtime: Runtime, sip_attributes: Mapping[str, str] | None, dispatch_metadata: str) -> SessionConfig:
    """Raises `InvalidRequest` if it is for no venue."""
    if sip_attributes is None:
        venue = runtime.venue(_named_venue(dispatch_metadata))
        return SessionConfig(venue=venue.id if venue else None)
    sent = sip_attributes.get("sip.trunkPhoneNumber", "")
    known = [venue.phone for venue in runtime.app.venues(runtime.services)]
    dialled = phone_numbers.among(sent, known) or phone_numbers.e164(sent)
    venue = runtime.venue(dialled=dialled)
    calling = phone_numbers.e164(sip_attributes.get("sip.phoneNumber", ""), dialled or (venue.phone if venue else None))
    return SessionConfig(venue=venue.id if venue else None, calling_number=calling, telephone=True)


def _named_venue(metadata: str) -> str | None:
    with suppress(ValueError, TypeError, KeyError):  # A frontend may use the metadata for something else.
        return str(json.loads(metadata)["venue"])
    return None
