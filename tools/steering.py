"""Tools for how a caller answers, and steers the call."""

from hostline.conversation.commands import command_tool
from hostline.dialogue import Answer
from restaurant.dialogue import commands
from tools.turn import take_turn

reply = command_tool(
    "reply",
    Answer,
    take_turn,
    "They answer the open question with yes or no, in any words, or pick one of its choices. A yes to a read-back "
    "commits it, so never use it for a hedge or a correction.",
    answer="",
    choice="From 1",
)
redo = command_tool(
    "redo", commands.Redo, take_turn, "They say that a detail is wrong, without its new value.", detail=""
)
steer = command_tool(
    "steer",
    commands.Steer,
    take_turn,
    "Only when no other tool fits. never_mind drops the task. automated: they ask if you are a person. card: they "
    "offer card details.",
    move="",
)
set_language = command_tool(
    "set_language",
    commands.SetLanguage,
    take_turn,
    "Also call it when they speak or ask for another language.",
    language="ISO 639-1",
)

STEERING_TOOLS = (reply, redo, steer, set_language)
