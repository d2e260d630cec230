"""The front desk's step over a real database, with no session. A turn is commands, or words for the tagger."""

import datetime as dt
from uuid import uuid4

from sqlalchemy import delete

from agents.host import Host
from hostline.dialogue import Answer, NotWritten, Write, Written, step
from hostline.resources import CallInfo, Resources
from hostline.store import Database
from hostline.store.migrate import RUNTIME_MIGRATIONS
from hostline.support.clock import Clock
from hostline.support.errors import HostlineError
from hostline.support.settings import Settings
from restaurant.dialogue.commands import AddDish, BookTable, NoteGuest, OrderDetails
from restaurant.dialogue.facts import Facts, Manner
from restaurant.dialogue.record import awaiting, order_draft, reservation_draft
from restaurant.dialogue.rules import DeskRules
from restaurant.dialogue.state import DeskState
from restaurant.dialogue.writing import Writer
from restaurant.house import House
from restaurant.reservations.reservation import Booking
from restaurant.tables import MIGRATIONS, metadata
from restaurant.understanding.listener import Listener
from restaurant.venue import SAMPLE_VENUE

MONDAY_NOON = "2027-03-01T12:00:00-08:00"
TOMORROW, FRIDAY, SATURDAY = dt.date(2027, 3, 2), dt.date(2027, 3, 5), dt.date(2027, 3, 6)
PHONE = "+14155550132"
YES, NO, DONE = Answer(answer="yes"), Answer(answer="no"), OrderDetails(done=True)
MARIA = NoteGuest(name="Maria Lopez", phone=PHONE)
TABLE = BookTable(date=FRIDAY, time="19:00", party_size=3, booking="new")
MANNER = Manner("Hello.", "I can book a table.", "You can leave a message.", "Goodbye.")


class Restaurant:
    def __init__(self, venue=SAMPLE_VENUE, now=MONDAY_NOON):
        settings = Settings.load()
        settings.data_dir.mkdir(exist_ok=True)
        self.database = Database.from_settings(settings)
        for migrations in (RUNTIME_MIGRATIONS, MIGRATIONS):
            migrations.upgrade(self.database)
        self.house = House(venue, Resources(settings, Clock(dt.datetime.fromisoformat(now)), self.database))

    def empty(self):
        with self.database.write() as connection:
            for table in metadata.tables.values():
                connection.execute(delete(table))

    def reserve(self, day=FRIDAY, party_size=4, hour=19):
        booking = Booking(date=day, time=dt.time(hour), party_size=party_size, name="Maria Lopez", phone=PHONE)
        return self.house.book.reserve(booking, request_key=uuid4().hex).code

    def call(self, calling_number=None, *, spoken=False):
        return Call(self.house, calling_number, spoken)

    @property
    def reservations(self):
        return self.house.book.page().items

    @property
    def tables(self):
        return [(f"{r.date:%a} {r.time:%H:%M}", r.party_size) for r in self.reservations if r.status == "confirmed"]

    @property
    def orders(self):
        return self.house.orders.page().items

    @property
    def messages(self):
        return self.house.inbox.page().items


class Call:
    def __init__(self, house, calling_number=None, spoken=False):
        self.spoken = spoken
        self.house, self.info = house, CallInfo(uuid4().hex, calling_number=calling_number)
        self.state, self.reply, self.writes, self.ended = DeskState(), "", [], False

    def facts(self):
        return Facts(self.house, self.info, MANNER, is_spoken=self.spoken)

    def say(self, *turn, heard=True):
        """Returns all that the caller hears in answer."""
        commands, lines, writer = (
            self._understood(*turn) if isinstance(turn[0], str) else turn,
            [],
            Writer(self.house, self.info),
        )
        while True:
            decided = step(DeskRules(), self.state, commands, self.facts(), heard=heard)
            self.state, lines = decided.state, lines + decided.lines
            if not decided.effects:
                break
            commands = [*(self._do(writer, effect) for effect in decided.effects), *decided.later]
        self.ended = bool(decided.ends)
        self.reply = " ".join(lines if decided.ends or decided.waits else [*lines, self.state.question.text])
        return self.reply

    def order(self, *dishes):
        return self.say(*(dish if isinstance(dish, AddDish) else AddDish(dish=dish) for dish in dishes))

    def _understood(self, words):
        listener = Listener(Host.tagger, self.state, self.house.venue, self.house.menu, self.house.book.now().date())
        return listener.understand(words).commands

    def _do(self, writer, effect):
        if not isinstance(effect, Write):
            return writer.do(effect, lambda error: None)
        self.writes.append(effect)
        try:
            return Written(record=writer.write(effect))
        except HostlineError as error:
            return NotWritten(error=error)

    @property
    def awaiting(self):
        return awaiting(self.state.question)

    @property
    def table(self):
        draft = reservation_draft(self.state)
        return (draft.date and f"{draft.date:%F}", draft.time and f"{draft.time:%H:%M}", draft.party_size)

    @property
    def cart(self):
        lines = order_draft(self.state, self.house).lines
        shown = (
            " ".join(filter(None, [str(x.quantity), x.variation, x.item, *(f"+{o}" for o in x.options)])) for x in lines
        )
        return "; ".join(sorted(shown))
