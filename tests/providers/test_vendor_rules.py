"""Requests that the vendors accept: their current models, their limits, and their ways of asking for reasoning."""

import json
import re
from typing import Annotated

import aiohttp
import httpx2
import pytest
from livekit.agents import APIStatusError, llm
from livekit.plugins import anthropic
from pydantic import Field

from hostline import App, SessionConfig, Settings, tool
from hostline.providers.choice import PROVIDERS, VENDORS, Choice, model_of
from hostline.providers.cost import PriceList, Usage
from hostline.providers.failover.supervisor import ONE_TRY
from hostline.providers.hosted import Hosted
from hostline.providers.trial import open_trials
from tests.loopback import Anthropic, Call, Deepgram, OpenAI, Say, scripted
from tests.loopback.openai_rules import CHAT, check_reasoning_effort
from tests.support import ROOT, converse
from tests.vendors import settings_for

FAST = {"first_token_s": 0, "tokens_per_s": 10_000}
SERVERS = {"openai": OpenAI, "anthropic": Anthropic}


@tool
async def look_up():
    """Look it up."""
    return {"answer": 42}


def many_tools(count, parameters):
    async def plain():
        """Do a thing."""

    async def detailed(size: Annotated[int, Field(ge=1)] = 1, colour: str = "", note: str = ""):
        """Do a thing."""
        return {"size": size}

    function, tools = detailed if parameters else plain, []
    for number in range(count):
        function.__name__ = f"tool_{number}"
        tools.append(tool(function))
    return tools


@pytest.fixture
def talk(open_manager):
    async def talk(server, model, *turns, tools=(look_up,), config=None, **settings):
        account = settings_for(**{model.partition(":")[0]: server})
        manager = await open_manager(App(tools=tools), **account, llm=model, patience_s=20, **settings)
        session = await manager.create(config)
        await session.start()
        return await converse(session, *turns)

    return talk


@pytest.mark.parametrize(
    ("model", "effort", "sent"),
    [
        ("openai", None, {"model": "gpt-6-luna", "reasoning_effort": "none"}),
        ("openai:gpt-6.1-terra", None, {"reasoning_effort": "none"}),
        ("openai:gpt-4.1", None, {}),
        ("openai:qwen3", None, {}),
        ("openai:qwen3", "none", {"reasoning_effort": "none"}),
        ("openai:gpt-5.5", "HIGH", {"reasoning_effort": "high"}),
        ("anthropic", None, {"model": "claude-haiku-5-5", "thinking": {"type": "disabled"}}),
        ("anthropic:claude-sonnet-5-5", "none", {"thinking": {"type": "between_tools"}}),
        ("anthropic:claude-opus-5-5", None, {"output_config": {"effort": "low"}}),
        ("anthropic:claude-sonnet-4-20250514", None, {}),
        ("anthropic", "minimal", {"thinking": {"type": "adaptive"}, "output_config": {"effort": "low"}}),
    ],
)
async def test_reasoning_is_off_unless_asked_for_in_each_models_terms(talk, model, effort, sent):
    async with SERVERS[model.partition(":")[0]](lambda _: Say("Hello."), **FAST) as server:
        result = await talk(server, model, "hi", config=SessionConfig(temperature=0.2), reasoning_effort=effort)
    assert result.reply == "Hello."
    [body] = server.requests
    assert {name: body[name] for name in body.keys() & {"reasoning_effort", "thinking", "output_config", *sent}} == sent


async def test_the_options_that_only_openais_own_host_gets_fit_its_schema():
    bodies = []

    def intercept(request):
        bodies.append(json.loads(request.content))
        return httpx2.Response(200, text="data: [DONE]\n\n")

    chat_ctx = llm.ChatContext()
    chat_ctx.add_message(role="system", content=["You are a host.", llm.CacheBreakpoint()])
    async with aiohttp.ClientSession() as http, httpx2.AsyncClient(transport=httpx2.MockTransport(intercept)) as wire:
        model = Hosted(Settings(openai_api_key="key"), http, wire).llm(
            Choice("llm", "openai"), temperature=1, max_tokens=9
        )
        await model.chat(chat_ctx=chat_ctx, tools=[look_up], conn_options=ONE_TRY).collect()
    [body] = bodies
    CHAT.check(body)
    check_reasoning_effort(body)
    assert "parallel_tool_calls" not in body  # One sentence may need several commands.
    assert "prompt_cache_breakpoint" in str(body["messages"])


@pytest.mark.parametrize(("count", "parameters", "limit"), [(21, False, "strict tools"), (6, True, "union types")])
async def test_anthropic_takes_more_tools_than_its_strict_mode_would(talk, count, parameters, limit):
    tools, chat_ctx = many_tools(count, parameters), llm.ChatContext()
    async with Anthropic(lambda _: Say("Hello."), **FAST) as server:
        stock = anthropic.LLM(api_key=server.api_key, base_url=server.url)
        with pytest.raises(APIStatusError, match=limit):
            await stock.chat(chat_ctx=chat_ctx, tools=tools, conn_options=ONE_TRY).collect()
        await stock._client.close()
        assert (await talk(server, "anthropic", "hi", tools=tools)).reply == "Hello."
    assert {tool.id for tool in tools} <= {offered["name"] for offered in server.requests[-1]["tools"]}


