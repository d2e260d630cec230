"""What one call's failover wrappers share."""

import asyncio
from collections.abc import Callable, Collection, Coroutine, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from livekit import rtc
from livekit.agents import APIConnectOptions, APIError
from livekit.agents.utils import aio

from hostline.conversation.call import Call
from hostline.providers.choice import Choice, Stage
from hostline.providers.cost import Usage
from hostline.providers.failover.backoff import http_status, is_crowded, is_outage
from hostline.providers.failover.health import Health
from hostline.support.errors import HostlineError
from hostline.support.settings import Settings

PluginT = TypeVar("PluginT")
# The wrappers keep time and retry, so the plugins inside them must do neither.
ONE_TRY = APIConnectOptions(max_retry=0, timeout=3600)
LEFTOVER_WAIT_S = 3


@dataclass(frozen=True)
class Provider(Generic[PluginT]):
    choice: Choice
    plugin: PluginT
    in_voice: Callable[[str], PluginT] | None = None
    """For an app's TTS, whose voice can be chosen only as it is made."""


@dataclass
class Supervisor:
    settings: Settings
    health: Health
    call: Call
    charge: Callable[[Choice, str, Usage], None]
    audio: bool
    background: bool
    """Nobody is waiting on the line, so retries may take their time."""
    on_utterance: list[Callable[[str, Sequence[rtc.AudioFrame]], None]] = field(default_factory=list)
    """Given the words and the audio of each, for models that listen."""
    running_late: bool = False
    """A hung transcriber has used up this turn's time, so the caller is owed a word before the model answers."""
    sound_due_at: float | None = None
    """The event-loop time by which a waiting caller must hear something."""
    own_options: Collection[Stage] = ()
    """The stages for which this session chose a voice or language that a vendor may not have."""
    _leftovers: set[asyncio.Task[Any]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.first_language = self.call.language

    def usable(self, providers: Sequence[Provider[PluginT]]) -> list[Provider[PluginT]]:
        """Those not known to be down. When all are, a slim chance is better than none."""
        return [provider for provider in providers if self.health.is_up(provider.choice)] or list(providers)

    def failed(self, choice: Choice, error: Exception, retry_after: str | None = None) -> None:
        # A managed agent that answered "this turn failed" is plainly there.
        answered = not choice.hosted and type(error) is APIError
        if not choice.local and not answered and is_outage(error) and not is_crowded(choice, error):
            self.health.failed(choice, retry_after)
        is_own = choice.stage in self.own_options or (choice.stage != "llm" and self.call.language.code != "en")
        self.health.refusals.refused(choice, http_status(error), own_options=is_own)
        # A provider's own message may quote a key or the caller.
        cause = f"status {status}" if (status := http_status(error)) else type(error).__name__
        self.call.report_error(choice.stage, HostlineError(f"{choice} failed ({cause})."))

    def let_finish(self, work: Coroutine[Any, Any, PluginT]) -> asyncio.Task[PluginT]:
        """Runs a request that goes on if its answer is no longer wanted, since its usage comes at the end."""
        task = asyncio.create_task(work)
        self._leftovers.add(task)
        task.add_done_callback(self._leftovers.discard)
        return task

    async def aclose(self) -> None:
        if self._leftovers:
            await asyncio.wait(self._leftovers, timeout=LEFTOVER_WAIT_S)
            await aio.cancel_and_wait(*self._leftovers)
