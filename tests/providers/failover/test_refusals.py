"""A vendor that refuses everything is loud. One session's mistake, or a busy moment, troubles no other call."""

import logging
from contextlib import aclosing

import httpx
import pytest
from aiohttp import web

from hostline import App, SessionConfig, Settings
from hostline.providers.choice import Choice
from hostline.providers.trial import WORDS, open_trials
from hostline.server.api import create_api
from hostline.store.providers import RefusalStore
from hostline.support.errors import HostlineError
from tests.loopback import AssemblyAI, Cartesia, Fault, OpenAI, Say, tone
from tests.loopback.model_server import BadRequest
from tests.serving import KEY, until
from tests.support import converse
from tests.vendors import Guest, settings_for


@pytest.fixture
async def openai():
    async with OpenAI(lambda _: Say("Hello."), first_token_s=0, tokens_per_s=10_000) as server:
        yield server


@pytest.fixture
async def cartesia():
    async with Cartesia(lambda text, rate: tone(text[:10], rate)) as server:
        yield server


@pytest.fixture
def process(open_manager, openai):
    return lambda **more: open_manager(App(), **settings_for(openai=openai) | {"api_key": KEY, "patience_s": 20} | more)


async def chat(manager, *turns, config=None):
    await converse(await manager.create(config), *turns)
    return await warnings(manager)


async def warnings(manager):
    await manager.runtime.health.refusals.aclose()  # Waits for what it is writing.
    return [(row.provider, row.status) for row in RefusalStore(manager.runtime.database).standing()]


async def read(manager, path, key=KEY):
    api = httpx.ASGITransport(create_api(manager))
    async with aclosing(httpx.AsyncClient(transport=api, base_url="http://hostline")) as client:
        return await client.get(path, headers={"Authorization": f"Bearer {key}"})


@pytest.mark.parametrize(
    ("mistake", "name", "status"),
    [
        ({"reasoning_effort": "high"}, "openai", 400),
        ({"openai_api_key": "mistyped"}, "openai", 401),
        ({"llm": "openai:gpt-3,offline"}, "openai:gpt-3", 404),
    ],
)
async def test_it_is_logged_once_measured_and_shown_until_it_is_put_right(
    engine, process, openai, caplog, mistake, name, status
):
    openai.models = {"gpt-6-luna": None}
    for _ in range(2):
        assert await chat(await process(**mistake), "my secret", "hello") == [(name, status)]
    [logged] = [r.getMessage() for r in caplog.records if r.levelno >= logging.ERROR and r.name.startswith("hostline")]
    assert logged.startswith(f"{name} is refusing to answer callers (status {status}).")

    corrected = await process()
    [shown] = (await read(corrected, "/v1/provider-warnings")).json()["items"]
    assert shown["message"] == logged
    assert (await read(corrected, "/v1/provider-warnings", key="guess")).status_code == 401
    gauge = f'hostline_provider_refusing{{provider="{name}",stage="llm",status="{status}"}} 1.0'
    assert gauge in (await read(corrected, "/metrics")).text

    assert await chat(corrected, "hello") == []
    assert gauge not in (await read(corrected, "/metrics")).text


async def test_a_model_that_has_worked_must_refuse_three_times_running(process, openai):
    manager = await process()
    await chat(manager, "hello")
    openai.models = {}
    assert await chat(manager, "one", "two") == []
    openai.models = None
    await chat(manager, "hello")
    openai.models = {}
    assert await chat(manager, "one", "two") == []
    assert await chat(manager, "three") == [("openai", 404)]


async def test_an_outage_or_a_sessions_own_wrong_model_is_no_refusal(process, openai):
    manager, openai.models = await process(), {"gpt-6-luna": None}
    assert await chat(manager, "one", "two", "three", config=SessionConfig(llm_model="gpt-3")) == []
    openai.fail(Fault.SERVER_ERROR, times=None)
    assert await chat(manager, "hello") == []


async def test_a_wrong_key_that_only_the_probe_can_tell_is_a_refusal_too(open_manager):
    async with AssemblyAI(None) as server:
        account = settings_for(assemblyai=server) | {"assemblyai_api_key": "mistyped"}
        manager = await open_manager(App(), **account, stt="assemblyai,whisper", retry_first_s=0.01)
        health, choice = manager.runtime.health, Choice("stt", "assemblyai")
        health.failed(choice)
        await until(lambda: not health.is_up(choice) and RefusalStore(manager.runtime.database).standing())
    assert await warnings(manager) == [("assemblyai", 401)]


async def test_a_trial_leaves_part_of_a_key_and_the_words_out_of_the_vendors_reason(openai, monkeypatch):
    def refuse(body):
        raise BadRequest(f"Key abc12****wxyz may not say\n\x1b[2J{body['messages'][-1]['content']}")

    monkeypatch.setattr(openai, "read", refuse)
    async with open_trials(Settings(**settings_for(openai=openai))) as trials:
        with pytest.raises(HostlineError) as caught:
            await trials.answer(Choice("llm", "openai"), [])
    assert WORDS in str(openai.requests)
    assert '(status 400): "Key [key] may not say [2J[words]"' in str(caught.value)


@pytest.fixture
async def greet(open_manager, cartesia):
    manager = await open_manager(App(), **settings_for(cartesia=cartesia), speech_cache_mb=0, retry_first_s=60)

    async def greet(**config):
        """The errors of a call that is only greeted, whether Cartesia spoke in it, and the warnings after it."""
        session = await manager.create(SessionConfig(**config))
        guest = await Guest(None).join(session)
        await session.stop()
        assert any(guest.heard)
        errors = [event.data.message async for event in session.events() if event.type == "error"]
        return errors, bool(session.record.cost.usage), await warnings(manager)

    return greet


@pytest.mark.virtual_time
async def test_one_sessions_wrong_voice_leaves_cartesia_to_the_next_call(greet, cartesia):
    cartesia.unknown_voices = {"nobody"}
    assert await greet(voice_id="nobody") == (["cartesia failed (status 404)."], False, [])
    assert await greet() == ([], True, [])


@pytest.mark.virtual_time
async def test_cartesias_concurrency_limit_is_waited_out_and_is_no_outage(greet, cartesia):
    cartesia.fail(Fault.RATE_LIMITED, times=2)  # The first may meet the socket that is opened ahead.
    errors, spoke, _ = await greet()
    assert (set(errors), spoke) == ({"cartesia failed (status 429)."}, True)
    cartesia.fail(Fault.RATE_LIMITED, times=None)
    errors, spoke, _ = await greet()
    assert (set(errors), spoke) == ({"cartesia failed (status 429)."}, False)
    cartesia.recover()
    assert await greet() == ([], True, [])


@pytest.mark.virtual_time
async def test_a_refused_key_still_takes_cartesia_from_the_next_call(greet, cartesia):
    cartesia.fail(Fault.UNAUTHORIZED, times=None)
    assert await greet() == (["cartesia failed (status 401)."], False, [("cartesia", 401)])
    assert await greet() == ([], False, [("cartesia", 401)])


async def test_an_account_with_no_credit_is_a_refusal_though_its_status_is_429(process, openai):
    error = {"message": "You exceeded your current quota.", "type": "insufficient_quota", "code": "insufficient_quota"}
    openai.refusal = lambda _: web.json_response({"error": error}, status=429)
    openai.fail(Fault.RATE_LIMITED, times=None)
    assert await chat(await process(), "hello") == [("openai", 402)]
