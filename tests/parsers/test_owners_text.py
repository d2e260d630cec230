"""Whatever an owner types gives a value, or an error that says what to type instead."""

import csv
import io
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from hostline.knowledge import readers
from hostline.knowledge.passages import MAX_PASSAGE_CHARS
from hostline.support.errors import HostlineError, InvalidRequest
from restaurant.venue.hours import Hours, days_in, parse_times
from restaurant.venue.menu_drafts import as_csv, grid_of, understood
from restaurant.venue.money import parse_cents, show_cents
from restaurant.venue.time_ranges import parse_range
from tests.parsers.texts import bounded, texts

pytestmark = pytest.mark.long

LONG = 100_000
CLOCKS = ["5", "05", "12", "24", "25", "0", "17:00", "24:00", "11.30", "5pm", "12am", "p.m.", "noon", "midnight", "h"]
DAYS = ["mon", "fri", "tues", "daily", "weekends", "2027-12-25", "2027-02-30", "0001-01-01", "9999-12-31", "2027-01-01"]
HOURS = texts(*CLOCKS, *DAYS, "to", "and", "only", "closed", "all day", "5pm-10pm", "..", ";", "|", "&", longest=LONG)
PRICES = ["12", "12.50", "1,250", "0", "$", "€", "kr", "free", "1.25e+01", "9.9e+99", "'", "+", "MP", "(half)", "Small"]
DISHES = ["Soup", "Lamb/Chicken", "(v)", "(beef or tofu)", "or", "#12", "A1.", "|", ">", "gluten free", "nuts", "yes"]
CELLS = texts(*PRICES, *DISHES, "mon", "5pm-10pm", '"', "=", ":", ";", "Size")
NAMED = ("price", "decimals", "column", "range", "morning", "weekday", "dates")


def value_of(parser, text):
    with bounded():
        try:
            return parser(text)
        except ValueError as error:
            assert type(error) is ValueError and any(word in str(error) for word in NAMED), error
            return None


@given(texts(*PRICES, longest=LONG))
def test_a_price(text):
    if (cents := value_of(parse_cents, text)) is not None:
        assert parse_cents(show_cents(cents)) == cents


@given(st.integers(0, 10**11 - 1), st.sampled_from(["{}", "${}", "{} €", "USD {}"]))
def test_any_amount_reads_back(cents, style):
    assert parse_cents(style.format(f"{cents // 100:,}.{cents % 100:02}")) == cents


@given(HOURS | st.builds("{}-{}".format, st.sampled_from(CLOCKS), st.sampled_from(CLOCKS)))
def test_a_range_of_hours(text):
    if ends := value_of(parse_range, text):
        assert timedelta() <= ends[0] < timedelta(days=1) and timedelta() < ends[1] - ends[0] <= timedelta(days=1)


@given(HOURS)
@example("mon" + " " * LONG + "x")
@example(",".join(f"{year}-01-01 to {year}-12-30" for year in range(2000, 4000)) + " " + "5pm-9pm," * 5000)
@example("2027-01-01 to 2027-12-30 " + "5pm-9pm," * 90)
def test_days_and_serving_times(text):
    days = [*(value_of(days_in, text) or ()), *(day for day, _ in value_of(parse_times, text) or ())]
    assert all(isinstance(day, date) or day in range(7) for day in days)


@settings(max_examples=100)
@given(
    st.dictionaries(
        st.sampled_from(DAYS) | HOURS,
        st.just("5pm-2am") | HOURS | st.lists(HOURS | st.integers(), max_size=3),
        max_size=3,
    )
)
@example({"x" * LONG: "5," * LONG})
def test_a_table_of_hours(table):
    with bounded():
        try:
            hours = Hours.model_validate(table)
        except ValidationError as error:
            assert all(problem["msg"] for problem in error.errors())
        else:
            assert hours.service_day(datetime(2027, 12, 25, 1)) in (date(2027, 12, 24), date(2027, 12, 25))


def sheet(**columns):
    """Most cells are sound, so that a row gets as far as the one that is not."""
    row = st.tuples(*(st.one_of(st.just(sound), st.just(sound + " "), CELLS) for sound in columns.values()))

    def saved(rows):
        csv.writer(out := io.StringIO()).writerows([list(columns), *rows])
        return out.getvalue().encode()

    return st.lists(row, max_size=3).map(saved)


@settings(max_examples=100)
@given(
    sheet(name="Soup", price="9", size="", category="", allergens="", dietary="", available="", modifiers="Size"),
    sheet(group="Size", option="Large", price="1", min="", max="", default=""),
)
def test_a_menu(menu, modifiers):
    with bounded():
        read = understood({"menu.csv": menu, "modifiers.csv": modifiers})
    assert read.items or read.mistakes
    assert all(item.name for item in read.items)


@settings(max_examples=100)
@given(st.binary() | texts(*PRICES, *DISHES, "name,price\n", "Soup 9\n", '"', "…", "PK", longest=LONG).map(str.encode))
@example(("." * 490 + "x\n").encode() * 2000)
def test_a_pasted_menu(content):
    with bounded():
        try:
            grid = grid_of(content, "menu")
        except InvalidRequest as error:
            assert "The file" in str(error)
        else:
            assert len(list(csv.reader(io.StringIO(as_csv(grid).decode())))) == len(grid)


MARKUP = [
    "#",
    "**",
    "_",
    "`",
    "```",
    "<!--",
    "<a",
    "![",
    "[",
    "](",
    "|",
    "---",
    "- ",
    ">",
    "Is it?",
    "Yes.",
    "q,a\n",
    '"',
]


@settings(max_examples=100)
@given(
    st.sampled_from(["a.md", "a.csv"]), st.binary() | texts(*MARKUP, "word", "&", "\\", longest=LONG).map(str.encode)
)
@example("a.md", b"\n" * readers.MAX_TEXT_BYTES)
@example("a.md", b"a" * readers.MAX_TEXT_BYTES)
@example("a.md", b"- a\n" + (b"a" * 48 + b"\n") * 99_000)
@example("a.md", b"[" * readers.MAX_UNCONFINED_BYTES)
def test_a_text_document_or_csv(name, content):
    with TemporaryDirectory() as scratch, bounded():
        (path := Path(scratch, name)).write_bytes(content)
        try:
            passages = readers.read(path, name)
        except HostlineError as error:
            assert isinstance(error, readers.Unreadable) and "damaged" not in str(error)
        else:
            assert all(0 < len(passage.body) <= MAX_PASSAGE_CHARS for passage in passages)
