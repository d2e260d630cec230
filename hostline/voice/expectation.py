"""What kind of answer the agent has just asked for."""

from typing import Any

from livekit.agents import AgentSession, llm

from hostline.conversation import pending_question
from hostline.offline.cards import card_for

YES_OR_NO = "yes or no"
ANYTHING_ELSE = "anything else"
"""A yes or no whose yes only leads into a request."""
INTERJECTION = "overlap"


def expected_answer(session: AgentSession[Any]) -> str:
    """The kind of the awaited argument, `YES_OR_NO`, or nothing."""
    pending = pending_question(session.history.items)
    if pending is None:
        return ""
    question = pending.question
    if question.expects is not None:
        return question.expects
    for tool in session.current_agent.tools:
        asker = card_for(tool) if isinstance(tool, llm.FunctionTool) and tool.id == question.tool else None
        if asker and (slot := asker.slot(question.wants)):
            return slot.kind
    return YES_OR_NO if question.on_yes else ""
