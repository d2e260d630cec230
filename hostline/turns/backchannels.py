"""Tells "mm-hm", "right" and a cough from words that want an answer."""

import re
from functools import lru_cache

from hostline.turns.utterance import Moment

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
