"""What an app's agents and tools are made of."""

from hostline.conversation.agent import BaseAgent
from hostline.conversation.arguments import (
    Ask,
    Dictation,
    Digits,
    HeadCount,
    Options,
    PersonName,
    PhoneNumber,
    SpokenDate,
    SpokenTime,
    Verbatim,
)
from hostline.conversation.call import call_of
from hostline.conversation.courtesies import after_digression
from hostline.conversation.history import caller_agreed, pending_question
from hostline.conversation.reply import Question, Reply
from hostline.conversation.style import Emotion
from hostline.conversation.tool import tool, with_recogniser
from hostline.conversation.userdata import Userdata

__all__ = [
    "Ask",
    "BaseAgent",
    "Dictation",
    "Digits",
    "Emotion",
    "HeadCount",
    "Options",
    "PersonName",
    "PhoneNumber",
    "Question",
    "Reply",
    "SpokenDate",
    "SpokenTime",
    "Userdata",
    "Verbatim",
    "after_digression",
    "call_of",
    "caller_agreed",
    "pending_question",
    "tool",
    "with_recogniser",
]
