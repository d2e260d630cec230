"""The throttle on wrong keys. Each API here stands for a process: they share nothing but the database."""

import asyncio
import logging
from datetime import timedelta

import httpx
import pytest
from sqlalchemy import select

from hostline.server.api import create_api
from hostline.server.auth import Principal
from hostline.server.key_throttle import LOG_LINES_PER_MINUTE, PERIOD, KeyThrottle
from hostline.store import StoreError
from hostline.store.tables import wrong_keys
from hostline.store.wrong_keys import WrongKeys
from hostline.support.clock import wall_time
from tests.serving import KEY

ALLOWED = 10
HERE, ELSEWHERE = "192.0.2.1", "192.0.2.2"


class Clock:
    def __init__(self):
        self.now = wall_time()

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def open_api(engine, open_manager, clock):
    async def open_one():
        api = create_api(manager := await open_manager(api_key=KEY))
        api.state.key_throttle = KeyThrottle(
            manager.runtime.database, manager.runtime.settings.wrong_keys_per_minute, clock
        )
        return api

    return open_one


async def send(api, method, path, address=HERE, **request):
    async with httpx.AsyncClient(transport=httpx.ASGITransport(api, client=(address, 1))) as client:
        return await client.request(method, f"http://api/v1{path}", **request)


async def status(api, credential, address=HERE):
    headers = {"Authorization": f"Bearer {credential}"} if credential else {}
    return (await send(api, "GET", "/sold-out", address, headers=headers)).status_code


async def sign_in(api, password, address=HERE):
    return await send(api, "POST", "/staff/sign-in", address, json={"password": password})


def lines(caplog):
    return [record.getMessage() for record in caplog.records if record.name.endswith("key_throttle")]


async def test_an_address_is_throttled_everywhere_for_a_minute(open_api, clock, caplog):
    caplog.set_level(logging.WARNING)
    first, second, third = [await open_api() for _ in range(3)]
    signed_in = (await sign_in(first, KEY)).json()["token"]
    guesses = [await status((first, second)[at % 2], f"guess-{at}") for at in range(3 * ALLOWED)]
    assert guesses == [401] * ALLOWED + [429] * 2 * ALLOWED

    refused = await sign_in(third, KEY)
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "60")
    assert [await status(api, KEY) for api in (first, second, third)] == [429] * 3
    assert (await status(third, signed_in), await status(third, KEY, ELSEWHERE)) == (200, 200)
    assert lines(caplog) == [
        f"{HERE} sent a wrong key or password.",
        f"{HERE} sent 10 wrong keys or passwords within a minute, and is throttled.",
    ]

    clock.now += PERIOD
    assert [await status(second, key) for key in (KEY, "guess", KEY)] == [200, 401, 200]


async def test_an_expired_token_or_none_is_no_guess_but_a_forged_one_is(open_api):
    api = await open_api()
    expired = api.state.gate.issue(Principal("staff", "acme", "ann"), -5)
    for _ in range(ALLOWED + 1):
        assert (await status(api, expired), await status(api, None)) == (401, 401)
    assert await status(api, KEY) == 200
    for _ in range(ALLOWED):
        assert await status(api, expired.rpartition(".")[0] + ".AAAA") == 401
    assert (await status(api, KEY), await status(api, expired)) == (429, 401)


async def test_a_wrong_password_is_a_guess_at_the_key(open_api):
    first, second = await open_api(), await open_api()
    for _ in range(ALLOWED - 1):
        await status(first, "guess")
    assert (await sign_in(first, "guess")).status_code == 401
    assert (await status(second, KEY), (await sign_in(second, KEY)).status_code) == (429, 429)


async def test_a_burst_gets_no_more_guesses(open_api):
    api = await open_api()
    statuses = await asyncio.gather(*(status(api, f"guess-{at}") for at in range(6 * ALLOWED)))
    assert (statuses.count(401), statuses.count(429)) == (ALLOWED, 5 * ALLOWED)


async def test_one_ipv6_subscriber_is_one_address(open_api):
    api = await open_api()
    for at in range(ALLOWED):
        await status(api, "guess", f"2001:db8::{at + 1:x}")
    assert (await status(api, KEY, "2001:db8::ffff"), await status(api, KEY, "2001:db8:1::1")) == (429, 200)


async def test_guesses_that_cannot_be_stored_still_count(open_api, monkeypatch):
    def locked(*_arguments):
        raise StoreError("The database is locked.")

    api = await open_api()
    monkeypatch.setattr(WrongKeys, "add", locked)
    assert [await status(api, key) for key in (*["guess"] * ALLOWED, KEY)] == [401] * ALLOWED + [429]


async def test_many_addresses_fill_neither_the_log_nor_the_table(open_api, clock, caplog):
    api = await open_api()
    for at in range(LOG_LINES_PER_MINUTE + 5):
        await status(api, "guess", f"198.51.100.{at}")
    assert len(lines(caplog)) == LOG_LINES_PER_MINUTE
    clock.now += PERIOD + timedelta(seconds=1)
    await status(api, "guess")
    assert lines(caplog)[-1].endswith("5 such lines were left out.")
    with api.state.manager.runtime.database.read() as connection:
        assert list(connection.scalars(select(wrong_keys.c.address))) == [HERE]
