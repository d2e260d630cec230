"""`sip setup` and `dial`."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from ipaddress import ip_network
from pathlib import Path

from livekit import api

from hostline.cli import INTERRUPTED
from hostline.cli.startup import on_termination, open_manager
from hostline.cli.worker import probe_livekit
from hostline.sessions.manager import SessionManager
from hostline.support.errors import HostlineError
from hostline.support.settings import Settings
from hostline.worker.telephony import trunks
from hostline.worker.telephony.calling_out import call_out
from hostline.worker.telephony.dialler import API_ERRORS

# By the session's end reason: the exit status, and what to say.
UNSETTLED = {
    "busy": (3, "busy: The line was busy. Try again later."),
    "no_answer": (4, "no_answer: Nobody picked up. Try again later."),
    "voicemail": (5, "voicemail: A machine answered, and was asked for a call back."),
}
UNDECIDED = (6, "undecided: The call was answered, but nothing was settled. Read its transcript in the call log.")
OPEN_TO_ALL = (
    "Warning: the inbound trunk takes calls from any address, with no password. Before the SIP port faces the "
    "internet, set HOSTLINE_SIP_ALLOWED_ADDRESSES to your carrier's addresses, and run this again."
)


def run_setup(app_file: Path) -> None:
    asyncio.run(_set_up(open_manager(app_file, quiet=True)))


def run_dial(app_file: Path, number: str) -> None:
    try:
        status, message = asyncio.run(_dial(open_manager(app_file, quiet=True), number))
    except asyncio.CancelledError:
        sys.exit(INTERRUPTED)
    print(message)
    sys.exit(status)


async def _set_up(manager: SessionManager) -> None:
    async with manager:
        runtime, settings = manager.runtime, manager.runtime.settings
        if problems := runtime.app.problems(runtime.services):
            raise HostlineError("\n".join(problems))  # Or such a venue's number would be taken off the trunk.
        venues = runtime.app.venues(runtime.services)
        numbers = [venue.phone for venue in venues if venue.phone]
        _check(settings, numbers)
        async with _client(settings) as client:
            inbound = await trunks.set_inbound(client, settings, numbers)
            print(f"Inbound trunk {inbound}: calls to {', '.join(numbers) or 'any number'}, {_admits(settings)}.")
            if _is_open(settings):
                print(OPEN_TO_ALL, file=sys.stderr)
            print(f"Dispatch rule {await trunks.set_rule(client, settings, inbound)}: a room for each call.")
            if address := settings.sip_outbound_address:
                print(f"Outbound trunk {await trunks.set_outbound(client, settings, numbers)}: through {address}.")
            elif kept := await trunks.outbound_trunk(client):
                print(f"Outbound trunk {kept}: left as it was.")
            else:
                print("No outbound trunk. To dial the staff or call out, set HOSTLINE_SIP_OUTBOUND_ADDRESS.")
        for venue in venues:
            if not venue.phone and len(venues) > 1:
                print(f"Warning: {venue.name} has no phone number, so no call will reach it.", file=sys.stderr)


def _check(settings: Settings, numbers: list[str]) -> None:
    if bool(settings.sip_username) != bool(settings.sip_password):
        raise HostlineError("Set both HOSTLINE_SIP_USERNAME and HOSTLINE_SIP_PASSWORD, or neither.")
    if len(set(numbers)) < len(numbers):
        raise HostlineError("Two venues have the same phone number. Give each its own.")
    if settings.sip_outbound_address and not numbers:
        raise HostlineError("A trunk for calls out needs a number to call from. Give the venue a phone number.")
    if not numbers and not (settings.sip_allowed_addresses or settings.sip_username):
        raise HostlineError("No venue has a phone number. Give it one, or set HOSTLINE_SIP_ALLOWED_ADDRESSES.")
    for address in settings.sip_allowed_addresses:
        try:
            ip_network(address, strict=False)
        except ValueError:
            raise HostlineError(
                f"HOSTLINE_SIP_ALLOWED_ADDRESSES holds {address!r}. Use IP addresses, or ranges like 192.0.2.0/24."
            ) from None


def _admits(settings: Settings) -> str:
    if settings.sip_allowed_addresses:
        return f"from {', '.join(settings.sip_allowed_addresses)}, with no password"
    return "from anyone with the password" if settings.sip_username else "from anyone"


def _is_open(settings: Settings) -> bool:
    if settings.sip_allowed_addresses:
        return any(ip_network(address, strict=False).prefixlen <= 1 for address in settings.sip_allowed_addresses)
    return not settings.sip_username


async def _dial(manager: SessionManager, number: str) -> tuple[int, str]:
    async with manager:
        runtime = manager.runtime
        if runtime.app.errand is None:
            raise HostlineError("This app makes no calls out. Give its App an `errand`.")
        errand = await asyncio.to_thread(runtime.app.errand, runtime.services, number)
        async with _client(runtime.settings) as client:
            calling = asyncio.create_task(call_out(manager, client, errand))
            on_termination(calling.cancel)
            session = await calling
        reason = session.record.end_reason or ""
        if settled := await asyncio.to_thread(errand.outcome, session.snapshot.userdata):
            return 0, settled
        if reason == "call_failed":
            raise HostlineError("The call could not be placed. Check the SIP service, the trunk and the number.")
        if session.status == "failed":
            raise HostlineError(f"The call broke off ({reason}). See the worker's log for session {session.id}.")
        return UNSETTLED.get(reason, UNDECIDED)


@asynccontextmanager
async def _client(settings: Settings) -> AsyncIterator[api.LiveKitAPI]:
    await probe_livekit(settings)
    assert settings.livekit_login
    try:
        async with api.LiveKitAPI(*settings.livekit_login) as client:
            yield client
    except API_ERRORS as error:
        cause = error.message if isinstance(error, api.TwirpError) else "it did not answer"
        raise HostlineError(
            f"LiveKit refused: {cause}. It needs the same Redis as its SIP service, and no other trunk or rule for "
            "these numbers."
        ) from error
