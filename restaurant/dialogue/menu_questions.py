"""Answers about dishes, prices and allergens, from the menu's data alone."""

from collections.abc import Sequence

from restaurant.dialogue.commands import AskMenu
from restaurant.dialogue.facts import DeskTurn
from restaurant.dialogue.state import Takeout
from restaurant.dialogue.takeout import TakeoutFlow
from restaurant.dialogue.venue_questions import quotation_for
from restaurant.orders.allergens import listed_for
from restaurant.orders.diets import LABELS, diet_named, is_labelled, is_marked_free_of, seems_to_suit
from restaurant.orders.naming import dishes_named, wish_for
from restaurant.orders.options import choices_for
from restaurant.venue.documents import about_allergens
from restaurant.venue.menu import Item

A_FEW = 4
MOST_LISTED = 6


class MenuAnswer:
    def __init__(self, turn: DeskTurn, command: AskMenu) -> None:
        self._turn, self._command = turn, command
        self._menu, self._lines, self._state = turn.facts.menu, turn.facts.lines, turn.state
        # An option may be part of a dish's name, but an allergen never is.
        is_about_options = command.about in ("list", "price", "description", "options")
        self._wishes = [wish_for(self._menu, food) for food in command.foods if is_about_options]
        found = {said: dishes_named(self._menu, said, self._wishes) for said in command.dishes}
        self._wishes += [wish for named in found.values() for wish in named.wishes if wish not in self._wishes]
        self._unknown = [said for said, named in found.items() if not named.dishes]
        self._named = self._items([dish for named in found.values() for dish in named.dishes])

    def give(self) -> None:
        about, named, lines = self._command.about, self._named, self._lines
        if about in ("contains", "free_of"):
            return self._turn.say(*(self._ingredient() or self._allergens()), lines.no_promise)
        if about == "total":
            return self._total()
        if about == "diet":
            return self._diet()
        if about == "recommended":
            return self._recommended()
        if not named and about != "cheapest" and (line := self._option() or self._document()):
            return self._turn.say(line)
        if not self._menu.items:
            return self._turn.say(lines.no_menu)
        if not named and not self._unknown and about in ("price", "description", "options"):
            named = self._items(self._state.dishes)
        if about == "cheapest":
            on_sale = self._on_sale(named or self._menu.items)
            lowest = sorted(on_sale, key=lambda item: min(size.price_cents for size in item.variations))[:2]
            self._prices(lowest)
            self._state.dishes = self._state.dishes[:1]
            return None
        if not named:
            return (
                self._total()
                if about == "price" and self._turn.find(Takeout) and not self._unknown
                else self._overview()
            )
        if not (on_sale := self._on_sale(named)):
            return self._turn.say(lines.sold_out([item.name for item in named[:A_FEW]]))
        if about == "price":
            return self._prices(on_sale)
        if about == "options":
            self._state.dishes = [item.name for item in on_sale[:MOST_LISTED]]
            return self._turn.say(lines.options_of(on_sale[0], self._command.question))
        if len(on_sale) > 1:
            return self._turn.say(lines.we_have(*self._listed([item.name for item in on_sale])))
        self._turn.say(lines.describe(on_sale[0]))
        self._prices(on_sale)
        if on_sale[0].available:
            self._turn.say(lines.only_served(on_sale[0]))
        if allergies := self._state.caller.allergies:  # "What about the soup?" may mean "Can I eat it?".
            self._turn.say(lines.allergens_of(on_sale[0], allergies), lines.no_promise)
        return None

    def _items(self, names: Sequence[str]) -> list[Item]:
        return [self._menu.by_name[name] for name in dict.fromkeys(names) if name in self._menu.by_name]

    def _on_sale(self, items: Sequence[Item]) -> list[Item]:
        return [item for item in items if item.name not in self._turn.facts.sold_out]

    def _listed(self, names: list[str]) -> tuple[list[str], bool]:
        """The first few, and whether there are more. The caller may ask for those, or choose from these."""
        state = self._state
        if state.unlisted and {*state.unlisted} < {*names}:
            names = state.unlisted
        shown, state.unlisted = names[:MOST_LISTED], names[MOST_LISTED:]
        state.dishes = [name for name in shown if name in self._menu.by_name]
        return shown, bool(state.unlisted)

    def _overview(self) -> None:
        if self._unknown:
            self._turn.refuse("There is no such dish.", self._lines.not_on_menu(self._unknown))
        kinds = [*dict.fromkeys(item.category or item.name for item in self._on_sale(self._menu.items))]
        names = self._state.unlisted if self._state.unlisted and not self._unknown else kinds
        self._turn.say(self._lines.we_have(*self._listed(names)) if names else self._lines.no_menu)

    def _prices(self, items: Sequence[Item]) -> None:
        self._state.dishes = [item.name for item in items[:A_FEW]]
        for item in items[:A_FEW]:
            wanted = {choice.name for wish in self._wishes for choice in choices_for(item, wish.keys, wish.manner)}
            self._turn.say(self._lines.price_of(item, wanted, briefly=len(items) > 2))

    def _option(self) -> str | None:
        wishes = [*(wish_for(self._menu, said) for said in self._unknown), *self._wishes]
        for item in (*self._items(self._state.dishes), *self._menu.items):
            for choice in (
                choice for wish in wishes if wish.keys for choice in choices_for(item, wish.keys, wish.manner)
            ):
                if choice.group:
                    return self._lines.option_price(
                        item, next(o for o in choice.group.options if o.name == choice.name)
                    )
        return None

    def _document(self) -> str | None:
        """ "Do you do catering?" sounds just like "Do you do calzones?"."""
        is_open = self._unknown or not self._menu.items or not (self._state.dishes or self._command.about == "list")
        return quotation_for(self._turn, self._command.question) if is_open else None

    def _ingredient(self) -> list[str]:
        """Of no dish in particular, and no allergen: "Do you use MSG?" is for the documents."""
        command, allergies = self._command, self._state.caller.allergies
        is_listed = any(listed_for(item, [food.lower() for food in command.foods]) for item in self._menu.items)
        if (
            command.dishes
            or not command.foods
            or allergies
            or is_listed
            or about_allergens(command.question, self._menu)
        ):
            return []
        return [*filter(None, [quotation_for(self._turn, command.question)])]

    def _recommended(self) -> None:
        """Only what the owner has marked or written, and nothing that is listed with the caller's allergens."""
        items, allergies = self._on_sale(self._named or self._menu.items), self._state.caller.allergies
        now = self._turn.facts.now
        if names := [i.name for i in items if i.recommended and i.is_served(now) and not listed_for(i, allergies)]:
            return self._turn.say(self._lines.we_recommend(*self._listed(names)))
        if line := quotation_for(self._turn, self._command.question):
            return self._turn.say(line)
        self._turn.say(self._lines.no_favourites)
        return (
            self._turn.say(self._lines.we_have(*self._listed([i.name for i in items])))
            if self._named and items
            else self._overview()
        )

    def _total(self) -> None:
        order, placed = self._turn.find(Takeout), self._state.order
        if order and order.cart.lines:
            self._turn.say(self._lines.so_far(order.cart.ordered(), TakeoutFlow(self._turn, order).total_cents))
        elif placed:
            placed = self._turn.facts.latest(placed)
            is_open = self._turn.facts.is_open(placed)
            self._turn.say(
                self._lines.so_far(placed.lines, placed.total_cents) if is_open else self._lines.status(placed)
            )
        else:
            self._turn.say(self._lines.nothing_so_far)

    def _diet(self) -> None:
        diet, lines = diet_named(next(iter(self._command.foods), "vegetarian")), self._lines
        is_one_dish = len(self._named) == 1
        is_tagged = any(item.dietary for item in self._menu.items)
        is_marked = is_tagged and any(is_labelled(item, diet) for item in self._menu.items)
        is_on_the_menu = is_marked or (self._named and diet in LABELS)
        if not is_on_the_menu and (line := quotation_for(self._turn, self._command.question)):
            return self._turn.say(line)
        items = self._on_sale(self._named or self._menu.items)
        labelled = [item.name for item in items if is_labelled(item, diet) and (item.dietary or not is_marked)]
        likely = [
            item.name for item in items if not is_marked and seems_to_suit(item, diet) and item.name not in labelled
        ]
        if is_one_dish and not labelled:
            self._state.dishes = [self._named[0].name]
            return self._turn.say(lines.not_labelled(self._named[0], diet), lines.ingredients(self._named[0]))
        shown, has_more = self._listed([*labelled, *likely])
        labelled, likely = ([name for name in shown if name in names] for names in (labelled, likely))
        return self._turn.say(lines.suited_to(diet, labelled, likely, has_more=has_more))

    def _allergens(self) -> list[str]:
        command, lines = self._command, self._lines
        asked = [food.lower() for food in command.foods] or self._state.caller.allergies
        is_about_it = command.about == "contains" and not command.dishes and len(self._state.dishes) == 1
        named = self._items(self._state.dishes) if is_about_it else self._named
        if self._unknown and not named:
            return [lines.allergens_of_unknown_dish]
        if len(named) == 1 or (named and (not asked or (command.about == "contains" and len(named) < A_FEW))):
            self._state.dishes = [item.name for item in named[:A_FEW]]
            return [lines.allergens_of(item, asked) for item in named[:A_FEW]]
        if not asked or not self._menu.items:
            return [lines.allergens_of_unknown_dish]
        items = self._on_sale(named or self._menu.items)
        having = [item.name for item in items if listed_for(item, asked)]
        unknown = [item.name for item in items if item.allergens is None and not is_marked_free_of(item, asked)]
        without = [item.name for item in items if item.name not in (*having, *unknown)]
        if command.about == "contains" and having:
            self._state.dishes = []
            return [
                lines.dishes_with(asked, having[:MOST_LISTED], has_more=len(having) > MOST_LISTED),
                lines.allergens_unknown(unknown),
            ]
        return [lines.dishes_without(asked, *self._listed(without)), lines.allergens_unknown(unknown)]
