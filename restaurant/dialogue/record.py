"""The dialogue as the session record shows it, in `state` and `awaiting`."""

import datetime as dt

from pydantic import BaseModel

from hostline.dialogue import Asked
from restaurant.dialogue.state import DeskState, Table, Takeout
from restaurant.house import House
from restaurant.orders.order import OrderLine
from restaurant.orders.pricing import totals
from restaurant.reservations.reservation import ClockTime

AWAITING = {kind: kind for kind in ("date", "time", "name", "phone", "item", "option", "code", "message")} | {
    "party": "party_size",
    "offer": "time",
    "pickup": "time",
    "this_number": "phone",
    "is_it_you": "name",
    "dish": "item",
    "which_line": "item",
    "fix_order": "item",
    "still_coming": "confirmation",
}


class ReservationDraft(BaseModel):
    """`code` is set only while the draft is exactly what the book holds."""

    date: dt.date | None = None
    time: ClockTime | None = None
    party_size: int | None = None
    code: str | None = None


class OrderDraft(BaseModel):
    """`code` is set only while the draft is exactly what is stored."""

    lines: list[OrderLine] = []
    total_cents: int = 0
    code: str | None = None
    pickup_at: dt.datetime | None = None


def awaiting(asked: Asked) -> str | None:
    return "confirmation" if asked.terms else AWAITING.get(asked.kind)


def reservation_draft(state: DeskState) -> ReservationDraft:
    table = state.latest(Table)
    booked = table.booked if table else state.reservation
    draft = ReservationDraft.model_validate(booked.model_dump()) if booked else ReservationDraft()
    if table is None:
        return draft
    changes = table.model_dump(include={"date", "time", "party_size"}, exclude_none=True)
    unsettled = {"time": None} if table.offered else {}
    is_changed = changes or table.name or table.phone
    return draft.model_copy(update=changes | unsettled | ({"code": None} if is_changed else {}))


def order_draft(state: DeskState, house: House) -> OrderDraft:
    order = state.latest(Takeout)
    placed = order.placed if order else state.order
    draft = OrderDraft.model_validate(placed.model_dump()) if placed else OrderDraft()
    if order is None or (order.cart.ordered() == draft.lines and not (order.pickup_at or order.name or order.phone)):
        return draft
    menu = house.menu
    lines = [line for line in order.cart.ordered() if line.item in menu.by_name]
    total_cents = totals(house.venue, menu, lines).total_cents
    return OrderDraft(lines=lines, total_cents=total_cents, pickup_at=order.pickup_at or draft.pickup_at)
