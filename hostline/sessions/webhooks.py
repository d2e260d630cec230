"""Sends the outbox: Standard Webhooks, and texts. It runs apart from calls, so a dead receiver delays none."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta

import aiohttp
from livekit.agents.utils import aio
from standardwebhooks import Webhook

from hostline.sessions.address_guard import AddressGuard
from hostline.sessions.texting import TWILIO, Failure, send_text
from hostline.store import Database, StoreError
from hostline.store.outbox import Delivery, Outbox
from hostline.support.clock import wall_time, within
from hostline.support.data_folder import webhook_secret
from hostline.support.errors import HostlineError, InvalidRequest
from hostline.support.settings import Settings

POLL_S = 0.25
TIMEOUT_S = 10
CLAIM = timedelta(seconds=TIMEOUT_S + 5)
LAST_CHANCE_S = 1
MAX_RECEIVERS = 32
MAX_ATTEMPTS = 36
LONGEST_WAIT_S = 3600
logger = logging.getLogger(__name__)


class WebhookSender:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.guard = AddressGuard(settings.allow_hosts)
        self.outbox = Outbox(database)
        self._settings, self._own_url = settings, settings.webhook_url
        try:
            self._signer = Webhook(webhook_secret(settings))
        except (ValueError, RuntimeError) as error:
            raise HostlineError(
                "HOSTLINE_WEBHOOK_SECRET is not whsec_ followed by base64. Unset it to have one generated."
            ) from error
        self._sending: dict[str, asyncio.Task[None]] = {}
        self._finished_one = asyncio.Event()
        self._closing = False

    def start(self) -> None:
        self._loop = asyncio.create_task(self._run())

    async def aclose(self) -> None:
        """Gives what is due a moment to go out. The rest is sent by the next process to run."""
        self._closing = True
        self._finished_one.set()
        await asyncio.wait([self._loop], timeout=LAST_CHANCE_S)
        await aio.cancel_and_wait(self._loop, *self._sending.values())

    async def _run(self) -> None:
        while True:
            self._finished_one.clear()
            last_round = self._closing and not self._sending
            with suppress(StoreError):  # The rows keep until the database is back.
                room = MAX_RECEIVERS - len(self._sending)
                due = await asyncio.to_thread(self.outbox.claim, limit=room, hold=CLAIM, skip_urls=list(self._sending))
                self._sending |= {delivery.url: asyncio.create_task(self._send(delivery)) for delivery in due}
            if last_round and not self._sending:
                return
            with suppress(TimeoutError):
                await within(self._finished_one.wait(), POLL_S)

    async def _send(self, delivery: Delivery) -> None:
        try:
            if delivery.url == TWILIO:
                failure = await self._text(delivery)
            else:
                failure = Failure(problem) if (problem := await self._post(delivery)) else None
            if failure is None:
                await asyncio.to_thread(self.outbox.delivered, delivery)
            else:
                logger.warning(
                    "%s %s failed: %s", "Text" if delivery.url == TWILIO else "Webhook", delivery.id, failure.problem
                )
                retry_in = None if failure.is_final else retry_delay(delivery.attempts + 1)
                await asyncio.to_thread(self.outbox.failed, delivery, failure.problem, retry_in=retry_in)
        except StoreError as error:
            logger.warning("%s", error)
        finally:
            del self._sending[delivery.url]
            self._finished_one.set()

    async def _text(self, delivery: Delivery) -> Failure | None:
        if not await asyncio.to_thread(self.outbox.attempting, delivery):
            return None
        try:
            # Both of its requests must end within the claim.
            async with asyncio.timeout(TIMEOUT_S), aiohttp.ClientSession() as http:
                return await send_text(http, self._settings, delivery)
        except (aiohttp.ClientError, OSError, ValueError, LookupError, TypeError) as error:
            return Failure(f"Twilio gave no usable answer ({type(error).__name__}).")

    async def _post(self, delivery: Delivery) -> str | None:
        """What went wrong, if anything. A redirect is never followed."""
        now = wall_time()
        headers = {
            "content-type": "application/json",
            "webhook-id": delivery.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(delivery.id, now, delivery.body),
        }
        guard = None if delivery.tracked or delivery.url == self._own_url else self.guard
        try:
            if guard:
                guard.check_literal(delivery.url)
            async with (
                aiohttp.ClientSession(
                    connector=aiohttp.TCPConnector(resolver=guard),
                    timeout=aiohttp.ClientTimeout(total=TIMEOUT_S),
                ) as http,
                http.post(delivery.url, data=delivery.body, headers=headers, allow_redirects=False) as response,
            ):
                return None if 200 <= response.status < 300 else f"The receiver answered {response.status}."
        except InvalidRequest as error:
            return str(error)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            return f"The receiver could not be reached ({type(error).__name__})."


def retry_delay(failures: int) -> timedelta | None:
    """One second, doubling to an hour. None after about a day."""
    return timedelta(seconds=min(2 ** (failures - 1), LONGEST_WAIT_S)) if failures < MAX_ATTEMPTS else None
