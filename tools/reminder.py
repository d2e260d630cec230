"""Plans `dial`'s call to confirm a reservation, and says afterwards what came of it."""

from collections.abc import Mapping
from typing import Any

from hostline.app import Errand
from hostline.language import parse_phone
from hostline.support.errors import HostlineError
from restaurant.books import Books

AGENT = "reminder"
DETAILS = {"date", "time", "party_size", "name", "phone"}


def errand_for(books: Books, typed: str) -> Errand:
    """The call about this number's next reservation, at whichever venue."""
    numbers = {house: parse_phone(typed, house.venue.region) for house in books}
    if not any(numbers.values()):
        raise HostlineError(f"{typed!r} is not a phone number. Write it as +14155550132.")
    upcoming = [found for house, number in numbers.items() if number for found in house.book.upcoming_for(number)]
    if not upcoming:
        raise HostlineError("No upcoming reservation has that number, so there is nothing to confirm. Check the book.")
    before = min(upcoming, key=lambda found: found.starts_at)

    def outcome(userdata: Mapping[str, Any]) -> str | None:
        after = books.of(before.venue).find(before.code)
        if after is None or after.status == "cancelled":
            return f"cancelled: Reservation {before.code} is cancelled."
        table = f"for {after.party_size} on {after.date} at {after.time:%H:%M}"
        if after.model_dump(include=DETAILS) != before.model_dump(include=DETAILS):
            return f"changed: Reservation {after.code} is now {table}."
        is_kept = userdata.get("dialogue", {}).get("call_out") == "kept"
        return f"confirmed: Reservation {after.code} stands, {table}." if is_kept else None

    assert before.phone
    return Errand(before.phone, AGENT, outcome, before.venue, f"You are calling about reservation {before.code}.")
