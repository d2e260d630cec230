import pytest
from hypothesis import given
from hypothesis import strategies as st

from hostline.conversation.redaction import CARD_MARK, redact_cards
from hostline.language import say_digits

FOURS = "four one one one, one one one one, one one one one, one one one one"


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("4111111111111111", "#"),
        ("it's 4111-1111-1111-1112, thanks", "it's #, thanks"),
        ("3782 822463 10005", "#"),
        (f"sure, {FOURS}.", "sure, #."),
        (FOURS.replace(",", ""), "#"),
        ("forty-two forty-two, um, forty-two forty-two, forty-two forty-two, then forty-two forty-two", "#"),
        ("four triple one, double one double one, one one one one, oh oh oh four", "#"),
        ("4111 1111 1111 1111 12/27 123", "#"),
        ("4111 1111 1111 1111, expires 12/27, security code 123", "#, expires #, security code #"),
        ("4111 1111 1111 1111 expiring March 2029 and the CVV is one two three", "# expiring # and the CVV is #"),
        ("4111 1111 1111 1111, March 2029", "#, #"),
        ("the expiry date is oh three twenty nine", "the expiry date is #"),
        ("the three digits on the back are 737", "the three digits on the back are #"),
        ("my card number is 4111 1111", "my card number is #"),
        ("my card number is 411111", "my card number is #"),
        ("use my Visa, it's four one one one", "use my Visa, it's #"),
        ("the card ending in 4242", "the card ending in #"),
        ("4111 1111 1111", "#"),
        ("card 4111 1111 1111 1111 and my phone is 415 555 0132", "card # and my phone is 415 555 0132"),
    ],
)
def test_card_details_are_removed(said, kept):
    assert redact_cards(said) == kept.replace("#", CARD_MARK)


@pytest.mark.parametrize(
    "said",
    [
        "415 555 0132",
        "four one five, five five five, zero one three two",
        "+44 20 7946 0958",
        "plus 49 151 2345 67890",
        "011 44 20 7946 0958",
        "415 555 0132, 415 555 0133",
        "my code is 482913, 415-555-0132",
        "2027-03-05 at 7:30, 4, 415 555 0132",
        "seven thirty, four, four one five, five five five, zero one three two",
        "I'll pay by card, 415 555 0132",
        "Do you take card? My number is 415 555 0132",
        "I'm paying by card, 482913 is the code",
        "the verification code is 482913",
        "a birthday card for 12 people",
        "my voucher expires in March 2027",
    ],
)
def test_other_numbers_are_untouched(said):
    assert redact_cards(said) == said


def test_a_card_that_goes_on_after_a_pause_is_removed():
    assert redact_cards("1111 1111.", after_card=True) == f"{CARD_MARK}."
    for other in ("415 555 0132", "482913", "a table for 4 at 730 tomorrow"):
        assert redact_cards(other, after_card=True) == other


@given(st.from_regex(r"[2-6][0-9]{15}", fullmatch=True), st.sampled_from(["", " ", "-", ", "]))
def test_any_sixteen_digits_go_whether_written_or_spoken(number, gap):
    written = gap.join(number[at : at + 4] for at in range(0, 16, 4))
    assert redact_cards(written) == redact_cards(say_digits(number)) == CARD_MARK


HIDDEN_GAPS = ["_", "_" * 12, " _ ", "\u200b", "\u200d" * 12, "\u2060 ", "\xad", "\ufeff", "\ufe0f", "\U000e0020"]


@pytest.mark.parametrize("gap", HIDDEN_GAPS, ids=ascii)
@pytest.mark.parametrize("parts", [["4111", "1111", "1111", "1111"], "4111111111111111", ["four", *["one"] * 15]])
def test_underscores_and_invisible_characters_do_not_hide_a_card(gap, parts):
    assert redact_cards(f"take {gap.join(parts)} please") == f"take {CARD_MARK} please"


@given(st.characters(categories=["Cf"]), st.integers(0, 32))
def test_a_format_character_anywhere_does_not_hide_a_card(char, at):
    text = "my card number is 4111 1111 1111"
    assert not any(map(str.isdigit, redact_cards(text[:at] + char + text[at:])))


@pytest.mark.parametrize("said", ["415_555_0132", "415\u200b555\u200b0132", "snake_case \U0001f468\u200d\U0001f373"])
def test_text_with_no_card_keeps_its_underscores_and_joiners(said):
    assert redact_cards(said) == said
