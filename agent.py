"""The restaurant's front desk. Run `uv run agent.py console` to talk to it."""

from agents.greeter import Greeter
from agents.reminder import Reminder
from agents.reservations import Reservations
from agents.takeout import Takeout
from hostline.app import App
from hostline.cli import main
from hostline.worker import agent_server
from restaurant.books import Books
from restaurant.dialogue.english import LOCALES
from restaurant.guests.erasing import find_guest
from restaurant.guests.retention import forget_records
from restaurant.staff.exports import EXPORTS
from restaurant.tables import MIGRATIONS
from restaurant.venue import SAMPLE_VENUE
from tools.missed_call import tell_staff
from tools.released import RELEASED_TOOLS
from tools.reminder import errand_for
from tools.userdata import FrontDesk

app = App(
    agents=[Greeter, Reservations, Takeout, Reminder],
    services=Books,
    userdata=FrontDesk.answer,
    venues=Books.cards,
    migrations=MIGRATIONS,
    routes="restaurant.staff.routes:staff_routes",
    welcome_page="/staff#welcome/",
    describe=Books.describe,
    problems=Books.problems,
    exports=EXPORTS,
    starter=SAMPLE_VENUE,
    errand=errand_for,
    missed_call=tell_staff,
    chores=Books.do_chores,
    find_guest=find_guest,
    forget_records=forget_records,
    spare_tools=RELEASED_TOOLS,
    course="restaurant.understanding.course:RestaurantCourse",
    locales=LOCALES,
    sample_call=[
        "I'd like to book a table for four people.",
        "Tomorrow at seven thirty.",
        "My name is Sam Carter.",
        "My number is four one five, five five five, zero one three two.",
        "Yes please.",
        "No thank you.",
    ],
)

if __name__ == "__main__":
    main(__file__)
else:
    server = agent_server(__file__)
