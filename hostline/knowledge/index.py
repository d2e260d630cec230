"""Ranks a fixed set of passages by meaning, keywords and topic."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hostline.knowledge.embeddings import Embeddings, Vectors
from hostline.knowledge.passages import Passage, tidy
from hostline.knowledge.stores import Store
from hostline.knowledge.topics import Topics

MAX_QUERY_CHARS = 600

_HESITATION = re.compile(r"\b(?:u+h+|u+m+|m{2,}|a+h+|h+m+|erm?)\b,?", re.IGNORECASE)
# Callers name the particular thing and documents the general one, which a small model does not connect.
_BROADER = {
    r"amex|american express|visa|master ?card|(?:accept|take)s? discover": "credit card payment",
    r"disabled|disabilit(?:y|ies)|handicap(?:ped)?|ramp": "wheelchair accessible",
}

_COMMON_WORDS = """
a about actually after all also am an and any anything are as ask at available be because been but by can check chance
could curious d did do does don find first for from get go got great had happen has have he hello here hey hi how i if
in is it its just know let like ll look m may me more much my need no not now of offer oh ok okay on one or our out
perfect place please provide question re really s see she should so some sorry sound sounds sure t tell than thank
thanks that the their them then there these they thing think this those to too up us ve very wanna want was we well
were what when where whether which who will with wonder wondering would yeah yes you your
"""
_COMMON = frozenset(_COMMON_WORDS.split())
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ing|ed|es|(?<!s)s|e|y)$")

KEYWORD_WEIGHT = 0.2
SAME_TOPIC_GAIN = 0.6
"""The share of the way to 1 that a score rises when question and passage are surely on one topic."""
OTHER_TOPIC_LOSS = 0.4
"""The share that it falls when the passage is not on the question's topic, and has none of its words."""


def readings(query: str) -> list[str]:
    """The question as asked, then its gist. Small talk around a question blurs the first but not the second."""
    asked = tidy(_HESITATION.sub("", query[-MAX_QUERY_CHARS:]))
    if not any(map(str.isalnum, asked)):
        return []
    broader = [words for pattern, words in _BROADER.items() if re.search(rf"\b(?:{pattern})\b", asked, re.IGNORECASE)]
    return [asked, " ".join([*content_words(asked), *broader]) or asked]


def without_names(query: str, names: Iterable[str]) -> str:
    """A name for what the whole folder is about would match every passage that happens to use it."""
    for name in names:
        words = re.findall(r"\w+", re.sub(r"(?i)^the ", "", name))
        # People shorten a long name from its end.
        for length in range(len(words), min(len(words), 2) - 1, -1) if words else ():
            spoken = r"\W*(?:and\W+)?".join(words[:length])
            query = re.sub(rf"(?i)\b(?:(?:the|this|that|your) )?{spoken}\b", "it", query)
    return query


def content_words(text: str) -> list[str]:
    unaccented = re.sub(r"[\u0300-\u036f]|(?<=\bwi)-", "", unicodedata.normalize("NFKD", text.lower()))
    return [word for word in re.findall(r"\w+", unaccented) if word not in _COMMON]


def terms(text: str) -> set[str]:
    return {_ENDING.sub("", word) for word in content_words(text)}


class Keywords:
    def __init__(self, texts: Iterable[str]) -> None:
        rows: defaultdict[str, list[int]] = defaultdict(list)
        self._count = 0
        for text in texts:
            for term in terms(text):
                rows[term].append(self._count)
            self._count += 1
        self._rows = {term: np.array(found, dtype=np.int32) for term, found in rows.items()}

    def coverage(self, query: str) -> Vectors:
        """From 0 to 1, with rare words counting for more. A word that no passage has counts against them all."""
        covered = np.zeros(self._count, dtype=np.float32)
        total = 0.0
        for term in terms(query):
            rows = self._rows.get(term, ())
            rarity = math.log((self._count + 1) / max(len(rows), 1))
            total += rarity
            if len(rows):
                covered[rows] += rarity
        return covered / total if total else covered


@dataclass(frozen=True)
class Hit:
    text: str
    """The passage, after its heading and a newline if it has one."""
    source: str
    """The file, relative to the folder."""
    score: float

    @property
    def body(self) -> str:
        return self.text.rpartition("\n")[2]


def texts_to_embed(passages: Sequence[Passage]) -> list[str]:
    return list(dict.fromkeys(passage.text for passage in passages))


class Index:
    """Never changes, so any thread may search it. `vectors` and `store` both hold `texts_to_embed(passages)`."""

    def __init__(
        self, passages: Sequence[Passage], vectors: Vectors, model: Embeddings, store: Store, topics: Topics | None
    ) -> None:
        self.passages = passages
        self._model = model
        self._store = store
        self._keywords = Keywords(passage.text for passage in passages)
        rows = {text: row for row, text in enumerate(texts_to_embed(passages))}
        self._rows = np.array([rows[passage.text] for passage in passages], dtype=np.intp)
        self._topics = topics
        self._about = topics.of_passages(vectors)[self._rows] if topics and passages else np.empty((0, 0))

    def search(self, query: str, k: int) -> list[Hit]:
        wordings = readings(query)
        if not (wordings and self.passages and k > 0):
            return []
        vector = self._model.embed(wordings).mean(axis=0)
        meaning, keywords = self._store.similarities(vector)[self._rows], self._keywords.coverage(wordings[-1])
        scores = (1 - KEYWORD_WEIGHT) * meaning + KEYWORD_WEIGHT * keywords
        if self._topics:
            asked = self._topics.of_question(vector)
            same = np.einsum("ij,j->i", self._about, asked)
            # The question's own words excuse a passage that touches on its topic only in passing.
            other = (asked.sum() - same) * (1 - keywords)
            scores += SAME_TOPIC_GAIN * same * (1 - scores) - OTHER_TOPIC_LOSS * other * scores
        best = np.argsort(-scores, kind="stable")[:k]
        return [Hit(self.passages[n].text, self.passages[n].source, round(float(scores[n]), 4)) for n in best]
