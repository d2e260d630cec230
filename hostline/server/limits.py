"""How many sessions and event streams one client may have open."""

import asyncio
from asyncio import FIRST_COMPLETED
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator, Hashable, Iterator
from contextlib import AbstractContextManager, aclosing, asynccontextmanager, contextmanager
from datetime import timedelta
from typing import Annotated, Any
from weakref import WeakValueDictionary

from fastapi import HTTPException, Response
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from hostline.server.auth import Principal, from_app_state
from hostline.sessions.config import Owner
from hostline.sessions.runtime import Runtime
from hostline.store import Database
from hostline.store.revoked_tokens import RevokedTokens
from hostline.store.watch import Watch
from hostline.support.clock import wall_time
from hostline.support.errors import AtCapacity
from hostline.support.settings import Settings

KEEPALIVE_S = 15
LAST_EVENTS_S = 0.5
SIGN_OUT_POLL_S = 0.5
RETRY_AFTER_S = 5


class UserQuota:
    """Conversations that have gone idle do not count: they cost nothing until they are sent to."""

    def __init__(self, runtime: Runtime) -> None:
        self._store = runtime.store
        self._settings = runtime.settings
        self._locks: WeakValueDictionary[Owner, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def room_for(
        self, owner: Owner | None, *, session_id: str | None = None, key: str | None = None
    ) -> AsyncIterator[None]:
        """Create or wake the session inside the block. One named by id or key is not counted against itself."""
        if owner is None:
            yield
            return
        # Without the lock, a burst of requests would all be counted before any was stored.
        async with self._locks.setdefault(owner, asyncio.Lock()):
            if key:
                session_id = await asyncio.to_thread(self._store.find_conversation, owner.org, owner.user, key)
            since = wall_time() - timedelta(seconds=self._settings.idle_s)
            others = set(await asyncio.to_thread(self._store.in_use, owner.org, owner.user, since)) - {session_id}
            if len(others) >= self._settings.sessions_per_user:
                raise AtCapacity(f"You already have {len(others)} sessions in use. Stop one first.")
            yield


Quota = Annotated[UserQuota, from_app_state("quota")]


class EventStreams:
    def __init__(self, settings: Settings, database: Database, closing: asyncio.Event) -> None:
        self._settings = settings
        self._closing = closing
        self._revoked = Watch(RevokedTokens(database).among, SIGN_OUT_POLL_S)
        self._open: Counter[Hashable] = Counter()

    def respond(self, principal: Principal, messages: AsyncIterator[str]) -> Response:
        """Sends `messages` until they end, the token is signed out or the server closes."""
        return _Stream(self._while_welcome(principal, messages), self._place_for(principal))

    async def signed_out(self, principal: Principal) -> None:
        """Waits until the principal's token is revoked, by any process. Only the staff's can be."""
        if principal.token and principal.role == "staff":
            await self._revoked.change(principal.token.id, None)
        else:
            await asyncio.Event().wait()

    @contextmanager
    def _place_for(self, principal: Principal) -> Iterator[None]:
        client = (principal.org, principal.user)
        limit = self._settings.operator_streams if principal.is_operator else self._settings.streams_per_user
        if self._open[client] >= limit:
            detail = f"You already have {limit} event streams open. Close one first."
            raise HTTPException(429, detail, {"Retry-After": str(RETRY_AFTER_S)})
        self._open[client] += 1
        try:
            yield
        finally:
            self._open[client] -= 1
            if not self._open[client]:
                del self._open[client]

    async def _while_welcome(self, principal: Principal, messages: AsyncIterator[str]) -> AsyncGenerator[str, None]:
        closing, signed_out = asyncio.create_task(self._closing.wait()), asyncio.create_task(self.signed_out(principal))
        upcoming: asyncio.Future[str | None] = asyncio.ensure_future(anext(messages, None))
        try:
            while True:
                awaited: list[asyncio.Future[Any]] = [upcoming, closing, signed_out]
                await asyncio.wait(awaited, timeout=KEEPALIVE_S, return_when=FIRST_COMPLETED)
                if closing.done():
                    await asyncio.wait([upcoming], timeout=LAST_EVENTS_S)  # Those of a call that the shutdown ended.
                if signed_out.done():
                    return
                if upcoming.done():
                    if (message := upcoming.result()) is None:
                        return
                    yield message
                    upcoming = asyncio.ensure_future(anext(messages, None))
                elif closing.done():
                    return  # The client resumes on another server, or after the restart.
                else:
                    yield ": still here\n\n"
        finally:
            for waiting in (upcoming, closing, signed_out):
                waiting.cancel()


class _Stream(StreamingResponse):
    """Holds its place for just as long as it is being sent, however that ends."""

    def __init__(self, messages: AsyncGenerator[str, None], place: AbstractContextManager[None]) -> None:
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        super().__init__(messages, media_type="text/event-stream", headers=headers)
        self._messages = messages
        self._place = place

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._place:
            async with aclosing(self._messages):
                await super().__call__(scope, receive, send)


Streams = Annotated[EventStreams, from_app_state("streams")]
