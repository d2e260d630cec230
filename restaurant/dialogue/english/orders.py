"""Lines about an order."""

import datetime as dt
import re
from collections.abc import Iterable, Mapping, Sequence

from hostline.dialogue import Prompt
from hostline.language import N_
from restaurant.dialogue.english.values import Values, sentences
from restaurant.orders.cart import Line, Problem
from restaurant.orders.editing import Edits
from restaurant.orders.options import Gap
from restaurant.orders.order import Order, OrderLine, OrderRefused, OrderRequest
from restaurant.venue.menu import Item, Option

MOST_CHOICES = 6


class OrderLines(Values):
    one = N_("one")
    first_item = Prompt(N_("What would you like to order?"), N_("Tell me a dish, or ask what's on the menu."))
    next_item = Prompt(N_("What else would you like?"), N_("Tell me another dish, or say that's all."))
    more_items = Prompt(N_("Anything else?"), N_("Tell me another dish, or say that's all."))
    ask_pickup = Prompt(N_("When would you like to pick it up?"), N_("What time? For example, six thirty."))
    what_to_change_in_order = Prompt(
        N_("What should I change?"), N_("You can add a dish, take one off, or change the pickup time.")
    )
    taken_off = N_("I've taken it off your order.")
    not_placed_yet = N_("I haven't placed it yet.")
    order_stands = N_("No problem, your order stays as it was.")
    order_unchanged = N_("Your order stays as it was.")
    order_not_sent = N_("I haven't sent that to the kitchen.")
    nothing_ordered = N_("No problem, I haven't ordered anything.")
    nothing_so_far = N_("There's nothing on your order yet.")
    closed_for_orders = N_("I'm sorry, we're closed, so I can't take an order just now.")
    back_to_order = N_("Now, about your order.")

    @property
    def no_takeout(self) -> str:
        return self._("I can't take orders here, so {reach_staff}", reach_staff=self.reach_staff)

    @property
    def too_late_to_change(self) -> str:
        return self._(
            "I'm sorry, it has already been made, so your order stays as it was. For help with it, {reach_staff}",
            reach_staff=self.reach_staff,
        )

    def paused(self, *, is_placed: bool, is_begun: bool) -> str:
        if is_placed:
            outcome = self._("I can't add to yours. It stays as it was.")
        elif is_begun:
            outcome = self._("I haven't ordered anything. Please try again a little later.")
        else:
            outcome = self._("I can't take one. Please try again a little later.")
        return self._("I'm sorry, the kitchen has paused takeout orders for now, so {outcome}", outcome=outcome)

    def edited(self, edits: Edits) -> str:
        removed, changed = self.listed(map(self.title, edits.removed)), self.dishes(edits.changed)
        return sentences(
            self._("I've taken off the {dishes}.", dishes=removed) if edits.removed else "",
            *(self._swapped(old, new) for old, new in edits.swapped),
            self._("That's now {dishes}.", dishes=changed) if edits.changed else "",
            self._("I've added {dishes}.", dishes=self.dishes(edits.added)) if edits.added else "",
            self.problems(edits.problems),
        )

    def _swapped(self, old: Line, new: Line) -> str:
        was = self.dishes([old]) if old.quantity > 1 else self.title(old)
        if new.item:
            return self._("I've swapped the {old} for {new}.", old=was, new=self.dishes([new]))
        return self._("I've taken off the {dishes}.", dishes=was)

    def left_off(self, lines: Sequence[Line]) -> str:
        return self._("I've left off the {dishes}.", dishes=self.listed(map(self.title, lines)))

    def not_on_menu(self, said: Sequence[str]) -> str:
        return self._("I couldn't find {dishes} on our menu.", dishes=self.names(said, "or"))

    def sold_out(self, items: Sequence[str]) -> str:
        return self._("I'm sorry, we're sold out of the {dishes}.", dishes=self.names(items))

    def not_served(self, item: Item) -> str:
        return self._(
            "I'm sorry, {serving_times}, so I've left it off. I can add it for a pickup then.",
            serving_times=self.serving_times(item),
        )

    def problems(self, found: Sequence[Problem]) -> str:
        unknown = [problem.words for problem in found if problem.kind == "unknown"]
        lines = [self.not_on_menu(unknown)] if unknown else []
        kinds = {
            "not_offered": N_("I don't have {words} as an option for the {dish}."),
            "over_limit": N_("The {dish} takes up to {limit} of those, so I've left off the {words}."),
            "no_halves": N_("I'm sorry, we can't do the {dish} half and half, so it's all one way."),
            "not_in_order": N_("I don't have any {words} on your order."),
            "full": N_("I can take up to {limit} different dishes by phone, so I've left off the {words}."),
            "quantity": N_("For the {words}, I can take from one to {limit} by phone."),
        }
        for problem in found:
            words, dish = self.name(problem.words), self.name(problem.item)
            line = self._(kinds.get(problem.kind, ""), words=words, dish=dish, limit=problem.limit)
            lines.append(self.sold_out([problem.words]) if problem.kind == "sold_out" else line)
        return sentences(*dict.fromkeys(lines))

    def ask_about(self, gap: Gap) -> Prompt:
        shown, said = gap.choices[:MOST_CHOICES], self.title(gap.line)
        choices = self.names(shown, "or")
        if shown != gap.choices:
            choices = self._("{choices}, or another", choices=", ".join(map(self.name, shown)))
        group = re.sub(r"^(?:choice of|choose|pick|select)(?: an?| your)? ", "", self.name(gap.about))
        text = {
            "dish": N_("Which {dish} would you like: {choices}?"),
            "size": N_("What size for the {dish}: {choices}?"),
            "either": N_("Which would you like for the {dish}: {choices}?"),
        }.get(gap.about, N_("For the {dish}, which {group}: {choices}?"))
        text = N_("Would you like the {choices}?") if gap.about == "dish" and len(shown) == 1 else text
        return Prompt(
            self._(text, dish=said, group=group, choices=choices),
            self._("For the {dish}, please say {choices}, or say never mind.", dish=said, choices=choices),
        )

    def which_line(self, lines: Sequence[Line]) -> Prompt:
        said = (self._("the {dishes}", dishes=self.dishes([line]).removeprefix("one ")) for line in lines)
        choices = self.listed(said, "or")
        return Prompt(
            self._("Which do you mean: {choices}?", choices=choices), self._("Please say {choices}.", choices=choices)
        )

    def allergy_warning(self, item: Item | Option, listed: Sequence[str]) -> str:
        dish, foods = self.name(item.name), self.foods(listed)
        if listed:
            return self._("Because of the allergy, please note that the {dish} lists {foods}.", dish=dish, foods=foods)
        return self._("I don't know the allergens in the {dish}, so please check with our staff.", dish=dish)

    def pickup_moved(self, refusal: OrderRefused, *, was_chosen: bool) -> str:
        if refusal.earliest is None:
            return self.closed_for_orders
        whys = {"too_soon": N_("We can't have it ready that soon."), "busy": N_("The kitchen is fully booked then.")}
        why = whys.get(refusal.reason, N_("The kitchen is closed then."))
        why = why if was_chosen else N_("The kitchen is closed just now.")
        return sentences(self._(why), self._("The next pickup I can do is {when}.", when=self.when(refusal.earliest)))

    def ready_at(self, moment: dt.datetime) -> str:
        return self._("It will be ready {when}.", when=self.when(moment))

    def so_far(self, lines: Sequence[OrderLine], total_cents: int) -> str:
        if not lines:
            return self.nothing_so_far
        return self._(
            "You have {dishes}. That comes to {total}.", dishes=self.dishes(lines), total=self.money(total_cents)
        )

    def order_parts(self, request: OrderRequest, ready: dt.datetime, *, whole_number: bool = True) -> dict[str, str]:
        return {
            "lines": self.dishes(request.lines),
            "pickup": self._("for pickup {when}", when=self.when(ready)),
            **self.contact_parts(request.name, request.phone, whole_number=whole_number),
            "allergies": self.allergy_noted(request.allergies) if request.allergies else "",
            "total": self._("The total is {total}.", total=self.money(request.total_cents)),
        }

    def order_read_back(self, parts: Mapping[str, str], only: Sequence[str], *, changing: bool) -> Prompt:
        def stated(lead: str, names: Iterable[str]) -> str:
            said = [words for part in names if (words := parts[part])]
            phrases = ", ".join(words for words in said if not words.endswith("."))
            return sentences(phrases and f"{lead} {phrases}.", *(words for words in said if words.endswith(".")))

        lead, ask = self._("Your order would become"), self.go_ahead
        if not changing:
            lead, again = self._("That's"), self._("Please say yes to place the order, or no to correct it.")
            ask = Prompt(self._("Shall I place the order?"), again)
        return Prompt(
            f"{stated(lead if 'lines' in only else self.taken_in, only)} {ask.text}",
            f"{stated(self.i_have, parts)} {ask.rephrased}",
        )

    def wants_to_order(self, lines: Sequence[OrderLine], code: str | None) -> str:
        if not lines:
            return self._("Would like to place an order.")
        if code:
            return self._("Would like order {code} to be {dishes}.", code=code, dishes=self.dishes(lines))
        return self._("Would like to order {dishes}.", dishes=self.dishes(lines))

    def placed(self, order: Order) -> str:
        return self._(
            "Your order is in, and will be ready {when}. It's {total}, to pay at pickup. Your order code is {code}.",
            when=self.when(order.pickup_at),
            total=self.money(order.total_cents),
            code=self.digits(order.code),
        )

    def order_not_saved(self, *, changing: bool) -> str:
        if changing:
            return self._("I'm sorry, I can't reach the kitchen just now, so this isn't changed yet.")
        return self._("I'm sorry, I can't reach the kitchen just now, so this isn't placed yet.")
