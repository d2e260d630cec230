import asyncio
from datetime import timedelta
from email.utils import format_datetime

import pytest

from hostline import App, SessionConfig, tool
from hostline.conversation import stock_lines
from hostline.providers.failover.backoff import Backoff, retry_after_s
from hostline.support.clock import wall_time
from tests.good_model import good_model
from tests.loopback import Anthropic, Call, Fault, OpenAI, Say, scripted
from tests.serving import until
from tests.support import booked, converse
from tests.vendors import settings_for

STEPS = ["I'd like a table", "Friday", "7:30", "four", "Maria Lopez", "415 555 0132", "yes"]
FAST = {"first_token_s": 0, "tokens_per_s": 10_000}


@pytest.fixture(autouse=True)
def every_turn_reaches_the_model(monkeypatch, isolated):
    monkeypatch.setenv("HOSTLINE_SHORTCUTS", "false")


@pytest.fixture
async def openai():
    async with OpenAI(good_model(), **FAST) as server:
        yield server


@pytest.mark.parametrize(("step", "fault"), list(enumerate(Fault)))
async def test_the_offline_model_takes_over_at_any_step_of_a_booking(open_manager, openai, step, fault):
    manager = await open_manager(**settings_for(openai=openai), retry_first_s=60)
    openai.fail(fault, times=None, after=step)
    result = await converse(await manager.create(), *STEPS)
    assert "You're confirmed" in result.reply
    assert [(row["time"], row["party_size"]) for row in booked(manager)] == [("19:30", 4)]
    assert result.session.metrics.error_count == 1


async def test_a_typed_booking_through_anthropic_with_its_cache_counted(open_manager):
    async with Anthropic(good_model(), **FAST) as anthropic:
        manager = await open_manager(**settings_for(anthropic=anthropic), llm="anthropic:claude-sonnet-4-6")
        session = await manager.create(SessionConfig(temperature=0.2, max_tokens=300))
        [used] = (await converse(session, *STEPS)).session.cost.usage
    assert len(booked(manager)) == 1
    reported = [used.input_tokens, used.output_tokens, used.cache_read_tokens, used.cache_write_tokens]
    assert reported == [anthropic.lease[f"{kind}_tokens"] for kind in ("input", "output", "cached", "cache_write")]
    assert all(reported)
    assert used.cost > 0
    assert (anthropic.requests[-1]["temperature"], anthropic.requests[-1]["max_tokens"]) == (0.2, 300)


async def test_another_process_skips_a_failed_provider_until_it_recovers(open_manager, openai):
    first, second = [await open_manager(**settings_for(openai=openai), retry_first_s=0.05) for _ in range(2)]
    openai.fail(Fault.SERVER_ERROR, times=None)
    await (await first.create()).send_text("hello")
    await until(first.runtime.health.store.outages)
    session = await second.create()
    result = await converse(session, "hello", "hello")
    assert (result.session.metrics.error_count, len(openai.requests)) == (0, 1)

    openai.recover()
    async with asyncio.timeout(60):
        while not openai.lease["requests"]:
            await session.send_text("hello")
    await until(lambda: not second.runtime.health.store.outages())


async def test_a_lone_model_is_retried_and_half_an_answer_is_never_shown(open_manager):
    async with OpenAI(lambda _: Say("We open at five every single evening."), **FAST) as openai:
        openai.fail(Fault.RATE_LIMITED, retry_after="0")
        openai.fail(Fault.DROP)
        session = await (await open_manager(**settings_for(openai=openai), llm="openai")).create()
        result = await session.send_text("when?")
    assert result.reply == "We open at five every single evening."
    [used] = result.session.cost.usage
    assert (used.requests, used.estimated_requests) == (2, 1)


async def test_a_typed_conversation_survives_an_outage_with_its_question_open(open_manager, openai):
    manager = await open_manager(**settings_for(openai=openai), llm="openai")
    session = await manager.create()
    await converse(session, *STEPS[:-1])
    openai.fail(Fault.UNAUTHORIZED)
    result = await session.send_text("yes")
    assert (result.reply, result.session.awaiting) == (stock_lines.TRY_LATER, "confirmation")
    assert len(openai.requests) == len(STEPS)
    await session.send_text("yes")
    assert len(booked(manager)) == 1


async def test_a_discarded_request_is_in_the_cost(open_manager):
    async with OpenAI(lambda _: Say("Quite a long answer. " * 3), first_token_s=0.3, tokens_per_s=80) as openai:
        session = await (await open_manager(**settings_for(openai=openai), patience_s=20)).create()
        turn = asyncio.create_task(session.send_text("tell me everything"))
        await until(lambda: openai.requests)
        await session.stop()
        await asyncio.gather(turn, return_exceptions=True)
    [used] = session.record.cost.usage
    assert (used.input_tokens, used.output_tokens) == (openai.lease["input_tokens"], openai.lease["output_tokens"])
    assert used.output_tokens > 0


@pytest.mark.parametrize(("name", "server"), [("openai", OpenAI), ("anthropic", Anthropic)])
async def test_reasoning_is_passed_back_and_never_spoken(open_manager, name, server):
    @tool
    async def look_up():
        """Look it up."""
        return {"answer": 42}

    script = scripted([Call("look_up", {}, reasoning="secret plan"), Say("It is forty-two.", reasoning="more thought")])
    async with server(script, **FAST | ({"deepseek": True} if server is OpenAI else {})) as model:
        chosen = {"llm": "openai:deepseek-flash" if server is OpenAI else name, "reasoning_effort": "low"}
        manager = await open_manager(App(tools=[look_up]), **settings_for(**{name: model}), **chosen)
        result = await (await manager.create()).send_text("what is it?")
    assert result.reply == "It is forty-two."
    assert "secret plan" in str(model.requests[-1]["messages"])
    assert "secret plan" not in result.model_dump_json()
    [used] = result.session.cost.usage
    assert used.cache_hit_tokens + used.cache_miss_tokens == model.lease["input_tokens"]
    assert used.cache_hit_tokens == model.lease["cached_tokens"]


async def test_the_throttle_is_shared_and_a_caller_is_not_kept_waiting_for_it(open_manager, openai):
    for _ in range(2):
        manager = await open_manager(**settings_for(openai=openai), llm_requests_per_minute=0.1)
        assert (await (await manager.create()).send_text("I'd like a table")).session.awaiting == "date"
    assert len(openai.requests) == 1


async def test_an_unknown_model_is_unpriced_rather_than_free(open_manager, openai):
    session = await (await open_manager(**settings_for(openai=openai), llm="openai:home-brew")).create()
    cost = (await session.send_text("hello")).session.cost
    assert (cost.total, cost.unpriced) == (None, ["openai:home-brew"])


def test_backoff_doubles_with_jitter_up_to_its_limit():
    backoff = Backoff(attempts=3, first_s=2, longest_s=60)
    for failures, ceiling in [(1, 2), (2, 4), (3, 8), (6, 60), (5000, 60)]:
        delays = {backoff.delay_s(failures) for _ in range(20)}
        assert len(delays) > 1
        assert all(0.75 * ceiling <= delay <= ceiling for delay in delays)
    assert backoff.delay_s(1, retry_after="90") == 90


def test_retry_after_is_seconds_or_a_date():
    assert 500 < retry_after_s(format_datetime(wall_time() + timedelta(seconds=600), usegmt=True)) <= 600
    assert [retry_after_s(text) for text in ("7", "-1", "inf", "nan", "soon", "")] == [7, 0, 3600, 0, None, None]
