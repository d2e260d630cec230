"""One venue: its files as they now stand, and its records."""

import logging
from collections.abc import Callable
from copy import copy
from functools import partial
from pathlib import Path

from hostline.resources import CallInfo, Resources
from hostline.support.errors import HostlineError
from restaurant.guests.inbox import Inbox
from restaurant.guests.regulars import Regulars
from restaurant.guests.texts import Texts
from restaurant.limits.blocked import BlockedNumbers
from restaurant.limits.caps import Caps
from restaurant.limits.codes import Codes
from restaurant.limits.writes import CallWrites
from restaurant.orders.kitchen import Orders
from restaurant.reservations.book import Book
from restaurant.venue import TextRules, Venue, load_venue
from restaurant.venue.live import Live
from restaurant.venue.menu import Menu
from restaurant.venue.menu_files import MENU_FILES, load_menu

FILES = ("venue.toml", *MENU_FILES)
REHEARSAL = "\ttest call:"
"""Before a session's id, it makes the venue id that a test call's records have. No real id starts with a tab."""
MOST_LOGGED = 10
logger = logging.getLogger(__name__)


class House:
    def __init__(self, folder: Path, resources: Resources) -> None:
        copies = resources.settings.data_dir / "last-good"
        self.folder = folder
        self._id: str | None = None
        self._venue = Live(folder, ["venue.toml"], self._load_venue, copies)
        self._id = self.venue.id
        self._menu = Live(folder, MENU_FILES, _load_menu, copies)
        self._resources = resources
        self._open_records(self._venue, resources)
        self.knowledge = resources.knowledge(folder / "knowledge")

    def rehearsal(self, session_id: str) -> "House":
        """The same files, with empty records of its own, which reach no kitchen, phone or webhook."""

        def stand_in() -> Venue:
            takeout = self.venue.takeout.model_copy(update={"kitchen_url": None})
            return self.venue.model_copy(
                update={"id": REHEARSAL + session_id, "takeout": takeout, "texts": TextRules()}
            )

        twin, resources = copy(self), copy(self._resources)
        resources.settings = resources.settings.model_copy(update={"webhook_url": None})
        twin._open_records(stand_in, resources)
        return twin

    def for_caller(self, call: CallInfo) -> "House":
        """The same records, with every write held to the venue's limits, and logged so that staff can undo it."""
        twin, guard = copy(self), partial(self.caps.enforce, call)
        twin.book, twin.orders = self.book.guarded_by(guard), self.orders.guarded_by(guard)
        twin.inbox = self.inbox.guarded_by(guard)
        return twin

    def _open_records(self, venue: Callable[[], Venue], resources: Resources) -> None:
        self.book = Book(venue, resources)
        self.orders = Orders(venue, self._menu, resources)
        self.inbox = Inbox(venue, resources)
        self.texts = Texts(venue, resources)
        self.regulars = Regulars(venue, resources)
        self.caps = Caps(venue, self._menu, resources)
        self.codes = Codes(venue, resources)
        self.blocked = BlockedNumbers(venue, resources)
        self.call_writes = CallWrites(venue, resources)

    @property
    def venue(self) -> Venue:
        return self._venue()

    @property
    def menu(self) -> Menu:
        return self._menu()

    def problems(self) -> list[str]:
        """What is wrong with the files, even while their last good version is in use."""
        _ = self.venue, self.menu  # Reads any edits.
        return [str(problem) for problem in (self._venue.problem, self._menu.problem) if problem]

    def _load_venue(self, source: Path) -> Venue:
        venue = load_venue(source, is_copy=source != self.folder)
        if self._id not in (None, venue.id):  # Its records are stored under the one that it started with.
            raise HostlineError(f"{self.folder / 'venue.toml'} has a new id. Put {self._id!r} back, or restart.")
        return venue


def _load_menu(folder: Path) -> Menu:
    menu = load_menu(folder)
    for mistake in menu.mistakes[:MOST_LOGGED]:
        logger.warning("%s", mistake)
    return menu
