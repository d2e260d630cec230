"""Creates, finds and erases sessions."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Self
from uuid import uuid4
from weakref import WeakValueDictionary

from hostline.app import App
from hostline.resources import VenueCard
from hostline.sessions.config import Owner, SessionConfig, check_message
from hostline.sessions.erasing import erase_guest
from hostline.sessions.events import Event
from hostline.sessions.live_record import LiveRecord
from hostline.sessions.record import SessionRecord, Snapshot, Turn
from hostline.sessions.runtime import Runtime
from hostline.sessions.session import Session
from hostline.sessions.tool_loop import RunReport, run_tool_loop, task_config
from hostline.sessions.upkeep import Upkeep
from hostline.sessions.webhooks import WebhookSender
from hostline.store import Page
from hostline.store.guests import Erased
from hostline.support.clock import wall_time, within
from hostline.support.errors import AtCapacity, SessionNotFound
from hostline.support.settings import Settings

RELEASE_WAIT_S = 10
logger = logging.getLogger(__name__)


class SessionManager:
    """Use it with `async with`. Leaving the block ends live calls; typed conversations can resume later."""

    def __init__(
        self,
        app: App | None = None,
        settings: Settings | None = None,
        *,
        send_webhooks: bool = True,
        tidy_store: bool = True,
        runtime: Runtime | None = None,
    ) -> None:
        self._send_webhooks = send_webhooks
        self.runtime = runtime or Runtime(app or App(), settings or Settings.load())
        self.webhooks = WebhookSender(self.runtime.settings, self.runtime.database)
        self._store = self.runtime.store
        self._known: WeakValueDictionary[str, Session] = WeakValueDictionary()
        self._awake: dict[str, Session] = {}
        self._upkeep = Upkeep(self, tidy_store=tidy_store)

    async def __aenter__(self) -> Self:
        self._upkeep.start()
        if self._send_webhooks:
            self.webhooks.start()
            self._upkeep.start_chores()
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.end_calls()
        await asyncio.gather(*(session.sleep() for session in self.awake()), return_exceptions=True)
        await self._upkeep.aclose()
        if self._send_webhooks:
            await self.webhooks.aclose()
        await self.runtime.aclose()

    async def create(self, config: SessionConfig | None = None, *, owner: Owner | None = None) -> Session:
        """A new session, which greets the caller when it is started."""
        return await self._create(config or SessionConfig(), owner, None)

    async def run(
        self, task: str, config: SessionConfig | None = None, *, on_event: Callable[[Event], object] | None = None
    ) -> RunReport:
        """Runs the tool loop on a text task, in a session of its own that ends with it."""
        check_message(task, None)
        return await run_tool_loop(await self.create(task_config(config or SessionConfig())), task, on_event)

    async def find_or_create(self, session_id: str, config: SessionConfig) -> Session:
        """For a call whose id any process can work out. `config` applies only if it has to be created."""
        with suppress(SessionNotFound):
            return await self.get(session_id)
        return await self._create(config, None, None, session_id)

    async def conversation(self, owner: Owner, key: str, config: SessionConfig | None = None) -> Session:
        """The one session with this owner and key. `config` applies only if it has to be created."""
        return await self.find_conversation(owner, key) or await self._create(config or SessionConfig(), owner, key)

    async def find_conversation(self, owner: Owner, key: str) -> Session | None:
        found = await asyncio.to_thread(self._store.find_conversation, owner.org, owner.user, key)
        return await self.get(found) if found else None

    async def get(self, session_id: str) -> Session:
        if session := self._known.get(session_id):
            await session.refresh()
            return session
        stored = await asyncio.to_thread(self._store.load, session_id)
        return self._known.setdefault(session_id, Session(self.runtime, stored, self._admit))

    async def list(
        self, *, owner: Owner | None = None, venue: str | None = None, cursor: str | None = None, limit: int = 50
    ) -> Page[SessionRecord]:
        """Newest first. With a `venue`, other venues' sessions are left out."""
        org, user = (owner.org, owner.user) if owner else (None, None)

        def read() -> Page[SessionRecord]:
            page = self._store.page(org, user, cursor, limit, venue=venue)
            return Page([LiveRecord(stored, webhook_url=None).record() for stored in page.items], page.next)

        return await asyncio.to_thread(read)

    async def history(self, session_id: str, *, before: str | None = None, limit: int = 50) -> Page[Turn]:
        """The latest turns, in the order spoken. `next` is the `before` of the page that came earlier."""
        page = await asyncio.to_thread(self._store.turns_before, session_id, before, limit)
        return Page([Turn.model_validate(turn) for turn in reversed(page.items)], page.next)

    async def delete(self, session_id: str) -> None:
        """Ends the session and erases its content. What the app committed during it stays."""
        await (await self.get(session_id)).stop("deleted")
        await self.erase([session_id])

    async def erase(self, session_ids: Sequence[str]) -> None:
        for session_id in session_ids:
            await self._release_remote_copies(session_id)
            if session := self._known.pop(session_id, None):
                await session.abandon()
            await asyncio.to_thread(self.runtime.recording_path(session_id).unlink, missing_ok=True)
        await asyncio.to_thread(self._store.erase, session_ids)

    async def erase_guest(self, phone: str, venue: str | None = None, *, thorough: bool = False) -> Erased:
        """With no `venue`, at all of them. `thorough` rewrites the database however long that holds up its writers."""
        return await erase_guest(self, phone, venue, thorough=thorough)

    async def end_calls(self) -> None:
        """Ends this process's live calls, as it must before it exits."""
        ending = [session.stop("shutdown") for session in self.awake() if session.has_audio]
        await asyncio.gather(*ending, return_exceptions=True)

    def awake(self) -> Sequence[Session]:
        """The sessions that this process has in memory."""
        return [session for session in self._awake.values() if session.awake]

    def check_capacity(self, besides: Session | None = None, *, venue: str | None = None) -> None:
        """Refuses one more session, for `venue` or that of `besides`. Each of several venues gets only a share."""
        settings, venue = self.runtime.settings, venue or (besides.venue if besides else None)
        busy = [other.venue for other in self._awake.values() if other.busy and other is not besides]
        if len(busy) >= settings.max_sessions:
            raise AtCapacity(f"This server is already running {settings.max_sessions} sessions. Try again shortly.")
        # Rounded first, since 100 * 0.29 is just under 29.
        share = max(1, int(round(settings.max_sessions * settings.venue_share, 6)))
        if venue and busy.count(venue) >= share and len(self.runtime.app.venues(self.runtime.services)) > 1:
            raise AtCapacity(f"This venue is already running {share} sessions on this server. Try again shortly.")

    def find_venue(self, venue_id: str | None, org: str | None = None) -> VenueCard | None:
        """The id may be left out when the org has one venue. Another org's venues do not exist."""
        venues = self.runtime.app.venues(self.runtime.services)
        found = [v for v in venues if venue_id in (None, v.id) and (org is None or v.org in (None, org))]
        return found[0] if len(found) == 1 else None

    def forget_sleepers(self) -> None:
        self._awake = {session.id: session for session in self._awake.values() if session.awake or session.busy}

    async def _release_remote_copies(self, session_id: str) -> None:
        """An agent that cannot be reached does not hold up erasing here. The log names what it still has."""
        if not (self.runtime.settings.remote_base_url or self.runtime.app.managed_agents):
            return
        with suppress(SessionNotFound):
            for name, remote_id in (await self.get(session_id)).snapshot.remote_sessions.items():
                try:
                    agent = self.runtime.managed_agent(name.partition(":")[0])
                    if agent is None:
                        raise LookupError(name)
                    await within(agent.delete_session(remote_id), RELEASE_WAIT_S)
                except Exception:
                    logger.exception("The managed agent %s still holds its session %s.", name, remote_id)

    async def _create(
        self, config: SessionConfig, owner: Owner | None, key: str | None, session_id: str | None = None
    ) -> Session:
        runtime, session_id = self.runtime, session_id or uuid4().hex
        # Everything that can be wrong with a config is found before anything is stored.
        self.check_capacity()
        runtime.providers.lineup(config)
        runtime.extra_tools(config)
        org = (owner and owner.org) or None
        userdata, venue = runtime.userdata(session_id, config, org), self.find_venue(config.venue, org)
        self.check_capacity(venue=venue.id if venue else None)
        snapshot = Snapshot(agent=runtime.first_agent(config), state=userdata.listed())
        for url in config.webhooks.urls() | {str(tool.url) for tool in config.inline_tools}:
            await self.webhooks.guard.check(url)
        limit_s = config.max_session_duration_s
        columns = {
            "id": session_id,
            "org": owner and owner.org,
            "user_id": owner and owner.user,
            "conversation_key": key,
            "venue": venue and venue.id,
            "expires_at": wall_time() + timedelta(seconds=limit_s) if limit_s else None,
            "config": config.stored(),
            "snapshot": snapshot.model_dump(mode="json"),
        }
        return await self.get(await asyncio.to_thread(self._store.create, columns))

    def _admit(self, session: Session) -> None:
        if not session.leased:
            self.check_capacity(besides=session)
        self._awake[session.id] = session
