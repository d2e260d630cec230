"""Finds the headings and paragraphs in Markdown, plain text and the text of a PDF."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from hostline.knowledge.passages import Block, as_list, is_question

# It reads each line. Given the layout too, it would drop a table's extra cells and all that follows a row of tildes.
_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": 5}).disable(["backticks", "emphasis"])
# These go whether or not they are paired.
_EMPHASIS = re.compile(r"[*`]+|(?<!\w)_+|(?<!_)_{1,3}(?!\w)")
_UNSEEN = re.compile(r"\A---\n\w+:.*?\n---\n|<!--.*?(?:-->|\Z)|^```.*?(?:^```|\Z)", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r"#{1,6}(?!\d) *(.+)|\*\*([^*]*[^*.!])\*\*:?|__([^_]*[^_.!])__:?")
_RULE = re.compile(r"[-=*_ ]{3,}|={2,}")
_TABLE_RULE = re.compile(r"[-:| ]+")
_BULLET = re.compile(r"(?:[-*+\u2022\u25cf\u25aa]|\d{1,3}[.)]) +")
_QUESTION_AND_ANSWER = re.compile(r"([^.!?]{8,200}\?) +(\S.*)")
_ASKING = re.compile(
    r"(?:q\d*[:.]|question|do|does|is|are|can|could|may|will|what|where|when|who|why|how|which)\b", re.I
)
_MAX_TITLE_WORDS = 6


def blocks(text: str, *, wrapped: bool = False) -> Iterator[Block]:
    """`wrapped` text has no blank lines, as in a PDF: a paragraph ends where a line stops short."""
    lines = [line.strip().lstrip("> ") for line in _UNSEEN.sub("", text).splitlines()]
    width = max(map(len, lines), default=0)
    held: list[str] = []
    items: list[list[str]] = []
    columns: list[str] = []
    unanswered = False

    def flush() -> Iterator[Block]:
        yield Block(f"{' '.join(held)} {as_list(map(' '.join, items))}")
        held.clear()
        items.clear()

    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        bullet = _BULLET.match(line)
        line = line[bullet.end() :] if bullet and not _RULE.fullmatch(line) else line
        words = _unmarked(line)
        so_far = (items[-1] if items else held or ["."])[-1]
        answers, unanswered = unanswered, is_question(words) if words else unanswered
        fresh = so_far.endswith((".", "!", "?")) or bool(bullet)
        if not words or _RULE.fullmatch(line) or _TABLE_RULE.fullmatch(line):
            if line or not (items and _BULLET.match(following)):
                yield from flush()
        elif line.startswith("|"):
            yield from flush()
            cells = [cell.strip() for cell in words.strip("|").split("|")]
            if "-" in following and _TABLE_RULE.fullmatch(following):
                columns = cells
            else:
                yield from table_row(columns, cells)
        elif heading := _HEADING.fullmatch(line):
            yield from flush()
            yield Block(_unmarked(heading[heading.lastindex or 0]).strip("# "), heading=True)
        elif is_question(words) and (fresh or _ASKING.match(words)) and not words[0].islower():
            yield from flush()
            yield Block(words, heading=True)
        elif fresh and _ASKING.match(words) and (pair := _QUESTION_AND_ANSWER.fullmatch(words)):
            yield from flush()
            yield Block(pair[1], heading=True)
            held.append(pair[2])
        elif bullet:
            items.append([words])
        elif fresh and not answers and _is_title(words, following):
            yield from flush()
            yield Block(words, heading=True)
        else:
            (items[-1] if items else held).append(words)
            if wrapped and words.endswith((".", "!")) and len(line) < 0.8 * width:
                yield from flush()
    yield from flush()


def table_row(columns: list[str], cells: list[str]) -> Iterator[Block]:
    if len(cells) == 2 and is_question(cells[0]):
        yield from map(Block, cells)
    elif len(columns) == len(cells):
        yield Block(as_list(f"{name}: {cell}".lstrip(": ") for name, cell in zip(columns, cells, strict=True) if cell))
    else:
        yield Block(as_list(cells))


def _is_title(line: str, following: str) -> bool:
    """A few unpunctuated words that the next line does not continue."""
    words = line.split()
    if len(words) > _MAX_TITLE_WORDS or not line[0].isupper() or not line[-1].isalnum() or ": " in line:
        return False
    if _RULE.fullmatch(following) or line.isupper():
        return True
    # Owners also write short facts without a full stop, and a heading with nothing under it is lost.
    titled = all(word[0].isupper() for word in words if len(word) > 3) or (len(words) <= 3 and following[:1].isupper())
    return titled and not following[:1].islower()


def _unmarked(line: str) -> str:
    parts = _MARKDOWN.parseInline(line)[0].children or []
    shown = (" " if part.type in ("image", "html_inline") else part.content for part in parts)
    return _EMPHASIS.sub("", "".join(shown)).strip()
