"""What one person is saying, and whether it wants an answer or is a backchannel such as "mm-hm"."""

import re
import time
from dataclasses import dataclass, field
from functools import lru_cache

BRIEF_S = 0.8

_SOUND = re.compile(r"[\[(*♪][^\])*]*[\])*♪]?|\b(?:ahem|cough\w*|sniff\w*)\b")
_HUM = r"m+|m+h+m*|h+m+|m+ ?hum+|hum+|u+h+m*|u+m+|h+u+h+|uhuh|a+h+a*|h+a+h*|o+h*|oo+h*|e+r+m*|e+h+|ugh"
_NOD = (
    r"yeah?|ya[hy]?|yep|yup|ok|okay|right|all right|alright|sure|i see|got it|gotcha|good|great|cool|nice|wow|fine"
    r"|perfect|lovely|thanks|thank you|go on|sounds good|thats (?:right|fine|good|great|it)"
)
_YES = r"yes|correct|please"
_BYE = r"bye|goodbye|you too|see you|cheers"
_REFUSAL = re.compile(r"\b(?:uh uh|nuh uh|mm mm)\b")
MOST_WORDS = 4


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


def _only(*kinds: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?:{'|'.join(kinds)}) )*")


_HUMS, _NODS, _YESES, _PARTINGS = _only(_HUM), _only(_HUM, _NOD), _only(_HUM, _NOD, _YES), _only(_HUM, _NOD, _YES, _BYE)
_HESITATION = _only(r"u+h+|u+m+|e+r+m*|a+h+")


@lru_cache(maxsize=256)  # It is asked on every frame.
def is_backchannel(words: str, moment: Moment) -> bool:
    """The nearer the agent is to the end of a question, the more a short word is an answer to it."""
    said = _plain(words)
    if not moment.busy:
        return bool(_HESITATION.fullmatch(said)) and not _REFUSAL.search(said)
    if _REFUSAL.search(said) or len(set(said.split())) > MOST_WORDS or len(said) > 20 * MOST_WORDS:
        return False
    if moment.leaving:
        return bool(_PARTINGS.fullmatch(said))
    if moment.asking:
        return bool((_HUMS if moment.finishing else _NODS).fullmatch(said))
    return bool(_YESES.fullmatch(said))


def _plain(words: str) -> str:
    spoken = _SOUND.sub(" ", words.lower()).replace("'", "").replace("\u2019", "")
    return "".join(f"{word} " for word in re.findall(r"\w+", spoken))
