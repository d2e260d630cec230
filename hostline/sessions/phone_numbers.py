"""Phone numbers as carriers send them: with or without a plus or a country code, or withheld."""

import re
from collections.abc import Iterable
from contextlib import suppress

import phonenumbers

# ANONYMOUS, RESTRICTED, UNAVAILABLE, BLOCKED and UNKNOWN, spelled on a keypad.
WITHHELD = {"266696687", "7378742833", "86282452253", "2562533", "8656696"}


def e164(sent: str, near: str | None = None) -> str | None:
    """A number with no country code is taken to be from the same country as `near`."""
    if not re.fullmatch(r"\+?[0-9]{7,15}", sent) or sent.lstrip("+") in WITHHELD:
        return None
    for text, region in ((sent, _region(near)), (f"+{sent}", None)):
        with suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(text, region)
            is_sound = phonenumbers.is_possible_number if sent[0] == "+" else phonenumbers.is_valid_number
            if is_sound(number):
                return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return None


def among(sent: str, numbers: Iterable[str | None]) -> str | None:
    """The one of `numbers` that `sent` is a way of writing."""
    return next((number for number in numbers if number and e164(sent, number) == number), None)


def _region(number: str | None) -> str | None:
    return phonenumbers.region_code_for_number(phonenumbers.parse(number)) if number else None
