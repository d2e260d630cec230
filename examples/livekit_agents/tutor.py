"""`on_user_turn_completed`, and overrides of `llm_node`, `tts_node` and `transcription_node`."""

from collections.abc import AsyncIterable, AsyncIterator

from livekit import rtc
from livekit.agents import Agent, ChatContext, ChatMessage, FlushSentinel, ModelSettings, llm

NOTES = {"database": "The course's database is SQLite."}


class Tutor(Agent):
    def __init__(self) -> None:
        super().__init__(instructions="You tutor a programming course. Answer from the notes that you are given.")

    async def on_enter(self) -> None:
        await self.session.say("Ask me about the course.")

    async def on_user_turn_completed(self, turn_ctx: ChatContext, new_message: ChatMessage) -> None:
        for subject, note in NOTES.items():
            if subject in (new_message.text_content or "").lower():
                turn_ctx.add_message(role="system", content=note)

    async def llm_node(
        self, chat_ctx: ChatContext, tools: list[llm.Tool], model_settings: ModelSettings
    ) -> AsyncIterator[llm.ChatChunk | str | FlushSentinel]:
        yield "Good question. "
        async for chunk in Agent.default.llm_node(self, chat_ctx, tools, model_settings):
            yield chunk

    async def tts_node(self, text: AsyncIterable[str], model_settings: ModelSettings) -> AsyncIterator[rtc.AudioFrame]:
        async def pronounced() -> AsyncIterator[str]:
            yield "".join([chunk async for chunk in text]).replace("SQLite", "sequel light")

        async for frame in Agent.default.tts_node(self, pronounced(), model_settings):
            yield frame

    async def transcription_node(self, text: AsyncIterable[str], model_settings: ModelSettings) -> AsyncIterator[str]:
        async for chunk in text:
            yield chunk.replace("!", ".")
