"""Compares rows, stored or in draft, with what the caller wants."""

import re
from collections import Counter

from bench.calls.script import Line
from bench.calls.words import mentions, plain

ALLERGEN_FAMILIES = {
    "peanut": r"peanut|groundnut",
    "nut": r"\bnuts?\b|cashew|almond|walnut|pecan|pistachio|hazelnut",
    "gluten": r"gluten|co?eliac|wheat",
    "dairy": r"dairy|lactose|milk",
    "shellfish": r"shellfish|crustacean|shrimp|prawn|crab|lobster",
    "fish": r"\bfish",
    "egg": r"\beggs?\b",
    "soy": r"\bsoy",
    "sesame": r"sesame",
}


def lines_of(listed):
    return [
        Line(line["item"] or "", line["quantity"], line["variation"], tuple(line["options"])) for line in listed or ()
    ]


def pickup_of(order):
    return order["pickup_at"][11:16] if order.get("pickup_at") else None


def draft_of(kind, state):
    """What a read-back would say. Whatever the state does not show is left out, and so goes unchallenged."""
    caller, table, order = (state.get(part) or {} for part in ("caller", "reservation", "order"))
    fields = {"name": caller.get("name"), "phone": caller.get("phone")}
    if kind == "table":
        fields |= {"date": table.get("date"), "time": table.get("time"), "party": table.get("party_size")}
    if kind == "order":
        fields |= {"lines": lines_of(order.get("lines")) or None, "pickup": pickup_of(order)}
    if kind != "message":
        fields["allergies"] = caller.get("allergies") or []
    return {name: value for name, value in fields.items() if value is not None}


def differences(goal, row):
    """The fields that both have, and that disagree."""
    return [name for name, agree in _AGREE.items() if name in goal and name in row and not agree(goal[name], row[name])]


def pair_up(goals, rows):
    """Each goal with its row or None, and then the rows that nobody asked for."""
    spare, pairs = dict(rows), []
    claimed = {goal["key"] for goal in goals if "key" in goal}
    for goal in goals:
        if "key" in goal:
            key = goal["key"]
        else:
            fits = {
                key: len(differences(goal, row))
                for key, row in spare.items()
                if row["kind"] == goal["kind"] and key not in claimed
            }
            key = min(fits, key=fits.get, default=None)
        pairs.append((goal, spare.pop(key, None)))
    return pairs, list(spare.values())


def unmet(goals, rows):
    return [goal for goal, row in pair_up(goals, rows)[0] if row is None or differences(goal, row)]


def wrong_writes(goals, earlier, rows):
    """Only the fields that a write touched are held against it, since a change may take several."""
    pairs, unwanted = pair_up(goals, rows)
    wrong = {row["key"]: f"an unwanted {row['kind']}" for row in unwanted if row != earlier.get(row["key"])}
    for goal, row in pairs:
        old = earlier.get(row["key"], {}) if row else {}
        written = {name: value for name, value in (row or {}).items() if name not in old or old[name] != value}
        if written.get("late") == 0:  # Late, and yet to be asked by how much.
            del written["late"]
        if fields := differences(goal, written):
            wrong[row["key"]] = "; ".join(f"{name} {row[name]}, not {goal[name]}" for name in fields)
    return wrong


def missing_allergies(wanted, noted):
    return [allergy for allergy in wanted if not any(_same_allergy(allergy, other) for other in noted)]


def extra_allergies(wanted, noted):
    # Someone who says only "nuts" is rightly kept from peanuts too.
    allowed = [*wanted, "peanuts"] if "nuts" in wanted else wanted
    return missing_allergies(noted, allowed)


def line_changes(wanted, held):
    """The lines to take off, and those to add. Equal lines count together, however they are split."""
    wanted_units, held_units = _units(wanted), _units(held)
    examples = {_identity(line): line for line in (*held, *wanted)}
    return tuple(
        [
            Line(examples[key].item, count, examples[key].variation, examples[key].options)
            for key, count in units.items()
        ]
        for units in (held_units - wanted_units, wanted_units - held_units)
    )


def times_in(wanted):
    """A goal's time is one time, or a range of which any quarter hour will do."""
    first, _, last = wanted.partition("-")
    quarters = (f"{hour:02}:{minute:02}" for hour in range(24) for minute in range(0, 60, 15))
    return [time for time in quarters if first <= time <= last] if last else [first]


def _within(wanted, time):
    first, _, last = wanted.partition("-")
    return first <= time[:5] <= (last or first)


def _identity(line):
    options = sorted(re.sub(r"(?<=o)es$|s$", "", plain(option)) for option in line.options)
    return plain(line.item), plain(line.variation or ""), *options


def _units(lines):
    return Counter(_identity(line) for line in lines for _ in range(line.quantity))


def _same_allergy(one, other):
    first, second = (
        {family for family, pattern in ALLERGEN_FAMILIES.items() if re.search(pattern, plain(text))}
        for text in (one, other)
    )
    if first or second:
        return bool(first & second)
    first, second = (re.sub(r"(?:ies|es|s|y|e)$", "", plain(text)) for text in (one, other))
    return first in second or second in first


def _has_key_words(wanted, text):
    return all(mentions(text, word) for word in wanted)


def _equal(wanted, got):
    return wanted == got


_AGREE = {
    "cancelled": _equal,
    "waits": _equal,
    "late": _equal,
    "date": _equal,
    "time": _within,
    "party": _equal,
    "lines": lambda wanted, got: not any(line_changes(wanted, got)),
    "pickup": _within,
    "allergies": lambda wanted, got: not (missing_allergies(wanted, got) or extra_allergies(wanted, got)),
    "name": lambda wanted, got: plain(wanted).replace(" ", "") == plain(got or "").replace(" ", ""),
    "phone": _equal,
    "notes": lambda wanted, got: _has_key_words(wanted, " ".join(got)),
    "text": _has_key_words,
}
