"""The catalogues against the source, and the values that they word."""

import datetime as dt
from functools import cache

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from hostline.conversation.redaction import CARD_MARK, redact_cards
from hostline.language import Languages, say_date, say_digits, say_list, say_phone, say_time
from hostline.language import catalogue as catalogues
from hostline.language.basic_words import plain_answer, with_digits
from hostline.language.catalogue import placeholders
from hostline.support.errors import HostlineError
from restaurant.dialogue.english import LOCALES, Lines
from restaurant.dialogue.english.values import dish
from restaurant.orders.order import OrderLine
from restaurant.venue import SAMPLE_VENUE
from restaurant.venue.profile import load_venue
from tests.support import ROOT

LANGUAGES = Languages(LOCALES)
SPANISH, MONDAY = LANGUAGES.get("es-MX"), dt.date(2027, 3, 1)
APP = ("agents", "tools", "restaurant")


@cache
def lines_in(*packages):
    found = (line for package in packages for line in extract_from_dir(ROOT / package))
    return {(context, text) for _, _, text, _, context in found}


def entries(folder):
    with (folder / "es.po").open("rb") as file:
        return {(entry.context, entry.id): entry for entry in read_po(file) if entry.id}


def forms(text):
    return [text] if isinstance(text, str) else text


@pytest.mark.parametrize("packages", [("hostline",), APP], ids=["runtime", "app"])
def test_every_line_in_the_source_has_spanish_with_its_placeholders(packages):
    spanish = entries(catalogues.LOCALES) | (entries(LOCALES) if packages == APP else {})
    assert lines_in(*packages) - spanish.keys() == set()
    for key in lines_in(*packages):
        entry = spanish[key]
        assert all(forms(entry.string)) and not entry.fuzzy, key
        assert all(placeholders(form) == placeholders(forms(entry.id)[-1]) for form in forms(entry.string)), key


def test_no_line_outlives_its_source():
    kept = {key for folder in (catalogues.LOCALES, LOCALES) for key in entries(folder)}
    assert {key for key in kept if key[0] not in ("word", "counted")} - lines_in("hostline") - lines_in(*APP) == set()


def test_a_line_that_was_never_marked_is_caught():
    english, spanish = (Lines(load_venue(SAMPLE_VENUE), MONDAY, LANGUAGES.get(tag)) for tag in ("en", "es"))
    names = [name for name in dir(Lines) if isinstance(getattr(Lines, name), str | tuple | dict) and name[0] != "_"]
    assert [name for name in names if getattr(english, name) == getattr(spanish, name)] == ["unnamed_allergy_note"]


@pytest.mark.parametrize(
    ("said", "words"),
    [
        (say_date(MONDAY, MONDAY, SPANISH), "hoy, lunes primero"),
        (say_date(dt.date(2027, 3, 5), MONDAY, SPANISH), "viernes cinco"),
        (say_date(dt.date(2027, 3, 31), MONDAY, SPANISH), "miércoles treinta y uno de marzo"),
        (say_date(dt.date(2028, 5, 1), MONDAY, SPANISH), "lunes primero de mayo de dos mil veintiocho"),
        (say_time(dt.time(19, 30), language=SPANISH), "las siete y media de la noche"),
        (say_time(dt.time(13, 15), language=SPANISH), "la una y cuarto de la tarde"),
        (say_time(dt.time(18, 5), language=SPANISH), "las seis y cinco de la tarde"),
        (say_time(dt.time(12), language=SPANISH), "las doce del mediodía"),
        (say_digits("401726", SPANISH), "cuatro cero uno, siete dos seis"),
        (say_phone("+34915550132", "US", SPANISH), "más tres cuatro, nueve uno cinco, cinco cinco, cero uno, tres dos"),
        (say_list(["pan", "sopa", "flan"], "or", SPANISH), "pan, sopa o flan"),
        (SPANISH.number(221, "f"), "doscientas veintiuna"),
        (dish(OrderLine(item="Lemonade", quantity=1), SPANISH), "una limonada"),
        (dish(OrderLine(item="Gelato", quantity=21), SPANISH), "veintiún helados"),
        (dish(OrderLine(item="Pho {ga}", quantity=2), SPANISH), "dos órdenes de pho {ga}"),
        (dish(OrderLine(item="Gelato", quantity=2), SPANISH.with_words({"Gelato": "nieve"})), "dos órdenes de nieve"),
    ],
)
def test_values(said, words):
    assert said == words


@pytest.mark.parametrize(
    ("currency", "cents", "words"),
    [
        ("USD", 2101, "veintiún dólares con un centavo"),
        ("USD", 100, "un dólar"),
        ("USD", 50, "cincuenta centavos"),
        ("GBP", 2100, "veintiuna libras"),
        ("MXN", 12550, "ciento veinticinco pesos mexicanos con cincuenta centavos"),
    ],
)
def test_prices(currency, cents, words):
    assert (
        Lines(load_venue(SAMPLE_VENUE).model_copy(update={"currency": currency}), MONDAY, SPANISH).money(cents) == words
    )


@pytest.mark.parametrize(
    ("answer", "texts"),
    [
        ("yes", ["Sí", "si, por favor", "¡Claro que sí!", "No hay problema, adelante", "Cómo no"]),
        ("no", ["No", "No, gracias", "Pues no", "Claro que no", "Espere, son cinco", "no es correcto"]),
        (None, ["Si es posible", "Sí, pero a las ocho", "Sí, no", "¿Sí?", "Gracias", "", "Noviembre"]),
    ],
)
def test_plain_answers(answer, texts):
    assert [plain_answer(text, SPANISH) for text in texts] == [answer] * len(texts)


def test_numbers_are_heard_and_a_card_is_kept_out():
    assert with_digits("Cuatro quince, cincuenta y cinco, dieciseis", SPANISH) == "4 15, 55, 16"
    assert redact_cards("Es " + "cuarenta y dos " * 8) == f"Es {CARD_MARK} "
    for text in ("cuatro uno cinco, cinco cinco cinco, cero uno tres dos", "I came once, at 7"):
        assert redact_cards(text) == text


def test_only_lines_with_nothing_of_a_callers_are_fixed():
    english = LANGUAGES.get("en")
    assert all(map(SPANISH.is_fixed_line, ["¿Para qué día?", "Hasta luego. ", "Su reservación está confirmada:"]))
    assert english.is_fixed_line("What day would you like?") and not english.is_fixed_line("¿Para qué día?")
    assert not any(map(SPANISH.is_fixed_line, ["¿Hablo con Ana?", "¿Hablo con {name}?", "cacahuate", ""]))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("fr.po", 'msgid "at {time}"\nmsgstr "à {heure}"\n', "has {heure}"),
        ("fr.po", 'msgid "at {time}"\nmsgstr "à {time"\n', "expected '}'"),
        ("fr.po", "bonjour\n", "fr.po cannot be used"),
        ("french.po", "", "french"),
    ],
)
def test_a_bad_catalogue_is_explained(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(HostlineError, match=cause):
        Languages(tmp_path)