async def test_arguments_that_anthropic_no_longer_checks_are_still_checked(talk):
    script = scripted([Call("tool_0", {"size": "huge"}), Call("tool_0", {"size": 2}), Say("Done.")])
    async with Anthropic(script, **FAST) as server:
        result = await talk(server, "anthropic", "do it", tools=many_tools(1, parameters=True))
    assert [bool(call.error) for call in result.tool_calls] == [True, False]


@pytest.mark.parametrize("output", ['[{"dish": "Soup"}]', "[1, 2]", "[]", '[{"type": "image"}]', "[Cut off"])
async def test_a_result_that_is_a_json_array_reaches_anthropic_as_text(talk, output):
    @llm.function_tool
    async def list_dishes():
        """List the dishes."""
        return output

    script, seen = scripted([Call("list_dishes", {}), Say("Soup.")]), []
    async with Anthropic(lambda request: seen.append(request) or script(request), **FAST) as server:
        assert (await talk(server, "anthropic", "what is there?", tools=[list_dishes])).reply == "Soup."
    assert seen[-1].messages[-1].tool_results[0].text == output


async def test_anthropic_is_never_asked_to_continue_its_own_turn():
    chat_ctx = llm.ChatContext()
    chat_ctx.add_message(role="assistant", content="Welcome.")
    async with (
        Anthropic(lambda _: Say("Hello?"), **FAST) as server,
        aiohttp.ClientSession() as http,
        httpx2.AsyncClient() as wire,
    ):
        hosted = Hosted(Settings(**settings_for(anthropic=server)), http, wire)
        model = hosted.llm(Choice("llm", "anthropic"), temperature=None, max_tokens=None)
        assert (await model.chat(chat_ctx=chat_ctx, conn_options=ONE_TRY).collect()).text == "Hello?"


async def test_deepseek_does_not_think_and_keeps_to_the_length_limit(talk):
    async with OpenAI(lambda _: Say("One two three four five."), **FAST, deepseek=True) as server:
        result = await talk(server, "openai:deepseek-flash", "count", config=SessionConfig(max_tokens=2))
    assert result.reply == "One two"
    assert result.session.cost.usage[0].reasoning_tokens == 0


async def test_a_thinking_deepseek_gets_its_reasoning_back_on_every_turn(talk):
    answers = [Call("look_up", {}, reasoning="first"), Say("Forty-two.", reasoning="second"), Say("Yes.")]
    async with OpenAI(scripted(answers), **FAST, deepseek=True) as server:
        result = await talk(server, "openai:deepseek-flash", "what is it?", "sure?", reasoning_effort="high")
    assert (result.reply, result.session.metrics.error_count) == ("Yes.", 0)
    own_turns = [message for message in server.requests[-1]["messages"] if message["role"] == "assistant"]
    assert [message["reasoning_content"] for message in own_turns] == ["", "first", "second"]
    assert "second" not in result.session.model_dump_json(include={"transcript"})


async def test_a_long_menu_is_cut_to_deepgrams_limit_from_the_end():
    dishes = ["Juniper Table", "x" * 3000, *(f"Bánh xèo đặc biệt {number}" for number in range(200))]
    async with Deepgram(lambda *_: "") as server, open_trials(Settings(**settings_for(deepgram=server))) as trials:
        await trials.listen(Choice("stt", "deepgram"), dishes)
    terms = server.requests[0]["keyterm"]
    assert len(terms) > 20
    assert terms == [dishes[0], *dishes[2 : len(terms) + 1]]


def test_the_docs_give_every_default_at_the_price_that_calls_are_charged():
    page, prices = (ROOT / "docs/providers.md").read_text(), PriceList({})
    # Each with what it is multiplied by. A million tokens at once would be charged at the long-prompt rate.
    units = {
        "stt": [(Usage(audio_seconds=60), 1)],
        "llm": [(Usage(input_tokens=1000), 1000), (Usage(output_tokens=1000), 1000)],
        "tts": [(Usage(characters=10**6), 1)],
    }
    for choice in (Choice(stage, name) for stage, names in PROVIDERS.items() for name in names if name in VENDORS):
        model = model_of(choice)
        [row] = re.findall(rf"^\| \w+ \| `{choice.provider}` \| `{model}` \|([^|]*)", page, re.MULTILINE)
        charged = [cost * times for usage, times in units[choice.stage] if (cost := prices.cost(model, usage))]
        assert [float(price) for price in re.findall(r"\$([\d.]+)", row)] == pytest.approx(charged), model
