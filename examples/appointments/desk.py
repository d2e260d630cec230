"""A dental practice's front desk. Run `hostline --app desk.py console` to talk to it."""

import asyncio
import datetime as dt
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from livekit.agents import RunContext
from pydantic import BaseModel, Field
from sqlalchemy import Column, Date, MetaData, PrimaryKeyConstraint, Table, Text, Time
from sqlalchemy.exc import IntegrityError

from hostline import App, BaseAgent, Export, Guest, HostlineError, Question, Reply, Resources, Userdata, tool
from hostline.conversation import Ask, PersonName, PhoneNumber, SpokenDate, SpokenTime, after_digression, caller_agreed
from hostline.language import parse_date, parse_name, parse_phone, parse_time, say_date, say_list, say_phone, say_time

ZONE, REGION = ZoneInfo("America/Los_Angeles"), "US"
SLOTS = [dt.time(hour, minute) for hour in range(9, 17) for minute in (0, 30)]
ANYTHING_ELSE = Question(text="Is there anything else?", on_yes="offer_help", on_no="end_call")
COLUMNS = Column("day", Date), Column("time", Time), Column("name", Text), Column("phone", Text)
TABLE = Table("appointments", MetaData(), *COLUMNS, PrimaryKeyConstraint("day", "time"))


class Appointment(BaseModel):
    day: dt.date
    time: dt.time
    name: str
    phone: str


class Diary:
    def __init__(self, resources: Resources) -> None:
        self.database, self.clock = resources.database, resources.clock
        with self.database.write("diary") as connection:
            TABLE.create(connection, checkfirst=True)

    def find(self, **where: object) -> list[Appointment]:
        with self.database.read() as connection:
            return [Appointment(**row) for row in connection.execute(TABLE.select().filter_by(**where)).mappings()]

    def free(self, day: dt.date) -> list[dt.time]:
        taken, slots = {each.time for each in self.find(day=day)}, SLOTS if day.weekday() < 5 else []
        return [at for at in slots if at not in taken and dt.datetime.combine(day, at, ZONE) > self.clock.now(ZONE)]

    def book(self, wanted: Appointment) -> bool:
        """The primary key gives a slot to one of any callers who race for it. A repeat changes nothing."""
        with suppress(IntegrityError), self.database.write() as connection:
            connection.execute(TABLE.insert(), wanted.model_dump())
        return self.find(day=wanted.day, time=wanted.time) == [wanted]

    def find_patient(self, _database: object, phone: str, _venue: str | None) -> Guest:
        if not (number := parse_phone(phone, REGION)):
            raise HostlineError("That is not a whole phone number. Include the area code.")
        return Guest(number, erase=lambda _calls: {"appointments": self.erase(number)})

    def erase(self, number: str) -> int:
        with self.database.write() as connection:
            return connection.execute(TABLE.delete().filter_by(phone=number)).rowcount


class Visit(Userdata):
    diary: Diary = Field(exclude=True)
    draft: Appointment | None = None
    booked: Appointment | None = None


def ask(awaiting: str, text: str, heard: dict[str, str], **more: Any) -> Reply:
    """The question carries what was heard so far, so a side question loses none of it."""
    return Reply(question=Question(text=text, awaiting=awaiting, tool="book_appointment", arguments=heard, **more))


@tool(examples=["I'd like an appointment", "can I see the dentist", "book a check-up", "can I book a cleaning"])
async def book_appointment(
    context: RunContext[Visit],
    day: Annotated[SpokenDate, Ask("Which day would you like to come in?")],
    time: SpokenTime,
    name: Annotated[PersonName, Ask("What's the patient's name?")],
    phone: PhoneNumber,
) -> Reply:
    """Start or correct an appointment. It reads the details back, and books nothing."""
    visit, heard = context.userdata, {"day": day, "time": time, "name": name, "phone": phone}
    visit.draft, today = None, visit.diary.clock.now(ZONE).date()
    if not (date := parse_date(day, today)) or not (free := await asyncio.to_thread(visit.diary.free, date)):
        return ask("day", "I have nothing free that day. Which other weekday would suit you?", heard)
    if not (at := next((reading for reading in parse_time(time) if reading in free), None)):
        offers = [say_time(each) for each in sorted({free[0], free[len(free) // 2], free[-1]})]
        text = f"That time isn't free. Would {say_list(offers, 'or')} suit you?"
        return ask("time", text, heard, choices=[{"time": offer} for offer in offers])
    if not (number := parse_phone(phone, REGION)):
        return ask("phone", "Could I have the whole number, with the area code?", heard)
    draft = visit.draft = Appointment(day=date, time=at, name=parse_name(name) or name, phone=number)
    text = f"That's {say_date(date, today)} at {say_time(at)} for {draft.name}, on {say_phone(number, REGION)}."
    return ask("confirmation", f"{text} Shall I book it?", heard, subject=repr(draft), on_yes="confirm", on_no="amend")


@tool(courtesy=True)
async def confirm(context: RunContext[Visit]) -> Reply:
    """Book the appointment that was read back, once the caller has said yes."""
    visit, draft, question = context.userdata, context.userdata.draft, after_digression(context)
    if not (draft and caller_agreed(context.session.history.items, repr(draft))):
        return Reply(line="I haven't booked anything new.", question=question)
    if not await asyncio.to_thread(visit.diary.book, draft):
        return ask("time", "I'm sorry, someone has just taken that. What other time would suit?", question.arguments)
    visit.draft, visit.booked = None, draft
    return Reply(draft, "You're booked.", ANYTHING_ELSE)


@tool(courtesy=True)
async def amend(context: RunContext[Visit]) -> Reply:
    """Use when the caller says no to the read-back, without saying what is wrong."""
    return ask("change", "What should I change?", after_digression(context).arguments)


@tool(examples=["never mind", "forget it", "I want to cancel my appointment", "I need to move my appointment"])
async def drop_draft(context: RunContext[Visit]) -> Reply:
    """Use when the caller no longer wants to book, or wants to move or cancel an earlier booking."""
    context.userdata.draft = None
    return Reply(None, "I've changed nothing. To move or cancel a booking, ask to leave a message.", ANYTHING_ELSE)


class Receptionist(BaseAgent[Visit]):
    name = "receptionist"
    prompt = "You are the receptionist at Alder Street Dental. You give no medical advice."
    toolbox = (book_appointment, confirm, amend, drop_draft)

    def greeting(self) -> str:
        return "Alder Street Dental. I'm an automated assistant. How can I help?"


app = App(
    agents=[Receptionist],
    documents=Path(__file__).with_name("documents"),
    messages=True,
    services=Diary,
    userdata=lambda diary, _call: Visit(diary=diary),
    exports={"appointments": Export(Appointment, Diary.find)},
    find_guest=Diary.find_patient,
)
