"""The tool that `App(documents=...)` gives every agent."""

import asyncio
from typing import Any

from livekit.agents import RunContext

from hostline.conversation.arguments import Verbatim
from hostline.conversation.call import call_of
from hostline.conversation.courtesies import after_digression
from hostline.conversation.reply import Reply
from hostline.conversation.tool import Tool, tool
from hostline.knowledge.folder import Knowledge
from hostline.support.errors import HostlineError

FEWEST_WORDS = 3


def document_tool(knowledge: Knowledge) -> Tool:
    def best_score(text: str) -> float:
        if len(text.split()) < FEWEST_WORDS:
            return 0  # "Jo Parker" is an answer, however like the page on parking it is.
        try:
            hit = knowledge.answer(text)
        except HostlineError:
            return 0  # The tool reports it, if the turn comes to that.
        return hit.score if hit else 0

    @tool(fallback=True, recognises=best_score)
    async def search_documents(context: RunContext[Any], question: Verbatim) -> Reply:
        """Answer a question about the business from its documents, and then return to the task in hand.

        Args:
            question: One question that makes sense alone.
        """
        going_on = after_digression(context)
        try:
            hit = await asyncio.to_thread(knowledge.answer, question)
        except HostlineError as error:
            call_of(context.session).report_error("knowledge", error)
            return Reply(line="I'm sorry, I can't look that up just now.", question=going_on)
        if hit is None:
            return Reply(line="I'm sorry, I don't know that.", question=going_on)
        return Reply({"source": hit.source}, f"{hit.body}." if hit.body[-1:].isalnum() else hit.body, going_on)

    return search_documents
