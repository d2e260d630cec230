import csv
import io

import pytest
from openpyxl import Workbook

from hostline.support.errors import HostlineError
from hostline.support.sheets import MAX_BYTES, MAX_ROWS
from restaurant.venue.menu import Item, ModifierGroup, Option, Variation
from restaurant.venue.menu_files import load_menu
from restaurant.venue.money import parse_cents

MENU = """\
name,variation,category,price,description,allergens,modifier_groups
Crêpe,Small,Sweet,4.50,"Thin, warm",Gluten|egg,Filling
Crêpe,Large,Sweet,6.00,,,
Tea,,Drinks,2.00,,none,
Soup,,Savoury,5.25,,,
"""
MODIFIERS = "group,option,price,required,max\nFilling,Sugar,,yes,1\nFilling,Jam,0.50,,\n"
FILLING = ModifierGroup("Filling", (Option("Sugar"), Option("Jam", 50)), required=True, max=1)
SIZES = (Variation("Small", 450), Variation("Large", 600))
ITEMS = (
    Item("Crêpe", SIZES, "Sweet", "Thin, warm", allergens=("gluten", "egg"), groups=(FILLING,)),
    Item("Tea", (Variation(None, 200),), "Drinks", allergens=()),
    Item("Soup", (Variation(None, 525),), "Savoury"),
)
SQUARE = """\
\ufeffToken,Item Name,Variation Name,Description,Categories,Price,Archived,Sellable,Pickup Enabled,\
Modifier Set - Filling,"Tax - Sales, city (8.5%)"
A,Crêpe,Small,"Thin, warm",Sweet,4.50,N,Y,Y,Y,Y
B,Crêpe,Large,"Thin, warm",Sweet,6.00,N,Y,,Y,Y
C,Tea,Regular,,Drinks,2.00,N,,Y,N,Y
D,Soup,Regular,,Savoury,5.25,N,Y,Y,N,Y
E,Wine,Glass,,Drinks,9.00,N,Y,N,N,Y
F,Wine,Bottle,,Drinks,30.00,N,Y,,N,Y
G,Catch,Regular,,Savoury,variable,N,Y,Y,N,Y
H,Old pie,Regular,,Sweet,3.00,Y,Y,Y,N,Y
I,Flour,Regular,,,,N,N,Y,N,Y
"""


def read(folder, menu=MENU, modifiers=MODIFIERS, encoding="utf-8"):
    (folder / "menu.csv").write_bytes(menu.encode(encoding))
    (folder / "modifiers.csv").write_bytes(modifiers.encode(encoding))
    return load_menu(folder)


def delimited(text, delimiter):
    out = io.StringIO()
    rows = ([cell.replace(".", ",") for cell in row] for row in csv.reader(io.StringIO(text)))
    csv.writer(out, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text,
        lambda text: delimited(text, ";"),
        lambda text: delimited(text, "\t"),
        lambda text: "Spring menu\n\n" + text.replace("\n", "\r\n,,,\r\n"),
        lambda text: text.replace("price", " PRICE ($) ").replace("modifier_groups", "Modifier Groups"),
        lambda text: text.replace("4.50", "$4.5").replace("0.50", '"+0,50 €"'),
        lambda text: text.replace("Crêpe,Large", ",Large").replace("Filling,Jam", ",Jam"),
        lambda text: text.replace("Thin, warm", "Thin,\nwarm").replace("Gluten|egg", '"GLUTEN, Egg"'),
    ],
)
def test_however_it_was_saved_it_is_the_same_menu(tmp_path, resave, encoding):
    menu = read(tmp_path, resave(MENU), resave(MODIFIERS), encoding)
    assert (menu.items, menu.remarks) == (ITEMS, ())


