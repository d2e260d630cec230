"""What the loopback servers share: listening, keys, the lease, and answering with a fault."""

import asyncio
import inspect
import json
import secrets
from collections import Counter
from contextlib import asynccontextmanager

from aiohttp import web

from tests.loopback.faults import GARBAGE, HALFWAY, Fault, Outage, Schedule

REASONS = {
    401: "Incorrect API key provided: {key}.",
    429: "Too many requests. Please try again later.",
    500: "The server had an error while processing your request.",
}
# Lets the client read the first half of an answer before it sees the connection go.
DROP_PAUSE_S = 0.05


class Server:
    base_path = ""

    def __init__(self):
        self.api_key = f"loopback-{type(self).__name__.lower()}-key-{secrets.token_hex(8)}"
        self.requests = []
        self.lease = Counter()
        self.schedule = Schedule()
        self._handlers = set()
        self._mistakes = []

    def routes(self):
        raise NotImplementedError

    def presented_key(self, request):
        raise NotImplementedError

    def error_response(self, status, message):
        raise NotImplementedError

    async def refuse_key(self, request, message):
        return self.error_response(401, message)

    def fail(self, fault: Fault, times: int | None = 1, after: int = 0, retry_after: str | None = None):
        """Spoil `times` units of work (None: all), sparing `after` first. Calls queue up in order."""
        self.schedule.add(Outage(fault, times, after, retry_after))

    def recover(self):
        """Forget every fault still to come. Work that already hangs stays hung."""
        self.schedule.clear()

    async def __aenter__(self):
        app = web.Application(middlewares=[self._admit], client_max_size=2**25)
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}{self.base_path}"
        return self

    async def __aexit__(self, *_):
        for handler in self._handlers:
            handler.cancel()
        await self._runner.cleanup()
        # To the client a broken callback looks like an outage, which failover would quietly absorb.
        if self._mistakes:
            raise self._mistakes[0]

    @web.middleware
    async def _admit(self, request, handler):
        key = self.presented_key(request)
        if key != self.api_key:
            return await self.refuse_key(request, REASONS[401].format(key=key))
        task = asyncio.current_task()
        self._handlers.add(task)
        try:
            return await handler(request)
        except ConnectionError:
            raise asyncio.CancelledError from None  # The client left; nobody is there to answer.
        finally:
            self._handlers.discard(task)

    async def call(self, callback, *arguments):
        try:
            result = callback(*arguments)
            return await result if inspect.isawaitable(result) else result
        except Exception as error:
            self._mistakes.append(error)
            raise

    def reason(self, outage):
        return REASONS[outage.status].format(key=self.api_key)

    def refusal(self, outage):
        response = self.error_response(outage.status, self.reason(outage))
        if outage.retry_after is not None:
            response.headers["Retry-After"] = outage.retry_after
        return response

    async def health(self, request, body):
        return await self.send_json(request, body, self.schedule.for_health_check())

    async def send_json(self, request, body, outage):
        if outage.status:
            return self.refusal(outage)
        text = GARBAGE if outage.fault is Fault.MALFORMED else json.dumps(body)
        async with streaming(request, "application/json", outage.fault) as response:
            await response.write(share(text.encode(), outage.fault))
        return response


@asynccontextmanager
async def streaming(request, content_type, fault):
    """A chunked response that never starts, or never ends, if the fault says so."""
    if fault is Fault.HANG:
        await forever()
    response = web.StreamResponse(headers={"Content-Type": content_type})
    await response.prepare(request)
    yield response
    if fault is Fault.DROP:
        await drop(request)
    if fault in HALFWAY:
        await forever()
    await response.write_eof()


def share(answer, fault):
    """As much of an answer as gets through."""
    return answer[: (len(answer) + 1) // 2] if fault in HALFWAY else answer


async def drop(request):
    await asyncio.sleep(DROP_PAUSE_S)
    if request.transport:
        request.transport.close()


async def forever():
    await asyncio.Event().wait()


def now():
    """The loop's clock, which a test may have replaced with a virtual one."""
    return asyncio.get_running_loop().time()


async def sleep_until(deadline):
    await asyncio.sleep(max(0, deadline - now()))


async def finish(*tasks):
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
