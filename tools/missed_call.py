"""Tells the staff about a call that was never answered, or was cut off."""

from contextlib import suppress

from restaurant.dialogue.state import Table, Takeout
from restaurant.limits.caps import OverLimit
from tools.userdata import FrontDesk


def tell_staff(desk: FrontDesk) -> None:
    with suppress(OverLimit):  # The call log still has it.
        desk.house.for_caller(desk.call).inbox.leave(
            kind="missed_call",
            text=_what_happened(desk),
            name=desk.caller.name,
            phone=desk.caller.phone or desk.call.calling_number,
            request_key=f"{desk.call.session_id}:missed",
            notify=desk.call.fact_urls,
        )


def _what_happened(desk: FrontDesk) -> str:
    if desk.dialogue.latest(Table):
        return "Cut off while booking a table. The call log has what they said."
    if desk.dialogue.latest(Takeout):
        return "Cut off while ordering. The call log has what they said."
    return "The assistant was not available for this call."
