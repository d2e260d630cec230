"""Turns text into the tokens that every grammar here reads.

"Seven-thirty P.M. on the twenty-first" and "7 30pm on the 21st" both become `7 30 pm on the 21st`, so a
pattern needs to know only one spelling, in lower case, with exactly one space between tokens.
"""

import re
import unicodedata
from typing import NamedTuple

from num2words import num2words
from rapidfuzz import process
from rapidfuzz.distance import OSA

from hostline.language.homophones import as_numbers
from hostline.language.vocabulary import SMALL_NUMBERS, SMALL_ORDINALS, TENS, WEEKDAYS, listed


class Token(NamedTuple):
    text: str
    start: int
    end: int


# Accents and Asian vowel signs are not letters to `re`, but they belong inside a word.
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0e4e])"
_TOKEN = re.compile(
    rf"""
      (?P<oclock> \bo\ ?['"]?\ ?clock\b | (?<=\d)o['"]?clock\b )
    | (?P<meridiem> [ap]\ ?\.\ ?m\b\.? )
    | (?P<minus> (?<![\w)])(?<!\d\ )-(?=\d) )
    | \d+(?:st|nd|rd|th)\b
    | \d+(?:-\d+){{2,}}                       # 2027-03-05, 415-555-0132
    | \d+(?:[:./]\d+)*                        # 7:30, 7.30, 3/5
    | {_LETTER}+(?:'{_LETTER}+)*
    | [,.;?!+&$£€%]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_QUOTES = str.maketrans("\u2018\u2019\u02bc`\u00b4\u201c\u201d\u2010\u2011\u2013", "'''''\"\"---")

_CARDINALS = {word: n for n, word in [*enumerate(SMALL_NUMBERS), *TENS.items()]} | {"fourty": 40}
_ORDINALS = {word: n for n, word in enumerate(SMALL_ORDINALS)} | {"twentieth": 20, "thirtieth": 30}
_DAY_WORDS = {*WEEKDAYS, "today", "tonight", "tomorrow"}
_SCALES = {"hundred": 100, "thousand": 1000}
_RESPELLED = {
    "&": "and", "+": "plus", ";": ",", "!": ".", "tonite": "tonight", "nite": "night", "tmrw": "tomorrow",
    "tmr": "tomorrow", "tommorow": "tomorrow", "wensday": "wednesday", "ppl": "people", "til": "till",
    "xmas": "christmas", "hrs": "hours", "mins": "minutes", "min": "minutes",
}  # fmt: skip
# Long enough that a word one slip away from them is a typing error and not another word.
_OFTEN_MISTYPED = listed("people tomorrow afternoon evening quarter tuesday wednesday thursday saturday february")


def clean(text: str) -> str:
    """Plain quotes and hyphens, and ASCII digits. Token offsets refer to this text."""
    if text.isascii():
        return text.replace("`", "'")
    text = unicodedata.normalize("NFKC", text.translate(_QUOTES))
    return re.sub(r"\d", lambda digit: str(int(digit[0])), text)


def tokenize(source: str) -> list[Token]:
    return _join_numbers(_split(source))


def normalize(text: str) -> str:
    return " ".join(token.text for token in tokenize(clean(text)))


def phrase(*alternatives: str) -> re.Pattern[str]:
    """Compile a pattern that matches whole tokens only."""
    return re.compile(rf"(?<!\S)(?:{'|'.join(alternatives)})(?!\S)")


def ending(*alternatives: str, then: str = "") -> re.Pattern[str]:
    """Compile a pattern for the tokens just before some position: any alternative, and `then`."""
    return re.compile(rf"(?<!\S)(?:{'|'.join(alternatives)}){then} $")


def ordinal(n: int) -> str:
    return str(num2words(n, to="ordinal_num"))


def _split(source: str) -> list[Token]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(source):
        word, (start, end) = match[0].lower().replace("'", ""), match.span()
        after_number = _is_number(tokens, -1)
        if match.lastgroup == "meridiem" and not after_number and _is_letter(tokens):
            # Part of a spelled name, such as "S. A. M."
            last = start + word.index("m")
            tokens += [Token(word[0], start, start + 1), Token("m", last, last + 1)]
        elif match.lastgroup == "meridiem":
            tokens.append(Token(f"{word[0]}m", start, end))
        elif match.lastgroup:
            tokens.append(Token(match.lastgroup, start, end))
        elif word == "m" and _is_number(tokens, -2) and tokens[-1].text in ("a", "p"):
            tokens[-1] = Token(f"{tokens[-1].text}m", tokens[-1].start, end)
        elif word.endswith("ish") and (word[:-3] in _CARDINALS or word[:-3] in ("noon", "nin", "fiv")):
            stem = word[:-3] + "e" * (word[:-3] in ("nin", "fiv"))
            tokens += [Token(stem, start, end - 3), Token("ish", end - 3, end)]
        elif "'" in match[0] and word[:-1] in _DAY_WORDS:  # "Friday's fine"
            tokens.append(Token(word[:-1], start, end))
        else:
            tokens.append(Token(_respell(word), start, end))
    return tokens


def _is_number(tokens: list[Token], index: int) -> bool:
    return len(tokens) >= -index and (tokens[index].text in _CARDINALS or tokens[index].text[-1].isdigit())


def _is_letter(tokens: list[Token]) -> bool:
    return any(len(token.text) == 1 and token.text.isalpha() for token in tokens[-2:])


def _respell(word: str) -> str:
    if len(word) >= 5 and not word.endswith("s"):
        near = process.extractOne(word, _OFTEN_MISTYPED, scorer=OSA.distance, score_cutoff=1)
        if near:
            return near[0]
    return _RESPELLED.get(word, word)


def _join_numbers(tokens: list[Token]) -> list[Token]:
    words = as_numbers([token.text for token in tokens]) + [""] * 3
    joined, at = [], 0
    while at < len(tokens):
        value, end = _number(words, at)
        if end == at:
            joined.append(tokens[at])
        else:
            text = ordinal(value) if words[end - 1] in _ORDINALS else str(value)
            joined.append(Token(text, tokens[at].start, tokens[end - 1].end))
        at = max(end, at + 1)
    return joined


def _number(words: list[str], at: int, below: int = 10_000) -> tuple[int, int]:
    """The number spelled out at `at`, and the index after it. That is `at` itself if there is none."""
    value, end = (1, at + 1) if words[at] == "a" and words[at + 1] in _SCALES else _below_hundred(words, at)
    scale = _SCALES.get(words[end], below)
    if end == at or scale >= below:
        return value, end
    rest_at = end + 1 + (words[end + 1] == "and")
    rest, rest_end = _number(words, rest_at, below=scale)
    # In "eight hundred five five five" the digits after the hundred stand alone.
    if rest_end == rest_at or rest == 0 or (rest < 10 and words[rest_end] in _CARDINALS):
        return value * scale, end + 1
    return value * scale + rest, rest_end


def _below_hundred(words: list[str], at: int) -> tuple[int, int]:
    if words[at] in _ORDINALS:
        return _ORDINALS[words[at]], at + 1
    if words[at] not in _CARDINALS:
        return 0, at
    value = _CARDINALS[words[at]]
    unit = _CARDINALS.get(words[at + 1]) or _ORDINALS.get(words[at + 1], 0)
    # "Seven thirty four people" is a time and then a count.
    starts_count = words[at - 1] in _CARDINALS and words[at + 2] in ("people", "guests", "adults")
    if value >= 20 and 1 <= unit <= 9 and not starts_count:
        return value + unit, at + 2
    return value, at + 1
