"""Puts right the slips of the tagger's that a span's own value, or the rest of the turn, gives away."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from hostline.language import parse_date, parse_digits, parse_time
from hostline.language.phone_fixes import is_phone_fix
from hostline.offline.trained import Part, Span
from restaurant.records import CODE_DIGITS
from restaurant.understanding.marks import OPTION, menu_marks
from restaurant.venue.menu import Menu

NUMERIC_ROLES = ("phone", "code", "number", "party", "time", "old", "qty")
ASKED_FOR = {"date": "date", "time": "time", "offer": "time", "pickup": "time", "party": "party"}
ASKED_FOR |= {"phone": "phone", "code": "code", "delay": "later_by"}
SHORTEST_NAME, SHORTEST_GROUP = 2, 3
ABOUT_A_DISH = ("add", "describe", "price", "choices", "contains")
PRONOUNS = {"it", "that", "those", "them", "one", "any"}
BRIEF_QUESTION_WORDS = 6


def mended(part: Part, question: str, known_phone: str | None) -> Part:
    if part.last("name") and question != "name" and set(part.text.lower()) <= set("mh-,. "):
        return Part("unsure", part.text)  # A hum looks like a spelling.
    if part.act == "give" and not part.spans and question in ASKED_FOR:
        return replace(part, spans=(Span(ASKED_FOR[question], part.text),))
    if part.act == "give" and question not in ("time", "offer", "party") and not part.last("code"):
        has_only_digits = all(span.role in NUMERIC_ROLES for span in part.spans)
        old = parse_digits(part.last("old") or "")
        is_in_the_number = len(old) >= SHORTEST_GROUP and old in (known_phone or "")
        if has_only_digits and (is_in_the_number or not part.last("old")) and is_phone_fix(part.text):
            return replace(part, spans=(Span("phone", part.text),))
    if part.act in ("cancel_order", "change_order") and part.last("line"):
        return replace(part, act="remove" if part.act == "cancel_order" else "edit")
    if part.act == "add" and part.last("part") and not (part.last("dish") or part.last("line")):
        return replace(part, act="edit")
    if part.act == "swap" and not part.last("dish") and len(part.all("line")) == 2:
        last = max(at for at, span in enumerate(part.spans) if span.role == "line")
        return replace(
            part, spans=tuple(replace(s, role="dish") if at == last else s for at, s in enumerate(part.spans))
        )
    spans = (each for span in part.spans for each in _split(span, question))
    return replace(part, spans=tuple(_mended_span(span, part, question) for span in spans))


def in_context(parts: Sequence[Part], menu: Menu) -> list[Part]:
    """Gives a part what it leans on: the remark that leads up to a question, or the dish that "it" stands for."""
    whole: list[Part] = []
    for part in parts:
        before = whole[-1] if whole else None
        if before and part.act == "ask" and _leads_up_to(before, part):
            whole[-1] = replace(part, text=f"{before.text} {part.text}")
        elif before and before.act == part.act == "done" and not before.spans:
            whole[-1] = part  # Said twice in one breath, it is said once.
        elif (
            before
            and before.act == "chat"
            and part.act in ABOUT_A_DISH
            and not (part.last("dish") or part.last("line"))
        ):
            marks = [mark for mark in menu_marks(menu, before.text) if mark.kind != OPTION]
            dishes = [Span("dish", before.text[mark.start : mark.end]) for mark in marks[-1:]]
            whole.append(replace(part, spans=(*dishes, *part.spans)))
        elif (
            before
            and before.act == part.act == "add"
            and part.last("with")
            and not part.last("dish")
            and before.last("dish")
        ):
            whole.append(part if part.last("qty") or part.last("part") else replace(part, act="edit"))
        else:
            whole.append(part)
    return whole


def _leads_up_to(before: Part, question: Part) -> bool:
    words = question.text.lower().strip("?. ").split()
    if before.act == "ask":
        return before.text[-1:].isalnum() and words[:1] not in (["and"], ["also"], ["oh"])
    is_a_remark = before.act in ("chat", "note") and not before.spans
    return is_a_remark and len(words) <= BRIEF_QUESTION_WORDS and bool(PRONOUNS & set(words))


def _split(span: Span, question: str) -> list[Span]:
    """A short name runs into the number after it."""
    words = span.text.split()
    name = " ".join(takewhile(lambda word: word.istitle() and not parse_digits(f"{word} 1")[1:], words))
    if question == "name" and span.role == "phone" and name and name != span.text:
        return [Span("name", name), Span("phone", span.text.removeprefix(name).strip())]
    return [span]


def _mended_span(span: Span, part: Part, question: str) -> Span:
    if span.role == "name" and len(span.text) < SHORTEST_NAME:
        return replace(span, text=part.text)  # One letter is a correction to a name, in the words around it.
    if span.role == "booked" and part.act == "give" and question == "which":
        return replace(span, role="date")
    if span.role == "date" and parse_time(span.text) and not parse_date(span.text, dt.date.today()):
        return replace(span, role="time")
    if span.role not in NUMERIC_ROLES:
        return span
    digits = len(parse_digits(span.text))
    is_a_group = span.role == "code" or (span.text == part.text.strip(" .,") and span.text.isdigit())
    if question == "phone" and is_a_group and part.act == "give":
        return replace(span, role="phone")
    is_begun = question == "code" and part.act == "give" and span.role in ("phone", "number") and digits < CODE_DIGITS
    is_whole = digits == CODE_DIGITS and question != "phone" and not is_phone_fix(span.text)
    return replace(span, role="code") if is_begun or is_whole else span
