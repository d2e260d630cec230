"""What a host does on every call, beyond the field cases."""

import datetime as dt
from random import Random

import pytest

from hostline.dialogue import Answer
from hostline.offline.trained.corpus import Examples, read_corpus
from hostline.offline.trained.tagger import labels_in
from restaurant.dialogue.commands import (
    AddDish,
    AskMenu,
    BookTable,
    ChangeLine,
    Held,
    LookUp,
    NoteGuest,
    Steer,
    TellStaff,
)
from restaurant.understanding.course import RestaurantCourse
from tests.dialogue.desk import DONE, FRIDAY, MARIA, NO, TABLE, YES, Restaurant
from tests.support import write_venue

LONDON = 'name = "Test"\ntimezone = "Europe/London"\nphone = "+442079460102"\n[hours]\ndaily = "12:00-23:00"\n'


@pytest.fixture
def restaurant():
    return Restaurant()


@pytest.fixture
def call(restaurant):
    return restaurant.call()


@pytest.mark.parametrize(("offer", "time"), [("earliest", "11:30"), ("latest", "22:30")])
def test_the_first_and_last_table_of_a_day(call, offer, time):
    assert "Would that work?" in call.say(BookTable(date=FRIDAY, party_size=2, offer=offer))
    call.say(YES)
    assert call.table == ("2027-03-05", time, 2)


def test_an_unclear_line_is_asked_about(call):
    call.order("Classic Burger", "Bacon Cheeseburger")
    assert "Which do you mean" in call.say(ChangeLine(action="remove", named="burger"))
    call.say(Answer(choice=2))
    assert call.cart == "1 Classic Burger"


def test_line_numbers_hold_through_a_turn(call):
    call.order("Lasagna", "Cola", "Gelato")
    call.say(ChangeLine(action="remove", line=1), ChangeLine(line=2, quantity=3))
    assert call.cart == "1 Gelato; 3 Cola"


def test_a_line_is_shared_out(call):
    shares = (ChangeLine(only=1, options=["small"]), ChangeLine(only=0, options=["large"]))
    call.say(AddDish(dish="garden pizzas", quantity=3), *shares)
    assert call.cart == "1 Small Garden Pizza; 2 Large Garden Pizza"


@pytest.mark.parametrize(
    ("dish", "options", "cart"),
    [
        ("tira me sue", [], "1 Tiramisu"),
        ("pizza", ["large", "pepperoni"], "1 Large Pepperoni Pizza"),
        ("margherita", ["small", "pepperoni"], "1 Small Margherita Pizza +Pepperoni"),
        ("large margarita", [], "1 Large Margherita Pizza"),
        ("hamburger", ["coke"], "1 Classic Burger; 1 Cola"),
        ("house salad", ["ranch dressing"], "1 House Salad +Ranch"),
        ("garlic naan", [], ""),
        ("hawaiian pizza", [], ""),
    ],
)
def test_dishes_and_options_are_matched_to_the_menu(call, dish, options, cart):
    call.say(AddDish(dish=dish, options=options))
    assert call.cart == cart


def test_a_goodbye_that_finishes_an_order_does_not_lose_it(call):
    call.order("Lasagna")
    call.say(DONE, Steer(move="goodbye"))
    assert (call.ended, call.awaiting) == (False, "name")


def test_an_allergy_that_is_never_named_reaches_the_staff(restaurant, call):
    call.say(TABLE, MARIA)
    call.say(YES, NoteGuest(unnamed_allergy="stated"))
    assert restaurant.tables == []
    call.say(Steer(move="never_mind"))
    call.say(YES)
    assert "allergy" in restaurant.reservations[0].notes[0]


@pytest.mark.parametrize(("answer", "awaiting"), [(YES, "name"), (NO, None)])
def test_a_guess_is_asked_about(call, answer, awaiting):
    assert call.say(Steer(move="unclear", guess=Held.of(TABLE))) == "Sorry, would you like to book a table?"
    call.say(answer)
    assert call.awaiting == awaiting


