"""LiveKit's OpenAI and Anthropic plugins against their loopback servers."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from livekit.agents import APIConnectionError, APIConnectOptions, APIStatusError, APITimeoutError, llm
from livekit.plugins import anthropic, openai

from tests.loopback import Anthropic, Call, Fault, OpenAI, Say, scripted

LINE = "We have a table at seven."
pytestmark = pytest.mark.parametrize("vendor", [OpenAI, Anthropic])


@llm.function_tool
async def book(name: str, guests: int | None = None):
    """Book a table."""


@asynccontextmanager
async def connected(vendor, respond, tokens_per_s=10_000):
    async with vendor(respond, first_token_s=0, tokens_per_s=tokens_per_s) as server:
        options = {"api_key": server.api_key, "base_url": server.url}
        model = openai.LLM(**options) if vendor is OpenAI else anthropic.LLM(caching="ephemeral", **options)
        try:
            yield server, model
        finally:
            await model._client.close()


def opening():
    context = llm.ChatContext()
    context.add_message(role="system", content="You are the host of a restaurant. " * 10)
    context.add_message(role="user", content="A table, please.")
    return context


def ask(model, context=None, patience=10):
    options = APIConnectOptions(max_retry=0, timeout=patience)
    return model.chat(chat_ctx=context or opening(), tools=[book], conn_options=options)


def record(context, calls):
    context.items += [
        llm.FunctionCall(call_id=c.call_id, name=c.name, arguments=c.arguments, group_id="turn") for c in calls
    ]
    context.items += [
        llm.FunctionCallOutput(call_id=c.call_id, name=c.name, output="Booked.", is_error=False) for c in calls
    ]


async def test_a_tool_round_trip_is_billed_as_reported(vendor):
    calls = [Call("book", {"name": "Ada"}, reasoning="Hmm."), Call("book", {"name": "Bo"})]
    script, seen = scripted([[Say("One moment."), *calls], Say(LINE)]), []
    async with connected(vendor, lambda request: seen.append(request) or script(request)) as (server, model):
        context = opening()
        first = await ask(model, context).collect()
        record(context, first.tool_calls)
        second = await ask(model, context).collect()

    assert (first.text, second.text) == ("One moment.", LINE)
    assert [json.loads(call.arguments) for call in first.tool_calls] == [{"name": "Ada"}, {"name": "Bo"}]
    assert [item.type for item in seen[1].chat_context().items] == [item.type for item in context.items]
    assert (list(seen[0].tools), seen[0].tool_choice) == (["book"], "auto")
    assert server.lease["input_tokens"] == first.usage.prompt_tokens + second.usage.prompt_tokens
    assert server.lease["cached_tokens"] == second.usage.prompt_cached_tokens > 0
    # Anthropic's plugin adds the opening token to a total that already includes it.
    overcount = 2 if vendor is Anthropic else 0
    reported = first.usage.completion_tokens + second.usage.completion_tokens
    assert server.lease["output_tokens"] == reported - overcount


async def test_bad_json_arrives_untouched(vendor):
    async with connected(vendor, scripted([Call("book", '{"name": ')])) as (_, model):
        assert (await ask(model).collect()).tool_calls[0].arguments == '{"name": '


@pytest.mark.parametrize(
    ("fault", "error", "status", "partial"),
    [
        (Fault.HANG, APITimeoutError, None, False),
        (Fault.STALL, APIConnectionError, None, True),
        (Fault.DROP, APIConnectionError, None, True),
        (Fault.MALFORMED, APIConnectionError, None, False),
        (Fault.UNAUTHORIZED, APIStatusError, 401, False),
        (Fault.RATE_LIMITED, APIStatusError, 429, False),
        (Fault.SERVER_ERROR, APIStatusError, 500, False),
    ],
)
async def test_a_fault_reaches_the_plugin_once(vendor, fault, error, status, partial):
    async with connected(vendor, lambda request: Say(LINE)) as (server, model):
        server.fail(fault, after=1)
        await ask(model).collect()
        heard = ""
        with pytest.raises(error) as caught:
            async with ask(model, patience=0.5 if fault in (Fault.HANG, Fault.STALL) else 10) as stream:
                async for chunk in stream:
                    heard += chunk.delta.content
        assert getattr(caught.value, "status_code", None) == status
        assert (server.api_key in str(caught.value)) == (status == 401)
        assert bool(heard) == partial and heard != LINE
        assert (await ask(model).collect()).text == LINE
        assert server.lease["requests"] == (2 if status else 3)


async def test_an_abandoned_answer_is_billed_as_far_as_it_got(vendor):
    async with connected(vendor, scripted([Say(LINE)]), tokens_per_s=0.01) as (server, model):
        async with ask(model) as stream:
            await anext(stream)
        assert server.lease["input_tokens"] > 0
        assert server.lease["output_tokens"] == 1


async def test_a_script_that_runs_out_fails_the_test(vendor):
    with pytest.raises(AssertionError, match="no answer left"):
        async with connected(vendor, scripted([])) as (_, model):
            await asyncio.gather(ask(model).collect(), return_exceptions=True)
