"""Whole calls to a venue with a real one's habits: by the local model, and by a hosted model's tool calls."""

import asyncio
import datetime as dt
from contextlib import AsyncExitStack
from uuid import uuid4

import httpx
import pytest

from hostline import SessionConfig
from hostline.server.api import create_api
from restaurant.reservations.reservation import Booking
from tests.good_model import NO, YES, good_model, guest, table
from tests.loopback import Call, OpenAI
from tests.loopback.faults import Fault
from tests.loopback.twilio_api import Twilio
from tests.serving import until
from tests.support import write_venue
from tests.vendors import settings_for

TODAY, FRIDAY, PHONE, SENDER = "2027-03-03", "2027-03-05", "+13125550160", "+13125550143"
VENUE = """\
name = "Forno"
timezone = "America/Chicago"
phone = "(312) 555-0142"
[hours]
daily = "11am-10pm"
[reservations]
tables = [4, 4]
joins = [["4-1", "4-2"]]
"""
TEXTS = f'[texts]\nfrom = "{SENDER}"\n'
MENU = """\
name,category,price,allergens,modifier_groups,dietary,available,recommended,halves
Margherita Pizza,Pizzas,14,gluten,Toppings,vegetarian,,,yes
Hawaiian Pizza,Pizzas,18,gluten,Toppings,,,yes,yes
Calzone,Pizzas,16,gluten,Toppings,,,,
Chopped Salad,Salads,10,none,,vegan,,,
Lunch Special,Lunch,9,gluten,,,Tue-Fri 11:30-14:30,,
"""
MODIFIERS = "group,option,price,allergens\nToppings,Mushrooms,3,none\nToppings,Anchovies,3,fish\n"


def dish(name, **details):
    return Call("add_dish", {"dish": name, **details})


CALLS = {
    (ME := "I'm Dana Reed, and my number is 312 555 0160"): guest(name="Dana Reed", phone=PHONE),
    (DONE := "That's all"): Call("order_details", {"done": True}),
    (FOR_FOUR := "A table for four on Friday at seven"): table(date=FRIDAY, time="19:00", party_size=4, booking="new"),
    "A table for eight on Friday at seven": table(date=FRIDAY, time="19:00", party_size=8, booking="new"),
    "Yes please": YES,
    "Yes, speaking": YES,
    "No": NO,
    "Dana Reed": guest(name="Dana Reed"),
    "What do you recommend?": Call("ask_menu", {"about": "recommended"}),
    "Is there anything vegan?": Call("ask_menu", {"about": "diet", "foods": ["vegan"]}),
    "I'd like a pizza, half margherita and half hawaiian": dish("pizza", halves=["margherita", "hawaiian"]),
    "A margherita with mushrooms on half": dish("Margherita Pizza", halves=["mushrooms"]),
    "A calzone with mushrooms on half": dish("Calzone", halves=["mushrooms"]),
    "And a chopped salad with the dressing on the side": dish("Chopped Salad", note="dressing on the side"),
    "I'm allergic to fish": guest(allergies=["fish"]),
    "I'd like a calzone with anchovies": dish("Calzone", options=["anchovies"]),
    "Can I get the lunch special": dish("Lunch Special"),
    "I'll pick it up tomorrow at noon": Call("order_details", {"date": "2027-03-04", "time": "12:00"}),
    "Could you put me on the waitlist for seven?": table(waitlist="join"),
    "Please take me off the waitlist": table(waitlist="leave"),
    "We're running late": Call("running_late", {}),
    "About ten minutes": Call("running_late", {"later_minutes": 10}),
    "We're stuck in traffic and will be half an hour late": Call("running_late", {"later_minutes": 30}),
    (SCARF := "I think I left my green scarf there last night"): Call(
        "tell_staff", {"kind": "lost_property", "thing": "green scarf", "message": SCARF}
    ),
    (CATERING := "I'd like to arrange catering for sixty people"): Call(
        "tell_staff", {"kind": "event", "guests": 60, "message": CATERING}
    ),
    "June 12th": Call("tell_staff", {"kind": "event", "date": "2027-06-12"}),
    "It's a wedding": Call("tell_staff", {"kind": "event", "occasion": "wedding"}),
    "make it 3 people": table(party_size=3),
}


