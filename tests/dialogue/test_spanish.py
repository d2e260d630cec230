"""Whole calls in Spanish, through the vendors' real plugins. The model's calls are written out."""

import asyncio
import re
import shutil
from dataclasses import replace
from functools import cache

import pytest

from hostline import App, Question, Reply, SessionConfig, load_app, tool
from hostline.conversation import caller_agreed
from hostline.providers.failover.tts import stored_clips
from hostline.providers.local.piper import locate
from restaurant.dialogue.english import LOCALES
from restaurant.venue import SAMPLE_VENUE
from tests.good_model import FRIDAY, NO, YES, guest, steer, table
from tests.language.test_catalogues import APP, forms, lines_in
from tests.loopback import Call, Fault, OpenAI, Say
from tests.spoken import Phone, eventually
from tests.support import booked, write_venue
from tests.vendors import Guest, loopback_vendors, settings_for

TO_SPANISH, TO_ENGLISH = (Call("set_language", {"language": code}) for code in ("es", "en"))
ANA = guest(name="Ana Ruiz", phone="4155550132")
REQUEST = "Somos cuatro, el viernes a las siete y media, a nombre de Ana Ruiz, 415 555 0132"
WHOLE = [table(date=FRIDAY, time="19:30", party_size=4, booking="new"), ANA]
ROW = {"date": FRIDAY, "time": "19:30", "party_size": 4, "name": "Ana Ruiz", "phone": "+14155550132"}
NO_MODEL = "en este momento no puedo entender español"
ALSO_SPANISH_OR_A_NAME = {"a", "o", "no", "me", "has", "he", "soy", "once", "total", "come", "extra", "personal"}
ALSO_SPANISH_OR_A_NAME |= {"table", "ranch", "pepperoni", "kitchen"}


class Model:
    """Answers each turn with the calls that the test gives for it."""

    def __init__(self):
        self.answer = self.request = None

    def __call__(self, request):
        self.request = request
        return Say("Hay estacionamiento en la calle.") if request.messages[-1].tool_results else self.answer

    async def hears(self, session, text, *calls):
        self.answer = list(calls)
        return (await session.send_text(text)).reply


@cache
def english_words():
    menu = " ".join((SAMPLE_VENUE / name).read_text() for name in ("menu.csv", "modifiers.csv"))
    lines = " ".join(form for _, line in lines_in("hostline") | lines_in(*APP) for form in forms(line))
    text = f"{menu} {lines} monday tuesday friday two four five seven eight nine zero"
    shared = {"pizza", "pizzas", "pasta", "gluten", "cola", "extras", "alfredo", "pesto", "penne", "fettuccine"}
    return {*re.findall(r"[a-z]+", re.sub(r"\{.*?\}", "", text).lower())} - ALSO_SPANISH_OR_A_NAME - shared


def english_in(session):
    said = " ".join(turn.text for turn in session.transcript if turn.role == "agent")
    return {*re.findall(r"\w+", said.lower())} & english_words()


def house(manager):
    return manager.runtime.services.house(None, None)


@pytest.fixture
def model():
    return Model()


@pytest.fixture
async def openai(model):
    async with OpenAI(model, first_token_s=0, tokens_per_s=10_000) as server:
        yield server


@pytest.fixture
async def hosted(open_manager, openai):
    return await open_manager(**settings_for(openai=openai))


async def dial(manager, language="es-MX", **config):
    session = await manager.create(SessionConfig(language=language, **config))
    await session.start()
    return session


