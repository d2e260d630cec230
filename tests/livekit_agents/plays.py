"""A call with each of the example agents, and a hosted model that goes along with them."""

import runpy
import sys
from unittest.mock import patch

from tests.loopback import Call, Say
from tests.support import ROOT

APP_FILE = ROOT / "examples" / "livekit_agents" / "app.py"
# The greeting, and then each turn with its answer.
PLAYS = {
    "guide": ("Welcome to the museum.", {"Where are the fossils?": "So: Second floor, east wing."}),
    "shopper": (
        "Hello, I'm an automated assistant. How can I help?",
        {"Add two apples.": "That makes 2 things.", "Add no pears.": "So: The quantity must be one or more."},
    ),
    "reception": (
        "Help desk, good morning.",
        {"I need a refund.": "Putting you through. Billing here.", "What do I owe?": "So: 'dollars': 42"},
    ),
    "surveyor": (
        "May I ask you a question?",
        {
            "Yes you may.": "What did you buy?",
            "I bought a kettle.": "How many stars, out of five?",
            "I give it four.": "So: The kettle got 4 stars.",
        },
    ),
    "tutor": ("Ask me about the course.", {"Which database is it?": "Good question. We use SQLite."}),
}
ANSWERS = {
    "Welcome the visitor.": Say("Welcome to the museum."),
    "Where are the fossils?": Call("find_gallery", {"subject": "fossils"}),
    "Add two apples.": Call("add_item", {"name": "apples", "quantity": 2}),
    "Add no pears.": Call("add_item", {"name": "pears", "quantity": 0}),
    "I need a refund.": Call("to_billing", {"topic": "a refund"}),
    "Introduce yourself.": Say("Billing here."),
    "What do I owe?": Call("balance", {}),
    "Yes you may.": Call("record_consent", {"agreed": True}),
    "No you may not.": Call("record_consent", {"agreed": False}),
    "I bought a kettle.": Call("rate", {"product": "kettle"}),
    "I give it four.": Call("record_score", {"stars": 4}),
    "The course's database is SQLite.": Say("We use SQLite!"),
}


def model_for(answers=ANSWERS):
    """Like a real model, it calls only tools that it has, and repeats what they return."""

    def respond(request):
        last = request.messages[-1]
        if last.tool_results:
            return Say(f"So: {last.tool_results[-1].text.strip('{}')}")
        answer = next((answer for cue, answer in answers.items() if cue in last.text), Say("Go on."))
        if answer == ANSWERS["I give it four."] and answer.name not in request.tools:
            # LiveKit shows a tool's result beside its call, which is before the turns of a task that it awaited.
            results = [result for message in request.messages for result in message.tool_results]
            return Say(f"So: {results[-1].text}")
        return Say("I cannot.") if isinstance(answer, Call) and answer.name not in request.tools else answer

    return respond


def example(agent):
    with patch.dict("os.environ", AGENT=agent), patch.object(sys, "path", [str(APP_FILE.parent), *sys.path]):
        return runpy.run_path(APP_FILE)["app"]


def lines_of(agent):
    """All that the agent says in its play."""
    greeting, turns = PLAYS[agent]
    return " ".join([greeting, *turns.values()])
