"""Who is asking: the operator, or the bearer of a token that the operator issued."""

import asyncio
import hashlib
import hmac
import math
import secrets
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import jwt
from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.requests import HTTPConnection

from hostline.server.key_throttle import KeyThrottle, address_of
from hostline.server.rate_limit import RateLimiter
from hostline.store.passwords import StaffPasswords, owner_of
from hostline.store.revoked_tokens import RevokedTokens
from hostline.support.errors import InvalidRequest

Role = Literal["user", "staff"]
ALGORITHM = "HS256"


@dataclass(frozen=True)
class IssuedToken:
    id: str
    expires_at: datetime


@dataclass(frozen=True)
class Principal:
    role: Role | Literal["operator"]
    org: str | None = None
    user: str | None = None
    venue: str | None = None
    session_id: str | None = None
    """Set for an anonymous caller, who may take part in this one session and do nothing else."""
    password_stamp: str | None = None
    """Set for staff who signed in, who reach their venue's staff routes alone, until its password changes."""
    owner_stamp: str | None = None
    """Set for the venue's owner, who may also change its files, until their own password changes."""
    token: IssuedToken | None = field(default=None, compare=False)
    """The one that was shown, by which it can be revoked."""

    @property
    def is_operator(self) -> bool:
        return self.role == "operator"

    def venue_for(self, asked: str | None) -> str | None:
        """A token that names a venue is good for that venue alone."""
        if self.venue and asked not in (None, self.venue):
            raise HTTPException(403, "This token is for another venue.")
        return self.venue or asked


def _unauthorized(detail: str) -> HTTPException:
    return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


class Gate:
    def __init__(self, operator_key: str, requests_per_minute: int) -> None:
        self._operator_key = operator_key.encode()
        # Derived from the key, so every server accepts the same tokens and a new key revokes them all.
        self._signing_key = hashlib.scrypt(self._operator_key, salt=b"hostline tokens", n=2**14, r=8, p=1)
        self._limiter = RateLimiter(requests_per_minute)

    def issue(self, principal: Principal, ttl_s: float) -> str:
        claims = {
            "role": principal.role,
            "org": principal.org,
            "sub": principal.user,
            "venue": principal.venue,
            "sid": principal.session_id,
            "pwd": principal.password_stamp,
            "own": principal.owner_stamp,
            "jti": secrets.token_hex(8),  # Or two that are issued in one second would be revoked together.
        }
        return jwt.encode(claims | {"exp": math.ceil(time.time() + ttl_s)}, self._signing_key, ALGORITHM)

    def is_operator_key(self, credential: str) -> bool:
        return hmac.compare_digest(credential.encode(), self._operator_key)

    def has_issued(self, credential: str) -> bool:
        """Whether it is a genuine token, expired or not."""
        try:
            jwt.decode(credential, self._signing_key, [ALGORITHM], options={"verify_exp": False})
        except jwt.InvalidTokenError:
            return False
        return True

    def admit(self, credential: str | None, *, tokens_only: bool = False) -> Principal:
        principal = self.identify(credential, tokens_only=tokens_only)
        self.count_request(principal)
        return principal

    def identify(self, credential: str | None, *, tokens_only: bool = False) -> Principal:
        if credential and not tokens_only and self.is_operator_key(credential):
            return Principal("operator")
        try:
            claims = jwt.decode(credential or "", self._signing_key, [ALGORITHM], options={"require": ["exp"]})
        except jwt.InvalidTokenError:
            raise _unauthorized("Send the operator's key or an unexpired token as Authorization: Bearer.") from None
        # The signature is left out of the id, since base64 can spell one signature in several ways.
        token_id = hashlib.sha256((credential or "").rpartition(".")[0].encode()).hexdigest()
        return Principal(
            claims["role"],
            claims["org"],
            claims["sub"],
            claims["venue"],
            claims.get("sid"),
            claims.get("pwd"),
            claims.get("own"),
            IssuedToken(token_id, datetime.fromtimestamp(claims["exp"], UTC)),
        )

    def count_request(self, principal: Principal) -> None:
        if not principal.is_operator and (wait_s := self._limiter.take((principal.org, principal.user))):
            raise HTTPException(429, "Too many requests. Slow down.", {"Retry-After": str(wait_s)})


