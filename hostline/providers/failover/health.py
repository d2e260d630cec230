"""Which providers are down or refusing, for every call and process, and when they come back."""

import asyncio
import logging
from collections import Counter
from collections.abc import Collection, Coroutine
from contextlib import suppress
from datetime import timedelta
from typing import Any

from livekit.agents.utils import aio

from hostline.providers.choice import Choice
from hostline.providers.failover.backoff import Backoff
from hostline.providers.probe import KeyRefused, probe_vendor
from hostline.store import StoreError
from hostline.store.providers import Outage, ProviderStore, RefusalStore
from hostline.support.clock import wall_time
from hostline.support.errors import HostlineError
from hostline.support.settings import Settings

ACCOUNT_STATUSES = (401, 402, 403)
REQUEST_STATUSES = (400, 404, 422)
# Once a vendor has worked, a single refusal is more likely the fault of that request.
REFUSALS_IN_A_ROW = 3
WORK = {"stt": "transcribe callers", "llm": "answer callers", "tts": "speak to callers"}
logger = logging.getLogger(__name__)


def warning(stage: str, provider: str, status: int) -> str:
    """The vendor's own message may quote a key or a caller, so it is left to `check`."""
    return (
        f"{provider} is refusing to {WORK[stage]} (status {status}). Calls use the fallback, if there is one. "
        "Run `hostline check` to see why."
    )


class RefusalWatch:
    def __init__(self, store: RefusalStore, configured: Collection[Choice]) -> None:
        """Providers that only a session names are not the owner's concern."""
        self._store = store
        self._configured = configured
        self._standing: set[tuple[str, str]] = set()
        self._worked: set[Choice] = set()
        self._in_a_row: Counter[Choice] = Counter()
        self._writes: set[asyncio.Task[None]] = set()
        self._writing = asyncio.Lock()

    async def refresh(self) -> None:
        """Picks up other processes' alarms, so that this one can end them."""
        if not self._writes:
            with suppress(StoreError):
                self._standing |= {(row.stage, row.provider) for row in await asyncio.to_thread(self._store.standing)}

    def refused(self, choice: Choice, status: int | None, *, own_options: bool = False) -> None:
        """With `own_options`, the session chose a voice or language, which may be all that is wrong."""
        if not choice.hosted or choice not in self._configured:
            return
        if status in REQUEST_STATUSES and not own_options:
            self._in_a_row[choice] += 1
            if choice in self._worked and self._in_a_row[choice] < REFUSALS_IN_A_ROW:
                return
        elif status not in ACCOUNT_STATUSES:
            return
        self._standing.add((choice.stage, str(choice)))
        self._start(self._raise(choice, status))

    def answered(self, choice: Choice) -> None:
        """Ends its alarm, and those of providers that the settings no longer name."""
        if choice not in self._configured:
            return
        self._worked.add(choice)
        del self._in_a_row[choice]
        others = {str(other) for other in self._configured if other.stage == choice.stage and other != choice}
        if over := {name for stage, name in self._standing if stage == choice.stage and name not in others}:
            self._standing -= {(choice.stage, name) for name in over}
            self._start(self._end(choice.stage, over))

    async def aclose(self) -> None:
        await asyncio.gather(*self._writes)

    def _start(self, write: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(write)
        self._writes.add(task)
        task.add_done_callback(self._writes.discard)

    async def _raise(self, choice: Choice, status: int) -> None:
        news = True
        async with self._writing:
            with suppress(StoreError):
                news = await asyncio.to_thread(self._store.add, choice.stage, str(choice), status)
        if news:
            logger.error(warning(choice.stage, str(choice), status))

    async def _end(self, stage: str, providers: set[str]) -> None:
        async with self._writing:
            with suppress(StoreError):
                await asyncio.to_thread(self._store.remove, stage, providers)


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
