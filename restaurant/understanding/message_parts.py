"""Makes a message of the parts of a turn that are for the staff, with all that was said around them."""

from collections.abc import Sequence
from typing import Any

from hostline.offline.trained import Part
from restaurant.dialogue.commands import TellStaff
from restaurant.dialogue.state import DeskState, Message
from restaurant.understanding.values import Values, phrase

KINDS = {"person": "person", "complain": "complaint", "event": "event", "lost": "lost_property"}
FOR_STAFF = {"message", "tell", *KINDS}
BACKGROUND = {"tell", "complain", "event", "lost", "chat", "ask", "other", "note"}
NEVER_DICTATION = {"give", "no", "yes", "done", "this_number", "allergy", "never_mind", "repeat", "wait", "hello"}
NEVER_DICTATION |= {"thanks", "card", "bye", "robot", "help"}
NEVER_A_PARTICULAR = {"no", "yes", "never_mind", "repeat", "wait", "hello", "thanks", "card", "bye", "robot", "help"}
OTHER_BUSINESS = {"book", "change", "cancel", "check", "add"}
FEWEST_WORDS_OF_A_REASON, FEWEST_WORDS_OF_AN_ADDITION = 10, 4
FEWEST_WORDS_OF_A_COMPLAINT = 8
SURE = 0.9


def split_off_message(
    parts: Sequence[Part], state: DeskState, values: Values, largest_party: int
) -> tuple[TellStaff | None, list[Part]]:
    """The message, if there is one, and the parts that are left."""
    acts, message = {part.act for part in parts}, state.latest(Message)
    is_open = message is not None and message.accepted and state.tasks[-1] is message
    is_begun = bool(is_open and message and message.text)
    is_dictating = state.question is not None and state.question.kind == "message"
    if not (
        acts & FOR_STAFF or is_dictating or (is_open and (acts == {"chat"} or "note" in acts or _adds_to_it(parts)))
    ):
        return None, list(parts)

    def is_content(part: Part) -> bool:
        words = part.text.lower().split()
        if part.act in ("person", "message"):
            return len(words) >= (FEWEST_WORDS_OF_AN_ADDITION if is_begun else FEWEST_WORDS_OF_A_REASON)
        if is_dictating and message and message.asking:
            return part.act not in NEVER_A_PARTICULAR
        if is_dictating:
            return part.act not in NEVER_DICTATION or (part.act == "give" and part.confidence < SURE)
        if part.act == "complain" and len(words) < FEWEST_WORDS_OF_A_COMPLAINT and "complain" in part.text.lower():
            return False  # It only announces one.
        return part.act in BACKGROUND or (values.count(part.last("party")) or 0) > largest_party

    content = [part for part in parts if is_content(part)]
    rest = [part for part in parts if part not in content and part.act not in FOR_STAFF]
    is_asked_for = is_open or bool(acts & {"person", "message", "event", "lost"}) or not content
    is_an_excuse = not is_asked_for and any(part.act in OTHER_BUSINESS for part in rest)
    if is_an_excuse or not (content or acts & FOR_STAFF):
        return None, [part for part in parts if part.act not in FOR_STAFF]
    said = [part.text for part in parts if part in content or (content and part.act in ("message", "allergy"))]
    is_only_a_request = {part.act for part in content} - {"chat"} == {"message"}
    asking = message.asking if message and is_dictating else None
    kind = next((kind for act, kind in KINDS.items() if act in acts), "other")
    if kind == "event":  # Its day or its head count may have been taken for a table's.
        content += [part for part in rest if part.act in ("give", "book") and (part.last("date") or part.last("party"))]
        rest = [part for part in rest if part not in content or part.last("name") or part.last("phone")]
    return TellStaff(
        message=" ".join(said),
        kind=kind,
        **_particulars(content, asking, values),
        requested=is_asked_for or "yes" in acts,
        only_announces=is_only_a_request and not (is_begun or is_dictating or "about" in " ".join(said).split()),
    ), rest


def _particulars(parts: Sequence[Part], asking: str | None, values: Values) -> dict[str, Any]:
    def words(role: str, answers: str = "") -> str:
        spans = [span for part in parts for span in part.all(role)]
        return spans[-1] if spans else " ".join(part.text for part in parts) if asking == answers else ""

    guests = values.count(words("party", "guests"))
    return {
        "date": values.date(words("date", "date")),
        "guests": guests if guests and guests > 0 else None,
        "occasion": phrase(words("occasion")) or None,
        "thing": phrase(words("thing")) or None,
    }


def _adds_to_it(parts: Sequence[Part]) -> bool:
    """Beside a yes, what only might be small talk is safer in the message than lost."""
    return any(
        p.act == "chat" and p.confidence < SURE and len(p.text.split()) >= FEWEST_WORDS_OF_AN_ADDITION for p in parts
    )
