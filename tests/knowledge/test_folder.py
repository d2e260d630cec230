import shutil
import subprocess
import sys
import threading

import pytest

from hostline.knowledge import folder as folder_module
from hostline.knowledge import scan, without_names
from hostline.support.errors import HostlineError

BIKES = "# Bicycles\nThere is a rack by the door.\n"


@pytest.mark.parametrize(
    ("query", "body"),
    [
        ("uh where do I leave the car", "There is a garage next door."),
        ("are pets allowed", "Dogs are welcome on the patio."),
        ("zanzibar", "Ask for the Zanzibar network."),
    ],
)
def test_meaning_or_a_keyword_finds_the_passage(open_knowledge, query, body):
    hits = open_knowledge().search(query, 2)
    assert (hits[0].body, hits[0].source, len(hits)) == (body, "faq.csv", 2)
    assert hits[0].score > hits[1].score


def test_only_an_answer_has_a_threshold(open_knowledge):
    assert open_knowledge().search("who painted the ceiling", 1)
    assert open_knowledge().answer("who painted the ceiling") is None
    assert open_knowledge().answer("do you have parking")
    assert open_knowledge(knowledge_threshold=0.99).answer("do you have parking") is None


@pytest.mark.parametrize("query", ["", " ?! ", "umm", "\ud83d\0"])
def test_a_query_without_words_finds_nothing(open_knowledge, query):
    assert open_knowledge().search(query, 3) == []


def test_a_name_is_dropped_even_when_shortened_but_one_of_its_words_is_not():
    names = ["The Dog & Duck Inn"]
    assert without_names("does the dog and duck allow a dog", names) == "does it allow a dog"


def test_edits_show_in_the_next_search_and_only_new_text_is_embedded(open_knowledge, folder, model, monkeypatch):
    monkeypatch.setattr(folder_module, "EDIT_WAIT_S", 30)
    open_knowledge().refresh()
    model.texts.clear()
    knowledge = open_knowledge()
    knowledge.refresh()
    (folder / "more").mkdir()
    (folder / "more" / "bikes.md").write_text(BIKES)
    assert knowledge.answer("bicycle rack").source == "more/bikes.md"
    assert [text for text in model.texts if "\n" in text] == ["Bicycles\nThere is a rack by the door."]
    shutil.rmtree(folder)
    assert knowledge.search("bicycle rack", 3) == []


def test_a_missing_folder_is_empty_and_needs_no_model(open_knowledge, folder, model):
    shutil.rmtree(folder)
    assert open_knowledge().answer("is there parking") is None
    assert model.texts == []


def test_a_broken_file_is_named_and_keeps_its_last_good_version_after_a_restart(open_knowledge, folder):
    open_knowledge().refresh()
    (folder / "faq.csv").write_text("nonsense")
    (folder / "bikes.md").write_text(BIKES)
    (folder / "~$faq.csv").write_text("an editor's lock")
    knowledge = open_knowledge()
    assert "garage" in knowledge.answer("is there parking").body
    assert knowledge.answer("bicycle rack")
    (problem,) = knowledge.problems
    assert "faq.csv has no header row" in problem and "last good version" in problem
    assert f"  {problem}" in knowledge.describe()


def test_the_file_that_passes_a_limit_is_named(open_knowledge, folder, monkeypatch):
    monkeypatch.setattr(scan, "MAX_PASSAGES", 3)
    monkeypatch.setattr(scan, "MAX_FILES", 2)
    for name in ("more.md", "yet-more.md"):
        (folder / name).write_text(BIKES)
    report = "\n".join(open_knowledge().describe())
    assert "3 passages from 1 file" in report
    assert "more.md takes the folder over 3 passages" in report and "over 2 files" in report


def test_the_old_version_answers_during_a_slow_build(open_knowledge, folder, model, monkeypatch):
    monkeypatch.setattr(folder_module, "EDIT_WAIT_S", 0)
    knowledge, release = open_knowledge(), threading.Event()
    knowledge.refresh()
    model.before = lambda texts: "Valet" in texts[0] and release.wait(30)
    (folder / "faq.csv").write_text("question,answer\nIs there parking?,Valet only.\n")
    assert "garage" in knowledge.answer("is there parking").body
    release.set()
    knowledge.refresh()
    assert knowledge.answer("is there parking").body == "Valet only."


def test_a_damaged_cache_is_rebuilt(open_knowledge, tmp_path):
    open_knowledge().refresh()
    (cache,) = (tmp_path / "data" / "knowledge").glob("*.sqlite")
    cache.write_bytes(b"not a database" * 100)
    assert open_knowledge().answer("is there parking")


def test_closing_stops_a_build_and_the_next_one_goes_on_from_there(open_knowledge, folder, model, monkeypatch):
    monkeypatch.setattr("hostline.knowledge.cache.EMBED_BATCH", 1)
    knowledge = open_knowledge()
    model.before = lambda _texts: knowledge.close()
    with pytest.raises(HostlineError, match="shutting down"):
        knowledge.refresh()
    assert len(model.texts) == 1
    open_knowledge().refresh()
    assert len(model.texts) == 3


PROCESS = """
import sys, time, numpy, pathlib
from hostline.knowledge import Knowledge
from hostline.support.settings import Settings

class Slow:
    name = "slow"
    def load(self): pass
    def embed(self, texts):
        print(len(texts))
        time.sleep(0.5)
        return numpy.ones((len(texts), 1), "float32")

Knowledge(pathlib.Path(sys.argv[1]), Settings.load(), Slow()).refresh()
"""


@pytest.mark.slow
def test_processes_that_start_together_embed_once(folder):
    processes = [subprocess.Popen([sys.executable, "-c", PROCESS, folder], stdout=subprocess.PIPE) for _ in range(3)]
    assert sorted(process.communicate(timeout=120)[0].strip() for process in processes) == [b"", b"", b"3"]
    assert [process.returncode for process in processes] == [0, 0, 0]
