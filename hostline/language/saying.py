"""Values as a person would say them."""

import re
from collections.abc import Iterable
from datetime import date, time

import phonenumbers
from babel.lists import format_list

from hostline.language.catalogue import ENGLISH, Language

_NEAR_DAYS = 14


def say_number(n: int, language: Language = ENGLISH) -> str:
    return language.number(n)


def say_ordinal(n: int, language: Language = ENGLISH) -> str:
    return language.number(n, "ordinal")


def say_year(year: int, language: Language = ENGLISH) -> str:
    century, rest = divmod(year, 100)
    in_pairs = century in (19, 20) and rest >= 10 and not language.is_translated
    return f"{say_number(century)} {say_number(rest)}" if in_pairs else language.number(year)


def say_weekday(weekday: int, language: Language = ENGLISH) -> str:
    return str(language.locale.days["format"]["wide"][weekday])


def say_date(day: date, today: date, language: Language = ENGLISH) -> str:
    """Always names the weekday, so that a caller who meant another week notices."""
    weekday, days_away, n = say_weekday(day.weekday(), language), (day - today).days, day.day
    # The plural forms are for languages in which only the first of the month is an ordinal.
    if 0 <= days_away <= _NEAR_DAYS:
        words = language.ngettext(
            "{weekday} the {day:ordinal}", "{weekday} the {day:ordinal}", n, weekday=weekday, day=n
        )
        if days_away == 0:
            return language.gettext("today, {date}", date=words)
        return language.gettext("tomorrow, {date}", date=words) if days_away == 1 else words
    month = language.locale.months["format"]["wide"][day.month]
    words = language.ngettext(
        "{weekday}, {month} {day:ordinal}", "{weekday}, {month} {day:ordinal}", n, weekday=weekday, month=month, day=n
    )
    year = say_year(day.year, language)
    return words if 0 < days_away < 365 else language.gettext("{date}, {year}", date=words, year=year)


def say_time(t: time, *, day_part: bool = True, language: Language = ENGLISH) -> str:
    if t.minute == 0 and t.hour in (0, 12):
        return language.gettext("noon") if t.hour else language.gettext("midnight")
    clock = say_clock(t.hour % 12 or 12, t.minute, language)
    if not day_part:
        return clock if t.minute else language.gettext("{clock} o'clock", clock=clock)
    if t.hour == 0 or t.hour >= 22:
        return language.gettext("{clock} at night", clock=clock)
    if t.hour < 12:
        return language.gettext("{clock} in the morning", clock=clock)
    if t.hour < 17:
        return language.gettext("{clock} in the afternoon", clock=clock)
    if t.hour < 19:
        return language.pgettext("before seven", "{clock} in the evening", clock=clock)
    return language.gettext("{clock} in the evening", clock=clock)


def say_clock(hour: int, minute: int, language: Language = ENGLISH) -> str:
    said = language.npgettext("on the clock", "{hour}", "{hour}", hour, hour=hour)
    if minute == 15:
        return language.gettext("{hour} fifteen", hour=said)
    if minute == 30:
        return language.gettext("{hour} thirty", hour=said)
    if minute >= 10:
        return language.gettext("{hour} {minute}", hour=said, minute=minute)
    return language.gettext("{hour} oh {minute}", hour=said, minute=minute) if minute else said


def say_digits(digits: str, language: Language = ENGLISH) -> str:
    words = [language.number(int(digit)) for digit in digits if digit.isdecimal()]
    groups = [words[at : at + 3] for at in range(0, len(words), 3)]
    if len(groups) > 1 and len(groups[-1]) == 1:
        groups[-2:] = [groups[-2] + groups[-1]]
    spoken = ", ".join(" ".join(group) for group in groups)
    return language.gettext("plus {digits}", digits=spoken) if spoken and digits.startswith("+") else spoken


def say_phone(e164: str, region: str, language: Language = ENGLISH) -> str:
    try:
        number = phonenumbers.parse(e164, region.upper())
    except phonenumbers.NumberParseException:
        return say_digits(e164, language)
    is_local = number.country_code == phonenumbers.country_code_for_region(region.upper())
    style = phonenumbers.PhoneNumberFormat.NATIONAL if is_local else phonenumbers.PhoneNumberFormat.INTERNATIONAL
    groups = re.findall(r"\+?\d+", phonenumbers.format_number(number, style))
    return ", ".join(say_digits(group, language) for group in groups)


def say_list(items: Iterable[str], conjunction: str = "and", language: Language = ENGLISH) -> str:
    """Only English takes a conjunction other than "and" and "or"."""
    words = list(items)
    if language.is_translated:
        return format_list(words, "or" if conjunction == "or" else "standard", language.locale)
    if len(words) <= 2:
        return f" {conjunction} ".join(words)
    return f"{', '.join(words[:-1])}, {conjunction} {words[-1]}"
