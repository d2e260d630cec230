"""A handoff to an agent that takes arguments, and is passed the conversation."""

from livekit.agents import Agent, ChatContext, function_tool


class Reception(Agent):
    def __init__(self) -> None:
        super().__init__(instructions="You answer a help desk's phone, and pass the caller to the right person.")

    async def on_enter(self) -> None:
        self.session.say("Help desk, good morning.")

    @function_tool
    async def to_billing(self, topic: str) -> tuple[Agent, str]:
        """Pass the caller to billing."""
        return Billing(self.chat_ctx, topic), "Putting you through."


class Billing(Agent):
    def __init__(self, chat_ctx: ChatContext, topic: str = "a bill") -> None:
        super().__init__(instructions=f"You work in billing. The caller asks about {topic}.", chat_ctx=chat_ctx)

    async def on_enter(self) -> None:
        self.session.generate_reply(instructions="Introduce yourself.")

    @function_tool
    async def balance(self) -> dict[str, int]:
        """Look up what the caller owes."""
        return {"dollars": 42}
