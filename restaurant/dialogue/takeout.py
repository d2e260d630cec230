"""Taking an order, and changing one."""

import datetime as dt
from collections import Counter
from contextlib import suppress
from functools import partial

from hostline.dialogue import Asked
from hostline.support.errors import HostlineError
from restaurant.dialogue.cart_commands import CartCommands
from restaurant.dialogue.commands import AddDish, ChangeLine, Held, OrderDetails
from restaurant.dialogue.drafts import DraftFlow, refer_to_staff
from restaurant.dialogue.effects import SaveOrder
from restaurant.dialogue.facts import DeskTurn
from restaurant.dialogue.state import Search, Takeout, merged
from restaurant.limits.caps import Wish
from restaurant.orders.allergens import listed_for
from restaurant.orders.cart import Cart, Line, Problem
from restaurant.orders.options import first_gap, reconcile
from restaurant.orders.order import Order, OrderLine, OrderRefused, OrderRequest
from restaurant.orders.pickup import pickup_time
from restaurant.orders.pricing import dishes_in, parts_of, totals
from restaurant.venue.menu import Item

OrderCommand = AddDish | ChangeLine | OrderDetails
SMALL_HOURS_END = 5


def take_order(turn: DeskTurn, commands: list[OrderCommand]) -> None:
    """Takes a run of commands together, so that the caller hears one account of what they did."""
    facts, order, first = turn.facts, turn.find(Takeout), commands[0]
    if not facts.menu.items:
        return turn.refuse("There is no menu.", facts.lines.no_takeout)
    placed = facts.latest(turn.state.order) if turn.state.order and order is None else None
    if isinstance(first, OrderDetails) and first.another and not (order and not order.placed):
        turn.state.tasks = [task for task in turn.state.tasks if task is not order]
        order = None
    elif placed and placed.status == "placed":
        order = reopened(placed)
    elif order is None and isinstance(first, ChangeLine) and first.action != "copy" and not turn.state.dishes:
        changes = [*filter(None, map(Held.of, commands))]
        turn.take_up(Search(purpose="change", kind="order", digits=placed.code if placed else "", changes=changes))
        return None
    return TakeoutFlow(turn, turn.take_up(order or Takeout())).take(commands)


def reopened(order: Order) -> Takeout:
    return Takeout(placed=order, cart=cart_of(order.lines), complete=True)


def cart_of(lines: list[OrderLine]) -> Cart:
    cart = Cart()
    for line in lines:
        cart.append(Line(**line.model_dump(), said=line.item))
    return cart


