"""Removes payment card details from what a caller said, before anything else sees it."""

import re
import unicodedata

from hostline.language import parse_digits
from hostline.language.basic_words import with_digits
from hostline.language.catalogue import known_languages
from hostline.language.vocabulary import MONTHS, SMALL_NUMBERS, TENS

CARD_MARK = "[card details]"

CARD_LENGTHS = range(13, 20)
FEWEST_ANNOUNCED, CODE_DIGITS, LONGEST_DIALLED = 3, 6, 17
LOOK_BACK_CHARS = 60

_WORDS = "|".join([*SMALL_NUMBERS, *TENS.values(), "oh", "o", "nought", "double", "triple", "hundred", "thousand"])
_NUMBER = rf"(?:\d+(?![\d:])|\b(?:{_WORDS})\b(?!'))"
_GAP = r"(?:[\s,./\u2010-\u2015-]|\b(?:u[hm]+|er|dash|slash|space|(?:and )?then)\b){0,8}"
_RUN = re.compile(rf"(?<![\d:]){_NUMBER}(?:{_GAP}{_NUMBER})*", re.IGNORECASE)
_GROUP_BREAK = re.compile(r"[,./]|(?<=\d\d)\D+|(?<!\d)\W+(?=\d\d)")
_PHONE_SHAPE = re.compile(r"\b(?:(?:1 )?3 3 4|3 7|5 6|4 3 [34]|5 3 3|3 4 4|2 2 2 2 2|10|11)\b")

_FILLER = r"(?:[\s,.:#-]|\b(?:is|it'?s|it|are|was|reads|the|u[hm]+|okay|ok|here|that'?s)\b){0,12}"
_CARD = r"\b(?:card|visa|master ?card|amex|american express|debit|credit)\b"
_MENTIONED = re.compile(_CARD, re.IGNORECASE)
_PART = r"(?:number|no|details|digits|(?:starts?|starting|begins?|ends?|ending)(?: (?:with|in))?|last (?:four|4))"
_ANNOUNCED = re.compile(rf"{_CARD}(?:{_FILLER}(?P<part>{_PART})){{0,3}}{_FILLER}$", re.IGNORECASE)
_DIALLED = re.compile(r"(?:\+|\bplus)\s*$", re.IGNORECASE)

_DATE = rf"(?:(?:{'|'.join(MONTHS)})(?: of)?[\s,]*)?{_NUMBER}(?:(?:{_GAP}| of ){_NUMBER})*"
_SECURITY_CODE = re.compile(
    r"\b(?:(?:security|verification) (?:code|number)|c\W?[vs]\W?[vc]2?|(?:code|digits|numbers?) on the back)"
    rf"{_FILLER}(?P<value>{_NUMBER}(?:{_GAP}{_NUMBER})*)",
    re.IGNORECASE,
)
_EXPIRY = re.compile(
    r"\b(?:(?P<plain>expiry|expiration|exp)(?: date)?|expir(?:es|ing)|(?:valid|good) (?:thru|through|until))"
    rf"{_FILLER}(?:(?:in|on) )?(?P<value>{_DATE})",
    re.IGNORECASE,
)
_TRAILING = re.compile(
    rf"{re.escape(CARD_MARK)}(?:[\s,.]|\b(?:and|the|code|is|with)\b){{1,12}}(?P<value>{_DATE})", re.IGNORECASE
)

