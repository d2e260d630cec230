"""A venue's menu. Money is in whole cents."""

from dataclasses import dataclass, field
from datetime import date, datetime

from restaurant.venue.hours import DAY, Service


@dataclass(frozen=True)
class Option:
    name: str
    price_cents: int = 0
    aliases: tuple[str, ...] = ()
    allergens: tuple[str, ...] | None = None


@dataclass(frozen=True)
class ModifierGroup:
    name: str
    options: tuple[Option, ...]
    required: bool = False
    max: int | None = None


@dataclass(frozen=True)
class Variation:
    name: str | None
    """None for an item that comes only one way."""
    price_cents: int


@dataclass(frozen=True)
class Item:
    name: str
    variations: tuple[Variation, ...]
    category: str = ""
    description: str = ""
    aliases: tuple[str, ...] = ()
    allergens: tuple[str, ...] | None = None
    """In lower case. None means unknown, and empty means that the owner listed none."""
    groups: tuple[ModifierGroup, ...] = ()
    other_categories: tuple[str, ...] = ()
    dietary: tuple[str, ...] = ()
    """In lower case, such as "vegan" and "gluten free"."""
    available: tuple[tuple[int | date, Service], ...] = ()
    """Each weekday's number or date, with a time at which it is served. Empty for always."""
    recommended: bool = False
    halves: bool = False
    """Its halves may differ."""

    @property
    def categories(self) -> tuple[str, ...]:
        return (self.category, *self.other_categories)

    def is_served(self, moment: datetime) -> bool:
        """`moment` is on the venue's clock."""
        wall = moment.replace(tzinfo=None)
        days = (wall.date(), wall.date() - DAY)
        spans = (service.on(day) for day in days for key, service in self.available if key in (day, day.weekday()))
        return not self.available or any(first <= wall <= last for first, last in spans)


@dataclass(frozen=True, eq=False)
class Menu:
    """A new object each time that the files change, so it can key a cache."""

    items: tuple[Item, ...] = ()
    remarks: tuple[str, ...] = ()
    """What in the files was passed over, for `check` to show."""
    mistakes: tuple[str, ...] = ()
    """Those of the remarks that are about a row which was left out until it is corrected."""
    by_name: dict[str, Item] = field(init=False)

    def without(self, words: str) -> "Menu":
        """With these taken out of its remarks, such as the path of a folder that was only a copy."""
        remarks, mistakes = (
            tuple(each.replace(words, "") for each in texts) for texts in (self.remarks, self.mistakes)
        )
        return Menu(self.items, remarks, mistakes)

    def __post_init__(self) -> None:
        object.__setattr__(self, "by_name", {item.name: item for item in self.items})
