import pytest

from restaurant.dialogue.commands import AddDish, BookTable, LookUp, NoteGuest, TellStaff
from restaurant.orders.order import OrderLine, OrderRequest
from tests.dialogue.desk import PHONE, YES
from tests.limits.callers import from_address, race

ASKS_NAME = "What name is it under?"


def guess(restaurant, sources):
    for source in sources:
        from_address(restaurant, source).say(LookUp(code="000000"))


def test_a_source_that_guesses_needs_the_name_and_others_do_not(limited):
    code = (restaurant := limited()).reserve()
    guess(restaurant, "a" * 6)
    assert from_address(restaurant, "a").say(LookUp(code=code)) == ASKS_NAME
    assert "Maria Lopez" in from_address(restaurant, "b").say(LookUp(code=code))


def test_a_venue_under_guessing_tells_a_stranger_nothing_and_lets_its_guests_in(limited):
    code = (restaurant := limited(wrong_codes_per_venue=3)).reserve()
    guess(restaurant, "abc")

    def heard(code, name):
        call = restaurant.call()
        return [call.say(LookUp(code=code)), call.say(NoteGuest(name=name))], call.state.access.codes

    assert heard(code, "John Smith") == heard("000000", "John Smith")
    assert heard(code, "Ann Lee Maria Smith Lopez Jones") == heard("000000", "John Smith")
    assert heard(code, "Lopez")[1] == [code]
    assert "Maria Lopez" in restaurant.call(PHONE).say(LookUp(code=code))


def test_a_misheard_name_can_be_said_again_in_words(limited):
    code = (restaurant := limited(wrong_codes_per_venue=1)).reserve()
    guess(restaurant, "a")
    call = restaurant.call()
    assert call.say(f"I'd like to cancel my reservation, the code is {code}") == ASKS_NAME
    assert "that code and name" in call.say("John Smith")
    assert call.say(code) == ASKS_NAME
    assert "Shall I cancel it?" in call.say("Maria Lopez")


def test_wrong_codes_lapse(limited):
    code = (restaurant := limited(wrong_codes_per_venue=1)).reserve()
    guess(restaurant, "a")
    later = limited("2027-03-02T12:01:00-08:00", wrong_codes_per_venue=1)
    assert "Maria Lopez" in later.call().say(LookUp(code=code))


def test_two_processes_share_the_count(limited):
    limited(wrong_codes_per_source=5)
    assert race("guess") == {"wrong": 5, "needs_name": 7}


@pytest.mark.parametrize("change", [BookTable(party_size=2), AddDish(dish="Cola")])
def test_a_change_by_code_keeps_the_number_and_says_only_its_end(limited, change):
    house = (restaurant := limited()).house
    cola = OrderRequest(lines=[OrderLine(item="Cola")], name="Maria Lopez", phone=PHONE, total_cents=326)
    is_table = isinstance(change, BookTable)
    code = restaurant.reserve() if is_table else house.orders.place(cola, request_key="a").code
    call = restaurant.call()
    call.say(LookUp(purpose="change", code=code))
    assert "phone number ending in" in call.say(change)
    assert "five five five" not in call.reply
    assert "555" not in call.state.question.terms.replace(code, "").replace(call.info.session_id, "")
    call.say(YES)
    stored = house.book.find(code) or house.orders.find(code)
    assert (stored.phone, stored.revision, call.state.caller.phone) == (PHONE, 2, None)


def test_a_message_after_cancelling_by_code_asks_for_a_number(limited):
    call = (restaurant := limited()).call()
    call.say(LookUp(purpose="cancel", code=restaurant.reserve()))
    call.say(YES)
    assert "what number" in call.say(TellStaff(message="Sorry to cancel."))
