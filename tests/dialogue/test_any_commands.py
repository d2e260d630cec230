"""What holds whatever a model says, in whatever order."""

import datetime as dt
import shutil
from random import Random

import pytest

from hostline.dialogue import Answer
from hostline.language import say_number, say_time
from restaurant.dialogue import commands as c
from restaurant.dialogue import effects
from restaurant.dialogue.english.values import dish
from restaurant.dialogue.state import DeskState
from restaurant.venue import SAMPLE_VENUE
from tests.dialogue.desk import DONE, FRIDAY, MARIA, NO, PHONE, SATURDAY, TABLE, YES, Restaurant

pytestmark = pytest.mark.long

CALLS, TURNS = 48, 25
DISHES = ["Lasagna", "Cola", "pizza", "burger", "Garden Pizza", "House Salad", "brownie", "unicorn", "?", None]
OPTIONS = ["large", "small", "ranch", "mushrooms", "cola", "gold leaf", "."]
FOODS = ["peanuts", "sesame", "kiwi"]


def any_command(chance, codes):
    def some(values):
        return chance.sample(values, chance.choice([0, 0, 1, 2]))

    def made(kind, /, **fields):
        return kind(**{name: chance.choice(values) for name, values in fields.items() if chance.random() < 0.4})

    when = {
        "date": [FRIDAY, SATURDAY, dt.date(2020, 1, 1), dt.date(2900, 1, 1)],
        "time": ["19:00", "20:15", "03:00", "00:00"],
        "later_minutes": [None, None, 60, -1440, 99_999],
        "in_minutes": [None, None, 0, 45],
    }
    makers = [
        *[lambda: YES] * 7,
        *(lambda fixed=fixed: fixed for fixed in (NO, DONE, DONE, TABLE, MARIA, MARIA)),
        lambda: Answer(choice=chance.randint(-2, 4)),
        lambda: made(
            c.BookTable,
            **when,
            party_size=[1, 4, 60],
            more_guests=[2, -9],
            offer=c.Offer.__args__,
            booking=["new", "another"],
        ),
        lambda: made(c.OrderDetails, **when, done=[True], another=[True]),
        *[
            lambda: c.AddDish(
                dish=chance.choice(DISHES), quantity=chance.choice([None, 2, 0, 900]), options=some(OPTIONS)
            )
        ]
        * 2,
        lambda: made(
            c.ChangeLine,
            action=["remove", "copy"],
            line=[1, 2, 9],
            named=DISHES,
            dish=DISHES,
            quantity=[0, 3, -1],
            only=[0, 1],
            options=[some(OPTIONS)],
            without=[some(OPTIONS)],
        ),
        lambda: made(
            c.NoteGuest,
            name=["Sam"],
            phone=["415", "555 0177", "none"],
            calling_number=[True, False],
            notes=[["booth"]],
            unnamed_allergy=["stated", "possible"],
        ),
        lambda: c.NoteGuest(allergies=some(FOODS), not_allergies=some(FOODS)),
        lambda: c.Redo(detail=chance.choice(c.Detail.__args__), unusable=chance.random() < 0.3),
        lambda: made(
            c.LookUp,
            purpose=c.Purpose.__args__,
            kind=c.BookingKind.__args__,
            code=[*codes, "12", "000000"],
            name=["Lopez"],
            date=[FRIDAY],
            no_code=[True],
        ),
        lambda: made(c.TellStaff, message=["Ring me."], kind=["person", "complaint"], requested=[False]),
        lambda: c.AskMenu(
            about=chance.choice(c.AskMenu.model_fields["about"].annotation.__args__),
            dishes=some(DISHES[:-1]),
            foods=some(FOODS),
        ),
        lambda: c.AskVenue(about=chance.choice(c.AskVenue.model_fields["about"].annotation.__args__)),
        lambda: c.Steer(move=chance.choice([move for move in c.Move.__args__ if move not in ("goodbye", "not_now")])),
        lambda: c.Steer(move="unclear", guess=c.Held.of(chance.choice([TABLE, c.AddDish(dish="Cola"), c.LookUp()]))),
    ]
    return chance.choice(makers)()


