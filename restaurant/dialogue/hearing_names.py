"""A spoken name is often misheard. The best of its hearings is kept, and it is never allowed to cost a table."""

from hostline.language.name_words import is_common_name
from restaurant.dialogue.commands import Detail
from restaurant.dialogue.facts import DeskTurn
from restaurant.dialogue.state import Draft, Message
from restaurant.guests.names import sounds_like

MOST_HEARINGS = 3


def best_hearing(turn: DeskTurn, draft: Draft, heard: str) -> str:
    """`heard` is the latest. After two corrections, the staff are left a note and the caller is told so."""
    caller, facts = turn.state.caller, turn.facts
    if not facts.is_spoken:
        return heard
    draft.names_heard.append(heard)
    if caller.name is None:
        return next((name for name in facts.names_on_this_number() if sounds_like(heard, name)), heard)
    name = _merged(caller.name, heard)
    if not is_left_to_staff(draft):
        return name
    earlier_note, note = (facts.lines.uncertain_name(names) for names in (draft.names_heard[:-1], draft.names_heard))
    caller.notes = [*(each for each in caller.notes if each != earlier_note), note]
    turn.say(facts.lines.name_left_to_staff)
    # Letters are the hardest of all to hear on a bad line.
    return max(name, caller.name, key=lambda each: sum(map(is_common_name, each.split())))


def is_left_to_staff(draft: Draft) -> bool:
    return len(draft.names_heard) >= MOST_HEARINGS and not isinstance(draft, Message)


def part_to_spell(draft: Draft, name: str) -> Detail | None:
    """The one word that is not a common name, or else all of it. None once it has been asked about enough."""
    if len(draft.names_heard) >= MOST_HEARINGS:
        return None
    doubts = [not is_common_name(word) for word in name.split()]
    return "first_name" if doubts == [True, False] else "last_name" if doubts == [False, True] else "name"


def _merged(before: str, heard: str) -> str:
    """A common name stays, if this time it came out as something like it that is none, and another word changed."""
    old, new = before.split(), heard.split()
    if len(old) != len(new):
        return heard
    kept = [
        was if is_common_name(was) and not is_common_name(now) and sounds_like(now, was) else now
        for was, now in zip(old, new, strict=True)
    ]
    return heard if kept == old else " ".join(kept)