async def authenticate(
    connection: HTTPConnection, credential: str | None, *, tokens_only: bool = False, counted: bool = True
) -> Principal:
    """The gate's answer, with what all processes share: the throttle on wrong keys, and who has signed out."""
    state = connection.app.state
    gate: Gate = state.gate
    if credential and not gate.has_issued(credential):
        throttle: KeyThrottle = state.key_throttle
        await throttle.check(address := address_of(connection))
        if tokens_only or not gate.is_operator_key(credential):
            await throttle.count(address)
    principal = (gate.admit if counted else gate.identify)(credential, tokens_only=tokens_only)
    if principal.token and principal.role == "staff":
        revoked = RevokedTokens(state.manager.runtime.database)
        if await asyncio.to_thread(revoked.among, [principal.token.id]):
            raise _unauthorized("This token has been signed out.")
    return principal


def from_app_state(name: str) -> Any:
    """A dependency on one of the objects that `create_api` makes."""

    async def find(connection: HTTPConnection) -> object:
        return getattr(connection.app.state, name)

    return Depends(find)


Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _bearer(request: Request, bearer: Credentials) -> Principal:
    return await authenticate(request, bearer.credentials if bearer else None)


Bearer = Annotated[Principal, Depends(_bearer)]


async def _anyone(principal: Bearer) -> Principal:
    if principal.session_id:
        raise HTTPException(403, "This token is good for its own call alone.")
    if principal.password_stamp:
        raise HTTPException(403, "This token is good for its venue's staff routes alone.")
    return principal


Anyone = Annotated[Principal, Depends(_anyone)]


async def _operator(principal: Anyone) -> Principal:
    if not principal.is_operator:
        raise HTTPException(403, "This needs the operator's key.")
    return principal


async def _staff(principal: Bearer, request: Request) -> Principal:
    if principal.role == "user" or principal.session_id:
        raise HTTPException(403, "This needs a staff token or the operator's key.")
    if principal.password_stamp:
        passwords = StaffPasswords(request.app.state.manager.runtime.database)
        if principal.password_stamp != await asyncio.to_thread(passwords.stamp, principal.venue or ""):
            raise _unauthorized("The staff password has changed. Sign in again.")
    return principal


Operator = Annotated[Principal, Depends(_operator)]
Staff = Annotated[Principal, Depends(_staff)]


def _venue_owner(staff: Staff, request: Request) -> Principal:
    if staff.is_operator:
        return staff
    if not staff.owner_stamp:
        raise HTTPException(403, "Only the owner may do this.")
    passwords = StaffPasswords(request.app.state.manager.runtime.database)
    if staff.owner_stamp != passwords.stamp(owner_of(staff.venue or "")):
        raise _unauthorized("The owner's password has changed. Sign in again.")
    return staff


VenueOwner = Annotated[Principal, Depends(_venue_owner)]


def _staff_venue(staff: Staff, request: Request, venue: str | None = None) -> str:
    # A token that names no venue was issued when its org had one. It does not gain those that are added later.
    allowed = staff.venue_for(venue) if staff.venue or staff.is_operator else None
    found = request.app.state.manager.find_venue(allowed, staff.org)
    if found is None or venue not in (None, found.id):
        raise InvalidRequest("Name a venue that exists.")
    return str(found.id)


StaffVenue = Annotated[str, Depends(_staff_venue)]
"""The id of the one venue that a staff route may act on."""


def _staff_venue_if_any(staff: Staff, request: Request, venue: str | None = None) -> str | None:
    runtime = request.app.state.manager.runtime
    return _staff_venue(staff, request, venue) if venue or staff.venue or runtime.app.venues(runtime.services) else None


StaffVenueIfAny = Annotated[str | None, Depends(_staff_venue_if_any)]
"""The same, or None in an app that has no venues."""
