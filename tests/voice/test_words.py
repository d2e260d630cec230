import pytest

from hostline.voice.endpointing import PROMPT_S, UNFINISHED_S, UNSURE_S, USUAL_S, WHOLE_NUMBER_S, closing_pause_s
from hostline.voice.utterance import Moment, is_backchannel

MID_LINE = Moment(busy=True, speaking=True)
ASKING = Moment(busy=True, speaking=True, asking=True)
FINISHING = Moment(busy=True, speaking=True, asking=True, finishing=True)


@pytest.mark.parametrize(
    ("words", "expected", "pause_s"),
    [
        ("Four people.", "count", PROMPT_S),
        ("Yes.", "yes or no", PROMPT_S),
        ("Friday.", "date", PROMPT_S),
        ("7:30.", "time", PROMPT_S),
        ("At 7 p.m.", "time", PROMPT_S),
        ("415-555-0132", "phone", WHOLE_NUMBER_S),
        ("Maria Lopez.", "name", PROMPT_S),
        ("No thanks.", "yes or no", PROMPT_S),
        ("That's all.", "verbatim", PROMPT_S),
        ("No.", "yes or no", UNSURE_S),
        ("No thanks.", "anything else", PROMPT_S),
        ("Yes.", "anything else", UNSURE_S),
        ("I think that's it.", "anything else", USUAL_S),
        ("Yeah.", "time", UNSURE_S),
        ("It's 41555550187.", "phone", WHOLE_NUMBER_S),
        ("Seven.", "time", USUAL_S),
        ("What time are you open until?", "", USUAL_S),
        ("Who am I talking to?", "", USUAL_S),
        ("A table for 4.", "", USUAL_S),
        ("I would rather not give you that.", "phone", USUAL_S),
        ("My code is 4 8 1 5 1 6.", "", USUAL_S),
        ("Maria.", "name", UNSURE_S),
        ("415.", "phone", UNFINISHED_S),
        ("Four one five, five five five.", "phone", UNFINISHED_S),
        ("For when five.", "phone", UNFINISHED_S),
        ("It's Ana, and my number is 415", "", UNFINISHED_S),
        ("4 8 1", "digits", UNFINISHED_S),
        ("Lopez, L-O-P.", "name", UNFINISHED_S),
        ("L as in Lima", "name", UNFINISHED_S),
        ("A pizza and, um...", "", UNFINISHED_S),
        ("A pizza and.", "", UNFINISHED_S),
        ("Yes, but", "yes or no", UNFINISHED_S),
        ("I'd like a table for", "", UNFINISHED_S),
    ],
)
def test_the_pause_that_ends_a_turn(words, expected, pause_s):
    assert closing_pause_s(words, expected, "US") == pause_s


def test_a_number_is_complete_by_the_rules_of_its_region():
    assert closing_pause_s("9123 4567", "phone", "SG") < closing_pause_s("9123 4567", "phone", "US")


@pytest.mark.parametrize(
    ("words", "backchannel_in"),
    [
        *[(hum, [MID_LINE, ASKING, FINISHING]) for hum in ("Mm-hmm.", "Uh-huh", "mhm", "[coughs]", "(clears throat)")],
        *[(nod, [MID_LINE, ASKING]) for nod in ("Yeah.", "Okay, okay.", "Oh, I see.", "Right")],
        ("Yes.", [MID_LINE]),
        *[(words, []) for words in ("No.", "Uh-uh.", "Wait", "Yeah, but", "Sorry?", "Okay, six people", "Takeout.")],
    ],
)
def test_a_short_word_is_more_of_an_answer_the_later_it_comes(words, backchannel_in):
    assert [moment for moment in (MID_LINE, ASKING, FINISHING) if is_backchannel(words, moment)] == backchannel_in


def test_when_the_agent_is_quiet_only_a_hesitation_goes_unanswered():
    assert [is_backchannel(words, Moment()) for words in ("Um...", "", "Okay.", "Mm-hmm.")] == [
        True,
        True,
        False,
        False,
    ]