def test_a_second_miss_rephrases_and_a_third_offers_a_way_out(call):
    call.say(TABLE)
    first, second, third = (call.say(Steer(move="unclear")) for _ in range(3))
    assert "What name" in first and "spell" in second and "leave a message" in third


def test_dates_are_read_in_the_venues_order(tmp_path):
    call = Restaurant(write_venue(tmp_path / "london", LONDON + "[reservations]\ntables = [4]")).call()
    call.say("A table for two on 5/4 at 7 pm")
    assert call.table[0] == dt.date(2027, 4, 5).isoformat()


def test_an_allergy_at_the_end_of_a_very_long_turn_is_heard(call):
    call.say(
        "We had such a lovely time when we came last spring, and the weather was kind. " * 15 + "I'm allergic to kiwi."
    )
    assert call.state.caller.allergies == ["kiwi"]


def test_the_model_was_trained_on_the_corpuss_own_labels():
    course = RestaurantCourse()
    turns, labels = read_corpus(course.corpus), labels_in(course.output)
    examples = Examples(course, turns[:1], labels.questions, Random(0))
    course.marks = lambda _: ()
    assert {act for turn in turns for act in turn.acts} == set(labels.acts)
    assert {role for turn in turns for _, _, role in examples.as_written(turn).spans} == set(labels.roles) - {""}


@pytest.mark.parametrize("purpose", ["check", "change"])
def test_an_allergy_reaches_an_order_as_soon_as_it_is_found(restaurant, call, purpose):
    call.say(AddDish(dish="Pesto Penne"), DONE, MARIA)
    call.say(YES)
    restaurant.call().say(LookUp(purpose=purpose, code=restaurant.orders[0].code), NoteGuest(allergies=["pine nuts"]))
    assert restaurant.orders[0].allergies == ["pine nuts"]


def test_an_allergy_with_nothing_to_go_on_is_not_left_as_noted(call):
    call.say(NoteGuest(allergies=["sesame"]))
    assert "no booking or order to put that allergy on" in call.say(Steer(move="goodbye"))


def test_a_dish_is_described_with_its_allergens_to_a_caller_who_has_an_allergy(call):
    call.say(NoteGuest(allergies=["peanuts"]))
    assert "don't know the allergens" in call.say(AskMenu(about="description", dishes=["gelato"]))


def test_a_caller_with_no_code_is_asked_once_and_leaves_one_message(restaurant, call):
    call.say(LookUp(purpose="cancel"))
    call.say(LookUp(no_code=True))
    call.say(YES)
    assert "six-digit" not in call.say(LookUp(purpose="cancel", name="Williams"))
    call.say(MARIA)
    assert "anything else" in call.say(YES)
    assert len(restaurant.messages) == 1


def test_the_plain_one_is_the_line_with_no_options(call):
    plain = AddDish(dish="Margherita Pizza", quantity=2, options=["Medium"])
    call.order(plain, AddDish(dish="Margherita Pizza", options=["Medium", "Olives"]))
    call.say(ChangeLine(action="remove", named="plain pizzas", quantity=1))
    assert call.cart == "1 Medium Margherita Pizza; 1 Medium Margherita Pizza +Olives"


def test_doubled_letters_make_no_difference_to_a_dish(call):
    call.order("coola")
    assert call.cart == "1 Cola"


def test_swapping_one_of_several_leaves_the_others(call):
    call.order(AddDish(dish="Bacon Cheeseburger", quantity=3))
    call.say("Make one of the cheeseburgers a veggie burger")
    assert call.cart == "1 Veggie Burger; 2 Bacon Cheeseburger"


def test_times_are_offered_in_the_part_of_the_day_that_was_asked_about(call):
    assert "six thirty" in call.say("What have you got free Saturday night for six of us?")


