"""What the runtime itself knows of a yes: whether the question was played, and whether any words came back."""

import re
from collections.abc import Sequence
from itertools import takewhile

from livekit.agents import llm

from hostline.conversation.history import DOUBTFUL, is_message, pending_question
from hostline.language import ENGLISH, Language, agreement, answer_phrases
from hostline.language.basic_words import plain_answer
from hostline.language.catalogue import folded
from hostline.language.tokens import normalize

_NOISE = re.compile(r"\[[^\]]*\]|\([^)]*\)|\*[^*]*\*")
_HUMS = re.compile(r"(?:[mh]+|u+[hm]+|h+u+h+|[ae]+h+|er+m*)")
_YESES = {"yes", "yeah", "yep", "yup"}
_REFUSALS = ("no", "nope", "nah", "not", "dont", "wrong", "stop")


def could_agree(items: Sequence[llm.ChatItem], subject: str | None, language: Language = ENGLISH) -> bool:
    """Whoever understood the turn judges the agreement. Of answers, this vetoes a hum, a mere sound and a clear no."""
    pending = pending_question(items)
    if pending is None or pending.question.subject != subject or not (pending.heard and pending.answers):
        return False
    if subject and _has_had_a_result(items):
        return False
    # Whisper makes sentences of noise, and a model may find agreement in them. "That's right" is one of them.
    is_doubtful = next(
        (item.extra.get(DOUBTFUL) for item in reversed(items) if item.type == "message" and item.role == "user"), False
    )
    if verdict := plain_answer(pending.answers[-1], language):
        first_yes = folded(language.words[":yes"][0]) if verdict == "yes" else ""
        return verdict == "yes" and (not is_doubtful or first_yes in folded(pending.answers[-1]).split())
    if is_doubtful and not _YESES & {*normalize(pending.answers[-1]).split()}:
        return False
    return not (_is_wordless(pending.answers[-1]) or _is_clear_no(pending.answers[-1]))


def was_played(items: Sequence[llm.ChatItem], subject: str | None) -> bool:
    pending = pending_question(items)
    return pending is not None and pending.question.subject == subject and pending.heard


def _has_had_a_result(items: Sequence[llm.ChatItem]) -> bool:
    """A yes that a model gives after a tool's result may be a document's, or hide a correction that was refused."""
    this_turn = takewhile(lambda item: not is_message(item, "user"), reversed(items))
    return any(item.type == "function_call_output" for item in this_turn)


def _is_wordless(text: str) -> bool:
    return all(_HUMS.fullmatch(word) for word in re.findall(r"\w+", _NOISE.sub("", text).lower()))


def _is_clear_no(text: str) -> bool:
    """ "No, that's perfect" is not one."""
    said = normalize(text)
    is_mixed = answer_phrases.YES.search(said) and not answer_phrases.NEGATION.search(said)
    return said.partition(" ")[0] in _REFUSALS and agreement(text) == "no" and not is_mixed
