"""How much one call, one phone number and one source may write. Every method blocks on the database."""

import datetime as dt
from collections.abc import Callable
from statistics import median
from typing import Literal, NamedTuple

from sqlalchemy import Connection, false, literal, select

from hostline.resources import CallInfo, Resources
from hostline.support.errors import Conflict
from restaurant.limits.blocked import BlockedNumbers
from restaurant.limits.source import source_of
from restaurant.limits.writes import KEYS, KINDS, CallWrites, Kind, Record, key_of
from restaurant.orders.order import Order
from restaurant.records import Records
from restaurant.tables import call_writes, orders
from restaurant.venue import Venue
from restaurant.venue.menu import Menu

Scope = Literal["call", "number", "source"]
USUAL_DISH_CENTS = 2000
row = call_writes.c


class OverLimit(Conflict):
    def __init__(self) -> None:
        super().__init__("That is past this caller's limit, so nothing was stored. Only the staff can take it.")


class Wish(NamedTuple):
    """A record as it would be once written."""

    kind: Kind
    phone: str | None
    total_cents: int = 0
    existing: Record | None = None
    """As it now stands, if this is a change."""


class Caps(Records):
    def __init__(self, venue: Callable[[], Venue], menu: Callable[[], Menu], resources: Resources) -> None:
        super().__init__(venue, resources)
        self._menu = menu
        self._blocked = BlockedNumbers(venue, resources)
        self._writes = CallWrites(venue, resources)

    def allow(self, call: CallInfo, wish: Wish) -> bool:
        """Only a forecast, so that a caller is not asked to agree to what would be refused."""
        with self._database.read() as connection:
            return self._allow(connection, call, wish)

    def enforce(self, call: CallInfo, connection: Connection, old: Record | None, new: Record) -> None:
        """Runs in the write's own transaction, under the venue's lock, so that a refusal rolls it back."""
        wish = Wish(KINDS[type(new)], new.phone, new.total_cents if isinstance(new, Order) else 0, old)
        if not self._allow(connection, call, wish):
            raise OverLimit
        self._writes.add(connection, call, old, new)

    def _allow(self, connection: Connection, call: CallInfo, wish: Wish) -> bool:
        old = wish.existing
        has_new_number = old is None or old.phone != wish.phone
        grows = wish.total_cents > (old.total_cents if isinstance(old, Order) else 0)
        if not (has_new_number or grows):
            return True
        if self._blocked.has_any(connection, call.calling_number, wish.phone):
            return False
        for scope, (count, cents) in self._used(connection, call, wish).items():
            is_one_more = has_new_number if scope == "number" else old is None
            if is_one_more and count >= getattr(self.venue.limits, f"{wish.kind}_per_{scope}"):
                return False
            if wish.total_cents and (grows or is_one_more) and cents + wish.total_cents > self._most_cents(scope):
                return False
        return True

    def _used(self, connection: Connection, call: CallInfo, wish: Wish) -> dict[Scope, tuple[int, int]]:
        """How many other records each has made, cancelled or not, and the value of its orders that stand."""
        key, limits, now = KEYS[wish.kind], self.venue.limits, self.now()
        record, source = key.table.c, source_of(call, self._venue_id)
        is_recent = row.written_at > now - dt.timedelta(hours=limits.hours)
        is_from_source = (row.source == source) & (row.written_at > now - dt.timedelta(hours=limits.source_hours))
        # What staff have undone is not held against a number, which may be someone else's.
        is_on_number = (record.phone == wish.phone) & row.undone_at.is_(None) & is_recent
        scopes = {
            "call": (row.session_id == call.session_id) & is_recent,
            "number": is_on_number if wish.phone else false(),
            "source": is_from_source if source else false(),
        }
        cents = orders.c.total_cents if wish.kind == "orders" else literal(0)
        query = (
            select(row.record, row.is_new, record.status, cents.label("cents"))
            .add_columns(*(condition.label(scope) for scope, condition in scopes.items()))
            .join_from(call_writes, key.table, (record.venue == row.venue) & (key == row.record))
            .where(row.venue == self._venue_id, row.kind == wish.kind)
            .where(row.written_at > now - dt.timedelta(hours=max(limits.hours, limits.source_hours)))
            .where(row.record != (key_of(wish.existing) if wish.existing else ""))
            .where(scopes["call"] | scopes["number"] | scopes["source"])
        )
        found = connection.execute(query).mappings().all()

        def used(scope: Scope) -> tuple[int, int]:
            theirs = [each for each in found if each[scope]]
            standing = {each["record"]: each["cents"] for each in theirs if each["status"] != "cancelled"}
            return sum(each["is_new"] for each in theirs), sum(standing.values())

        return {"call": used("call"), "number": used("number"), "source": used("source")}

    def _most_cents(self, scope: Scope) -> int:
        """A default grows with the menu's prices, since a thousand of some currencies buys one dish."""
        limits, name = self.venue.limits, f"order_value_per_{scope}"
        cents: int = 100 * getattr(limits, name)
        if name in limits.model_fields_set:
            return cents
        prices = [size.price_cents for item in self._menu().items for size in item.variations]
        return max(cents, round(cents * median(prices or [0]) / USUAL_DISH_CENTS))
