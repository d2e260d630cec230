"""The venues that this process answers for, each with its files and records."""

import logging
import threading
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import select

from hostline.resources import Resources, VenueCard
from hostline.store.call_log import CallLog
from hostline.support.errors import HostlineError, InvalidRequest
from restaurant.house import REHEARSAL, House
from restaurant.insights.summaries import summarise_calls
from restaurant.reservations.book import Book
from restaurant.roster import Roll, Roster
from restaurant.summary import describe_house
from restaurant.tables import reservations
from restaurant.venue import SAMPLE_VENUE
from restaurant.venue.phone_book import PhoneBook

logger = logging.getLogger(__name__)


class Books:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self.own_folder = resources.settings.data_dir / "venue"
        """Where the set-up page puts a venue. It takes the sample's place, unless the settings name another."""
        self._rosters: dict[Path, Roster] = {}
        self._opening = threading.Lock()
        self._phone_book = PhoneBook()
        self.cards()  # Settles who has each number, before an edit can claim it.
        for warning in self._stranded() if resources.settings.venue else ():
            logger.warning(warning)

    def __iter__(self) -> Iterator[House]:
        return iter(self._roster().houses.values())

    def _roster(self) -> Roll:
        is_set_up = self.own_folder in self._rosters or (self.own_folder / "venue.toml").exists()
        root = self._resources.settings.venue or (self.own_folder if is_set_up else SAMPLE_VENUE)
        with self._opening:
            if root not in self._rosters:
                self._rosters[root] = Roster(root, self._resources)
        return self._rosters[root]()

    def house(self, venue_id: str | None, org: str | None = None) -> House:
        """The id may be left out when there is one venue. Another org's venues do not exist."""
        roll = self._roster()

        def is_theirs(house: House) -> bool:
            return org is None or house.venue.org in (None, org)

        if venue_id in roll.houses and is_theirs(roll.houses[venue_id]):
            return roll.houses[venue_id]
        theirs = [key for key, house in roll.houses.items() if is_theirs(house)]
        if venue_id is None and len(theirs) == 1 and not roll.left_out:
            return roll.houses[theirs[0]]
        raise InvalidRequest(f"Name a venue that exists. The venues are: {', '.join(theirs) or 'none'}.")

    def of(self, venue_id: str | None, org: str | None = None) -> Book:
        return self.house(venue_id, org).book

    def call_log(self, venue_id: str, org: str | None) -> CallLog:
        return CallLog(self._resources.database, venue_id, org)

    def cards(self) -> list[VenueCard]:
        roll = self._roster()
        venues = [house.venue for house in roll.houses.values()]
        phones = self._phone_book.settle(venues)
        cards = [VenueCard(venue.id, venue.name, phones.get(venue.id), venue.currency, venue.org) for venue in venues]
        # These still count, or a venue that was left alone in service would take their calls.
        absent = (f"{folder.name} (out of service)" for folder in roll.left_out)
        return [*cards, *(VenueCard(name, name) for name in absent)]

    def do_chores(self) -> None:
        for house in self:
            house.book.waitlist.review()
            house.call_writes.forget_old()
            house.codes.forget_old()
            if house.venue.texts.sender:
                house.book.remind()
                house.texts.settle()
        self.summarise_calls()

    def summarise_calls(self) -> None:
        summarise_calls(self._roster().houses, self._resources)

    def problems(self) -> list[str]:
        """Everything wrong with the files, even where a last good version is in use."""
        self.cards()  # Brings the phone book up to date.
        in_service = (problem for house in self for problem in house.problems())
        return [*self._roster().left_out.values(), *in_service, *self._phone_book.disputes]

    def describe(self) -> Iterator[str]:
        """What was understood, for `check`."""
        if problems := self.problems():
            raise HostlineError("\n".join(problems))
        for house in self:
            yield from describe_house(house)
        yield from self._stranded()

    def _stranded(self) -> Iterator[str]:
        for venue_id in self._ids_without_a_venue():
            yield (
                f"Upcoming reservations are stored for the venue id {venue_id!r}, which is not loaded. "
                f'If its folder was renamed, add id = "{venue_id}" at the top of its venue.toml.'
            )

    def _ids_without_a_venue(self) -> list[str]:
        row = reservations.c
        upcoming = (
            select(row.venue)
            .distinct()
            .where(row.starts_at > self._resources.clock.now(), ~row.venue.startswith(REHEARSAL))
        )
        with self._resources.database.read() as connection:
            return list(connection.scalars(upcoming.where(row.venue.not_in(list(self._roster().houses)))))
