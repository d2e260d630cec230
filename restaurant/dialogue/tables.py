"""Booking a table, and changing one."""

import datetime as dt
from functools import partial
from typing import Any

from hostline.dialogue import Asked
from hostline.support.errors import HostlineError
from restaurant.dialogue.commands import BookTable, Held
from restaurant.dialogue.drafts import DraftFlow, offer_message, refer_to_staff
from restaurant.dialogue.effects import JoinWaitlist, SaveTable
from restaurant.dialogue.facts import DeskTurn
from restaurant.dialogue.free_times import worth_offering
from restaurant.dialogue.receipts import keep_receipt
from restaurant.dialogue.state import Message, Search, Table, merged
from restaurant.dialogue.texting import offer_texts
from restaurant.guests.names import same_name
from restaurant.limits.caps import Wish
from restaurant.reservations.reservation import Booking, Reservation
from restaurant.reservations.seating import Refusal, Seating, refuse_day, settle_time
from restaurant.reservations.waitlist import Waiting

DETAILS = ("date", "time", "party_size")
ROUND_UP_MINUTES = 5
DAY_MINUTES = 24 * 60
SAME_MEAL = dt.timedelta(hours=4)
LIKELY_PARTY = 2


def book_table(turn: DeskTurn, command: BookTable) -> None:
    state, lines = turn.state, turn.facts.lines
    if not turn.facts.venue.reservations.tables:
        return offer_message(turn, Message(text=lines.wants_a_table), lines.no_tables)
    table, booked = turn.find(Table), state.reservation
    if command.booking == "another" and table and not table.booked:
        table.rival, table.is_another = None, True
    elif command.booking == "another" or (command.booking and table and table.booked and not _is_begun(table)):
        state.tasks = [task for task in state.tasks if task is not table]
        table = Table(is_another=command.booking == "another")
    elif table is None and booked and not command.booking and turn.facts.is_open(booked := turn.facts.latest(booked)):
        is_whole = command.date and command.time and command.party_size
        table = Table(rival=booked.code) if is_whole and not command.waitlist else Table(booked=booked)
    elif table is None and command.is_relative and not command.booking:
        turn.take_up(Search(purpose="change", kind="reservation", changes=[Held(table=command)]))
        return None
    return TableFlow(turn, turn.take_up(table or Table())).take(command)


def _is_begun(table: Table) -> bool:
    return any(getattr(table, detail) is not None for detail in DETAILS)


