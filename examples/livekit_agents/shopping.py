"""Userdata in a dataclass, `ToolError`, and a tool that gives its own line. It has no `on_enter`."""

from dataclasses import dataclass, field

from livekit.agents import Agent, RunContext, ToolError, function_tool


@dataclass
class Item:
    name: str
    quantity: int


@dataclass
class Basket:
    items: list[Item] = field(default_factory=list)


class Shopper(Agent):
    def __init__(self) -> None:
        super().__init__(instructions="You keep the caller's shopping list.")

    @function_tool
    async def add_item(self, context: RunContext[Basket], name: str, quantity: int) -> tuple[Item, str]:
        """Put something on the list."""
        if quantity < 1:
            raise ToolError("The quantity must be one or more.")
        context.userdata.items.append(item := Item(name, quantity))
        return item, f"That makes {sum(each.quantity for each in context.userdata.items)} things."
