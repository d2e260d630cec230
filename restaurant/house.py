"""One venue: its files as they now stand, and its records."""

from pathlib import Path

from hostline.errors import HostlineError
from hostline.resources import Resources
from restaurant.guests.inbox import Inbox
from restaurant.guests.regulars import Regulars
from restaurant.guests.texts import Texts
from restaurant.orders.kitchen import Orders
from restaurant.reservations.book import Book
from restaurant.venue import Venue, load_venue
from restaurant.venue.live import Live
from restaurant.venue.menu import Menu
from restaurant.venue.menu_files import MENU_FILES, load_menu

FILES = ("venue.toml", *MENU_FILES)


class House:
    def __init__(self, folder: Path, resources: Resources) -> None:
        copies = resources.settings.data_dir / "last-good"
        self.folder = folder
        self._id: str | None = None
        self._venue = Live(folder, ["venue.toml"], self._load_venue, copies)
        self._id = self.venue.id
        self._menu = Live(folder, MENU_FILES, load_menu, copies)
        self.book = Book(self._venue, resources)
        self.orders = Orders(self._venue, self._menu, resources)
        self.inbox = Inbox(self._venue, resources)
        self.texts = Texts(self._venue, resources)
        self.regulars = Regulars(self._venue, resources)
        self.knowledge = resources.knowledge(folder / "knowledge")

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