async def test_a_booking_with_its_detours(open_manager, openai, model, tmp_path):
    manager = await open_manager(**settings_for(openai=openai), venue=write_venue(tmp_path / "venue"))
    first, call = await dial(manager), await dial(manager)
    await model.hears(first, "Cuatro el viernes, Luis Mora", WHOLE[0], guest(name="Luis Mora", phone="4155550177"))
    await model.hears(first, "Sí", YES)

    assert call.transcript[0].text.startswith("Gracias por llamar a Test Kitchen. Soy un asistente automático.")
    assert await model.hears(call, "Quiero una mesa", table(booking="new")) == "¿Para qué día?"
    assert "Perdón, no le entendí." in await model.hears(call, "Este, bueno", steer("unclear"))
    full = await model.hears(call, "El viernes a las siete y media, somos cuatro", WHOLE[0])
    assert "no tengo mesa a esa hora" in full and "las nueve de la noche" in full
    await model.hears(call, "A las nueve", table(time="21:00"))
    await model.hears(call, "Soy alérgica al maní", guest(allergies=["maní"]))
    spoken = guest(name="Ana Ruiz", phone="cuatro quince, cinco cincuenta y cinco, cero uno treinta y dos")
    assert await model.hears(call, "Ana Ruiz, y mi teléfono", spoken) == (
        "Le confirmo: una mesa para cuatro personas, el viernes cinco, a las nueve de la noche, a nombre de Ana Ruiz, "
        "teléfono cuatro uno cinco, cinco cinco cinco, cero uno tres dos, con alergia a cacahuate. "
        "¿Hago la reservación?"
    )
    changed = await model.hears(call, "No, somos tres", NO, table(party_size=3))
    assert changed == "Muy bien, una mesa para tres personas. ¿Hago la reservación?"
    assert "Su reservación está confirmada" in await model.hears(call, "Sí", YES)
    [row] = [row for row in booked(manager) if row["name"] == "Ana Ruiz"]
    assert row | ROW | {"time": "21:00", "party_size": 3, "allergies": ["peanut"]} == row
    assert "This call is in Spanish" in str(model.request.messages)

    assert "¿Hago la cancelación?" in await model.hears(call, "Cancélela", Call("look_up", {"purpose": "cancel"}))
    await model.hears(call, "Sí, por favor", YES)
    assert [each["status"] for each in booked(manager) if each["code"] == row["code"]] == ["cancelled"]
    assert await model.hears(call, "Adiós", steer("goodbye")) == "Gracias por llamar. Hasta luego."
    assert english_in(call) == set()


async def test_an_order_with_its_detours(hosted, model):
    call = await dial(hosted)
    asked = await model.hears(call, "Dos de pepperoni", Call("add_dish", {"dish": "Pepperoni Pizza", "quantity": 2}))
    assert "pequeño, mediano o grande?" in asked
    await model.hears(call, "Grandes", Call("change_line", {"line": 1, "options": ["grande", "Mushrooms"]}))
    salad = Call("add_dish", {"dish": "House Salad", "without": ["cebolla"]})
    assert "¿qué aderezo prefiere" in await model.hears(call, "Una ensalada de la casa sin cebolla", salad)
    await model.hears(call, "El tercero", Call("reply", {"choice": 3}))
    price = await model.hears(call, "¿Y el té?", Call("ask_menu", {"about": "price", "dishes": ["Iced Tea"]}))
    assert "té helado a tres dólares con cincuenta centavos" in price
    await model.hears(call, "Un brownie", Call("add_dish", {"dish": "Peanut Butter Brownie"}))
    warned = await model.hears(call, "Mi hijo es alérgico a los cacahuetes", guest(allergies=["cacahuetes"]))
    assert "el menú indica cacahuates en su orden de brownie" in warned
    await model.hears(call, "Quítelo", Call("change_line", {"action": "remove", "line": 3}))
    for about in ("list", "options", "description", "contains", "free_of", "diet", "cheapest", "recommended", "total"):
        dishes = ["Garden Pizza"] * (about in ("options", "description", "contains"))
        await model.hears(call, "Una pregunta", Call("ask_menu", {"about": about, "dishes": dishes}))
    read_back = await model.hears(
        call, "Es todo, para las seis", Call("order_details", {"done": True, "time": "18:00"}), ANA
    )
    assert (
        "dos pizzas de pepperoni en tamaño grande con champiñones y una ensalada de la casa con queso azul, "
        "sin cebolla, para recoger a las seis de la tarde"
    ) in read_back
    assert "sesenta y un dólares con noventa y dos centavos" in await model.hears(call, "Sí", YES)
    [order] = house(hosted).orders.page().items
    assert [(line.item, line.variation, line.quantity, sorted(line.options)) for line in order.lines] == [
        ("Pepperoni Pizza", "Large", 2, ["Mushrooms"]),
        ("House Salad", None, 1, ["Blue cheese", "No onions"]),
    ]
    assert (order.total_cents, order.allergies) == (6192, ["peanuts"])
    assert english_in(call) - {"brownie"} == set()


async def test_questions_and_messages(hosted, model):
    call = await dial(hosted)
    hours = await model.hears(call, "¿A qué hora abren?", Call("ask_venue", {"about": "hours"}))
    assert hours.startswith("Abrimos hoy, lunes primero, desde las once y media de la mañana hasta las dos y media")
    await model.hears(call, "¿Hay estacionamiento?", Call("search_documents", {"question": "Is there parking?"}))
    await model.hears(call, "¿Tiene gluten el aire?", Call("search_documents", {"question": "Is there gluten dust?"}))
    await model.hears(call, "Sí, Ana Ruiz", YES, ANA)
    await model.hears(call, "Sí", YES)
    await model.hears(call, "Somos veinte", table(party_size=20, date=FRIDAY, booking="new"))
    assert "Quiere una mesa para 20 el viernes" in await model.hears(call, "Sí", YES)
    await model.hears(call, "Correcto", YES)
    assert {each.kind for each in house(hosted).inbox.page().items} == {"question", "large_party"}
    assert english_in(call) == set()


