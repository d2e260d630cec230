"""The front desk's rules: where each command goes, and the courtesies that belong to no task."""

from collections.abc import Mapping
from typing import Any

from hostline.dialogue import Answer, Asked, Command, Flow, Rules, Task, Written
from restaurant.dialogue import commands as c
from restaurant.dialogue import effects, state
from restaurant.dialogue.call_out import CallOutFlow
from restaurant.dialogue.drafts import DeskFlow, take_contact
from restaurant.dialogue.facts import DeskTurn, Facts
from restaurant.dialogue.late import LateFlow, as_a_delay, marked_late
from restaurant.dialogue.menu_questions import MenuAnswer
from restaurant.dialogue.messages import MessageFlow, as_a_particular, tell_staff, transferred
from restaurant.dialogue.needs import AllergyRemovalFlow, UnnamedAllergyFlow, needs_added, take_needs
from restaurant.dialogue.other_languages import CallBackFlow, call_back_asked, take_number
from restaurant.dialogue.searches import CancellationFlow, SearchFlow, hold_for_search, look_up, running_late
from restaurant.dialogue.tables import TableFlow, book_table
from restaurant.dialogue.takeout import OrderCommand, TakeoutFlow, take_order
from restaurant.dialogue.texting import TextOfferFlow, recall_texts, texts_set, wish_for_texts
from restaurant.dialogue.venue_questions import answer_from_documents, tell_of_venue
from restaurant.dialogue.waiting import LeavingFlow, answers_an_offer, leave_waitlist, offer_answered
from restaurant.reservations.reservation import Reservation

WAY_OUT_AFTER_MISSES = 3


class GuessFlow(DeskFlow[state.Guess]):
    """One narrow question, for a turn that was only half understood."""

    interrupts = True

    def refresh(self) -> None:
        if not any(isinstance(command, Answer) for command in self.turn.commands):
            self.turn.finish(self.task)

    def ask(self) -> Asked:
        return self.question("yes_no", self.lines.did_you_mean(self.task.held.command))

    def answer(self, kind: str, yes: bool) -> None:
        self.turn.finish(self.task)
        if yes and len(self.turn.commands) == 1:
            self.turn.rules.apply(self.turn, self.task.held.command)


class DeskRules(Rules[state.DeskState, Facts]):
    flows: Mapping[type[Task], type[Flow[state.DeskState, Facts, Any]]] = {
        state.Table: TableFlow,
        state.Takeout: TakeoutFlow,
        state.Message: MessageFlow,
        state.Search: SearchFlow,
        state.Cancellation: CancellationFlow,
        state.UnnamedAllergy: UnnamedAllergyFlow,
        state.AllergyRemoval: AllergyRemovalFlow,
        state.CallOut: CallOutFlow,
        state.CallBack: CallBackFlow,
        state.Guess: GuessFlow,
        state.Late: LateFlow,
        state.Leaving: LeavingFlow,
        state.TextOffer: TextOfferFlow,
    }

    def begin(self, turn: DeskTurn) -> None:
        desk = turn.state
        recall_texts(turn)
        desk.earlier_question = turn.asked.kind if turn.asked else "open"
        if not any(isinstance(command, Written) for command in turn.commands):
            desk.unheard_code = None if turn.heard else desk.unheard_code
            desk.just_confirmed = desk.just_confirmed if turn.commands == [Answer(answer="yes")] else None
        if not any(isinstance(command, c.AskMenu | c.Steer) for command in turn.commands):
            desk.unlisted = []

    def apply(self, turn: DeskTurn, command: Command) -> None:
        if (call_out := turn.find(state.CallOut)) and not CallOutFlow(turn, call_out).screen(command):
            return
        command = as_a_particular(turn, as_a_delay(turn, command))
        if hold_for_search(turn, command):
            return
        match command:
            case c.BookTable(waitlist="leave"):
                leave_waitlist(turn)
            case c.RunningLate():
                running_late(turn, command)
            case c.BookTable():
                book_table(turn, command)
            case c.AddDish() | c.ChangeLine() | c.OrderDetails():
                _order(turn, command)
            case c.NoteGuest():
                take_contact(turn, command)
                take_needs(turn, command)
                if command.texts is not None:
                    wish_for_texts(turn, command.texts)
            case c.Redo():
                _redo(turn, command)
            case c.LookUp():
                look_up(turn, command)
            case c.TellStaff():
                tell_staff(turn, command)
            case c.AskMenu():
                MenuAnswer(turn, command).give()
            case c.AskVenue():
                tell_of_venue(turn, command)
            case c.AskDocuments():
                answer_from_documents(turn, command)
            case c.SetLanguage(keyed=str(keyed)):
                take_number(turn, keyed)
            case c.SetLanguage(language=code) if code in (None, turn.facts.lines.language.locale.language):
                turn.say(turn.facts.lines.now_speaking)
            case c.SetLanguage():
                turn.refuse("There are no lines in that language.", turn.facts.lines.no_such_language)
            case effects.CallBackAsked():
                call_back_asked(turn, command)
            case c.Steer(guess=c.Held() as guess):
                turn.take_up(state.Guess(held=guess))
            case c.Steer():
                _steer(turn, command.move)
            case Answer():
                _answer_with_no_task(turn, command)
            case effects.NeedsAdded():
                needs_added(turn, command)
            case effects.MarkedLate():
                marked_late(turn, command)
            case effects.OfferAnswered():
                offer_answered(turn, command)
            case effects.TextsSet():
                texts_set(turn, command)
            case effects.Transferred():
                transferred(turn, command)
            case effects.Forecasted():
                turn.data |= dict(command.forecast or {})
                turn.say(turn.facts.lines.forecast(command.forecast))

    def idle(self, turn: DeskTurn) -> Asked:
        lines, asked = turn.facts.lines, turn.asked
        if asked and asked.task is None and turn.commands == [c.Steer(move="repeat")]:
            return asked.model_copy()
        is_opening = all(_opens(command) for command in turn.commands) and not turn.state.just_confirmed
        if (is_opening and not (asked and asked.task is not None)) or (
            turn.missed and not (asked and asked.kind == "more_help")
        ):
            return Asked(
                kind="open",
                text=lines.how_can_i_help,
                rephrased=f"{turn.facts.manner.abilities} {lines.what_would_you_like}",
            )
        return Asked(kind="more_help", **lines.anything_else._asdict())

    def missed(self, turn: DeskTurn) -> None:
        if turn.state.misses >= WAY_OUT_AFTER_MISSES:
            turn.say(turn.facts.manner.way_out)
        elif not turn.lines:
            turn.say(turn.facts.lines.didnt_get_that)


