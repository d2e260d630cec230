"""Raises the alarm when a vendor refuses every request. Failover hides that from callers, and so from the owner."""

import asyncio
import logging
from collections import Counter
from collections.abc import Collection, Coroutine
from contextlib import suppress
from typing import Any

from hostline.providers.choice import Choice
from hostline.store import StoreError
from hostline.store.refusals import RefusalStore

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
