"""What a hosted model is shown, so that it knows what a host would: the venue, the menu, the date and the state."""

import datetime as dt
from itertools import groupby

from restaurant.dialogue.record import reservation_draft
from restaurant.dialogue.state import DeskState, Message, Table, Takeout
from restaurant.dialogue.takeout import cart_of
from restaurant.orders.cart import Line
from restaurant.venue import Venue
from restaurant.venue.hours import DAY, WEEKDAYS
from restaurant.venue.menu import Item, Menu
from restaurant.venue.money import show_cents

MOST_DISHES_SHOWN = 120
DAYS_SHOWN = 15


def describe_venue(venue: Venue) -> str:
    days = {WEEKDAYS[day] if isinstance(day, int) else str(day): spans for day, spans in venue.hours.root.items()}
    hours = "; ".join(f"{day} {', '.join(map(str, spans)) or 'closed'}" for day, spans in days.items())
    facts = {
        "Restaurant": venue.name,
        "Address": venue.address,
        "Time zone": venue.timezone,
        "Hours (other days are closed)": hours,
        "Largest party that you can book": venue.reservations.largest_party,
    }
    return "\n".join(f"{name}: {value}" for name, value in facts.items() if value)


def describe_menu(menu: Menu) -> str:
    if not menu.items:
        return "There is no takeout menu."
    if len(menu.items) > MOST_DISHES_SHOWN:
        categories = ", ".join(
            [*dict.fromkeys(item.category for item in menu.items if item.category)][:MOST_DISHES_SHOWN]
        )
        return f"The menu is too long to show, so pass the caller's words for a dish. It has: {categories}"
    by_category = groupby(menu.items, key=lambda item: item.category or "Dishes")
    groups = {group.name: group for item in menu.items for group in item.groups}.values()
    return "\n".join(
        [
            "Menu:",
            *(f"{category}: {'; '.join(map(_dish, items))}" for category, items in by_category),
            *(f"Options, {group.name}: {', '.join(option.name for option in group.options)}" for group in groups),
        ]
    )


def describe_calendar(today: dt.date) -> str:
    days = [f"{today + DAY * ahead:%A %Y-%m-%d}" for ahead in range(DAYS_SHOWN)]
    return f"Today is {days[0]}. Tomorrow is {days[1]}. Then: {', '.join(days[2:])}."


def describe_state(state: DeskState, now: dt.datetime) -> str:
    table, order, message = state.latest(Table), state.latest(Takeout), state.latest(Message)
    lines = order.cart.lines if order else cart_of(state.order.lines).lines if state.order else []
    draft = reservation_draft(state).model_dump(mode="json", exclude_none=True)
    question = state.question
    facts = {
        "Time now": f"{now:%A %H:%M}",
        "Caller": _pairs(state.caller.model_dump(exclude_defaults=True)),
        "Table, not yet confirmed" if table else "Table, confirmed": _pairs(draft) or ("no details" if table else ""),
        "Order, not yet placed" if order else "Order, placed": "; ".join(map(_line, lines))
        or ("empty" if order else ""),
        "Message": message and message.text,
        "Last spoken of": ", ".join(state.dishes),
        "Open question": question and ("yes or no to the read-back" if question.terms else question.text),
        "Its choices": question and ", ".join(f"{at}) {choice}" for at, choice in enumerate(question.choices[:20], 1)),
    }
    # Without this beside the turn, small models answer in words of their own.
    reminder = "Answer the caller's next turn with tool calls, not words."
    return "\n".join([*(f"{name}: {value}" for name, value in facts.items() if value), reminder])


def _dish(item: Item) -> str:
    prices = ", ".join(f"{size.name or ''} {show_cents(size.price_cents)}".strip() for size in item.variations)
    return f"{item.name} ({', '.join([prices, *item.dietary])})"


def _line(line: Line) -> str:
    details = ", ".join(filter(None, (line.variation, *line.options, line.note)))
    return f"line {line.number}: {line.quantity} x {line.item or f'{line.said}, not yet chosen'} {details}".strip()


def _pairs(values: dict[str, object]) -> str:
    return ", ".join(f"{name} {value}" for name, value in values.items())
