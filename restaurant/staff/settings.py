"""The owner's edits to one venue. Its plain files stay the only truth. Every method blocks."""

import datetime as dt
import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import BaseModel

from hostline.knowledge import readers
from hostline.knowledge.scan import MAX_FILES
from hostline.support.errors import Conflict, HostlineError, InvalidRequest, NotFound, Overridable
from hostline.support.files import read_text
from restaurant.house import House
from restaurant.reservations.seating import Seating, find_seating
from restaurant.summary import describe_group, describe_item
from restaurant.venue import SAMPLE_VENUE, Venue, menu_drafts, profile_edits
from restaurant.venue.edits import Edits
from restaurant.venue.menu_drafts import Grid, Sheet
from restaurant.venue.menu_files import MENU_FILES
from restaurant.venue.profile import JOINED, profile_file
from restaurant.venue.profile_edits import FILE

ANSWERS = "knowledge/answers.md"
DOCUMENT_NAME = re.compile(r"\w[\w ()&',+.-]{0,100}")


class Stranded(Overridable):
    def __init__(self, bookings: list[str]) -> None:
        more = f"\nAnd {len(bookings) - 10} more." * (len(bookings) > 10)
        super().__init__("\n".join(["These stay booked, and would need a call from you:", *bookings[:10]]) + more)


class Doubt(BaseModel):
    row: int | None
    """An index into the grid. None if it is about another file, or no one row."""
    message: str


class MenuDraft(BaseModel):
    version: str
    grid: Grid
    dishes: list[tuple[str, str, str]]
    """Each one's name and category, and all that was understood of it."""
    choices: list[str]
    doubts: list[Doubt]
    notes: list[str]


