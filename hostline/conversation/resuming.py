"""Picks a conversation up where it was cut off."""

from livekit.agents import AgentSession, llm

from hostline.conversation.history import is_message, pending_question
from hostline.conversation.reply import Outcome
from hostline.conversation.stock_lines import ASIDES
from hostline.language.catalogue import wordings


def without_unfinished_calls(items: list[llm.ChatItem]) -> list[llm.ChatItem]:
    """A tool that was running when its process died has no result, and no model accepts that."""
    finished = {item.call_id for item in items if item.type == "function_call_output"}
    return [item for item in items if item.type != "function_call" or item.call_id in finished]


def go_on(session: AgentSession[object], greeting: str) -> None:
    """A line is in the history only once it has been played, so whatever is missing there is still owed."""
    items = session.history.items
    asked_at = max((at for at, item in enumerate(items) if is_message(item, "user")), default=-1)
    unplayed, last_line = [], None
    for item in items[asked_at + 1 :]:
        if (outcome := Outcome.of(item)) and outcome.said and outcome.said not in unplayed:
            unplayed.append(outcome.said)
        elif item.type == "message" and item.role == "assistant" and item.text_content not in wordings(*ASIDES):
            last_line = item.text_content
            unplayed = [line for line in unplayed if line != last_line]
    pending = pending_question(items)
    if unplayed:
        for line in unplayed:
            session.say(line)
    elif last_line is None and asked_at >= 0:
        session.generate_reply()
    elif pending:
        session.say(pending.question.text if pending.heard else pending.said)
    else:
        session.say(last_line or greeting)
