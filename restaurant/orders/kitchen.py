"""One venue's takeout orders. Every method blocks on the database."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import date, datetime, time, timedelta
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, RowMapping, Select, insert, select, update

from hostline.resources import Resources
from hostline.store import Page
from hostline.store.paging import page_of, position
from hostline.support.clock import wall_time
from restaurant.guests import text_wording
from restaurant.guests.texts import Kind, Texts
from restaurant.orders import tickets
from restaurant.orders.order import Order, OrderLine, OrderRefused, OrderRequest, OrderStatus, UnknownOrder
from restaurant.orders.pickup import pickup_time
from restaurant.orders.pricing import check_line, dishes_in, totals
from restaurant.orders.stock import Stock
from restaurant.records import require_revision
from restaurant.tables import orders
from restaurant.venue import Venue
from restaurant.venue.hours import QUARTER_HOUR, quarter_of
from restaurant.venue.menu import Menu

# A time that was quoted in the read-back still holds while the caller says yes.
QUOTE_HOLDS = timedelta(minutes=5)
# Not every kitchen marks orders as collected.
OPEN_AFTER_PICKUP = timedelta(hours=3)
CURRENT_AFTER_PICKUP = timedelta(hours=24)
row = orders.c


class Orders(Stock):
    def __init__(self, venue: Callable[[], Venue], menu: Callable[[], Menu], resources: Resources) -> None:
        super().__init__(venue, menu, resources)
        self._texts = Texts(venue, resources)

    def pickup_time(self, wanted: datetime | None) -> datetime:
        return pickup_time(self.venue, wanted, self.now(), self.full_quarters())

    def full_quarters(self, besides: str | None = None) -> set[datetime]:
        """The quarter hours in which no more orders can be due. The order with the code `besides` does not count."""
        if self.venue.takeout.orders_per_quarter_hour is None:
            return set()
        with self._database.read() as connection:
            return self._full_quarters(connection, besides)

    def place(self, request: OrderRequest, *, request_key: str, notify: Sequence[str] = ()) -> Order:
        """Commits an order. A key that was used before amends its order, and never adds a second."""
        with self._database.write(self._lock) as connection:
            if existing := self._find(connection, row.request_key == request_key):
                return self._amend(connection, existing, request, notify)
            code = self._new_code(connection)
            identity = {"venue": self._venue_id, "code": code, "request_key": request_key, "revision": 1}
            values = self._checked(connection, request, None)
            connection.execute(insert(orders), values | identity | {"created_at": wall_time()})
            self._guard(connection, None, order := self._publish(connection, "order_created", code, notify))
            return self._text(connection, "confirmation", order)

    def change(
        self, code: str, request: OrderRequest, notify: Sequence[str] = (), *, revision: int | None = None
    ) -> Order:
        """Replaces an order's contents. If that is refused, the original stands."""
        with self._database.write(self._lock) as connection:
            existing = self._require(connection, (row.code == code) & (row.status != "cancelled"))
            return self._amend(connection, existing, request, notify, revision)

    def cancel(
        self, code: str, notify: Sequence[str] = (), *, by_staff: bool = False, revision: int | None = None
    ) -> Order:
        with self._database.write(self._lock) as connection:
            existing = self._require(connection, row.code == code)
            if existing.status == "cancelled":
                return existing
            if existing.status != "placed" and not by_staff:
                raise OrderRefused("too_late")
            require_revision(existing.revision, revision)
            self._update(connection, existing, {"status": "cancelled", "alert": None if by_staff else "cancelled"})
            self._guard(connection, existing, order := self._publish(connection, "order_cancelled", code, notify))
            return self._text(connection, "cancellation", order)

    def put_back(self, code: str, request: OrderRequest, *, revision: int | None) -> Order:
        """Restores an order's earlier contents, even if it has been cancelled, provided that it can still be made."""
        with self._database.write(self._lock) as connection:
            return self._amend(connection, self._require(connection, row.code == code), request, (), revision)

    def mark(self, code: str, status: Literal["placed", "ready", "collected"], *, revision: int | None = None) -> Order:
        """Records how far the kitchen has got."""
        with self._database.write(self._lock) as connection:
            existing = self._require(connection, (row.code == code) & (row.status != "cancelled"))
            if existing.status == status:
                return existing
            require_revision(existing.revision, revision)
            self._update(connection, existing, {"status": status, "alert": None})
            if status != "placed":
                tickets.withdraw(connection, existing)  # Arriving now, it would have the food made twice.
            order = self._require(connection, row.code == code)
            self._announce(connection, "order_changed", order, ())
            return self._text(connection, "ready", order) if (existing.status, status) == ("placed", "ready") else order

    def acknowledge(self, code: str, *, revision: int | None = None) -> Order:
        """Clears its `alert`. That is no change to the order, so its revision stays."""
        with self._database.write(self._lock) as connection:
            existing = self._require(connection, row.code == code)
            require_revision(existing.revision, revision)
            connection.execute(update(orders).filter_by(venue=self._venue_id, code=code).values(alert=None))
            self._count_change(connection)
            return existing.model_copy(update={"alert": None})

    def search(self, words: str) -> list[Order]:
        with self._database.read() as connection:
            rows = connection.execute(self._matching(orders, words)).mappings().all()
            return list(map(self._order, tickets.with_standing(connection, rows)))

    def find(self, code: str) -> Order | None:
        with self._database.read() as connection:
            return self._find(connection, row.code == code)

    def made_by(self, request_key: str) -> Order | None:
        with self._database.read() as connection:
            return self._find(connection, row.request_key == request_key)

    def open_for(self, phone: str) -> list[Order]:
        """Orders under this number that are waiting to be collected, soonest first."""
        waiting = row.status.in_(("placed", "ready")) & (row.pickup_at > self.now() - OPEN_AFTER_PICKUP)
        with self._database.read() as connection:
            rows = self._rows(connection, select(orders).where(row.phone == phone, waiting).order_by(row.pickup_at))
        return list(map(self._order, rows))

    def current(self) -> list[Order]:
        """Orders of any status whose pickup is still to come or was in the last day, soonest first."""
        query = select(orders).where(row.pickup_at > self.now() - CURRENT_AFTER_PICKUP)
        with self._database.read() as connection:
            return list(map(self._order, self._rows(connection, query.order_by(row.pickup_at, row.position))))

    def page(
        self, day: date | None = None, *, status: OrderStatus | None = None, cursor: str | None = None, limit: int = 200
    ) -> Page[Order]:
        """Newest first. `day` is the local date of the pickup."""
        query = select(orders).order_by(row.position.desc()).limit(limit + 1)
        if day:
            first, last = (datetime.combine(day, at, self.venue.timezone) for at in (time.min, time.max))
            query = query.where(row.pickup_at.between(first, last))
        if status:
            query = query.where(row.status == status)
        if cursor:
            query = query.where(row.position < position(cursor))
        with self._database.read() as connection:
            return page_of(self._rows(connection, query), limit, item=self._order, cursor=lambda at: at["position"])

    def _amend(
        self,
        connection: Connection,
        old: Order,
        request: OrderRequest,
        notify: Sequence[str],
        revision: int | None = None,
    ) -> Order:
        asked = request.model_dump(include=set(OrderRequest.model_fields), exclude_none=True)
        if old.status != "cancelled" and asked == old.model_dump(include=set(asked)):
            return old
        if old.status in ("ready", "collected"):
            raise OrderRefused("too_late")
        require_revision(old.revision, revision)
        values = self._checked(connection, request, old if old.status == "placed" else None)
        self._update(connection, old, values | {"alert": "changed"})
        new = self._publish(connection, "order_changed", old.code, notify)
        self._guard(connection, old, new)
        return (
            new if (new.lines, new.pickup_at) == (old.lines, old.pickup_at) else self._text(connection, "change", new)
        )

    def _text(self, connection: Connection, kind: Kind, order: Order) -> Order:
        key = f"{kind}:{order.code}" + (f":{order.revision}" if kind in ("change", "cancellation") else "")
        body = text_wording.about_order(self.venue, kind, order)
        self._texts.send(connection, order.phone, kind, body, key=key, about=order.code)
        return order

    def _full_quarters(self, connection: Connection, besides: str | None) -> set[datetime]:
        if (cap := self.venue.takeout.orders_per_quarter_hour) is None:
            return set()
        due = select(row.pickup_at).where(row.venue == self._venue_id, row.pickup_at > self.now() - QUARTER_HOUR)
        pickups = connection.scalars(due.where(row.status != "cancelled", row.code != (besides or "")))
        return {quarter for quarter, count in Counter(map(quarter_of, pickups)).items() if count >= cap}

    def _checked(self, connection: Connection, request: OrderRequest, old: Order | None) -> dict[str, Any]:
        """The columns of a placed order. What `old` already holds needs no more stock and no more time."""
        venue, menu = self.venue, self._menu()
        if not request.lines:
            raise OrderRefused("not_on_menu")
        for line in request.lines:
            check_line(menu, line)
        added = _counts(menu, request.lines) - _counts(menu, old.lines if old else [])
        if added and self._paused(connection):
            raise OrderRefused("paused")
        if gone := sorted(self._sold_out(connection) & set(added)):
            raise OrderRefused("sold_out", gone[0])
        cost = totals(venue, menu, request.lines)
        if cost.total_cents != request.total_cents:
            raise OrderRefused("price_changed")
        full = self._full_quarters(connection, old.code if old else None)
        if old and not added and request.pickup_at in (None, old.pickup_at):
            pickup_at = old.pickup_at
        elif request.pickup_at:
            pickup_at = pickup_time(venue, request.pickup_at, self.now() - QUOTE_HOLDS, full)
        else:
            pickup_at = pickup_time(venue, None, self.now(), full)
        for name in added if old and pickup_at == old.pickup_at else _counts(menu, request.lines):
            if not menu.by_name[name].is_served(pickup_at):
                raise OrderRefused("not_served", name)
        asked = request.model_dump(include=set(OrderRequest.model_fields))
        return asked | asdict(cost) | {"pickup_at": pickup_at, "status": "placed"}

    def _update(self, connection: Connection, old: Order, values: dict[str, Any]) -> None:
        this = update(orders).filter_by(venue=self._venue_id, code=old.code)
        connection.execute(this.values(values | {"revision": old.revision + 1}))

    def _publish(self, connection: Connection, fact: str, code: str, notify: Sequence[str]) -> Order:
        order = self._require(connection, row.code == code)
        if url := self.venue.takeout.kitchen_url:
            order = tickets.send(connection, order, url)
        self._announce(connection, fact, order, notify)
        return order

    def _require(self, connection: Connection, condition: ColumnElement[bool]) -> Order:
        if order := self._find(connection, condition):
            return order
        raise UnknownOrder

    def _find(self, connection: Connection, condition: ColumnElement[bool]) -> Order | None:
        return next(map(self._order, self._rows(connection, select(orders).where(condition))), None)

    def _rows(self, connection: Connection, query: Select[Any]) -> list[dict[str, Any]]:
        found: Sequence[RowMapping] = connection.execute(query.where(row.venue == self._venue_id)).mappings().all()
        return tickets.with_standing(connection, found)

    def _order(self, values: dict[str, Any]) -> Order:
        return Order.model_validate(values | {"pickup_at": values["pickup_at"].astimezone(self.venue.timezone)})


def _counts(menu: Menu, lines: Sequence[OrderLine]) -> Counter[str]:
    return Counter(name for line in lines for name in dishes_in(menu, line) * line.quantity)
