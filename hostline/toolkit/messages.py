"""The tools that `App(messages=True)` gives every agent: they take a message, read it back and store it."""

import asyncio
from collections.abc import Callable
from typing import Annotated, Any

from livekit.agents import RunContext

from hostline.conversation.arguments import Ask, Dictation, PersonName, PhoneNumber
from hostline.conversation.courtesies import ANYTHING_ELSE, open_question
from hostline.conversation.history import caller_agreed
from hostline.conversation.missing import USUAL_QUESTIONS
from hostline.conversation.reply import Outcome, Question, Reply
from hostline.conversation.tool import Tool, tool
from hostline.language import parse_name, parse_phone, say_phone

MAX_MESSAGE_CHARS = 500
MAX_NAME_CHARS = 100
EXAMPLES = (
    "can I leave a message",
    "I'd like to leave a message for someone",
    "could you take a message",
    "please have someone call me back",
    "I want to speak to a person",
    "could you ask the manager to give me a ring",
    "please tell them that I will be late",
    "can you let her know I called",
)
TOOL_NAMES = ("take_message", "send_message", "drop_message")


def message_tools(leave: Callable[..., bool], region: str, calling_number: str | None) -> list[Tool]:
    """`leave` takes a `name`, a `phone` and a `text`, blocks, and says whether the call may leave it."""

    @tool(examples=EXAMPLES)
    async def take_message(
        message: Annotated[Dictation, Ask("I can take a message. What would you like it to say?")],
        name: PersonName,
        phone: PhoneNumber | None = None,
    ) -> Reply:
        """Take or correct a message for the staff, or a request to be called back. It is read back first."""
        given = {"message": message, "name": parse_name(name) or name}
        number = parse_phone(phone, region) if phone else calling_number
        if len(message) > MAX_MESSAGE_CHARS or not message.strip():
            return _ask_again("message", "Could you give me the message in a sentence or two?", given, phone)
        if len(given["name"]) > MAX_NAME_CHARS or not name.strip():
            return _ask_again("name", "Sorry, what was your name?", given, phone)
        if not number and not phone:
            return _ask_again("phone", USUAL_QUESTIONS["phone"], given, None)
        if not number:
            return _ask_again("phone", "Could I have the whole number, with the area code?", given, None)
        draft = {"message": _plain(message), "name": _plain(given["name"]), "phone": number}
        sender = f"From {draft['name']}, on {say_phone(number, region)}"
        return Reply(
            question=Question(
                text=f"{sender}: {draft['message'].rstrip('.!?')}. Shall I pass that on?",
                awaiting="confirmation",
                arguments=draft,
                on_yes="send_message",
                on_no="drop_message",
                subject=f"message {draft}",
            )
        )

    @tool(courtesy=True)
    async def send_message(context: RunContext[Any]) -> Reply:
        """Pass on the message that was read back, once the caller has said yes."""
        question = open_question(context)
        if not (question and question.on_yes == "send_message" and question.subject):
            return Reply(line="There's no message waiting to be sent.", question=question or ANYTHING_ELSE)
        if not caller_agreed(context.session.history.items, question.subject):
            return Reply(question=question)
        draft = question.arguments
        is_left = await asyncio.to_thread(leave, name=draft["name"], phone=draft["phone"], text=draft["message"])
        line = "I've passed that on." if is_left else "I'm sorry, I can't take any more messages on this call."
        return Reply(line=line, question=_interrupted_question(context))

    @tool(courtesy=True, examples=["never mind the message", "don't send that message", "forget the message"])
    async def drop_message(context: RunContext[Any]) -> Reply:
        """Drop a message that has not been passed on yet."""
        question = open_question(context)
        if not (question and question.tool == "take_message" and question.wants):
            return Reply(line="There's no message waiting to be sent.", question=question or ANYTHING_ELSE)
        return Reply(line="Okay, I won't pass that on.", question=_interrupted_question(context))

    return [take_message, send_message, drop_message]


def _ask_again(argument: str, text: str, given: dict[str, str], phone: str | None) -> Reply:
    kept = {name: value for name, value in (given | {"phone": phone}).items() if value and name != argument}
    return Reply(question=Question(text=text, awaiting=argument, arguments=kept))


def _plain(text: str) -> str:
    """A model's arguments may hold characters that a database refuses."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def _interrupted_question(context: RunContext[Any]) -> Question:
    """What was open before the message was begun, so that a task in hand goes on with its draft."""
    for outcome in map(Outcome.of, reversed(context.session.history.items)):
        if outcome and outcome.said and not outcome.aside:
            if not (outcome.question and outcome.question.wants):
                break
            if outcome.question.tool not in TOOL_NAMES:
                return outcome.question
    return ANYTHING_ELSE
