"""Turns whatever a tool returned into speech, a handoff, and a result in the chat history."""

from dataclasses import is_dataclass, replace
from typing import Any

from livekit.agents import Agent, RunContext, llm
from pydantic import BaseModel
from pydantic_core import to_json, to_jsonable_python

from hostline.conversation.call import call_of
from hostline.conversation.history import pending_question
from hostline.conversation.markup import without_markup
from hostline.conversation.reply import Material, Outcome, Reply
from hostline.conversation.speaker import Speaker
from hostline.conversation.style import Spoken, Style
from hostline.language import Language

REPHRASE_AFTER_MISSES = 2
WAY_OUT_AFTER_MISSES = 3


def deliver_plain(context: RunContext[Any], returned: object) -> object:
    """For what a `function_tool` returned. Whatever holds no line keeps the meaning that LiveKit gives it."""
    match returned:
        case tuple((Agent() as agent, str() | None as line)):
            # At once, since the round's last tool may be one that delivers nothing.
            call_of(context.session).opening_lines[agent] = said = Spoken(without_markup(line or ""))
            outcome = Outcome(said=said).model_dump_json(exclude_defaults=True)
            return agent, llm.ToolResult(outcome, reply_required=False)
        case None if (earlier := call_of(context.session).round).question or earlier.handoff:
            return deliver(context, None)
        case llm.ToolResult():
            return returned
        case tuple((_, str() | None)) | BaseModel():
            return deliver(context, returned)
    return deliver(context, returned) if is_dataclass(returned) else returned


def deliver(context: RunContext[Any], returned: object) -> object:
    if isinstance(returned, Material) and returned.said:
        context.session.say(without_markup(returned.said))
    reply = _as_reply(returned)
    if reply is None:
        return returned if isinstance(returned, str) else to_json(returned).decode()

    call = call_of(context.session)
    reply = _as_said(reply, call.language)
    is_last = call.round.last_call_id in (None, context.function_call.call_id)
    # The round's last tool asks and hands off for all of them, and the latest question and agent named win.
    if reply.question:
        asker = reply.question.tool or context.function_call.name
        call.round.question = reply.question.model_copy(update={"tool": asker})
    call.round.handoff = reply.handoff or call.round.handoff
    outcome = _outcome(context, replace(reply, question=call.round.question if is_last else None))
    successor = _successor(context, call.round.handoff) if is_last else None
    line = "" if outcome.said in call.round.lines else outcome.said
    if is_last and reply.line in call.round.lines and outcome.question:
        line = outcome.said = outcome.question.text
    call.round.lines.add(outcome.said)

    line = Spoken(line, Style(reply.emotion))
    if successor:
        # If the old agent spoke the line, a caller's interruption of it would be lost in the handoff.
        call.opening_lines[successor] = line
    elif line:
        context.session.say(line)  # Not awaited: the history must hold the result before the line.
    if reply.hang_up:
        call.hang_up()
    result = llm.ToolResult(outcome.model_dump_json(exclude_defaults=True), reply_required=False)
    return (successor, result) if successor else result


def _as_reply(returned: object) -> Reply | None:
    """None for data alone, which the model puts into words."""
    match returned:
        case Reply():
            return returned
        case None:
            return Reply()
        case Agent():
            return Reply(handoff=returned)
        case tuple((Agent() as agent, str() | None as line)):
            return Reply(line=line, handoff=agent)
        case tuple((data, str() | None as line)):
            return Reply(data, line)
    return None


def _as_said(reply: Reply, language: Language) -> Reply:
    """The history must hold the words that are played, or a read-back would not count as heard."""

    def said(text: str) -> str:
        return without_markup(language.translated(text))

    question = reply.question
    if question:
        rephrased = question.rephrased and said(question.rephrased)
        question = question.model_copy(update={"text": said(question.text), "rephrased": rephrased})
    return replace(reply, line=reply.line and said(reply.line), question=question)


def _outcome(context: RunContext[Any], reply: Reply) -> Outcome:
    line, question, misses = reply.line, reply.question, 0
    if reply.missed:
        pending = pending_question(context.session.history.items)
        misses = 1 + (pending.misses if pending else 0)
    if misses >= WAY_OUT_AFTER_MISSES and isinstance(agent := context.session.current_agent, Speaker):
        line = without_markup(call_of(context.session).language.translated(agent.way_out()))
    asked = None
    if question:
        asked = (question.rephrased if misses >= REPHRASE_AFTER_MISSES else None) or question.text
    return Outcome(
        data=to_jsonable_python(reply.data),
        said=" ".join(part for part in (line, asked) if part),
        question=question,
        misses=misses,
        aside=reply.aside and question is None,
    )


def _successor(context: RunContext[Any], handoff: str | Agent | None) -> Agent | None:
    if handoff is None or handoff == context.session.current_agent.id:
        return None
    return call_of(context.session).agents[handoff]() if isinstance(handoff, str) else handoff