_ZERO_WIDTH = "\u200b"
# These show as nothing too, though Unicode does not class them as format characters.
_BLANKS = re.compile("[\u034f\u115f\u1160\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
_HIDDEN_BREAK = re.compile(rf"(\d|\b(?:{_WORDS})){_ZERO_WIDTH}+(?=\d|(?:{_WORDS})\b)", re.IGNORECASE)


def redact_cards(text: str, *, after_card: bool = False) -> str:
    """`after_card` says that the caller's previous words were redacted, so these may be the rest of the card."""
    for visible in dict.fromkeys(_as_seen(text)):
        if (redacted := _redact(visible, after_card)) != visible:
            return redacted
    return text


def is_first_group(earlier: str, text: str) -> bool:
    """Whether `text` is only groups of four digits, straight after words that offered a card."""
    if not _ANNOUNCED.search(earlier[-LOOK_BACK_CHARS:].rstrip("!")):
        return False
    return {size for run in numbers_in(text) for size in _group_sizes(run).split()} == {"4"}


def numbers_in(text: str) -> list[str]:
    """Each run of digits, as it was written or spoken."""
    return _RUN.findall(_as_seen(text)[0])


def _as_seen(text: str) -> tuple[str, str]:
    """With no underscores or invisible characters. One of those between numbers may part them, or may not."""
    text = re.sub("_+", " ", text)
    for language in known_languages():
        # One or two of another language's numbers may be English words, as "once" is.
        if (
            len(re.findall(r"\d+", digits := with_digits(text, language)))
            >= len(re.findall(r"\d+", text)) + FEWEST_ANNOUNCED
        ):
            text = digits
    if text.isascii():
        return text, text
    text = "".join(_ZERO_WIDTH if unicodedata.category(char) == "Cf" else char for char in text)
    text = _BLANKS.sub(_ZERO_WIDTH, text)
    return _HIDDEN_BREAK.sub(r"\1 ", text).replace(_ZERO_WIDTH, ""), text.replace(_ZERO_WIDTH, "")


def _redact(text: str, after_card: bool) -> str:
    is_about_a_card = after_card or bool(_MENTIONED.search(text))
    # Labelled values go first, or "expires 12 27, 123" could not be told from the digits around it.
    text = _SECURITY_CODE.sub(_without_short_value, text)
    text = _RUN.sub(lambda run: CARD_MARK if _is_card(run, after_card=after_card) else run[0], text)
    is_about_a_card = is_about_a_card or CARD_MARK in text

    def without_expiry(found: re.Match[str]) -> str:
        # Vouchers expire too.
        is_the_cards = is_about_a_card or found["plain"] or found.start() <= len("and it ")
        return _without_value(found) if is_the_cards and not _is_phone(found["value"]) else found[0]

    return _TRAILING.sub(_without_short_value, _EXPIRY.sub(without_expiry, text))


def _is_card(run: re.Match[str], *, after_card: bool) -> bool:
    digits, groups = parse_digits(run[0]), _group_sizes(run[0])
    before = run.string[max(0, run.start() - LOOK_BACK_CHARS) : run.start()]
    announced = _ANNOUNCED.search(before)
    if announced and announced["part"] and len(digits) >= FEWEST_ANNOUNCED:
        return True
    if len(digits) >= CARD_LENGTHS.start:
        if _DIALLED.search(before) or digits.startswith(("00", "011")):
            return len(digits) > LONGEST_DIALLED
        # A misheard card fails its checksum, so any long run is a card unless a phone number explains it.
        others = [int(size) for size in _PHONE_SHAPE.sub("", groups).split()]
        is_explained = sum(others) < CODE_DIGITS or others == [CODE_DIGITS]
        return not is_explained or (bool(announced) and _passes_luhn(digits))
    if groups.startswith("4 4 4"):
        return True
    is_alone = after_card and len(run.string) - len(run[0]) <= len("and then it's .")
    is_something_else = len(digits) == CODE_DIGITS or _is_phone(run[0])
    return bool(announced or is_alone) and len(digits) >= FEWEST_ANNOUNCED and not is_something_else


def _group_sizes(run: str) -> str:
    """Such as "3 3 4", whether the digits were written or spoken."""
    sizes = (len(parse_digits(group)) for group in _GROUP_BREAK.split(run))
    return " ".join(str(size) for size in sizes if size)


def _is_phone(run: str) -> bool:
    return bool(_PHONE_SHAPE.fullmatch(_group_sizes(run)))


def _passes_luhn(digits: str) -> bool:
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return len(digits) in CARD_LENGTHS and sum(value // 10 + value % 10 for value in weighted) % 10 == 0


def _without_short_value(found: re.Match[str]) -> str:
    value = found["value"]
    is_kept = _group_sizes(value) == str(CODE_DIGITS) or _is_phone(value) or len(parse_digits(value)) < 2
    return found[0] if is_kept else _without_value(found)


def _without_value(found: re.Match[str]) -> str:
    return found[0].removesuffix(found["value"]) + CARD_MARK
