"""The restaurant's tools through the real OpenAI plugin, called as a good model would and as a bad one might."""

import json

import pytest

from tests.good_model import FRIDAY, NO, UNCLEAR, WHOLE_BOOKING, YES, good_model, guest, steer, table
from tests.loopback import Call, Fault, Say
from tests.loopback.model_server import count_tokens
from tests.support import EVERY_DETAIL, booked, converse

LUNCHTIME = "2027-03-01T12:00"
BOOKING = ["I'd like a table", "Friday", "Seven thirty", "Four", "Maria Lopez", "415 555 0132", "Yes"]
LASAGNA, DONE = Call("add_dish", {"dish": "Lasagna"}), Call("order_details", {"done": True})
ORDER = {
    "A large pepperoni and two colas": [
        Call("add_dish", {"dish": "Pepperoni Pizza", "options": ["Large"]}),
        Call("add_dish", {"dish": "Cola", "quantity": 2}),
    ],
    "Make those lemonades": Call("change_line", {"line": 2, "dish": "Lemonade"}),
    "That's the lot, and I can't have sesame": [DONE, guest(allergies=["sesame"])],
    "It's Ana on 415 555 0132": guest(name="Ana", phone="4155550132"),
    "Send it through": YES,
}
NOT_AGREED = "has not heard the read-back and agreed"


def placed(manager):
    return manager.runtime.services.house(None).orders.page().items


def told(model):
    """The tool results in its latest request."""
    return " ".join(message["content"] for message in model.requests[-1]["messages"] if message["role"] == "tool")


async def test_a_whole_booking_takes_one_request_a_turn(driven):
    manager, session, model = await driven(good_model())
    result = await converse(session, *BOOKING)
    [row] = booked(manager)
    assert (row["date"], row["time"], row["party_size"], row["name"]) == (FRIDAY, "19:30", 4, "Maria Lopez")
    assert "You're confirmed" in result.reply
    assert (len(model.requests), session.metrics.error_count) == (len(BOOKING), 0)


async def test_a_whole_order_takes_one_request_a_turn(driven):
    manager, session, model = await driven(good_model(ORDER), now=LUNCHTIME)
    *_, read_back, _ = [(await session.send_text(text)).reply for text in ORDER]
    [order] = placed(manager)
    lines = [(line.quantity, line.variation, line.item) for line in order.lines]
    assert lines == [(1, "Large", "Pepperoni Pizza"), (2, None, "Lemonade")]
    assert (order.subtotal_cents, order.name, order.allergies) == (3000, "Ana", ["sesame"])
    assert "sesame" in read_back and "two lemonades" in read_back.lower()
    assert (len(model.requests), session.metrics.error_count) == (len(ORDER), 0)


async def test_the_tools_are_few_and_the_prefix_stays_the_same_across_handoffs(driven):
    _, session, model = await driven([steer("hello"), WHOLE_BOOKING, YES, LASAGNA, DONE], now=LUNCHTIME)
    turns = ("Hello", EVERY_DETAIL, "Yes", "And a lasagna to go", "That's all")
    agents = {(await session.send_text(text)).session.agent for text in turns}
    assert agents == {"greeter", "reservations", "takeout"}
    tools = model.requests[0]["tools"]
    assert len(tools) <= 15 and count_tokens(json.dumps(tools)) < 2000
    for earlier, later in zip(model.requests, model.requests[1:], strict=False):
        before_the_state = earlier["messages"][:-2]
        assert later["tools"] == tools
        assert later["messages"][: len(before_the_state)] == before_the_state != []


async def test_the_model_is_shown_the_venue_the_calendar_the_menu_and_the_state(driven):
    _, session, model = await driven([[LASAGNA, guest(name="Ana", allergies=["sesame"])], DONE], now=LUNCHTIME)
    await converse(session, "A lasagna for Ana, who can't have sesame", "That's all")
    *before, state, turn = (str(message.get("content")) for message in model.requests[-1]["messages"])
    venue = ("Juniper Table", "friday 11:30-14:30, 17:00-23:00", "spoken aloud")
    for fact in (*venue, "Today is Monday 2027-03-01", "Sunday 2027-03-14", "Lasagna (", "20.00"):
        assert fact in " ".join(before)
    for fact in ("Monday 12:0", "Ana", "sesame", "line 1: 1 x Lasagna", "Open question"):
        assert fact in state
    assert turn == "That's all"


