"""Other things that LiveKit's developers write, and what start-up refuses."""

import asyncio
import json
from dataclasses import dataclass, field

import pytest
from livekit.agents import Agent, AgentTask, RunContext, StopResponse, function_tool, inference
from livekit.agents.beta.workflows import TaskGroup
from livekit.plugins import cartesia, deepgram, openai

from hostline import App, BaseAgent, HostlineError, SessionConfig, tool
from hostline.conversation import stock_lines
from tests.livekit_agents.plays import model_for
from tests.loopback import Call, Cartesia, Fault, OpenAI, Say
from tests.spoken import Phone, eventually
from tests.support import converse
from tests.vendors import loopback_vendors

pytestmark = pytest.mark.virtual_time
GREETING = "Hello, I'm an automated assistant. How can I help?"


class Plain(Agent):
    def __init__(self, **options):
        super().__init__(instructions=f"You are {type(self).__name__}.", **options)


class Ask(AgentTask[str]):
    def __init__(self, question):
        super().__init__(instructions="Ask.")
        self.question = question

    async def on_enter(self):
        self.session.say(self.question)

    @function_tool
    async def answer(self) -> None:
        """Take the answer."""
        self.complete(self.question)


def said(session):
    return [turn.text for turn in session.transcript if turn.role == "agent"]


@pytest.mark.parametrize("decorator", [function_tool, tool])
@pytest.mark.parametrize(("line", "reply"), [("It is noon.", "It is noon."), (None, "")])
async def test_a_method_speaks_its_line_or_is_silent(begin, answers, model, decorator, line, reply):
    class Clock(Plain):
        hour = 12

        @decorator
        async def read(self, zone: str):
            """Read the clock."""
            return {"hour": self.hour, "zone": zone}, line

    answers["time"] = Call("read", {"zone": "UTC"})
    result = await (await begin(App(agents=[Clock]))).send_text("What time?")
    assert result.reply == reply and len(model.requests) == 1
    assert json.loads(result.tool_calls[0].result)["data"] == {"hour": 12, "zone": "UTC"}


@pytest.mark.parametrize("way", ["returned", "updated", "beside another tool"])
async def test_a_successor_with_nothing_to_say_answers_the_caller(begin, answers, way):
    class Second(Plain):
        pass

    class First(Plain):
        @function_tool
        async def transfer(self):
            """Transfer."""
            return self.session.update_agent(Second()) if way == "updated" else Second()

        @function_tool
        async def note(self):
            """Note."""

    answers["You are Second"] = Say("Second here.")
    answers["transfer"] = [Call("transfer", {}), *[Call("note", {})] * (way == "beside another tool")]
    result = await (await begin(App(agents=[First]))).send_text("Please transfer me.")
    assert (result.reply, result.session.agent) == ("Second here.", "second")


@dataclass
class Account:
    number: str = None
    agents: dict[str, Agent] = field(default_factory=dict)
    anything: object = None


class Holder(Plain):
    def __init__(self, number):
        super().__init__()
        self.number = number

    @function_tool
    async def whose(self):
        """Say whose account it is."""
        return None, f"Account {self.number}."


class Door(Plain):
    @function_tool
    async def sign_in(self, context: RunContext[Account]):
        """Sign in."""
        context.userdata.number, context.userdata.anything = "77", asyncio.Lock()
        context.userdata.agents["holder"] = holder = Holder("77")
        return holder, "Signed in."


def holder(userdata) -> Holder:
    return Holder(userdata.number)


@pytest.mark.parametrize(("agents", "reply"), [([Door, holder], "Account 77."), ([Door], "I cannot.")])
async def test_it_resumes_on_the_last_agent_that_the_app_can_make(begin, answers, agents, reply):
    answers |= {"sign": Call("sign_in", {}), "whose": Call("whose", {})}
    session = await begin(App(agents=agents, userdata=Account))
    assert (await converse(session, "sign me in", "whose?")).reply == "Account 77."
    await session.sleep()
    result = await session.send_text("whose?")
    assert (result.reply, result.session.state) == (reply, {"number": "77", "anything": None})


@dataclass
class Trail:
    prev_agent: Agent | None = None


async def test_the_agent_to_go_back_to_outlasts_a_resume(begin, answers):
    class Back(Plain):
        @function_tool
        async def go_back(self, context: RunContext[Trail]):
            """Go back."""
            return context.userdata.prev_agent, "Taking you back."

    class Front(Plain):
        @function_tool
        async def go_on(self, context: RunContext[Trail]):
            """Go on."""
            context.userdata.prev_agent = self
            return Back(), "Putting you through."

    answers |= {"onward": Call("go_on", {}), "return": Call("go_back", {})}
    session = await begin(App(agents=[Front, Back], userdata=Trail))
    assert (await session.send_text("onward")).session.agent == "back"
    await session.sleep()
    assert (await session.send_text("return")).session.agent == "front"


@pytest.mark.parametrize("base", [Plain, BaseAgent])
@pytest.mark.parametrize("habit", ["returns", "raises", "never returns", "speaks"])
async def test_no_on_enter_leaves_the_caller_in_silence(begin, answers, base, habit):
    class Odd(base):
        name = "odd"

        async def on_enter(self):
            if habit == "raises":
                raise ValueError("A slip.")
            if habit == "never returns":
                await asyncio.Event().wait()
            if habit == "speaks":
                await self.session.say("Hi.")

    session = await begin(App(agents=[Odd]))
    await session.send_text("Hello")
    await session.stop()
    assert said(session) == ["Hi." if habit == "speaks" else GREETING, "Go on."]
    assert session.metrics.error_count == (habit == "raises")


