"""Menus and venue files as owners publish and type them."""

import datetime as dt

import pytest

from hostline.knowledge.web_page import blocks
from hostline.language import speakable
from hostline.support.errors import HostlineError
from hostline.support.files import read_text
from restaurant.summary import warnings_for
from restaurant.venue import SAMPLE_VENUE, load_venue
from restaurant.venue.menu_files import load_menu
from tests.dialogue.desk import Restaurant
from tests.support import VENUE, write_venue

SQUARE = """\
Token,Item Name,Variation Name,Categories,Price,Pickup Enabled
T1,Lemon Soda,Regular,"DRINKS (AB3CD4EF5GH6JK7LM2NP3QR4), DRINKS (ZY7XW6VU5TS4RQ3PN2ML7KJ6)",3.00,N
T2,Mint Tea,Regular,"DRINKS (AB3CD4EF5GH6JK7LM2NP3QR4), DRINKS (ZY7XW6VU5TS4RQ3PN2ML7KJ6)",2.50,N
T3,Tofu Wrap,Regular,"LUNCH > WRAPS, WRAPS",9.00,N
T4,Catch of the Day,Regular,LUNCH,,N
"""
NEAR_NAMES = """\
name,price
Pork&Duck Taco (Grilled) Rice Plate,12.00
Pork&Duck Taco (Grilled) Box,12.00
Tofu Taco (Grilled) Box,9.00
Combo Taco (Pork&Duck and Tofu Grilled) Box,11.00
"""
CHOICES = "name,price\nSorbet (Lemon / Peach / Cherry),5.00\nWhite Toast / Rye Toast,3.00\n"
NUMBERED = "name,price\n4. Laksa,89.50\n12. Rendang,99\n"
WEEK = [dt.date(2027, 12, 20) + dt.timedelta(days=ahead) for ahead in range(7)]
PLAIN = 'name = "Test"\ntimezone = "America/Chicago"\n'


def menu_of(folder, menu, modifiers=None):
    (write_venue(folder) / "menu.csv").write_text(menu)
    if modifiers:
        (folder / "modifiers.csv").write_text(modifiers)
    return load_menu(folder)


def call_to(folder, menu):
    menu_of(folder / "venue", menu)
    return Restaurant(folder / "venue").call()


def test_squares_categories_are_split_and_their_ids_never_spoken(tmp_path):
    call = call_to(tmp_path, SQUARE)
    assert call.say("What drinks do you have?").startswith("We have lemon soda and mint tea.")
    assert call.say("What's on the menu?").startswith("We have drinks and wraps.")
    assert call.house.menu.by_name["Tofu Wrap"].categories == ("WRAPS", "LUNCH")
    assert call.house.menu.remarks == ("menu.csv, row 5: Catch of the Day is left out, as it has no fixed price.",)


@pytest.mark.parametrize(
    ("menu", "words", "cart", "heard"),
    [
        (CHOICES, "A peach sorbet and a rye toast", "1 Rye Toast; 1 Sorbet +Peach", "peach"),
        (CHOICES, "Can I get a sorbet", "1 Sorbet", "lemon, peach, or cherry"),
        (NEAR_NAMES, "A tofu taco box", "1 Tofu Taco (Grilled) Box", "one tofu taco grilled box"),
        (NEAR_NAMES, "a pork and duck taco rice plate", "1 Pork&Duck Taco (Grilled) Rice Plate", "rice plate"),
        (NUMBERED, "Number 12", "1 Rendang", "one rendang"),
        (NUMBERED, "two laksa", "2 Laksa", "two laksas"),
    ],
)
def test_a_dish_is_ordered_as_a_guest_would_name_it(tmp_path, menu, words, cart, heard):
    call = call_to(tmp_path, menu)
    call.say("I'd like to order for pickup")
    assert heard in call.say(words) and call.cart == cart


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("#7 Pho", ["Pho"]),
        ("A3) Pho", ["Pho"]),
        ("12 - Pho", ["Pho"]),
        ("Lamb/Chicken Biryani", ["Lamb Biryani", "Chicken Biryani"]),
        ("Coke/Diet Coke", ["Coke", "Diet Coke"]),
        ("Dal (V/GF)", ["Dal"]),
        *((name, [name]) for name in ("7 Up", "12 Wings", "1/2 Chicken", "Eggs w/ Rice", "1.5 L Water", "Pie (Hot)")),
    ],
)
def test_names(tmp_path, written, names):
    assert [*menu_of(tmp_path, f"name,price\n{written},5").by_name] == names


def test_a_number_stays_where_it_alone_tells_two_dishes_apart(tmp_path):
    assert [*menu_of(tmp_path, "name,price\n1. Curry,5\n2. Curry,6").by_name] == ["1. Curry", "2. Curry"]


@pytest.mark.parametrize(
    "row",
    [
        "Duck,,$14.00 (Half) / $26.00 (Full)",
        "Duck,,Half $14 | Full $26",
        'Duck,,"Half: 14.00, Full: 26.00"',
        "Duck,,14 Half/26 Full",
        "Duck,Half/Full,14/26",
        "Duck (Half / Full),,14 / 26",
    ],
)
def test_two_prices_are_variations(tmp_path, row):
    [duck] = menu_of(tmp_path, f"name,size,price\n{row}").items
    assert [(size.name, size.price_cents) for size in duck.variations] == [("Half", 1400), ("Full", 2600)]
    assert (duck.name, duck.groups) == ("Duck", ())


def test_an_option_with_no_usable_price_is_never_free(tmp_path):
    menu = menu_of(tmp_path, "name,price,modifier_groups\nToast,3,Extras", "group,option,price\nExtras,Jam,n/a")
    assert menu.by_name["Toast"].groups == () and "row 2: price 'n/a' is not a price" in menu.mistakes[0]


