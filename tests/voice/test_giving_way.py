import asyncio

import pytest

from hostline import App, BaseAgent, Interruptions, Reply, tool
from hostline.conversation import stock_lines
from tests.spoken import Phone, eventually, hum, now

pytestmark = [pytest.mark.long, pytest.mark.virtual_time]

SENTENCES = [
    "Welcome to the observatory on the top of the hill.",
    "We open at dusk on every clear night of the year.",
    "The big telescope is pointed at the moon this week.",
]
SPEECH = " ".join(SENTENCES)
QUESTION = "How much is a ticket?"
PRICE = "Tickets are ten dollars each, and they are sold at the gate until the last tour has left."


@tool(examples=["how much is a ticket"])
async def tell_price() -> Reply:
    return Reply(line=PRICE)


def guide(**rules):
    class Guide(BaseAgent):
        name = "guide"
        toolbox = (tell_price,)
        interruptions = Interruptions(**rules)

        def greeting(self):
            return SPEECH

    return Guide


async def talk_over(open_manager, agent, *parts, **config):
    phone = await Phone().dial(await open_manager(App(agents=[agent])), **config)
    await phone.say(0.8, *parts)
    await phone.answered()
    return phone


@pytest.mark.parametrize(("mode", "played"), [("after_sentence", SENTENCES[0]), ("disabled", SPEECH)])
@pytest.mark.parametrize("set_on", ["session", "agent"])
async def test_the_agent_finishes_what_the_mode_allows_and_then_answers(open_manager, mode, played, set_on):
    rules, config = ({"mode": mode}, {}) if set_on == "agent" else ({}, {"interruption_mode": mode})
    phone = await talk_over(open_manager, guide(**rules), QUESTION, **config)
    assert phone.said("agent") == [played, PRICE] and "ticket" in phone.said("user")[0]
    assert "hill" in phone.heard() and ("dusk" in phone.heard()) == (mode == "disabled")


async def test_a_caller_still_talking_at_the_end_of_the_sentence_is_not_talked_over(open_manager):
    phone = await Phone().dial(await open_manager(App(agents=[guide(mode="after_sentence")])))
    await phone.say(2.0, "I was wondering if you could please tell me how much a ticket is.")
    assert not phone.sound_times(now() - 1)
    await phone.answered()
    assert phone.said("agent") == [SENTENCES[0], PRICE]


@pytest.mark.parametrize("rules", [{"min_words": 8}, {"min_duration_s": 3}])
async def test_what_falls_short_of_an_interruption_is_answered_afterwards(open_manager, rules):
    phone = await talk_over(open_manager, guide(**rules), QUESTION)
    assert phone.said("agent") == [SPEECH, PRICE]


async def test_backchannels_can_be_taken_as_turns(open_manager):
    phone = await talk_over(open_manager, guide(ignore_backchannels=False), "Okay.")
    assert phone.session.transcript[0].interrupted and len(phone.said("user")) == 1


async def test_speech_resumes_where_it_stopped(open_manager):
    phone = await Phone().dial(await open_manager(App(agents=[guide()])))
    await phone.say(1.0, hum(seconds=0.6))
    assert not phone.sound_times(now() - 0.3)
    await phone.answered()
    heard = phone.heard().lower()
    assert heard.count("welcome") == 1 and all(word in heard for word in ("top of the hill", "clear night", "moon"))
    assert phone.said("agent") == [SPEECH]


async def test_after_three_interruptions_the_answer_comes_first_and_then_an_offer(open_manager):
    seen = []

    class Attentive(guide()):
        async def on_interrupted(self, interruption):
            seen.append(interruption)
            await super().on_interrupted(interruption)

    phone = await Phone().dial(await open_manager(App(agents=[Attentive])))
    for _ in range(3):
        await phone.say(2.5, QUESTION)
    await phone.answered()
    assert [each.in_a_row for each in seen] == [1, 2, 3]
    assert SPEECH.startswith(seen[0].played) and "ticket" in seen[0].words
    assert phone.said("agent")[-2:] == [PRICE, stock_lines.CHANGE_COURSE]


async def test_a_hook_that_fails_is_reported_and_costs_no_reply(open_manager):
    class Clumsy(guide()):
        async def on_interrupted(self, interruption):
            raise LookupError

    phone = await talk_over(open_manager, Clumsy, QUESTION)
    assert phone.said("agent")[-1] == PRICE and phone.session.metrics.error_count == 1


async def test_words_during_a_slow_tool_wait_for_its_line_and_its_handoff(open_manager):
    @tool(examples=["put me through to the guide"])
    async def put_through() -> Reply:
        await asyncio.sleep(5)
        return Reply(line="This is the guide.", handoff="guide")

    class Desk(BaseAgent):
        name = "desk"
        toolbox = (put_through,)

    phone = await Phone().reach(await open_manager(App(agents=[Desk, guide()])))
    await phone.say("Put me through to the guide.")
    await eventually(lambda: stock_lines.HOLDING in phone.said("agent"))
    await phone.say(1.5, QUESTION)
    await eventually(lambda: PRICE in phone.said("agent"))
    assert phone.said("agent")[-2:] == ["This is the guide.", PRICE] and phone.session.record.agent == "guide"


def test_rules_that_make_no_sense_are_refused():
    with pytest.raises(ValueError, match="after_sentence"):
        Interruptions(mode="never")
    with pytest.raises(ValueError, match="negative"):
        Interruptions(min_words=-1)
