"""All of the restaurant's routes, and those for orders, messages, stock and knowledge search."""

import datetime as dt
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query
from pydantic import BaseModel, ConfigDict

from hostline.knowledge import Hit
from hostline.server.auth import StaffVenue
from hostline.sessions.config import Label
from hostline.store import Page
from restaurant.books import Books
from restaurant.guests.inbox import Message, MessageStatus
from restaurant.house import House
from restaurant.orders.order import Order, OrderStatus, UnknownOrder
from restaurant.orders.stock import Availability, Pause
from restaurant.staff.board_routes import board_routes
from restaurant.staff.guest_routes import guest_routes
from restaurant.staff.limit_routes import limit_routes
from restaurant.staff.owner_routes import owner_routes
from restaurant.staff.page_routes import page_routes
from restaurant.staff.reservation_routes import Code, Limit, Revision, reservation_routes
from restaurant.staff.text_routes import text_routes


class OrderProgress(BaseModel):
    model_config = ConfigDict(extra="forbid")

    status: OrderStatus
    revision: Revision = None


class MessageProgress(BaseModel):
    model_config = ConfigDict(extra="forbid")

    status: MessageStatus


def staff_routes(books: Books) -> APIRouter:
    router = APIRouter()
    router.include_router(page_routes())
    router.include_router(text_routes(books))
    for routes in (reservation_routes, board_routes, _house_routes, guest_routes, limit_routes, owner_routes):
        router.include_router(routes(books), prefix="/v1")
    return router


def _house_routes(books: Books) -> APIRouter:
    router = APIRouter()

    def their_house(venue: StaffVenue) -> House:
        return books.house(venue)

    TheirHouse = Annotated[House, Depends(their_house)]

    @router.get("/orders", tags=["orders"])
    def list_orders(
        house: TheirHouse,
        date: Annotated[dt.date | None, Query(gt=dt.date.min, lt=dt.date.max)] = None,
        status: OrderStatus | None = None,
        cursor: str | None = None,
        limit: Limit = 200,
    ) -> Page[Order]:
        """Newest first. A `ticket` that is `unacknowledged` has not reached the kitchen."""
        return house.orders.page(date, status=status, cursor=cursor, limit=limit)

    @router.get("/orders/{code}", tags=["orders"])
    def read_order(house: TheirHouse, code: Code) -> Order:
        if order := house.orders.find(code):
            return order
        raise UnknownOrder

    @router.patch("/orders/{code}", tags=["orders"])
    def mark_order(house: TheirHouse, code: Code, body: OrderProgress) -> Order:
        """Once an order is ready, its caller can no longer change or cancel it."""
        if body.status == "cancelled":
            return house.orders.cancel(code, by_staff=True, revision=body.revision)
        return house.orders.mark(code, body.status, revision=body.revision)

    @router.delete("/orders/{code}", tags=["orders"])
    def cancel_order(house: TheirHouse, code: Code, revision: int | None = None) -> Order:
        """The order stays in the list as cancelled."""
        return house.orders.cancel(code, by_staff=True, revision=revision)

    @router.delete("/orders/{code}/alert", tags=["orders"])
    def acknowledge_order(house: TheirHouse, code: Code, revision: int | None = None) -> Order:
        """Says that the kitchen has seen the caller's change or cancellation."""
        return house.orders.acknowledge(code, revision=revision)

    @router.get("/order-pause", tags=["orders"])
    def read_pause(house: TheirHouse) -> Pause:
        return Pause(venue=house.venue.id, paused=house.orders.paused())

    @router.put("/order-pause", tags=["orders"])
    def pause_orders(house: TheirHouse) -> Pause:
        """Until this is deleted, callers can neither place an order nor add to one."""
        return house.orders.set_paused(True)

    @router.delete("/order-pause", tags=["orders"])
    def resume_orders(house: TheirHouse) -> Pause:
        return house.orders.set_paused(False)

    @router.get("/messages", tags=["messages"])
    def list_messages(
        house: TheirHouse, status: MessageStatus | None = None, cursor: str | None = None, limit: Limit = 200
    ) -> Page[Message]:
        """What callers left for the staff, newest first."""
        return house.inbox.page(status, cursor=cursor, limit=limit)

    @router.patch("/messages/{message_id}", tags=["messages"])
    def mark_message(house: TheirHouse, message_id: Annotated[Label, Path()], body: MessageProgress) -> Message:
        return house.inbox.mark(message_id, body.status)

    @router.get("/sold-out", tags=["menu"])
    def list_sold_out(house: TheirHouse) -> Page[Availability]:
        names = sorted(house.orders.sold_out())
        return Page([Availability(venue=house.venue.id, item=name, sold_out=True) for name in names], None)

    @router.put("/sold-out/{item:path}", tags=["menu"])
    def mark_sold_out(house: TheirHouse, item: str) -> Availability:
        """It stays sold out until this is deleted."""
        return house.orders.set_sold_out(item, True)

    @router.delete("/sold-out/{item:path}", tags=["menu"])
    def put_back_on_sale(house: TheirHouse, item: str) -> Availability:
        return house.orders.set_sold_out(item, False)

    @router.get("/knowledge/search", tags=["knowledge"])
    def search_knowledge(
        house: TheirHouse,
        q: Annotated[str, Query(min_length=1, max_length=2000)],
        k: Annotated[int, Query(ge=1, le=100)] = 5,
    ) -> Page[Hit]:
        """Best first, with no threshold applied."""
        return Page(house.knowledge.search(q, k), None)

    return router
