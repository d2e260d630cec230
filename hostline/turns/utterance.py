"""What one person is saying, from their first sound until the agent takes it up."""

import time
from dataclasses import dataclass, field

BRIEF_S = 0.8


@dataclass(frozen=True)
class Moment:
    """What the agent was doing when the person began."""

    busy: bool = False
    """Thinking, working or speaking."""
    speaking: bool = False
    asking: bool = False
    """In the last words of a question."""
    finishing: bool = False
    """In the last syllables of a line."""
    leaving: bool = False


@dataclass(eq=False)
class Utterance:
    moment: Moment
    began_at: float = field(default_factory=time.time)
    ended_at: float = field(default_factory=time.time)
    transcribed_at: float = 0
    words: str = ""
    transcribed: bool = False
    """Whether `words` is all of it so far."""
    speaking: bool = True
    age_s: float = 0
    voiced_s: float = 0
    quiet_s: float = 0
    deliberate: bool = False
    """Begun and ended with a button."""
    noise: bool = False
    """It has gone on for seconds without a word."""
    doubted: bool = False
    """The same sound has just turned out to hold no words."""
    cut_short: bool = False
    behind_tool: bool = False
    """A tool was at work meanwhile, and the caller must hear what came of it."""
    late: bool = False
    """It follows so closely on the same person's last turn that it may be the rest of it."""
    guesses: list[str] = field(default_factory=list)
    """The drafts of it on which the model has been started."""
    cut_off: str | None = None
    """What had been played of the line that it interrupted."""

    @property
    def is_interjection(self) -> bool:
        """A word or two in the middle of the agent's line."""
        is_brief = self.voiced_s < BRIEF_S and not (self.late or self.deliberate)
        return is_brief and self.moment.speaking and self.early

    @property
    def early(self) -> bool:
        """Begun before the agent's question had been put, so no answer to it."""
        return self.moment.busy and not (self.moment.asking or self.moment.finishing)
