"""Lists agents that know only LiveKit. AGENT names the one that answers:

AGENT=surveyor hostline --app examples/livekit_agents/app.py console
"""

import os

from helpdesk import Billing, Reception
from museum import Guide
from shopping import Basket, Shopper
from survey import Surveyor
from tutor import Tutor

from hostline import App

AGENTS = {
    "guide": lambda: Guide({"fossils": "Second floor, east wing."}),
    "shopper": Shopper,
    "reception": Reception,
    "billing": Billing,
    "surveyor": Surveyor,
    "tutor": Tutor,
}
first = AGENTS.pop(os.environ.get("AGENT", "guide"))
app = App(agents=[first, *AGENTS.values()], userdata=Basket)
