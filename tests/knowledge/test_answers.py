import pytest

from hostline.knowledge import topics
from hostline.knowledge.topics import Topics

NOTES = """\
# Is there a dress code?
We're casual, so jeans are fine.

# Are you good for kids? Can I bring children?
Children are very welcome. We have crayons, and room to park a stroller.

# Are you wheelchair accessible?
Yes, the whole building is.

# The lounge
It has a stone fireplace and a shelf of board games. There is free wifi, but no television.

# Can I bring my dog?
Dogs are welcome on the patio.

# Getting here
There is a garage next door. Valet parking starts at five.

The number 14 bus stops outside.
"""


@pytest.fixture
def knowledge(open_knowledge, folder):
    (folder / "faq.csv").unlink()
    (folder / "notes.md").write_text(NOTES)
    knowledge = open_knowledge()
    knowledge.refresh()
    return knowledge


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("We've got our dog with us, is that a problem?", "Dogs"),
        ("Can I wear sandals?", "casual"),
        ("My gran can't do stairs", "building"),
        ("Where do I put the car?", "garage"),
        ("What's the nearest station?", "bus"),
        ("Do you have a fireplace?", "fireplace"),  # No topic has this.
        ("Is there wifi?", "wifi"),  # One of a paragraph's several subjects.
    ],
)
def test_a_question_in_other_words_gets_its_answer(knowledge, question, word):
    assert word in knowledge.answer(question).body


@pytest.mark.parametrize(
    "question", ["Who painted the mural?", "Do you have a kids menu?", "Is there a coat check?", "Is it going to snow?"]
)
def test_a_question_that_no_passage_answers_is_declined(knowledge, question):
    assert knowledge.answer(question) is None


def test_passages_for_a_model_are_the_related_ones_best_first(knowledge):
    question = "Can I park there, or is it better to take the bus?"
    hits = knowledge.passages_for(question)
    assert {hit.text.partition("\n")[0] for hit in hits[:2]} == {"Getting here"}
    assert hits[0].score > hits[1].score
    assert knowledge.passages_for(question, k=1) == hits[:1]
    assert knowledge.passages_for("Who painted the mural?") == []


def test_passages_for_a_model_follow_the_threshold_more_leniently(knowledge, open_knowledge):
    (hit,) = knowledge.search("Can I wear sandals?", 1)
    strict = open_knowledge(knowledge_threshold=hit.score + 0.01)
    assert strict.answer("Can I wear sandals?") is None
    assert strict.passages_for("Can I wear sandals?") == [hit]
    assert open_knowledge(knowledge_threshold=1).passages_for("Is there a fire?") == []


def test_topics_are_embedded_once_and_again_when_their_examples_change(model, tmp_path, monkeypatch):
    monkeypatch.setattr("hostline.models.files.models_folder", lambda: tmp_path / "models")
    monkeypatch.setattr(topics, "EXAMPLES", tmp_path / "topics.txt")
    for examples in ("dogs | cats", "dogs | cats", "parrots"):
        topics.EXAMPLES.write_text(f"# A comment.\npets: {examples}\n")
        Topics(model).fetch()
    assert model.texts == ["dogs", "cats", "parrots"]
