"""Reads the model-written calls, whose format README.md describes."""

import re
import tomllib
from pathlib import Path

from bench.calls.menu import HALF, menu_of
from bench.calls.script import ANSWERS, AWAITED, Call, Line, Turn, row

NATURAL = Path(__file__).parent / "natural"
VENUES = Path(__file__).parent / "venues"
SHARED_FIELDS = ("name", "phone", "allergies", "notes", "cancelled")
FIELDS = {
    "table": ("date", "time", "party", "waits", "late", *SHARED_FIELDS),
    "order": ("lines", "pickup", *SHARED_FIELDS),
}
KEYS = ("venue", "now", "name", "phone", "from", "has", "full", "sold_out", "turns", "answers", "message", *FIELDS)


class BadCall(Exception):
    pass


def natural(paths):
    calls = []
    for path in paths or [NATURAL]:
        for file in sorted(path.rglob("*.toml")) if path.is_dir() else [path]:
            calls += _calls_in(file)
    return calls


def _calls_in(file):
    try:
        values = tomllib.loads(file.read_text(encoding="utf-8"))
    except tomllib.TOMLDecodeError as error:
        raise BadCall(f"{file}: {error}") from error
    defaults = {key: value for key, value in values.items() if not isinstance(value, dict)}
    for title, entry in values.items():
        if title not in defaults:
            try:
                yield _call(f"{file.parent.name}/{file.stem}/{title}", defaults | entry)
            except KeyError as error:
                raise BadCall(f"{file}, [{title}]: {error} is missing") from error
            except (OSError, TypeError, ValueError) as error:
                raise BadCall(f"{file}, [{title}]: {error}") from error


def _call(key, entry):
    _require_known(entry, KEYS)
    _require_known(entry.get("answers", {}), ANSWERS)
    _require_known(entry.get("has", {}), FIELDS)
    venue, name, phone = VENUES / entry["venue"], entry["name"], entry["phone"]
    menu = menu_of(venue)
    has = [
        row(kind, name, phone) | _fields(kind, fields, menu)
        for kind, rows in entry.get("has", {}).items()
        for fields in _listed(rows)
    ]
    calling_number = entry.get("from")
    return Call(
        key,
        venue,
        entry["now"],
        name,
        phone,
        turns=[_turn(turn, menu) for turn in _listed(entry["turns"])],
        goals=_goals(entry, has, menu),
        answers={
            subject: [_turn(turn, menu) for turn in _listed(turns)]
            for subject, turns in entry.get("answers", {}).items()
        },
        calling_number=phone if calling_number is True else calling_number,
        has=has,
        full=tuple(_listed(entry.get("full", []))),
        sold_out=tuple(_listed(entry.get("sold_out", []))),
    )


def _goals(entry, has, menu):
    """A goal amends the next existing row of its kind. Rows that none amends must stay as they are."""
    untouched = [existing | {"amends": at} for at, existing in enumerate(has)]
    goals = []
    for kind, wanted in entry.items():
        if kind == "message":
            goals.append(row(kind, entry["name"], entry["phone"], text=_listed(wanted)))
        for fields in _listed(wanted) if kind in FIELDS else ():
            base = next((existing for existing in untouched if existing["kind"] == kind), None)
            if base:
                untouched.remove(base)
                base.pop("pickup", None)  # More dishes may take longer.
            goals.append((base or row(kind, entry["name"], entry["phone"])) | _fields(kind, fields, menu))
    for goal in (*goals, *has):
        for needed in {"table": ("date", "time", "party"), "order": ("lines",)}.get(goal["kind"], ()):
            if needed not in goal:
                raise KeyError(needed)
    return goals + untouched


def _fields(kind, fields, menu):
    _require_known(fields, FIELDS[kind] if kind else (*FIELDS["table"], *FIELDS["order"]))
    readers = {
        "date": str,
        "allergies": _listed,
        "notes": _listed,
        "lines": lambda lines: [_line(text, menu) for text in _listed(lines)],
    }
    return {name: readers[name](value) if name in readers else value for name, value in fields.items()}


def _line(text, menu):
    dish, *options = text.split(" + ")
    quantity, item, variation = re.fullmatch(r"(?:(\d+) )?(.+?)(?: / (.+))?", dish).groups()
    if (item, variation) not in menu.dishes:
        raise ValueError(f"{dish!r} is not on the menu")
    listed = [option.removeprefix(HALF) for option in options if not option.startswith("No ")]
    _require_known(listed, [*menu.options, *(name for name, _ in menu.dishes)])
    return Line(item, int(quantity or 1), variation, tuple(options))


def _turn(turn, menu):
    if isinstance(turn, str):
        return Turn(turn)
    lists = {key: tuple(_listed(turn[key])) for key in ("at", "hears", "never_hears") if key in turn}
    _require_known(lists.get("at", ()), (*AWAITED, "done"))
    return Turn(**turn | lists | {"before": _fields(None, turn.get("before", {}), menu)})


def _listed(value):
    return value if isinstance(value, list) else [value]


def _require_known(names, known):
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"{unknown[0]!r} is not one of: {', '.join(known)}")
