"""Reads a table as a spreadsheet saves it, in CSV or .xlsx, and points at the row that is wrong."""

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from hostline.support.errors import HostlineError
from hostline.support.files import read_text
from hostline.support.processes import NotParsed, run_confined

MAX_BYTES = 10_000_000
MAX_UNPACKED_BYTES = 50_000_000
MAX_ROWS = 20_000
MAX_LINES = 100_000  # Formatting can leave thousands of empty rows behind.
MAX_COLUMNS = 500
MAX_UNREADABLE = 200
HEADER_WITHIN = 30
DELIMITERS = ",;\t|"
INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
YES, NO = ("y", "yes", "true", "1", "x", "required"), ("n", "no", "false", "0", "optional")


@dataclass(frozen=True)
class Row:
    path: Path
    number: int
    cells: dict[str, str]
    """By heading, in lower case and with underscores between the words."""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def flag(self, column: str) -> bool | None:
        if (text := self[column].lower()) and text not in YES + NO:
            raise self.bad(column, "is neither yes nor no. Write one of those")
        return text in YES if text else None

    def bad(self, column: str, cause: str) -> HostlineError:
        return self.error(f"{column} {self[column][:60]!r} {cause}")

    def error(self, cause: str) -> HostlineError:
        return HostlineError(f"{self.path}, row {self.number}: {cause}.")


def heading(text: str) -> str:
    """A column's name without its case, its punctuation or a remark in brackets."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"\([^()]*\)", "", text).casefold()))


def _refuse(error: HostlineError) -> None:
    raise error


def read_sheet(
    path: Path,
    required: Collection[str],
    synonyms: Mapping[str, str],
    on_bad_row: Callable[[HostlineError], None] = _refuse,
) -> list[Row]:
    """The rows below the first one that has every `required` heading. Blank rows are left out."""
    return list(_body(path, *_headed(path, required, synonyms), on_bad_row))


def read_cells(path: Path, required: Collection[str], synonyms: Mapping[str, str]) -> list[list[str]]:
    """The same table as it was typed, headings first, for an editor. A row may have too many cells."""
    rows, _, header = _headed(path, required, synonyms)
    grid = [list(header)]
    for number, cells in islice(rows, MAX_LINES):
        if cells is None:
            raise Row(path, number, {}).error("a quotation mark is never closed, or a cell is too long. Correct it")
        grid += [[*map(_clean, cells), *[""] * (len(header) - len(cells))]] * any(cells)
    if len(grid) > MAX_ROWS:
        raise HostlineError(f"{path} has over {MAX_ROWS:,} rows. Delete the ones that are not needed.")
    return grid


def _headed(
    path: Path, required: Collection[str], synonyms: Mapping[str, str]
) -> tuple[Iterator[tuple[int, Sequence[str] | None]], list[str], Sequence[str]]:
    """The numbered rows below the headings, what each column is, and the headings as they were typed."""
    nearest: tuple[int, list[str]] = (1, list(required))
    for table in _tables(path):
        rows = enumerate(table, 1)
        for number, cells in islice(rows, HEADER_WITHIN):
            if cells is None:  # Most likely the wrong delimiter.
                break
            given = [heading(_clean(cell)) for cell in cells[:MAX_COLUMNS]]
            columns = [name if synonyms.get(name) in given else synonyms.get(name, name) for name in given]
            if not (missing := [name for name in required if name not in columns]):
                if twice := [name for name in {*required, *synonyms.values()} if columns.count(name) > 1]:
                    raise Row(path, number, {}).error(f"two columns are both the {twice[0]}. Rename one")
                return rows, columns, cells
            nearest = min(nearest, (number, missing), key=lambda found: len(found[1]))
    raise Row(path, nearest[0], {}).error(f"no column is headed {' or '.join(nearest[1])}. Add that heading")


def _body(
    path: Path,
    rows: Iterable[tuple[int, Sequence[str] | None]],
    columns: Sequence[str],
    header: Sequence[str],
    on_bad_row: Callable[[HostlineError], None],
) -> Iterator[Row]:
    unreadable = 0
    for count, (number, raw) in enumerate(rows, 1):
        if raw is None:
            error = Row(path, number, {}).error("a quotation mark is never closed, or a cell is too long. Correct it")
            (on_bad_row if (unreadable := unreadable + 1) <= MAX_UNREADABLE else _refuse)(error)
            continue
        if not any(raw) and count <= MAX_LINES:
            continue
        if count > MAX_ROWS:
            raise HostlineError(f"{path} has over {MAX_ROWS:,} rows. Delete the ones that are not needed.")
        cells = list(map(_clean, raw))
        row = Row(path, number, dict(zip(columns, cells, strict=False)))
        if any(cells[len(header) :]):
            on_bad_row(row.error("it has more cells than there are headings. Put quotes around a value with a comma"))
        elif any(cells) and raw != header:
            yield row


def _clean(cell: str) -> str:
    return " ".join(INVISIBLE.sub("", unicodedata.normalize("NFC", cell)).split())


def _tables(path: Path) -> Iterator[Iterable[Sequence[str] | None]]:
    """Each way to read the file: every worksheet, or every delimiter. The headings tell which is right."""
    if path.suffix.lower() == ".xlsx" or (path.is_file() and is_zipfile(path)):
        try:
            yield from run_confined(_worksheets, path)
        except NotParsed as error:
            raise HostlineError(f"{path} {error}") from error
    else:
        text = read_text(path, MAX_BYTES)
        yield from (_records(text, delimiter) for delimiter in DELIMITERS)


def _records(text: str, delimiter: str) -> Iterator[list[str] | None]:
    """None stands for a line that cannot be read. Reading goes on from the next."""
    lines = list(io.StringIO(text + "\n\n"))
    start = 0
    while start < len(lines):
        first, reader = start, csv.reader(islice(lines, start, None), delimiter=delimiter, skipinitialspace=True)
        try:
            for cells in reader:
                # A line break in a cell, or an open quote that has swallowed rows.
                if (stop := first + reader.line_num) > start + 1:
                    next(csv.reader(lines[start:stop], reader.dialect, strict=True))
                start = stop
                yield cells
        except csv.Error:
            start += 1
            yield None


def _worksheets(path: Path) -> list[list[list[str]]]:
    """An error's message follows the file's name."""
    from openpyxl import load_workbook

    try:
        too_large = HostlineError(f"is too large. The limit is {MAX_BYTES:,} bytes; remove unused sheets.")
        if path.stat().st_size > MAX_BYTES:
            raise too_large
        content = io.BytesIO(path.read_bytes())
        if sum(member.file_size for member in ZipFile(content).infolist()) > MAX_UNPACKED_BYTES:
            raise too_large
        tables = []
        with warnings.catch_warnings(action="ignore"):  # About styles and validation, which do not matter here.
            for sheet in load_workbook(content, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # Some programs record the wrong ones.
                rows = islice(sheet.iter_rows(values_only=True), HEADER_WITHIN + MAX_LINES + 1)
                if sheet.sheet_state == "visible":
                    tables.append([[_shown(value) for value in row[:MAX_COLUMNS]] for row in rows])
    except HostlineError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise.
        raise HostlineError("cannot be read as a workbook. Save it again as .xlsx or CSV.") from error
    for table in tables:
        width = max(map(len, table), default=0)
        for row in filter(any, table):
            row += [""] * (width - len(row))
    return tables


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else str(value)
