"""Decides who has the floor: when the agent gives way, and when a turn is over. It does no I/O."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from hostline.conversation.interruptible import Interruptions, Mode
from hostline.language import N_
from hostline.transports.playout import Hold
from hostline.voice.endpointing import USUAL_S
from hostline.voice.utterance import Utterance, is_backchannel

CUTTING_IN = N_("Sorry to cut in. Let me take what you've said so far.")
SURELY_SPEECH_S = 1


@dataclass(frozen=True)
class FloorRules:
    mode: Mode
    adaptive: bool
    longest_turn_s: float
    think_ahead: bool
    push_to_talk: bool = False
    silence_s: float = 0


@dataclass(frozen=True)
class AgentState:
    busy: bool
    protected: bool
    """Its present line may not be cut, whatever the mode."""
    interruptions: Interruptions
    closing_pause_s: Callable[[str], float]
    """The pause that ends a turn of these words, given what it asked."""
    asked_to_repeat: bool = False


@dataclass
class Decision:
    dropped: list[Utterance] = field(default_factory=list)
    """Noise and backchannels, which get no answer."""
    ask_to_repeat: bool = False
    too_long: list[Utterance] = field(default_factory=list)
    hold: Hold | None = None
    """When the agent's voice is to pause."""
    barge_in: Utterance | None = None
    """What the agent drops its line for, once its voice has paused."""
    turn_is_over: bool = False
    probably_over: Utterance | None = None
    """The model may start on it while the closing pause runs."""


def decide(utterances: Sequence[Utterance], agent: AgentState, rules: FloorRules) -> Decision:
    decision = Decision()
    interruptions = agent.interruptions if agent.interruptions.mode else replace(agent.interruptions, mode=rules.mode)
    pause_s = agent.closing_pause_s if rules.adaptive else lambda _words: USUAL_S
    kept: list[tuple[Overlap, bool]] = []
    for utterance in utterances:
        overlap = Overlap(utterance, interruptions, agent.protected)
        finished = _is_finished(overlap, pause_s)
        if utterance.noise or (finished and overlap.is_empty and utterance.cut_off is None):
            decision.dropped.append(utterance)
            # Only once, since it may be a noise that keeps coming back.
            decision.ask_to_repeat |= _was_lost_speech(utterance) and not (agent.busy or agent.asked_to_repeat)
        else:
            kept.append((overlap, finished))
            if utterance.speaking and not utterance.cut_short and utterance.age_s > rules.longest_turn_s:
                decision.too_long.append(utterance)

    holds = {overlap.hold(finished=finished) for overlap, finished in kept}
    decision.hold = "now" if "now" in holds else "after_sentence" if "after_sentence" in holds else None
    if decision.too_long:
        return decision
    if agent.busy or decision.ask_to_repeat:
        decision.barge_in = next((overlap.utterance for overlap, _ in kept if overlap.interrupts), None)
    elif kept and all(finished for _, finished in kept):
        decision.turn_is_over, decision.hold = True, None
    elif rules.think_ahead and len(kept) == 1:
        overlap, _ = kept[0]
        if overlap.utterance.quiet_s and not overlap.is_empty and pause_s(overlap.utterance.words) <= USUAL_S:
            decision.probably_over = overlap.utterance
    return decision


@dataclass(frozen=True)
class Overlap:
    """How the agent gives way to one utterance."""

    utterance: Utterance
    rules: Interruptions
    protected: bool

    @property
    def is_empty(self) -> bool:
        """Nothing so far wants an answer."""
        utterance = self.utterance
        if utterance.deliberate or not self.rules.ignore_backchannels:
            return not any(character.isalnum() for character in utterance.words)
        return is_backchannel(utterance.words, utterance.moment)

    @property
    def interrupts(self) -> bool:
        """Otherwise it waits for the agent to finish."""
        utterance = self.utterance
        if self.is_empty or utterance.behind_tool or not self._may_stop_the_agent:
            return False
        is_measured = utterance.moment.speaking and not utterance.deliberate
        return not is_measured or len(utterance.words.split()) >= self.rules.min_words

    def hold(self, *, finished: bool) -> Hold | None:
        """Going quiet costs little, so the agent does it first, and judges the words afterwards."""
        utterance = self.utterance
        if not self._may_stop_the_agent or (finished and not self.interrupts):
            return None
        if not utterance.words and (utterance.doubted or utterance.quiet_s > self.rules.false_interruption_timeout_s):
            return None
        return "after_sentence" if utterance.moment.speaking and self.rules.mode == "after_sentence" else "now"

    @property
    def _may_stop_the_agent(self) -> bool:
        utterance = self.utterance
        if self.protected or not utterance.moment.speaking:
            return not self.protected
        is_long_enough = utterance.deliberate or utterance.voiced_s >= self.rules.min_duration_s
        return self.rules.mode != "disabled" and is_long_enough


def _is_finished(overlap: Overlap, pause_s: Callable[[str], float]) -> bool:
    utterance = overlap.utterance
    if utterance.speaking or not utterance.transcribed:
        return False
    if utterance.deliberate or utterance.cut_short or (overlap.is_empty and utterance.moment.busy):
        return True
    return utterance.quiet_s >= pause_s(utterance.words)


def _was_lost_speech(utterance: Utterance) -> bool:
    return utterance.voiced_s >= SURELY_SPEECH_S and not (utterance.words or utterance.noise or utterance.moment.busy)
