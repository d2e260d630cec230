"""The plainest way to say each thing, for when the caller has no words of their own left."""

import datetime as dt

from bench.calls.goals import extra_allergies, line_changes, missing_allergies, times_in
from bench.calls.words import number

NOUNS = {"table": "reservation", "order": "order", "message": "message"}


def date(iso):
    day = dt.date.fromisoformat(iso)
    suffix = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    return f"{day:%B} {day.day}{suffix}"


def time(wanted):
    times = times_in(wanted)
    at = dt.time.fromisoformat(times[len(times) // 2])
    return f"{at.hour % 12 or 12}{f':{at.minute:02}' if at.minute else ''} {'am' if at.hour < 12 else 'pm'}"


def party(size):
    return f"{number(size)} {'person' if size == 1 else 'people'}"


def phone(e164):
    if e164.startswith("+44"):
        return f"0{e164[3:7]} {e164[7:]}"
    return f"{e164[2:5]} {e164[5:8]} {e164[8:]}"


def name(written, spelled=False):
    letters = ", ".join(" ".join(filter(str.isalpha, part.upper())) for part in written.split())
    return f"My name is {written}{f', spelled {letters}' if spelled else ''}."


def line(wanted):
    options = f" with {' and '.join(wanted.options)}" if wanted.options else ""
    return " ".join(
        filter(None, (number(wanted.quantity), wanted.variation, wanted.item))
    ).lower() + options.lower().replace(":", "")


def request(goal, code):
    """The whole goal, from the start."""
    kind, known = goal["kind"], f" The code is {code}." if code else ""
    if kind == "message":
        return "I'd like to leave a message for the staff."
    if goal["cancelled"]:
        return f"I'd like to cancel my {NOUNS[kind]}.{known}"
    if kind == "order" and code:
        return f"I'd like to change my order.{known}"
    if kind == "order":
        return f"I'd like to order {' and '.join(map(line, goal['lines']))} for pickup."
    details = f"{party(goal['party'])} on {date(goal['date'])} at {time(goal['time'])}"
    return f"I'd like to change my reservation to {details}.{known}" if code else f"I'd like a table for {details}."


def message(goal):
    return f"Please tell them it's about {', '.join(word.split('|')[0] for word in goal['text'])}."


def line_fix(wanted, held):
    """The point at issue, and what to say about it."""
    extra, missing = line_changes(wanted, held)
    if named := [each for each in extra if each.item]:
        return f"remove {named[0].item}", f"Take off {line(named[0])}."
    if missing:
        return f"add {missing[0].item}", f"Add {line(missing[0])}."
    return "remove", "Take off the last item."


def correction(field, goal, row, tries):
    """The point at issue, and what to say about it."""
    wanted = goal[field]
    if field == "lines":
        return line_fix(wanted, row[field])
    if field == "allergies":
        if missing := missing_allergies(wanted, row[field]):
            return "missing allergy", f"I'm allergic to {' and '.join(missing)}."
        return "extra allergy", f"Remove the allergy to {extra_allergies(wanted, row[field])[0]}."
    return field, {
        "waits": lambda: "Put me on the waitlist for that time." if wanted else "I'd like a different time.",
        "date": lambda: f"The date should be {date(wanted)}.",
        "time": lambda: f"The time should be {time(wanted)}.",
        "party": lambda: f"It should be for {party(wanted)}.",
        "pickup": lambda: f"I'll pick it up at {time(wanted)}.",
        "name": lambda: name(wanted, spelled=tries > 0),
        "phone": lambda: f"My phone number is {phone(wanted)}.",
    }[field]()
