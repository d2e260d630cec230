"""Which venue folders are in service. It follows the disk, and keeps one venue's mistakes from the others."""

import logging
import threading
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from hostline.resources import Resources
from hostline.support.errors import HostlineError
from restaurant.house import FILES, House
from restaurant.venue import venue_folders, venues_under
from restaurant.venue.live import Stamp, stamp_of

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Roll:
    """Replaced whole and never changed, so that any thread can read it."""

    houses: dict[str, House] = field(default_factory=dict)
    left_out: dict[Path, str] = field(default_factory=dict)
    """What is wrong with each folder that is not in service."""
    listing: dict[Path, Stamp | None] = field(default_factory=dict)
    """The folders that it was made from. Those left out have a stamp, so that an edit gets them another try."""


class Roster:
    """Call it for the venues as they now stand."""

    def __init__(self, root: Path, resources: Resources) -> None:
        self._root = root
        self._resources = resources
        self._loading = threading.Lock()
        self._roll = Roll()
        folders = venue_folders(root)
        self._is_one_venue = folders == [root]
        self._roll = self._load(folders)
        if not self._roll.houses:
            raise HostlineError("\n".join(self._roll.left_out.values()))
        self._complain(Roll())

    def __call__(self) -> Roll:
        if not self._is_one_venue and self._look() != self._roll.listing:
            with self._loading:
                if (listing := self._look()) != self._roll.listing:
                    before, self._roll = self._roll, self._load(list(listing))
                    self._complain(before)
        return self._roll

    def _look(self) -> dict[Path, Stamp | None]:
        # An editor may remove venue.toml for a moment, so a venue stays for as long as its folder does.
        roll = self._roll
        folders = {*venues_under(self._root), *(folder for folder in roll.listing if folder.is_dir())}
        return {folder: stamp_of(folder, FILES) if folder in roll.left_out else None for folder in folders}

    def _load(self, folders: list[Path]) -> Roll:
        houses = {key: house for key, house in self._roll.houses.items() if house.folder in folders}
        serving = {house.folder for house in houses.values()}
        stamps = {folder: stamp_of(folder, FILES) for folder in sorted(folders) if folder not in serving}
        newcomers, left_out = [], {}
        for folder in stamps:
            try:
                newcomers.append(House(folder, self._resources))
            except HostlineError as error:
                left_out[folder] = str(error)
        # Records are stored by id, so a folder that shared one would have another venue's guests.
        claims = Counter([*houses, *(house.venue.id for house in newcomers)])
        for house in newcomers:
            if claims[key := house.venue.id] == 1:
                houses[key] = house
            else:
                left_out[house.folder] = f"{house.folder} has the same id as another venue, {key!r}. Give each its own."
        listing = {folder: stamps[folder] if folder in left_out else None for folder in folders}
        return Roll(dict(sorted(houses.items())), left_out, listing)

    def _complain(self, before: Roll) -> None:
        for folder, problem in self._roll.left_out.items():
            if before.left_out.get(folder) != problem:
                logger.error("%s The venue is out of service until then.", problem)
