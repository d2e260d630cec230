"""Reads one document into passages, or says what is wrong with it."""

import csv
import io
import logging
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from hostline.knowledge import prose
from hostline.knowledge.passages import Passage, chunk, split, tidy
from hostline.support.errors import HostlineError
from hostline.support.files import decode_text
from hostline.support.processes import NotParsed, OverLimit, run_confined

MAX_TEXT_BYTES = 5_000_000
# The worst Markdown of this size takes the parser a few seconds.
MAX_UNCONFINED_BYTES = 200_000
MAX_PDF_BYTES = 25_000_000
MAX_PDF_PAGES = 300
MAX_PASSAGES = 20_000
MAX_LINES = 100_000
_HEADER_WITHIN_ROWS = 20
_COLUMNS = ({"question", "questions", "q"}, {"answer", "answers", "a"})
logger = logging.getLogger(__name__)


class Unreadable(HostlineError):
    """Its message follows the file's name."""


class TooCostly(Unreadable):
    """It went over the parser's limits, so it is not worth reading again until it changes."""


def read(path: Path, source: str, checkpoint: Callable[[], None] | None = None) -> list[Passage]:
    """`checkpoint` is called during a long read, and raises to give up."""
    suffix = path.suffix.lower()
    if suffix not in _READERS:
        raise Unreadable("is not a kind of file that is read. Save it as Markdown, text, HTML, PDF or CSV.")
    limit = MAX_PDF_BYTES if suffix == ".pdf" else MAX_TEXT_BYTES
    try:
        if path.stat().st_size > limit:
            raise Unreadable(f"is over {limit:,} bytes. Keep only what callers ask about.")
        content = path.read_bytes()
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}. Check its permissions.") from error
    if _READERS[suffix] is _csv or (_READERS[suffix] is _text and len(content) <= MAX_UNCONFINED_BYTES):
        return _passages(suffix, content, source)
    logger.info("Reading %s.", path)
    try:
        found = run_confined(_passages, suffix, content, source, checkpoint=checkpoint)
    except NotParsed as error:
        raise (TooCostly if isinstance(error, OverLimit) else Unreadable)(str(error)) from error
    return [Passage(*fields) for fields in found]


def _passages(suffix: str, content: bytes, source: str) -> list[Passage]:
    try:
        passages = list(islice(_READERS[suffix](content, source), MAX_PASSAGES + 1))
    except Unreadable:
        raise
    except Exception as error:  # The parsers' errors on a damaged file have no common base.
        raise Unreadable(f"is damaged ({type(error).__name__}). Save or export it again.") from error
    if len(passages) > MAX_PASSAGES:
        raise Unreadable(f"has over {MAX_PASSAGES:,} passages. Keep only what callers ask about.")
    return passages


def _plain(content: bytes) -> str:
    text = decode_text(content)
    if text is None or text.startswith(("{\\rtf", "%PDF-")):
        raise Unreadable("is not plain text. Save it as UTF-8 text.")
    return text


def _text(content: bytes, source: str) -> Iterator[Passage]:
    text = _plain(content)
    if len(text.splitlines()) > MAX_LINES:
        raise Unreadable(f"has over {MAX_LINES:,} lines. Keep only what callers ask about.")
    return chunk(prose.blocks(text), source)


def _html(content: bytes, source: str) -> Iterator[Passage]:
    from hostline.knowledge import web_page

    return chunk(web_page.blocks(_plain(content)), source)


def _pdf(content: bytes, source: str) -> Iterator[Passage]:
    from pypdf import PdfReader

    document = PdfReader(io.BytesIO(content))
    if document.is_encrypted and not document.decrypt(""):
        raise Unreadable("needs a password. Export it without one.")
    if len(document.pages) > MAX_PDF_PAGES:
        raise Unreadable(f"has over {MAX_PDF_PAGES} pages. Keep only what callers ask about.")
    text = "\n".join(page.extract_text().strip() for page in document.pages)
    text = re.sub(r"(?im)^ *(?:page )?\d{1,3}(?: of \d+)? *$\n?", "", text)
    if not text.strip():
        raise Unreadable("has no text, so it may be a scan. Export it with its text, or type the answers out.")
    return chunk(prose.blocks(text, wrapped=True), source)


def _csv(content: bytes, source: str) -> Iterator[Passage]:
    text = _plain(content)
    if not text.strip():
        return
    delimiter, header_row, header = _find_header(text)
    asked, answered = (next(n for n, name in enumerate(header) if name in names) for names in _COLUMNS)
    number = 0
    try:
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
        for number, row in enumerate(rows, 1):
            if number <= header_row or len(row) <= max(asked, answered):
                continue
            answer = row[answered]
            if answered == len(header) - 1:  # Typed by hand, an answer's commas are not quoted.
                answer = f"{delimiter} ".join(filter(None, row[answered:]))
            yield from split(tidy(row[asked]), tidy(answer), source)
    except csv.Error as error:
        raise Unreadable(f"has a stray or unclosed quotation mark in row {number + 1}. Correct it.") from error


def _find_header(text: str) -> tuple[str, int, list[str]]:
    for delimiter in ",;\t|":
        rows = csv.reader(io.StringIO(text[:20_000]), delimiter=delimiter, skipinitialspace=True)
        for number, row in enumerate(islice(rows, _HEADER_WITHIN_ROWS), 1):
            header = [tidy(cell).lower().rstrip(":") for cell in row]
            if all(names.intersection(header) for names in _COLUMNS):
                return delimiter, number, header
    raise Unreadable("has no header row. Name one column question and another answer.")


_READERS: dict[str, Callable[[bytes, str], Iterator[Passage]]] = {
    ".md": _text,
    ".markdown": _text,
    ".txt": _text,
    ".html": _html,
    ".htm": _html,
    ".pdf": _pdf,
    ".csv": _csv,
    ".tsv": _csv,
}