class TableFlow(DraftFlow[Table]):
    @property
    def existing(self) -> Reservation | None:
        return self.task.booked

    @property
    def code(self) -> str | None:
        return self.task.booked.code if self.task.booked else None

    def value(self, detail: str) -> Any:
        """The caller's, or else the booking's."""
        own = getattr(self.task, detail)
        return None if self.task.redo == detail else getattr(self.task.booked, detail, None) if own is None else own

    def take(self, command: BookTable) -> None:
        task, now = self.task, self.facts.now
        given: dict[str, Any] = {"date": command.date, "time": command.time, "party_size": command.party_size}
        if command.in_minutes is not None:
            # In UTC, because sums within one zone ignore daylight saving.
            arrival = now.astimezone(dt.UTC) + dt.timedelta(minutes=max(command.in_minutes, 1))
            arrival = (arrival + dt.timedelta(minutes=-arrival.minute % ROUND_UP_MINUTES)).astimezone(now.tzinfo)
            given |= {"date": arrival.date(), "time": dt.time(arrival.hour, arrival.minute)}
        elif command.later_minutes and command.time is None:
            given |= {field: value for field, value in self._shifted(command).items() if value is not None}
        # "We booked for four, and we'll be two more" gives the old size beside the change.
        if (
            command.more_guests
            and (party_size := self.value("party_size"))
            and command.party_size in (None, party_size)
        ):
            given["party_size"] = max(1, party_size + command.more_guests)
        given = {detail: value for detail, value in given.items() if value is not None}
        if command.waitlist and not self.facts.venue.reservations.waitlist:
            self.turn.refuse("There is no waitlist.", self.lines.no_waitlist)
        elif command.waitlist:
            given = dict(zip(("date", "time"), task.full_at or (), strict=False)) | given
            task.waits, task.parts_heard = True, {}
        elif task.full_at and (command.offer or given.keys() & {"date", "time"}):
            task.waits, task.parts_heard = False, {} if task.waits else task.parts_heard
        for detail, value in given.items():
            setattr(task, detail, value)
        if "time" in given:
            task.readings = command.readings
        if command.offer:
            task.wants, task.redo = command.offer, None if task.redo == "time" else task.redo
        if given.keys() & {"date", "time"}:
            task.offered, task.offered_another_day = [], False
        if given or command.offer:
            task.redo, task.declined = None if task.redo in given else task.redo, False
        if len(task.readings) > 1:
            task.time = settle_time(self.facts.venue, task.readings, self.value("date"), now)

    def refresh(self) -> None:
        task, turn = self.task, self.turn
        if task.booked is None:
            # The process may have died between the commit and the reply.
            was_read_back = turn.asked and turn.asked.terms and turn.asked.task == task.number
            if was_read_back and isinstance(made := self.facts.made_by(self._key), Reservation):
                self.confirmed(
                    made, self.lines.confirmed(made) if made.status == "confirmed" else self.lines.status(made)
                )
            return
        latest = self.facts.latest(task.booked)
        if not self.facts.is_open(latest):
            turn.finish(task)
            self.state.release(latest.code)
            turn.say(self.lines.status(latest))
        elif _spoken(latest) != _spoken(task.booked):
            turn.say(self.lines.changed_meanwhile)
            task.parts_heard = {}
        task.booked = latest

    def ask(self) -> Asked | None:
        task, lines = self.task, self.lines
        if (self.value("party_size") or 0) > self.facts.venue.reservations.largest_party:
            self._too_large()
            return None
        if question := self._check_time():
            return question
        if task.rival:
            return self._change_or_add()
        if not self.facts.allows(self._wish):
            self._over_limit()
            return None
        if task.redo in DETAILS or (missing := next((d for d in DETAILS if self.value(d) is None), None)):
            detail = task.redo if task.redo in DETAILS else missing
            return self.question("party" if detail == "party_size" else str(detail), lines.ask_for(str(detail)))
        if question := self.ask_for_contact(lines.ask_name, lines.ask_phone):
            return question
        if rival := self._same_meal():
            task.rival = rival.code
            return self._change_or_add()
        write = self.propose()
        assert write
        is_unchanged = task.booked and _spoken(task.booked) == write.booking
        if is_unchanged and _is_begun(task) and not task.declined:
            self.turn.say(lines.confirmed(task.booked))  # type: ignore[arg-type]
            return None
        if task.declined or is_unchanged:
            return self.question("fix", lines.what_to_change)
        parts = lines.table_parts(write.booking, whole_number=write.whole_number)
        word = partial(lines.table_read_back, parts, changing=bool(task.booked))
        if task.waits:
            word = partial(lines.waitlist_read_back, parts)
        return self.read_back_in_parts("confirm", parts, word)

    def propose(self) -> SaveTable | JoinWaitlist | None:
        task, caller, details = self.task, self.state.caller, {detail: self.value(detail) for detail in DETAILS}
        if None in details.values() or not self.has_contact or task.wants or task.offered or task.rival:
            return None
        booked = task.booked
        allergies = merged(booked.allergies if booked else [], caller.allergies)
        booking = Booking.model_validate(details | {"name": self.name, "phone": self.phone, "allergies": allergies})
        notes = merged(booked.notes if booked else [], caller.notes)
        if task.waits:
            return JoinWaitlist(
                booking=booking, notes=notes, request_key=self._key, code=self.code, whole_number=self.knows_phone
            )
        revision = booked.revision if booked else None
        return SaveTable(
            booking=booking,
            notes=notes,
            request_key=self._key,
            code=self.code,
            revision=revision,
            whole_number=self.knows_phone,
        )

    def answer(self, kind: str, yes: bool) -> None:
        task = self.task
        if kind == "offer" and not yes:
            if len(self.turn.commands) == 1:
                task.offered, task.redo = [], "date" if task.offered_another_day else "time"
        elif kind.startswith("fix") and task.booked and not (yes or task.declined or len(self.turn.commands) > 1):
            self.drop()
        else:
            super().answer(kind, yes)

    def choose(self, index: int | None) -> None:
        task = self.task
        if task.offered:
            self.take(BookTable(time=task.offered[index or 0]))
        elif task.rival and index == 0:
            self.replace_rival()
        else:
            task.rival, task.is_another = None, True

    def replace_rival(self) -> None:
        """A name and number that are only said prove nothing, so the search may ask for the code."""
        task, code = self.task, self.task.rival or ""
        changes = BookTable(date=task.date, time=task.time, party_size=task.party_size)
        is_theirs = code in self.state.access.codes
        search = Search(purpose="change", kind="reservation", digits=code * is_theirs, date=task.date)
        search.changes = [Held(table=changes)]
        self.turn.hand_over(task, search)

    def written(self, record: Reservation | Waiting) -> None:
        if isinstance(record, Reservation):
            return self.confirmed(record, self.lines.confirmed(record))
        self.turn.finish(self.task)
        self.state.waiting.append(record.id)
        keep_receipt(self.turn, record)
        self.turn.say(self.lines.booking_stands_for_now if self.task.booked else None, self.lines.on_waitlist)
        return offer_texts(self.turn, record.phone, None)

    def not_saved(self) -> str:
        return self.lines.table_not_saved(changing=bool(self.task.booked))

    def not_written(self, error: HostlineError) -> None:
        super().not_written(error)
        self.turn.refuse(str(error))

    def drop(self) -> None:
        super().drop()
        self.turn.say(self.lines.booking_stands if self.task.booked else self.lines.nothing_booked)

    def resumed(self) -> None:
        self.turn.say(self.lines.back_to_table)

    @property
    def _key(self) -> str:
        return self.facts.request_key(self.task.number)

    @property
    def _wish(self) -> Wish:
        if self.task.waits:
            return Wish("waitlist", self.phone)
        return Wish("bookings", self.phone, existing=self.task.booked)

    def _over_limit(self) -> None:
        lines, party_size = self.lines, self.value("party_size")
        text = party_size and lines.large_party(party_size, self.value("date"), self.value("time"), self.code)
        self.turn.finish(self.task)
        self.turn.say(lines.booking_unchanged if self.task.booked else None)
        refer_to_staff(self.turn, text or lines.wants_a_table)

    def _shifted(self, command: BookTable) -> dict[str, Any]:
        minutes, day = command.later_minutes or 0, command.date or self.value("date")
        at = self.task.offered[0] if len(self.task.offered) == 1 else self.value("time")
        if minutes % DAY_MINUTES == 0:
            return {"date": day and day + dt.timedelta(minutes=minutes)}
        # The day stays, since half past midnight belongs to the evening before.
        return {"time": at and (dt.datetime.combine(self.facts.today, at) + dt.timedelta(minutes=minutes)).time()}

    def _too_large(self) -> None:
        task, lines = self.task, self.lines
        text = lines.large_party(self.value("party_size"), self.value("date"), self.value("time"), self.code)
        task.party_size = None
        self.turn.refuse("The party is too large to book.", lines.party_too_large)
        self.turn.take_up(Message(kind="large_party", text=text))

    def _check_time(self) -> Asked | None:
        """Checks as much as is known, so that nobody gives a name and number for a table that isn't there."""
        task, facts, lines = self.task, self.facts, self.lines
        day, at, party_size = self.value("date"), self.value("time"), self.value("party_size")
        if day is None or (task.booked and not (_is_begun(task) or task.wants)):
            return None
        day_refusal = refuse_day(facts.venue, day, facts.now)
        if task.wants and not day_refusal:
            party_size = party_size or min(LIKELY_PARTY, facts.venue.reservations.largest_party)
            free = facts.free_seatings(day, party_size, self.code)
            times = worth_offering(free, task.wants, task.offered or [*filter(None, [at])])
            wants, task.wants = task.wants, None
            if not times:
                self.turn.say(lines.nothing_free(wants if free else None, day))
            return self._offer(times or free[-1 if wants == "later" else 0 :][:1] or self._nearest(day, at), day)
        if task.offered:
            return self._offer_question(day)
        phone = self.phone or facts.call.calling_number
        seating = facts.seating(day, at, party_size or 1, self.code, phone) if at is not None else day_refusal
        if task.waits and seating is Refusal.FULL:
            task.full_at = (day, at)
            return None
        if task.waits and isinstance(seating, Seating) and party_size:
            task.waits, task.parts_heard = False, {}
            self.turn.say(lines.no_need_to_wait)
        if isinstance(seating, Seating):
            task.date = seating.day if task.date else None
        if not isinstance(seating, Refusal):
            return None
        line = lines.day_refused(day_refusal, day) if day_refusal else lines.time_refused(seating, day)
        self.turn.refuse(f"That table cannot be had: {(day_refusal or seating).replace('_', ' ')}.", line)
        if seating is Refusal.FULL and facts.venue.reservations.waitlist:
            task.full_at = (day, at)
            self.turn.say(lines.can_wait)
        self.turn.say(lines.booking_stands_for_now if task.booked else None)
        return self._other_day() if day_refusal else self._offer(self._nearest(day, at), day)

    def _nearest(self, day: dt.date, at: dt.time | None) -> list[Seating]:
        return self.facts.alternatives(day, at or dt.time(19), self.value("party_size") or 1, self.code)

    def _offer(self, seatings: list[Seating], wanted: dt.date) -> Asked:
        if not seatings:
            self.turn.say(self.lines.nothing_for_a_fortnight)
            return self._other_day()
        task = self.task
        # A time said in answer is on the day that was offered, unless the caller names another.
        task.date, task.offered_another_day = seatings[0].day, seatings[0].day != wanted
        task.offered, task.readings = [seating.time for seating in seatings], []
        return self._offer_question(task.date)

    def _offer_question(self, day: dt.date) -> Asked:
        task = self.task
        prompt = self.lines.offer(task.offered, day if task.offered_another_day else None)
        return self.question("offer", prompt, [f"{at:%H:%M}" for at in task.offered])

    def _other_day(self) -> Asked:
        self.task.date, self.task.redo, self.task.offered = None, "date", []
        return self.question("date", self.lines.other_day)

    def _same_meal(self) -> Reservation | None:
        if self.task.booked or self.task.is_another or self.task.waits or not self.phone:
            return None
        starts_at = dt.datetime.combine(self.value("date"), self.value("time"), self.facts.venue.timezone)
        theirs = (found for found in self.facts.open_for(self.phone, required=False) if isinstance(found, Reservation))
        is_near = (found for found in theirs if abs(found.starts_at - starts_at) <= SAME_MEAL)
        return next((found for found in is_near if same_name(self.name or "", found.name)), None)

    def _change_or_add(self) -> Asked:
        is_in_hand = self.state.reservation is not None and self.state.reservation.code == self.task.rival
        return self.question("which", self.lines.change_or_add(is_in_hand=is_in_hand), ["change it", "add another"])


def _spoken(reservation: Reservation) -> Booking:
    return reservation.booking.model_copy(update={"notes": []})
