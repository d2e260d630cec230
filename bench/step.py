"""Times the dialogue's step and the tagger on typical turns, and finding a dish on a large menu.

uv run python -m bench.step [--rounds 100]

Times are the processor's, for the whole process, so that they are what one core would take.
"""

import argparse
import random
import statistics
import time
from functools import partial
from itertools import product

import psutil

from agents.host import Host
from bench.front_desk import empty_house, facts_of, understand
from hostline.dialogue import Answer, Written, step
from restaurant.dialogue import commands as c
from restaurant.dialogue.facts import Facts
from restaurant.dialogue.rules import DeskRules
from restaurant.dialogue.state import DeskState
from restaurant.dialogue.writing import Writer
from restaurant.orders.lexicon import index_of
from restaurant.orders.naming import dishes_named
from restaurant.venue.menu import Item, Menu, Variation

FRIDAY, YES = "2027-03-05", Answer(answer="yes")
BOOKING = {
    "I'd like to book a table for four on Friday": [c.BookTable(date=FRIDAY, party_size=4, booking="new")],
    "Anything around seven?": [c.BookTable(time="19:00", offer="around")],
    "Seven thirty": [c.BookTable(time="19:30")],
    "What time do you close that night?": [c.AskVenue(about="hours", date=FRIDAY)],
    "It's Maria Lopez, and one of us is allergic to peanuts": [c.NoteGuest(name="Maria Lopez", allergies=["peanuts"])],
    "415 555 0132": [c.NoteGuest(phone="4155550132")],
    "Could we make it two more people?": [c.BookTable(more_guests=2)],
    "Yes, that's right": [YES],
}
ORDER = {
    "Can I get a large pepperoni pizza and two colas?": [
        c.AddDish(dish="pepperoni pizza", options=["large"]),
        c.AddDish(dish="colas", quantity=2),
    ],
    "Which desserts don't have peanuts?": [c.AskMenu(about="free_of", dishes=["desserts"], foods=["peanuts"])],
    "A tiramisu please": [c.AddDish(dish="tiramisu")],
    "Swap the colas for lemonades": [c.ChangeLine(named="colas", dish="lemonades")],
    "That's all": [c.OrderDetails(done=True)],
    "Sam Reed, 415 555 0136": [c.NoteGuest(name="Sam Reed", phone="4155550136")],
    "Go ahead": [YES],
}
STYLES = (
    "smoked spicy grilled crispy roasted braised garlic lemon honey ginger pepper herb sesame teriyaki cajun tandoori"
)
MAINS = "chicken beef pork lamb shrimp salmon tofu mushroom eggplant duck turkey halloumi paneer"
FORMS = "pizza burger salad sandwich curry noodles tacos burrito soup skewers"
QUERIES = ("seating", "free_seatings", "alternatives", "find", "latest", "made_by", "open_for", "allows")


class ReadOnce(Facts):
    """Asks the database each thing once, so that a second step over it is only the step."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._answers = {}
        for name in QUERIES:
            setattr(self, name, partial(self._remembered, name))

    def _remembered(self, name, *arguments, **options):
        key = repr((name, arguments, options))
        if key not in self._answers:
            self._answers[key] = getattr(Facts, name)(self, *arguments, **options)
        return self._answers[key]


def times_ms(work, rounds):
    """The first run fills caches, and is left out."""
    times = []
    for _ in range(1 + rounds):
        started = time.process_time()
        work()
        times.append((time.process_time() - started) * 1000)
    return times[1:]


def report(title, times):
    print(f"{title}: median {statistics.median(times):.2f} ms, p95 {statistics.quantiles(times, n=20)[-1]:.2f} ms")


def time_turns(house, rounds):
    pure, with_reads, understanding = [], [], []
    for call in (BOOKING, ORDER):
        state = DeskState(tasks_begun=len(pure))  # Or both calls would have one request key.
        for text, commands in call.items():
            decide = partial(step, DeskRules(), state, commands, heard=True)
            pure += times_ms(partial(decide, facts := facts_of(house, ReadOnce)), rounds)
            with_reads += times_ms(lambda decide=decide: decide(facts_of(house)), rounds)
            understanding += times_ms(partial(understand, house, state, text), rounds)
            turn = decide(facts)
            state = turn.state
        [write] = turn.effects
        written = Written(record=Writer(house, facts.call).write(write))
        pure += times_ms(partial(step, DeskRules(), state, [written], facts_of(house, ReadOnce), heard=True), rounds)
    report("Step, with its facts read beforehand", pure)
    report("Step, with its reads from SQLite", with_reads)
    report("Understanding a turn", understanding)


def time_naming(rounds):
    names = [" ".join(words) for words in product(STYLES.split(), MAINS.split(), FORMS.split())][:2000]
    menu = Menu(tuple(Item(name.title(), (Variation("Small", 900),), name.split()[-1]) for name in names))
    started = time.process_time()
    index_of(menu)
    print(f"Indexing {len(menu.items)} dishes, once for each menu: {(time.process_time() - started) * 1000:.0f} ms")
    pick = random.Random(0).choice
    ways = {
        "by its name": lambda: pick(names),
        "misspelled": lambda: pick(names).replace("e", "a", 1),
        "by a word that fits many": lambda: pick(FORMS.split()),
    }
    for title, words in ways.items():
        report(f"Finding a dish {title}", times_ms(lambda words=words: dishes_named(menu, words()), rounds))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=100)
    rounds, process = parser.parse_args().rounds, psutil.Process()
    Host.tagger.fetch()
    before = process.memory_info().rss
    Host.tagger.load()
    print(f"Loading the tagger and its libraries adds {(process.memory_info().rss - before) / 2**20:.0f} MB")
    with empty_house() as house:
        time_turns(house, rounds)
    time_naming(rounds)


if __name__ == "__main__":
    main()
