"""Routes by which staff trade their venue's password for a token and give it up, and the owner sets that password."""

import asyncio
import secrets
from uuid import uuid4

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field

from hostline.resources import VenueCard
from hostline.server.access import Manager, named_venue
from hostline.server.auth import Credentials, Gate, Operator, Principal, StaffVenue, VenueOwner, authenticate
from hostline.server.key_throttle import KeyThrottle, address_of
from hostline.server.rate_limit import RateLimiter, subscriber
from hostline.sessions.config import Label
from hostline.sessions.manager import SessionManager
from hostline.store import Page
from hostline.store.passwords import UNSET, WELCOME, StaffPasswords, owner_of
from hostline.store.revoked_tokens import RevokedTokens
from hostline.support.errors import InvalidRequest

SHIFT_S = 16 * 3600
ATTEMPTS_PER_ADDRESS = 10
ATTEMPTS_PER_VENUE = 60

router = APIRouter(prefix="/v1/staff", tags=["staff sign-in"])


class SignInAttempts:
    """Limits guesses each minute. One address runs out long before it could lock a venue's staff out."""

    def __init__(self) -> None:
        self._by_address = RateLimiter(ATTEMPTS_PER_ADDRESS)
        self._by_venue = RateLimiter(ATTEMPTS_PER_VENUE)

    def check(self, address: str) -> None:
        self._refuse_for(self._by_address.peek(subscriber(address)))

    def count(self, address: str, venue: str) -> None:
        self._refuse_for(self._by_address.take(subscriber(address)) or self._by_venue.take(venue))

    def _refuse_for(self, wait_s: int) -> None:
        if wait_s:
            raise HTTPException(429, "Too many attempts. Wait a minute and try again.", {"Retry-After": str(wait_s)})


class SignIn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    venue: Label | None = None
    password: str = Field(min_length=1, max_length=1000)


class NewPassword(SignIn):
    password: str = Field(min_length=10, max_length=200)


class Passwords(BaseModel):
    model_config = ConfigDict(extra="forbid")

    owner: str | None = Field(default=None, min_length=10, max_length=200)
    staff: str | None = Field(default=None, min_length=10, max_length=200)


class VenueName(BaseModel):
    id: str
    name: str


class SignedIn(BaseModel):
    token: str
    venue: str
    by_operator: bool
    owner: bool = False


@router.get("/venues")
def list_venues(manager: Manager) -> Page[VenueName]:
    """What there is to sign in to. Needs no credential."""
    venues = manager.runtime.app.venues(manager.runtime.services)
    return Page([VenueName(id=venue.id, name=venue.name) for venue in venues], None)


@router.post("/sign-in")
async def sign_in(body: SignIn, request: Request, manager: Manager) -> SignedIn:
    """Takes the staff's password, the owner's, or the operator's key. The token is good for that venue alone."""
    gate: Gate = request.app.state.gate
    throttle: KeyThrottle = request.app.state.key_throttle
    attempts: SignInAttempts = request.app.state.sign_in_attempts
    venue, address = named_venue(manager, body.venue), address_of(request)
    await throttle.check(address)
    attempts.check(address)
    # The key is not held to the venue's limit, which strangers elsewhere could use up.
    if gate.is_operator_key(body.password.strip()):
        return await asyncio.to_thread(owner_signed_in, gate, manager, venue, by_operator=True)
    try:
        attempts.count(address, venue.id)
        return await asyncio.to_thread(_by_password, gate, manager, venue, body.password)
    except HTTPException:
        await throttle.count(address)  # It was compared with the key, so it was a guess at that too.
        raise


@router.post("/sign-out", status_code=204)
async def sign_out(bearer: Credentials, request: Request, manager: Manager) -> None:
    """Revokes the staff token that is sent, on every server, and closes its streams."""
    # Not counted, or whoever had copied the token could keep it alive by using up its requests.
    staff = await authenticate(request, bearer.credentials if bearer else None, counted=False)
    if staff.role != "staff" or staff.token is None:
        raise HTTPException(403, "Only a staff or sign-in token can be signed out.")
    await asyncio.to_thread(RevokedTokens(manager.runtime.database).add, staff.token.id, staff.token.expires_at)