@pytest.mark.parametrize(
    "written",
    [
        "Tue-Fri 11:30-14:30",
        "tues to fri 11:30am - 2:30pm",
        "Tu-We 11:30-14:30; Th/Fr 11:30-14:30",
        "Tue-Fri: 11:30-2:30pm",
    ],
)
def test_serving_times(tmp_path, written):
    [thali] = menu_of(tmp_path, f"name,price,Available\nThali,9,{written}").items
    at_noon = [thali.is_served(dt.datetime.combine(day, dt.time(12))) for day in WEEK]
    assert at_noon == [False, True, True, True, True, False, False]
    assert not thali.is_served(dt.datetime.combine(WEEK[2], dt.time(17, 40)))


@pytest.mark.parametrize("written", ["vegan|gluten free", '"Vegan, Gluten-Free"', "VE GF", "ve/gf"])
def test_dietary_tags(tmp_path, written):
    assert menu_of(tmp_path, f"name,price,Dietary\nDal,9,{written}").items[0].dietary == ("vegan", "gluten free")


def test_a_tag_that_the_allergens_contradict_is_dropped_and_reported(tmp_path):
    menu = menu_of(tmp_path, "name,price,dietary,allergens\nNaan,3,vegetarian|GF,wheat")
    assert menu.items[0].dietary == ("vegetarian",) and "marked gluten free" in menu.mistakes[0]


def test_valid_utf8_is_read_as_utf8(tmp_path):
    (tmp_path / "file").write_bytes((text := VENUE.replace("Test Kitchen", "临股簇黄" * 3) + "#" * 9).encode())
    assert read_text(tmp_path / "file") == text


def test_a_heading_that_is_never_closed_loses_no_text():
    page = "<h3>Rules</p><p>No outside food.</p><h3>Clothing</h3><p>No sandals.</p>"
    read = [(block.text, block.heading) for block in blocks(page) if block.text.strip()]
    assert [(text.strip(), heading) for text, heading in read] == [
        ("Rules", True),
        ("No outside food.", False),
        ("Clothing", True),
        ("No sandals.", False),
    ]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("12,50 € a bottle", "twelve euros fifty a bottle"),
        ("€2,75", "two euros seventy-five"),
        ("USD 15.", "fifteen dollars."),
        ("for 2 $15", "for two fifteen dollars"),
        ("1.250,50 €", speakable("€1,250.50")),
    ],
)
def test_prices_in_prose(written, said):
    assert speakable(written).replace("-", " ") == said.replace("-", " ")


@pytest.mark.parametrize(
    "hours",
    [
        'daily = "17:00-22:00"\nmon = "off"\n"2027-12-24 to 2027-12-26" = "closed"',
        'Mo = off\nTu-Th = 5pm-10pm\nfri = []\nsat,sun = "17:00-22:00"\n"2027-12-25..2027-12-26" = []',
        'weekdays = "5-10pm"\n"mon & fri" = false\n"sat,sun" = "5-10pm"\n"2027-12-25 - 2027-12-26" = "Closed"',
    ],
)
def test_hours_as_they_are_typed(tmp_path, hours):
    venue = load_venue(write_venue(tmp_path, f"{PLAIN}[hours]\n{hours}"))
    assert [", ".join(map(str, venue.hours.services(day))) for day in WEEK] == ["", *["17:00-22:00"] * 3, "", "", ""]


def test_values_as_they_are_typed(tmp_path):
    typed = 'tax_percent = 11.75%\nphone = (312) 555-0142\nhours = 24/7\n[reservations]\ntables = "4, 4"\n'
    venue = load_venue(write_venue(tmp_path, f'{PLAIN}{typed}joins = ["4-1", "4-2"]'))
    assert (str(venue.tax_percent), venue.phone, venue.reservations.largest_party) == ("11.75", "+13125550142", 8)
    assert all(venue.hours.services(day)[0].closes == dt.timedelta(days=1) for day in WEEK)


def test_a_national_number_is_from_the_zones_country(tmp_path):
    text = 'name = "T"\ntimezone = "Europe/London"\nphone = "020 7946 0018"\nhours = "24/7"'
    assert load_venue(write_venue(tmp_path, text)).phone == "+442079460018"


def test_every_mistake_is_reported_in_one_run(tmp_path):
    text = (
        'name = "T"\ntimezone = Central\naddress = "1 Main\ntax_percent = "lots"\n[hours]\nmon = "5-10"\nfunday = []\n'
        '[reservations]\ntables = [4]\njoins = [["4-1", "4-2"]]\nmax_paty = 8'
    )
    with pytest.raises(HostlineError) as caught:
        load_venue(write_venue(tmp_path, text))
    assert all(f"line {line}:" in str(caught.value) for line in (2, 3, 4, 6, 7, 10, 11)), caught.value
    assert 'Did you mean "America/Chicago"?' in str(caught.value) and "no table '4-2'" in str(caught.value)


def test_warnings(tmp_path):
    folder = write_venue(tmp_path / "venue", VENUE + "max_party = 8")
    (folder / "knowledge").mkdir()
    (folder / "knowledge/ours.md").write_text("We have a garden, with room for forty guests.")
    (folder / "knowledge/faq.csv").write_bytes((SAMPLE_VENUE / "knowledge/faq.csv").read_bytes())
    seats, sample = warnings_for(Restaurant(folder).house)
    assert "no table or join seats more than 4" in seats and sample.startswith("knowledge/faq.csv still has")
    assert not [*warnings_for(Restaurant().house)]