class OwnersFiles:
    def __init__(self, house: House, data_dir: Path) -> None:
        self._house, self._folder = house, house.folder
        self._edits = Edits(house.folder, data_dir / "edits")

    @property
    def is_sample(self) -> bool:
        return self._folder == SAMPLE_VENUE

    @property
    def last_edit(self) -> str | None:
        return self._edits.last

    def profile(self) -> tuple[str, dict[str, Any]]:
        """Its version, and its values. The version is read first, so that it is never the newer."""
        version = self._edits.version([FILE])
        if problems := [problem for problem in self._house.problems() if FILE in problem]:
            raise Conflict(f"The file has a mistake that must be put right by hand. {problems[0]}")
        return version, profile_edits.as_a_form(self._folder, self._house.venue)

    def change_profile(self, title: str, changes: Mapping[str, Any], version: str, *, knowingly: bool) -> None:
        text = profile_edits.edited(profile_file(self._folder).text, changes)
        self._spare_bookings(profile_edits.checked(text, self._folder), knowingly=knowingly)
        self._write(title, {FILE: text.encode()}, version)

    def undo(self, *, knowingly: bool) -> None:
        if content := self._edits.before_last().get(FILE):
            with TemporaryDirectory() as scratch:
                (path := Path(scratch, FILE)).write_bytes(content)
                self._spare_bookings(profile_edits.checked(read_text(path), self._folder), knowingly=knowingly)
        self._edits.undo()

    def menu_draft(self, sheet: Sheet, grid: Grid | None = None) -> MenuDraft:
        """Without a `grid`, it is of the file as it stands."""
        files, own = self._edits.read(self._menu_names()), self._menu_names(sheet)
        version = self._edits.version(own)
        if grid is None:
            content = next(filter(None, map(files.get, own)), None)
            grid = menu_drafts.grid_of(content, sheet) if content else []
        menu = menu_drafts.understood(files | self._menu_files(sheet, grid))
        rows = (re.match(rf"{sheet}\.csv, row (\d+): (.*)", mistake) for mistake in menu.mistakes)
        doubts = [
            Doubt(row=int(row[1]) - 1, message=row[2][0].upper() + row[2][1:])
            if row
            else Doubt(row=None, message=mistake)
            for row, mistake in zip(rows, menu.mistakes, strict=True)
            if sheet == "menu" or not mistake.startswith("menu.csv, row")
        ]
        return MenuDraft(
            version=version,
            grid=grid,
            dishes=[(item.name, item.category, describe_item(item)) for item in menu.items],
            choices=[*map(describe_group, dict.fromkeys(group for item in menu.items for group in item.groups))],
            doubts=doubts,
            notes=[remark for remark in menu.remarks if remark not in menu.mistakes],
        )

    def save_menu(self, sheet: Sheet, grid: Grid, version: str) -> None:
        draft = self.menu_draft(sheet, grid)
        if draft.doubts and not draft.dishes:
            raise InvalidRequest(draft.doubts[0].message)
        self._write("the menu" if sheet == "menu" else "the menu's options", self._menu_files(sheet, grid), version)

    def documents(self) -> list[str]:
        folder = self._folder / "knowledge"
        found = (path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file())
        return sorted(found)[:MAX_FILES]

    def add_document(self, name: str, content: bytes, *, replace: bool) -> None:
        if not DOCUMENT_NAME.fullmatch(name):
            raise InvalidRequest("Give the file a plain name of letters, digits and spaces, with no folder in it.")
        existing = self.documents()
        if name in existing and not replace:
            raise Overridable(f"There is already a document called {name}.")
        if len(existing) >= MAX_FILES:
            raise InvalidRequest(f"A venue can have {MAX_FILES} documents. Remove one first.")
        with TemporaryDirectory() as scratch:
            (path := Path(scratch, name)).write_bytes(content)
            try:
                readers.read(path, name)
            except HostlineError as error:
                raise InvalidRequest(f"{name} {error}") from None
        self._write(f"adding {name}", {f"knowledge/{name}": content}, None)

    def remove_document(self, name: str) -> None:
        if name not in self.documents():
            raise NotFound("There is no document of that name.")
        self._write(f"removing {name}", {f"knowledge/{name}": None}, None)

    def add_answer(self, question: str, answer: str) -> None:
        """The question may be a caller's words, so each is made one line of plain text."""
        question, answer = (" ".join(re.sub(r"[#<>`*_|\[\]]", " ", text).split()) for text in (question, answer))
        version, path = self._edits.version([ANSWERS]), self._folder / ANSWERS
        earlier = read_text(path, readers.MAX_TEXT_BYTES).rstrip() + "\n\n" if path.is_file() else ""
        self._write(
            "adding an answer", {ANSWERS: f"{earlier}## {question.rstrip('.?')}?\n\n{answer}\n".encode()}, version
        )
        self._house.knowledge.warm_up()

    def _write(self, title: str, contents: Mapping[str, bytes | None], version: str | None) -> None:
        if self.is_sample:
            raise Conflict("This is the sample restaurant. Set up your own first.")
        self._edits.write(title, contents, version=version)

    def _menu_names(self, sheet: str = "") -> list[str]:
        names = (path.name for path in self._folder.iterdir() if path.name.lower() in MENU_FILES)
        return [name for name in names if name.lower().startswith(sheet)]

    def _menu_files(self, sheet: Sheet, grid: Grid) -> dict[str, bytes | None]:
        others = dict[str, bytes | None].fromkeys(self._menu_names(sheet))
        return others | {f"{sheet}.csv": menu_drafts.as_csv(grid) if len(grid) > 1 else None}

    def _spare_bookings(self, new: Venue, *, knowingly: bool) -> None:
        old, now = self._house.venue, self._house.book.now()

        def can_seat(venue: Venue, day: dt.date, at: dt.time, table: str) -> bool:
            is_open = isinstance(find_seating(venue, day, at, now), Seating) and venue.timezone == old.timezone
            return is_open and {*table.split(JOINED)} <= venue.reservations.seats_by_table.keys()

        def is_open(venue: Venue, moment: dt.datetime) -> bool:
            return venue.hours.is_open(moment.astimezone(venue.timezone))

        stranded = [
            f"{each.date:%a %d %b} {each.time:%H:%M}, {each.name}, table {each.table}, #{each.code}"
            for each in self._house.book.upcoming()
            if can_seat(old, each.date, each.time, each.table) and not can_seat(new, each.date, each.time, each.table)
        ] + [
            f"{each.pickup_at:%a %d %b %H:%M}, an order for {each.name}, #{each.code}"
            for each in self._house.orders.current()
            if each.status == "placed"
            and each.pickup_at > now
            and is_open(old, each.pickup_at) > is_open(new, each.pickup_at)
        ]
        if stranded and not knowingly:
            raise Stranded(stranded)
