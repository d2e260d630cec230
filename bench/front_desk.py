"""The dialogue and the tagger with no session around them."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from agents.host import Host
from hostline.resources import CallInfo
from hostline.support.settings import Settings
from restaurant.dialogue.facts import Facts, Manner
from restaurant.understanding.listener import Listener
from tests.restaurant.racer import open_books

NOW = "2027-03-01T12:00:00-08:00"
MANNER = Manner("Hello.", "I can book a table.", "You can leave a message.", "Goodbye.")


@contextmanager
def empty_house(**settings):
    with tempfile.TemporaryDirectory() as folder:
        yield open_books(Settings(data_dir=Path(folder), now=NOW, **settings)).house(None)


def facts_of(house, kind=Facts):
    return kind(house, CallInfo("bench"), MANNER)


def understand(house, state, text):
    return Listener(Host.tagger, state, house.venue, house.menu, house.book.now().date()).understand(text)