def test_a_workbook_is_read_from_whichever_sheet_has_the_headings(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    sheet.append(["Spring menu"])
    for row in csv.reader(io.StringIO(MENU)):
        sheet.append([float(cell) + 1e-15 if cell[:1].isdigit() else cell or None for cell in row])
    book.save(tmp_path / "Menu.XLSX")
    (tmp_path / "modifiers.csv").write_text(MODIFIERS)
    assert load_menu(tmp_path).items == ITEMS
    with pytest.raises(HostlineError, match="has both"):
        read(tmp_path)


def test_a_damaged_workbook_is_named(tmp_path):
    (tmp_path / "menu.xlsx").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(HostlineError, match=r"menu\.xlsx cannot be read as a workbook"):
        load_menu(tmp_path)


def test_the_owners_own_files_outlast_a_new_square_export(tmp_path):
    (tmp_path / "allergens.csv").write_text("name,allergens\nCRÊPE,gluten|egg\ntea,none\n", encoding="utf-8")
    menu = read(tmp_path, SQUARE)
    assert menu.items == ITEMS
    assert "menu.csv, row 8: Catch is left out, as it has no fixed price." in menu.remarks

    menu = read(tmp_path, SQUARE.replace("4.50", "4.75").replace(",Tea,", ",Chai,"))
    crepe = menu.by_name["Crêpe"]
    assert (crepe.variations[0].price_cents, crepe.allergens, crepe.groups) == (475, ("gluten", "egg"), (FILLING,))
    assert menu.by_name["Chai"].allergens is None
    assert "allergens.csv: tea is not on the menu." in menu.remarks


def test_a_group_can_name_its_items_and_categories(tmp_path):
    menu = read(tmp_path, SQUARE, "group,option,items\nExtras,Lemon,drinks|Soup\n")
    assert [item.name for item in menu.items if item.groups] == ["Tea", "Soup"]


def test_what_is_passed_over_is_remarked_on(tmp_path):
    menu = read(tmp_path, MENU.replace("allergens", "alergens") + "Total,,,17.75\n")
    assert [item.allergens for item in menu.items] == [None] * 3
    assert "not read: alergens" in menu.remarks[0] and "Total is left out" in menu.remarks[1]


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("5.25", "cheap", "menu.csv, row 5: price 'cheap' is not a price"),
        ("5.25", "", "menu.csv, row 5: the price is empty"),
        ("5.25", "-5", "menu.csv, row 5: price '-5' is below zero"),
        ("5.25", "1.250", "menu.csv, row 5: price '1.250' could be thousands"),
        ("Large", "small", "menu.csv, row 3: Crêpe is also on row 2"),
        ("Large", "", "menu.csv, row 3: Crêpe is also on row 2"),
        ("Tea", "", "menu.csv, row 4: the name is empty"),
        ("none", "gluten free", "menu.csv, row 4: allergens 'gluten free' does not say"),
        ("egg,Filling", "egg,Fillings", "menu.csv, row 2: the modifier group 'Fillings'"),
        ('"Thin, warm"', "Thin, warm", "menu.csv, row 2: it has more cells"),
        ("Tea", '"Tea', "menu.csv, row 4: a quotation mark is never closed"),
        (",none,\nSoup", ',"none,\n"Soup"', "menu.csv, row 4: a quotation mark is never closed"),
        ("yes", "maybe", "modifiers.csv, row 2: required 'maybe'"),
        ("yes,1", "yes,0", "modifiers.csv, row 2: max '0'"),
        ("0.50,,", "0.50,no,", "modifiers.csv, row 3: required 'no' differs"),
        ("Jam", "sugar", "modifiers.csv, row 3: option 'sugar' is in this group twice"),
    ],
)
def test_a_bad_row_is_left_out_and_named_with_its_cause(tmp_path, old, new, says):
    menu = read(tmp_path, MENU.replace(old, new), MODIFIERS.replace(old, new))
    assert says in menu.mistakes[0] and menu.items != ITEMS and len(menu.items) >= 2


@pytest.mark.parametrize(
    ("menu", "says"),
    [("name,cost\nTea,2", "row 1: no column is headed price"), ("name,price\nTea,cheap", "row 2: price 'cheap'")],
)
def test_a_menu_with_nothing_to_sell_is_refused(tmp_path, menu, says):
    with pytest.raises(HostlineError, match=says):
        read(tmp_path, menu)


def test_files_past_the_limits_are_refused(tmp_path):
    with pytest.raises(HostlineError, match="over 20,000 rows"):
        read(tmp_path, "name,price\n" + "Tea,1\n" * (MAX_ROWS + 1))
    with pytest.raises(HostlineError, match="over 10,000,000 bytes"):
        read(tmp_path, "x" * (MAX_BYTES + 1))


@pytest.mark.parametrize(
    "text",
    ["1234.5", "1,234.50", "1.234,50 €", "US$ 1 234.50", "CHF 1'234.50", "£1234.500", "1234,5 EUR", "1.2345E+03"],
)
def test_prices_in_any_style(text):
    assert parse_cents(text) == 123450


@pytest.mark.parametrize("text", ["1,234", "0.125", "1.2.3", "12/14", "12 14", "1.234.50", "50¢", "NaN", "9" * 5000])
def test_a_doubtful_price_is_not_guessed(text):
    with pytest.raises(ValueError, match=r"Write|Round|Check"):
        parse_cents(text)
