"""A menu while its owner works on it in the browser: rows of cells, with what would be understood of them."""

import csv
import io
import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from hostline.errors import HostlineError, InvalidRequest
from hostline.files import read_text
from hostline.sheets import read_cells
from restaurant.venue import modifier_file
from restaurant.venue.edits import Contents
from restaurant.venue.menu import Menu
from restaurant.venue.menu_files import SYNONYMS, load_menu
from restaurant.venue.money import parse_cents

Sheet = Literal["menu", "modifiers"]
Grid = list[list[str]]
"""The headings, and then the rows."""
NEEDED = {"menu": (("name", "price"), SYNONYMS), "modifiers": (("group", "option"), modifier_file.SYNONYMS)}
LONGEST_HEADING_WORDS, LONGEST_LINE = 4, 500
_PRICE = r"[$£€]?\d{1,4}(?:[.,]\d\d?)?(?: ?€)?"
_SIZE = r"\b(?:small|medium|large|half|full|cup|bowl|regular|glass|bottle)"
_ONE_PRICE = rf"(?:{_SIZE}:? )?{_PRICE}(?: ?\([^()]*\))?"
_LEADER = re.compile(r"[ .…:,\u2013\u2014-]{8,}")
_DISH = re.compile(
    rf"(?P<words>.*?\S)[\s.…:,\u2013\u2014-]+(?P<price>{_ONE_PRICE}(?: ?[/|] ?{_ONE_PRICE})*|MP|market price)", re.I
)


def grid_of(content: bytes, sheet: Sheet) -> Grid:
    """From a spreadsheet's file or, for dishes, from a printed menu's lines."""
    with TemporaryDirectory() as scratch:
        (path := Path(scratch, sheet)).write_bytes(content)
        try:
            return read_cells(path, *NEEDED[sheet])
        except HostlineError as error:
            with suppress(HostlineError):
                if sheet == "menu" and not content.startswith(b"%PDF") and len(grid := _printed(read_text(path))) > 1:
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


def _printed(text: str) -> Grid:
    """A line that ends in a price is a dish. A short one above dishes is a heading, and any other describes one."""
    grid, category, has_prices = [["name", "price", "category", "description", "allergens"]], "", False
    # A long row of dots leads to the price, and would have the pattern try every place in it.
    lines = [_LEADER.sub(" ... ", " ".join(line.split())).lstrip("*•· ")[:LONGEST_LINE] for line in text.splitlines()]
    for before, line in zip(["", *lines], lines, strict=False):
        if dish := _DISH.fullmatch(line):
            name, *description = re.split(r" [\u2013\u2014-] (?=\D)|: ", dish["words"], maxsplit=1)
            grid.append([name, dish["price"], category, "".join(description), ""])
            has_prices = True
        elif not any(map(str.isalpha, line)):
            continue
        elif _is_a_heading(line, is_apart=not before or len(grid) == 1):
            category = line.strip("#:- ").capitalize()
        elif len(grid) > 1 and before and not grid[-1][3]:
            grid[-1][3] = line
        else:
            grid.append([line, "", category, "", ""])  # It shows as a doubtful row, so nothing is lost unseen.
    return grid if has_prices and any(_is_a_price(row[1]) or "/" in row[1] for row in grid) else grid[:1]


def _is_a_heading(line: str, *, is_apart: bool) -> bool:
    is_marked = line.isupper() or line.endswith(":") or line.startswith("#")
    return len(line.split()) <= LONGEST_HEADING_WORDS and "," not in line and (is_apart or is_marked)


def _is_a_price(text: str) -> bool:
    with suppress(ValueError):
        return parse_cents(text) >= 0
    return False
