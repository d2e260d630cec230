"""What the first release offered for building a takeout agent, on today's dialogue."""

from hostline.conversation.reply import Material, Reply
from hostline.conversation.tool import Tool
from restaurant.dialogue.commands import OrderDetails
from restaurant.dialogue.state import Takeout, merged
from restaurant.orders.order import Order
from tools.questions import ask_menu
from tools.released import confirm_order, finish_order
from tools.steering import redo, steer
from tools.tasks import add_dish, change_line, note_guest, order_details
from tools.turn import take_turn
from tools.userdata import Context, FrontDesk

__all__ = ["TAKEOUT_TOOLS", "load_order", "next_order_step", "order_tools", "takeout_tools"]

TAKEOUT_TOOLS = (finish_order, confirm_order)


def order_tools(desk: FrontDesk) -> list[Tool]:
    """To start an order, change its dishes, and ask about the menu and allergens."""
    return [add_dish, change_line, order_details, ask_menu]


def takeout_tools(desk: FrontDesk) -> list[Tool]:
    """To give or correct an order's name, number or pickup time, and to drop it."""
    return [order_details, note_guest, redo, steer]


def load_order(desk: FrontDesk, order: Order) -> None:
    """Makes the draft mirror a stored order."""
    state = desk.dialogue
    state.tasks = [task for task in state.tasks if not isinstance(task, Takeout)]
    state.hold(order)
    state.caller.phone, state.caller.notes = order.phone, merged(order.notes, state.caller.notes)


async def next_order_step(context: Context) -> Reply | Material:
    """Asks for what the order is missing, or reads it back."""
    return await take_turn(context, [OrderDetails()])