@router.post("/welcome")
def follow_welcome_link(body: SignIn, request: Request, manager: Manager) -> SignedIn:
    """Takes the secret in the link that `serve` printed, once."""
    venue, passwords = named_venue(manager, body.venue), StaffPasswords(manager.runtime.database)
    request.app.state.sign_in_attempts.count(address_of(request), venue.id)
    if not (_lacks_an_owner(manager) and passwords.use_up(WELCOME, body.password)):
        raise HTTPException(401, "That link has been used. Sign in, or start the server again for a new one.")
    return owner_signed_in(request.app.state.gate, manager, venue)


@router.put("/password")
def set_password(_: Operator, body: NewPassword, request: Request, manager: Manager) -> SignedIn:
    """Signs out everyone who is signed in to the venue, and returns a new token for whoever set it."""
    venue = named_venue(manager, body.venue)
    _set_passwords(manager, venue.id, Passwords(staff=body.password))
    return owner_signed_in(request.app.state.gate, manager, venue, by_operator=True)


@router.put("/passwords")
def set_passwords(_: VenueOwner, venue: StaffVenue, body: Passwords, request: Request, manager: Manager) -> SignedIn:
    """The owner's own, the staff's, or both. Whoever used the old one is signed out."""
    _set_passwords(manager, venue, body)
    return owner_signed_in(request.app.state.gate, manager, named_venue(manager, venue))


def welcome_secret(manager: SessionManager) -> str | None:
    """Blocks. Each one replaces the last. There is none once there is an owner, or for several venues."""
    if not _lacks_an_owner(manager):
        return None
    StaffPasswords(manager.runtime.database).set(WELCOME, secret := secrets.token_urlsafe(24))
    return secret


def owner_signed_in(gate: Gate, manager: SessionManager, venue: VenueCard, *, by_operator: bool = False) -> SignedIn:
    passwords = StaffPasswords(manager.runtime.database)
    signed_in = _signed_in(gate, venue, passwords.stamp(venue.id), passwords.stamp(owner_of(venue.id)))
    return signed_in.model_copy(update={"by_operator": by_operator})


def _by_password(gate: Gate, manager: SessionManager, venue: VenueCard, password: str) -> SignedIn:
    passwords = StaffPasswords(manager.runtime.database)
    for typed in dict.fromkeys([password, password.strip()]):
        if stamp := passwords.check(venue.id, typed):
            return _signed_in(gate, venue, stamp)
        if passwords.check(owner_of(venue.id), typed):
            return owner_signed_in(gate, manager, venue)
    raise HTTPException(401, "That password is not right.")


def _lacks_an_owner(manager: SessionManager) -> bool:
    venue = manager.find_venue(None)
    return venue is not None and StaffPasswords(manager.runtime.database).stamp(owner_of(venue.id)) == UNSET


def _set_passwords(manager: SessionManager, venue: str, new: Passwords) -> None:
    passwords = StaffPasswords(manager.runtime.database)
    wanted = {key: password for key, password in ((owner_of(venue), new.owner), (venue, new.staff)) if password}
    kept = {venue, owner_of(venue)} - wanted.keys()
    if new.owner == new.staff or any(passwords.check(key, password) for key in kept for password in wanted.values()):
        raise InvalidRequest("The owner's password and the staff's must differ.")
    for key, password in wanted.items():
        passwords.set(key, password)


def _signed_in(gate: Gate, venue: VenueCard, stamp: str, owner_stamp: str | None = None) -> SignedIn:
    # A user for each sign-in, so that a venue's screens do not share one rate limit.
    staff = Principal("staff", venue.org, f"staff-{uuid4().hex}", venue.id, None, stamp, owner_stamp)
    return SignedIn(token=gate.issue(staff, SHIFT_S), venue=venue.id, by_operator=False, owner=bool(owner_stamp))
