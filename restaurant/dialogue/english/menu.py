"""Lines about dishes, prices, diets and allergens."""

from collections.abc import Collection, Sequence

from hostline.language import N_
from restaurant.dialogue.english.values import Values, sentences
from restaurant.orders.allergens import listed_for
from restaurant.orders.diets import is_marked_free_of
from restaurant.orders.words import keys_of
from restaurant.venue.menu import Item, Option

A_FEW = 4
MORE = N_("There are more, if you ask what else.")


class MenuLines(Values):
    no_menu = N_("I'm sorry, I don't have the menu here.")
    no_favourites = N_("I don't have any recommendations.")
    no_promise = N_("I can't promise that any dish is safe, so please check with our staff.")
    allergens_of_unknown_dish = N_("I don't know that one. I can look up a dish on our menu by name.")

    def _more(self, line: str, has_more: bool) -> str:
        return sentences(line, self._(MORE) * has_more)

    def we_have(self, shown: Sequence[str], has_more: bool) -> str:
        return self._more(self._("We have {dishes}.", dishes=self.names(shown)), has_more)

    def we_recommend(self, shown: Sequence[str], has_more: bool) -> str:
        return self._more(self._("We recommend the {dishes}.", dishes=self.names(shown)), has_more)

    def only_served(self, item: Item) -> str:
        return self._("Please note that {serving_times}.", serving_times=self.serving_times(item))

    def describe(self, item: Item) -> str:
        return sentences(self._("We have the {dish}.", dish=self.name(item.name)), self.ingredients(item))

    def ingredients(self, item: Item) -> str:
        description = self.owners(item.description)
        return description and f"{description.rstrip('.')}."

    def price_of(self, item: Item, wanted: Collection[str], *, briefly: bool) -> str:
        dish, sizes = self.name(item.name), [size for size in item.variations if size.name in wanted] or item.variations
        extras = [
            self._(
                "{option} adds {price}.", option=self.language.word(option.name), price=self.money(option.price_cents)
            )
            for group in item.groups
            for option in group.options
            if option.name in wanted and option.price_cents > 0 and not briefly
        ]
        if len(sizes) == 1:
            price = self.money(sizes[0].price_cents)
            dish = self._("{size} {dish}", size=self.name(sizes[0].name), dish=dish) if sizes[0].name else dish
        elif briefly:
            price = self.money(min(size.price_cents for size in sizes))
            return self._("The {dish} starts at {price}.", dish=dish, price=price)
        else:
            price = self.listed(
                self._("{price} for the {size}", price=self.money(size.price_cents), size=self.name(size.name or ""))
                for size in sizes
            )
        return sentences(self._("The {dish} is {price}.", dish=dish, price=price), *extras)

    def options_of(self, item: Item, about: str) -> str:
        """Only the lists whose titles are in `about`, if any are."""
        lists = {"sizes": [size.name for size in item.variations if size.name]}
        lists |= {group.name: [option.name for option in group.options] for group in item.groups}
        words = set(keys_of(about)) - set(keys_of(item.name))
        asked = {title: options for title, options in lists.items() if words & set(keys_of(title))}
        parts = [
            self._("For {group}, there's {options}.", group=self.name(title), options=self.names(options))
            for title, options in (asked or lists).items()
            if options
        ]
        return " ".join(parts) or self._("The {dish} comes just one way.", dish=self.name(item.name))

    def option_price(self, item: Item, option: Option) -> str:
        cents = option.price_cents
        cost = self._("for {price} more", price=self.money(cents)) if cents > 0 else self._("at no extra charge")
        said, dish = self.name(option.name), self.name(item.name)
        return self._("You can have {option} with the {dish}, {cost}.", option=said, dish=dish, cost=cost)

    def not_labelled(self, item: Item, diet: str) -> str:
        dish, diet = self.name(item.name), self.language.word(diet)
        return self._("Our menu doesn't say that the {dish} is {diet}.", dish=dish, diet=diet)

    def suited_to(self, diet: str, labelled: Sequence[str], likely: Sequence[str], *, has_more: bool) -> str:
        absent = self._("meat, fish, dairy or egg") if diet == "vegan" else self._("meat or fish")
        diet = self.language.word(diet)
        if not (labelled or likely):
            return self._("Our menu doesn't mark any of those as {diet}, so please check with our staff.", diet=diet)
        sure = self._("For {diet} dishes, we have the {dishes}.", diet=diet, dishes=self.names(labelled))
        unsure = self._(
            "Our menu lists no {foods} in the {dishes}, but please check with our staff.",
            foods=absent,
            dishes=self.names(likely),
        )
        return self._more(sentences(sure * bool(labelled), unsure * bool(likely)), has_more)

    def allergens_of(self, item: Item, asked: Sequence[str]) -> str:
        options = (option for group in item.groups for option in group.options)
        risky = self.names([option.name for option in options if listed_for(option, asked)][:A_FEW])
        extras = self._(
            "Of its options, the {options} would add {foods}.", options=risky, foods=self.foods(asked, "or")
        )
        return sentences(self._own_allergens(item, asked), risky and extras)

    def _own_allergens(self, item: Item, asked: Sequence[str]) -> str:
        dish = self.name(item.name)
        if item.allergens is None and asked and is_marked_free_of(item, asked):
            return self._("Our menu marks the {dish} as {diets}.", dish=dish, diets=self.foods(item.dietary))
        if item.allergens is None:
            return self._("I don't know the allergens in the {dish}, as our menu doesn't say.", dish=dish)
        if not item.allergens:
            return self._("Our menu lists no allergens for the {dish}.", dish=dish)
        absent = self.foods([allergen for allergen in asked if not listed_for(item, [allergen])], "or")
        return sentences(
            self._("For the {dish}, our menu lists {foods}.", dish=dish, foods=self.foods(item.allergens)),
            absent and self._("It doesn't list {foods}.", foods=absent),
        )

    def dishes_with(self, asked: Sequence[str], shown: Sequence[str], *, has_more: bool) -> str:
        foods, dishes = self.foods(asked, "or"), self.names(shown)
        if has_more:
            return self._("Our menu lists {foods} for dishes including the {dishes}.", foods=foods, dishes=dishes)
        return self._("Our menu lists {foods} for the {dishes}.", foods=foods, dishes=dishes)

    def dishes_without(self, asked: Sequence[str], shown: Sequence[str], has_more: bool) -> str:
        foods = self.foods(asked, "or")
        if not shown:
            return self._("I can't find any of those that's listed without {foods}.", foods=foods)
        line = self._("Our menu doesn't list {foods} for the {dishes}.", foods=foods, dishes=self.names(shown, "or"))
        return self._more(line, has_more)

    def allergens_unknown(self, items: Sequence[str]) -> str:
        if len(items) > A_FEW:
            return self._("For several other dishes, I don't know the allergens.")
        return self._("I don't know the allergens in the {dishes}.", dishes=self.names(items, "or")) if items else ""
