"""Tells apart the questions that share a value of `awaiting`, by loose cues and never by exact wording."""

import re

from bench.calls.words import closing, plain

CUES = {
    "table": r"\b(?:table|reservation|book)",
    "order": r"\b(?:order|total|pick ?up|collect)",
    "message": r"\b(?:message|pass (?:\w+ )?(?:on|along)|(?:call|ring) (?:you )?back|get back to you)",
}
YES_OR_NO = r"\b(?:would you like|shall i|should i|do you want|want me to|can i|may i)\b"


def read_back_subject(reply, state, wanted_kinds):
    """`table`, `order`, `message`, `cancellation` or `removal`."""
    if re.search(r"\bcancel\b", closing(reply)):
        return "cancellation"
    if _removes_an_allergy(reply):
        return "removal"
    in_draft = {
        "table": (state.get("reservation") or {}).get("date"),
        "order": (state.get("order") or {}).get("lines"),
        "message": True,
    }
    last_cue = {
        kind: cues[-1].start()
        for kind, pattern in CUES.items()
        if in_draft[kind] and (cues := list(re.finditer(pattern, plain(reply))))
    }
    fallback = wanted_kinds[0] if wanted_kinds else "table"
    return max(last_cue, key=lambda kind: (kind in wanted_kinds, last_cue[kind]), default=fallback)


def offers(reply, kind):
    """Whether the reply ends by offering that task and no other."""
    question = closing(reply)
    if not re.search(YES_OR_NO, question) or re.search(r"\b(?:or|what|how|else)\b", question):
        return False
    return bool(re.search(CUES[kind], closing(reply, 2) if kind == "message" else question))


def offers_calling_number(reply):
    return bool(re.search(r"\b(?:calling|ringing|this number|that number|same number|ending)", closing(reply)))


def leaves_the_name_to_staff(reply):
    return bool(re.search(r"\b(?:name|spelling)\b[^.?]*\bstaff\b", reply.lower()))


def is_about_waiting(reply):
    return bool(re.search(r"\bwait(?:ing )?list", closing(reply)))


def offers_other_times(reply):
    return bool(re.search(r"\b(?:prefer|that work|another day)\b", closing(reply)))


def asks_which(reply):
    question = closing(reply)
    return bool(re.search(r"\b(?:which|or|you mean)\b", question)) and not re.search(r"\b(?:else|all)\b", question)


def _removes_an_allergy(reply):
    removing = r"\b(?:remove|drop|take (?:\w+ ){0,6}off|no longer)\b"
    if re.search(removing, closing(reply)):
        return "allerg" in plain(reply)
    ending = closing(reply, 2)
    return bool("allerg" in ending and re.search(removing, ending) and not re.search(r"\b(?:total|table)", ending))
