"""Background duties: leases, idle and abandoned sessions, time limits and retention."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from datetime import timedelta
from typing import TYPE_CHECKING

from livekit.agents.utils import aio

from hostline.store.messages import Messages
from hostline.support.clock import Clock, wall_time
from hostline.support.errors import HostlineError

if TYPE_CHECKING:
    from hostline.sessions.manager import SessionManager
    from hostline.sessions.session import Session

TICK_S = 0.5
CHORES_TICK_S = 5
RETENTION_TICK_S = 3600
SECOND_CHANCE_S = 2
logger = logging.getLogger(__name__)


class Upkeep:
    """Without `tidy_store` it leaves abandoned sessions and retention to another manager."""

    def __init__(self, manager: "SessionManager", *, tidy_store: bool = True) -> None:
        self._manager = manager
        self._tidy_store = tidy_store
        self._store = manager.runtime.store
        self._settings = manager.runtime.settings
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def start(self) -> None:
        # Separate loops, so that nothing slow can hold up a lease.
        self._spawn("leases", _repeat(self._renew_leases, min(2 * TICK_S, self._settings.lease_s / 4)))
        self._spawn("sweep", _repeat(self._sweep, TICK_S))
        if self._tidy_store and (days := self._settings.retention_days):
            period = timedelta(days=days)
            every_s = min(RETENTION_TICK_S, period.total_seconds() / 4)
            self._spawn("retention", _repeat(lambda: self._erase_older_than(period), every_s))
        if self._tidy_store and (days := self._settings.record_retention_days):
            kept = timedelta(days=days)
            self._spawn("records", _repeat(lambda: asyncio.to_thread(self._forget_records, kept), RETENTION_TICK_S))

    def start_chores(self) -> None:
        runtime = self._manager.runtime
        if chores := runtime.app.chores:
            self._spawn("chores", _repeat(lambda: asyncio.to_thread(chores, runtime.services), CHORES_TICK_S))

    async def aclose(self) -> None:
        await aio.cancel_and_wait(*self._tasks.values())

    async def _renew_leases(self) -> None:
        leased = [session for session in self._manager.awake() if session.leased]
        calls = [session for session in leased if session.has_audio]
        if not leased:
            return
        stop_requested = await asyncio.to_thread(self._store.renew, [session.id for session in leased])
        for session in leased:
            if stop_requested.get(session.id):
                self._spawn(session.id, session.stop())
            elif session.id not in stop_requested and session in calls and session.status == "active":
                self._spawn(session.id, session.abandon())

    async def _sweep(self) -> None:
        for session in sorted(self._manager.awake(), key=lambda session: -session.idle_s):
            crowded = len(self._manager.awake()) > self._settings.max_sessions
            if crowded or session.idle_s >= self._settings.idle_s:
                await session.sleep()
        self._manager.forget_sleepers()
        if self._tidy_store and (orphans := await asyncio.to_thread(self._store.orphaned)):
            self._spawn("orphans", self._fail_orphans(orphans))
        for session_id in await asyncio.to_thread(self._store.expired):
            self._spawn(session_id, self._on(session_id, lambda session: session.expire()))

    async def _fail_orphans(self, session_ids: list[str]) -> None:
        # While the database is out every lease runs out, so holders get time to renew once it is back.
        await asyncio.to_thread(self._store.check_writable)
        await asyncio.sleep(SECOND_CHANCE_S)
        for session_id in session_ids:
            self._spawn(session_id, self._on(session_id, lambda session: session.fail_if_orphaned()))

    async def _on(self, session_id: str, action: "Callable[[Session], Awaitable[None]]") -> None:
        await action(await self._manager.get(session_id))

    async def _erase_older_than(self, period: timedelta) -> None:
        await asyncio.to_thread(self._manager.webhooks.outbox.forget_given_up, wall_time() - period)
        while old := await asyncio.to_thread(self._store.untouched_since, wall_time() - period):
            await self._manager.erase(old)

    def _forget_records(self, kept: timedelta) -> None:
        runtime = self._manager.runtime
        # Whichever is earlier, so that no demo clock can make an upcoming record look old.
        before = min(wall_time(), Clock(self._settings.now).now()) - kept
        if runtime.app.forget_records:
            runtime.app.forget_records(runtime.services, runtime.database, before)
        Messages(runtime.database).forget_done(before)
        self._manager.webhooks.outbox.forget_given_up(before)
        runtime.database.scrub()

    def _spawn(self, key: str, work: Coroutine[None, None, None]) -> None:
        """Starts `work`, unless what was last started under `key` is still running."""
        if key in self._tasks:
            work.close()
            return
        self._tasks[key] = asyncio.create_task(_logged(work))
        self._tasks[key].add_done_callback(lambda _: (self._tasks.pop(key), work.close()))


async def _repeat(duty: Callable[[], Awaitable[None]], every_s: float) -> None:
    while True:
        await _logged(duty())
        await asyncio.sleep(every_s)


async def _logged(work: Awaitable[None]) -> None:
    try:
        await work
    except HostlineError as error:
        logger.warning("%s", error)
    except Exception:
        logger.exception("A background duty failed.")
