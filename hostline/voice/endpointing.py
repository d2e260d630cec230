"""How long a pause must last to end a turn, given the words so far and what the agent asked for."""

import re
from functools import lru_cache
from typing import cast, get_args

from hostline.language import DetailKind, agreement, find_details, parse_digits, parse_phone
from hostline.language.phones import parse_misheard_phone
from hostline.language.plain_answers import plain_agreement
from hostline.voice.expectation import YES_OR_NO

PROMPT_S = 0.2
WHOLE_NUMBER_S = 0.4  # A misheard digit can make nine look like ten.
USUAL_S = 0.55
UNSURE_S = 1.0
UNFINISHED_S = 2.0

_TRAILS_OFF = re.compile(
    r"(?:\b(?:and|but|or|because|plus|um+|uh+|er+m?|the|an|my|your|with|i'd like|i want|(?:name|number) is|it's)"
    r"[\s,.!-]*|\b(?:a|to|for|at|of|on|is|so|then|also|about|around|like|get|have)[\s,]*|,\s*|\.\.\.|…|\w-)$",
    re.IGNORECASE,
)
_SPELLING = re.compile(r"(?:\bspel(?:l|led|t|ling)(?: it| that)?|(?:\b(?<!')[a-z]\b[\s,.-]*){2}|\bas in \w+)\W*$", re.I)
_LONE_LETTER = re.compile(r"\b(?<!')[a-z]\W*$", re.IGNORECASE)
_CLOCK = re.compile(r"\b[ap]\W{0,2}m\W*$", re.IGNORECASE)
_DIGIT = r"(?:\d+|\b(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple)\b)"
_LAST_DIGITS = re.compile(rf"(?:{_DIGIT}[\s,.()+-]*)+$", re.IGNORECASE)
_PHONE_WORDS = re.compile(r"\b(?:phone|number|cell|mobile|area code|reach me|call me)\b", re.IGNORECASE)
_CODE_WORDS = re.compile(r"\b(?:code|confirmation|reference)\b", re.IGNORECASE)
_BARE_HOUR = re.compile(r"\b(?:\d\d?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\W*$", re.I)
FEW_WORDS = 4
CODE_DIGITS, USUAL_DIGITS = 6, 10
LAST_CHARACTERS = 120


@lru_cache(maxsize=256)
def closing_pause_s(words: str, expected: str, region: str) -> float:
    end = words[-LAST_CHARACTERS:].strip()
    if _TRAILS_OFF.search(end) or (_SPELLING.search(end) and not _CLOCK.search(end)):
        return UNFINISHED_S
    if expected and " " in end and plain_agreement(words, finishing_is_no=True) == "no":
        return PROMPT_S  # "No thanks" and "that's all" are whole, unlike a bare no.
    details = find_details(words, cast(DetailKind, expected) if expected in get_args(DetailKind) else None)
    found = cast(dict[str, str], details.found)
    has_phone = bool(parse_phone(found.get("phone", ""), region))
    # Too long a number will not grow into a right one.
    has_phone |= len(parse_digits(found.get("phone", ""))) > USUAL_DIGITS and bool(
        parse_misheard_phone(found["phone"], region)
    )
    if (run := _LAST_DIGITS.search(end)) and not has_phone:
        is_code = expected == "digits" or _CODE_WORDS.search(end)
        if is_code and len(parse_digits(run[0])) >= CODE_DIGITS:
            return USUAL_S
        if is_code or expected == "phone" or "phone" in found or _PHONE_WORDS.search(end):
            return UNFINISHED_S
    is_brief = len(words.split()) <= FEW_WORDS
    if expected == "phone" and not has_phone:
        # A group of digits that was misheard as words is still only a group.
        return UNFINISHED_S if "phone" in found or (is_brief and not agreement(words)) else USUAL_S
    if expected == "phone":
        return WHOLE_NUMBER_S
    if expected == "name" and _LONE_LETTER.search(end):
        return UNFINISHED_S
    if expected == "name" and "name" in found and " " not in found["name"]:
        return UNSURE_S
    if expected == "time" and _BARE_HOUR.search(end) and not re.search(r"[:.]\d\d\W*$", end):
        return USUAL_S  # The minutes may follow.
    verdict = (
        plain_agreement(words, finishing_is_no=False) if is_brief and expected not in ("verbatim", "digits") else None
    )
    if verdict and (verdict == "no" or expected != YES_OR_NO) and not found:
        return UNSURE_S  # A no goes on to say what was wrong, and a yes to an open question only leads in.
    is_answer = agreement(words) == "yes" if expected == YES_OR_NO else expected in found
    return PROMPT_S if is_answer and (expected == YES_OR_NO or len(details.rest.split()) <= FEW_WORDS) else USUAL_S