class Forno:
    def __init__(self, manager, twilio):
        self.manager, self.twilio, self.house = manager, twilio, manager.runtime.services.house(None)
        self.book = self.house.book

    async def call(self, *turns, number=None):
        """Returns the replies."""
        session = await self.manager.create(SessionConfig(calling_number=number))
        await session.start()
        return [(await session.send_text(turn)).reply for turn in turns]

    async def text(self, body, *, number=PHONE, sid=None, signature=None):
        fields = {"From": number, "To": SENDER, "Body": body, "MessageSid": sid or f"SM{uuid4().hex}"}
        url = "http://forno.test/v1/twilio/sms"
        headers = {"X-Twilio-Signature": signature or self.twilio.signature(url, fields)}
        async with httpx.AsyncClient(transport=httpx.ASGITransport(create_api(self.manager))) as client:
            return (await client.post(url, data=fields, headers=headers)).status_code

    async def delivered(self):
        """The texts that Twilio has taken, once none is on its way."""

        def is_settled():
            self.house.texts.settle()
            return all(text.status != "sending" for text in self.house.texts.page().items)

        await until(is_settled)
        return self.twilio.bodies

    def reserve(self, day=FRIDAY, at="19:00", size=4, phone=PHONE, **details):
        booking = Booking(date=day, time=at, party_size=size, name="Dana Reed", phone=phone, **details)
        return self.book.reserve(booking, request_key=uuid4().hex).code


@pytest.fixture
async def open_forno(open_manager, tmp_path):
    async with AsyncExitStack() as stack:

        async def open_one(more="", *, hosted=False, account=True):
            folder = write_venue(tmp_path / "forno", VENUE + more)
            (folder / "menu.csv").write_text(MENU)
            (folder / "modifiers.csv").write_text(MODIFIERS)
            twilio = await stack.enter_async_context(Twilio())
            settings = twilio.settings if account else {}
            if hosted:
                model = OpenAI(good_model(CALLS), first_token_s=0, tokens_per_s=10_000)
                settings |= settings_for(openai=await stack.enter_async_context(model)) | {"shortcuts": False}
            return Forno(await open_manager(venue=folder, now=f"{TODAY}T17:40", **settings), twilio)

        yield open_one


@pytest.fixture(params=["local", "hosted"])
def either(request, engine, open_forno):
    return lambda more="": open_forno(more, hosted=request.param == "hosted")


async def test_the_menu_as_it_is(either):
    forno = await either()
    recommended, vegan, *_, read_back, _ = await forno.call(
        "What do you recommend?",
        "Is there anything vegan?",
        "I'd like a pizza, half margherita and half hawaiian",
        "A margherita with mushrooms on half",
        "And a chopped salad with the dressing on the side",
        *(DONE, ME, "Yes please"),
    )
    assert recommended.startswith("We recommend the hawaiian pizza.") and "we have the chopped salad." in vegan
    assert "half hawaiian pizza" in read_back and "dressing on the side" in read_back
    [order] = forno.house.orders.page().items
    assert [(line.item, line.options, line.note) for line in order.lines] == [
        ("Margherita Pizza", ["Half: Hawaiian Pizza"], ""),
        ("Margherita Pizza", ["Half: Mushrooms"], ""),
        ("Chopped Salad", [], "dressing on the side"),
    ]
    assert order.total_cents == 1800 + 1550 + 1000

    _, warned, refused = await forno.call(
        "I'm allergic to fish", "I'd like a calzone with anchovies", "A calzone with mushrooms on half"
    )
    assert "the anchovies lists fish" in warned and "can't do the calzone half and half" in refused

    too_late, *_ = await forno.call(
        "Can I get the lunch special", "I'll pick it up tomorrow at noon", DONE, ME, "Yes please"
    )
    assert "only served Tuesday to Friday from eleven thirty" in too_late and "added" not in too_late
    lunch = forno.house.orders.page().items[0]
    assert (lunch.lines[0].item, f"{lunch.pickup_at:%a %H:%M}") == ("Lunch Special", "Thu 12:00")


