"""What a venue cannot sell just now: sold-out items, or everything. Every method blocks on the database."""

from collections.abc import Callable

from pydantic import BaseModel
from sqlalchemy import Connection, delete, insert, select

from hostline.resources import Resources
from hostline.support.errors import NotFound
from restaurant.records import Records
from restaurant.tables import order_pauses, sold_out
from restaurant.venue import Venue
from restaurant.venue.menu import Menu


class Availability(BaseModel):
    venue: str
    item: str
    sold_out: bool


class Pause(BaseModel):
    venue: str
    paused: bool


class Stock(Records):
    def __init__(self, venue: Callable[[], Venue], menu: Callable[[], Menu], resources: Resources) -> None:
        super().__init__(venue, resources)
        self._menu = menu

    def sold_out(self) -> set[str]:
        with self._database.read() as connection:
            return self._sold_out(connection)

    def set_sold_out(self, item: str, is_sold_out: bool) -> Availability:
        """Takes the item's name in any letter case. It stays sold out until it is set back."""
        with self._database.write(self._lock) as connection:
            stored = self._sold_out(connection)
            name = next((name for name in (*self._menu().by_name, *stored) if name.casefold() == item.casefold()), None)
            if name is None:
                raise NotFound("The menu has no item of that name.")
            state = Availability(venue=self._venue_id, item=name, sold_out=is_sold_out)
            if is_sold_out != (name in stored):
                mark = insert(sold_out).values(venue=self._venue_id, item=name)
                clear = delete(sold_out).filter_by(venue=self._venue_id, item=name)
                connection.execute(mark if is_sold_out else clear)
                self._announce(connection, "sold_out_changed", state, ())
            return state

    def paused(self) -> bool:
        with self._database.read() as connection:
            return self._paused(connection)

    def set_paused(self, paused: bool) -> Pause:
        """While paused, no order is placed and no dish is added to one."""
        state = Pause(venue=self._venue_id, paused=paused)
        with self._database.write(self._lock) as connection:
            if paused != self._paused(connection):
                mark = insert(order_pauses).values(venue=self._venue_id)
                connection.execute(mark if paused else delete(order_pauses).filter_by(venue=self._venue_id))
                self._announce(connection, "order_pause_changed", state, ())
        return state

    def _sold_out(self, connection: Connection) -> set[str]:
        return set(connection.scalars(select(sold_out.c.item).filter_by(venue=self._venue_id)))

    def _paused(self, connection: Connection) -> bool:
        return connection.scalar(select(order_pauses.c.venue).filter_by(venue=self._venue_id)) is not None