def stated_by(write):
    """What the caller must have heard."""
    if isinstance(write, effects.SaveTable):
        booking = write.booking
        return [f"table for {say_number(booking.party_size)}", say_time(booking.time), booking.name, *booking.allergies]
    if isinstance(write, effects.SaveOrder):
        return [*map(dish, write.request.lines), write.request.name, *write.request.allergies]
    if isinstance(write, effects.RemoveAllergies):
        return write.allergies
    return [write.name] if isinstance(write, effects.LeaveMessage) else ["cancel it", write.details["name"]]


def rows(restaurant):
    """Less the needs, which are added with no read-back."""
    stored = (*restaurant.reservations, *restaurant.orders, *restaurant.messages)
    return [row.model_dump(exclude={"allergies", "notes", "revision", "alert"}) for row in stored]


def assert_a_table_can_still_be_booked(restaurant, call):
    for _ in range(20):
        if call.state.tasks:
            call.say(c.Steer(move="never_mind"))
    assert not call.state.tasks
    call.say(c.BookTable(date="2027-04-01", time="12:00", party_size=2, booking="another"), MARIA)
    call.say(YES)
    assert ("Thu 12:00", 2) in restaurant.tables


def test_no_sequence_of_commands_passes_a_cap_or_learns_a_number(tmp_path):
    folder = shutil.copytree(SAMPLE_VENUE, tmp_path / "venue")
    with (folder / "venue.toml").open("a") as venue:
        venue.write("\n[limits]\nbookings_per_call = 1\norders_per_call = 1\nmessages_per_call = 1\n")
    restaurant = Restaurant(folder)
    for number in range(CALLS // 2):
        restaurant.empty()
        chance, code, call = Random(number), restaurant.reserve(SATURDAY), restaurant.call()
        restaurant.house.book.change(code, {"phone": "+12078675309"})
        for turn in ([TABLE, MARIA], [c.AddDish(dish="Cola"), DONE], [c.TellStaff(message="Hello there.")]):
            call.say(*turn)
            call.say(YES)
        for _ in range(TURNS):
            reply = call.say(*(any_command(chance, [code]) for _ in range(chance.choice([1, 1, 2]))))
            assert "eight six seven" not in reply.partition("code is")[0]
            assert "2078675309" not in f"{call.state.caller} {call.state.question} {call.state.receipts}"
        assert [len(restaurant.reservations), len(restaurant.orders), len(restaurant.messages)] == [2, 1, 1]


def test_any_sequence_of_commands():
    restaurant, kinds_written = Restaurant(), set()
    for number in range(CALLS):
        chance, allergies, played = Random(number), set(), []
        restaurant.empty()
        codes, call = [restaurant.reserve(SATURDAY)], restaurant.call(chance.choice([None, PHONE]))
        for _ in range(TURNS):
            turn = [any_command(chance, codes) for _ in range(chance.choice([1, 1, 1, 2, 3]))]
            heard, asked, before, count = chance.random() < 0.9, call.state.question, rows(restaurant), len(call.writes)
            given, as_it_was = call.state, call.state.model_copy(deep=True)
            played += [asked] if heard and asked and asked.terms else []
            assert call.say(*turn, heard=heard)
            assert given == as_it_was

            for write in call.writes[count:]:
                assert heard and YES in turn and NO not in turn and write.terms == asked.terms
                said = " ".join(each.text for each in played if each.task == asked.task)
                assert all(fact in said for fact in stated_by(write)), (write, said)
                assert {
                    *getattr(getattr(write, "booking", None) or getattr(write, "request", None), "allergies", allergies)
                } >= allergies
                allergies -= {*write.allergies} if isinstance(write, effects.RemoveAllergies) else set()
                kinds_written.add(type(write))
            assert len(call.writes) - count == 1 or rows(restaurant) == before
            allergies |= {food for command in turn for food in getattr(command, "allergies", ())}
            assert allergies <= {*call.state.caller.allergies}
            assert DeskState.model_validate_json(call.state.model_dump_json()) == call.state
            if call.ended:
                break
        else:
            assert_a_table_can_still_be_booked(restaurant, call)
    assert len(kinds_written) >= 4
