"""Keeps a session's live record and the store in step, under a lease."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from hostline.sessions.events import EVENT, Event
from hostline.sessions.live_record import LiveRecord
from hostline.sessions.runtime import Runtime
from hostline.store import CommitUnknown, StoreError
from hostline.store.sessions import StoredSession
from hostline.support.clock import within
from hostline.support.errors import SessionBusy, SessionEnded, SessionNotFound

POLL_S = 0.1
BATCH_S = 0.25
RETRY_S = 1
logger = logging.getLogger(__name__)


class SessionLease:
    def __init__(self, runtime: Runtime, stored: StoredSession) -> None:
        self._runtime = runtime
        self._store = runtime.store
        self.live_record = LiveRecord(stored, webhook_url=runtime.settings.webhook_url)
        self.held = False
        self.taken_over = False
        """The lease came from a process that left its caller in a room."""
        self.before_save: Callable[[], None] = lambda: None
        self._saving = asyncio.Lock()
        self._releasing = False
        self._in_doubt = False
        self._autosave: asyncio.Task[None] | None = None

    async def catch_up(self) -> None:
        """Reloads the live record if another process has written to the session."""
        if not self.held:
            header = await asyncio.to_thread(self._store.header, self.live_record.id)
            await self._reload_if_behind(header["version"], only_if_free=True)

    async def acquire(self, *, ask_to_stop: bool = False, take_over: bool = False) -> None:
        """Takes the lease. It waits for another process's typed turn, but not for its live call."""
        async with self._saving:  # A save that is under way may be about to release it.
            self._releasing = False
        if self.held and self.live_record.status == "active":
            return
        if self.held:
            await self.save(release=True)  # It ended while the store was down.
        while True:
            acquired, found = await asyncio.to_thread(
                self._store.acquire, self.live_record.id, take_over=take_over or ask_to_stop
            )
            await self._reload_if_behind(found["version"])
            if acquired:
                break
            if found["status"] != "active":
                raise SessionEnded(self.live_record.id)
            if ask_to_stop:
                await asyncio.to_thread(self._store.request_stop, self.live_record.id)
            elif found["has_audio"]:
                raise SessionBusy(self.live_record.id)
            await asyncio.sleep(POLL_S)
        self.held, self.taken_over = True, bool(found["has_audio"] and found["room"])
        if found["has_audio"] and not self.taken_over:
            # The lease of a live call was free, so the process that had the caller's audio is gone.
            self.live_record.end("failed", "process_died")
            await self.save(release=True)
            raise SessionEnded(self.live_record.id)
        if self._autosave is None or self._autosave.done():
            self._autosave = asyncio.create_task(self._save_as_it_goes())

    async def save(self, *, release: bool = False) -> None:
        # Shielded, since the thread would commit anyway and the live record must learn that it did.
        await asyncio.shield(self._save(release))

    async def _save(self, release: bool) -> None:
        async with self._saving:
            if not self.held:
                return
            # Remembered, so that a release which the store refused is made with the next save.
            release = self._releasing = release or self._releasing
            self.before_save()
            live_record, changes = self.live_record, self.live_record.take_changes()
            changes.repeated = self._in_doubt
            try:
                saved = await asyncio.to_thread(self._store.save, live_record.id, changes, release=release)
            except StoreError as error:
                live_record.put_back(changes)
                if isinstance(error, CommitUnknown):
                    # Another process may have read this version, so the next save must have a higher one.
                    self._in_doubt, live_record.version = True, live_record.version + 1
                raise
            self._in_doubt = False
            live_record.version = live_record.version + 1 if saved else -1
            if release or not saved:
                self.let_go()
            if not saved:
                raise SessionEnded(live_record.id)

    def let_go(self) -> None:
        self.held = False
        self.live_record.wake_readers()
        if self._autosave:
            self._autosave.cancel()
            self._autosave = None

    async def events(self, after: int) -> AsyncIterator[Event]:
        """Each reader goes at its own pace through the live record or the store, so none can slow the call."""
        while True:
            live_record = self.live_record
            changed, in_memory, stored_version = live_record.changed, live_record.events, None
            first_in_memory = live_record.snapshot.event_count - len(in_memory) + 1
            if first_in_memory <= after + 1 <= live_record.snapshot.event_count:
                batch = in_memory[after + 1 - first_in_memory :]
            elif self.held and after >= live_record.snapshot.event_count:
                batch = []
                if live_record.status != "active":
                    return
            else:
                try:
                    # Read in this order, an ended session is sure to have all its events in the batch.
                    header = await asyncio.to_thread(self._store.header, live_record.id)
                    stored = await asyncio.to_thread(self._store.events_after, live_record.id, after)
                except SessionNotFound:
                    return
                except StoreError:
                    await asyncio.sleep(RETRY_S)  # The stream outlasts an outage.
                    continue
                batch, stored_version = [EVENT.validate_python(body) for body in stored], header["version"]
                if not batch and header["status"] != "active":
                    return
            for event in batch:
                yield event
                after = event.id
            if not batch:
                await (changed.wait() if stored_version is None else self._written_anywhere(changed, stored_version))

    async def _written_anywhere(self, changed: asyncio.Event, version: int) -> None:
        here = asyncio.create_task(changed.wait())
        elsewhere = asyncio.create_task(self._runtime.versions.change(self.live_record.id, version))
        try:
            await asyncio.wait([here, elsewhere], return_when=asyncio.FIRST_COMPLETED)
        finally:
            here.cancel()
            elsewhere.cancel()

    async def _reload_if_behind(self, version: int, *, only_if_free: bool = False) -> None:
        if version > self.live_record.version:
            stored = await asyncio.to_thread(self._store.load, self.live_record.id)
            if stored.columns["version"] > self.live_record.version and not (only_if_free and self.held):
                self.live_record.wake_readers()
                self.live_record = LiveRecord(stored, webhook_url=self._runtime.settings.webhook_url)

    async def _save_as_it_goes(self) -> None:
        while self.held:
            if not (self.live_record.unsaved or self._releasing):
                with suppress(TimeoutError):
                    await within(self.live_record.changed.wait(), RETRY_S)
                continue
            await asyncio.sleep(BATCH_S)  # A turn emits its events in a burst, and one write takes them all.
            try:
                await self.save(release=self.live_record.status != "active")
            except SessionEnded:
                return
            except StoreError as error:
                logger.warning("%s", error, extra={"session_id": self.live_record.id})
                await asyncio.sleep(RETRY_S)
