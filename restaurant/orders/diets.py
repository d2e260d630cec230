"""Which dishes may suit a diet, going only by what the menu says of them."""

from collections.abc import Sequence

from restaurant.orders.allergens import listed_for
from restaurant.orders.words import keys_of, word_set
from restaurant.venue.menu import Item

MEAT = word_set("""
    meat meatball beef steak brisket veal oxtail pork bacon ham prosciutto pancetta guanciale chorizo salami pepperoni
    sausage pastrami lard rib lamb mutton goat keema venison rabbit chicken wing duck turkey liver ragu bolognese
    carnita barbacoa birria pastor asada gyro doner gelatin fish seafood anchovy tuna salmon cod haddock bass trout
    mackerel sardine eel bonito dashi shrimp prawn crab lobster clam mussel oyster scallop squid calamari octopus
""")
FROM_ANIMALS = word_set("cheese cream butter milk egg honey yogurt yoghurt ghee paneer mayo mayonnaise aioli")
LABELS = {"vegetarian": word_set("vegetarian veggie veg vegan"), "vegan": word_set("vegan")}


def diet_named(said: str) -> str:
    keys = set(keys_of(said))
    is_vegetarian = keys & {"vegetarian", "veggy", "veg", "meat", "meatless"} and "non" not in keys
    return "vegan" if keys & {"vegan", "plant"} else "vegetarian" if is_vegetarian else said.lower()


def is_labelled(item: Item, diet: str) -> bool:
    if item.dietary:
        tags = {keys_of(tag) for tag in (*item.dietary, *["vegetarian"] * ("vegan" in item.dietary))}
        return keys_of(diet) in tags
    said = _said_of(item)
    return "non" not in said and (bool(LABELS[diet] & said) if diet in LABELS else set(keys_of(diet)) <= said)


def is_marked_free_of(item: Item, allergens: Sequence[str]) -> bool:
    marks = [tag.removesuffix(" free") for tag in item.dietary if tag.endswith(" free")]
    # Exactly, since "shrimp free" says nothing of crab.
    return all(keys_of(allergen) in map(keys_of, marks) for allergen in allergens)


def seems_to_suit(item: Item, diet: str) -> bool:
    """It is described, and nothing in its description or allergens rules it out."""
    said = _said_of(item)
    meat = said & MEAT - ({"goat"} if "cheese" in said else set())
    if diet not in LABELS or not item.description or item.allergens is None or meat or listed_for(item, ["seafood"]):
        return False
    return diet == "vegetarian" or not (said & FROM_ANIMALS or listed_for(item, ["dairy", "egg"]))


def _said_of(item: Item) -> set[str]:
    return {key for text in (item.name, item.category, item.description, *item.aliases) for key in keys_of(text)}
