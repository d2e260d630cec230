"""The changes that can be made to a cart's lines, and a record of those that were."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from restaurant.orders.cart import Cart, Line, Problem, Wish
from restaurant.orders.naming import Named, as_offered, dishes_named, is_offered, wish_for
from restaurant.orders.options import choices_for, gap_in, grant, size_by_count
from restaurant.orders.order import HALF
from restaurant.orders.pricing import half_named, other_halves
from restaurant.orders.words import FILLER, JOINERS, keys_of
from restaurant.venue.menu import Item, Menu

MAX_QUANTITY = 50
MAX_LINES = 50
COURSES = frozenset(keys_of("starters appetizers appetisers mains entrees plates"))
HEAT = frozenset(keys_of("mild spicy spice hot"))
DEGREES = frozenset(keys_of("very medium less more extra super slightly little bit thai indian not too"))


@dataclass
class Edits:
    added: list[Line] = field(default_factory=list)
    changed: list[Line] = field(default_factory=list)
    removed: list[Line] = field(default_factory=list)
    swapped: list[tuple[Line, Line]] = field(default_factory=list)
    """What each line was, and is."""
    problems: list[Problem] = field(default_factory=list)


class Editor:
    """Changes `cart` in place. Its lines must all be on this menu, which `reconcile` sees to."""

    def __init__(self, menu: Menu, cart: Cart, sold_out: Collection[str]) -> None:
        self._menu, self._cart, self._sold_out = menu, cart, sold_out
        self._before = {line.number: line.model_copy(deep=True) for line in cart.lines}
        self.problems: list[Problem] = []

    def add(self, said: str, named: Named, quantity: int | None) -> None:
        if len(self._cart.lines) >= MAX_LINES:
            self.problems.append(Problem(kind="full", words=said, limit=MAX_LINES))
        elif self.become(line := Line(), said, named._replace(wishes=[]), quantity):
            self._cart.append(line)
            self._cart.remainder = 0
            self.grant(line, named.wishes)

    def become(self, line: Line, said: str, named: Named, quantity: int | None = None) -> bool:
        """Makes the line the dish that was asked for, keeping the choices that still apply."""
        dishes = tuple(name for name in named.dishes if name not in self._sold_out)
        if not dishes:
            words = named.dishes[0] if len(named.dishes) == 1 else said
            self.problems.append(Problem(kind="sold_out" if named.dishes else "unknown", words=words))
            return False
        item = self._menu.by_name[dishes[0]] if len(named.dishes) == 1 else None
        size = size_by_count(item, quantity) if item else None
        if quantity is not None and not size:
            if not 0 < quantity <= MAX_QUANTITY:
                self.problems.append(Problem(kind="quantity", words=said, limit=MAX_QUANTITY))
                return False
            line.quantity = quantity
        wishes, line.wishes, line.either = line.wishes + named.wishes, [], ()
        line.item, line.said, line.candidates = item.name if item else None, said, () if item else dishes
        if item:
            sizes = [variation.name for variation in item.variations]
            kept = line.variation if line.variation in sizes else None
            line.variation = sizes[0] if len(sizes) == 1 else size or kept
            line.options = [o.name for group in item.groups for o in group.options if o.name in line.options]
        self.grant(line, wishes)
        return True

    def grant(self, line: Line, wishes: Sequence[Wish]) -> None:
        self._cart.focus = line.number or self._cart.focus
        if line.item is None:
            line.wishes = [*line.wishes, *wishes]
            return
        item = self._menu.by_name[line.item]
        wishes = [self._as_a_half(item, wish) for wish in wishes]
        for wish in (wish for wish in wishes if wish.manner == "half"):
            self._halve(item, line, wish)
        wholes = (whole for whole in wishes if whole.keys and whole.manner != "half")
        for wish in (each for whole in wholes for each in as_offered(item, whole)):
            beside = dishes_named(self._menu, wish.said) if not wish.manner and not is_offered(item, wish) else None
            if beside and self._goes_beside(item, wish, beside):
                self.add(wish.said, beside, None)
            elif _is_for_the_cook(item, wish):
                line.add_note(f"{wish.manner} {wish.said}".strip())
            elif problem := grant(item, line, wish):
                self.problems.append(problem)

    def _as_a_half(self, item: Item, wish: Wish) -> Wish:
        """ "Half olives" is how a half is read back, so callers say it too. "Half caf" may be an option."""
        first, _, rest = wish.said.partition(" ")
        if item.halves and not wish.manner and first.lower() == "half" and rest and not is_offered(item, wish):
            return wish_for(self._menu, rest, "half")
        return wish

    def _goes_beside(self, item: Item, wish: Wish, named: Named) -> bool:
        """ "A burger with fries" is two dishes. "Noodles with tofu" does not order the starter of fried tofu."""
        if len(named.dishes) != 1 or named.wishes:
            return False
        other = self._menu.by_name[named.dishes[0]]
        is_named_in_full = set(keys_of(other.name)) - JOINERS <= set(wish.keys)
        return other.category != item.category and (is_named_in_full or not COURSES & set(keys_of(other.category)))

    def _halve(self, item: Item, line: Line, wish: Wish) -> None:
        """A topping if there is one of that name, and otherwise another dish."""
        if not item.halves:
            self.problems.append(Problem(kind="no_halves", words=wish.said, item=item.name))
            return
        others = [other.name for other in other_halves(self._menu, item)]
        dishes = dishes_named(self._menu, wish.said, among=[item.name, *others]).dishes
        toppings = [c.name for c in choices_for(item, wish.keys) if half_named(self._menu, item, HALF + c.name)]
        if dishes == (item.name,) or set(wish.keys) <= FILLER:
            return  # That half is as the dish comes.
        is_a_dish = len(dishes) == 1 and (wish.said in others or not toppings)
        if is_a_dish and dishes[0] in self._sold_out:
            self.problems.append(Problem(kind="sold_out", words=dishes[0]))
        elif is_a_dish or toppings:
            name = dishes[0] if is_a_dish else toppings[0]
            replaced = [name, HALF + name, *(HALF + other for other in others if is_a_dish)]
            line.options = [*(option for option in line.options if option not in replaced), HALF + name]
        else:
            self.problems.append(Problem(kind="not_offered", words=f"half {wish.said}", item=item.name))

    def part_of(self, line: Line, count: int | None) -> Line:
        if not count or not 0 < count < line.quantity:
            return line
        line.quantity -= count
        self._cart.remainder = line.number
        return self.copy(line, count)

    def copy(self, line: Line, count: int) -> Line:
        copy = self._cart.append(line.model_copy(update={"quantity": 1}, deep=True))
        self.recount(copy, count)
        return copy

    def recount(self, line: Line, count: int) -> None:
        size = size_by_count(self._menu.by_name[line.item], count) if line.item else None
        if size:
            line.variation = size
        elif count == 0:
            self.remove(line)
        elif 0 < count <= MAX_QUANTITY:
            line.quantity, self._cart.focus = count, line.number
        else:
            self.problems.append(Problem(kind="quantity", words=line.item or line.said, limit=MAX_QUANTITY))

    def remove(self, line: Line, count: int | None = None) -> None:
        if count and 0 < count < line.quantity:
            line.quantity -= count
        else:
            self._cart.lines = [other for other in self._cart.lines if other is not line]

    def finish(self) -> Edits:
        """Lines that have come to be the same are made one, and then the cart is compared with how it was."""
        cart, kept = self._cart, dict[object, Line]()
        for line in cart.lines:
            key = (
                line.number
                if gap_in(self._menu, line)
                else (line.item, line.variation, frozenset(line.options), line.note)
            )
            twin = kept.setdefault(key, line)
            if twin is not line and twin.quantity + line.quantity > MAX_QUANTITY:
                self.problems.append(Problem(kind="quantity", words=line.said, limit=MAX_QUANTITY))
            elif twin is not line:
                twin.quantity += line.quantity
                cart.focus = twin.number if cart.focus == line.number else cart.focus
                self._before.pop(line.number, None)
        cart.lines = list(kept.values())
        edits = Edits(problems=self.problems, removed=[x for x in self._before.values() if not cart.line(x.number)])
        for line in cart.lines:
            old = self._before.get(line.number)
            if old and old.item and old.item != line.item:
                edits.swapped.append((old, line))
            elif line.item and not (old and old.ordered() == line.ordered()):
                (edits.changed if old and old.item else edits.added).append(line)
        return edits


def _is_for_the_cook(item: Item, wish: Wish) -> bool:
    """How hot it should be, where the menu gives no choice of that. It costs nothing, so it can be a note."""
    is_about_heat = bool(HEAT & set(wish.keys)) and set(wish.keys) <= HEAT | DEGREES | FILLER
    has_a_choice = any(choices_for(item, (word,)) for word in HEAT) or HEAT & set(keys_of(item.name))
    return is_about_heat and wish.manner != "no" and not has_a_choice
