"""Decides what to do about one turn of the caller's. It keeps nothing between turns."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import cast, get_args

from livekit.agents import llm

from hostline.conversation.courtesies import ask_again, repeat_last, resume
from hostline.conversation.history import is_message, pending_question
from hostline.conversation.reply import Question
from hostline.language import DetailKind, agreement, find_details, pick_choice
from hostline.offline.cards import Intent, IntentMatcher, ToolCard
from hostline.offline.filling import ToolCall, call_for, fill, takes_details

# Cosine similarity to a tool's nearest example.
RELATED = 0.45
LIKELY = 0.58
SURE = 0.72
EXACT = 0.9

OPEN_QUESTION = re.compile(r"\W*(?:what|how|who|why|where|which)\b(?!\s+about)", re.IGNORECASE)
ANY_QUESTION = re.compile(
    r"\?\s*$|(?:^|[.,!]\s*|\b(?:and|so|um|uh|oh)\s+)(?:what|how|who|why|where|when|which|do|does|is|are|can|could|may|will)\b"
    r"|\b(?:wondering|to know|tell me (?:about|if|whether))\b",
    re.IGNORECASE,
)
ANY_BREAK = re.compile(r"[.,?!]\s+|\b(?:and|plus|also)\b", re.IGNORECASE)
MAX_CLAUSES = 6
LEAD_IN = re.compile(
    r"(?:\W|\b(?:hi|hello|my|the|name|phone|cell|mobile|number|is|it|s|and|i|am|m|this)\b)*", re.IGNORECASE
)
FEW_WORDS = 4


class Turn:
    def __init__(self, items: Sequence[llm.ChatItem], cards: Sequence[ToolCard], matcher: IntentMatcher) -> None:
        self._items = items
        self._matcher = matcher
        self._cards = {card.name: card for card in cards}
        self._text = unanswered_words(items)
        pending = pending_question(items)
        self._question = pending.question if pending else Question(text="")
        self._heard = pending is not None and pending.heard
        self._asker = self._cards.get(self._question.tool or "")
        self._awaited = self._asker.slot(self._question.wants) if self._asker else None
        spoken = self._awaited and self._awaited.kind in get_args(DetailKind)
        self._expected = cast(DetailKind, self._awaited.kind) if self._awaited and spoken else None
        self._details = find_details(self._text, self._expected)
        self._answer = agreement(self._text)
        ranked = matcher.rank(self._text, self._details.rest, cards)
        self._asides = dict.fromkeys(i.card.name for i in ranked if i.card.hints.aside and i.score >= SURE)
        # An aside's words also resemble the examples of tools on the same subject, whose recognisers know better.
        disowned = {
            i.card.name for i in ranked if self._asides and i.recognised and not i.score and _takes_words(i.card)
        }
        self._intents = [i for i in ranked if not i.card.hints.aside and (i.recognised or i.card.name not in disowned)]

    def decide(self) -> ToolCall | None:
        main = self._main_call() or next(
            filter(None, (self._request_beside(self._cards[a]) for a in self._asides)), None
        )
        asides = [call for name in self._asides if (call := self._call(name)) and not (main and main.name == name)]
        main = main or (self._call(resume.id) if asides else self._fallback() or self._call(ask_again.id))
        return replace(main, after=(*asides, *main.after)) if main else next(iter(asides), None)

    def _main_call(self) -> ToolCall | None:
        """The first reading that fits, from the most specific to the least."""
        return (
            self._picked_choice()
            or self._awaited_words()
            or self._recognised()
            or self._given_details()
            or (self._yes() if self._question.wants else None)
            or self._request(SURE)
            or self._answerable_question()
            or self._awaited_value()
            or (self._request(LIKELY, courtesies=False) if not self._question.wants else None)
            or self._yes()
            or self._no()
            or self._request(LIKELY, courtesies=False)
        )

    def _awaited_words(self) -> ToolCall | None:
        """An answer that the asking tool wants whole, such as a message or a code."""
        asker, awaited, question = self._asker, self._awaited, self._question
        if not asker or not awaited or awaited.kind not in ("verbatim", "dictation", "digits"):
            return None
        own = next((i.score for i in self._intents if i.card is asker and i.recognised), None)
        if (own or 0) < SURE:
            # Dictation may be about anything, but a tool with a recogniser has said that these words are not its.
            dictation = own is None and awaited.kind != "digits"
            is_brief = len(self._text.split()) < FEW_WORDS
            others = [
                i for i in self._intents if i.card is not asker and (is_brief or not (dictation and i.recognised))
            ]
            is_answered = {"yes": question.on_yes, "no": question.on_no}.get(self._answer or "")
            if is_answered or (self._asides and not dictation):
                return None
            if own is not None and own < LIKELY and self._fallback() and not self._details.found:
                return self._request(SURE) or self._request(LIKELY, courtesies=False) or self._fallback()
            is_whole_code = awaited.kind == "digits" and awaited.name in fill(asker, self._text, self._details)
            if not is_whole_code and any(i.score >= (EXACT if dictation else SURE) for i in others):
                return None
        return self._awaited_value()

    def _recognised(self) -> ToolCall | None:
        """A tool that knows its own words when it hears them. The same breath may hold a second request."""
        sure = next((i for i in self._intents if i.recognised and i.score >= SURE), None)
        if sure is None or (call := self._call(sure.card.name)) is None:
            return None
        is_name_answer = self._expected == "name" and list(self._details.found) == ["name"]
        if is_name_answer and find_details(self._text).found:
            return None
        # Only words taken whole can hide another request. Elsewhere, other clauses just say more about this one.
        second = self._request_beside(sure.card) if _takes_words(sure.card) else None
        return replace(second, after=(call,)) if second else call

    def _request_beside(self, first: ToolCard) -> ToolCall | None:
        """A request in a clause of its own, for a tool that needs no more than details."""
        others = [card for card in self._cards.values() if card is not first and _takes_only_details(card)]
        clauses = ANY_BREAK.split(self._text)
        for clause in clauses[:MAX_CLAUSES] if len(clauses) > 1 else ():
            if not first.hints.recognises or first.hints.recognises(clause) < RELATED:
                ranked = self._matcher.rank(clause, find_details(clause).rest, others)
                if ranked and ranked[0].score >= LIKELY:
                    return self._call(ranked[0].card.name)
        return None

    def _fallback(self) -> ToolCall | None:
        card = next((card for card in self._cards.values() if card.hints.fallback), None)
        is_question = ANY_QUESTION.search(self._text) and len(self._text.split()) > 1
        return self._call(card.name) if card and is_question else None

    def _answerable_question(self) -> ToolCall | None:
        """A question that the fallback has an answer to is no detail of a task, nor a request that it resembles."""
        has_answer = any(i.card.hints.fallback and i.recognised and i.score for i in self._intents)
        return self._fallback() if has_answer and (self._question.wants or OPEN_QUESTION.match(self._text)) else None

    def _picked_choice(self) -> ToolCall | None:
        choices = self._question.choices
        if not choices or not self._asker:
            return None
        index = pick_choice(self._text, len(choices))
        if index is None and len(choices) == 1 and self._answer == "yes" and not self._details.found:
            index = 0
        if index is None or (self._details.found and self._expected in self._details.found):
            return None
        return ToolCall(self._asker.name, self._question.arguments | choices[index])

    def _given_details(self) -> ToolCall | None:
        """Details go to the task in hand, unless the words around them ask for something else."""
        if not self._details.found:
            return None
        if self._awaited and self._awaited.kind in ("number", "text") and not self._best(LIKELY, courtesies=False):
            return None  # A plain answer may sound like a time or a head count.
        if list(self._details.found) == ["name"] and self._best(SURE) and not find_details(self._text).found:
            return None  # Almost any short phrase could be a name, so a known request comes first.
        in_hand = self._task_in_hand()
        # "My number is..." resembles "my number is wrong", but an introduction asks for nothing.
        is_introduction = self._details.found.keys() <= {"name", "phone"} and LEAD_IN.fullmatch(self._details.rest)
        request = None if is_introduction else self._best(LIKELY, courtesies=False)
        if request and (takes_details(request.card, self._details) or not in_hand or request.score >= SURE):
            if in_hand and takes_details(in_hand, self._details) > takes_details(request.card, self._details) > 0:
                return self._call(in_hand.name)
            return self._call(request.card.name)
        other_words = len(self._details.rest.split())
        if other_words > 2 and OPEN_QUESTION.match(self._text) and not self._best(RELATED, courtesies=False):
            # "What's the weather tomorrow?" gives no date for anything.
            return self._fallback() or self._call(ask_again.id)
        fitting = [c for c in self._cards.values() if takes_details(c, self._details) == len(self._details.found)]
        # A task that would drop several of the details is not the one that the caller means.
        if in_hand and not (fitting and len(self._details.found) - takes_details(in_hand, self._details) > 1):
            return self._call(in_hand.name)
        if is_introduction:
            fitting = [card for card in self._cards.values() if takes_details(card, self._details)]
        if fitting and (is_introduction or other_words <= FEW_WORDS):
            return self._call(min(fitting, key=_presumption).name)
        related = self._best(RELATED, courtesies=False)
        return (
            self._call(related.card.name)
            if related and related.card in fitting and len(self._details.found) > 1
            else None
        )

    def _task_in_hand(self) -> ToolCard | None:
        """The tool that is asking, or else the last one used, if it can take any of the details."""
        used = [self._cards.get(item.name) for item in reversed(self._items) if item.type == "function_call"]
        candidates = (card for card in (self._asker, *used) if card)
        return next((card for card in candidates if takes_details(card, self._details)), None)

    def _awaited_value(self) -> ToolCall | None:
        if not self._asker or not self._awaited:
            return None
        call = self._call(self._asker.name)
        return call if call and self._awaited.name in call.arguments else None

    def _yes(self) -> ToolCall | None:
        if self._answer != "yes" or not self._question.on_yes:
            return None
        # A yes that cut the question off is not an answer to it.
        return self._call(self._question.on_yes if self._heard else repeat_last.id)

    def _no(self) -> ToolCall | None:
        return self._call(self._question.on_no) if self._answer == "no" else None

    def _request(self, threshold: float, *, courtesies: bool = True) -> ToolCall | None:
        intent = self._best(threshold, courtesies=courtesies)
        if intent and intent.card.courtesy:
            intent = self._best(max(threshold, SURE), courtesies=False) or intent
            if intent.card.courtesy and self._answer == "no" and self._question.on_no and not self._question.wants:
                return None  # "No, thank you" is a no.
        return self._call(intent.card.name) if intent else None

    def _best(self, threshold: float, *, courtesies: bool = True) -> Intent | None:
        eligible = (intent for intent in self._intents if courtesies or not intent.card.courtesy)
        return next((intent for intent in eligible if intent.score >= threshold), None)

    def _call(self, name: str | None) -> ToolCall | None:
        """None if this agent has no such tool, or the caller has not given all that it requires."""
        card = self._cards.get(name or "")
        return call_for(card, self._question, self._text, self._details) if card else None


def _presumption(card: ToolCard) -> tuple[bool, int]:
    """Details that come with no request go to the tool that would have to ask for least besides."""
    return any(slot.kind in ("verbatim", "dictation", "digits") for slot in card.slots), len(card.slots)


def _takes_words(card: ToolCard) -> bool:
    return any(slot.kind == "verbatim" for slot in card.slots)


def _takes_only_details(card: ToolCard) -> bool:
    kinds = {slot.kind for slot in card.slots}
    return bool(kinds & {"date", "time", "count"}) and not kinds & {"verbatim", "digits"}


def unanswered_words(items: Sequence[llm.ChatItem]) -> str:
    """A caller who pauses and goes on leaves several messages in a row."""
    trailing = list(takewhile(lambda item: is_message(item, "user"), reversed(items)))
    return " ".join(item.text_content or "" for item in reversed(trailing) if item.type == "message")
