"""Keys, health checks and shutdown, which all four servers share."""

import asyncio

import aiohttp
import pytest

from tests.loopback import Anthropic, Cartesia, Deepgram, Fault, OpenAI


@pytest.mark.parametrize(
    ("vendor", "path", "header", "prefix"),
    [
        (OpenAI, "/models", "Authorization", "Bearer "),
        (Anthropic, "/v1/models", "x-api-key", ""),
        (Deepgram, "/v1/projects", "Authorization", "Token "),
        (Cartesia, "/voices", "X-API-Key", ""),
    ],
)
async def test_health_checks_see_only_lasting_faults(http, vendor, path, header, prefix):
    async with vendor(None) as server:

        async def check(key=server.api_key):
            async with http.get(server.url + path, headers={header: prefix + key}) as response:
                await response.read()
                return response.status, response.headers.get("Retry-After")

        assert await check("wrong") == (401, None)
        server.fail(Fault.SERVER_ERROR)
        assert await check() == (200, None)
        server.recover()
        server.fail(Fault.RATE_LIMITED, times=None, retry_after="7")
        assert await check() == await check() == (429, "7")
        server.recover()
        assert await check() == (200, None)
        assert not server.lease and not server.requests


async def test_shutdown_ends_hung_work(http):
    async with asyncio.timeout(30):
        async with OpenAI(None) as server:
            server.fail(Fault.STALL, times=None)
            headers = {"Authorization": f"Bearer {server.api_key}"}
            response = await http.get(f"{server.url}/models", headers=headers)
        with pytest.raises(aiohttp.ClientError):
            await response.read()
