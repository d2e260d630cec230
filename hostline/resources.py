"""What the runtime hands to an app."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hostline.knowledge import Knowledge, Library
from hostline.store import Database
from hostline.support.clock import Clock
from hostline.support.settings import Settings


class Resources:
    """Shared by every call in a process.

    `knowledge` gives the index of a folder of documents. Those asked for at start-up are built before the first call.
    """

    def __init__(
        self, settings: Settings, clock: Clock, database: Database, knowledge: Callable[[Path], Knowledge] | None = None
    ) -> None:
        self.settings = settings
        self.clock = clock
        self.database = database
        self.knowledge: Callable[[Path], Knowledge] = knowledge or Library(settings)


@dataclass(frozen=True)
class CallInfo:
    """About one call. `fact_urls` are the webhooks that hear of whatever it commits."""

    session_id: str
    venue: str | None = None
    org: str | None = None
    fact_urls: tuple[str, ...] = ()
    calling_number: str | None = None
    """As the phone network gave it."""
    telephone: bool = False
    """The caller is on a phone, and so has a keypad."""
    initial_context: str | None = None
    by_text: bool = False
    """Each turn is a text from `calling_number`."""
    rehearsal: bool = False
    """A test call, which must do nothing real."""
    source: str | None = None
    """A digest of an anonymous web caller's network address."""


@dataclass(frozen=True)
class VenueCard:
    """What the runtime knows of a business that it answers for. All but `org` is shown to the public."""

    id: str
    name: str
    phone: str | None = None
    """In E.164. A call to this number is for this venue."""
    currency: str | None = None
    org: str | None = None
