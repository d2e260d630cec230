"""Reads the state of a conversation from its chat history alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from livekit.agents import AgentSession, llm

from hostline.conversation.reply import Outcome, Question
from hostline.conversation.stock_lines import ASIDES, CHECK_IN
from hostline.language import agreement
from hostline.language.basic_words import plain_answer_in_any
from hostline.language.catalogue import wordings

RECENT_ITEMS = 200
STATE_MESSAGE_ID = "hostline.state"
# Keys in the `extra` of a caller's message.
SPEAKER = "speaker"
EARLY = "early"
"""It was begun before the agent's question had been put."""
LATE = "late"
"""It may be the rest of the caller's previous turn."""
DOUBTFUL = "doubtful"
"""The transcriber was far from sure of it."""
OWN_VOICE = "own_voice"
"""In the `extra` of a message that a realtime model spoke. Its text is only that model's account of its audio."""


@dataclass
class Pending:
    question: Question
    said: str
    misses: int
    heard: bool = False
    answers: list[str] = field(default_factory=list)
    """What the caller has said since hearing it."""


def pending_question(items: Sequence[llm.ChatItem]) -> Pending | None:
    pending: Pending | None = None
    tool_lines = list(wordings(*ASIDES))
    for item in _since_last_line(items):
        if (outcome := Outcome.of(item)) and outcome.said:
            tool_lines.append(outcome.said)
            if not outcome.aside:
                pending = Pending(outcome.question, outcome.said, outcome.misses) if outcome.question else None
        elif pending and item.type == "message" and (text := item.text_content):
            if item.role == "user":
                pending.heard &= not item.extra.get(EARLY)
                pending.answers += [text] if pending.heard else []
            elif item.extra.get(OWN_VOICE):
                pending = None
            elif item.role == "assistant" and (asked_again := _asked_again(pending, text)):
                pending.said, pending.answers = asked_again, []
                pending.heard = _was_heard(pending, item)
            elif item.role == "assistant" and _begins(pending.said, text):
                pending.heard = _was_heard(pending, item)
            elif item.role == "assistant" and not any(_begins(line, text) for line in tool_lines):
                pending = None
    return pending


def caller_agreed(items: Sequence[llm.ChatItem], subject: str) -> bool:
    """Whether the caller heard `subject` read back and then said yes. A model's word for it is not enough."""
    pending = pending_question(items)
    if pending is None or pending.question.subject != subject or not (pending.heard and pending.answers):
        return False
    verdicts = [agreement(answer) or plain_answer_in_any(answer) for answer in pending.answers]
    return verdicts[-1] == "yes" and "no" not in verdicts


def last_exchanges(items: Sequence[llm.ChatItem], count: int) -> list[llm.ChatItem]:
    """Instructions, the current exchange and the `count` before it. A tool call keeps its result."""
    starts = [index for index, item in enumerate(items) if is_message(item, "user")]
    first = starts[-count - 1] if len(starts) > count else 0
    return [item for index, item in enumerate(items) if index >= first or is_message(item, "system")]


def recent(history: llm.ChatContext) -> llm.ChatContext:
    """As much as an agent is handed when it takes over, and as much as is saved."""
    copy = history.copy(exclude_handoff=True, exclude_config_update=True)
    return copy.truncate(max_items=RECENT_ITEMS)


def is_message(item: llm.ChatItem, role: str) -> bool:
    return item.type == "message" and item.role == role


def _since_last_line(items: Sequence[llm.ChatItem]) -> Sequence[llm.ChatItem]:
    """From the start of the exchange in which a tool last spoke, since nothing earlier is still open."""
    spoke = False
    for index in reversed(range(len(items))):
        if spoke and is_message(items[index], "user"):
            return items[index:]
        outcome = Outcome.of(items[index])
        spoke = spoke or bool(outcome and outcome.said and not outcome.aside)
    return items


def _was_heard(pending: Pending, message: llm.ChatMessage) -> bool:
    """A model that says only how a read-back begins was not interrupted, but has not read it back."""
    played = message.text_content or ""
    return (not message.interrupted and _begins(played, pending.said)) or _only_the_prompt_was_cut(pending, played)


def _asked_again(pending: Pending, played: str) -> str | None:
    lines = (f"{check_in} {pending.question.text}" for check_in in wordings(CHECK_IN))
    return next((line for line in lines if _begins(line, played)), None)


def _only_the_prompt_was_cut(pending: Pending, played: str) -> bool:
    """A caller who answers during a closing "Shall I go ahead?" has heard all that matters."""
    statement, stop, _ = pending.question.text.rpartition(". ")
    lead_in = pending.said.removesuffix(pending.question.text)
    return bool(stop) and _begins(played, lead_in + statement)


def _begins(whole: str, start: str) -> bool:
    return re.sub(r"\W", "", whole).startswith(re.sub(r"\W", "", start))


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
