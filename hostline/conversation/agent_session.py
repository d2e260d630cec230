"""The LiveKit session of a call. Whichever agent takes the call gets the runtime's behaviour from here."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from livekit import agents as lk
from livekit.agents import Agent, AgentTask, llm, tts

from hostline.compat.agent_hooks import Change, ChangeAwareSession, lend_http
from hostline.conversation import stock_lines
from hostline.conversation.agent import BaseAgent
from hostline.conversation.agent_nodes import AgentNodes, overrides, report_failure
from hostline.conversation.call import CallSession, Round
from hostline.conversation.card_filter import redact_message
from hostline.conversation.guard import ToolClock, guarded
from hostline.conversation.history import RECENT_ITEMS, recent
from hostline.conversation.listing import unsupported
from hostline.conversation.speaker import Speaker
from hostline.support.errors import HostlineError


@dataclass
class _Entrance:
    """An `on_enter` that has not returned."""

    if_silent: Callable[[], object]
    speeches_before: int = 0
    task: asyncio.Task[Any] | None = None
    patience: asyncio.TimerHandle | None = None
    is_waited_for: bool = True


@dataclass
class _Paused:
    """What an agent had in hand when it began to await an `AgentTask`."""

    tool: ToolClock | None
    round: Round
    understand: Any


class AnyAgentSession(CallSession, ChangeAwareSession):
    def __init__(self, **options: Any) -> None:
        # LiveKit's filters would delay the text, drop its style, and make it differ from the transcript.
        super().__init__(tts_text_transforms=None, **options)
        self.on_change: Callable[[], None] = lambda: None
        self.will_resume = False
        """It is closing only to sleep or to move, so no agent is leaving."""
        self._nodes: dict[Agent, AgentNodes] = {}
        self._entrances: dict[Agent, _Entrance] = {}
        self._paused: list[_Paused] = []
        self._present: Agent | None = None
        self._opened = asyncio.Event()
        self._has_begun = False
        self._speeches = 0
        self._adapters = AsyncExitStack()
        self.on("speech_created", self._count_speech)

    @property
    def is_handing_off(self) -> bool:
        agent = self.current_agent
        return agent is not self._present or bool(self._paused and isinstance(agent, AgentTask) and agent.done())

    @property
    def is_entering(self) -> bool:
        entrance = self._entrances.get(self.current_agent)
        return entrance is not None and entrance.is_waited_for

    @property
    def task_depth(self) -> int:
        return len(self._paused)

    @property
    def paused_speeches(self) -> list[lk.voice.SpeechHandle]:
        """Those whose tool awaits an `AgentTask`. They are not done, but it is the caller's turn."""
        return [paused.tool.context.speech_handle for paused in self._paused if paused.tool]

    def resume_point(self) -> tuple[str, bool]:
        """The last agent that the app can make again, and whether it has yet to get through `on_enter`."""
        return self._last_listed.id, self._last_listed in self._entrances

    async def prepare(self, name: str, *, has_entered: bool) -> Agent:
        """Makes the agent to start with, which then waits for `open`."""
        agents = self.call.agents
        agent = self._first = self._last_listed = agents.get(name, next(iter(agents.values())))()
        self._first_has_entered = has_entered or not overrides(agent, "on_enter")
        await self._adopt(agent)
        if isinstance(agent, BaseAgent):
            await agent.equip(self)
        else:
            known = llm.ChatContext([*agent.chat_ctx.items, *recent(self.history).items])
            await agent.update_chat_ctx(known, exclude_invalid_function_calls=False)
        return agent

    def open(self, if_silent: Callable[[], object]) -> None:
        """Runs the first agent's `on_enter` if that is owed, and `if_silent` unless something was said there."""
        if entrance := self._entrances.get(self._first):
            entrance.if_silent = if_silent
        else:
            if_silent()
        self._opened.set()

    async def take_turn(
        self, message: llm.ChatMessage, modality: Literal["text", "audio"], instructions: str | None = None
    ) -> None:
        """Starts the reply to a turn, once the agent's `on_user_turn_completed` has had its say."""
        agent, call = self.current_agent, self.call
        lend_http(call.http)
        redact_message(message, self.history)
        context = agent.chat_ctx.copy()

        def record(_: object = None) -> None:
            if not self.history.get_by_id(message.id):
                self.add_to_history(message)

        self.on("speech_created", record)  # What the hook says comes after what it answers.
        try:
            async with asyncio.timeout(call.tool_deadline_s):
                await agent.on_user_turn_completed(context, new_message=message)
        except lk.StopResponse:
            record()
            return
        except Exception as error:
            report_failure(call, "on_user_turn_completed", error)
            record()
            call.announce(stock_lines.TRY_LATER)
            return
        finally:
            self.off("speech_created", record)
        if is_recorded := self.history.get_by_id(message.id):
            context.insert(message)
            (known := agent.chat_ctx.copy()).insert(message)
            await agent.update_chat_ctx(known, exclude_invalid_function_calls=False)
        self.generate_reply(
            user_input=lk.NOT_GIVEN if is_recorded else message,
            chat_ctx=context,
            instructions=instructions or lk.NOT_GIVEN,
            input_modality=modality,
        )

    def add_to_history(self, message: llm.ChatMessage) -> None:
        self.history.insert(message)
        self.emit("conversation_item_added", lk.ConversationItemAddedEvent(item=message))

    def prompt_for(self, turn: llm.ChatMessage) -> tuple[llm.ChatContext, list[llm.Tool]] | None:
        return None if self.is_handing_off else self._nodes[self.current_agent].prompt_for(turn)

    async def forget_old_turns(self) -> None:
        """Keeps a long call as quick as a short one. It forgets seldom, so that a provider's cached prompt lasts."""
        agent = self.current_agent
        if len(agent.chat_ctx.items) > RECENT_ITEMS * 5 // 4:
            await agent.update_chat_ctx(recent(agent.chat_ctx), exclude_invalid_function_calls=False)

    async def aclose(self) -> None:
        async with self._adapters:
            await super().aclose()

    @asynccontextmanager
    async def changing(self, agent: Agent, change: Change) -> AsyncIterator[None]:
        call, self._present = self.call, None
        lend_http(call.http)
        if change == "enter_task":
            self._paused.append(paused := _Paused(ToolClock.current(), call.round, call.understand))
            if paused.tool:
                await paused.tool.stop()
        try:
            if change != "return_from_task":
                await self._expect(agent)
            yield
        except Exception as error:
            report_failure(call, "start", error)
            self._entrances.pop(agent, None)
            self._arrive(agent)
            call.give_up()
            raise
        if change == "return_from_task":
            paused = self._paused.pop()
            call.round, call.understand = paused.round, paused.understand
            if paused.tool:
                await paused.tool.start()
            self._wait_for_entrance(agent)
            self._arrive(agent)

    async def _expect(self, agent: Agent) -> None:
        await self._adopt(agent)
        if self._has_begun or not self._first_has_entered:
            self._entrances[agent] = _Entrance(partial(self._take_up, agent))
        if agent.id in self.call.agents and not isinstance(agent, AgentTask) and not self.is_closing:
            self._last_listed = agent

    async def _adopt(self, agent: Agent) -> None:
        """LiveKit looks each of these methods up on the instance, so the agent's own class is left as it is."""
        if agent in self._nodes:
            return
        self._nodes[agent] = AgentNodes(agent, self)
        self._share_providers(agent)
        update_tools, one_at_a_time = agent.update_tools, asyncio.Lock()
        vars(agent).update(
            on_enter=partial(self._enter, agent, agent.on_enter),
            on_exit=partial(self._exit, agent, agent.on_exit),
            update_tools=lambda tools: update_tools([guarded(tool, self, one_at_a_time) for tool in tools]),
        )
        added = [] if isinstance(agent, AgentTask) else [*self.call.tools_for(agent.id)]
        added += agent.optional_tools(self.userdata) if isinstance(agent, BaseAgent) else []
        own, known = {tool.id for tool in agent.tools}, agent.chat_ctx.copy()
        await agent.update_tools([*agent.tools, *{tool.id: tool for tool in added if tool.id not in own}.values()])
        await agent.update_chat_ctx(known, exclude_invalid_function_calls=False)

    def _share_providers(self, agent: Agent) -> None:
        """An agent's own model and voice come first, and the call's are behind them."""
        agent.update_options(vad=None)
        agent.turn_detection = "manual"
        if problem := unsupported(agent):  # It was not listed, so start-up could not refuse it.
            report_failure(self.call, "set-up", HostlineError(problem))
            agent.update_options(stt=None, llm=self.llm, tts=self.tts)
            return
        if isinstance(agent.llm, llm.LLM) and isinstance(self.llm, llm.LLM) and agent.llm is not self.llm:
            agent.update_options(llm=(model := llm.FallbackAdapter([agent.llm, self.llm])))
            self._adapters.push_async_callback(model.aclose)
        if not self.tts:
            agent.update_options(tts=None)
        elif agent.tts and agent.tts is not self.tts:
            agent.update_options(tts=(voice := tts.FallbackAdapter([agent.tts, self.tts], max_retry_per_tts=0)))
            self._adapters.push_async_callback(voice.aclose)

    async def _enter(self, agent: Agent, on_enter: Callable[[], Awaitable[None]]) -> None:
        is_first, self._has_begun = not self._has_begun, True
        if (entrance := self._entrances.get(agent)) is None:
            return self._arrive(agent)
        entrance.task = asyncio.current_task()
        try:
            if is_first:
                self._arrive(agent)
                await self._opened.wait()
            entrance.speeches_before = self._speeches
            if not is_first:
                await self._take_over(agent)
            self._wait_for_entrance(agent)
            await on_enter()
        except Exception as error:
            if not self.is_closing:  # Closing cancels any task that it awaits.
                report_failure(self.call, "on_enter", error)
        finally:
            self._stop_waiting(agent, entrance)
            if not self.is_closing and self._entrances.get(agent) is entrance:
                del self._entrances[agent]

    async def _take_over(self, agent: Agent) -> None:
        try:
            self.call.understand = None
            if isinstance(agent, BaseAgent):
                await agent.equip(self)
            if line := self.call.opening_lines.pop(agent, None):
                self.say(line)
        finally:
            self._arrive(agent)

    def _take_up(self, agent: Agent) -> None:
        """For an agent that took the call over without a word."""
        if isinstance(agent, Speaker):
            self.say(self.call.language.translated(agent.open_question().text))
        else:
            self.generate_reply()

    def _wait_for_entrance(self, agent: Agent) -> None:
        if entrance := self._entrances.get(agent):
            if entrance.patience:
                entrance.patience.cancel()
            loop, entrance.is_waited_for = asyncio.get_running_loop(), True
            entrance.patience = loop.call_later(self.call.tool_deadline_s, self._stop_waiting, agent, entrance)

    def _stop_waiting(self, agent: Agent, entrance: _Entrance) -> None:
        if entrance.patience:
            entrance.patience.cancel()
        entrance.is_waited_for = False
        self.on_change()
        is_silent = self._speeches == entrance.speeches_before
        if is_silent and agent is self.current_agent and not (self.is_handing_off or self.is_closing):
            with suppress(RuntimeError):  # The call may be about to close.
                entrance.if_silent()

    async def _exit(self, agent: Agent, on_exit: Callable[[], Awaitable[None]]) -> None:
        if self.is_closing and (entrance := self._entrances.get(agent)) and entrance.task:
            entrance.task.cancel()  # LiveKit would wait for it, however long.
        try:
            if not self.will_resume:
                async with asyncio.timeout(self.call.tool_deadline_s):
                    await on_exit()
        except Exception as error:
            report_failure(self.call, "on_exit", error)

    def _arrive(self, agent: Agent) -> None:
        self._present = agent
        self.on_change()

    def _count_speech(self, _: lk.SpeechCreatedEvent) -> None:
        self._speeches += 1
