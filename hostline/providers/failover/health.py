"""Remembers which providers are down, for every call and process, and notices when they come back."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta

from livekit.agents.utils import aio

from hostline.clock import wall_time
from hostline.errors import HostlineError
from hostline.providers.choice import Choice
from hostline.providers.failover.backoff import Backoff
from hostline.providers.failover.refusals import RefusalWatch
from hostline.providers.probe import KeyRefused, probe_vendor
from hostline.settings import Settings
from hostline.store import StoreError
from hostline.store.providers import Outage, ProviderStore
from hostline.store.refusals import RefusalStore


class Health:
    def __init__(self, store: ProviderStore, settings: Settings, configured: Collection[Choice] = ()) -> None:
        self.store = store
        self.refusals = RefusalWatch(RefusalStore(store.database), configured)
        self._settings = settings
        self._rest = Backoff(settings.retry_attempts, settings.retry_first_s, settings.retry_longest_s)
        self._outages: dict[str, Outage] = {}
        self._probes: dict[str, asyncio.Task[None]] = {}
        self._writes: set[asyncio.Task[None]] = set()
        self._writing = asyncio.Lock()
        self._changes = 0

    async def refresh(self) -> None:
        """Picks up what other processes have learned."""
        await asyncio.gather(self._refresh_outages(), self.refusals.refresh())

    async def _refresh_outages(self) -> None:
        if not self._writes:
            changes = self._changes
            with suppress(StoreError):  # What this process knows will do.
                stored = await asyncio.to_thread(self.store.outages)
                self._outages = stored if changes == self._changes else self._outages

    def is_up(self, choice: Choice) -> bool:
        """A provider that has rested is probed in the background, so that no caller waits to find out."""
        identity = choice.identity(self._settings)
        outage = self._outages.get(identity)
        if outage is None or outage.probe_at is None:
            return True
        if outage.probe_at <= wall_time() and identity not in self._probes:
            self._probes[identity] = asyncio.create_task(self._probe(choice, outage))
            self._probes[identity].add_done_callback(lambda _: self._probes.pop(identity))
        return False

    def failed(self, choice: Choice, retry_after: str | None = None) -> None:
        earlier = self._outages.get(choice.identity(self._settings))
        failures = 1 + (earlier.failures if earlier else 0)
        self._set(choice, Outage(failures, wall_time() + timedelta(seconds=self._rest.delay_s(failures, retry_after))))

    def succeeded(self, choice: Choice) -> None:
        self.refusals.answered(choice)
        if choice.identity(self._settings) in self._outages:
            self._set(choice, None)

    async def aclose(self) -> None:
        await aio.cancel_and_wait(*self._probes.values())
        await asyncio.gather(*self._writes, self.refusals.aclose())

    async def _probe(self, choice: Choice, outage: Outage) -> None:
        try:
            if choice.vendor:
                await probe_vendor(self._settings, choice.vendor)
        except HostlineError as error:
            self.failed(choice)
            if isinstance(error, KeyRefused):  # AssemblyAI's socket gives no status, so this is the first to tell.
                self.refusals.refused(choice, 401)
        else:
            # The count is kept until a real request works, so each relapse earns a longer rest.
            self._set(choice, Outage(outage.failures, None))

    def _set(self, choice: Choice, outage: Outage | None) -> None:
        identity = choice.identity(self._settings)
        self._changes += 1
        self._outages.pop(identity, None)
        if outage:
            self._outages[identity] = outage
        write = asyncio.create_task(self._write(identity, outage))
        self._writes.add(write)
        write.add_done_callback(self._writes.discard)

    async def _write(self, identity: str, outage: Outage | None) -> None:
        async with self._writing:
            with suppress(StoreError):
                await asyncio.to_thread(self.store.set_outage, identity, outage)
