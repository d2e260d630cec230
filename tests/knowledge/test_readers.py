import io

import pytest
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from hostline.knowledge import readers
from hostline.knowledge.passages import MAX_PASSAGE_CHARS
from hostline.knowledge.readers import Unreadable

PAIRS = [("Is there parking?", "Yes, behind the café."), ("Can I bring a dog?", "On the patio only.")]
CSV = 'question,answer\nIs there parking?,"Yes, behind the café."\nCan I bring a dog?,On the patio only.\n'
PLAIN = "Is there parking?\nYes, behind\nthe café.\nCan I bring a dog?\nOn the patio only.\n"


def pdf(*pages, password=None):
    def dictionary(**entries):
        return DictionaryObject(
            {NameObject(f"/{k}"): NameObject(f"/{v}") if isinstance(v, str) else v for k, v in entries.items()}
        )

    writer = PdfWriter()
    font = dictionary(Type="Font", Subtype="Type1", BaseFont="Helvetica", Encoding="WinAnsiEncoding")
    for text in pages:
        page = writer.add_blank_page(612, 792)
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F1=font))
        stream = ContentStream(None, writer)
        lines = " ".join(f"({line}) Tj 0 -14 Td" for line in text.splitlines())
        stream.set_data(f"BT /F1 12 Tf 72 720 Td {lines} ET".encode("cp1252"))
        page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    writer.write(output := io.BytesIO())
    return output.getvalue()


@pytest.fixture
def read(tmp_path):
    def read_saved(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [(passage.heading, passage.body) for passage in readers.read(tmp_path / name, name)]

    return read_saved


SAVED = {
    "clean.csv": CSV,
    "bom.CSV": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows.csv": CSV.encode("cp1252"),
    "unicode.csv": CSV.encode("utf-16"),
    "unquoted.csv": CSV.replace('"', ""),
    "titled.csv": "Our FAQ;;\n;;\nAnswer; QUESTION ;Topic\nYes, behind the café.;Is there parking?;cars\n;;\n"
    ";Not answered yet?;\nOn the patio only.;Can I bring a dog?;pets\n",
    "plain.txt": PLAIN,
    "labelled.txt": "FAQ\n\nQ: Is there parking?\nA: Yes, behind the café.\n\n"
    "Q2. Can I bring a dog?\n\nA: On the patio only.",
    "one-line.txt": "1. Is there parking? Yes, behind the café.\n2. Can I bring a dog? On the patio only.",
    "marked.md": "---\ntitle: FAQ\n---\n# FAQ\n## Is there parking? ##\nYes, *behind* [the café](http://a.example).\n"
    "<!-- check this -->\n\n**Can I bring a dog?**\n\n> On the patio only. ![dog](dog.png)\n",
    "table.md": "| Q | A |\n|---|---|\n" + "".join(f"| {q} | {a} |\n" for q, a in PAIRS),
    "page.html": "<html><head><title>FAQ</title><style>p{}</style></head><nav>Home</nav><h2>Is there parking?</h2>"
    "<p>Yes, <a href=x>behind</a> the caf&eacute;.<script>track()</script></p><!-- old --><p hidden>Draft text.</p>"
    "<details><summary>Can I bring a dog?</summary>On the patio only.</details><footer>All rights</footer>",
    "folded.htm": "<div><button>Is there parking?</button><div hidden>Yes, behind the café.</div></div>"
    "<ul><li><b>Can I bring a dog?</b><br>On the patio only.</li></ul>",
    "export.pdf": pdf("Is there parking?\nYes, behind\n1", "the café.\nCan I bring a dog?\nOn the patio only.\n2"),
}


@pytest.mark.parametrize("name", SAVED)
def test_however_it_was_saved_it_reads_the_same(read, name):
    assert read(name, SAVED[name]) == PAIRS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "Payment\n=======\n\nWe take:\n\n- Cash\n- Visa\n\nNo checks, please."),
        ("a.txt", "PAYMENT\nWe take:\n* Cash\n\n* Visa\n\nNo checks, please."),
        ("a.html", "<p><b>Payment</b></p><p>We take:</p><ul><li>Cash</li><li>Visa</li></ul><p>No checks, please.</p>"),
    ],
)
def test_a_list_stays_with_its_lead_in(read, name, content):
    passages = [(heading.title(), body) for heading, body in read(name, content)]
    assert passages == [("Payment", "We take: Cash, Visa."), ("Payment", "No checks, please.")]


def test_a_short_answer_is_not_taken_for_a_title(read):
    assert read("a.txt", "Is there wifi?\nYes\n\nParking\nStreet only\n") == [
        ("Is there wifi?", "Yes"),
        ("Parking", "Street only"),
    ]


def test_a_link_gives_only_its_words(read):
    text = "See [our [new] map](http://a.example/map_(2027) 'Map') or write to <hello@a.example>. Fish &amp; chips\\!"
    assert read("a.md", text) == [("", "See our [new] map or write to hello@a.example. Fish & chips!")]


def test_a_large_text_is_read_under_the_limits(read, monkeypatch):
    text = PLAIN + "<!--" + " " * readers.MAX_UNCONFINED_BYTES + "-->"
    assert read("a.md", text) == PAIRS
    monkeypatch.setattr("hostline.support.processes.WAIT_S", 0)
    with pytest.raises(Unreadable, match="not read within"):
        read("a.md", text)


def test_a_table_row_carries_its_column_names(read):
    table = "<table><tr><th>Room</th><th>Seats</th></tr><tr><td>Loft</td><td>20</td></tr></table>"
    assert read("a.html", table) == [("", "Room: Loft, Seats: 20.")]


def test_a_long_section_is_cut_between_sentences_and_loses_nothing(read):
    text = " ".join(f"Mr. Lee planted tree number {n} on Elm St. in spring." for n in range(40))
    passages = read("a.md", f"# History\n{text}")
    assert " ".join(body for _, body in passages) == text
    assert all(h == "History" and len(body) <= MAX_PASSAGE_CHARS and body.endswith("spring.") for h, body in passages)


UNUSABLE = {
    "headless.csv": ("Is there parking?,Yes\n", "no header row"),
    "quote.csv": ('question,answer\nWifi?,Yes\nParking?,"No\nDogs?,Yes\n', "quotation mark in row 3"),
    "cut.pdf": (pdf(PLAIN)[:200], "damaged"),
    "scan.pdf": (pdf(""), "may be a scan"),
    "locked.pdf": (pdf(PLAIN, password="secret"), "password"),
    "long.pdf": (pdf(*["Hello."] * (readers.MAX_PDF_PAGES + 1)), "pages"),
    "photo.txt": (b"\x89PNG\0\0\0", "not plain text"),
    "notes.docx": (b"PK", "Save it as Markdown"),
    "huge.txt": (b"a" * (readers.MAX_TEXT_BYTES + 1), "bytes"),
    "many.csv": ("q,a\n" + "Wifi?,Yes\n" * (readers.MAX_PASSAGES + 1), "passages"),
}


@pytest.mark.parametrize("name", UNUSABLE)
def test_an_unusable_file_gives_its_cause(read, name):
    content, cause = UNUSABLE[name]
    with pytest.raises(Unreadable, match=cause):
        read(name, content)


def test_plain_text_needs_no_child_process(read, monkeypatch):
    monkeypatch.delattr("subprocess.Popen")
    assert read("a.csv", CSV) == read("a.txt", PLAIN) == read("a.md", PLAIN) == PAIRS
