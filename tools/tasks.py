"""Tools for what a caller wants done. Their descriptions are prompts, and every token is paid for on every turn."""

from hostline.conversation.commands import command_tool
from restaurant.dialogue import commands
from tools.turn import TRANSFER_DEADLINE_S, take_turn

DATE, TIME = "YYYY-MM-DD", "HH:MM, 24-hour"

book_table = command_tool(
    "book_table",
    commands.BookTable,
    take_turn,
    "Start a table booking, give or change its day, time or size, or ask what times are free.",
    date=DATE,
    time=TIME,
    party_size="",
    later_minutes="Moves the time. Negative is earlier",
    more_guests="Negative is fewer",
    offer="Only if they ask what is free",
    booking="new: they ask for a table. another: a second one as well",
    waitlist="To wait for a time that is taken",
)
running_late = command_tool(
    "running_late",
    commands.RunningLate,
    take_turn,
    "They are late for a table or pickup.",
    later_minutes="How late",
    time="When they will arrive",
)
add_dish = command_tool(
    "add_dish",
    commands.AddDish,
    take_turn,
    "Add one dish to the takeout order, or say which dish was meant.",
    dish="Its name on the menu, or their words if those fit several or none",
    quantity="",
    options="Size and options",
    without="Ingredients to leave out",
    halves="What is on one half, or on each",
    note="For the kitchen",
)
change_line = command_tool(
    "change_line",
    commands.ChangeLine,
    take_turn,
    "Change, remove or copy a line of the order, or give its size or option.",
    action="",
    line="Its number. Leave out if unclear",
    dish="To have instead",
    quantity="For change, the new total",
    only="Change just this many of them",
    options="",
    without="",
    halves="",
    note="",
)
order_details = command_tool(
    "order_details",
    commands.OrderDetails,
    take_turn,
    "Start a takeout order, set its pickup time, or finish choosing.",
    done="Nothing more to add",
    date=DATE,
    time=TIME,
    in_minutes="",
    another="A second, separate order",
)
note_guest = command_tool(
    "note_guest",
    commands.NoteGuest,
    take_turn,
    "Give the caller's name or number. Always use it for an allergy or intolerance, and for a wish or occasion.",
    name="",
    phone="The digits said",
    calling_number="Use their caller ID",
    allergies="Each food",
    not_allergies="Taken back",
    unnamed_allergy="They did not say to what",
    notes="Such as window seat, birthday",
    texts="They ask for texts, or for none",
)
look_up = command_tool(
    "look_up",
    commands.LookUp,
    take_turn,
    "Check, change or cancel an existing booking or order, or give its code. For a change, also call the "
    "tool that says what changes.",
    purpose="",
    kind="",
    code="",
    name="That it is under",
    date="Its present day",
    no_code="They don't have it",
)
tell_staff = command_tool(
    "tell_staff",
    commands.TellStaff,
    take_turn,
    "They want a person, complain, lost something, want catering or an event, or have a message for staff.",
    deadline_s=TRANSFER_DEADLINE_S,
    kind="",
    message="All that staff need to act, if said yet",
    thing="What was lost",
    date="The event's",
    guests="",
    occasion="",
)

TASK_TOOLS = (book_table, running_late, add_dish, change_line, order_details, note_guest, look_up, tell_staff)