class TakeoutFlow(DraftFlow[Takeout]):
    @property
    def existing(self) -> Order | None:
        return self.task.placed

    @property
    def total_cents(self) -> int:
        return totals(self.facts.venue, self.facts.menu, self.task.cart.ordered()).total_cents

    def take(self, commands: list[OrderCommand]) -> None:
        task = self.task
        self._drop_what_is_gone()
        editing = CartCommands(self.turn, task, self._sold_out)
        for command in commands:
            self._take_pickup(command) if isinstance(command, OrderDetails) else editing.carry_out(command)
        self._report(editing)
        if any(isinstance(command, OrderDetails) and command.done for command in commands) and not editing.problems:
            self._finish_choosing(drops_gaps=len(commands) == 1)
        was_asked_what_to_change = self.turn.asked and self.turn.asked.kind == "fix_order"
        if was_asked_what_to_change and commands == [OrderDetails(done=True)] and (write := self.propose()):
            self.drop() if self._is_as_placed(write.request) else None

    def refresh(self) -> None:
        task, turn = self.task, self.turn
        if task.placed is None:
            # The process may have died between the commit and the reply.
            was_read_back = turn.asked and turn.asked.terms and turn.asked.task == task.number
            if was_read_back and isinstance(made := self.facts.made_by(self._key), Order):
                return self.confirmed(
                    made, self.lines.placed(made) if made.status == "placed" else self.lines.status(made)
                )
        elif (latest := self.facts.latest(task.placed)).status != "placed":
            turn.finish(task)
            return turn.say(self.lines.too_late_to_change if latest.status == "ready" else self.lines.status(latest))
        else:
            if latest.lines != task.placed.lines:
                task.cart, task.held = _rebased(task.cart, task.placed, latest), None
                turn.say(self.lines.changed_meanwhile)
            task.placed = latest
        return self._drop_what_is_gone()

    def ask(self) -> Asked | None:
        task, lines, cart = self.task, self.lines, self.task.cart
        if self._is_paused():
            self.turn.emotion = "sad"
            self.turn.refuse("Orders are paused.", lines.paused(is_placed=bool(task.placed), is_begun=bool(cart.lines)))
            return None
        if not self.facts.allows(Wish("orders", self.phone, self._value_cents, task.placed)):
            self.turn.finish(task)
            self.turn.say(lines.order_unchanged if task.placed else None)
            refer_to_staff(self.turn, lines.wants_to_order(cart.ordered(), task.placed.code if task.placed else None))
            return None
        self._warn_of_allergens()
        if (ready := self.ready_at(announce=True)) is None:
            return None
        if any(self._not_served(line, ready) for line in cart.lines):  # The time has moved since they were added.
            self._report(CartCommands(self.turn, task, self._sold_out))
        if task.held:
            choices = [line for number in task.held_for if (line := cart.line(number))]
            return self.question("which_line", lines.which_line(choices), [f"line {line.number}" for line in choices])
        if gap := first_gap(self.facts.menu, cart):
            return self.question("dish" if gap.about == "dish" else "option", lines.ask_about(gap), gap.choices)
        if task.redo == "time":
            return self.question("pickup", lines.ask_pickup)
        if not cart.lines:
            return self.question("item", lines.first_item)
        if not (task.complete or task.redo or self.state.digits):
            return self.question("item", lines.next_item if task.wants_more else lines.more_items)
        if question := self.ask_for_contact(lines.ask_name, lines.ask_phone):
            return question
        write = self.propose()
        assert write
        if task.declined or self._is_as_placed(write.request):
            return self.question("fix_order", lines.what_to_change_in_order)
        parts = lines.order_parts(write.request, ready, whole_number=write.whole_number)
        word = partial(lines.order_read_back, parts, changing=bool(task.placed))
        return self.read_back_in_parts("confirm_order", parts, word)

    def propose(self) -> SaveOrder | None:
        task, caller, placed = self.task, self.state.caller, self.task.placed
        is_chosen = task.complete and task.cart.lines and not (task.held or first_gap(self.facts.menu, task.cart))
        if not (is_chosen and self.has_contact and self.name):
            return None
        request = OrderRequest(
            lines=task.cart.ordered(),
            name=self.name,
            phone=self.phone,
            total_cents=self.total_cents,
            pickup_at=task.pickup_at or (placed.pickup_at if placed else None),
            allergies=merged(placed.allergies if placed else [], caller.allergies),
        )
        notes = merged(placed.notes if placed else [], caller.notes)
        code, revision = (placed.code, placed.revision) if placed else (None, None)
        return SaveOrder(
            request=request,
            notes=notes,
            request_key=self._key,
            code=code,
            revision=revision,
            whole_number=self.knows_phone,
        )

    def answer(self, kind: str, yes: bool) -> None:
        task, is_alone = self.task, len(self.turn.commands) == 1
        gap = first_gap(self.facts.menu, task.cart)
        # Beside a dish, "no" is a correction, and does not mean that there is nothing else.
        edits = any(isinstance(command, AddDish | ChangeLine) for command in self.turn.commands)
        if kind == "item" and not edits:
            task.wants_more = yes
            if not yes:
                self._finish_choosing(drops_gaps=False)
        elif kind in ("dish", "option") and gap and is_alone and not yes and gap.about in ("dish", "either"):
            gap.line.either = ()
            self._finish_choosing(drops_gaps=True, only=gap.line) if gap.about == "dish" else None
        elif kind == "which_line" and is_alone and not yes:
            task.held = None
        elif kind == "fix_order" and is_alone and not (yes or task.declined):
            self.drop()
        else:
            super().answer(kind, yes)

    def choose(self, index: int | None) -> None:
        editing = CartCommands(self.turn, self.task, self._sold_out)
        editing.choose(index)
        self._report(editing)

    def written(self, record: Order) -> None:
        self.confirmed(record, self.lines.placed(record))

    def not_saved(self) -> str:
        return self.lines.order_not_saved(changing=bool(self.task.placed))

    def not_written(self, error: HostlineError) -> None:
        super().not_written(error)
        self.turn.refuse(str(error))
        if isinstance(error, OrderRefused) and error.reason not in ("paused", "too_late"):
            self.turn.say(self.lines.not_placed_yet)
            if self.task.placed and error.reason == "sold_out":
                self.turn.finish(self.task)
                self.turn.say(self.lines.sold_out([error.item or ""]), self.lines.order_stands)

    def drop(self) -> None:
        gap = first_gap(self.facts.menu, self.task.cart)
        if self.task.held:
            self.task.held = None
        elif gap and len(self.task.cart.lines) > 1:
            self._finish_choosing(drops_gaps=True, only=gap.line)
        else:
            super().drop()
            self.turn.say(self.lines.order_stands if self.task.placed else self.lines.nothing_ordered)

    def resumed(self) -> None:
        self.turn.say(self.lines.back_to_order)

    def ready_at(self, *, announce: bool = False) -> dt.datetime | None:
        """None if it cannot be. With `announce`, a time that cannot be had is moved, and the caller is told."""
        task, placed = self.task, self.task.placed
        wanted = task.pickup_at or (placed.pickup_at if placed else None)
        if placed and wanted == placed.pickup_at and not self._additions():
            return wanted
        try:
            full = self.facts.full_quarters(placed.code if placed else None)
            return pickup_time(self.facts.venue, wanted, self.facts.now, full)
        except OrderRefused as refusal:
            if announce:
                task.pickup_at = refusal.earliest
                self.turn.refuse(str(refusal), self.lines.pickup_moved(refusal, was_chosen=wanted is not None))
            return refusal.earliest

    @property
    def _key(self) -> str:
        return self.facts.request_key("order", self.task.number)

    @property
    def _value_cents(self) -> int:
        """For the limits. A cart may yet be cut down, so it counts only once it is complete."""
        task = self.task
        return self.total_cents if task.complete and not (task.held or first_gap(self.facts.menu, task.cart)) else 0

    @property
    def _sold_out(self) -> set[str]:
        return (
            self.facts.sold_out - {line.item for line in self.task.placed.lines}
            if self.task.placed
            else self.facts.sold_out
        )

    def _additions(self) -> Counter[str | None]:
        more = Counter[str | None](line.item for line in self.task.cart.lines for _ in range(line.quantity))
        placed = self.task.placed.lines if self.task.placed else []
        return more - Counter(line.item for line in placed for _ in range(line.quantity))

    def _is_paused(self) -> bool:
        """An order that is already placed can still be cut down or corrected."""
        return (self.task.placed is None or bool(self._additions())) and self.facts.orders_paused

    def _is_as_placed(self, request: OrderRequest) -> bool:
        placed, fields = self.task.placed, set(OrderRequest.model_fields) - {"notes"}
        return placed is not None and request.model_dump(include=fields) == placed.model_dump(include=fields)

    def _drop_what_is_gone(self) -> None:
        if problems := reconcile(self.facts.menu, self.task.cart, self._sold_out):
            self.task.complete, self.task.held = False, None
            self.turn.say(self.lines.problems(problems), self.lines.taken_off)

    def _report(self, editing: CartCommands) -> None:
        not_served = self._keep_to_serving_times(editing)
        task, edits = self.task, editing.finish()
        edits.removed = [line for line in edits.removed if line.number not in {each.number for each in task.not_served}]
        made = edits.added or edits.changed or edits.removed or edits.swapped
        if not self._is_paused():
            self.turn.say(self.lines.edited(edits), *map(self.lines.not_served, not_served))
        self.turn.refusals += [f"{problem.words}: {problem.kind.replace('_', ' ')}." for problem in edits.problems]
        self.turn.missed |= not made and any(problem.kind == "unknown" for problem in edits.problems)
        if task.held and sum(task.cart.line(number) is not None for number in task.held_for) < 2:
            task.held = None
        # Whoever was refused something may want something else instead.
        task.complete &= bool(task.cart.lines) and not edits.problems
        if made or task.held:
            task.declined = task.wants_more = False
            task.complete |= bool(task.placed and task.cart.lines and not edits.problems)
        if made and (focus := task.cart.line(task.cart.focus)):
            self.state.dishes = [focus.item] if focus.item else []

    def _not_served(self, line: Line, ready: dt.datetime) -> list[Item]:
        menu, placed = self.facts.menu, self.task.placed
        if line.item not in menu.by_name or (
            placed and placed.pickup_at == ready and line.item not in self._additions()
        ):
            return []
        return [item for name in dishes_in(menu, line.ordered()) if not (item := menu.by_name[name]).is_served(ready)]

    def _keep_to_serving_times(self, editing: CartCommands) -> list[Item]:
        """Returns the dishes that it has left off."""
        task = self.task
        if not any(item.available for item in self.facts.menu.items) or (ready := self.ready_at()) is None:
            return []
        for line in [line for line in task.not_served if not self._not_served(line, ready)]:
            task.not_served.remove(line)
            if line.item in self.facts.menu.by_name and all(other.item != line.item for other in task.cart.lines):
                task.cart.append(line)
        left_off = [(line, items) for line in task.cart.lines if (items := self._not_served(line, ready))]
        for line, items in left_off:
            editing.remove(line)
            task.not_served = [*(other for other in task.not_served if other.item != line.item), line]
            editing.problems.append(Problem(kind="not_served", words=items[0].name))
        return [items[0] for _, items in left_off]

    def _finish_choosing(self, *, drops_gaps: bool, only: Line | None = None) -> None:
        task, cart = self.task, self.task.cart
        unfinished = [line for line in cart.lines if line is only or (only is None and line.item is None)]
        if drops_gaps and unfinished:
            cart.lines = [line for line in cart.lines if line not in unfinished]
            self.turn.say(self.lines.left_off(unfinished))
        if only is None:
            task.complete, task.declined, task.held = bool(cart.lines), False, None
            if not cart.lines:
                self.drop()

    def _take_pickup(self, command: OrderDetails) -> None:
        task, now, zone = self.task, self.facts.now, self.facts.venue.timezone
        earlier = (self.ready_at() or now).astimezone(zone)
        if command.in_minutes is not None or (command.later_minutes and command.time is None):
            start, minutes = (
                (earlier, command.later_minutes) if command.in_minutes is None else (now, command.in_minutes)
            )
            moment = start.astimezone(dt.UTC).replace(second=0, microsecond=0) + dt.timedelta(minutes=minutes or 0)
            task.pickup_at = moment.astimezone(zone) if minutes or task.placed else None
        elif command.readings or (command.date and command.date != earlier.date()):
            day = command.date or (earlier.date() if task.pickup_at or task.placed else now.date())
            readings = [dt.datetime.combine(day, at, zone) for at in command.readings or [earlier.time()]]
            # "Twelve thirty", said late in the evening, is after midnight.
            after_midnight = [at + dt.timedelta(days=1) for at in readings if at < now and at.hour < SMALL_HOURS_END]
            readings += [] if command.date else after_midnight
            task.pickup_at = next((at for at in readings if at > now), readings[0])
            for reading in reversed(readings):
                with suppress(OrderRefused):
                    task.pickup_at = pickup_time(self.facts.venue, reading, now)
        else:
            return
        task.redo, task.declined = None if task.redo == "time" else task.redo, False

    def _warn_of_allergens(self) -> None:
        """Once for each dish, whether the allergy or the dish was mentioned first."""
        allergies, warned = self.state.caller.allergies, self.state.warned
        for part in (
            part for line in self.task.cart.ordered() if allergies for part in parts_of(self.facts.menu, line)
        ):
            listed, is_unknown = listed_for(part, allergies), isinstance(part, Item) and part.allergens is None
            if (key := f"{part.name}: {listed}") not in warned and (listed or is_unknown):
                warned.append(key)
                self.turn.say(self.lines.allergy_warning(part, listed))


def _rebased(cart: Cart, old: Order, new: Order) -> Cart:
    """The caller's own additions and removals, made to what someone else has since stored."""

    def counted(lines: list[OrderLine]) -> Counter[str]:
        return Counter({line.model_copy(update={"quantity": 1}).model_dump_json(): line.quantity for line in lines})

    counts = counted(new.lines)
    counts.update(counted(cart.ordered()))
    counts.subtract(counted(old.lines))
    return cart_of(
        [OrderLine.model_validate_json(key).model_copy(update={"quantity": n}) for key, n in (+counts).items()]
    )
