"""What is not asked of the providers. The time that this saves is measured in bench/."""

import asyncio
import json

import pytest
from livekit.agents import llm

from hostline import App, SessionConfig, load_app
from hostline.offline.trained import Reading
from hostline.providers.speech_cache import SpeechCache
from hostline.providers.tool_schemas import described
from restaurant.understanding.listener import SURE
from tests.good_model import FRIDAY, UNCLEAR, YES, good_model, guest, steer, table
from tests.loopback import Call, Cartesia, Deepgram, Fault, OpenAI, Say, tone
from tests.spoken import Phone, now
from tests.support import EVERY_DETAIL, booked, converse
from tests.vendors import settings_for

pytestmark = [pytest.mark.long, pytest.mark.virtual_time]

BOOKING = ["I'd like to book a table", "Friday", "Seven thirty", "Four people", "Maria Lopez", "415 555 0132", "Yes"]
# How far the booking has got, what is said there, and a good model's calls.
LESS_PLAIN = [
    (1, "Not Friday", UNCLEAR),
    (1, "Friday or Saturday", UNCLEAR),
    (1, "Is Friday ok", table(date=FRIDAY)),
    (1, "Friday, on the patio", [table(date=FRIDAY), guest(notes=["patio"])]),
    (3, "Maybe four", table(party_size=4)),
    (3, "Four at most", table(party_size=4)),
    (4, "Takeout", Call("order_details", {})),
    (4, "Never Mind.", steer("never_mind")),
    (4, "Hold On.", steer("wait")),
    (6, "Yes, but at eight", table(time="20:00")),
    (6, "Mm-hmm", UNCLEAR),
    (6, "Yes and I'm allergic to peanuts", [YES, guest(allergies=["peanuts"])]),
]


def asked_to_say(voice):
    return [request["transcript"].strip() for request in voice.requests if request.get("transcript", "").strip()]


@pytest.fixture
async def model():
    async with OpenAI(good_model({text: calls for _, text, calls in LESS_PLAIN})) as model:
        yield model


@pytest.fixture
def hosted(open_manager, model):
    return lambda **settings: open_manager(**settings_for(openai=model), **settings)


@pytest.mark.parametrize(("shortcuts", "model_calls"), [(True, (0, 1)), (False, (len(BOOKING),))])
async def test_plain_turns_skip_the_model(hosted, model, shortcuts, model_calls):
    manager = await hosted(shortcuts=shortcuts)
    await converse(await manager.create(), *BOOKING)
    [row] = booked(manager)
    assert (row["date"], row["time"], row["party_size"], row["name"]) == (FRIDAY, "19:30", 4, "Maria Lopez")
    assert model.lease["requests"] in model_calls


@pytest.mark.parametrize(("turns", "answer"), [case[:2] for case in LESS_PLAIN])
async def test_a_shortcut_leaves_the_call_where_the_model_would(hosted, turns, answer):
    outcomes = []
    for shortcuts in (True, False):
        manager = await hosted(shortcuts=shortcuts)
        record = (await converse(await manager.create(), *BOOKING[:turns], answer)).session
        caller = record.state["caller"]
        outcomes.append((record.awaiting, record.state["reservation"], caller["name"], bool(caller["notes"])))
    assert outcomes[0] == outcomes[1]
    assert booked(manager) == []


async def test_a_turn_that_the_tagger_is_unsure_of_goes_to_the_model(hosted, model, monkeypatch):
    session = await (await hosted()).create()
    await session.send_text(BOOKING[0])
    before = model.lease["requests"]
    monkeypatch.setattr(Reading, "confidence", SURE - 0.01)
    assert (await session.send_text("Friday")).session.awaiting == "time"
    assert model.lease["requests"] == before + 1


@pytest.mark.parametrize("text", ["How was your day?", "The soup was cold last night", "I'd like a unicorn steak"])
async def test_what_a_hosted_model_does_better_goes_to_it(hosted, model, text):
    await (await (await hosted()).create()).send_text(text)
    assert model.lease["requests"] == 1


async def test_an_operators_prompt_has_its_say_on_each_request_but_not_on_a_plain_answer(hosted, model):
    session = await (await hosted()).create(SessionConfig(system_prompt="Take no bookings from robots."))
    requests = []
    for text in (BOOKING[0], "Friday", "How much is the lasagna?"):
        await session.send_text(text)
        requests.append(model.lease["requests"])
    assert requests == [1, 1, 2]


async def test_a_turn_that_comes_with_instructions_goes_to_the_model(hosted, model):
    session = await (await hosted()).create()
    await session.send_text(BOOKING[0])
    before = model.lease["requests"]
    await session.send_text("Friday", context_preamble="Fridays are for members only.")
    assert model.lease["requests"] == before + 1


