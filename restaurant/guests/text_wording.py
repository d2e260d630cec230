"""What each text says. Only the venue's own words and figures go in, so that no caller can send a stranger theirs."""

import datetime as dt

from restaurant.orders.order import Order
from restaurant.reservations.reservation import Booking, Reservation
from restaurant.venue import Venue
from restaurant.venue.money import show_cents

OPT_OUT = "Reply STOP to opt out."


def about_table(venue: Venue, kind: str, reservation: Reservation) -> str:
    table, code = _table(reservation), reservation.code
    body = {
        "confirmation": f"You're booked: {table}. Code {code}. Reply here to change it. {OPT_OUT}",
        "change": f"Your booking is now {table}. Code {code}.",
        "cancellation": f"Your booking is cancelled: {table}.",
        "reminder": f"See you soon: {table}. Code {code}. Reply here if your plans change.",
    }[kind]
    return f"{venue.name}: {body}"


def about_order(venue: Venue, kind: str, order: Order) -> str:
    pickup = order.pickup_at.astimezone(venue.timezone)
    terms = f"{show_cents(order.total_cents)} {venue.currency}, for pickup {_when(pickup.date(), pickup.time())}"
    body = {
        "confirmation": f"Your order is in: {terms}. Code {order.code}. {OPT_OUT}",
        "change": f"Your order {order.code} is now {terms}.",
        "cancellation": f"Your order {order.code} is cancelled.",
        "ready": f"Your order {order.code} is ready.",
    }[kind]
    return f"{venue.name}: {body}"


def confirmation(venue: Venue, found: Reservation | Order) -> str:
    return (
        about_order(venue, "confirmation", found)
        if isinstance(found, Order)
        else about_table(venue, "confirmation", found)
    )


def offer(venue: Venue, booking: Booking, held_until: dt.datetime) -> str:
    until = _clock(held_until.astimezone(venue.timezone).time())
    return f"{venue.name}: We can now offer {_table(booking)}. Reply YES by {until} to take it, or NO. {OPT_OUT}"


def _table(booking: Booking) -> str:
    return f"a table for {booking.party_size}, {_when(booking.date, booking.time)}"


def _when(day: dt.date, at: dt.time) -> str:
    return f"{day:%a} {day:%b} {day.day} at {_clock(at)}"


def _clock(at: dt.time) -> str:
    return f"{at.hour % 12 or 12}:{at:%M} {'pm' if at.hour >= 12 else 'am'}"
