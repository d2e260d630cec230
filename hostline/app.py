"""An app: the agents, tools and services that the runtime runs."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from livekit.agents import Agent

from hostline.conversation import BaseAgent, Userdata
from hostline.conversation.agent import Assistant
from hostline.conversation.listing import Listed, check_listed, identify, is_base_agent, required_arguments
from hostline.conversation.tool import Tool
from hostline.conversation.userdata import PlainUserdata, data_fields
from hostline.language import Languages
from hostline.providers.managed.protocol import ManagedAgent
from hostline.providers.plugins import Factory, Plugins
from hostline.resources import CallInfo, Resources, VenueCard
from hostline.store import Database, Migrations
from hostline.store.guests import Guest
from hostline.support.errors import HostlineError
from hostline.support.export import Export


@dataclass(frozen=True)
class Errand:
    """A call out, as an app plans it."""

    number: str
    """In E.164."""
    agent: str
    outcome: Callable[[Mapping[str, Any]], str | None]
    """Given the call's saved userdata: a line that says what was settled, or None if nothing was."""
    venue: str | None = None
    context: str | None = None
    """The session's `initial_context`."""


@dataclass(frozen=True, kw_only=True)
class App:
    agents: Sequence[Listed] = ()
    """Classes, or functions that make one. The first one answers. The general `assistant` is always there too."""
    tools: Sequence[Tool] = ()
    """The assistant's tools, unless a session's config names others."""
    documents: Path | None = None
    """A folder that every agent answers questions from."""
    messages: bool = False
    """Whether every agent takes messages, which the runtime stores."""
    managed_agents: Sequence[ManagedAgent] = ()
    """Agents that keep the conversation on their own side. Each can be named as a call's model."""
    services: Callable[[Resources], Any] = lambda _resources: None
    """Runs once in each process. The result is passed to `userdata`, `routes` and `describe`."""
    userdata: Callable[..., Any] = Userdata
    """Runs when a call starts or resumes. It takes the services and a `CallInfo`, or nothing."""
    fixed_lines: Sequence[str] = ()
    """Lines whose audio may be kept on disk, so none may hold a caller's details."""
    venues: Callable[[Any], Sequence[VenueCard]] = lambda _services: ()
    """The businesses that it answers for, if it has any."""
    migrations: Migrations | None = None
    routes: str | None = None
    """`module:function` that makes a FastAPI router. By name, so that only `serve` imports FastAPI."""
    welcome_page: str | None = None
    """The start of the link that `serve` prints for a new owner. A secret for `POST /v1/staff/welcome` follows it."""
    describe: Callable[[Any], Iterable[str]] = lambda _services: ()
    """Lines for `check` to print. Those that start with "Warning: " go with its own warnings."""
    problems: Callable[[Any], Sequence[str]] = lambda _services: ()
    """What keeps any of its venues from being as their files say. `sip setup` waits until there is nothing."""
    exports: Mapping[str, Export] = field(default_factory=dict)
    """What `export` can write, by kind, in lower case."""
    starter: Path | None = None
    """The folder that `init` copies."""
    errand: Callable[[Any, str], Errand] | None = None
    """Plans `dial`'s call, from the services and the number as it was typed."""
    missed_call: Callable[[Any], None] = lambda _userdata: None
    """Given the userdata of a call that no worker took or finished. It may block, and may run twice for one call."""
    chores: Callable[[Any], None] | None = None
    """Given the services every few seconds, in each process that sends webhooks. It may block."""
    find_guest: Callable[[Any, Database, str, str | None], Guest] | None = None
    """Whom `erase` is to erase, from the services, the database, the number as typed, and a venue or None for all."""
    forget_records: Callable[[Any, Database, datetime], None] | None = None
    """Deletes what was over before that time. It runs hourly once `record_retention_days` is set, and may block."""
    sample_call: Sequence[str] = ()
    """What `call` says when it is given no turns."""
    spare_tools: Sequence[Tool] = ()
    """Tools that no agent has, but that a session's config may name."""
    course: str | None = None
    """`module:Class` of the `Course` that `train` follows."""
    stt: Mapping[str, Factory] = field(default_factory=dict)
    """Factories of LiveKit plugins, by the name that a failover list gives. So are the next three."""
    llm: Mapping[str, Factory] = field(default_factory=dict)
    tts: Mapping[str, Factory] = field(default_factory=dict)
    vad: Mapping[str, Factory] = field(default_factory=dict)
    locales: Path | None = None
    """The folder of its gettext catalogues, such as `es.po`."""

    def __post_init__(self) -> None:
        for agent in self.agents:
            check_listed(agent)
        if isinstance(self.userdata, type) and is_dataclass(self.userdata):
            data_fields(self.userdata)
            if required := required_arguments(self.userdata):
                raise HostlineError(
                    f"{self.userdata.__name__} cannot be made without {required[0]}. Give it a default, or pass "
                    f"userdata=lambda services, call: {self.userdata.__name__}(...)."
                )

    @property
    def base_agents(self) -> list[type[BaseAgent[Any]]]:
        return [agent for agent in self.agents if is_base_agent(agent)]

    @cached_property
    def _identified(self) -> list[tuple[Listed, str, type[Agent]]]:
        return [(agent, *identify(agent)) for agent in self.agents]

    @property
    def stock_agents(self) -> list[type[Agent]]:
        """The classes of those that are not listed as a `BaseAgent` subclass."""
        return [kind for agent, _, kind in self._identified if not is_base_agent(agent)]

    @cached_property
    def agents_by_name(self) -> dict[str, Listed]:
        named: dict[str, Listed] = {}
        for agent, name, _ in self._identified:
            if name in named and not is_base_agent(agent):
                raise HostlineError(f"Two agents have the id {name!r}. Give one a class of its own, or another id.")
            named[name] = agent
        named.setdefault(Assistant.name, Assistant)
        return named

    def new_userdata(self, services: Any, call: CallInfo) -> Userdata:
        try:
            arguments = inspect.signature(self.userdata).bind(services, call).args
        except TypeError:
            arguments = ()
        made = self.userdata(*(() if is_dataclass(self.userdata) else arguments))
        return made if isinstance(made, Userdata) else PlainUserdata(value=made)

    @cached_property
    def plugins(self) -> Plugins:
        plugins = Plugins({"stt": self.stt, "llm": self.llm, "tts": self.tts, "vad": self.vad})
        if clash := next((agent.name for agent in self.managed_agents if agent.name in self.llm), None):
            raise HostlineError(f"The App has both an llm and a managed agent named {clash!r}. Rename one.")
        for name, agent in self.agents_by_name.items():
            plugins.check_voices(f"The agent {name}", getattr(agent, "voices", ()))
        return plugins

    @cached_property
    def languages(self) -> Languages:
        return Languages(self.locales)

    @cached_property
    def tools_by_name(self) -> dict[str, Tool]:
        """All that a session's config may name."""
        toolboxes = (self.spare_tools, *(agent.toolbox for agent in self.base_agents), self.tools)
        return {tool.id: tool for tools in toolboxes for tool in tools}
