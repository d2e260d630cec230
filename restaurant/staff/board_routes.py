"""Staff routes that read across the records: the board and word of its changes, search, and insights."""

import datetime as dt
import hashlib
from functools import cache
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from hostline.server.access import Manager
from hostline.server.auth import Staff, StaffVenue
from hostline.server.limits import Streams
from hostline.sessions.config import Label
from hostline.store import Database
from hostline.support.errors import InvalidRequest
from restaurant.books import Books
from restaurant.house import House
from restaurant.insights.report import Insights, read_insights
from restaurant.orders.order import Order
from restaurant.reservations.reservation import Reservation
from restaurant.staff.board import Board, read_board
from restaurant.staff.board_changes import BoardChanges

PERIOD = dt.timedelta(days=6)


class Found(BaseModel):
    reservations: list[Reservation]
    orders: list[Order]


def board_routes(books: Books) -> APIRouter:
    router = APIRouter()

    @cache
    def changes(database: Database) -> BoardChanges:
        return BoardChanges(books, database)

    def their_house(venue: StaffVenue) -> House:
        return books.house(venue)

    TheirHouse = Annotated[House, Depends(their_house)]

    @router.get("/board", tags=["board"], response_model=Board, responses={304: {"description": "Unchanged."}})
    def show_board(
        house: TheirHouse,
        date: Annotated[dt.date | None, Query(ge=dt.date(2000, 1, 1), lt=dt.date(3000, 1, 1))] = None,
        if_none_match: Annotated[str | None, Header()] = None,
    ) -> Response:
        """A day's book, today's by default, with the current orders, messages and stock."""
        body = read_board(house, date).model_dump_json().encode()
        headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()[:32]}"', "Cache-Control": "no-store"}
        if headers["ETag"] in (if_none_match or ""):
            return Response(status_code=304, headers=headers)
        return Response(body, media_type="application/json", headers=headers)

    @router.get(
        "/board/events",
        tags=["board"],
        response_class=StreamingResponse,
        responses={200: {"content": {"text/event-stream": {}}}},
    )
    async def stream_changes(house: TheirHouse, staff: Staff, manager: Manager, streams: Streams) -> Response:
        """Says `board` or `calls` when either should be read again. It closes after five minutes."""
        return streams.respond(staff, changes(manager.runtime.database).follow(house.venue.id))

    @router.get("/search", tags=["board"])
    def search(house: TheirHouse, q: Annotated[Label, Query()]) -> Found:
        """By part of a name, a number or a code, on any day. The 50 latest of each."""
        return Found(reservations=house.book.search(q), orders=house.orders.search(q))

    @router.get("/insights", tags=["board"])
    def show_insights(
        house: TheirHouse,
        staff: Staff,
        manager: Manager,
        start: Annotated[dt.date | None, Query(alias="from", ge=dt.date(2000, 1, 1))] = None,
        end: Annotated[dt.date | None, Query(alias="to", ge=dt.date(2000, 1, 1))] = None,
    ) -> Insights:
        """Both days are included. By default, the week up to today."""
        end = end or house.book.now().date()
        if (start := start or end - PERIOD) > end:
            raise InvalidRequest("The period ends before it starts. Swap the two days.")
        books.summarise_calls()
        return read_insights(manager.runtime.database, house.venue.id, staff.org, start, end)

    return router
