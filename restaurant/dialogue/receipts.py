"""What a call has done, for the caller to keep and for the call log to show."""

from typing import Any

from restaurant.dialogue.facts import DeskTurn
from restaurant.dialogue.state import Receipt
from restaurant.guests.inbox import Message
from restaurant.orders.order import Order
from restaurant.orders.pricing import line_cents
from restaurant.reservations.reservation import Reservation
from restaurant.reservations.waitlist import Waiting

TABLE_FIELDS = ("date", "time", "party_size", "name", "allergies")
ORDER_FIELDS = ("pickup_at", "name", "allergies", "subtotal_cents", "tax_cents", "total_cents")


def keep_receipt(turn: DeskTurn, record: Reservation | Order | Waiting | Message, *, is_late: bool = False) -> None:
    """One for each record. What this call made is still counted as made when it goes on to change it."""
    if isinstance(record, Message):
        receipt = Receipt(key=record.id, outcome="message", title="Message left", fields={"message": record.text})
    elif isinstance(record, Waiting):
        receipt = Receipt(
            key=record.id, outcome="waitlisted", title="On the waitlist", fields=_of(record, TABLE_FIELDS)
        )
    else:
        receipt = _for_booking(turn, record)
        earlier = next((each.outcome for each in turn.state.receipts if each.key == record.code), None)
        if record.status != "cancelled" and record.revision > 1:
            receipt.outcome = receipt.outcome if earlier == receipt.outcome else "late" if is_late else "changed"
    turn.state.receipts = [*(each for each in turn.state.receipts if each.key != receipt.key), receipt]


def _for_booking(turn: DeskTurn, record: Reservation | Order) -> Receipt:
    venue, menu = turn.facts.venue, turn.facts.menu
    if isinstance(record, Order):
        prices = (line_cents(menu, line) if line.item in menu.by_name else 0 for line in record.lines)
        lines = [line.model_dump() | {"price_cents": cents} for line, cents in zip(record.lines, prices, strict=True)]
        receipt = Receipt(
            key=record.code, outcome="ordered", title="Order", fields={"lines": lines} | _of(record, ORDER_FIELDS)
        )
        title, starts_at, ends_at = f"Pickup at {venue.name}", record.pickup_at, record.pickup_at
    else:
        receipt = Receipt(key=record.code, outcome="booked", title="Reservation", fields=_of(record, TABLE_FIELDS))
        title, starts_at, ends_at = f"Table for {record.party_size} at {venue.name}", record.starts_at, record.ends_at
    if record.status == "cancelled":
        return receipt.model_copy(update={"outcome": "cancelled", "title": f"{receipt.title} cancelled"})
    times = {"starts_at": starts_at.isoformat(), "ends_at": ends_at.isoformat()}
    return receipt.model_copy(
        update={"code": record.code, "event": times | {"title": title, "place": venue.address or ""}}
    )


def _of(record: Reservation | Order | Waiting, names: tuple[str, ...]) -> dict[str, Any]:
    values = record.model_dump(mode="json")
    return {name: values[name] for name in names}
