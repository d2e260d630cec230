"""How many sessions one user may have in use."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Annotated
from weakref import WeakValueDictionary

from hostline.clock import wall_time
from hostline.errors import AtCapacity
from hostline.server.auth import from_app_state
from hostline.sessions.config import Owner
from hostline.sessions.runtime import Runtime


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
