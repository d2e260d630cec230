"""How well a transcriber's guess answers the question that was asked."""

import datetime as dt

from hostline.language.dates import parse_date
from hostline.language.details import find_details
from hostline.language.name_words import is_common_name
from hostline.language.names import parse_name
from hostline.language.phones import parse_digits, parse_misheard_phone, parse_phone
from hostline.language.times import parse_time

LONGEST_ANSWER_WORDS = 10
MOST_DIGITS_OF_A_BEGINNING = 7


def answer_fit(text: str, expected: str, region: str) -> float:
    """From 0 to 1. It is 1 where there is nothing to judge, and always for a yes or no, so that none is made a yes."""
    if expected == "phone":
        digits = find_details(text, "phone").found.get("phone", "")
        is_whole = parse_phone(digits, region) or len(parse_digits(text)) <= MOST_DIGITS_OF_A_BEGINNING
        return 1 if is_whole else 0.5 * bool(parse_misheard_phone(digits, region))
    if len(text.split()) > LONGEST_ANSWER_WORDS:
        return 1
    if expected == "date":
        return bool(parse_date(find_details(text, "date").found.get("date", ""), dt.date.today()))
    if expected == "time":
        return bool(parse_time(find_details(text, "time").found.get("time", "")))
    if expected == "name":
        words = (parse_name(text) or "").split()
        return sum(map(is_common_name, words)) / max(len(words), 2)
    return 1
