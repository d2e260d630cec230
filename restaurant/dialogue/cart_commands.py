"""Works out which line of an order each command is about, and carries it out or holds it for a question."""

from collections.abc import Collection, Sequence

from restaurant.dialogue.commands import AddDish, ChangeLine
from restaurant.dialogue.facts import DeskTurn
from restaurant.dialogue.state import Takeout
from restaurant.orders.cart import Line, Problem, Wish
from restaurant.orders.editing import Editor
from restaurant.orders.naming import Named, as_offered, dishes_named, is_offered, wish_for
from restaurant.orders.options import first_gap, has

PLAIN = ("plain",)


class CartCommands(Editor):
    def __init__(self, turn: DeskTurn, order: Takeout, sold_out: Collection[str]) -> None:
        super().__init__(turn.facts.menu, order.cart, sold_out)
        self._turn, self._order = turn, order
        self._gap = first_gap(self._menu, self._cart)
        self._has_shared = False
        self._is_lost = False
        """The last dish was not found, so what follows is not about the one before it."""

    def carry_out(self, command: AddDish | ChangeLine) -> None:
        wishes = [wish_for(self._menu, said) for said in command.options]
        wishes += [wish_for(self._menu, said, "no") for said in command.without]
        if isinstance(command, AddDish):
            command = self._with_a_half_as_its_dish(command)
        wishes += [wish_for(self._menu, said, "half") for said in command.halves]
        if self._settles_held(command, wishes):
            return
        before = self._cart.model_dump(include={"lines"}), len(self.problems)
        if isinstance(command, ChangeLine):
            self._change_line(command, wishes)
        elif command.dish or wishes or not (command.note and self._focus):
            self._add_dish(command, wishes)
        if command.note and isinstance(command, AddDish) and (line := self._cart.line(self._cart.focus)):
            is_refused = before[0] == self._cart.model_dump(include={"lines"}) and len(self.problems) > before[1]
            self._note(line, None if is_refused else command.note)

    def _with_a_half_as_its_dish(self, command: AddDish) -> AddDish:
        """In "a pizza, half margherita and half pepperoni", the first half says which dish the line is."""
        dishes = dishes_named(self._menu, command.dish).dishes if command.dish else ()
        if len(dishes) == 1 or (not command.dish and len(command.halves) < 2 and self._focus):
            return command
        among = [name for name in dishes or self._menu.by_name if self._menu.by_name[name].halves] or dishes
        named = [dishes_named(self._menu, half, among=among).dishes for half in command.halves]
        at = next((at for at, its in enumerate(named) if len(its) == 1), None)
        if at is None:
            return command
        # By its whole name, the other half is a dish even where a topping is called the same.
        halves = [its[0] if len(its) == 1 else half for half, its in zip(command.halves, named, strict=True)]
        sizes = [wish.said for wish in dishes_named(self._menu, command.dish).wishes] if command.dish else []
        return command.model_copy(update={"dish": " ".join([*sizes, halves.pop(at)]), "halves": halves})

    def _note(self, line: Line, note: str | None) -> None:
        """One that the menu has as an option is that option, at its price."""
        wish = wish_for(self._menu, note or "")
        if note and line.item and is_offered(self._menu.by_name[line.item], wish):
            self.grant(line, [wish])
        elif note and note not in line.note:
            line.add_note(note)
            self._cart.focus = line.number

    def choose(self, index: int | None) -> None:
        order, gap = self._order, self._gap
        if held := order.held:
            order.held = None
            for number in order.held_for if index is None else [order.held_for[index]]:
                self.carry_out(held.model_copy(update={"line": number}))
        elif gap and gap.about == "dish":
            self.become(gap.line, choice := gap.choices[index or 0], Named((choice,), []))
        elif gap:
            self.grant(gap.line, [wish_for(self._menu, gap.choices[index or 0])])

    @property
    def _focus(self) -> Line | None:
        is_open = (
            self._gap and self._gap.line in self._cart.lines and self._cart.lines_made <= max(self._before, default=0)
        )
        return (
            self._gap.line
            if self._gap and is_open
            else self._cart.line(self._cart.focus) or next(reversed(self._cart.lines), None)
        )

    def _settles_held(self, command: AddDish | ChangeLine, wishes: list[Wish]) -> bool:
        """Whether the command only names one of the lines that were asked about."""
        order = self._order
        if order.held is None or order.held_for[-1] not in self._before:
            return False
        is_change = isinstance(command, ChangeLine)
        said = (command.named if isinstance(command, ChangeLine) else None) or command.dish
        lines = [line for line in self._cart.lines if line.number in order.held_for]
        lines = self._described(self._called(said, lines) if said else lines, wishes)
        if said and not wishes:  # Asked which, they name the one that has nothing to tell it by.
            lines = [line for line in lines if not line.options] or lines
        if isinstance(command, ChangeLine) and command.line is not None:
            lines = []
        if len(lines) == 1 and (not is_change or command.quantity in (None, order.held.quantity)):
            self.choose(order.held_for.index(lines[0].number))
            return True
        order.held = None
        return False

    def _add_dish(self, command: AddDish, wishes: list[Wish]) -> None:
        gap, focus, spoken_of = self._gap, self._focus, self._turn.state.dishes
        said = command.dish or ""
        if gap and gap.line.item is None and gap.line in self._cart.lines:
            answer = dishes_named(self._menu, said, wishes, among=gap.choices)
            if answer.dishes:
                self.become(self.part_of(gap.line, command.quantity), said or gap.line.said, answer, command.quantity)
                return
        named = dishes_named(self._menu, said, wishes) if said else Named(tuple(spoken_of), wishes)
        if said and len(named.dishes) > 1 and (narrowed := [dish for dish in named.dishes if dish in spoken_of]):
            named = named._replace(dishes=tuple(narrowed)) if not self._cart.lines else named
        if not said and len(named.dishes) != 1 and wishes:
            named = next((n for n in (dishes_named(self._menu, "", wishes, spoken_of),) if n.dishes), named)
        as_wish = wish_for(self._menu, said)
        is_an_option = focus and focus.item and said and is_offered(self._menu.by_name[focus.item], as_wish)
        if focus and is_an_option and (not named.dishes or (gap and gap.line is focus and command.quantity is None)):
            self.grant(focus, [as_wish, *wishes])
        elif gap and wishes and (not said or named.dishes == (gap.line.item,)) and gap.line in self._cart.lines:
            self.grant(self.part_of(gap.line, command.quantity), named.wishes)
        elif said or named.dishes:
            self.add(said or self._turn.facts.lines.one, named, command.quantity)
            self._is_lost = not named.dishes
        elif wishes:
            self.problems.append(Problem(kind="unknown", words=wishes[0].said))

    def _change_line(self, command: ChangeLine, wishes: list[Wish]) -> None:
        if command.line is not None and not self._cart.line(command.line):
            numbers = ", ".join(str(line.number) for line in self._cart.lines) or "none"
            self._turn.refuse(f"There is no line {command.line}. The lines are: {numbers}.")
            self._turn.missed = True
            return
        if self._is_lost and not (command.line or command.named):
            return
        if command.named and command.dish and not self._called(command.named) and self._called(command.dish):
            command = command.model_copy(update={"named": command.dish, "dish": command.named})
        lines = self._meant(command, wishes)
        if len(lines) > 1:
            self._order.held, self._order.held_for = command, [line.number for line in lines]
        elif lines:
            self._alter(lines[0], command, wishes)
        else:
            self._without_a_line(command, wishes)

    def _meant(self, command: ChangeLine, wishes: list[Wish]) -> list[Line]:
        cart, focus = self._cart, self._focus
        if command.line is not None:
            return [line for line in cart.lines if line.number == command.line]
        lines = self._called(command.named) if command.named else cart.lines
        is_sharing = command.only is not None or (self._has_shared and wishes and command.action == "change")
        if is_sharing and (rest := cart.line(cart.remainder)) in lines and rest:
            return [rest]
        if command.action == "remove":
            having = [wish for wish in wishes if not wish.manner]
            lines = self._described(lines, having) or lines
            lines = [line for line in lines if having and len(line.options) <= len(having)] or lines
        if command.named:
            return [self._gap.line] if self._gap and self._gap.line in lines and not command.dish else lines
        if command.dish and command.action == "change":
            new = dishes_named(self._menu, command.dish, wishes).dishes
            kinds = {self._menu.by_name[name].category for name in new}
            alike = [x for x in lines if kinds & {self._menu.by_name[name].category for name in _dishes_of(x)}]
            if fresh := [line for line in alike if line.number not in self._before and line is focus]:
                return fresh
            if same := [line for line in alike if (line.item,) == new]:
                return same
            is_just_added = not self._order.complete and focus in (alike or lines) and len(alike) != 1
            return [focus] if focus and (not new or (is_just_added and len(lines) == 1)) else alike or lines
        if wishes and focus and focus.item and command.action == "change":
            able = [line for line in lines if line.item and self._can_take(line, wishes)]
            return able if able and (focus not in able or (self._order.complete and not self._gap)) else [focus]
        is_unclear = command.quantity is not None and self._order.complete and command.action == "change"
        return lines if is_unclear else [*filter(None, [focus])]

    def _can_take(self, line: Line, wishes: list[Wish]) -> bool:
        item = self._menu.by_name[line.item or ""]
        return all(
            has(item, line, wish.model_copy(update={"manner": ""})) or wish.said.lower() in item.description.lower()
            if wish.manner == "no"
            else item.halves
            if wish.manner == "half"
            else is_offered(item, wish)
            for wish in wishes
        )

    def _alter(self, line: Line, command: ChangeLine, wishes: list[Wish]) -> None:
        if command == ChangeLine(line=command.line, named=command.named):
            self._turn.refuse(f"Say what to change about line {line.number}.")
            self._cart.focus, self._turn.missed = line.number, True
            return
        if command.action == "remove" and command.note:
            line.note = ""
            return
        if command.action == "remove":
            if left_out := [wish for wish in wishes if wish.manner == "no" and not _leaves_out(line, wish)]:
                self.grant(line, left_out)
            else:
                self.remove(line, command.quantity or command.only)
            return
        if command.action == "copy":
            new = dishes_named(self._menu, command.dish, wishes) if command.dish else None
            if new and not new.dishes:
                self.problems.append(Problem(kind="unknown", words=command.dish or ""))
                return
            line, quantity = self.copy(line, command.quantity or 1), None
        elif command.only and line.quantity == 1 and line.options and line.number not in self._before:
            line, quantity = self.copy(line, command.only), None  # "A latte with oat milk, and one with soy"
            line.options = []
        else:
            self._has_shared = bool(command.only and command.only < line.quantity)
            line, quantity = self.part_of(line, command.only), command.quantity
        if command.dish:
            named = dishes_named(self._menu, command.dish, wishes)
            as_wish = wish_for(self._menu, command.dish)
            if line.item and not named.dishes and is_offered(self._menu.by_name[line.item], as_wish):
                self.grant(line, [as_wish, *wishes])
            elif line.item not in named.dishes or len(named.dishes) > 1:
                others = tuple(name for name in named.dishes if name != line.item)
                is_gone = not self.become(line, command.dish, named._replace(dishes=others), quantity)
                self.remove(line) if is_gone and command.action == "copy" else None
            else:
                self._amend(line, quantity, named.wishes)
        elif line.item is None and (named := dishes_named(self._menu, "", wishes, line.candidates)).dishes:
            self.become(line, line.said, named, quantity)
        else:
            self._amend(line, quantity, wishes)
        self._note(line, command.note)

    def _amend(self, line: Line, quantity: int | None, wishes: list[Wish]) -> None:
        self.grant(line, wishes)
        if quantity is not None:
            self.recount(line, quantity)

    def _without_a_line(self, command: ChangeLine, wishes: list[Wish]) -> None:
        said = command.named
        option = wish_for(self._menu, said or "")
        having = self._described(self._cart.lines, [option]) if said else []
        gap_item = self._menu.by_name.get(self._gap.line.item or "") if self._gap else None
        if (
            self._gap
            and gap_item
            and said
            and command.action == "change"
            and is_offered(gap_item, option)
            and not command.dish
        ):
            self.grant(self._gap.line, [option, *wishes])
        elif having and (command.action == "remove" or command.dish):
            self.grant(having[-1], [option.model_copy(update={"manner": "no"})])
            self.grant(having[-1], [wish_for(self._menu, command.dish)] if command.dish else [])
        elif command.action != "remove" and (
            command.dish or wishes or command.action == "copy" or command.quantity or command.note
        ):
            self._add_dish(AddDish(dish=command.dish or said, quantity=command.quantity), wishes)
            if not self._is_lost and (line := self._cart.line(self._cart.focus)):
                self._note(line, command.note)
        elif said:
            self.problems.append(Problem(kind="not_in_order", words=said))

    def _called(self, said: str, among: Sequence[Line] | None = None) -> list[Line]:
        lines = self._cart.lines if among is None else among
        names = [name for line in lines for name in _dishes_of(line)]
        named = dishes_named(self._menu, said, among=names) if names else Named((), [])
        called = [line for line in lines if set(_dishes_of(line)) & set(named.dishes)]
        return self._described(called, named.wishes) or called

    def _described(self, lines: Sequence[Line], wishes: Sequence[Wish]) -> list[Line]:
        def fits(line: Line) -> bool:
            item = self._menu.by_name.get(line.item or "")
            return all(
                item and (has(item, line, each) or (each.keys == PLAIN and not line.options))
                for wish in wishes
                for each in (as_offered(item, wish) if item else [wish])
            )

        return list(filter(fits, lines))


def _leaves_out(line: Line, wish: Wish) -> bool:
    return f"no {wish.said}".lower() in map(str.lower, line.options)


def _dishes_of(line: Line) -> tuple[str, ...]:
    return (line.item,) if line.item else line.candidates
