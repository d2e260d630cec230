"""Texts through Twilio's messaging API. They wait in the outbox, beside webhooks."""

import json
from datetime import timedelta
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import aiohttp
from sqlalchemy import Connection

from hostline.store import outbox
from hostline.store.outbox import Delivery
from hostline.support.clock import wall_time
from hostline.support.settings import Settings

TWILIO = "twilio:messages"
"""Stands in the outbox for a URL, so that no credential or account is stored there."""
DEFAULT_BASE_URL = "https://api.twilio.com"
LONGEST_BODY = 1600
STOP_WORDS = ("STOP", "STOPALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "REVOKE", "OPTOUT")
START_WORDS = ("START", "UNSTOP", "YES")
HELP_WORDS = ("HELP", "INFO")
UNSUBSCRIBED = "The guest has texted STOP."
UNSUBSCRIBED_CODE, QUEUE_FULL_CODE = 21610, 21611
STALE_AFTER = timedelta(hours=1)
CLOCKS_DIFFER_BY = timedelta(seconds=30)


class Failure(NamedTuple):
    problem: str
    is_final: bool = False


def enqueue_text(connection: Connection, sender: str, to: str, body: str) -> str:
    """Returns the delivery's id."""
    message = {"From": sender, "To": to, "Body": body[:LONGEST_BODY]}
    return outbox.enqueue_tracked(
        connection, TWILIO, {"type": "text", "message": message, "at": wall_time().timestamp()}
    )


async def send_text(http: aiohttp.ClientSession, settings: Settings, delivery: Delivery) -> Failure | None:
    """Twilio takes no idempotency key, so a retry first asks it whether an earlier attempt got through."""
    if not (settings.twilio_account_sid and settings.twilio_auth_token):
        return Failure("TWILIO_ACCOUNT_SID and TWILIO_AUTH_TOKEN are not both set.")
    base = (settings.twilio_base_url or DEFAULT_BASE_URL).rstrip("/")
    url = f"{base}/2010-04-01/Accounts/{settings.twilio_account_sid}/Messages.json"
    auth = aiohttp.BasicAuth(settings.twilio_account_sid, settings.twilio_auth_token.get_secret_value())
    headers, queued = {"Authorization": auth.encode()}, json.loads(delivery.body)
    message = queued["message"]
    if delivery.attempts:
        query = {"From": message["From"], "To": message["To"], "PageSize": "50"}
        async with http.get(url, params=query, headers=headers, allow_redirects=False) as response:
            if response.status != 200:
                return await _refusal(response)
            since = queued["at"] - CLOCKS_DIFFER_BY.total_seconds()
            for earlier in (await response.json())["messages"]:
                is_recent = parsedate_to_datetime(earlier["date_created"]).timestamp() >= since
                # A trial account puts words of its own first.
                if is_recent and earlier["body"].endswith(message["Body"]):
                    return None
    if wall_time().timestamp() - queued["at"] > STALE_AFTER.total_seconds():
        return Failure("It could not be sent within an hour.", is_final=True)
    async with http.post(url, data=message, headers=headers, allow_redirects=False) as response:
        return None if response.status == 201 else await _refusal(response)


async def _refusal(response: aiohttp.ClientResponse) -> Failure:
    error = await response.json() if response.content_type == "application/json" else {}
    code = error.get("code")
    if code == UNSUBSCRIBED_CODE:
        return Failure(UNSUBSCRIBED, is_final=True)
    may_pass = response.status >= 500 or response.status == 429 or code == QUEUE_FULL_CODE
    # Its own message may quote the guest's number, and this goes to the log.
    return Failure(f"Twilio answered {response.status}" + (f", error {code}." if code else "."), is_final=not may_pass)