@pytest.mark.parametrize("words", ["No", "Pues no", "Claro que no", "Espere"])
async def test_a_no_vetoes_a_models_yes(hosted, model, words):
    call = await dial(hosted)
    await model.hears(call, REQUEST, *WHOLE)
    await model.hears(call, words, YES)
    assert booked(hosted) == []
    await model.hears(call, "No hay problema, adelante", YES)
    assert len(booked(hosted)) == 1


async def test_the_callers_words_choose_the_language_of_their_call_alone(open_manager, hosted, openai, model):
    call, other = await dial(hosted, "en"), await dial(hosted, "en")
    assert (await model.hears(call, REQUEST, TO_SPANISH, *WHOLE)).startswith("Le confirmo: una mesa")
    assert await model.hears(other, "A table", table(booking="new")) == "What day would you like?"
    refused = await model.hears(other, "Auf Deutsch bitte", Call("set_language", {"language": "de"}))
    assert refused == "I'm sorry, I can't speak that language. What day would you like?"

    resumed = await (await open_manager(**settings_for(openai=openai))).get(call.id)
    assert "Su reservación está confirmada" in await model.hears(resumed, "Sí", YES)
    assert await model.hears(resumed, "In English", TO_ENGLISH) == "Of course, let's speak English. How can I help?"
    assert [row | ROW == row for row in booked(hosted)] == [True]


@pytest.mark.parametrize(
    "words",
    ["Hola", "Hola, quiero reservar una mesa", "Dos pizzas para llevar", "No hablo inglés", "Spanish, please", REQUEST],
)
async def test_no_shortcut_keeps_spanish_from_the_hosted_model(hosted, model, words):
    assert "hablemos en español" in await model.hears(await dial(hosted, "en"), words, TO_SPANISH)


@pytest.mark.parametrize(
    ("language", "words"), [("es", "Quiero una mesa para 4"), ("en", "¿Habla español?"), ("en", "Hola")]
)
async def test_with_only_local_models_a_number_is_taken(manager, language, words):
    call = await dial(manager, language)
    result = await call.send_text(words)
    assert NO_MODEL in result.reply and result.session.awaiting == "phone"
    assert "no parece estar completo" in (await call.send_text("415")).reply
    await call.send_text("4155550199")
    assert "cero uno tres dos" in (await call.send_text("415 555 0132")).reply
    [message] = house(manager).inbox.page().items
    assert message.phone == "+14155550132" and "call back, in Spanish" in message.text
    assert (await call.send_text("Gracias")).reply == "Gracias por llamar. Hasta luego."


async def test_with_only_local_models_a_caller_id_is_rung_back_and_goodbye_is_understood(manager):
    call = await dial(manager, calling_number="+14155550199", telephone=True)
    await call.send_text("Quiero hacer una reserva")
    assert [message.phone for message in house(manager).inbox.page().items] == ["+14155550199"]
    other = await dial(manager)
    await other.send_text("Quiero hacer una reserva")
    assert (await other.send_text("Bueno, adiós")).session.status == "ended"


async def test_the_local_model_takes_a_caller_who_asks_for_english(manager):
    call = await dial(manager)
    await call.send_text("Hola")
    await call.send_text("English, please")
    assert (await call.send_text("I'd like to book a table")).reply == "What day would you like?"


async def test_a_yes_needs_no_hosted_model_and_the_draft_outlasts_an_outage(open_manager, openai, model):
    manager = await open_manager(**settings_for(openai=openai), retry_first_s=60)
    call, other = await dial(manager), await dial(manager)
    await model.hears(call, REQUEST, *WHOLE)
    await model.hears(other, REQUEST, *WHOLE)
    openai.fail(Fault.SERVER_ERROR, times=None)
    assert "está confirmada" in await model.hears(call, "Sí, gracias")
    assert NO_MODEL in await model.hears(other, "Sí, pero a las ocho")
    assert len(booked(manager)) == 1 and other.record.state["reservation"]["time"] == "19:30"


@pytest.mark.virtual_time
async def test_the_transcriber_and_the_voice_follow_the_caller(open_manager, model):
    async with loopback_vendors(model) as vendors:
        manager = await open_manager(**vendors.settings, patience_s=20)
        await asyncio.to_thread(manager.runtime.warm_up, audio=True)
        session = await manager.create()
        caller = await Guest(vendors).join(session)
        for words, calls in [
            ("Una mesa por favor", [TO_SPANISH, *WHOLE]),
            ("Sí claro", [YES]),
            ("En inglés", [TO_ENGLISH]),
        ]:
            model.answer = calls
            await caller.tell(words)
        await session.stop()
    assert len(booked(manager)) == 1 and session.metrics.error_count == 0
    assert [str(query["language"]).strip("[']") for query in vendors.stt.requests] == ["en", "es", "en"]
    spoken = {body["transcript"].strip(): body["language"] for body in vendors.tts.requests if "transcript" in body}
    assert (spoken["¿Hago la reservación?"], spoken["Of course, let's speak English."]) == ("es", "en")


