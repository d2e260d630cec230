"""Lines about dishes, prices, diets and allergens."""

from collections.abc import Collection, Sequence

from hostline.language import say_list
from restaurant.dialogue.english.values import Values, name, names
from restaurant.orders.allergens import listed_for
from restaurant.orders.diets import is_marked_free_of
from restaurant.orders.words import keys_of
from restaurant.venue.menu import Item, Option

A_FEW = 4
MORE = " There are more, if you ask what else."


class MenuLines(Values):
    no_menu = "I'm sorry, I don't have the menu here."
    no_favourites = "I don't have any recommendations."
    no_promise = "I can't promise that any dish is safe, so please check with our staff."
    allergens_of_unknown_dish = "I don't know that one. I can look up a dish on our menu by name."

    def we_have(self, shown: Sequence[str], has_more: bool) -> str:
        return f"We have {names(shown)}.{MORE * has_more}"

    def we_recommend(self, shown: Sequence[str], has_more: bool) -> str:
        return f"We recommend the {names(shown)}.{MORE * has_more}"

    def only_served(self, item: Item) -> str:
        return f"Please note that {self.serving_times(item)}."

    def describe(self, item: Item) -> str:
        return f"We have the {name(item.name)}. {self.ingredients(item)}".strip()

    def ingredients(self, item: Item) -> str:
        return f"{item.description.rstrip('.')}." if item.description else ""

    def price_of(self, item: Item, wanted: Collection[str], *, briefly: bool) -> str:
        dish, sizes = name(item.name), [size for size in item.variations if size.name in wanted] or item.variations
        extras = "".join(
            f" {option.name} adds {self.money(option.price_cents)}."
            for group in item.groups
            for option in group.options
            if option.name in wanted and option.price_cents > 0 and not briefly
        )
        if len(sizes) == 1:
            sized = f"{name(sizes[0].name)} {dish}" if sizes[0].name else dish
            return f"The {sized} is {self.money(sizes[0].price_cents)}.{extras}"
        if briefly:
            return f"The {dish} starts at {self.money(min(size.price_cents for size in sizes))}."
        prices = say_list(f"{self.money(size.price_cents)} for the {name(size.name or '')}" for size in sizes)
        return f"The {dish} is {prices}.{extras}"

    def options_of(self, item: Item, about: str) -> str:
        """Only the lists whose titles are in `about`, if any are."""
        lists = {"sizes": [size.name for size in item.variations if size.name]}
        lists |= {group.name: [option.name for option in group.options] for group in item.groups}
        words = set(keys_of(about)) - set(keys_of(item.name))
        asked = {title: options for title, options in lists.items() if words & set(keys_of(title))}
        parts = [
            f"For {name(title)}, there's {names(options)}." for title, options in (asked or lists).items() if options
        ]
        return " ".join(parts) or f"The {name(item.name)} comes just one way."

    def option_price(self, item: Item, option: Option) -> str:
        cost = f"for {self.money(option.price_cents)} more" if option.price_cents > 0 else "at no extra charge"
        return f"You can have {name(option.name)} with the {name(item.name)}, {cost}."

    def not_labelled(self, item: Item, diet: str) -> str:
        return f"Our menu doesn't say that the {name(item.name)} is {diet}."

    def suited_to(self, diet: str, labelled: Sequence[str], likely: Sequence[str], *, has_more: bool) -> str:
        if not (labelled or likely):
            return f"Our menu doesn't mark any of those as {diet}, so please check with our staff."
        absent = "meat, fish, dairy or egg" if diet == "vegan" else "meat or fish"
        parts = [
            f"For {diet} dishes, we have the {names(labelled)}." if labelled else "",
            f"Our menu lists no {absent} in the {names(likely)}, but please check with our staff." if likely else "",
        ]
        return " ".join(filter(None, parts)) + MORE * has_more

    def allergens_of(self, item: Item, asked: Sequence[str]) -> str:
        options = (option for group in item.groups for option in group.options)
        risky = [option.name for option in options if listed_for(option, asked)][:A_FEW]
        extras = f" Of its options, the {names(risky)} would add {say_list(asked, 'or')}." if risky else ""
        return self._own_allergens(item, asked) + extras

    def _own_allergens(self, item: Item, asked: Sequence[str]) -> str:
        dish = name(item.name)
        if item.allergens is None and asked and is_marked_free_of(item, asked):
            return f"Our menu marks the {dish} as {say_list(item.dietary)}."
        if item.allergens is None:
            return f"I don't know the allergens in the {dish}, as our menu doesn't say."
        if not item.allergens:
            return f"Our menu lists no allergens for the {dish}."
        absent = [allergen for allergen in asked if not listed_for(item, [allergen])]
        rest = f" It doesn't list {say_list(absent, 'or')}." if absent else ""
        return f"For the {dish}, our menu lists {say_list(item.allergens)}.{rest}"

    def dishes_with(self, asked: Sequence[str], shown: Sequence[str], *, has_more: bool) -> str:
        return f"Our menu lists {say_list(asked, 'or')} for {'dishes including ' * has_more}the {names(shown)}."

    def dishes_without(self, asked: Sequence[str], shown: Sequence[str], has_more: bool) -> str:
        allergens = say_list(asked, "or")
        if not shown:
            return f"I can't find any of those that's listed without {allergens}."
        return f"Our menu doesn't list {allergens} for the {names(shown, 'or')}.{MORE * has_more}"

    def allergens_unknown(self, items: Sequence[str]) -> str:
        if len(items) > A_FEW:
            return "For several other dishes, I don't know the allergens."
        return f"I don't know the allergens in the {names(items, 'or')}." if items else ""
