"""Reads `venue.toml` for a form, and puts a form's changes into it with its comments kept."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tomlkit
from tomlkit.container import Container

from hostline.support.errors import HostlineError, InvalidRequest
from restaurant.venue.hours import WEEKDAYS, Service, days_in
from restaurant.venue.profile import Venue, load_venue, profile_file

FILE = "venue.toml"
# Not the id or the org, on which records and access hang, nor an address that the server would post to.
EDITABLE = {
    "": ("name", "address", "timezone", "phone", "staff_phone", "currency", "tax_percent", "greeting"),
    "reservations": (
        *("tables", "joins", "turn_minutes", "max_party", "last_seating_minutes", "guests_per_quarter_hour"),
        *("late_grace_minutes", "waitlist", "hold_minutes"),
    ),
    "takeout": ("prep_minutes", "orders_per_quarter_hour"),
    "texts": ("from", "per_day", "remind_hours"),
    "voice": ("piper", "cartesia", "openai", "deepgram"),
}
KEYS = [f"{section}.{key}".lstrip(".") for section, keys in EDITABLE.items() for key in keys]
STARTER = """\
# Written by the set-up page. It can also be edited by hand, and comments are kept.

[hours]
daily = "11am-10pm"
"""


def as_a_form(folder: Path, venue: Venue) -> dict[str, Any]:
    """The values of `KEYS`, with `hours` for each weekday and `dates` for the exceptions."""
    values = venue.model_dump(by_alias=True, exclude={"hours", "timezone"})
    values["timezone"] = venue.timezone.key
    flat = {
        key: values[section][name] if section else values[name]
        for key in KEYS
        for section, _, name in [key.rpartition(".")]
    }
    written = profile_file(folder).values.get("hours")
    dated = [key for key in written if not isinstance(days_in(key)[0], int)] if isinstance(written, dict) else []
    return flat | {
        "hours": [_typed(venue.hours.root.get(day, [])) for day in range(7)],
        "dates": {key: _typed(venue.hours.root[days_in(key)[0]]) for key in dated},
    }


def edited(text: str, changes: Mapping[str, Any]) -> str:
    """A value of None takes its key out. `hours` has the changed weekdays by number, and `dates` the changed keys."""
    document = tomlkit.parse(text)
    for key, value in changes.items():
        section, _, name = key.rpartition(".")
        if key in KEYS and not isinstance(value, dict):
            _set(document.setdefault(section, tomlkit.table()) if section else document, name, value)
        elif key in ("hours", "dates") and isinstance(value, dict):
            _set_hours(
                document, {WEEKDAYS[int(day)][:3] if day in [*"0123456"] else day: v for day, v in value.items()}
            )
        else:
            raise InvalidRequest(f"{key[:60]} cannot be changed here.")
    return tomlkit.dumps(document)


def checked(text: str, folder: Path) -> Venue:
    """The venue that `text` describes. A mistake is told without the file and line, which a form has none of."""
    with TemporaryDirectory() as scratch:
        (copy := Path(scratch, folder.resolve().name)).mkdir()
        (copy / FILE).write_text(text, encoding="utf-8")
        try:
            return load_venue(copy, is_copy=True)
        except HostlineError as error:
            lines = (re.sub(r"^.*?, line \d+: (?:\w+\.)?(\S+)", _in_words, line) for line in str(error).splitlines())
            raise InvalidRequest("\n".join(lines)) from None


def _in_words(key: re.Match[str]) -> str:
    return key[1].replace("_", " ").capitalize()


def _set(table: Any, key: str, value: Any) -> None:
    try:
        table.pop(key, None) if value is None else table.__setitem__(key, value)
    except (TypeError, ValueError):
        raise InvalidRequest(f"{key[:60]} cannot have that value.") from None


def _set_hours(document: Container, changes: Mapping[str, Any]) -> None:
    """A weekday that shares a key with others gets one of its own, as an exception to it."""
    if isinstance(always := document.get("hours"), str):
        del document["hours"]
        document["hours"] = {"daily": always}
    hours = document.setdefault("hours", tomlkit.table())
    for key, value in changes.items():
        with suppress(ValueError):  # Checking the whole will name it.
            key = next((own for own in hours if days_in(own) == days_in(key)), key)
        _set(hours, key, "closed" if value == "" else value)


def _typed(services: list[Service]) -> str:
    def clock(moment: datetime) -> str:
        return f"{moment.hour % 12 or 12}{f':{moment:%M}' * bool(moment.minute)}{'pm' if moment.hour >= 12 else 'am'}"

    spans = (service.on(date.min) for service in services)
    return ", ".join("all day" if a.time() == b.time() else f"{clock(a)}-{clock(b)}" for a, b in spans)
