"""Scores knowledge search on restaurant questions from DSTC9, and times a search over 10,000 passages.

    python bench/knowledge.py [DATA_DIR] [--rows even|odd] [--misses] [--no-timing] [--no-topics]

DATA_DIR holds faq.jsonl and faq-knowledge.json. Each restaurant's answers are written out as an owner's CSV file.
Without it, scores the development set in bench/documents, on which the weights were chosen.
"""

import argparse
import csv
import json
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from hostline.knowledge import Knowledge, Library, without_names
from hostline.knowledge.passages import tidy
from hostline.models.embeddings import Embedder
from hostline.support.settings import Settings

Row = dict[str, Any]
Opener = Callable[[Path], Knowledge]
DEVELOPMENT = Path(__file__).with_name("documents")
PASSAGES = 10_000
OTHER_THRESHOLDS = (0.3, 0.35, 0.45, 0.5)


def search_words(question: str, venue_name: str) -> str:
    """As the restaurant app asks, which need not load for this."""
    return without_names(question, [venue_name, "restaurant"])


def write(folder: Path, docs: list[Row]) -> Path:
    folder.mkdir(exist_ok=True)
    with (folder / "faq.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("question", "answer"), *((doc["title"], doc["body"]) for doc in docs)])
    return folder


def score(library: Opener, work: Path, rows: list[Row], venues: Row, *, misses: bool) -> None:
    counts: Counter[str] = Counter()
    best_with, best_without = [], []
    for row in rows:
        docs, folder = venues[row["entity_id"]]["docs"], work / row["entity_id"]
        gold = docs[row["doc_id"]]
        gold_text = f"{tidy(gold['title'])}\n{tidy(gold['body'])}"
        question = search_words(row["question"], row["entity"])

        knowledge = library(write(folder, list(docs.values())))
        knowledge.refresh()
        hits, answer = knowledge.search(question, 3), knowledge.answer(question)
        counts["right passage first"] += hits[0].text == gold_text
        counts["in the first three"] += any(hit.text == gold_text for hit in hits)
        counts["answer present: answers"] += answer is not None
        counts["answer present: answers with the right passage"] += answer is not None and answer.text == gold_text
        best_with.append(hits[0].score)
        if misses and hits[0].text != gold_text:
            print(f"  {row['question']!r}: {hits[0].text!r}, not {gold_text!r}")
        if row.get("asr_question"):
            counts["heard"] += 1
            heard = knowledge.search(search_words(row["asr_question"], row["entity"]), 1)
            counts["heard right"] += bool(heard) and heard[0].text == gold_text

        write(folder, [doc for doc in docs.values() if doc is not gold])
        knowledge.refresh()
        counts["answer removed: doesn't know"] += knowledge.answer(question) is None
        best_without.append(knowledge.search(question, 1)[0].score)

    heard_rows, heard_right = counts.pop("heard", 0), counts.pop("heard right", 0)
    for name, count in counts.items():
        print(f"{name:48} {count:3}/{len(rows)}  {count / len(rows):.1%}")
    print(f"{'right passage first, from a recogniser':48} {heard_right:3}/{heard_rows}")
    for threshold in sorted((Settings().knowledge_threshold, *OTHER_THRESHOLDS)):
        answers = statistics.mean(best >= threshold for best in best_with)
        declines = statistics.mean(best < threshold for best in best_without)
        print(
            f"threshold {threshold:.2f}: answers {answers:.1%} when present, doesn't know {declines:.1%} when removed"
        )


def development_set() -> tuple[dict[str, list[Row]], list[tuple[str, str]]]:
    """Each venue's documents, and each question after its topic."""
    venues: dict[str, list[Row]] = {}
    for section in (DEVELOPMENT / "venues.txt").read_text(encoding="utf-8").split("\n= ")[1:]:
        name, *lines = section.splitlines()
        fields = (map(str.strip, line.split("|")) for line in lines)
        venues[name] = [{"topics": topics.split(","), "title": title, "body": body} for topics, title, body in fields]
    lines = (DEVELOPMENT / "questions.txt").read_text(encoding="utf-8").splitlines()[1:]
    topics = (line.partition(": ") for line in lines)
    return venues, [(topic, question) for topic, _, questions in topics for question in questions.split(" | ")]


def score_development(library: Opener, work: Path, *, misses: bool) -> None:
    """Every question is put to every venue, which may or may not have its answer."""
    venues, questions = development_set()
    results: defaultdict[str, list[bool]] = defaultdict(list)
    for name, docs in venues.items():
        (folder := work / name).mkdir()
        for number, doc in enumerate(docs):
            heading = f"# {doc['title']}\n\n" if doc["title"] else ""
            (folder / f"{number}.md").write_text(heading + doc["body"], encoding="utf-8")
        knowledge = library(folder)
        knowledge.refresh()
        for topic, question in questions:
            gold = {f"{number}.md" for number, doc in enumerate(docs) if topic in doc["topics"]}
            words = search_words(question, name)
            answer, related = knowledge.answer(words), knowledge.passages_for(words)
            right = answer.source in gold if answer else not gold
            if gold:
                results["answer present: answers"].append(answer is not None)
                results["answer present: answers with the right passage"].append(right)
                results["answer present: among the related passages"].append(any(h.source in gold for h in related))
            else:
                results["no answer: doesn't know"].append(right)
                results["no answer: no related passages"].append(not related)
            if misses and not right:
                print(f"  {name}, {question!r}: {answer}")
    for measure, outcomes in sorted(results.items()):
        print(f"{measure:48} {sum(outcomes):4}/{len(outcomes):<4}  {statistics.mean(outcomes):.1%}")


def time_search(library: Opener, work: Path, rows: list[Row], venues: Row) -> None:
    docs = [doc for venue in venues.values() for doc in venue["docs"].values()]
    # Numbered, because identical passages would share a vector.
    distinct = [doc | {"title": f"{doc['title']} ({n})"} for n, doc in enumerate(islice(cycle(docs), PASSAGES))]
    knowledge = library(write(work / "large", distinct))
    started = time.perf_counter()
    summary = next(knowledge.describe())
    print(f"{summary}, indexed in {time.perf_counter() - started:.0f} s")
    durations_ms, cpu_started = [], time.process_time()
    for row in rows:
        started = time.perf_counter()
        knowledge.search(row["question"], 3)
        durations_ms.append(1000 * (time.perf_counter() - started))
    cpu_ms = 1000 * (time.process_time() - cpu_started) / len(rows)
    median, p95 = statistics.median(durations_ms), statistics.quantiles(durations_ms, n=20)[-1]
    print(f"search, embedding included: median {median:.1f} ms, p95 {p95:.1f} ms, mean CPU {cpu_ms:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--rows", choices=["even", "odd"])
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--no-timing", action="store_true")
    parser.add_argument("--no-topics", action="store_true", help="score by meaning and keywords alone")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder) / "data")
        library: Opener = Library(settings)
        if arguments.no_topics:
            library = partial(Knowledge, settings=settings, model=Embedder())
        if not arguments.data:
            score_development(library, Path(folder), misses=arguments.misses)
            return
        rows = [json.loads(line) for line in (arguments.data / "faq.jsonl").read_text(encoding="utf-8").splitlines()]
        rows = {"even": rows[::2], "odd": rows[1::2], None: rows}[arguments.rows]
        venues = json.loads((arguments.data / "faq-knowledge.json").read_text(encoding="utf-8"))
        score(library, Path(folder), rows, venues, misses=arguments.misses)
        if not arguments.no_timing:
            time_search(library, Path(folder), rows, venues)


if __name__ == "__main__":
    main()