def test_a_short_name_is_parted_from_the_number_after_it(call):
    call.say(TABLE)
    call.say("Kev 415 555 0132")
    assert (call.state.caller.name, call.awaiting) == ("Kev", "confirmation")


def test_more_guests_are_added_to_a_size_that_is_said_beside_them():
    call = Restaurant().call()
    call.say(TABLE, MARIA)
    call.say(BookTable(party_size=3, more_guests=2))
    assert call.table[2] == 5


def test_a_shift_beside_a_time_does_not_make_a_new_booking_a_change():
    call = Restaurant().call()
    call.say(BookTable(date=FRIDAY, time="18:30", party_size=2, later_minutes=90))
    assert (call.table[1], call.awaiting) == ("18:30", "name")


@pytest.mark.parametrize(
    ("then", "text"), [(TellStaff(message="I left a hat."), "For the chef. I left a hat."), (NO, "For the chef.")]
)
def test_a_message_that_was_only_announced_is_asked_for_once(then, text):
    restaurant = Restaurant()
    call = restaurant.call()
    call.say(TellStaff(message="For the chef.", only_announces=True))
    assert call.awaiting == "message"
    for turn in (then, MARIA, YES):
        call.say(turn)
    assert restaurant.messages[0].text == text


def test_a_question_that_sounded_like_a_message_is_answered_from_the_documents():
    call = Restaurant().call()
    assert "gift card" in call.say(TellStaff(message="Do you sell gift cards?", requested=False)).lower()
    assert not call.state.tasks


def test_an_allergy_that_was_the_only_fault_leads_back_to_the_read_back():
    call = Restaurant().call()
    call.say(TABLE, MARIA, NoteGuest(allergies=["eggs", "fish"]))
    call.say(NO, NoteGuest(not_allergies=["fish"]))
    assert call.say(YES).endswith("with an allergy to eggs. Shall I book it?")


@pytest.mark.parametrize(
    ("wish", "lines"),
    [
        ("tofu", [("Pad Thai", "")]),
        ("fried tofu", [("Pad Thai", ""), ("Fried Tofu", "")]),
        ("rice", [("Pad Thai", ""), ("Jasmine Rice", "")]),
        ("mild", [("Pad Thai", "mild")]),
        ("medium spicy", [("Pad Thai", "medium spicy")]),
        ("hot sauce", [("Pad Thai", "")]),
    ],
)
def test_what_a_dish_is_asked_for_with_is_a_side_a_note_or_refused(sample_copy, wish, lines):
    (sample_copy / "modifiers.csv").unlink()
    menu = "name,price,category\nPad Thai,15,Noodles\nFried Tofu,7,Starters\nJasmine Rice,3,Sides\n"
    (sample_copy / "menu.csv").write_text(menu)
    call = Restaurant(sample_copy).call()
    call.order(AddDish(dish="pad thai", options=[wish]))
    assert [(line.item, line.note) for line in call.state.tasks[-1].cart.lines] == lines


def test_an_occasion_that_is_mentioned_in_passing_is_kept(restaurant, call):
    call.say("There's four of us for my mum's birthday, Saturday around 7pm, can you fit us in?")
    call.say(MARIA)
    call.say(YES)
    assert "birthday" in restaurant.reservations[0].notes[0]


def test_no_dish_is_guessed_at_when_there_is_no_order(call):
    assert "dish" not in call.say("flurb")


def test_a_half_is_understood_as_it_is_read_back(sample_copy):
    (sample_copy / "menu.csv").write_text("name,price,category,halves\nMarinara,15,Pizza,yes\nDiavola,17,Pizza,yes\n")
    (sample_copy / "modifiers.csv").unlink()
    call = Restaurant(sample_copy).call()
    call.order(AddDish(dish="marinara", options=["half diavola"]))
    assert [line.options for line in call.state.tasks[-1].cart.lines] == [["Half: Diavola"]]