async def test_the_turn_hook_may_answer_stop_or_fail_and_never_sees_a_card(begin, model):
    seen = []

    class Strict(Plain):
        async def on_user_turn_completed(self, turn_ctx, new_message):
            seen.append(text := new_message.text_content)
            if text == "fail":
                raise ValueError("A slip.")
            if text in ("stop", "wait"):
                await self.session.say("Hm.")
            if text == "stop":
                raise StopResponse

    session = await begin(App(agents=[Strict]), SessionConfig(memory_window=1, system_prompt="Be kind."))
    turns = ["stop", "fail", "wait", "My card is 4111 1111 1111 1111"]
    replies = [(await session.send_text(turn)).reply for turn in turns]
    assert replies == ["Hm.", stock_lines.TRY_LATER, "Hm. Go on.", "Go on."]
    assert "4111 1111" not in json.dumps([seen, model.requests, session.record.model_dump(mode="json")])
    shown = [message["content"] for message in model.requests[-1]["messages"]]
    assert shown.count("wait") == 1 and "Be kind." in str(shown) and GREETING not in shown


async def test_a_tool_that_is_added_later_has_the_deadline_too(begin, answers):
    @function_tool
    async def dawdle():
        """Dawdle."""
        await asyncio.sleep(600)

    class Late(Plain):
        async def on_enter(self):
            await self.update_tools([*self.tools, dawdle])

    answers["go"] = Call("dawdle", {})
    result = await (await begin(App(agents=[Late]))).send_text("go")
    assert "did not answer in time" in result.tool_calls[0].error


async def test_tasks_that_are_called_together_or_grouped_take_their_turns(begin, answers):
    class Form(Plain):
        @function_tool
        async def single(self):
            """Ask one thing."""
            await Ask("One?")

        @function_tool
        async def grouped(self):
            """Ask two things."""
            group = TaskGroup(summarize_chat_ctx=False)
            group.add(lambda: Ask("Two?"), id="two", description="Two.")
            group.add(lambda: Ask("Three?"), id="three", description="Three.")
            return None, " ".join((await group).task_results.values()).replace("?", ".")

    answers |= {"begin": [Call("single", {}), Call("grouped", {})], "this": Call("answer", {})}
    session = await begin(App(agents=[Form]))
    replies = [(await session.send_text(turn)).reply for turn in ("begin", "this", "this", "this")]
    assert replies == ["One?", "Two?", "Three?", "Two. Three."]


@pytest.mark.long
async def test_its_own_model_and_voice_come_first_and_the_calls_are_behind_them(open_manager):
    async with (
        loopback_vendors(model_for()) as vendors,
        OpenAI(lambda _: Say("My own words.")) as model,
        Cartesia() as voice,
    ):

        def own():
            return Plain(
                llm=openai.LLM(api_key=model.api_key, base_url=model.url),
                tts=cartesia.TTS(api_key=voice.api_key, base_url=voice.url),
            )

        phone = await Phone().reach(await open_manager(App(agents=[own]), **vendors.settings), "Hello")
        await phone.answered()
        assert "My own words." in json.dumps(voice.requests) and not vendors.llm.requests
        for server in (model, voice):
            server.fail(Fault.SERVER_ERROR, times=None)
        assert (await phone.session.send_text("Hello")).reply == "Go on."
        await phone.session.stop()
    assert "Go on." in json.dumps(vendors.tts.requests)


@pytest.mark.long
async def test_a_greeting_that_is_awaited_can_be_talked_over(open_manager):
    class Talker(Plain):
        async def on_enter(self):
            await self.session.say("Welcome to the shop. We have a great many things to tell you about today. " * 3)

        def tts_node(self, text, model_settings):
            return super().tts_node(text, model_settings)

    async with OpenAI(model_for()) as model:
        manager = await open_manager(App(agents=[Talker]), openai_api_key=model.api_key, openai_base_url=model.url)
        phone = await Phone().dial(manager, silence_s=0)
        await eventually(phone.sound_times)
        await phone.say(2.0, "Sorry, I have a question about my order.")
        await phone.answered()
    greeting, _, answer = phone.session.transcript
    assert greeting.interrupted and greeting.text.startswith("Welcome to the shop.") and len(greeting.text) < 80
    assert answer.text == "Go on."


class Hearer(Plain):
    def stt_node(self, audio, model_settings):
        return super().stt_node(audio, model_settings)


@dataclass
class Demanding:
    name: str


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"agents": [Holder]}, "lambda: Holder"),
        ({"agents": [lambda userdata: Plain()]}, "names the class"),
        ({"agents": [lambda: None]}, "returns no Agent"),
        ({"agents": [lambda: 1 / 0]}, "outside any call"),
        ({"agents": [Plain, lambda: Plain()]}, "Two agents"),
        ({"agents": [Ask]}, "which an agent awaits"),
        ({"agents": [Hearer]}, "on_user_turn_completed"),
        ({"agents": [lambda: Plain(stt=deepgram.STT(api_key="k"))]}, "HOSTLINE_STT"),
        ({"agents": [lambda: Plain(llm=openai.realtime.RealtimeModel(api_key="k"))]}, "realtime"),
        ({"agents": [lambda: Plain(tts=inference.TTS("a/b", api_key="k", api_secret="s"))]}, "LiveKit Cloud"),
        ({"userdata": Demanding}, "Give it a default"),
    ],
)
async def test_start_up_refuses_what_cannot_run(open_manager, options, remedy):
    with pytest.raises(HostlineError, match=remedy):
        await open_manager(App(**options))
