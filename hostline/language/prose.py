"""Rewrites the digits in free prose as words, for a voice that reads them badly."""

import re
from collections.abc import Callable

from hostline.language.saying import say_clock, say_digits, say_number, say_ordinal, say_year
from hostline.language.vocabulary import MONTHS

_CURRENCIES = {
    "$": ("dollar", "cent", "cents"),
    "£": ("pound", "penny", "pence"),
    "€": ("euro", "cent", "cents"),
}
_CODES = {"USD": "$", "GBP": "£", "EUR": "€"}
_LONGEST_NUMBER_DIGITS = 4

_WHOLE = r"(?:\d{1,3}(?:,\d{3}){1,4}(?!\d)|\d+)"
_MERIDIEM = r"(?: ?(?P<meridiem>[apAP])(?:\.[mM]\.(?= [a-z]|[,;:?!)])|\.?[mM]\b))"
_MONTH = "|".join(month.title() for month in MONTHS)


def speakable(text: str) -> str:
    for pattern, say in _RULES:
        text = re.sub(pattern, say, text)
    return text


def _whole(digits: str) -> str:
    # Long or zero-padded numbers are codes, unless commas mark them as amounts.
    is_code = "," not in digits and (len(digits) > _LONGEST_NUMBER_DIGITS or (len(digits) > 1 and digits[0] == "0"))
    return say_digits(digits) if is_code else say_number(int(digits.replace(",", "")))


def _price(match: re.Match[str]) -> str:
    unit, small_unit, small_units = _CURRENCIES[match["sign"]]
    whole, cents = int(match["whole"].replace(",", "")), int((match["cents"] or "0").ljust(2, "0"))
    if cents and not whole:
        return f"{say_number(cents)} {small_unit if cents == 1 else small_units}"
    words = f"{say_number(whole)} {unit}{'s' * (whole != 1)}"
    if cents >= 10 and whole < 100:
        return f"{words if unit == 'euro' else say_number(whole)} {say_number(cents)}"
    return f"{words} and {say_number(cents)} {small_unit if cents == 1 else small_units}" if cents else words


def _sign_first(match: re.Match[str]) -> str:
    """ "1.250,50 €" and "EUR 1250.50" become "€1250.50"."""
    amount = re.fullmatch(r"(.*?)(?:[.,](\d\d?))?", match["amount"])
    assert amount
    whole = re.sub(r"\D", "", amount[1])
    return f"{_CODES.get(match['sign'], match['sign'])}{whole}" + (f".{amount[2]}" if amount[2] else "")


def _time(match: re.Match[str]) -> str:
    hour, minute, meridiem = int(match["hour"]), int(match["minute"] or 0), match["meridiem"]
    if not meridiem and (hour > 12 or hour == 0):
        meridiem = "p" if 12 < hour < 24 else "a"
    clock = say_clock(hour % 12 or 12, minute)
    if meridiem:
        return f"{clock} {meridiem.upper()} M"
    return clock if minute or match.string.startswith(" o'clock", match.end()) else f"{clock} o'clock"


def _month_and_day(month: str, day: str, year: str | None) -> str:
    return f"{month} {say_ordinal(int(day))}" + (f", {say_year(int(year))}" if year else "")


def _number(match: re.Match[str]) -> str:
    words = _whole(match["whole"])
    if match["decimals"]:
        words += " point " + say_digits(match["decimals"]).replace(",", "")
    if match["percent"]:
        words += " percent"
    before, after = (
        match.string[match.start() - 1 : match.start()],
        match.string[match.end() : match.end() + 1],
    )
    return " " * before.isalpha() + words + " " * after.isalpha()


def _phone(match: re.Match[str]) -> str:
    return ", ".join(map(say_digits, re.findall(r"\+?\d+", match[0])))


def _iso_date(match: re.Match[str]) -> str:
    return _month_and_day(MONTHS[int(match[2]) - 1].title(), match[3], match[1])


_PRICE = r"(?P<sign>[$£€])(?P<whole>\d{1,3}(?:,\d{3}){1,4}|\d{1,12})(?:\.(?P<cents>\d\d?))?(?!\d)"
_SIGN = r"(?P<sign>[$£€]|\b(?:USD|GBP|EUR))"
_AMOUNT = r"(?P<amount>(?:\d{1,3}(?:[.,]\d{3}){1,4}|\d{1,12})(?:[.,]\d\d?)?)(?!\d)"
_INTERNATIONAL_PHONE = r"\+\d{1,3}(?:[ .-]\d{1,4}){2,5}|\+\d{7,15}"
_NATIONAL_PHONE = r"(?:\+?1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}|\d{3}-\d{4}"
_RANGE_DASH = r"(?i)(?:(?<=\d)|(?<=\d[ap]m)|(?<=\d [ap]m)) ?[-\u2013] ?(?=[$£€]?\d)"
_YEAR = r"((?:19|20)\d\d)\b"

# In order: each rule takes digits that a later one would read differently.
_RULES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b", _iso_date),
    (rf"(?<![\w+$£€])(?:{_INTERNATIONAL_PHONE}|{_NATIONAL_PHONE})\b", _phone),
    (_RANGE_DASH, " to "),
    (rf"(?<![\d.,$£€]){_AMOUNT}\s?{_SIGN}(?!\s?\d|\w)", _sign_first),
    (rf"{_SIGN}\s?{_AMOUNT}", _sign_first),
    (_PRICE, _price),
    (rf"\b(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?!\d){_MERIDIEM}?", _time),
    (rf"\b(?P<hour>0?[1-9]|1[0-2])(?:\.(?P<minute>[0-5]\d))?{_MERIDIEM}", _time),
    (
        rf"\b({_MONTH}) ([0-3]?\d)(?:st|nd|rd|th)?\b(?:,? {_YEAR})?",
        lambda match: _month_and_day(*match.groups()),
    ),
    (rf"\b([Ii]n |[Ss]ince ){_YEAR}", lambda match: match[1] + say_year(int(match[2]))),
    (r"\b(\d{1,6})(?:st|nd|rd|th)\b", lambda match: say_ordinal(int(match[1]))),
    (r"#(?=\d)", "number "),
    (r"\b1/2\b(?!/)", "half"),
    (r"(?<=\d)/(?=\d)", " "),
    (rf"(?P<whole>{_WHOLE})(?:\.(?P<decimals>\d+))?(?P<percent> ?%)?", _number),
]
