"""Turn taking as pure decisions: no audio, clock or session."""

from dataclasses import replace

import pytest

from hostline import Interruptions
from hostline.voice.floor import AgentState, Decision, FloorRules, decide
from hostline.voice.utterance import Moment, Utterance

RULES = FloorRules(mode="immediate", adaptive=True, longest_turn_s=30, think_ahead=True)
IDLE = AgentState(busy=False, protected=False, interruptions=Interruptions(), closing_pause_s=lambda words: 0.4)
TALKING = replace(IDLE, busy=True)
OVER_THE_AGENT = Moment(busy=True, speaking=True)


def said(words, quiet_s=1, moment=None, voiced_s=0.5):
    return Utterance(
        moment or Moment(), words=words, transcribed=True, speaking=False, quiet_s=quiet_s, voiced_s=voiced_s
    )


def test_a_turn_is_guessed_at_during_its_pause_and_over_after_it():
    pausing = said("A table for four", quiet_s=0.2)
    assert decide([pausing], IDLE, RULES) == Decision(hold="now", probably_over=pausing)
    assert decide([said("A table for four")], IDLE, RULES) == Decision(turn_is_over=True)


def test_a_turn_waits_for_everyone():
    assert not decide([said("Four"), Utterance(Moment(), words="No, five")], IDLE, RULES).turn_is_over


def test_the_agent_pauses_for_a_sound_and_stops_only_for_words():
    assert decide([Utterance(OVER_THE_AGENT, voiced_s=0.2)], TALKING, RULES) == Decision(hold="now")
    murmur, words = said("Mm-hm", moment=OVER_THE_AGENT), said("No, on Friday", moment=OVER_THE_AGENT)
    assert decide([murmur], TALKING, RULES) == Decision(dropped=[murmur])
    assert decide([words], TALKING, RULES) == Decision(hold="now", barge_in=words)


@pytest.mark.parametrize(
    ("agent", "rules"), [(replace(TALKING, protected=True), RULES), (TALKING, replace(RULES, mode="disabled"))]
)
def test_words_over_a_line_that_may_not_be_cut_wait_for_its_end(agent, rules):
    assert decide([said("No, on Friday", moment=OVER_THE_AGENT)], agent, rules) == Decision()


def test_speech_with_no_transcript_is_asked_for_again_only_once():
    assert decide([said("", voiced_s=2)], IDLE, RULES).ask_to_repeat
    assert not decide([said("", voiced_s=2)], replace(IDLE, asked_to_repeat=True), RULES).ask_to_repeat


def test_an_endless_turn_is_cut_short():
    endless = Utterance(Moment(), words="And another thing", age_s=31)
    assert decide([endless], IDLE, RULES).too_long == [endless]
