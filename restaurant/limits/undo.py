"""Takes back what one call wrote, for the staff. It blocks on the database, and is safe to repeat."""

from typing import Any

from pydantic import BaseModel

from hostline.support.errors import Conflict, NotFound
from restaurant.house import House
from restaurant.limits.writes import CallWrite, Kind
from restaurant.orders.order import Order, OrderRequest, UnknownOrder
from restaurant.records import Stale
from restaurant.reservations.reservation import Booking, Reservation, UnknownReservation


class Undone(BaseModel):
    kind: Kind
    record: str
    """Its code or id."""
    problem: str | None = None
    """Why it, or part of it, is left for the staff to put right."""


def undo_call(house: House, session_id: str) -> list[Undone]:
    """One record that cannot be put back does not hold up the rest."""
    writes = [write for write in house.call_writes.of(session_id) if not write.undone_at]
    # A freed table must not be offered to the call's own waiting parties, and may be needed for what is put back.
    writes.sort(key=lambda write: (not write.is_new, write.kind != "waitlist"))
    return [Undone(kind=write.kind, record=write.record, problem=_undo(house, session_id, write)) for write in writes]


def _undo(house: House, session_id: str, write: CallWrite) -> str | None:
    try:
        _withdraw(house, write) if write.is_new else _put_back(house, write)
    except Stale:
        return "It has been changed since the call."
    except (Conflict, NotFound) as refusal:
        return str(refusal)
    house.call_writes.mark_undone(session_id, write)
    has_lost_contact = write.earlier.get("contact_changed") and not write.is_new
    return "The call changed its name or number, and the earlier one is not kept." if has_lost_contact else None


def _withdraw(house: House, write: CallWrite) -> None:
    if write.kind == "messages":
        house.inbox.mark(write.record, "done")
    elif write.kind == "waitlist":
        if house.book.waitlist.leave(write.record).status == "booked":
            raise Conflict("That party has since been given a table.")
    elif write.kind == "orders":
        order = _order(house, write)
        if order.status == "collected":
            raise Conflict("That order has been collected.")
        house.orders.cancel(order.code, by_staff=True, revision=order.revision)
    else:
        reservation = _reservation(house, write)
        if reservation.seated_at:
            raise Conflict("That party has been seated.")
        house.book.cancel(reservation.code, revision=reservation.revision)


def _put_back(house: House, write: CallWrite) -> None:
    if write.kind == "waitlist":
        house.book.waitlist.put_back(write.record)
    elif write.kind == "orders":
        request = OrderRequest.model_validate(_as_it_was(_order(house, write), write))
        house.orders.put_back(write.record, request, revision=write.revision)
    elif write.kind == "bookings":
        values = _as_it_was(_reservation(house, write), write)
        booking, late_minutes = Booking.model_validate(values), values["late_minutes"]
        house.book.put_back(write.record, booking, late_minutes=late_minutes, revision=write.revision)


def _as_it_was(record: Reservation | Order, write: CallWrite) -> dict[str, Any]:
    return record.model_dump() | write.earlier | {"notes": record.notes[: write.earlier.get("note_count")]}


def _reservation(house: House, write: CallWrite) -> Reservation:
    if reservation := house.book.find(write.record):
        return reservation
    raise UnknownReservation


def _order(house: House, write: CallWrite) -> Order:
    if order := house.orders.find(write.record):
        return order
    raise UnknownOrder
