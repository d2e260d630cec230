"""Relates the allergens that a caller names to those that a menu lists."""

from collections.abc import Iterable

from restaurant.orders.words import FILLER, keys_of, word_set
from restaurant.venue.menu import Item, Option

# Wide on purpose: a needless warning costs a sentence, and a missed one much more.
FAMILIES = [
    word_set("nut peanut groundnut almond walnut cashew pecan pistachio hazelnut macadamia"),
    word_set("dairy milk lactose cheese cream butter"),
    word_set("gluten wheat barley rye celiac coeliac"),
    word_set("shellfish seafood crustacean mollusc mollusk shrimp prawn crab lobster clam mussel oyster"),
    word_set("fish seafood anchovy tuna salmon"),
    word_set("soy soya soybean"),
    word_set("sulphite sulfite"),
    *map(word_set, ["egg", "sesame", "mustard", "celery", "lupin"]),
]
ALLERGEN_WORDS = frozenset().union(*FAMILIES)


def listed_for(item: Item | Option, allergies: Iterable[str]) -> list[str]:
    """The dish's listed allergens that are, or are related to, any of these."""
    named = list(allergies)
    return [allergen for allergen in item.allergens or () if are_related(allergen, named)]


def are_related(allergen: str, allergies: Iterable[str]) -> bool:
    keys = {key for allergy in allergies for key in keys_of(allergy)} - FILLER
    return bool(keys.union(*(family for family in FAMILIES if family & keys)) & set(keys_of(allergen)))
