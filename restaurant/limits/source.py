"""Where a call came from, in the form that is counted."""

import hashlib

from hostline.resources import CallInfo


def source_of(call: CallInfo, venue_id: str) -> str | None:
    """None for a call with neither an address nor a caller ID, such as the console's or a withheld number's."""
    origin = call.calling_number or call.source
    return hashlib.sha256(f"{venue_id}\n{origin}".encode()).hexdigest() if origin else None
