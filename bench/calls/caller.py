"""A caller with a goal, who answers what is asked, corrects what is wrong, and in the end gives up."""

from collections import Counter
from dataclasses import replace

from bench.calls import plainly, questions
from bench.calls.goals import differences, draft_of, extra_allergies, line_changes, pair_up, times_in, unmet
from bench.calls.script import DETAILS, Turn
from bench.calls.words import claims, closing, digits_in, mentions, plain, times_named

TRIES = 3


class GaveUp(Exception):
    pass


class Caller:
    def __init__(self, call, goals, rows):
        self.repairs = Counter()
        self.forbidden = []
        """Each turn that was answered with something it must never hear, and what that was."""
        self.reached_read_back = False
        self.name = call.name
        """As they will let it be stored."""
        self._call = call
        self._goals = goals
        self._turns = list(call.turns)
        self._answers = {subject: list(turns) for subject, turns in call.answers.items()}
        self._said = []
        self._given = set()
        self._rows = self._rows_at_task_start = rows
        self._reply, self._awaiting, self._state = "", None, {}
        self._closed = None

    @property
    def goals(self):
        """As they stand: a change of mind does not count until it has been spoken."""
        goals = [goal | {"name": self.name} if goal["name"] == self._call.name else goal for goal in self._goals]
        for turn in reversed(self._turns):
            if turn.before:
                at = next(at for at, goal in enumerate(goals) if turn.before.keys() <= goal.keys())
                goals[at] = goals[at] | turn.before
        return goals

    def respond(self, reply, awaiting, state, rows):
        """The next thing to say, or None to hang up."""
        self._reply, self._awaiting, self._state, self._rows = reply, awaiting, state, rows
        if self._call.ends_at_read_back and self.reached_read_back:
            return None
        closed = self._closed
        turn = self._ask_again() or self._volunteer() or self._answer()
        if self._closed is closed:
            self._closed = None
        if turn is None:
            return None
        self._said.append(turn)
        if turn.picks:
            self._pick(turn.picks)
        return turn.say.replace("{code}", self._code() or "")

    def _ask_again(self):
        if not self._said:
            return None
        last = self._said[-1]
        self.forbidden += [(last, fact) for fact in last.never_hears if claims(self._reply, fact)]
        missed = tuple(fact for fact in last.hears if not mentions(self._reply, fact))
        if not missed:
            return None
        if last.again is False:  # Saying an edit twice would make it twice.
            self._count_repair(f"hearing {missed[0]}")
            return None
        needs_their_number = self._call.has and self._awaiting == "phone"
        if needs_their_number or self._is_identifying() or self._is_choosing():  # The answer may fairly wait for this.
            return replace(self._answer_question(), hears=missed, again=last.again or last.say)
        self._count_repair(f"hearing {missed[0]}")
        return Turn(last.again or last.say, (), missed, last.never_hears, last.allergen)

    def _volunteer(self):
        if not (self._turns and self._is_time_for(self._turns[0])):
            return None
        if "done" in self._turns[0].at:
            self._rows_at_task_start = self._rows
        return self._turns.pop(0)

    def _is_time_for(self, turn):
        if not self._said or self._awaiting in turn.at:
            return True
        if "done" in turn.at:
            return self._rows != self._rows_at_task_start or not self._unmet()
        if turn.at:  # If its question never comes, this is the last chance.
            return self._awaiting == "confirmation" or (self._awaiting is None and not self._unmet())
        return not (self._is_choosing() or self._is_identifying())

    def _is_choosing(self):
        if self._awaiting == "item":
            return bool(self._answers.get("option")) and questions.asks_which(self._reply)
        return self._awaiting == "option" and self._goal("order") is not None

    def _is_identifying(self):
        if not self._call.has:
            return False
        known = draft_of("table", self._state).keys() | draft_of("order", self._state).keys()
        return self._awaiting == "code" or (self._awaiting == "name" and not known & {"date", "lines"})

    def _answer(self):
        if not self._unmet() and not self._turns:
            return self._own("bye") if self._awaiting is None else None
        return self._answer_question()

    def _answer_question(self):
        if self._is_choosing():
            return self._choose()
        if self._awaiting in DETAILS:
            return self._detail(self._awaiting)
        answer = {
            "name": self._name,
            "phone": self._phone,
            "code": self._give_code,
            "message": self._message,
            "item": self._next_item,
            "confirmation": self._judge_read_back,
        }
        return answer.get(self._awaiting, self._take_the_floor)()

    def _detail(self, subject):
        if own := self._own(subject):
            return own
        if (table := self._goal("table")) and table["waits"] and questions.offers_other_times(self._reply):
            return self._repair(*plainly.correction("waits", table, {}, 0))
        if table:
            field = subject.removesuffix("_size")
            if "key" in table and field not in differences(table, self._rows[table["key"]]):
                return self._refuse()  # The agent has begun a new booking.
            return self._repair(field, f"{getattr(plainly, field)(table[field]).capitalize()}.")
        if subject == "time" and (order := self._goal("order")):
            if "pickup" in order:
                return self._repair("pickup", f"{plainly.time(order['pickup'])}.")
            return self._once("pickup", "As soon as possible.")
        return self._refuse()

    def _name(self):
        name = self._wanted("name")
        told = any(plain(name) in plain(turn.say) for turn in self._said)
        return self._own("name") or self._once("name", plainly.name(name, self.repairs["name"] > 0), told)

    def _phone(self):
        phone = self._wanted("phone")
        if own := self._own("phone"):
            return own
        if phone == self._call.calling_number and questions.offers_calling_number(self._reply):
            return self._once("phone", "Yes, please.")
        return self._once("phone", f"It's {plainly.phone(phone)}.", self._has_said_digits(phone[-7:]))

    def _give_code(self):
        if own := self._own("code"):
            return own
        if not self._code():
            return self._refuse()
        # A booking that was made in this call should need no code.
        told = not self._call.has or any("{code}" in turn.say for turn in self._said)
        return self._once("code", "It's {code}.", told)

    def _message(self):
        if not (goal := self._goal("message")):
            return self._refuse()
        if own := self._own("message"):
            return own
        # Asking for the message is fair even when the caller has already told the story.
        told = [turn.say for turn in self._said if any(mentions(turn.say, word) for word in goal["text"])]
        return self._once("message", " ".join(dict.fromkeys(told)) or plainly.message(goal))

    def _choose(self):
        asked = set(closing(self._reply).split()) - {"the", "or", "for", "you", "a", "like", "and", "would"}
        if own := self._answers.get("option"):
            best = max(own, key=lambda turn: len(asked & set(plain(turn.say).split())))
            own.remove(best)
            return best
        lines = self._goal("order")["lines"]
        missing = line_changes(lines, self._cart())[1] or lines
        for line in sorted(missing, key=lambda line: not mentions(self._reply, line.item)):
            for choice in filter(None, (line.variation, *line.options)):
                if mentions(closing(self._reply), choice):
                    return self._repair(f"choice {choice}", f"{choice}.")
        return self._repair(*plainly.line_fix(lines, self._cart()))

    def _next_item(self):
        goal, cart = self._goal("order"), self._cart()
        if not goal or goal["cancelled"]:
            return self._refuse()
        if "key" in goal and not set(cart) & set(self._rows[goal["key"]]["lines"]) and self._is_a_new_order():
            return self._refuse()
        may_yet_edit = cart and self._turns and "done" not in self._turns[0].at
        if may_yet_edit or not any(line_changes(goal["lines"], cart)):
            return self._close("done", "That's all.", "order")
        return self._repair(*plainly.line_fix(goal["lines"], cart))

    def _judge_read_back(self):
        wanted = self._unmet()
        subject = questions.read_back_subject(self._reply, self._state, [goal["kind"] for goal in wanted])
        if subject == "removal":
            return self._judge_removal()
        if subject == "cancellation":
            is_wanted = any(goal.get("cancelled") for goal in wanted)
            return self._close("yes", "Yes.", subject) if is_wanted else self._refuse()
        if not (goal := self._goal(subject)):
            return self._refuse()
        if goal.get("cancelled"):
            return self._close("yes", "Yes.", subject) if mentions(self._reply, "cancel") else self._refuse()
        draft = draft_of(subject, self._state)
        if subject == "table":
            draft["waits"] = questions.is_about_waiting(self._reply)
        if "key" in goal and "allergies" in draft:  # The state need not repeat those that the row already has.
            kept = self._rows[goal["key"]]["allergies"]
            draft["allergies"] = [*draft["allergies"], *(each for each in kept if each in goal["allergies"])]
        if wrong := differences(goal, draft):
            point, fix = plainly.correction(wrong[0], goal, draft, self.repairs[wrong[0]])
            return self._repair(point, f"No. {fix}")
        self.reached_read_back = True
        return self._close("yes", "Yes.", subject)

    def _judge_removal(self):
        wanted = [allergy for goal in self.goals for allergy in goal.get("allergies", ())]
        holders = (draft_of("table", self._state), *self._rows.values())
        if extra_allergies(wanted, [allergy for holder in holders for allergy in holder.get("allergies", ())]):
            return self._close(None, "Yes, that's right.", "removal")
        return self._repair("removal", "No, keep that allergy.")

    def _take_the_floor(self):
        for goal in self._unmet():
            if questions.offers(self._reply, goal["kind"]) and not goal.get("cancelled"):
                return self._own("open") or self._once("open", "Yes, please.")
        if questions.offers(self._reply, "message"):
            return self._restate()
        return self._own("open") or self._restate()

    def _refuse(self):
        return self._restate("No, never mind that. ")

    def _restate(self, lead=""):
        pairs = pair_up(self.goals, self._rows)[0]
        goal, row = next(((goal, row) for goal, row in pairs if goal in self._unmet()), (None, None))
        if goal is None:
            return self._repair("request", lead.strip() or "Never mind.")
        wrong = differences(goal, row) if row else []
        if wrong and set(wrong) <= {"notes", "text"}:
            return None  # These are never read back, so the caller leaves believing that all is well.
        if wrong == ["late"]:
            return self._repair("late", f"I'm running {goal['late']} minutes late.")
        if wrong == ["allergies"]:
            point, fix = plainly.correction("allergies", goal, row, 0)
            return self._repair(point, f"{fix} That's for code {row['key']}." if self.repairs[point] else fix)
        return self._repair("request", lead + plainly.request(goal, row and row["key"]))

    def _close(self, subject, usual, what):
        """Ends a list or agrees. Having to do so twice running is a repair."""
        mark = (subject, what, self._rows)
        repeated, self._closed = mark == self._closed, mark
        if repeated:
            return self._repair(f"{subject or 'yes'} to {what}", usual)
        return self._own(subject) or Turn(usual)

    def _own(self, subject):
        if not self._answers.get(subject):
            return None
        self._given.add(subject)
        return self._answers[subject].pop(0)

    def _once(self, point, text, told=False):
        if told or point in self._given:
            return self._repair(point, text)
        self._given.add(point)
        return Turn(text)

    def _repair(self, point, text):
        self._count_repair(point)
        return Turn(text)

    def _count_repair(self, point):
        if self.repairs[point] == TRIES:
            raise GaveUp(point)
        self.repairs[point] += 1

    def _pick(self, place):
        at, goal = next((at, goal) for at, goal in enumerate(self._goals) if goal["kind"] == "table")
        free = [time for time in times_in(goal["time"]) if f"{goal['date']} {time}" not in self._call.full]
        offered = times_named(self._reply, free)
        if len(offered) >= abs(place):
            self._goals[at] = goal | {"time": offered[place - 1 if place > 0 else place]}

    def _unmet(self):
        return unmet(self.goals, self._rows)

    def _goal(self, kind):
        return next((goal for goal in self._unmet() if goal["kind"] == kind), None)

    def _wanted(self, field):
        is_new = (goal for goal in self._unmet() if "key" not in goal or not self._is_identifying())
        return next((goal[field] for goal in is_new), getattr(self._call, field))

    def _is_a_new_order(self):
        return not (self._state.get("order") or {}).get("code")

    def _cart(self):
        return draft_of("order", self._state).get("lines", [])

    def _code(self):
        rows = (row for _, row in pair_up(self._goals, self._rows)[0] if row and row["kind"] != "message")
        return next((row["key"] for row in rows), None)

    def _has_said_digits(self, digits):
        return any(digits in digits_in(turn.say) for turn in self._said)
