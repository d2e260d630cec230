"""Erases one person: their calls, and through the app, whatever those calls left."""

import asyncio
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

from hostline.sessions.phone_numbers import e164
from hostline.sessions.runtime import Runtime
from hostline.store import guests
from hostline.store.guests import Erased, Guest
from hostline.store.messages import Messages
from hostline.support.errors import InvalidRequest

if TYPE_CHECKING:
    from hostline.sessions.manager import SessionManager

AT_A_TIME = 500


async def erase_guest(manager: "SessionManager", phone: str, venue: str | None, *, thorough: bool) -> Erased:
    runtime, database = manager.runtime, manager.runtime.database
    guest = await asyncio.to_thread(find_guest, runtime, phone, venue)
    messages = Messages(database, venue)
    took_messages = await asyncio.to_thread(messages.calls_that_gave, guest.number)
    guest = replace(guest, session_ids={*guest.session_ids, *took_messages})
    # An earlier release noted no venue on a call, which leaves no doubt while there is only one.
    is_alone = len(runtime.app.venues(runtime.services)) == 1
    calls = sorted(await asyncio.to_thread(guests.calls_of, database, guest, venue, or_no_venue=is_alone))
    counts = Counter(calls=len(calls), recordings=await asyncio.to_thread(_count_recordings, runtime, calls))
    # The records go last: after a failure, they are how a second try finds the calls.
    for start in range(0, len(calls), AT_A_TIME):
        batch = calls[start : start + AT_A_TIME]
        counts["webhooks"] += await asyncio.to_thread(guests.count_webhooks, database, batch)
        await manager.erase(batch)  # Not stopped first, which would send each one's transcript to the webhook.
    await asyncio.to_thread(guests.forget_waiting, database, guest.number, venue)
    if took_messages:
        counts["messages"] += await asyncio.to_thread(messages.erase, guest.number)
    counts.update(await asyncio.to_thread(guest.erase, calls))
    return Erased(counts=counts, compacted=await asyncio.to_thread(database.compact, at_any_size=thorough))


def find_guest(runtime: Runtime, phone: str, venue: str | None) -> Guest:
    if runtime.app.find_guest:
        return runtime.app.find_guest(runtime.services, runtime.database, phone, venue)
    if number := e164(phone):
        return Guest(number, erase=lambda _calls: {})
    raise InvalidRequest("Give the number with its country code and no spaces, as in +14155550132.")


def _count_recordings(runtime: Runtime, session_ids: list[str]) -> int:
    return sum(runtime.recording_path(session_id).exists() for session_id in session_ids)
