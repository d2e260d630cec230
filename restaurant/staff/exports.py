"""What `export` writes: the records of every venue that is loaded."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from pydantic import BaseModel

from hostline.support.export import Export
from restaurant.books import Books
from restaurant.guests.inbox import Message
from restaurant.house import House
from restaurant.orders.order import Order, OrderLine
from restaurant.reservations.reservation import Reservation


def _all(store: Callable[[House], Any], books: Books) -> Iterator[BaseModel]:
    for records in map(store, books):
        page = records.page()
        yield from page.items
        while page.next:
            page = records.page(cursor=page.next)
            yield from page.items


def _line(line: OrderLine) -> str:
    details = ", ".join(filter(None, [line.variation, *line.options, line.note]))
    return f"{line.quantity} x {line.item}" + (f" ({details})" if details else "")


EXPORTS = {
    "reservations": Export(Reservation, partial(_all, lambda house: house.book)),
    "orders": Export(
        Order,
        partial(_all, lambda house: house.orders),
        cells={"lines": lambda order: " | ".join(map(_line, order.lines))},
    ),
    "messages": Export(Message, partial(_all, lambda house: house.inbox)),
}
