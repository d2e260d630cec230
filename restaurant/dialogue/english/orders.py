"""Lines about an order."""

import datetime as dt
import re
from collections.abc import Iterable, Mapping, Sequence

from hostline.dialogue import Prompt
from hostline.language import say_digits, say_list, say_number
from restaurant.dialogue.english.values import Values, dish, dishes, name, names, title
from restaurant.orders.cart import Line, Problem
from restaurant.orders.editing import Edits
from restaurant.orders.options import Gap
from restaurant.orders.order import Order, OrderLine, OrderRefused, OrderRequest
from restaurant.venue.menu import Item, Option

MOST_CHOICES = 6


class OrderLines(Values):
    one = "one"
    first_item = Prompt("What would you like to order?", "Tell me a dish, or ask what's on the menu.")
    next_item = Prompt("What else would you like?", "Tell me another dish, or say that's all.")
    more_items = Prompt("Anything else?", "Tell me another dish, or say that's all.")
    ask_pickup = Prompt("When would you like to pick it up?", "What time? For example, six thirty.")
    what_to_change_in_order = Prompt(
        "What should I change?", "You can add a dish, take one off, or change the pickup time."
    )
    taken_off = "I've taken it off your order."
    not_placed_yet = "I haven't placed it yet."
    order_stands = "No problem, your order stays as it was."
    order_unchanged = "Your order stays as it was."
    order_not_sent = "I haven't sent that to the kitchen."
    nothing_ordered = "No problem, I haven't ordered anything."
    nothing_so_far = "There's nothing on your order yet."
    closed_for_orders = "I'm sorry, we're closed, so I can't take an order just now."
    back_to_order = "Now, about your order."

    @property
    def no_takeout(self) -> str:
        return f"I can't take orders here, so {self.reach_staff}"

    @property
    def too_late_to_change(self) -> str:
        return (
            f"I'm sorry, it has already been made, so your order stays as it was. For help with it, {self.reach_staff}"
        )

    def paused(self, *, is_placed: bool, is_begun: bool) -> str:
        paused = "I'm sorry, the kitchen has paused takeout orders for now"
        if is_placed:
            return f"{paused}, so I can't add to yours. It stays as it was."
        outcome = "I haven't ordered anything" if is_begun else "I can't take one"
        return f"{paused}, so {outcome}. Please try again a little later."

    def edited(self, edits: Edits) -> str:
        parts = [
            f"I've taken off the {say_list(map(title, edits.removed))}." if edits.removed else "",
            *(
                f"I've swapped {self._the(old)} for {dish(new)}." if new.item else f"I've taken off {self._the(old)}."
                for old, new in edits.swapped
            ),
            f"That's now {dishes(edits.changed)}." if edits.changed else "",
            f"I've added {dishes(edits.added)}." if edits.added else "",
            self.problems(edits.problems),
        ]
        return " ".join(filter(None, parts))

    def _the(self, line: Line) -> str:
        return f"the {dish(line) if line.quantity > 1 else title(line)}"

    def left_off(self, lines: Sequence[Line]) -> str:
        return f"I've left off the {say_list(map(title, lines))}."

    def not_on_menu(self, said: Sequence[str]) -> str:
        return f"I couldn't find {names(said, 'or')} on our menu."

    def sold_out(self, items: Sequence[str]) -> str:
        return f"I'm sorry, we're sold out of the {names(items)}."

    def not_served(self, item: Item) -> str:
        return f"I'm sorry, {self.serving_times(item)}, so I've left it off. I can add it for a pickup then."

    def problems(self, found: Sequence[Problem]) -> str:
        unknown = [problem.words for problem in found if problem.kind == "unknown"]
        lines = [self.not_on_menu(unknown)] if unknown else []
        for problem in found:
            words, item, limit = name(problem.words), name(problem.item), say_number(problem.limit)
            lines.append(
                {
                    "not_offered": f"I don't have {words} as an option for the {item}.",
                    "over_limit": f"The {item} takes up to {limit} of those, so I've left off the {words}.",
                    "no_halves": f"I'm sorry, we can't do the {item} half and half, so it's all one way.",
                    "sold_out": self.sold_out([problem.words]),
                    "not_in_order": f"I don't have any {words} on your order.",
                    "full": f"I can take up to {limit} different dishes by phone, so I've left off the {words}.",
                    "quantity": f"For the {words}, I can take from one to {limit} by phone.",
                }.get(problem.kind, "")
            )
        return " ".join(dict.fromkeys(filter(None, lines)))

    def ask_about(self, gap: Gap) -> Prompt:
        shown, said = gap.choices[:MOST_CHOICES], title(gap.line)
        choices = names(shown, "or") if shown == gap.choices else f"{', '.join(map(name, shown))}, or another"
        group = re.sub(r"^(?:choice of|choose|pick|select)(?: an?| your)? ", "", name(gap.about))
        lead = {
            "dish": f"Which {said} would you like",
            "size": f"What size for the {said}",
            "either": f"Which would you like for the {said}",
        }.get(gap.about, f"For the {said}, which {group}")
        text = f"Would you like the {choices}?" if gap.about == "dish" and len(shown) == 1 else f"{lead}: {choices}?"
        return Prompt(text, f"For the {said}, please say {choices}, or say never mind.")

    def which_line(self, lines: Sequence[Line]) -> Prompt:
        choices = say_list((f"the {dish(line).removeprefix('one ')}" for line in lines), "or")
        return Prompt(f"Which do you mean: {choices}?", f"Please say {choices}.")

    def allergy_warning(self, item: Item | Option, listed: Sequence[str]) -> str:
        if listed:
            return f"Because of the allergy, please note that the {name(item.name)} lists {say_list(listed)}."
        return f"I don't know the allergens in the {name(item.name)}, so please check with our staff."

    def pickup_moved(self, refusal: OrderRefused, *, was_chosen: bool) -> str:
        if refusal.earliest is None:
            return self.closed_for_orders
        whys = {"too_soon": "We can't have it ready that soon.", "busy": "The kitchen is fully booked then."}
        why = whys.get(refusal.reason, "The kitchen is closed then.")
        why = why if was_chosen else "The kitchen is closed just now."
        return f"{why} The next pickup I can do is {self.when(refusal.earliest)}."

    def ready_at(self, moment: dt.datetime) -> str:
        return f"It will be ready {self.when(moment)}."

    def so_far(self, lines: Sequence[OrderLine], total_cents: int) -> str:
        return f"You have {dishes(lines)}. That comes to {self.money(total_cents)}." if lines else self.nothing_so_far

    def order_parts(self, request: OrderRequest, ready: dt.datetime, *, whole_number: bool = True) -> dict[str, str]:
        return {
            "lines": dishes(request.lines),
            "pickup": f"for pickup {self.when(ready)}",
            **self.contact_parts(request.name, request.phone, whole_number=whole_number),
            "allergies": f"I've noted the allergy to {say_list(request.allergies)}." if request.allergies else "",
            "total": f"The total is {self.money(request.total_cents)}.",
        }

    def order_read_back(self, parts: Mapping[str, str], only: Sequence[str], *, changing: bool) -> Prompt:
        def stated(lead: str, names: Iterable[str]) -> str:
            said = [words for part in names if (words := parts[part])]
            phrases = ", ".join(words for words in said if not words.endswith("."))
            return " ".join(
                [*[f"{lead} {phrases}."] * bool(phrases), *(words for words in said if words.endswith("."))]
            )

        lead, action = ("Your order would become", "go ahead") if changing else ("That's", "place the order")
        return Prompt(
            f"{stated(lead if 'lines' in only else self.taken_in, only)} Shall I {action}?",
            f"{stated('I have', parts)} Please say yes to {action}, or no to correct it.",
        )

    def wants_to_order(self, lines: Sequence[OrderLine], code: str | None) -> str:
        if not lines:
            return "Would like to place an order."
        return f"Would like {f'order {code} to be' if code else 'to order'} {dishes(lines)}."

    def placed(self, order: Order) -> str:
        return (
            f"Your order is in, and will be ready {self.when(order.pickup_at)}. "
            f"It's {self.money(order.total_cents)}, to pay at pickup. Your order code is {say_digits(order.code)}."
        )

    def order_not_saved(self, *, changing: bool) -> str:
        return (
            f"I'm sorry, I can't reach the kitchen just now, so this isn't {'changed' if changing else 'placed'} yet."
        )
