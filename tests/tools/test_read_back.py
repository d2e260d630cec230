"""Whatever was misheard can be put right at the read-back. Turns are written as Whisper writes them."""

import numpy as np
import pytest

from hostline.providers.local.whisper import WhisperModel, listening_prompt
from hostline.voice.expectation import YES_OR_NO
from tests.support import EVERY_DETAIL, booked, converse, speech

TABLE = {"date": "2027-03-05", "time": "19:30", "party_size": 4, "name": "Maria Lopez", "phone": "+14155550132"}
ORDER = ["Two large pepperoni pizzas and a tiramisu", "that's all", "Maria Lopez", "415 555 0132"]
LOPES, ENDS_IN_3, AREA_510 = {"name": "Maria Lopes"}, {"phone": "+14155550133"}, {"phone": "+15105550132"}

# A bar divides turns.
TABLE_FIXES = {
    "No, five.": {"party_size": 5},
    "No, for to people.": {"party_size": 2},
    "No.|The number of people.|To.": {"party_size": 2},
    "No, not Friday, Thursday.": {"date": "2027-03-04"},
    "No, I said 12, not 5.": {"date": "2027-03-12"},
    "Not 730, 830.": {"time": "20:30"},
    "No, at ate.": {"time": "20:00"},
    "No, eight o'clock.|No, 7, not 8.": {"time": "19:00"},
    "No, it's Marie Lopez.": {"name": "Marie Lopez"},
    "It's Mario, not Maria.": {"name": "Mario Lopez"},
    "No, it's Lopes.": LOPES,
    "Not Lopez, Lopes.": LOPES,
    "L-O-P-E-S": LOPES,
    "Lopez with an S.": LOPES,
    "It's S, not Z.": LOPES,
    "The last letter is S.": LOPES,
    "No, it's Lopez.|LOP, ES": LOPES,
    "No, my surname is Gomez.": {"name": "Maria Gomez"},
    "My last name is wrong.|Chen.": {"name": "Maria Chen"},
    "No, it's 415-555-0133.": ENDS_IN_3,
    "No, the last digit is three.": ENDS_IN_3,
    "It ends in 0133.": ENDS_IN_3,
    "No, 0133.": ENDS_IN_3,
    "No, it's 0133, not 0132.": ENDS_IN_3,
    "No, it's three at the end.": ENDS_IN_3,
    "The phone number is wrong.|It ends in 0133.": ENDS_IN_3,
    "No, the area code is 510.": AREA_510,
    "It's 510, not 415.": AREA_510,
}
SPOKEN_FIXES = {
    "No, five people.": {"party_size": 5},
    "No, it's on Saturday.": {"date": "2027-03-06"},
    "No, at six thirty.": {"time": "18:30"},
    "No, my last name is Johnson.": {"name": "Maria Johnson"},
    "No, the last digit is three.": ENDS_IN_3,
    "No, it ends in zero one three three.": ENDS_IN_3,
}
PIZZAS = [(2, "Pepperoni Pizza"), (1, "Tiramisu")]
ORDER_FIXES = {
    "No, three pizzas.": ([(3, "Pepperoni Pizza"), (1, "Tiramisu")], {}),
    "No.|Three pizzas.": ([(3, "Pepperoni Pizza"), (1, "Tiramisu")], {}),
    "No, three.|The pizzas.": ([(3, "Pepperoni Pizza"), (1, "Tiramisu")], {}),
    "No, it's Margherita, not Pepperoni.": ([(2, "Margherita Pizza"), (1, "Tiramisu")], {}),
    "No, I said lasagna.|The tiramisu.": ([(2, "Pepperoni Pizza"), (1, "Lasagna")], {}),
    "No, the last digit is three.": (PIZZAS, ENDS_IN_3),
    "No, it's Lopes with an S.": (PIZZAS, LOPES),
}


@pytest.fixture(scope="module")
def whisper():
    return WhisperModel()


async def table_after(manager, session, *turns):
    result = await converse(session, EVERY_DETAIL, *turns)
    assert (result.session.awaiting, booked(manager)) == ("confirmation", [])
    await session.send_text("Yes.")
    [row] = booked(manager)
    return {field: row[field] for field in TABLE}


@pytest.mark.parametrize("turns", TABLE_FIXES)
async def test_a_table_is_put_right(manager, session, turns):
    assert await table_after(manager, session, *turns.split("|")) == TABLE | TABLE_FIXES[turns]


@pytest.mark.parametrize("said", SPOKEN_FIXES)
@pytest.mark.long
async def test_a_table_is_put_right_by_voice(manager, session, whisper, said):
    samples = np.pad(np.frombuffer(speech(said), np.int16) / np.float32(32768), (6400, 3200))
    vocabulary = [item.name for item in manager.runtime.services.house(None).menu.items]
    text = whisper.transcribe(samples, prompt=listening_prompt(YES_OR_NO, vocabulary))
    assert await table_after(manager, session, text) == TABLE | SPOKEN_FIXES[said], text


@pytest.mark.parametrize("hum", ["Uh-huh.", "Mm-hmm.", "Mm-mm."])
async def test_a_hum_books_nothing_and_the_question_stays_open(manager, session, hum):
    assert await table_after(manager, session, hum) == TABLE


@pytest.mark.parametrize("turns", ORDER_FIXES)
async def test_an_order_is_put_right(open_manager, turns):
    manager = await open_manager(now="2027-03-01T12:00:00-08:00")
    session = await manager.create()
    await session.start()
    state = (await converse(session, *ORDER, *turns.split("|"), "Yes.")).session.state
    lines, caller = ORDER_FIXES[turns]
    assert state["order"]["code"]
    assert [(line["quantity"], line["item"]) for line in state["order"]["lines"]] == lines
    assert state["caller"].items() >= ({"name": TABLE["name"], "phone": TABLE["phone"]} | caller).items()
