"""Tools that every agent has. They keep the open question open, which a model's own words would not."""

from typing import Any

from livekit.agents import RunContext

from hostline.conversation.call import call_of
from hostline.conversation.history import pending_question
from hostline.conversation.reply import Outcome, Question, Reply
from hostline.conversation.speaker import Speaker
from hostline.conversation.stock_lines import CHECK_IN
from hostline.conversation.tool import tool
from hostline.language import N_

ANYTHING_ELSE = Question(
    text=N_("Is there anything else I can help with?"),
    rephrased=N_("Do you need anything else, yes or no?"),
    on_yes="offer_help",
    on_no="end_call",
)


def open_question(context: RunContext[Any]) -> Question | None:
    """What the caller was last asked, for a tool to return to after a digression."""
    pending = pending_question(context.session.history.items)
    # What another tool of this same answer asked has not reached the history yet.
    return call_of(context.session).round.question or (pending.question if pending else None)


def unfinished_question(context: RunContext[Any]) -> Question | None:
    """The open question, if it is part of a task rather than a general offer of help."""
    question = open_question(context)
    return question if question and question.wants else None


def after_digression(context: RunContext[Any]) -> Question:
    return unfinished_question(context) or ANYTHING_ELSE


def _speaker(context: RunContext[Any]) -> Speaker:
    agent = context.session.current_agent
    return agent if isinstance(agent, Speaker) else Speaker()


@tool(courtesy=True)
async def ask_again(context: RunContext[Any]) -> Reply:
    """Use when you did not understand the caller, or they asked for something unrelated to your job."""
    question = open_question(context) or _speaker(context).open_question()
    return Reply(line=N_("Sorry, I didn't get that."), question=question, missed=True)


@tool(courtesy=True)
async def resume(context: RunContext[Any]) -> Reply:
    """Return to the open question. Call it along with a silent tool when the caller asked for nothing else."""
    line = None if any(call_of(context.session).round.lines) else N_("Noted.")
    return Reply(line=line, question=open_question(context) or _speaker(context).open_question())


@tool(
    courtesy=True,
    examples=[
        "say that again",
        "can you repeat that please",
        "what did you just say",
        "sorry, I didn't hear you",
        "I didn't catch that",
        "pardon",
        "what?",
        "sorry, what?",
        "what was that",
        "come again",
        "one more time please",
        "could you go over that again",
    ],
)
async def repeat_last(context: RunContext[Any]) -> Reply:
    """Say your last line again, word for word."""
    history = context.session.history.items
    if pending := pending_question(history):
        check_in = call_of(context.session).language.gettext(CHECK_IN)
        lead_in = "" if pending.misses else pending.said.removesuffix(pending.question.text).removeprefix(check_in)
        return Reply(line=lead_in.strip(), question=pending.question)
    for item in reversed(history):
        if (outcome := Outcome.of(item)) and outcome.said:
            return Reply(line=outcome.said)
        if item.type == "message" and item.role == "assistant":
            return Reply(line=item.text_content)
    return Reply(line=_speaker(context).greeting())


@tool(
    courtesy=True,
    examples=[
        "hello",
        "hi there",
        "hey, how are you",
        "good evening",
        "good morning",
        "are you still there",
        "can you hear me",
        "what can you do",
        "can you help me",
        "I have a question",
    ],
)
async def offer_help(context: RunContext[Any]) -> Reply:
    """Answer a hello, or say what you can do."""
    if question := unfinished_question(context):
        return Reply(line=N_("I'm here."), question=question)
    return Reply(line=_speaker(context).abilities(), question=_speaker(context).open_question())


@tool(
    courtesy=True,
    examples=[
        "are you a robot",
        "am I talking to a real person",
        "are you human or a computer",
        "is this an AI",
        "is this a recording",
        "who am I speaking to",
    ],
)
async def disclose_automation(context: RunContext[Any]) -> Reply:
    """Use when the caller asks who or what they are talking to."""
    question = open_question(context) or _speaker(context).open_question()
    return Reply(line=N_("I'm an automated assistant, not a person."), question=question)


@tool(courtesy=True, examples=["thank you", "thanks a lot", "I appreciate your help", "great, thanks"])
async def accept_thanks(context: RunContext[Any]) -> Reply:
    """Answer a caller who only says thanks."""
    return Reply(line=N_("You're welcome."), question=after_digression(context))


@tool(
    courtesy=True,
    examples=["hold on", "one moment please", "wait a second", "hang on, let me check", "let me think"],
)
async def wait_for_caller(context: RunContext[Any]) -> Reply:
    """Use when the caller asks for a moment."""
    call_of(context.session).caller_wants_time = True
    return Reply(line=N_("Of course, take your time."), aside=True)


@tool(
    courtesy=True,
    examples=[
        "goodbye",
        "bye",
        "bye bye",
        "thanks, bye",
        "see you later",
        "that's all, thank you",
        "that's everything I needed",
        "have a good night",
        "I have to go now",
        "talk to you later",
        "it was nice talking to you",
        "hang up",
        "I'll call back later",
    ],
)
async def end_call(context: RunContext[Any]) -> Reply:
    """Say goodbye and hang up. Use only when the caller has said that they are finished."""
    return Reply(line=_speaker(context).farewell(), hang_up=True)


COURTESIES = (
    ask_again,
    resume,
    repeat_last,
    offer_help,
    disclose_automation,
    accept_thanks,
    wait_for_caller,
    end_call,
)
