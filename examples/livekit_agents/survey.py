"""An `AgentTask` that is awaited from `on_enter`, and another from a tool."""

from livekit.agents import Agent, AgentTask, function_tool


class AskConsent(AgentTask[bool]):
    def __init__(self) -> None:
        super().__init__(instructions="Find out whether the caller will take part in a survey.")

    async def on_enter(self) -> None:
        await self.session.say("May I ask you a question?")

    @function_tool
    async def record_consent(self, agreed: bool) -> None:
        """Record the caller's answer."""
        self.complete(agreed)


class AskScore(AgentTask[int]):
    def __init__(self) -> None:
        super().__init__(instructions="Get a score from one to five.")

    async def on_enter(self) -> None:
        self.session.say("How many stars, out of five?")

    @function_tool
    async def record_score(self, stars: int) -> None:
        """Record the caller's score."""
        self.complete(stars)


class Surveyor(Agent):
    def __init__(self) -> None:
        super().__init__(instructions="You ask what the caller bought, and have them rate it.")

    async def on_enter(self) -> None:
        if await AskConsent():
            self.session.say("What did you buy?")
        else:
            await self.session.say("No problem. Goodbye.")
            self.session.shutdown()

    @function_tool
    async def rate(self, product: str) -> str:
        """Have the caller rate something that they bought."""
        return f"The {product} got {await AskScore()} stars."