async def test_joined_tables_and_the_waitlist(either):
    forno = await either()
    await forno.call("A table for eight on Friday at seven", ME, "Yes please")
    assert [each.table for each in forno.book.page().items] == ["4-1+4-2"]
    full, _, read_back, done = await forno.call(
        FOR_FOUR, "Could you put me on the waitlist for seven?", ME, "Yes please"
    )
    assert "waitlist" in full and "Shall I put you on the waitlist?" in read_back and "isn't a booking" in done
    [entry] = forno.book.waitlist.page().items
    assert (str(entry.date), entry.time, entry.party_size, entry.status) == (FRIDAY, dt.time(19), 4, "waiting")
    asked, _ = await forno.call("Please take me off the waitlist", "Yes please", number=PHONE)
    assert "Friday" not in asked and forno.book.waitlist.find(entry.id).status == "cancelled"


async def test_running_late_lost_property_and_catering(either):
    forno = await either()
    code = forno.reserve(TODAY, "18:00")
    _, held, _ = await forno.call("We're running late", "Dana Reed", "About ten minutes", number=PHONE)
    assert "hold your table until six fifteen" in held and forno.book.find(code).late_minutes == 10
    await forno.call("We're stuck in traffic and will be half an hour late", "Dana Reed", "Yes please", number=PHONE)
    assert (forno.book.find(code).time, forno.book.find(code).late_minutes) == (dt.time(18, 30), None)

    await forno.call(SCARF, ME, "Yes please")
    await forno.call(CATERING, "June 12th", "It's a wedding", ME, "Yes please")
    event, lost = forno.house.inbox.page().items
    assert (lost.kind, lost.phone) == ("lost_property", PHONE) and "green scarf there last night" in lost.text
    assert event.kind == "event" and "Date: Saturday 2027-06-12. Guests: 60. Occasion:" in event.text
    assert "wedding" in event.text


async def test_a_returning_guest(either):
    forno = await either()
    forno.reserve(TODAY, allergies=["sesame"])
    who, _ = await forno.call(FOR_FOUR, "No", number=PHONE)
    assert who.endswith("Am I speaking with Dana?") and "sesame" not in who + _ and "Reed" not in who + _
    _, allergies, read_back, _ = await forno.call(FOR_FOUR, "Yes, speaking", "Yes please", "Yes please", number=PHONE)
    assert "sesame. Does that still apply?" in allergies and "allergy to sesame" in read_back
    new = forno.book.page().items[-1]
    assert (str(new.date), new.name, new.phone, new.allergies) == (FRIDAY, "Dana Reed", PHONE, ["sesame"])


@pytest.mark.parametrize(
    ("words", "is_dropped"),
    [
        ("He's still allergic, please keep it on there", False),
        ("She is still allergic, keep that", False),
        ("No", True),
    ],
)
async def test_an_earlier_allergy_is_dropped_only_for_a_clear_no(open_manager, words, is_dropped):
    manager = await open_manager()
    earlier = Booking(date=dt.date(2027, 3, 2), time=dt.time(19), party_size=2, name="Dana Reed", phone=PHONE)
    manager.runtime.services.of(None).reserve(earlier.model_copy(update={"allergies": ["egg"]}), request_key="a")
    session = await manager.create(SessionConfig(calling_number=PHONE))
    for turn in ("A table for four on Friday at seven", "Yes, speaking"):
        await session.send_text(turn)
    reply = (await session.send_text(words)).reply
    assert ("Shall I book it?" in reply and "egg" not in reply) == is_dropped and "What is the allergy" not in reply


async def test_texts_from_consent_to_stop(either):
    forno = await either(TEXTS)
    *_, offer, sent = await forno.call(FOR_FOUR, ME, "Yes please", "Yes please")
    [booked] = forno.book.page().items
    assert offer.endswith("by text, with any updates?") and "on its way" in sent
    [confirmation] = await forno.delivered()
    assert f"a table for 4, Fri Mar 5 at 7:00 pm. Code {booked.code}." in confirmation
    assert [await forno.text(body) for body in ("make it 3 people", "Yes please")] == [200, 200]
    assert forno.book.find(booked.code).party_size == 3 and "Shall I go ahead?" in (await forno.delivered())[1]
    before = len(await forno.delivered())
    await forno.text("Stop")
    forno.book.cancel(booked.code)
    await forno.call(FOR_FOUR, ME, "Yes please")
    assert len(await forno.delivered()) == before and forno.house.texts.standing(PHONE) == "stopped"


