import csv
import io
import json

import pytest
from typer.testing import CliRunner

from hostline.cli.commands import commands
from hostline.support.settings import Settings
from restaurant.orders.order import OrderLine, OrderRequest
from restaurant.staff.exports import EXPORTS
from tests.restaurant.racer import open_books
from tests.support import run_hostline


def test_init_copies_a_whole_venue_and_overwrites_nothing(tmp_path):
    folder = tmp_path / "my place"
    assert CliRunner().invoke(commands, ["init", str(folder)]).exit_code == 0
    lines = list(open_books(Settings.load().model_copy(update={"venue": folder})).describe())
    assert "  Cola (Drinks): 3.00; allergens: none" in lines and any((folder / "knowledge").iterdir())
    (folder / "menu.csv").write_text("mine")
    assert "already exists" in str(CliRunner().invoke(commands, ["init", str(folder)]).exception)
    assert (folder / "menu.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("said", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("\t@SUM(A1)", "' @SUM(A1)"),
        ("-2", "'-2"),
        ("hello;=1+1", "hello;'=1+1"),
        ('Zoë said "hi",\nthen left', 'Zoë said "hi", then left'),
    ],
)
def test_a_callers_words_are_never_a_formula_and_json_keeps_them_exact(said, cell):
    books = open_books(Settings.load())
    books.house(None).inbox.leave(kind="other", text=said, name=None, phone="+14155550132", request_key="a")
    sheet, exact = io.StringIO(), io.StringIO()
    EXPORTS["messages"].write_csv(books, sheet)
    EXPORTS["messages"].write_json(books, exact)
    (row,) = csv.DictReader(io.StringIO(sheet.getvalue()))
    assert (row["text"], row["phone"], row["name"]) == (cell, "'+14155550132", "")
    assert json.loads(exact.getvalue())[0]["text"] == said


@pytest.mark.slow
def test_export_writes_every_page_to_a_file_that_excel_reads(tmp_path):
    orders = open_books(Settings.load()).house(None).orders
    lines = [OrderLine(item="House Salad", options=["Ranch"])]
    asked = OrderRequest(lines=lines, name="Zoë", phone=None, total_cents=1086, pickup_at="2027-03-01T18:00")
    codes = {orders.place(asked, request_key=str(key)).code for key in range(201)}
    done = run_hostline("export", "orders", "--out", tmp_path / "orders.csv")
    assert (done.returncode, done.stderr) == (0, "")
    text = (tmp_path / "orders.csv").read_text(encoding="utf-8")
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    assert text.startswith("\ufeff") and {row["code"] for row in rows} == codes
    assert (rows[0]["name"], rows[0]["lines"]) == ("Zoë", "1 x House Salad (Ranch)")