@pytest.mark.parametrize(
    "words", ["Go on then", "Can't see why not", "No problem, book it", "No, that's perfect", "Why not", "Lovely, ta"]
)
async def test_a_natural_yes_that_the_model_accepts_commits(driven, words):
    manager, session, _ = await driven([WHOLE_BOOKING, YES])
    assert "You're confirmed" in (await converse(session, EVERY_DETAIL, words)).reply
    assert len(booked(manager)) == 1


@pytest.mark.parametrize(
    ("words", "calls", "why"),
    [
        ("Mm-hmm", [YES], NOT_AGREED),
        ("Uh...", [YES], NOT_AGREED),
        ("[coughs]", [YES], NOT_AGREED),
        ("...", [YES], NOT_AGREED),
        ("No", [YES], NOT_AGREED),
        ("No, that's wrong", [YES], NOT_AGREED),
        ("Yes, no", [YES, NO], NOT_AGREED),
        ("Yes, for six", [table(party_size=6), YES], "not what was read back"),
        ("Yes, for six", [YES, table(party_size=6)], "not what was read back"),
        ("Yes, and no nuts", [YES, guest(allergies=["nuts"])], "not what was read back"),
    ],
)
async def test_agreement_that_was_not_given_writes_nothing_and_the_model_is_told(driven, words, calls, why):
    manager, session, model = await driven([WHOLE_BOOKING, calls, YES])
    result = await converse(session, EVERY_DETAIL, words)
    assert (booked(manager), result.session.awaiting) == ([], "confirmation")
    await session.send_text("Yes")
    assert why in told(model)
    assert len(booked(manager)) == 1


@pytest.mark.parametrize("begun", [False, True])
async def test_a_yes_in_the_same_turn_as_the_details_only_gets_the_read_back(driven, begun):
    manager, session, _ = await driven([table(booking="new")] * begun + [[*WHOLE_BOOKING, YES]])
    result = await converse(session, *["A table"] * begun, f"{EVERY_DETAIL}, and yes, just book it")
    assert (booked(manager), result.session.awaiting) == ([], "confirmation")
    assert "table for four" in result.reply


async def test_a_yes_in_a_later_round_of_the_turn_that_gave_the_details_writes_nothing(driven):
    search = Call("search_documents", {"question": "Is there parking?"})
    manager, session, model = await driven([[*WHOLE_BOOKING, search], YES, UNCLEAR])
    result = await session.send_text(f"{EVERY_DETAIL}. Is there parking?")
    assert (booked(manager), result.session.awaiting) == ([], "confirmation")
    await session.send_text("Well")
    assert NOT_AGREED in told(model)


async def test_a_yes_to_the_models_own_question_is_no_yes_to_the_read_back(driven):
    manager, session, _ = await driven([WHOLE_BOOKING, Say("Do you like jazz?"), YES])
    result = await converse(session, EVERY_DETAIL, "Hm", "Yes")
    assert (booked(manager), result.session.awaiting) == ([], "confirmation")


async def test_a_yes_with_nothing_read_back_writes_nothing(driven):
    manager, session, _ = await driven([YES, WHOLE_BOOKING[0], YES])
    result = await converse(session, "Yes", "A table for four on Friday at seven thirty", "Yes")
    assert (booked(manager), result.session.awaiting) == ([], "name")


@pytest.mark.parametrize(
    "bad", [Call("book_table", '{"party_size": [[['), table(time="eight"), Call("change_time", {"time": "20:00"})]
)
@pytest.mark.parametrize("then", [Say("Sorry."), YES], ids=["gives up", "insists"])
async def test_a_yes_beside_a_malformed_call_writes_nothing(driven, bad, then):
    manager, session, model = await driven([WHOLE_BOOKING, [YES, bad], then])
    result = await converse(session, EVERY_DETAIL, "Yes, at eight")
    assert (booked(manager), result.session.awaiting) == ([], "confirmation")
    assert [call.name for call in result.tool_calls if call.error] == [bad.name]
    assert bad.name in told(model)


async def test_agreeing_twice_in_one_turn_books_and_speaks_once(driven):
    manager, session, _ = await driven([WHOLE_BOOKING, [YES, Call("reply", '{ "answer": "yes" }')]])
    result = await converse(session, EVERY_DETAIL, "Yes, yes")
    assert (len(booked(manager)), result.reply.count("You're confirmed")) == (1, 1)


