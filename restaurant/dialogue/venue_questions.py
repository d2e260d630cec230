"""Answers from the venue's own data, and from its documents."""

import datetime as dt

from hostline.language import speakable
from hostline.support.errors import HostlineError
from restaurant.dialogue.commands import AskDocuments, AskVenue
from restaurant.dialogue.drafts import offer_message
from restaurant.dialogue.effects import FetchForecast
from restaurant.dialogue.facts import DeskTurn
from restaurant.dialogue.state import Draft, Message, Search, Table, Takeout
from restaurant.dialogue.takeout import TakeoutFlow
from restaurant.venue.documents import about_allergens
from restaurant.venue.hours import DAY

FORECAST_DAYS = 16  # Today included.
LONGEST_QUESTION, MOST_NO_ANSWERS = 200, 5


def tell_of_venue(turn: DeskTurn, command: AskVenue) -> None:
    facts, lines, venue = turn.facts, turn.facts.lines, turn.facts.venue
    table, booked = turn.find(Table), turn.state.reservation
    # A question that names no day is about the booking's, or else today.
    day = command.date or (table and table.date) or (booked and booked.date) or None
    if command.about == "hours":
        day = day or venue.hours.service_day(facts.now)
        turn.say(lines.hours(day, [service.on(day) for service in venue.hours.services(day)]))
    elif command.about == "open_now":
        wall, days = facts.now.replace(tzinfo=None), (facts.today + DAY * ahead for ahead in range(-1, 15))
        spans = (service.on(day) for day in days for service in venue.hours.services(day))
        span = next((span for span in spans if span[1] > wall), None)
        turn.say(lines.open_until(span[1]) if span and span[0] <= wall else lines.closed_until(span and span[0]))
    elif command.about == "weather":
        _forecast(turn, day or facts.today)
    elif command.about == "ready_time":
        _ready_time(turn)
    else:
        turn.say(lines.address if command.about == "address" else lines.phone_number)


def answer_from_documents(turn: DeskTurn, command: AskDocuments) -> None:
    facts, lines, question = turn.facts, turn.facts.lines, command.question
    if about_allergens(question, facts.menu):  # A document may be out of date, and a model may reassure.
        return _no_answer(turn, question, f"{lines.dont_know} {lines.no_promise}")
    try:
        line = facts.quotation(question) if command.quote else ""
        passages = [] if command.quote else facts.passages(question)
    except HostlineError as error:
        facts.failures.append(error)
        return offer_message(turn, Message(kind="question", text=question), lines.cannot_look_up)
    turn.passages += [passage for passage in passages if passage not in turn.passages]
    if line or passages:
        return turn.say(speakable(line))
    if command.off_topic:
        turn.missed = len(turn.commands) == 1
        return turn.say(lines.cannot_do if turn.top is None else None)
    turn.state.no_answers = [*dict.fromkeys([*turn.state.no_answers, question[:LONGEST_QUESTION]])][:MOST_NO_ANSWERS]
    return _no_answer(turn, question, lines.dont_know)


def _no_answer(turn: DeskTurn, question: str, dont_know: str) -> None:
    lines = turn.facts.lines
    turn.refusals.append("The documents do not say.")
    draft = turn.find(Draft)
    if turn.find(Search) or (draft and (not isinstance(draft, Message) or draft.accepted)):
        # Taking the message now would break off the task, for what may have been a stray remark.
        turn.state.unanswered = question
        return turn.say(dont_know, None if isinstance(draft, Message) else lines.could_take_message)
    return offer_message(turn, Message(kind="question", text=question), dont_know)


def quotation_for(turn: DeskTurn, question: str) -> str | None:
    """For a question that has another answer to fall back on."""
    try:
        return speakable(turn.facts.quotation(question)) if question else None
    except HostlineError as error:
        turn.facts.failures.append(error)
        return None


def _forecast(turn: DeskTurn, day: dt.date) -> None:
    venue, lines = turn.facts.venue, turn.facts.lines
    if venue.latitude is None or venue.longitude is None:
        turn.say(lines.no_forecasts)
    elif 0 <= (day - turn.facts.today).days < FORECAST_DAYS:
        turn.effects.append(FetchForecast(date=day))
    else:
        turn.say(lines.forecast_too_far)


def _ready_time(turn: DeskTurn) -> None:
    order, placed, lines = turn.find(Takeout), turn.state.order, turn.facts.lines
    if placed and not order:
        placed = turn.facts.latest(placed)
        turn.say(lines.ready_at(placed.pickup_at) if placed.status == "placed" else lines.status(placed))
    else:
        ready = TakeoutFlow(turn, order or Takeout()).ready_at()
        turn.say(lines.ready_at(ready) if ready else lines.closed_for_orders)