async def test_fixed_lines_are_made_once_across_processes_and_no_details_are_kept(open_manager):
    made = []
    async with Cartesia(lambda text, rate: text.encode("utf-16-le") + tone(text[:10], rate)) as voice:
        for _ in range(2):
            manager = await open_manager(**settings_for(cartesia=voice))
            phone = await Phone().reach(manager, *BOOKING)
            await phone.answered()
            await phone.session.stop()
            made.append(asked_to_say(voice))
            voice.requests.clear()
        await Phone().reach(manager, voice_id="another")
        assert asked_to_say(voice)[0] == made[0][0] == "Thanks for calling Juniper Table."
    assert {"What day would you like?", "You're confirmed:"} <= set(made[0]) - set(made[1])
    kept = b"".join(path.read_bytes() for path in (manager.runtime.settings.data_dir / "speech").iterdir())
    assert "What day".encode("utf-16-le") in kept
    assert not any(detail.encode("utf-16-le") in kept for detail in ("Lopez", "four one five", "Friday the", "code is"))


async def test_a_line_that_broke_off_is_not_kept_as_it_was(open_manager):
    async with Cartesia() as voice:
        voice.fail(Fault.DROP)
        manager = await open_manager(**settings_for(cartesia=voice), tts="cartesia")
        await Phone().reach(manager)
    sizes = {path.stat().st_size for path in (manager.runtime.settings.data_dir / "speech").iterdir()}
    whole = [len(tone(sentence, 24_000)) for sentence in set(asked_to_say(voice))]
    assert len(sizes) == 3 and all(min(abs(size - each) for each in whole) < 1000 for size in sizes)


async def test_the_cache_keeps_within_its_limit_and_drops_what_was_used_longest_ago(tmp_path):
    cache = SpeechCache(tmp_path / "speech", 2500)
    for key in "abcd":
        cache.put(key, bytes(1000))
        await asyncio.sleep(0.1)
        await SpeechCache(tmp_path / "speech", 2500).get("a")
    assert sorted(path.name for path in (tmp_path / "speech").iterdir()) == ["a", "d"]


@pytest.mark.parametrize("think_ahead", [True, False])
async def test_the_model_starts_on_the_last_draft_and_is_asked_once(open_manager, think_ahead):
    asked_at = []

    async def respond(_request):
        asked_at.append(now())
        return Say("It has been lovely, thank you.")

    async with Deepgram(lambda *_: "How was your day?", quiet_s=0.15, words_per_s=3) as ear, OpenAI(respond) as model:
        phone = await Phone().reach(
            await open_manager(**settings_for(deepgram=ear, openai=model), think_ahead=think_ahead)
        )
        await phone.say("How was your day?")
        finished = now()
        await phone.answered()
        await phone.session.stop()
    assert phone.said("agent")[-1] == "It has been lovely, thank you."
    assert [at - finished < 0.25 for at in asked_at] == [think_ahead]


async def test_a_wrong_guess_is_never_acted_on_and_its_tokens_are_in_the_cost(open_manager):
    heard = iter([EVERY_DETAIL.partition(", my")[0] + ".", "Sorry I mean six people."])
    async with Deepgram(lambda *_: next(heard)) as ear, OpenAI(good_model()) as model:
        phone = await Phone().reach(await open_manager(**settings_for(deepgram=ear, openai=model), shortcuts=False))
        await phone.say("A table for four on Friday.", 0.42, "Sorry I mean six people.")
        await phone.answered()
        await phone.session.stop()
    [turn] = (turn for turn in phone.session.transcript if turn.role == "user")
    assert len(turn.tool_calls) == 1 and phone.session.record.state["reservation"]["party_size"] == 6
    assert model.lease["requests"] > 1
    assert f'"input_tokens": {model.lease["input_tokens"]}' in json.dumps(
        phone.session.record.cost.model_dump(mode="json")
    )


def test_a_remembered_schema_is_what_the_plugin_would_send():
    tools = list(load_app().tools_by_name.values())
    fresh, remembered = (llm.ToolContext(each).parse_function_tools("openai") for each in (tools, described(tools)))
    assert fresh == remembered and all(isinstance(tool, llm.RawFunctionTool) for tool in described(tools))


async def test_the_prompt_stops_growing_in_a_long_call(open_manager):
    async with OpenAI(lambda _: Say("Go on.")) as model:
        session = await (await open_manager(App(), **settings_for(openai=model))).create()
        await converse(session, *(f"This is turn {number}." for number in range(200)))
    sizes = [len(request["messages"]) for request in model.requests]
    assert max(sizes) < 260 and len(session.transcript) == 401
    assert model.requests[-1]["messages"][0] == model.requests[0]["messages"][0]
