"""A takeout order, as asked for and as stored."""

import datetime as dt
from typing import Literal

from pydantic import BaseModel, Field

from hostline.support.errors import Conflict, NotFound

HALF = "Half: "
OrderStatus = Literal["placed", "ready", "collected", "cancelled"]
Reason = Literal[
    "closed",
    "too_soon",
    "busy",
    "not_served",
    "sold_out",
    "not_on_menu",
    "bad_options",
    "price_changed",
    "too_late",
    "paused",
]


class OrderLine(BaseModel):
    """Names are the menu's own. A removal that the menu does not list, such as "No onions", is a free option."""

    item: str
    variation: str | None = None
    quantity: int = 1
    options: list[str] = []
    """One that is on half of the dish, or the dish that its other half is, has `HALF` before it."""
    note: str = Field(default="", exclude_if=lambda note: not note)
    """For the kitchen, in the caller's words."""


class OrderRequest(BaseModel):
    lines: list[OrderLine]
    name: str
    phone: str | None
    total_cents: int
    """With tax: what the caller agreed to. A commit at any other total is refused."""
    pickup_at: dt.datetime | None = None
    """None for as soon as it can be ready."""
    allergies: list[str] = []
    notes: list[str] = []


class Order(OrderRequest):
    code: str
    venue: str
    status: OrderStatus
    pickup_at: dt.datetime
    subtotal_cents: int
    tax_cents: int
    ticket: Literal["not_sent", "sending", "acknowledged", "unacknowledged"]
    """How it stands with the kitchen's endpoint. `not_sent` when the venue has none."""
    alert: Literal["changed", "cancelled"] | None = None
    """What the caller has done to it since staff last said that they had seen it."""
    revision: int = 1
    """Counts changes, so that whoever gets two copies can tell which is newer."""


class OrderRefused(Conflict):
    """`earliest` is the next pickup time that can be had, in the venue's zone."""

    def __init__(self, reason: Reason, item: str | None = None, earliest: dt.datetime | None = None) -> None:
        super().__init__(f"That order cannot be taken or changed: {reason.replace('_', ' ')}.")
        self.reason = reason
        self.item = item
        self.earliest = earliest


class UnknownOrder(NotFound):
    def __init__(self) -> None:
        super().__init__("No open order has that code.")
