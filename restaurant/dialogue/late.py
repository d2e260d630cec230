"""A guest who is running late. It is marked at once, since they may hang up, and that needs no read-back."""

import datetime as dt

from hostline.dialogue import Asked, Command
from restaurant.dialogue.commands import BookTable, RunningLate, When
from restaurant.dialogue.drafts import DeskFlow
from restaurant.dialogue.effects import AddNeeds, MarkedLate, MarkLate
from restaurant.dialogue.facts import DeskTurn
from restaurant.dialogue.receipts import keep_receipt
from restaurant.dialogue.state import Found, Late, Table
from restaurant.orders.order import Order
from restaurant.reservations.seating import Seating

LONGEST_DELAY = dt.timedelta(hours=4)
ROUND_UP_MINUTES = 5


def as_a_delay(turn: DeskTurn, command: Command) -> Command:
    """Asked how late, "ten minutes" and "seven twenty" are no request to move the table."""
    if isinstance(turn.top, Late) and isinstance(command, BookTable) and not (command.booking or command.date):
        fields = command.model_dump(include={*When.model_fields}, exclude_none=True)
        return RunningLate(**fields or {"later_minutes": command.party_size})
    return command


def note_lateness(turn: DeskTurn, found: Found, said: RunningLate) -> None:
    facts, lines = turn.facts, turn.facts.lines
    due = found.pickup_at if isinstance(found, Order) else found.starts_at
    if due - facts.now > dt.timedelta(hours=12):
        return turn.say(lines.found(found), lines.not_due_yet)
    minutes = _minutes_late(said, due.astimezone(facts.venue.timezone), facts.now)
    if isinstance(found, Order):
        notes, codes = [lines.late_note(minutes)], [found.code]
        return turn.effects.append(
            AddNeeds(allergies=[], notes=notes, codes=codes, in_hand=codes, line=lines.order_waits)
        )
    return turn.effects.append(MarkLate(code=found.code, minutes=minutes))


def marked_late(turn: DeskTurn, result: MarkedLate) -> None:
    facts, lines, booked = turn.facts, turn.facts.lines, result.reservation
    if booked is None:
        return turn.say(lines.nothing_changed)
    turn.state.reservation = booked
    keep_receipt(turn, booked, is_late=True)
    grace, minutes = facts.venue.reservations.late_grace_minutes, booked.late_minutes or 0
    turn.say(lines.table_held(booked.starts_at + dt.timedelta(minutes=grace)))
    if not minutes and not (turn.asked and turn.asked.kind == "delay"):
        turn.take_up(Late(code=booked.code))
    elif minutes > grace:
        arrival = booked.starts_at + dt.timedelta(minutes=minutes + -minutes % ROUND_UP_MINUTES)
        at = arrival.astimezone(facts.venue.timezone).time()
        can_move = isinstance(facts.seating(booked.date, at, booked.party_size, booked.code), Seating)
        turn.say(lines.could_move_it if can_move else lines.no_table_later)
        if can_move:
            turn.take_up(Table(booked=booked, time=at))
    return None


def _minutes_late(said: RunningLate, due: dt.datetime, now: dt.datetime) -> int:
    """0 if they did not say, or what they said is not late."""
    delays = [dt.timedelta(minutes=abs(said.later_minutes))] if said.later_minutes else []
    delays += [now + dt.timedelta(minutes=said.in_minutes) - due] if said.in_minutes else []
    delays += [(dt.datetime.combine(due.date(), at, due.tzinfo) - due) % dt.timedelta(days=1) for at in said.readings]
    return next((round(delay.total_seconds() / 60) for delay in delays if dt.timedelta() < delay <= LONGEST_DELAY), 0)


class LateFlow(DeskFlow[Late]):
    """It asks only once."""

    can_be_left = True

    def ask(self) -> Asked | None:
        was_asked = self.turn.asked and self.turn.asked.task == self.task.number
        return None if was_asked else self.question("delay", self.lines.how_late)

    def answer(self, kind: str, yes: bool) -> None:
        self.drop()
