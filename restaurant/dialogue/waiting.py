"""Leaving the waitlist, and answering its offer by text. Joining it is a way for a table's draft to end."""

from hostline.dialogue import Answer, Asked
from restaurant.dialogue.drafts import DeskFlow, offer_message, refer_to_staff
from restaurant.dialogue.effects import AnswerOffer, LeaveWaitlist, OfferAnswered
from restaurant.dialogue.facts import DeskTurn
from restaurant.dialogue.receipts import keep_receipt
from restaurant.dialogue.state import Leaving, Message, Table


def leave_waitlist(turn: DeskTurn) -> None:
    facts, table = turn.facts, turn.find(Table)
    if table and table.waits:
        return turn.flow(table).drop()
    theirs = [*dict.fromkeys([*turn.state.waiting, *(entry.id for entry in facts.waiting_on_this_number())])]
    if not theirs:
        return offer_message(turn, Message(text=facts.lines.wants_off_waitlist), facts.lines.not_on_waitlist)
    turn.take_up(Leaving(entries=theirs))
    return None


def answers_an_offer(turn: DeskTurn, answer: Answer) -> bool:
    """The offer's text stated the whole booking, so it was the read-back."""
    may_be = turn.facts.call.by_text and all(each is answer or each.may_wait for each in turn.commands)
    offer = turn.facts.texted_offer() if may_be and not turn.state.offer_answered else None
    if offer:
        turn.state.offer_answered = True
        turn.effects.append(AnswerOffer(entry=offer.id, yes=answer.answer == "yes"))
    return offer is not None


def offer_answered(turn: DeskTurn, result: OfferAnswered) -> None:
    lines = turn.facts.lines
    turn.state.offer_answered = result.outcome != "failed"
    if result.reservation:
        turn.state.hold(result.reservation, turn.facts.call.calling_number)
        keep_receipt(turn, result.reservation)
        turn.say(lines.confirmed(result.reservation))
    elif result.outcome == "over_limit":
        refer_to_staff(turn, lines.wants_a_table)
    else:
        turn.say({"declined": lines.off_waitlist, "gone": lines.offer_gone}.get(result.outcome, lines.nothing_changed))


class LeavingFlow(DeskFlow[Leaving]):
    """No name has been given, so the read-back has nothing of what they were waiting for."""

    can_be_left = True

    def ask(self) -> Asked:
        return self.read_back("yes_no", self.lines.leave_waitlist)

    def propose(self) -> LeaveWaitlist:
        return LeaveWaitlist(entries=self.task.entries)

    def answer(self, kind: str, yes: bool) -> None:
        self.drop()

    def drop(self) -> None:
        super().drop()
        self.turn.say(self.lines.still_waiting)

    def written(self, record: object) -> None:
        self.turn.finish(self.task)
        self.state.waiting = []
        self.state.receipts = [each for each in self.state.receipts if each.key not in self.task.entries]
        self.turn.say(self.lines.off_waitlist)
