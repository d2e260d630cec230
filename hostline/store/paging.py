"""Lists that continue from a cursor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from hostline.support.errors import InvalidRequest

ItemT = TypeVar("ItemT")
MAX_POSITION = 2**62
# PostgreSQL refuses to compare an INTEGER column with anything larger.
LAST_POSITION = 2**31 - 1


@dataclass(frozen=True)
class Page(Generic[ItemT]):
    items: list[ItemT]
    next: str | None


def page_of(
    rows: Sequence[Any], limit: int, *, item: Callable[[Any], ItemT], cursor: Callable[[Any], object]
) -> Page[ItemT]:
    """`rows` is a query's answer for `limit + 1`: the extra row only shows that there is more."""
    if limit < 1:
        raise InvalidRequest("A page's limit must be at least 1.")
    more = len(rows) > limit
    return Page(items=[item(row) for row in rows[:limit]], next=str(cursor(rows[limit - 1])) if more else None)


def position(cursor: str, *, last: int = LAST_POSITION) -> int:
    if cursor.isascii() and cursor.isdigit() and len(cursor) < 20 and int(cursor) < MAX_POSITION:
        return min(int(cursor), last)
    raise InvalidRequest("That is not a cursor. Pass the value that the last page or event gave.")
