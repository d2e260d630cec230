from datetime import date

import pytest

from hostline.support.errors import HostlineError
from restaurant.venue import SAMPLE_VENUE, load_venue, venue_folders
from tests.support import VENUE, write_venue


@pytest.mark.parametrize(
    ("old", "new", "line", "says"),
    [
        ("America/Los_Angeles", "Pacific", 2, "not a time zone"),
        ("America/Los_Angeles", "../../etc/passwd", 2, "not a time zone"),
        ("America/Los_Angeles", "America", 2, "not a time zone"),
        ("+14155550101", "555", 4, "country code"),
        ('"07:00-11:00"', '"7 to 11"', 8, "24-hour times"),
        ('"07:00-11:00"', '"07:00-25:00"', 8, "not a possible range"),
        ("wed =", "wodin =", 8, "expected a weekday"),
        ("wed =", "Monday =", 6, "mon is given twice"),
        ('"2027-03-08"', '"2027-02-30"', 11, "expected a weekday"),
        ("[2, 4]", "[2, 0]", 14, "greater than or equal to 1"),
        ("[2, 4]", "[2, true]", 14, "valid integer"),
        ("tables = [2, 4]", "", 13, "seats at each table"),
        ("turn_minutes", "turn_minuts", 15, "Did you mean turn_minutes?"),
        ("timezone", "time_zone", 2, "Did you mean timezone?"),
        ('name = "Test Kitchen"', 'name = "Test Kitchen', 1, "Correct the TOML"),
        ('name = "Test Kitchen"', "", 1, "name is missing"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(tmp_path, old, new, line, says):
    with pytest.raises(HostlineError) as caught:
        load_venue(write_venue(tmp_path, VENUE.replace(old, new)))
    assert f"venue.toml, line {line}:" in str(caught.value)
    assert says in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_from_any_editor_read_alike(tmp_path, encoding):
    text = VENUE.replace("Test Kitchen", "Café Müller")
    expected = load_venue(write_venue(tmp_path, text))
    (tmp_path / "venue.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert load_venue(tmp_path) == expected
    assert expected.name == "Café Müller"


def test_the_largest_table_caps_the_party(tmp_path):
    assert load_venue(write_venue(tmp_path, VENUE + "max_party = 10")).reservations.largest_party == 4


def test_a_folder_of_venues_loads_each_by_its_folder_name(tmp_path):
    write_venue(tmp_path / "north")
    write_venue(tmp_path / "south")
    assert [load_venue(folder).id for folder in venue_folders(tmp_path)] == ["north", "south"]
    assert venue_folders(SAMPLE_VENUE) == [SAMPLE_VENUE]


def test_a_folder_with_no_venue_says_what_to_set(tmp_path):
    with pytest.raises(HostlineError, match="HOSTLINE_VENUE"):
        venue_folders(tmp_path / "absent")


@pytest.mark.parametrize(
    ("typed", "means"),
    [
        ("5pm-10pm", "17:00-22:00"),
        ("5 - 10 P.M.", "17:00-22:00"),
        ("11-2pm", "11:00-14:00"),
        ("9am to 5", "09:00-17:00"),
        ("noon\u2013midnight", "12:00-00:00"),
        ("6pm-1:30am", "18:00-01:30"),
        ("17h-22h30", "17:00-22:30"),
        ("9:00-17:00", "09:00-17:00"),
        ("11:30am-2:30pm, 17.00-22.00", "11:30-14:30 17:00-22:00"),
        ("Closed", ""),
    ],
)
def test_hours_as_people_type_them(tmp_path, typed, means):
    hours = load_venue(write_venue(tmp_path, VENUE.replace('wed = ["07:00-11:00"]', f'Tue-Thu = "{typed}"'))).hours
    assert [" ".join(map(str, hours.services(date(2027, 3, day)))) for day in (2, 3, 4)] == [means] * 3


@pytest.mark.parametrize("typed", ["11:30-2:30", "5:00-10:00", "5-10"])
def test_hours_that_could_be_morning_or_evening_are_not_guessed(tmp_path, typed):
    with pytest.raises(HostlineError, match=r"line 8: .* Add am and pm"):
        load_venue(write_venue(tmp_path, VENUE.replace("07:00-11:00", typed)))
