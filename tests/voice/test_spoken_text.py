"""From a model's chunks to the pieces that a voice is given."""

import asyncio
import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hostline.conversation.markup import without_markup
from hostline.conversation.style import EMOTIONS, Spoken, Style
from hostline.providers.styled_answer import AnswerReader
from hostline.voice.speaking import pieces, respelled

STRUCTURED = [
    ('{"emotion": "happy", "speed": 1.2, "text": "Booked!"}', "Booked!", Style("happy", 1.2)),
    ('{"text":"Oh no.","speed":0.8,"emotion":"SAD"}', "Oh no.", Style("sad", 0.8)),
    ('```json\n{\n  "text": "Hi.",\n  "emotion": "excited"\n}\n```', "Hi.", Style("excited")),
    ('```json{"text": "Hi."}```', "Hi.", Style()),
    ('{"speed": 9, "emotion": "livid", "text": "Hi."}', "Hi.", Style(speed=2)),
    ('{"speed": "-1", "emotion": null, "text": "Hi."}', "Hi.", Style(speed=0.5)),
    ('{"speed": NaN, "emotion": ["a", {"b": 1}], "text": "Hi."}', "Hi.", Style()),
    (r'{"text": "Caf\u00e9 \"\ud842\udfb7\" \ud83d\ude00 1\/2\nopen"}', 'Café "\U00020bb7" 1/2\nopen', Style()),
    (r'{"text": "Half \ud83d a pair, \u12 and \q"}', "Half a pair, and q", Style()),
    ('{"why": "They asked for it.", "reply": {"text": "**Yes**, $14.50."}}', "Yes, $14.50.", Style()),
    ('Sure! {"text": "We open at 7:30."} See you.', "Sure! We open at 7:30. See you.", Style()),
    ('{"emotion": "sad", "text": "It broke o', "It broke o", Style("sad")),
    ('{"text": "It broke.", "emo', "It broke.", Style()),
    ("{'text': 'Hi there.', 'emotion': 'happy',}", "Hi there.", Style("happy")),
    ("{text: Yes, it's at 7:30, emotion: happy}", "Yes, it's at 7:30", Style("happy")),
    ('{"text": "Try the "big" one, please." "emotion": "happy"}', "Try the big one, please.", Style("happy")),
    ('{"text": "Hi there, "emotion": "happy"}', "Hi there,", Style("happy")),
    ('{"answer": "We open at five.", "id": "a1"}', "We open at five.", Style()),
    ('{"text": null}', "", Style()),
    ("{oops, that is no object}", "oops, that is no object", Style()),
]
MARKED_UP = [
    (
        "## Menu\n\n- **Soup**: $14.50\n* _Salad_ $1,200.00\n\u2022 `Tea`\n---\n",
        "Menu\nSoup: $14.50\nSalad $1,200.00\nTea",
    ),
    ("**$14**.50, **never closed", "$14.50, never closed"),
    ("See [our menu](https://example.com/a_b) ![now](x.png).", "See our menu now."),
    ("| Dish | Price |\n|---|---|\n| Soup | $9 |", "Dish, Price, Soup, $9,"),
    ("> It was ~~$16~~ $14.<br>Enjoy", "It was $14. Enjoy"),
    (
        "Great \U0001f468\u200d\U0001f469\u200d\U0001f467! Table 4\ufe0f\u20e3 \u2705\U0001f44d\U0001f3fd",
        "Great! Table 4",
    ),
    ("Raw \ud83d\ude00 halves\x00", "Raw halves"),
    ("2*3 is six", "2 3 is six"),
]
UNTOUCHED = ["-5°C, and 3 < 4.", "+1 415-555-0100 or a_b@example.com", "#1 pick - 20% off & more", "1. Soup"]
ANSWERS = [case[0] for case in (*STRUCTURED, *MARKED_UP)] + UNTOUCHED


def read(chunks):
    reader = AnswerReader()
    return [*map(reader.feed, chunks), reader.finish()], reader.style


async def cut(chunks):
    async def stream():
        for chunk in chunks:
            yield chunk

    return [piece async for piece in pieces(stream())]


@pytest.mark.parametrize(("answer", "said", "style"), STRUCTURED)
def test_only_the_words_of_an_object_are_said(answer, said, style):
    chunks, found = read(answer)
    assert ("".join(chunks).rstrip(), found) == (said, style)


@pytest.mark.parametrize(("text", "said"), [*MARKED_UP, *zip(UNTOUCHED, UNTOUCHED, strict=True)])
def test_marks_go_and_words_stay(text, said):
    assert without_markup(text) == said


def test_words_do_not_wait_for_a_closing_brace_or_mark():
    assert AnswerReader().feed('```json\n{"text": "Of course, **we') == "Of course, we"


@given(
    st.one_of(
        st.sampled_from(ANSWERS), st.lists(st.sampled_from([*"{}[]()\"':,.\\*_`~<>#-|!\n a1", "text"])).map("".join)
    ),
    st.sets(st.integers(0, 90)),
)
def test_any_chunking_gives_the_same_speech(answer, cuts):
    whole, style = read([answer])
    chunks, found = read(answer[start:end] for start, end in pairwise([0, *sorted(cuts), None]))
    spoken = asyncio.run(cut(chunks))
    assert (spoken, found) == (asyncio.run(cut(whole)), style)
    assert "".join(spoken) == "".join(whole)
    assert not set("".join(spoken)) & set("{}[]*`|")


@given(st.text(), st.sampled_from(EMOTIONS), st.floats(0.5, 2), st.permutations(range(3)), st.booleans())
def test_valid_json_is_read_as_a_json_parser_would(text, emotion, speed, order, escaped):
    fields = [("text", text), ("emotion", emotion), ("speed", speed)]
    chunks, style = read(json.dumps(dict(fields[at] for at in order), ensure_ascii=escaped))
    assert ("".join(chunks).rstrip(), style) == (without_markup(text), Style(emotion, speed))


@pytest.mark.parametrize(
    "expected",
    [
        ["Yes, of course, ", "we can do that, and gladly. ", "What day?"],
        ["Dr. Lee comes at 7 p.m. on Friday with $14.50 and 1,200 J. Smith fans! ", "Good."],
        ["Sure. ", "A table for 4. ", 'She said "yes." ', "... Then, at last, she left."],
        ["Soup\n", "2. Salad"],
        ["\u597d\u3002", "\u8c22\u8c22\u3002"],
    ],
)
async def test_a_reply_is_cut_at_its_first_clause_and_then_at_sentences(expected):
    assert await cut(Spoken(character, streamed=True) for character in "".join(expected)) == expected


async def test_a_whole_line_is_cut_only_at_sentences():
    assert await cut([Spoken("That is for four, on Friday. Right?")]) == ["That is for four, on Friday. ", "Right?"]


@pytest.mark.parametrize("start", ["We have room, ", "Great! ", "**Yes.** "])
async def test_a_piece_needs_only_the_next_character(start):
    async def stream():
        yield AnswerReader().feed(start)
        pytest.fail("It looked further ahead.")

    assert await anext(pieces(stream())) == start.replace("*", "")


def test_pronunciations_are_whole_words_in_any_case():
    spellings = {"pho": "fuh", "Pho Real": "for real", "fuh": "no", "L'Étoile": r"lay\twahl"}
    said = respelled("PHO, a phone, pho real and l\u2019e\u0301toile.", spellings)
    assert said == r"fuh, a phone, for real and lay\twahl."
