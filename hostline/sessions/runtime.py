"""What all the sessions of one process share."""

import copy
import logging
from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from uuid import uuid4

import aiohttp

from hostline.app import App
from hostline.compat.silero import load_vad
from hostline.conversation import Userdata
from hostline.conversation.agent import Assistant
from hostline.conversation.constant_lines import stock_lines_of
from hostline.conversation.courtesies import COURTESIES
from hostline.conversation.listing import cautions
from hostline.conversation.tool import Tool
from hostline.knowledge import Knowledge, Library
from hostline.knowledge.tool import document_tool
from hostline.offline.cards import card_for
from hostline.providers.choice import api_key, base_url
from hostline.providers.cost import PriceList, Usage
from hostline.providers.failover.health import Health
from hostline.providers.managed.protocol import ManagedAgent
from hostline.providers.managed.remote import RemoteHostline
from hostline.providers.registry import Providers
from hostline.providers.speech_cache import SpeechCache
from hostline.providers.tool_schemas import described
from hostline.providers.wire import WatchedClient
from hostline.resources import CallInfo, Resources, VenueCard
from hostline.sessions.config import SessionConfig
from hostline.store import Database
from hostline.store.messages import CallerMessage, Messages
from hostline.store.migrate import RUNTIME_MIGRATIONS
from hostline.store.providers import ProviderStore
from hostline.store.sessions import SessionStore
from hostline.store.watch import Watch
from hostline.support import data_folder
from hostline.support.clock import Clock
from hostline.support.errors import HostlineError, InvalidRequest
from hostline.support.export import Export
from hostline.support.settings import Settings
from hostline.support.tool_declarations import ToolDeclaration
from hostline.toolkit.messages import TOOL_NAMES as MESSAGE_TOOL_NAMES

VERSIONS_POLL_S = 0.2
logger = logging.getLogger(__name__)


