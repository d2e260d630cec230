"""Connects people's audio to a session."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any, Protocol

from livekit.agents import AgentSession

from hostline.conversation.call import PhoneControl
from hostline.support.errors import InvalidRequest
from hostline.transports.base import SAMPLE_RATES, Captioned, Control, Person, Transport
from hostline.transports.intake import Intake
from hostline.transports.playout import Playout

HangUp = Callable[[str], object]
CALLER = Person("caller")


class Audience(Protocol):
    """Where a line delivers people. The caller is whoever has been there longest."""

    def join(self, person: Person, intake: Intake) -> None: ...

    def leave(self, person: Person) -> None: ...

    def obey(self, person: Person, control: Control) -> None: ...

    def key(self, key: str) -> None:
        """A key of the caller's phone."""

    def typed(self, text: str) -> None: ...


class Line(ABC):
    phone: PhoneControl | None = None
    room_name: str | None = None
    """Set where the caller stays on the line if this process dies."""

    @abstractmethod
    def attach(self, session: AgentSession[Any], hang_up: HangUp) -> AbstractAsyncContextManager[Playout]:
        """Carries the agent's voice for the length of the call."""

    @abstractmethod
    def admit(self, audience: Audience) -> None:
        """Starts listening, once the session is running."""

    @abstractmethod
    def control(self, control: Control) -> None:
        """One of the caller's, to be obeyed in order with their audio."""

    def caption(self, person: Person, text: str, *, final: bool) -> None:  # noqa: B027
        """Shows what a person is saying, where there is a screen."""


class TransportLine(Line):
    def __init__(self, transport: Transport) -> None:
        if transport.sample_rate not in SAMPLE_RATES:
            raise InvalidRequest(f"A sample rate of {transport.sample_rate} is outside 8,000 to 48,000.")
        self.transport = transport
        self._screen = transport if isinstance(transport, Captioned) else None

    @asynccontextmanager
    async def attach(self, session: AgentSession[Any], hang_up: HangUp) -> AsyncIterator[Playout]:
        async with AsyncExitStack() as cleanup:
            await self.transport.connect()
            cleanup.push_async_callback(self.transport.disconnect)
            self._hang_up = hang_up
            session.output.audio = playout = Playout(self.transport, hang_up)
            cleanup.push_async_callback(playout.aclose)
            if screen := self._screen:
                playout.on_caption = lambda text, final: screen.caption("agent", text, final=final)
            yield playout

    def admit(self, audience: Audience) -> None:
        self._audience = audience
        self._intake = Intake(self.transport.audio_in(), self.transport.sample_rate, self._hang_up)
        audience.join(CALLER, self._intake)

    def control(self, control: Control) -> None:
        self._intake.in_order(partial(self._audience.obey, CALLER, control))

    def caption(self, person: Person, text: str, *, final: bool) -> None:
        if self._screen:
            self._screen.caption("user", text, final=final)
