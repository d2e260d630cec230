"""Whatever a caller says gives a value that a command can take, or nothing."""

from datetime import date, time

from hypothesis import given
from hypothesis import strategies as st

from hostline.language import amend_phone, parse_date, parse_name, parse_time, say_date, say_time
from hostline.sessions.config import MAX_TEXT_CHARS
from restaurant.dialogue.state import DeskState
from restaurant.understanding.values import Values
from restaurant.venue import SAMPLE_VENUE, load_venue
from tests.parsers.texts import bounded, texts

TODAY = date(2027, 3, 1)
VENUE = load_venue(SAMPLE_VENUE)
NUMBERS = ["0", "1", "12", "29", "31", "60", "730", "9999", "1.5", "a", "two", "twenty", "hundred", "thousand", "and"]
DATES = ["31st", "0th", "fifth", "last", "next", "this", "the", "of", "in", "after", "before", "from", "day", "days"]
DATES += ["weeks", "months", "years", "Friday", "Fridays", "February", "tomorrow", "Easter", "2/29", "9999-12-31"]
TIMES = ["7:30", "24:00", "99:99", "half", "quarter", "past", "to", "in", "an", "hours", "minutes", "p.m.", "noon"]
LETTERS = ["L", "o", "L-O", "as in", "for", "double", "Lima", "Lopez", "O'Neil", "spelled", "with", "two", "Ls", "no"]
LETTERS += ["not", "a", "an", "last name", "hyphen", "space", "apostrophe", "capital", "instead of", "at the end", "ß"]
TODAYS = st.sampled_from([TODAY, date(2028, 2, 29), date(2027, 12, 31)])


def said(*pieces):
    return texts(*pieces, longest=MAX_TEXT_CHARS)


@given(said(*NUMBERS, *DATES), TODAYS)
def test_a_date(words, today):
    with bounded():
        day = Values(DeskState(), VENUE, today).date(words)
    assert day is None or abs(day.year - today.year) < 100


@given(TODAYS, st.integers(0, 360))
def test_a_date_that_the_agent_says_is_understood_as_that_date(today, ahead):
    day = date.fromordinal(today.toordinal() + ahead)
    assert parse_date(say_date(day, today), today) == day


@given(said(*NUMBERS, *TIMES, "days", "weeks"), st.sampled_from(["", "tomorrow morning", "tonight"]))
def test_a_time_or_a_delay(words, day_words):
    values = Values(DeskState(), VENUE, TODAY)
    with bounded():
        fields, minutes = values.time(words, day_words), values.minutes(words)
    assert all(isinstance(value, int if name == "in_minutes" else time) for name, value in fields.items())
    assert minutes is None or minutes >= 0


@given(st.builds(time, st.integers(0, 23), st.integers(0, 59)))
def test_a_time_that_the_agent_says_is_understood_as_that_time(at):
    assert at in parse_time(say_time(at))


@given(said(*LETTERS), st.sampled_from([None, "Maria Lopez", "Al", "O'Neil-Smith", "İ"]))
def test_a_spelling(words, known):
    with bounded():
        name, kept = parse_name(words, known), Values(DeskState(), VENUE, TODAY).name([words])
    assert name is None or (name == name.strip() and any(map(str.isalpha, name)))
    assert kept is None or 0 < len(kept) <= 80


@given(said(*NUMBERS, "not", "ending in", "starts with", "last", "digit", "is", "double", "oh", "415", "0132"))
def test_a_correction_to_a_number(words):
    with bounded():
        amended = amend_phone(words, "+14155550132")
    assert amended is None or amended.lstrip("+").isdecimal()