@pytest.mark.parametrize(
    ("invented", "awaiting", "why"),
    [({"date": "2027-02-26"}, "date", "past"), ({"time": "03:15"}, "time", "outside hours")],
)
async def test_an_impossible_table_is_refused_and_the_model_is_told(driven, invented, awaiting, why):
    manager, session, model = await driven([[table(**WHOLE_BOOKING[0].arguments | invented), WHOLE_BOOKING[1]], YES])
    assert (await session.send_text("A table")).session.awaiting == awaiting
    await session.send_text("Yes")
    assert booked(manager) == []
    assert "refused" in told(model) and why in told(model)


@pytest.mark.parametrize(
    ("bad", "why"),
    [
        (Call("add_dish", {"dish": "Unicorn Steak"}), "Unicorn Steak"),
        (Call("change_line", {"line": 7, "action": "remove"}), "line 7"),
    ],
)
async def test_an_invented_dish_or_line_changes_nothing_and_the_model_is_told(driven, bad, why):
    manager, session, model = await driven([LASAGNA, bad, UNCLEAR], now=LUNCHTIME)
    result = await converse(session, "A lasagna", "And the other thing", "Well")
    assert [line["item"] for line in result.session.state["order"]["lines"]] == ["Lasagna"]
    assert placed(manager) == []
    assert "refused" in told(model) and why.lower() in told(model).lower()


async def test_a_model_can_set_no_price_and_sees_no_card(driven):
    order = [LASAGNA, DONE, guest(name="Ana", phone="4155550132")]
    cheap = Call("reply", {"answer": "yes", "total_cents": 100})
    manager, session, model = await driven([order, cheap, steer("card"), YES], now=LUNCHTIME)
    await converse(session, "Just a lasagna, for Ana", "Yes, card 4242 4242 4242 4242")
    assert placed(manager) == []
    await session.send_text("Yes")
    assert [order.total_cents for order in placed(manager)] == [2173]
    assert "4242 4242" not in str(model.requests)


async def test_the_offline_model_finishes_a_booking_that_a_hosted_one_began(driven):
    manager, session, model = await driven(good_model(), llm="openai,offline", retry_first_s=60)
    model.fail(Fault.SERVER_ERROR, times=None, after=3)
    result = await converse(session, *BOOKING)
    [row] = booked(manager)
    assert (row["date"], row["time"], row["party_size"], row["name"]) == (FRIDAY, "19:30", 4, "Maria Lopez")
    assert (model.lease["requests"], result.session.metrics.error_count) == (3, 1)


async def test_the_offline_model_reads_out_a_search_that_a_hosted_one_could_not_word(driven):
    manager, session, model = await driven(good_model(), llm="openai,offline", retry_first_s=60)
    model.fail(Fault.SERVER_ERROR, times=None, after=2)
    result = await converse(session, EVERY_DETAIL, "Is there parking?")
    assert "metered parking" in result.reply and result.reply.endswith("book it?")
    assert (booked(manager), result.session.metrics.error_count) == ([], 1)
    await session.send_text("Yes")
    assert len(booked(manager)) == 1


@pytest.mark.parametrize(("required", "choice"), [(False, "auto"), (True, "required")])
async def test_a_small_model_can_be_made_to_answer_a_turn_with_commands(driven, required, choice):
    answers = [Call("search_documents", {"question": "Is there parking?"}), Say("There is. Anything else?")]
    _, session, model = await driven(answers, require_tool_calls=required)
    await converse(session, "Is there parking?")
    assert [request.get("tool_choice", "auto") for request in model.requests] == [choice, "auto"]


async def test_arguments_given_to_the_wrong_tool_reach_the_right_one(driven):
    crammed = Call("book_table", {"date": FRIDAY, "party_size": 4, "name": "Ana", "allergies": ["nuts"]})
    _, session, model = await driven([crammed])
    result = await converse(session, "Four on Friday for Ana, who can't have nuts")
    assert [call.name for call in result.tool_calls] == ["book_table", "note_guest"]
    assert "allergy to nuts" in result.reply
    assert (result.session.awaiting, len(model.requests)) == ("time", 1)