@pytest.mark.virtual_time
@pytest.mark.long
async def test_the_keypad_silence_and_the_recording_notice_with_no_vendor(open_manager, tmp_path):
    voice = tmp_path / "es_MX-test-medium.onnx"  # Any voice will do to show that it is the one chosen.
    for suffix in ("", ".json"):
        (tmp_path / f"{voice.name}{suffix}").symlink_to(f"{locate('en_US-john-medium')}{suffix}")
    manager = await open_manager(piper_voices=str(voice))
    phone = await Phone().reach(manager, "Hola", language="es", record=True)
    await phone.session.wait_until_quiet()
    for key in "4155550132":
        phone.session.press_key(key)
    await eventually(lambda: house(manager).inbox.page().items)
    await phone.session.wait_until_quiet()
    await eventually(lambda: phone.session.status != "active")
    said = phone.said("agent")
    assert said[0] == "Esta llamada se está grabando." and said[-2].startswith("¿Sigue ahí? Si no es correcto")
    assert phone.session.record.end_reason == "silence" and english_in(phone.session) == set()
    assert any((tmp_path / "data").rglob("*")) and phone.session.metrics.error_count == 0


@pytest.mark.virtual_time
@pytest.mark.long
async def test_with_no_voice_left_the_stored_apology_is_spanish(open_manager, model):
    async with loopback_vendors(model) as vendors:
        vendors.tts.fail(Fault.SERVER_ERROR, times=None)
        manager = await open_manager(**vendors.settings, tts="cartesia")
        phone = await Phone(24_000).dial(manager, language="es")
        await eventually(lambda: phone.session.status != "active")
    clip = stored_clips()["cannot_go_on.es"]
    assert clip[len(clip) // 4 * 2 :][:200] in b"".join(pcm for _, pcm in phone.played)
    assert any("problemas técnicos" in line for line in phone.said("agent"))


async def test_the_time_limit(manager):
    call = await dial(manager, max_session_duration_s=1)
    await call.expire()
    assert "límite de tiempo" in call.transcript[-1].text


async def test_any_apps_courtesies_and_consent(open_manager, openai, model):
    from livekit.agents import RunContext

    @tool
    async def book(context: RunContext) -> Reply:
        """Book it."""
        if caller_agreed(context.session.history.items, "it"):
            return Reply(line="Hecho.")
        return Reply(question=Question(text="¿Lo reservo?", subject="it"))

    manager = await open_manager(App(agents=[], tools=[book]), **settings_for(openai=openai))
    call = await dial(manager, tools=["book"])
    assert await model.hears(call, "Resérvelo", Call("book", {})) == "¿Lo reservo?"
    assert await model.hears(call, "Eh", Call("ask_again", {})) == "Perdón, no le entendí. ¿Lo reservo?"
    assert await model.hears(call, "Sí", Call("book", {})) == "Hecho."
    assert await model.hears(call, "Adiós", Call("end_call", {})) == "Gracias por llamar. Hasta luego."
    assert english_in(call) == set()


async def test_one_more_file_is_one_more_language(open_manager, openai, model, tmp_path):
    folder = shutil.copytree(LOCALES, tmp_path / "locales")
    french = {
        "Thanks for calling. Goodbye.": "Merci de votre appel. Au revoir.",
        "{hour} thirty": "{hour} heures et demie",
        "{clock} in the evening": "{clock} du soir",
        "Shall I book it?": "Je réserve ?",
    }
    entries = [f'msgid "{english}"\nmsgstr "{line}"\n' for english, line in french.items()]
    (folder / "fr.po").write_text("\n".join([*entries, 'msgctxt "word"\nmsgid ":no"\nmsgstr "non"\n']), "utf-8")
    manager = await open_manager(replace(load_app(), locales=folder), **settings_for(openai=openai))
    call = await dial(manager, "en")
    read_back = await model.hears(
        call, "Merci, je réserve pour quatre", Call("set_language", {"language": "fr"}), *WHOLE
    )
    for words in ("vendredi", "sept heures et demie du soir", "quatre un cinq", "Je réserve"):
        assert words in read_back
    await model.hears(call, "Non", YES)
    assert booked(manager) == []
    assert "Merci de votre appel" in await model.hears(call, "Au revoir", steer("goodbye"))
