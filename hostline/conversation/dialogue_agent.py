"""An agent whose tools are a dialogue's commands."""

from collections.abc import AsyncIterable, Sequence
from typing import Any, ClassVar

from livekit.agents import AgentSession, FlushSentinel, ModelSettings, llm, utils

from hostline.conversation import stock_lines
from hostline.conversation.agent import BaseAgent, UserdataT
from hostline.conversation.call import call_of
from hostline.conversation.commands import calls_for
from hostline.conversation.history import STATE_MESSAGE_ID, is_message
from hostline.conversation.reply import Material, Outcome
from hostline.conversation.tool import Tool, hints_of
from hostline.dialogue import Command, Understood
from hostline.language.catalogue import wordings


class DialogueAgent(BaseAgent[UserdataT]):
    courtesies: ClassVar[Sequence[Tool]] = ()
    manners = BaseAgent.manners.with_name("dialogue_manners.md")
    tagger: ClassVar[Any] = None
    """The app's trained `Tagger`, which is fetched and loaded with the other local models."""

    def understand(self, userdata: UserdataT, text: str, earlier: str | None) -> Understood | None:
        """Blocks. `earlier` is the caller's previous turn, when this one may be the rest of it."""
        return None

    def state_of_play(self) -> str:
        """The dialogue's state, which a hosted model is shown before each of the caller's turns."""
        return ""

    def carry_on(self) -> Command | None:
        """Changes nothing, and so has the open question asked again after a model's own words."""
        return None

    async def equip(self, session: AgentSession[Any]) -> None:
        await super().equip(session)
        call_of(session).understand = lambda text, earlier: self.understand(session.userdata, text, earlier)

    async def llm_node(
        self, chat_ctx: llm.ChatContext, tools: list[llm.Tool], model_settings: ModelSettings
    ) -> AsyncIterable[llm.ChatChunk | str | FlushSentinel]:
        words, has_called = "", False
        async for chunk in super().llm_node(chat_ctx, tools, model_settings):
            if isinstance(chunk, llm.ChatChunk) and chunk.delta:
                words, has_called = words + (chunk.delta.content or ""), has_called or bool(chunk.delta.tool_calls)
            yield chunk
        # The model's own words would otherwise leave the caller with no question to answer.
        is_owed = self.userdata.dialogue.tasks or any(map(Material.of, chat_ctx.items[-4:]))  # type: ignore[attr-defined]
        is_final = words.rstrip().endswith(("?", *wordings(stock_lines.TRY_LATER, stock_lines.CANNOT_GO_ON)))
        if (
            is_owed
            and not (has_called or is_final or model_settings.tool_choice == "none")
            and (command := self.carry_on())
        ):
            [(name, arguments)] = calls_for([command], tools)
            calls = [
                llm.FunctionToolCall(
                    name=name, arguments=command.model_dump_json(include={*arguments}), call_id=utils.shortuuid("call_")
                )
            ]
            yield llm.ChatChunk(id=calls[0].call_id, delta=llm.ChoiceDelta(role="assistant", tool_calls=calls))

    def as_shown(self, chat_ctx: llm.ChatContext) -> llm.ChatContext:
        commands = {tool.id for tool in self.tools if hints_of(tool).command}
        shown = llm.ChatContext([_without_lines(item, commands) for item in chat_ctx.items])
        if state := self.state_of_play():
            # Just before the turn, so that all that is earlier stays in a provider's cache.
            turns = [at for at, item in enumerate(shown.items) if is_message(item, "user")]
            at = turns[-1] if turns else len(shown.items)
            while at - 1 in turns:
                at -= 1
            shown.items.insert(at, llm.ChatMessage(id=STATE_MESSAGE_ID, role="system", content=[state]))
        return shown


def _without_lines(item: llm.ChatItem, commands: set[str]) -> llm.ChatItem:
    """What a command's result said is in the message after it, and need not be paid for twice."""
    if item.type != "function_call_output" or item.name not in commands or not (outcome := Outcome.of(item)):
        return item
    return item.model_copy(
        update={"output": Outcome(data=outcome.data, said="").model_dump_json(exclude_defaults=True)}
    )
