"""Gathers what a turn says of the guest: a name, a number, allergies and wishes."""

from collections.abc import Collection, Sequence
from typing import Any

from hostline.offline.trained import Part
from restaurant.understanding.values import Values, allergen, phrase

MOST_SPANS = 30
POSSIBLE_ALLERGY = 0.3
ABOUT_ALLERGENS = {"allergy", "not_allergy", "contains", "free_of", "diet", "ask"}
# In these, a name is a booking's or somebody else's.
NOT_INTRODUCTIONS = {"change", "cancel", "check", "change_order", "cancel_order", "check_order", "chat", "ask", "other"}


def contact_in(parts: Sequence[Part], values: Values, question: str) -> dict[str, Any]:
    """Fields of a `NoteGuest`. None stands for a detail that was given but made no sense."""
    acts, fields = {part.act for part in parts}, dict[str, Any]()
    if names := _spans(parts, "name", acts - NOT_INTRODUCTIONS):
        fields["name"] = values.name(names, is_correcting="no" in acts)
    if digits := _spans(parts, "phone", acts - {"chat", "ask", "other"}):
        old = next(iter(_spans(parts, "old", acts)), None)
        fields["phone"] = values.phone(digits, old, is_correcting=question != "phone" or "no" in acts)
    elif acts & {"this_number", "other_number"}:
        fields["calling_number"] = "this_number" in acts
    if acts & {"texts", "no_texts"}:
        fields["texts"] = "no_texts" not in acts
    return fields


def needs_in(parts: Sequence[Part], allergy_chance: float, question: str) -> dict[str, Any]:
    """Fields of a `NoteGuest`. An allergy that is only possible is asked about."""
    acts, wishes = {part.act for part in parts}, [part for part in parts if _has_a_wish(part)]
    taken_back = _spans([part for part in parts if part.last("allergen")], "old", {"allergy"})
    listed = {
        "allergies": map(allergen, _spans(parts, "allergen", {"allergy"})),
        "not_allergies": map(allergen, _spans(parts, "allergen", {"not_allergy"}) + taken_back),
        "notes": (phrase(words) for part in wishes for words in part.all("note") or part.all("diet") or [part.text]),
    }
    fields: dict[str, Any] = {
        key: kept for key, each in listed.items() if (kept := [*dict.fromkeys(each)][:MOST_SPANS])
    }
    is_possible = _spans(parts, "allergen", acts - ABOUT_ALLERGENS) or allergy_chance >= POSSIBLE_ALLERGY
    if "allergies" not in fields and "not_allergy" not in acts:
        if "allergy" in acts:
            fields["unnamed_allergy"] = "stated"
        elif is_possible and question != "allergy":
            fields["unnamed_allergy"] = "possible"
    return fields


def _has_a_wish(part: Part) -> bool:
    return part.act == "note" or (part.act in ("book", "give") and bool(part.last("note")))


def _spans(parts: Sequence[Part], role: str, acts: Collection[str]) -> list[str]:
    return [words for part in parts if part.act in acts for words in part.all(role)][:MOST_SPANS]