def _opens(command: Command) -> bool:
    """It leads up to a request, so that "anything else?" would be out of place."""
    if isinstance(command, c.Steer):
        return command.move in ("hello", "automated", "cannot_do", "card", "repeat")
    return isinstance(command, Answer | c.NoteGuest | c.SetLanguage)


def _order(turn: DeskTurn, command: OrderCommand) -> None:
    """The first of a turn's order commands brings the others with it."""
    together = [each for each in turn.commands if isinstance(each, OrderCommand)] or [command]
    if command == c.OrderDetails(done=True) and len(together) == 1 and not turn.find(state.Takeout):
        _steer(turn, "goodbye") if turn.top is None and len(turn.commands) == 1 else None
    elif command is together[0]:
        take_order(turn, together)


def _redo(turn: DeskTurn, command: c.Redo) -> None:
    draft, desk = turn.find(state.Draft), turn.state
    if command.unusable:
        turn.missed = True
        turn.say(turn.facts.lines.unusable(command.detail))
    if draft is None and not command.unusable:
        look_up(
            turn, c.LookUp(purpose="change", kind="order" if desk.order and not desk.reservation else "reservation")
        )
        if search := turn.find(state.Search):
            search.redo = command.detail
    if draft is None:
        return
    desk.digits, draft.declined = "", False
    if isinstance(draft, state.Table):
        draft.redo, draft.offered = command.detail, []
    elif command.detail not in ("date", "time", "party_size"):
        draft.redo = command.detail
    elif isinstance(draft, state.Takeout):
        draft.redo, draft.declined = (None, True) if command.detail == "party_size" else ("time", False)


def _answer_with_no_task(turn: DeskTurn, command: Answer) -> None:
    desk, lines = turn.state, turn.facts.lines
    if command.choice is not None:
        if 0 < abs(command.choice) <= len(desk.dishes):
            take_order(turn, [c.AddDish(dish=desk.dishes[command.choice - (command.choice > 0)])])
        else:
            turn.missed = True
    elif turn.top or answers_an_offer(turn, command) or len(turn.commands) > 1:
        return
    elif command.answer == "no":
        _steer(turn, "goodbye" if turn.asked and turn.asked.kind == "more_help" else "hello")
    elif desk.just_confirmed and (found := turn.facts.find(desk.just_confirmed)):
        # It may be the same yes again, said over the confirmation.
        confirmation = lines.confirmed(found) if isinstance(found, Reservation) else lines.placed(found)
        turn.say(confirmation if turn.facts.is_open(found) else lines.status(found))


def _steer(turn: DeskTurn, move: c.Move) -> None:
    lines, manner, top = turn.facts.lines, turn.facts.manner, turn.top
    is_alone = len(turn.commands) == 1
    match move:
        case "never_mind":
            # "Forget it, I'd like a table" is about what was asked, not what was just begun.
            asker = next((task for task in turn.state.tasks if turn.asked and task.number == turn.asked.task), None)
            if asker and (is_alone or asker.number not in turn.raised):
                turn.flow(asker).drop()
            elif not turn.lines:
                turn.say(lines.no_problem)
        case "repeat":
            turn.say(
                *turn.state.last_lines if turn.asked else [manner.greeting.removesuffix(lines.how_can_i_help).strip()]
            )
        case "wait" if is_alone:
            turn.waits = True
            turn.say(lines.take_your_time)
        case "hello" if is_alone:
            turn.say(lines.im_here if top else manner.abilities)
        case "thanks" if is_alone:
            turn.say(lines.youre_welcome)
        case "goodbye" | "not_now":
            _goodbye(turn)
        case "automated":
            turn.say(lines.automated)
        case "card":
            turn.say(lines.no_cards)
        case "cannot_do":
            turn.say(lines.cannot_do, manner.abilities)
        case "unclear" | "voicemail":
            turn.missed = is_alone


def _goodbye(turn: DeskTurn) -> None:
    lines, desk = turn.facts.lines, turn.state
    has_gone_on = not all(isinstance(each, c.Steer | c.Enquiry) for each in turn.commands)
    if has_gone_on and any(isinstance(task, state.Table | state.Takeout | state.Cancellation) for task in desk.tasks):
        return  # "That's all, thanks, bye" must not lose the order that it finishes.
    if order := turn.find(state.Takeout):
        turn.say(lines.order_unchanged if order.placed else lines.order_not_sent if order.cart.lines else None)
    if table := turn.find(state.Table):
        turn.say(lines.booking_unchanged if table.booked else lines.table_not_booked)
    if desk.caller.allergies and not (desk.access.codes or order or table):
        turn.say(lines.allergy_not_kept)
    if desk.unheard_code and not any(isinstance(command, Written) for command in turn.commands):
        turn.say(lines.your_code(desk.unheard_code))
    turn.say(turn.facts.manner.farewell)
    turn.ends = "agent_hung_up"
