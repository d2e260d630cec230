import pytest
from hypothesis import given
from hypothesis import strategies as st

from hostline.providers.local.piper import split_clauses


@pytest.mark.parametrize(
    "clauses",
    [
        [],
        ["Yes."],
        ["Sure, I can help with that.", "Which day would you like?"],
        ["Your code is four eight two, nine one three."],
        ["I have you down with Dr. Lee at nine a.m. on Friday,", "and we will call before."],
    ],
)
def test_cuts_at_pauses_and_leaves_no_scraps(clauses):
    assert split_clauses(" ".join(clauses)) == clauses


def test_text_with_no_pauses_is_still_cut():
    assert max(map(len, split_clauses("word " * 500))) < 200


@given(st.text("ab ,.?\n", max_size=300))
def test_no_letter_is_lost(text):
    assert list(filter(str.isalpha, "".join(split_clauses(text)))) == list(filter(str.isalpha, text))