class Runtime:
    """Construction blocks: it checks the settings, opens and migrates the database, and starts the app."""

    def __init__(self, app: App, settings: Settings) -> None:
        self.app = app
        self.settings = settings
        self.languages = app.languages
        self.providers = Providers(settings, [agent.name for agent in app.managed_agents], app.base_agents, app.plugins)
        lineup = self.providers.lineup(SessionConfig())
        app.plugins.try_factories(lineup.choices())
        self.cautions = cautions(app.stock_agents, is_offline=not settings.llm and lineup.llm[0].local)
        for caution in self.cautions:
            logger.warning(caution)
        self.fixed_lines = [*app.fixed_lines, *stock_lines_of(app.base_agents)]
        self.vad = app.plugins.load_vad(settings.vad) or settings.vad
        load_vad(settings.vad)
        self.library = Library(settings, self.providers.embedder)
        self.documents = self._open_documents()
        self.document_tools = [document_tool(self.documents)] if self.documents else []
        self._check_declarations(settings.tools, "hostline.toml")
        data_folder.prepare(settings.data_dir)
        self.database = Database.from_settings(settings)
        for migrations in filter(None, (RUNTIME_MIGRATIONS, app.migrations)):
            migrations.upgrade(self.database)
        self.exports = self._exports()
        self.store = self._own_store()
        self.versions = Watch(self.store.versions, VERSIONS_POLL_S)
        self.health = self._own_health()
        self.speech_cache = SpeechCache(settings.data_dir / "speech", settings.speech_cache_mb * 2**20)
        self._is_twin = False
        self.prices = PriceList(settings.prices)
        self.services = app.services(Resources(settings, Clock(settings.now), self.database, self.library))

    def for_another_loop(self) -> "Runtime":
        """Shares the models, indexes and database, and has connections and leases of its own."""
        twin = copy.copy(self)
        for connections in ("http", "model_http"):
            vars(twin).pop(connections, None)
        twin.health, twin._is_twin = self._own_health(), True
        twin.store = self._own_store()
        twin.versions = Watch(twin.store.versions, VERSIONS_POLL_S)
        return twin

    def warm_up(self, *, audio: bool) -> None:
        """Blocks until the local models and the indexes are ready. Without it, the first call to need one waits."""
        self.providers.load(audio=audio)
        if vendors := self.providers.lineup(SessionConfig()).vendors():
            self.prices.cost("", Usage())  # Loads the price data.
            for vendor in vendors & {"openai", "anthropic"}:
                described((*self.app.tools_by_name.values(), *COURTESIES), strict=vendor == "openai")
            _ = self.model_http  # Loading certificates would stall the first call.
        if self.providers.embedder in self.providers.local_models(SessionConfig(), audio=False):
            self.providers.matcher.learn(map(card_for, (*self.app.tools_by_name.values(), *COURTESIES)))
        self.library.warm_up()

    @cached_property
    def http(self) -> aiohttp.ClientSession:
        # With a cookie jar, what a tool's endpoint set for one caller would be sent for the next.
        return aiohttp.ClientSession(trust_env=True, cookie_jar=aiohttp.DummyCookieJar())

    @cached_property
    def model_http(self) -> WatchedClient:
        return WatchedClient()

    def managed_agent(self, name: str, remote_agent: str | None = None) -> ManagedAgent | None:
        url, key = base_url(self.settings, "remote"), api_key(self.settings, "remote")
        if name == "remote" and url and key:
            return RemoteHostline(url, key, self.http, remote_agent)
        return next((agent for agent in self.app.managed_agents if agent.name == name), None)

    async def aclose(self) -> None:
        await self.health.aclose()
        if "model_http" in vars(self):
            await self.model_http.aclose()
        if "http" in vars(self):
            await self.http.close()
        if not self._is_twin:
            self.library.close()
            self.database.close()

    def _own_health(self) -> Health:
        return Health(ProviderStore(self.database), self.settings, self.providers.lineup(SessionConfig()).choices())

    def _own_store(self) -> SessionStore:
        return SessionStore(self.database, holder=uuid4().hex, lease=timedelta(seconds=self.settings.lease_s))

    def _open_documents(self) -> Knowledge | None:
        if self.app.documents is None:
            return None
        if not (folder := Path(self.app.documents)).is_dir():
            raise HostlineError(f"There is no folder {folder.absolute()}. Make it, or correct the App's documents.")
        return self.library(folder)

    def _exports(self) -> Mapping[str, Export]:
        if not self.app.messages:
            return self.app.exports
        if "messages" in self.app.exports:
            raise HostlineError("This app keeps messages of its own. Leave out messages=True.")
        return {**self.app.exports, "messages": Export(CallerMessage, lambda _: Messages(self.database).all())}

    def _check_declarations(self, declarations: Sequence[ToolDeclaration], place: str) -> None:
        taken = {*self.app.tools_by_name, *(tool.id for tool in (*COURTESIES, *self.document_tools))}
        taken.update(MESSAGE_TOOL_NAMES if self.app.messages else ())
        for declared in declarations:
            if declared.name in taken:
                raise InvalidRequest(f"{place} declares a tool {declared.name}, but that name is taken. Rename it.")
            taken |= {declared.name} if declared.name else set()
            if unknown := [name for name in declared.agents or () if name not in self.app.agents_by_name]:
                agents = ", ".join(self.app.agents_by_name)
                raise InvalidRequest(f"{place} gives a tool to {unknown[0]!r}, but the agents are: {agents}.")

    def first_agent(self, config: SessionConfig) -> str:
        name = config.agent or next(iter(self.app.agents_by_name))
        if name not in self.app.agents_by_name:
            raise InvalidRequest(f"There is no agent {name!r}. Use one of: {', '.join(self.app.agents_by_name)}.")
        return name

    def extra_tools(self, config: SessionConfig) -> list[Tool]:
        if config.tools is None:
            return list(self.app.tools) if self.first_agent(config) == Assistant.name else []
        known = self.app.tools_by_name
        names = [*known, *(declared.name for declared in self.settings.tools if declared.name)]
        named = [entry for entry in config.tools if isinstance(entry, str)]
        self._check_declarations([*self.settings.tools, *config.inline_tools], "The config")
        if unknown := [name for name in named if name not in names]:
            raise InvalidRequest(f"There is no tool {unknown[0]!r}. The tools are: {', '.join(names) or 'none'}.")
        return [known[name] for name in dict.fromkeys(named) if name in known]

    def userdata(self, session_id: str, config: SessionConfig, org: str | None, venue: str | None = None) -> Userdata:
        fact_urls = (config.webhooks.on_fact,) if config.webhooks.on_fact else ()
        call = CallInfo(
            session_id,
            config.venue or venue,
            org,
            fact_urls,
            config.calling_number,
            config.telephone,
            config.initial_context,
            config.by_text,
            config.rehearsal,
            config.source,
        )
        return self.app.new_userdata(self.services, call)

    def venue(self, venue_id: str | None = None, *, dialled: str | None = None) -> VenueCard | None:
        """By its id or its phone number, or else the only one. None if the app has no venues."""
        venues = self.app.venues(self.services)
        matches = [venue for venue in venues if venue.id == venue_id or (dialled and venue.phone == dialled)]
        if matches or not venues or (len(venues) == 1 and venue_id is None):
            return next(iter(matches or venues), None)
        raise InvalidRequest("No venue has the number that was dialled." if dialled else "Name a venue that exists.")

    def recording_path(self, session_id: str) -> Path:
        return self.settings.data_dir / "recordings" / f"{session_id}.ogg"
