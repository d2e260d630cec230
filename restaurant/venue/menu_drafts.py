"""A menu while its owner works on it in the browser: rows of cells, with what would be understood of them."""

import csv
import io
import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from hostline.support.errors import HostlineError, InvalidRequest
from hostline.support.files import read_text
from hostline.support.sheets import read_cells
from restaurant.venue import modifier_file
from restaurant.venue.edits import Contents
from restaurant.venue.menu import Menu
from restaurant.venue.menu_files import SYNONYMS, load_menu
from restaurant.venue.printed_menu import printed_rows

Sheet = Literal["menu", "modifiers"]
Grid = list[list[str]]
"""The headings, and then the rows."""
NEEDED = {"menu": (("name", "price"), SYNONYMS), "modifiers": (("group", "option"), modifier_file.SYNONYMS)}


def grid_of(content: bytes, sheet: Sheet) -> Grid:
    """From a spreadsheet's file or, for dishes, from a printed menu's lines."""
    with TemporaryDirectory() as scratch:
        (path := Path(scratch, sheet)).write_bytes(content)
        try:
            return read_cells(path, *NEEDED[sheet])
        except HostlineError as error:
            with suppress(HostlineError):
                if sheet == "menu" and not content.startswith(b"%PDF") and (grid := printed_rows(read_text(path))):
                    return grid
            advice = " Upload a spreadsheet, or paste the menu with a dish and its price on each line."
            raise InvalidRequest(str(error).replace(str(path), "The file") + advice * (sheet == "menu")) from None


def as_csv(grid: Grid) -> bytes:
    """The owner will open it in a spreadsheet, so no cell may start as a formula does."""
    out = io.StringIO()
    cells = ([re.sub(r"^(?:[=@\s]|[+-](?![\d.,$£€ ]*$))+", "", " ".join(cell.split())) for cell in row] for row in grid)
    csv.writer(out).writerows(cells)
    return out.getvalue().encode("utf-8-sig")


def understood(files: Contents) -> Menu:
    with TemporaryDirectory() as scratch:
        for name, content in files.items():
            Path(scratch, name).write_bytes(content) if content is not None else None
        try:
            menu = load_menu(Path(scratch))
        except HostlineError as error:
            return Menu(mistakes=tuple(re.split(rf" (?={re.escape(scratch)})", str(error)))).without(f"{scratch}/")
        return menu.without(f"{scratch}/")
