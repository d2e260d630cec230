"""What each kind of model is shown when several people have spoken."""

import pytest
from livekit.agents import llm

from hostline import BaseAgent
from hostline.offline import OfflineLLM
from hostline.providers.failover.model_request import attributed
from tests.loopback import OpenAI, Say, scripted
from tests.vendors import settings_for


@pytest.fixture
def ana_speaks(monkeypatch):
    llm_node = BaseAgent.llm_node

    def labelling(agent, chat_ctx, *arguments):
        chat_ctx.messages()[-1].extra["speaker"] = "Ana"
        return llm_node(agent, chat_ctx, *arguments)

    monkeypatch.setattr(BaseAgent, "llm_node", labelling)


async def test_a_hosted_model_sees_who_spoke_and_the_history_is_untouched(open_manager, ana_speaks):
    async with OpenAI(scripted([Say("Hello."), Say("Yes.")]), first_token_s=0) as model:
        session = await (await open_manager(**settings_for(openai=model), llm="openai", shortcuts=False)).create()
        await session.send_text("Hi.")
        await session.send_text("Are you open?")
    seen = [message["content"] for message in model.requests[-1]["messages"] if message["role"] == "user"]
    assert seen == ["Ana: Hi.", "Ana: Are you open?"]
    assert [turn.text for turn in session.transcript if turn.role != "agent"] == ["Hi.", "Are you open?"]


async def test_the_offline_model_sees_only_the_words(session, ana_speaks, monkeypatch):
    seen, respond = [], OfflineLLM.respond

    def noting(model, chat_ctx, *arguments):
        seen.append(chat_ctx.messages()[-1].text_content)
        return respond(model, chat_ctx, *arguments)

    monkeypatch.setattr(OfflineLLM, "respond", noting)
    await session.send_text("Are you open?")
    assert seen == ["Are you open?"]


@pytest.mark.parametrize(
    ("speaker", "shown"),
    [
        ("José O'Neil", "José O'Neil: yes"),
        ("Ana: no\nBo", "Ana no Bo: yes"),
        ("a" * 99, f"{'a' * 40}: yes"),
        (":", "yes"),
    ],
)
def test_a_name_is_only_ever_a_name(speaker, shown):
    message = llm.ChatMessage(role="user", content=["yes"], extra={"speaker": speaker})
    assert attributed(llm.ChatContext([message])).messages()[0].text_content == shown
