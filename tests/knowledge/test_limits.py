"""Small documents that ask their parser for too much."""

import io
import shutil
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import psutil
import pytest
from openpyxl import Workbook
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from hostline.cli.check import run_check
from hostline.knowledge import readers
from hostline.support import processes as confined
from hostline.support.errors import HostlineError
from hostline.support.sheets import read_sheet
from restaurant.venue import SAMPLE_VENUE
from tests.support import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces both limits")


@pytest.fixture(scope="module")
def costly_pdf():
    """Every page draws the same million pieces of text."""
    writer, stream = PdfWriter(), DecodedStreamObject()
    stream.set_data(b"BT /F1 12 Tf " + b"(a) Tj " * 1_000_000 + b"ET")
    contents = writer._add_object(stream.flate_encode())
    font = DictionaryObject({NameObject("/Subtype"): NameObject("/Type1")})
    for _ in range(readers.MAX_PDF_PAGES):
        page = writer.add_blank_page(612, 792)
        page[NameObject("/Contents")] = contents
        page["/Resources"][NameObject("/Font")] = DictionaryObject({NameObject("/F1"): font})
    writer.write(output := io.BytesIO())
    assert output.tell() < 100_000
    return output.getvalue()


@pytest.fixture
def costly(folder, costly_pdf):
    (folder / "costly.pdf").write_bytes(costly_pdf)
    return folder / "costly.pdf"


def test_it_is_named_and_skipped_and_not_read_again_until_it_changes(open_knowledge, costly, monkeypatch, caplog):
    monkeypatch.setattr(confined, "CPU_S", 2)
    open_knowledge().warm_up()
    assert f"{costly} takes over 2 seconds" in caplog.text

    with monkeypatch.context() as restarted:
        restarted.delattr("subprocess.Popen")
        knowledge = open_knowledge()
        assert any(f"{costly} takes over" in line for line in knowledge.describe())
    assert knowledge.answer("is there parking").body == "There is a garage next door."

    monkeypatch.setattr(confined, "CPU_S", 15)
    costly.write_bytes(b"%PDF-")
    knowledge.refresh()
    assert "damaged" in knowledge.problems[0]


def test_memory_is_limited(costly, monkeypatch):
    monkeypatch.setattr(confined, "MEMORY_BYTES", 120 * 2**20)
    with pytest.raises(readers.TooCostly, match="120 MB of memory"):
        readers.read(costly, costly.name)


def test_a_file_that_a_busy_machine_did_not_finish_is_tried_again(open_knowledge, folder, monkeypatch):
    (folder / "page.html").write_text("<p>Corkage is ten dollars.</p>")
    with monkeypatch.context() as busy:
        busy.setattr(confined, "WAIT_S", 0)
        assert "was not read within" in list(open_knowledge().describe())[-1]
    assert "  page.html: 1 passage" in open_knowledge().describe()


def test_giving_up_ends_the_parser(costly):
    def shutting_down():
        raise HostlineError("Shutting down.")

    before = psutil.Process().children()
    with pytest.raises(HostlineError, match="Shutting down") as raised:
        readers.read(costly, costly.name, shutting_down)
    assert not isinstance(raised.value, readers.Unreadable) and psutil.Process().children() == before


@pytest.mark.slow
def test_check_names_it_and_finishes(tmp_path, costly_pdf, monkeypatch, capsys):
    for name in ("harbor", "juniper"):
        file = shutil.copytree(SAMPLE_VENUE, tmp_path / "venues" / name) / "venue.toml"
        lines = file.read_text().replace("+14155550100", f"+1415555010{len(name)}").splitlines()
        file.write_text("\n".join(line for line in lines if not line.startswith("id ")))
    (tmp_path / "venues/harbor/knowledge/costly.pdf").write_bytes(costly_pdf)
    monkeypatch.setenv("HOSTLINE_VENUE", str(tmp_path / "venues"))
    monkeypatch.setattr(confined, "CPU_S", 2)
    run_check(ROOT / "agent.py")
    printed = capsys.readouterr().out
    assert "costly.pdf takes over 2 seconds" in printed and printed.count(" passages from ") == 2


def test_a_workbook_has_the_same_limits(tmp_path, monkeypatch):
    Workbook().save(blank := io.BytesIO())
    rows = b'<row><c r="XFD1"><v>1</v></c></row>' * 100_000
    with ZipFile(blank) as source, ZipFile(tmp_path / "menu.xlsx", "w", ZIP_DEFLATED) as book:
        for name in source.namelist():
            book.writestr(name, source.read(name).replace(b"<sheetData>", b"<sheetData>" + rows))
    monkeypatch.setattr(confined, "CPU_S", 2)
    with pytest.raises(HostlineError, match=r"menu\.xlsx takes over 2 seconds"):
        read_sheet(tmp_path / "menu.xlsx", ["name"], {})
