"""Finds the headings and paragraphs that a visitor to a saved web page would read."""

import re
from collections.abc import Iterator
from itertools import islice

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString

from hostline.knowledge.passages import Block, as_list, is_question, tidy
from hostline.knowledge.prose import table_row

_UNREAD = {"title", "script", "style", "noscript", "template", "nav", "footer", "svg", "iframe", "select"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "dt", "summary", "caption"}
_INLINE = {"a", "abbr", "b", "code", "em", "font", "i", "mark", "small", "span", "strong", "sub", "sup", "time", "u"}
_STRUCTURE = [*_HEADINGS, "p", "div", "table", "ul", "ol"]
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def blocks(markup: str) -> Iterator[Block]:
    page = BeautifulSoup(markup, "html.parser")
    for tag in page.find_all(_unread):
        tag.extract()
    for tag in page.find_all("br"):
        tag.replace_with("\u2028")
    return _walk(page)


def _unread(tag: Tag) -> bool:
    # A folded answer is hidden too, but it follows the question that opens it.
    if tag.has_attr("hidden") or _HIDDEN.search(str(tag.get("style", ""))):
        before = tag.find_previous_sibling()
        return before is None or not is_question(tidy(before.get_text()))
    return tag.name in _UNREAD


def _walk(parent: Tag) -> Iterator[Block]:
    run = ""
    for node in parent.children:
        if not isinstance(node, Tag):
            run += str(node) if type(node) is NavigableString else ""  # Its subclasses are comments and the like.
        elif node.name in _INLINE and not node.find(_STRUCTURE):
            words = node.get_text()
            if node.name in ("b", "strong") and not run.strip() and _is_bold_title(tidy(words), parent):
                yield Block(words, heading=True)
            else:
                run += words
        else:
            yield from _lines(run)
            run = ""
            yield from _element(node)
    yield from _lines(run)


def _is_bold_title(words: str, parent: Tag) -> bool:
    return is_question(words) or (words == tidy(parent.get_text()) and not words.endswith((".", "!")))


def _lines(run: str) -> Iterator[Block]:
    held = ""
    for line in map(tidy, run.split("\u2028")):
        if not line or is_question(line):
            yield from (Block(held), Block(line))
            held = ""
        else:
            held += f" {line}"
    yield Block(held)


def _element(tag: Tag) -> Iterator[Block]:
    if tag.name in _HEADINGS and tag.find(_STRUCTURE):  # It was never closed, and has swallowed what follows.
        inside = (block for block in _walk(tag) if block.text.strip())
        yield from (Block(block.text, heading=True) for block in islice(inside, 1))
        yield from inside
    elif tag.name in _HEADINGS:
        yield Block(tag.get_text(), heading=True)
    elif tag.find(_STRUCTURE) or tag.name not in ("ul", "ol", "table"):
        yield from _walk(tag)
    elif tag.name == "table":
        columns: list[str] = []
        for row in tag.find_all("tr"):
            cells = [tidy(cell.get_text()) for cell in row.find_all(["th", "td"])]
            if row.find("td"):
                yield from table_row(columns, cells)
            else:
                columns = cells
    elif any(block.heading or is_question(tidy(block.text)) for block in _walk(tag)):
        yield from _walk(tag)
    else:
        yield Block(as_list(block.text for block in _walk(tag)))
