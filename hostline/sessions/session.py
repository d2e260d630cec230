"""A stored call or conversation, which any process can wake, put to sleep or end."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from typing import get_args

from hostline.conversation.call import Memory
from hostline.language import N_
from hostline.sessions.config import SessionConfig, check_message
from hostline.sessions.events import Event, Start
from hostline.sessions.lease import SessionLease
from hostline.sessions.live_call import LiveCall
from hostline.sessions.record import Metrics, SessionRecord, Snapshot, Status, Turn, TurnResult
from hostline.sessions.runtime import Runtime
from hostline.store.sessions import StoredSession
from hostline.support.clock import wall_time, within
from hostline.support.errors import InvalidRequest, SessionBusy, SessionEnded, SessionNotFound
from hostline.support.logs import SESSION_ID
from hostline.transports import QueueTransport, Transport
from hostline.transports.base import Control
from hostline.transports.line import Line, TransportLine

OUT_OF_TIME = N_("I'm sorry, we've reached the time limit for this conversation. Goodbye.")
LAST_WORDS_WAIT_S = 15
logger = logging.getLogger(__name__)


class Session:
    """Get one from a `SessionManager`. It sleeps in the store when idle, and wakes when it is sent to."""

    def __init__(self, runtime: Runtime, stored: StoredSession, on_wake: Callable[["Session"], None]) -> None:
        self._lease = SessionLease(runtime, stored)
        self.id: str = self._lease.live_record.id
        self._runtime = runtime
        self._on_wake = on_wake
        self._call: LiveCall | None = None
        self._queues: QueueTransport | None = None
        self._turn = asyncio.Lock()
        self._changing = asyncio.Lock()  # One waking, sleeping or ending at a time.
        self._closed = asyncio.Event()
        self._ending: asyncio.Task[None] | None = None
        self._last_used = time.monotonic()

    @property
    def config(self) -> SessionConfig:
        return self._lease.live_record.config

    @property
    def venue(self) -> str | None:
        return self._lease.live_record.venue

    @property
    def status(self) -> Status:
        return self._lease.live_record.status

    @property
    def record(self) -> SessionRecord:
        if self._call and self._lease.held:
            self._call.refresh()
        return self._lease.live_record.record()

    @property
    def transcript(self) -> list[Turn]:
        return self.record.transcript

    @property
    def metrics(self) -> Metrics:
        return self._lease.live_record.metrics()

    @property
    def snapshot(self) -> Snapshot:
        """The stored form, with the running totals behind `metrics`."""
        return self._lease.live_record.snapshot

    @property
    def last_event_id(self) -> int:
        return self._lease.live_record.snapshot.event_count

    @property
    def awake(self) -> bool:
        return self._call is not None or self._lease.held

    @property
    def leased(self) -> bool:
        return self._lease.held

    @property
    def busy(self) -> bool:
        """On a live call, or in the middle of a typed turn."""
        return self._lease.held or self._turn.locked()

    @property
    def has_audio(self) -> bool:
        return self._lease.held and self._lease.live_record.has_audio

    @property
    def idle_s(self) -> float:
        return time.monotonic() - self._last_used

    async def start(self, transport: Transport | Line | None = None) -> None:
        """Greets the caller. With a transport it is a voice call, which may take over from typing."""
        async with self._turn:
            if transport is None and self._lease.live_record.snapshot.started:
                return
            if self.has_audio:
                raise SessionBusy(self.id)
            await self._wake(
                transport if transport is None or isinstance(transport, Line) else TransportLine(transport)
            )
            if isinstance(transport, QueueTransport):
                self._queues = transport
            await self._rest()

    async def send_text(self, text: str, *, context_preamble: str | None = None) -> TurnResult:
        """Waits for the reply, and returns once the turn is stored."""
        sent_at = time.time()
        check_message(text, context_preamble)
        async with self._turn:
            call = await self._wake()
            live_record = self._lease.live_record
            first = len(live_record.turns)
            try:
                await call.answer(text.strip(), context_preamble, sent_at)
            except RuntimeError as error:  # LiveKit's answer when the call was closed under this turn.
                raise SessionEnded(self.id) from error
            finally:
                # A voice call ends itself, once it knows that the caller is not talking over the goodbye.
                await (self.stop("agent_hung_up") if call.said_goodbye and not self.has_audio else self._rest())
            # A line that this message interrupted comes before it, and is no part of the reply.
            asked = next(
                (at for at in range(first, len(live_record.turns)) if live_record.turns[at].role == "user"), None
            )
            if asked is None:
                raise SessionEnded(self.id)
            reply = " ".join(turn.text for turn in live_record.turns[asked:] if turn.role == "agent")
            return TurnResult(reply=reply, tool_calls=live_record.turns[asked].tool_calls, session=self.record)

    async def send_audio(self, pcm: bytes) -> None:
        """16-bit mono PCM, at 16 kHz unless the session was started with a `QueueTransport` of another rate."""
        await (await self._own_queues()).send(pcm)

    async def receive_audio(self) -> AsyncIterator[bytes]:
        """The agent's voice, in real time, until the session ends."""
        async for pcm in (await self._own_queues()).receive():
            yield pcm

    def control(self, control: Control) -> None:
        """Push-to-talk's `press`, `release` and `cancel`, or `mute` and `unmute`, in order with the audio."""
        if control not in get_args(Control):
            raise InvalidRequest(f"There is no control {control!r}. Use one of: {', '.join(get_args(Control))}.")
        if self._call:
            self._call.control(control)

    def press_key(self, key: str) -> None:
        """A key of the caller's phone: a digit, `*` or `#`."""
        if self._call:
            self._call.press_key(key)

    def events(self, after: int = 0) -> AsyncIterator[Event]:
        """Every event with an id above `after`, in order, until the session ends."""
        return self._lease.events(after)

    @asynccontextmanager
    async def memory(self) -> AsyncIterator[Memory]:
        """Edits what the model remembers, between turns or in the middle of one. Leaving the block saves it."""
        if self._call and self._lease.held:
            yield self._call.memory
            await self._lease.save()
            return
        async with self._turn:
            call = await self._wake()
            try:
                yield call.memory
            finally:
                await self._rest()

    async def wait_until_quiet(self) -> None:
        """Waits until the agent has finished what it is doing and saying."""
        if self._call:
            await self._call.answered()

    async def wait_until_released(self) -> None:
        """Waits until a live call has ended, or another process has taken it over."""
        await self._closed.wait()
        if self._ending:
            await asyncio.wait([self._ending])

    async def stop(self, reason: str = "stopped") -> None:
        """Ends the session, in whichever process it runs. Stopping it again does nothing."""
        await asyncio.shield(self._end_soon("ended", reason, anywhere=True))

    async def expire(self) -> None:
        await asyncio.shield(self._end_soon("ended", "max_session_duration", OUT_OF_TIME, anywhere=True))

    async def fail_if_orphaned(self) -> None:
        await self._fail_if_free()

    async def fail_if_unattended(self, reason: str) -> None:
        """Fails a call in a room, unless a live process has it."""
        await self._fail_if_free(reason)

    async def refresh(self) -> None:
        """Picks up what other processes have added to the record."""
        await self._lease.catch_up()

    async def sleep(self) -> None:
        """Frees the memory of a typed conversation between turns."""
        if not self.has_audio and not self._turn.locked():
            async with self._turn, self._changing:
                await self._close_call()
                await self._lease.save(release=True)

    async def abandon(self) -> None:
        """Lets go of a session that another process has erased or taken over."""
        async with self._changing:
            self._lease.let_go()
            self._lease.live_record.version = -1
            await self._close_call()

    async def _rest(self) -> None:
        """A typed conversation holds its lease only for a turn, so any process can take the next one."""
        self._last_used = time.monotonic()
        async with self._changing:
            await self._lease.save(release=not self.has_audio)

    async def _own_queues(self) -> QueueTransport:
        if self.status != "active":
            raise SessionEnded(self.id)
        if self._queues is None:
            with suppress(SessionBusy):  # Sending and receiving may both get here first.
                await self.start(QueueTransport())
        if self._queues is None:
            raise InvalidRequest("This session's audio goes through another transport.")
        return self._queues

    async def _wake(self, line: Line | None = None) -> LiveCall:
        SESSION_ID.set(self.id)
        deadline = self._lease.live_record.expires_at
        if deadline and deadline < wall_time():
            await self.expire()
        async with self._changing:
            if self._lease.live_record.status != "active":
                raise SessionEnded(self.id)
            self._on_wake(self)
            await self._lease.acquire(take_over=bool(line and line.room_name))
            if line or self._call is None or self._call.live_record is not self._lease.live_record:
                await self._close_call()
                try:
                    await self._open_call(line)
                except BaseException:
                    await self._close_call()
                    self._lease.live_record.has_audio = False
                    await self._lease.save(release=True)
                    raise
            assert self._call
            return self._call

    async def _fail_if_free(self, reason: str | None = None) -> None:
        """With no reason, only a dead call on a socket is failed, which taking its lease does."""
        async with self._changing:
            with suppress(SessionEnded, SessionBusy):
                await self._lease.acquire(take_over=reason is not None)
                if reason:
                    self._lease.live_record.end("failed", reason)
                await self._lease.save(release=True)

    async def _open_call(self, line: Line | None) -> None:
        live_record = self._lease.live_record
        await self._runtime.providers.fetch(live_record.config, audio=line is not None)
        live_record.has_audio, live_record.room = line is not None, line.room_name if line else None
        call = LiveCall(self._runtime, live_record, line, self._end_soon)
        try:
            await call.open()
        except BaseException:
            await call.close(will_resume=True)
            raise
        self._call, self._lease.before_save = call, call.refresh
        self._closed.clear()
        if line and live_record.expires_at is None:
            live_record.expires_at = wall_time() + timedelta(seconds=self._runtime.settings.max_session_duration_s)
        fresh, live_record.snapshot.started = not live_record.snapshot.started, True
        if fresh:
            live_record.count("sessions_started")
            live_record.emit("session_started", Start(agent=live_record.snapshot.agent))
        if self._lease.taken_over:
            call.take_over()
        elif fresh or line:
            call.greet()
        else:
            call.resume()
        if not line:
            await call.answered()

    async def _close_call(self, *, will_resume: bool = True) -> None:
        if call := self._call:
            try:
                await call.close(will_resume=will_resume)
            finally:
                self._call, self._lease.before_save = None, lambda: None
                self._closed.set()

    def _end_soon(
        self, status: Status, reason: str, last_words: str | None = None, *, anywhere: bool = False
    ) -> asyncio.Task[None]:
        if self._ending is None or self._ending.done():
            self._ending = asyncio.create_task(self._end(status, reason, last_words, anywhere))
            self._ending.add_done_callback(self._log_failure)
        return self._ending

    async def _end(self, status: Status, reason: str, last_words: str | None, anywhere: bool) -> None:
        """Unless it is `anywhere`, a call that has moved on is left alone: this process only lost its own line."""
        async with self._changing:
            try:
                await self._lease.acquire(ask_to_stop=anywhere)
            except (SessionEnded, SessionNotFound, SessionBusy):
                await self._close_call()
                return
            live_record = self._lease.live_record
            if last_words and self._call and self._call.live_record is live_record:
                with suppress(TimeoutError, RuntimeError):  # The latter if the caller has just left.
                    await within(self._call.proclaim(last_words, interrupt=True), LAST_WORDS_WAIT_S)
            elif last_words:
                language = self._runtime.languages.get(live_record.snapshot.language or live_record.config.language)
                live_record.add_turn(Turn(role="agent", text=language.gettext(last_words), timestamp=wall_time()))
            live_record.snapshot.ended_at = wall_time()  # Closing takes time that is no part of the call.
            try:
                await self._close_call(will_resume=False)
            finally:
                live_record.end(status, reason)
                with suppress(SessionEnded):
                    await self._lease.save(release=True)

    def _log_failure(self, ending: asyncio.Task[None]) -> None:
        if not ending.cancelled() and (error := ending.exception()):
            about = {"session_id": self.id}
            logger.error("The session did not end cleanly.", exc_info=error, extra=about)