async def test_the_waitlist_offers_a_table_by_text(either):
    forno = await either(TEXTS)
    code = forno.reserve(size=8, phone="+13125550170")
    await forno.call(FOR_FOUR, "Could you put me on the waitlist for seven?", ME, "Yes please", "Yes please")
    forno.book.cancel(code)
    [offer] = await forno.delivered()
    assert "Reply YES by 5:55 pm" in offer and not forno.book.waitlist.offers()[0].needs_call
    await forno.text("YES")
    assert [each.party_size for each in forno.book.upcoming_for(PHONE)] == [4]


async def test_texts_are_held_to_the_limits_too(open_forno):
    forno = await open_forno(TEXTS + "[limits]\nmessages_per_number = 1\n")
    forno.house.texts.agree(PHONE)
    code = forno.reserve(size=8, phone="+13125550170")
    forno.book.waitlist.join(Booking(date=FRIDAY, time="19:00", party_size=2, name="D", phone=PHONE), request_key="a")
    forno.book.cancel(code)
    await forno.delivered()
    forno.house.blocked.set(PHONE, True)
    await forno.text("YES")
    assert "needs one of our staff" in (await forno.delivered())[-1] and forno.book.upcoming_for(PHONE) == []
    forno.house.blocked.set(PHONE, False)
    forno.reserve(TODAY)
    assert [await forno.text("Cancel") for _ in range(2)] == [200, 200]
    assert len(forno.house.inbox.page().items) == 1


async def test_nothing_is_texted_without_agreement_abroad_or_past_the_cap(open_forno):
    forno = await open_forno(TEXTS + "per_day = 2")
    await forno.call(FOR_FOUR, ME, "Yes please", "No")
    for abroad in ("+18765550123", "+442079460018"):
        forno.house.texts.agree(abroad)
        forno.book.cancel(forno.reserve(TODAY, phone=abroad))
    assert await forno.delivered() == []
    forno.house.texts.agree(PHONE)
    for at in ("18:00", "20:00", "21:30"):
        forno.reserve(TODAY, at)
    assert len(await forno.delivered()) == 2 and "per_day" in forno.house.texts.page().items[0].reason


@pytest.mark.parametrize("fault", [Fault.DROP, Fault.SERVER_ERROR, Fault.RATE_LIMITED])
async def test_a_retry_does_not_text_twice(open_forno, fault):
    forno = await open_forno(TEXTS)
    forno.twilio.fail(fault)
    forno.house.texts.agree(PHONE)
    forno.reserve()
    assert len(await forno.delivered()) == 1 and forno.house.texts.page().items[0].status == "sent"


async def test_twilios_own_block_is_taken_as_a_stop_and_staff_are_told_to_ring(open_forno):
    forno = await open_forno(TEXTS)
    code = forno.reserve(size=8, phone=None)
    forno.house.texts.agree(PHONE)
    forno.twilio.stopped.add(PHONE)
    forno.book.waitlist.join(Booking(date=FRIDAY, time="19:00", party_size=2, name="D", phone=PHONE), request_key="a")
    forno.book.cancel(code)
    assert await forno.delivered() == [] and len(forno.twilio.requests) == 1
    assert forno.house.texts.standing(PHONE) == "stopped" and forno.book.waitlist.offers()[0].needs_call


async def test_what_comes_in_is_signed_and_answered_once(open_forno):
    forno = await open_forno(TEXTS)
    forno.house.texts.agree(PHONE)
    code = forno.reserve(TODAY, "18:00")
    assert await forno.text("running late", signature="forged") == 403
    assert forno.book.find(code).late_minutes is None
    await asyncio.gather(*(forno.text("running late", sid="SM1") for _ in range(2)))
    assert len(await forno.delivered()) == 2 and forno.book.find(code).late_minutes == 0
    await forno.text("Cancel")
    assert forno.book.find(code).status == "confirmed" and "CANCEL" in forno.house.inbox.page().items[0].text


async def test_reminders_and_ready_orders_with_no_account_are_only_shown(open_forno):
    forno = await open_forno(TEXTS, account=False)
    forno.reserve(TODAY, "20:00")
    *_, apology = await forno.call("I'd like a calzone with anchovies", DONE, ME, "Yes please", "Yes please")
    forno.house.orders.mark(forno.house.orders.page().items[0].code, "ready")
    for _ in range(2):
        forno.manager.runtime.services.do_chores()
    texts = forno.house.texts.page().items
    assert sorted(text.kind for text in texts) == ["confirmation", "ready", "reminder"] and "can't text" in apology
    assert {text.status for text in texts} == {"not_sent"} and not forno.twilio.requests
