import pytest

from hostline.conversation.stock_lines import KEY_FOR_A_PERSON
from tests.spoken import Phone
from tests.support import EVERY_DETAIL, booked

pytestmark = pytest.mark.virtual_time

NO_PHONE_YET = "A table for four on Friday at seven thirty, my name is Maria Lopez"


async def press(phone, keys):
    for key in keys:
        phone.session.press_key(key)
        await phone.say(0.3)
    await phone.say(4.5)
    await phone.session.wait_until_quiet()


@pytest.mark.parametrize("keys", ["4155550132", "99*4155550132", "41555A50132#"])
async def test_a_number_and_its_confirmation_are_keyed_in(manager, keys):
    phone = await Phone().reach(manager, NO_PHONE_YET)
    await press(phone, keys)
    await press(phone, "1")
    assert phone.said("user")[1:] == ["4155550132", "Yes."] and booked(manager)[0]["phone"] == "+14155550132"


async def test_a_one_during_the_read_back_books_nothing_and_two_is_no(manager):
    phone = await Phone().reach(manager, EVERY_DETAIL)
    await phone.say(1.0)
    await press(phone, "1")
    assert phone.session.record.awaiting == "confirmation"
    await press(phone, "2")
    assert not booked(manager) and "change" in phone.said("agent")[-1]


@pytest.mark.parametrize("typed", [(), (NO_PHONE_YET,), (EVERY_DETAIL,), ("A table on Friday at seven thirty",)])
async def test_zero_asks_for_a_person_at_any_point(manager, typed):
    phone = await Phone().reach(manager, *typed)
    await phone.answered()
    await press(phone, "0")
    assert phone.said("user")[-1] == KEY_FOR_A_PERSON and "message" in phone.said("agent")[-1]


async def test_a_count_of_two_digits_is_one_answer(manager):
    phone = await Phone().reach(manager, "A table on Friday at seven thirty")
    await press(phone, "10")
    assert phone.said("user")[-1] == "10"
