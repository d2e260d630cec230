"""Putting right what was misheard costs a caller little, and never a table."""

import pytest

from hostline.language.fit import answer_fit
from hostline.language.phones import parse_misheard_phone
from restaurant.dialogue.commands import AddDish, AskVenue, BookTable, NoteGuest
from tests.dialogue.desk import DONE, MARIA, NO, PHONE, SATURDAY, TABLE, YES, Restaurant


@pytest.fixture
def restaurant():
    return Restaurant()


def test_a_correction_is_confirmed_by_itself(restaurant):
    call = restaurant.call()
    call.say(TABLE, MARIA)
    assert call.say(NO, BookTable(time="20:00")) == "All right, at eight in the evening. Shall I book it?"
    call.say(YES)
    assert restaurant.tables == [("Fri 20:00", 3)]


def test_a_read_back_that_was_cut_short_is_said_whole(restaurant):
    call = restaurant.call()
    call.say(TABLE, MARIA)
    assert "Maria Lopez, phone number" in call.say(BookTable(time="20:00"), heard=False)


def test_a_correction_that_was_talked_over_is_said_again_with_the_next(restaurant):
    call = restaurant.call()
    call.say(TABLE, MARIA)
    call.say(BookTable(time="20:00"))
    reply = call.say(BookTable(party_size=5), heard=False)
    assert reply == "All right, a table for five, at eight in the evening. Shall I book it?"


def test_after_a_side_question_all_of_it_is_read_back(restaurant):
    call = restaurant.call()
    call.say(TABLE, MARIA)
    call.say(BookTable(time="20:00"))
    assert "Maria Lopez, phone number" in call.say(AskVenue(about="address"))


def test_a_changed_order_is_read_back_with_its_total_and_without_the_number(restaurant):
    call = restaurant.call()
    call.say(AddDish(dish="Lasagna"), DONE, MARIA)
    reply = call.say(AddDish(dish="Cola"))
    assert "one lasagna and one cola" in reply and "The total is" in reply and "phone number" not in reply


def test_a_name_that_will_not_come_right_is_left_to_the_staff(restaurant):
    call = restaurant.call(spoken=True)
    call.say(TABLE, NoteGuest(name="Dakota Gallagher", phone=PHONE))
    call.say(NO, NoteGuest(name="Sikona Gallagher"))
    assert "marked it for our staff" in call.say(NO, NoteGuest(name="Fyona Gbllagat"))
    call.say(YES)
    [booking] = restaurant.reservations
    assert booking.name.endswith(" Gallagher")
    assert booking.notes == ["name uncertain, heard as: Dakota Gallagher; Sikona Gallagher; Fyona Gbllagat"]


@pytest.mark.parametrize(("spoken", "name"), [(True, "Fiona Gallagher"), (False, "Fiona Gallager")])
def test_the_word_that_was_heard_well_is_kept(restaurant, spoken, name):
    call = restaurant.call(spoken=spoken)
    call.say(TABLE, NoteGuest(name="Dakota Gallagher", phone=PHONE))
    call.say(NO, NoteGuest(name="Fiona Gallager"))
    assert call.state.caller.name == name


def test_only_the_doubtful_word_is_to_be_spelled(restaurant):
    call = restaurant.call(spoken=True)
    call.say(TABLE, NoteGuest(name="Helen Brut", phone=PHONE))
    assert call.say(NO, NoteGuest(name="Helen Brut")) == "Could you spell your last name for me?"


@pytest.mark.parametrize(
    ("calling_number", "heard", "name"),
    [
        (PHONE, "Mariah Lopes", "Maria Lopez"),
        (PHONE, "Sam Carter", "Sam Carter"),
        (None, "Mariah Lopes", "Mariah Lopes"),
    ],
)
def test_a_guest_who_rings_from_their_own_number_gets_the_name_that_they_booked_under(
    restaurant, calling_number, heard, name
):
    restaurant.reserve(SATURDAY)
    call = restaurant.call(calling_number, spoken=True)
    call.say(TABLE, NoteGuest(name=heard, phone=PHONE))
    assert call.state.caller.name == name


@pytest.mark.parametrize(
    ("heard", "number"),
    [("41555550187", "+14155550187"), ("212 55 0188", None), ("503 55 0187", "+15035550187"), ("41526730189", None)],
)
def test_a_run_of_one_digit_is_mended_if_there_is_no_doubt_which(heard, number):
    assert parse_misheard_phone(heard, "US") == number


@pytest.mark.parametrize(
    ("expected", "better", "worse"),
    [
        ("name", "Maureen Flanagan", "More each fine again"),
        ("name", "My name is Russ Delaney.", "My name is Rost Delaney."),
        ("date", "March 12th.", "Merchwell."),
        ("time", "1 pm.", "Won here."),
        ("phone", "It's 312-555-8463.", "It's free 12555 8463."),
    ],
)
def test_a_guess_that_answers_the_question_fits_better(expected, better, worse):
    assert answer_fit(better, expected, "US") > answer_fit(worse, expected, "US")


def test_no_guess_is_preferred_for_being_a_yes():
    assert answer_fit("Yes.", "yes or no", "US") == answer_fit("Guess.", "yes or no", "US")


def test_an_odd_name_said_again_beside_a_yes_is_checked_before_anything_is_booked():
    restaurant = Restaurant()
    call = restaurant.call(spoken=True)
    call.say(TABLE, NoteGuest(name="Peter Lindvest", phone=PHONE))
    assert "spell your last name" in call.say(YES, NoteGuest(name="Peter Lindvest")) and not restaurant.tables
