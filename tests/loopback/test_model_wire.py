"""The language model servers' messages, checked against the vendors' own SDK types."""

import json

import anthropic.types
import numpy as np
import openai
import pytest
from openai.types.chat import ChatCompletionChunk
from pydantic import TypeAdapter

from tests.loopback import Anthropic, Call, OpenAI, Say

USER = {"role": "user", "content": "Hello"}
FUNCTION = {"name": "book", "arguments": "{}"}
CALL = {"role": "assistant", "tool_calls": [{"id": "a", "type": "function", "function": FUNCTION}]}
RESULT = {"role": "tool", "tool_call_id": "a", "content": "Done"}
USE = {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "book", "input": {}}]}
USED = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "Done"}]}


def serve(vendor, **options):
    answer = [Say("One moment.", reasoning="They want a table."), Call("book", {"name": "Ada"})]
    return vendor(lambda request: answer, first_token_s=0, tokens_per_s=10_000, **options)


def headers(server):
    return {"Authorization": f"Bearer {server.api_key}", "x-api-key": server.api_key}


async def post(http, server, messages, **extra):
    path = "/chat/completions" if isinstance(server, OpenAI) else "/v1/messages"
    body = {"model": "m", "max_tokens": 99, "stream": True, "messages": messages} | extra
    async with http.post(server.url + path, json=body, headers=headers(server)) as response:
        text = await response.text()
    if response.status != 200:
        return response.status, json.loads(text)
    return 200, [json.loads(line[6:]) for line in text.splitlines() if line.startswith("data: {")]


async def test_openai_messages_fit_the_sdk(http):
    async with serve(OpenAI) as server:
        _, events = await post(http, server, [USER], stream_options={"include_usage": True})
        models = await (await http.get(f"{server.url}/models", headers=headers(server))).json()
    chunks = [ChatCompletionChunk.model_validate(event, strict=True) for event in events]
    assert chunks[-2].choices[0].finish_reason == "tool_calls"
    assert chunks[-1].usage.completion_tokens == server.lease["output_tokens"]
    openai.types.Model.model_validate(models["data"][0])


async def test_anthropic_messages_fit_the_sdk(http):
    async with serve(Anthropic) as server:
        _, events = await post(http, server, [USER])
        models = await (await http.get(f"{server.url}/v1/models", headers=headers(server))).json()
        async with (
            anthropic.AsyncClient(api_key=server.api_key, base_url=server.url) as client,
            client.messages.stream(model="m", max_tokens=99, messages=[USER]) as stream,
        ):
            message = await stream.get_final_message()
    events.remove({"type": "ping"})
    TypeAdapter(list[anthropic.types.RawMessageStreamEvent]).validate_python(events)
    anthropic.types.ModelInfo.model_validate(models["data"][0])
    assert [block.type for block in message.content] == ["thinking", "text", "tool_use"]
    assert message.content[2].input == {"name": "Ada"}
    assert server.lease["cached_tokens"] == server.lease["cache_write_tokens"] == 0


@pytest.mark.parametrize(("vendor", "call", "result"), [(OpenAI, CALL, RESULT), (Anthropic, USE, USED)])
async def test_calls_and_results_must_pair_up(http, vendor, call, result):
    async with serve(vendor) as server:
        assert (await post(http, server, [USER, call, result]))[0] == 200
        for messages in ([USER, result], [USER, call], [USER, call, USER, result]):
            status, body = await post(http, server, messages)
            assert status == 400
            if vendor is OpenAI:
                openai.types.ErrorObject.model_validate(body["error"])
            else:
                anthropic.types.ErrorResponse.model_validate(body)
        assert server.lease["requests"] == 1


@pytest.mark.parametrize(
    "change",
    [
        {"required": []},
        {"additionalProperties": True},
        {"properties": {"name": {"type": "array", "items": {"type": "object"}}}},
        {"properties": {"name": {"oneOf": [{"type": "string"}]}}},
    ],
)
async def test_strict_schemas_are_checked(http, change):
    schema = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
    schema["additionalProperties"] = False
    async with serve(OpenAI) as server:
        for parameters, strict, status in [(schema, True, 200), (schema | change, True, 400), (change, False, 200)]:
            tool = {"type": "function", "function": {"name": "book", "strict": strict, "parameters": parameters}}
            assert (await post(http, server, [USER], tools=[tool]))[0] == status


@pytest.mark.parametrize(
    ("vendor", "messages", "extra"),
    [
        (OpenAI, [USER], {"thinking": {"type": "disabled"}}),
        (OpenAI, [USER], {"reasoning_effort": "off"}),
        (OpenAI, [USER | {"content": [{"text": "untyped"}]}], {}),
        (OpenAI, [USER], {"model": "gpt-6-luna", "tools": [{"type": "function", "function": {"name": "book"}}]}),
        (Anthropic, [USER], {"max_completion_tokens": 5}),
        (Anthropic, [USER], {"model": "claude-haiku-5-5", "temperature": 0.2}),
        (Anthropic, [USER, USE, USED | {"content": [USED["content"][0] | {"content": [{"type": "soup"}]}]}], {}),
    ],
)
async def test_a_request_outside_the_sdks_type_or_the_models_rules_is_refused(http, vendor, messages, extra):
    async with serve(vendor) as server:
        assert (await post(http, server, messages, **extra))[0] == 400


async def test_deepseek_wants_every_turns_reasoning_back(http):
    async with serve(OpenAI, deepseek=True) as server:
        assert (await post(http, server, [USER, CALL, RESULT]))[0] == 400
        assert (await post(http, server, [USER, CALL, RESULT], thinking={"type": "disabled"}))[0] == 200
        assert (await post(http, server, [USER, CALL | {"reasoning_content": "Hmm."}, RESULT]))[0] == 200
        assert (await post(http, server, [USER, {"role": "assistant", "content": "Hi."}, USER]))[0] == 400
        again = [USER, CALL | {"reasoning_content": "Hmm."}, RESULT, USER]
        _, events = await post(http, server, again, stream_options={"include_usage": True})
    usage = events[-1]["usage"]
    assert usage["prompt_tokens"] - usage["prompt_cache_miss_tokens"] == usage["prompt_cache_hit_tokens"] > 0


async def test_embeddings_follow_shared_words_in_both_encodings():
    ask = {"model": "m", "input": ["the wine list", "Wine list?", "car parking"]}
    async with serve(OpenAI) as server, openai.AsyncClient(api_key=server.api_key, base_url=server.url) as client:
        packed = await client.embeddings.create(**ask)
        plain = await client.embeddings.create(**ask, encoding_format="float")
    openai.types.CreateEmbeddingResponse.model_validate(plain.to_dict())
    assert [body["encoding_format"] for body in server.requests] == ["base64", "float"]
    assert packed.data == plain.data
    wine, similar, other = np.array([item.embedding for item in plain.data])
    assert wine @ similar > wine @ other
