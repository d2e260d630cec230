"""Agreeing to texts, and what a conversation by text starts out knowing."""

from hostline.dialogue import Answer, Asked, Flow
from restaurant.dialogue.commands import Steer
from restaurant.dialogue.effects import SetTexts, TextsSet
from restaurant.dialogue.facts import DeskTurn, Facts
from restaurant.dialogue.state import DeskState, Draft, TextOffer


def offer_texts(turn: DeskTurn, phone: str | None, code: str | None) -> None:
    """After a write. `code` is None for the waitlist, which has nothing to confirm."""
    state = turn.state
    if phone is None or state.wants_texts is False or turn.facts.text_standing(phone) != "unasked":
        return
    if state.wants_texts:
        turn.effects.append(SetTexts(phone=phone, agreed=True, code=code))
    else:
        turn.take_up(TextOffer(phone=phone, code=code))


def wish_for_texts(turn: DeskTurn, wanted: bool) -> None:
    """Only a number that is on one of the caller's own records, or that they ring from, is theirs to speak for."""
    state, lines, offer = turn.state, turn.facts.lines, turn.find(TextOffer)
    state.wants_texts, found = wanted, state.reservation or state.order
    phone = offer.phone if offer else found.phone if found else None
    if offer:
        turn.finish(offer)
    if not turn.facts.venue.texts.sender:
        turn.say(lines.cannot_text if wanted else lines.no_texts)
    elif wanted and (turn.find(Draft) or not phone):
        turn.say(lines.will_text)
    elif phone := phone or turn.facts.call.calling_number:
        turn.effects.append(SetTexts(phone=phone, agreed=wanted, code=offer.code if offer else found and found.code))
    else:
        turn.say(lines.no_texts)


def texts_set(turn: DeskTurn, result: TextsSet) -> None:
    turn.say(turn.facts.lines.texts_outcomes[result.outcome])


def recall_texts(turn: DeskTurn) -> None:
    """Whoever replies to a text has had its code, so they need not give it."""
    state = turn.state
    if turn.facts.call.by_text and not state.access.codes and not state.tasks_begun:
        theirs = turn.facts.texted_records()
        for found in theirs:
            state.grant(found.code)
        if theirs:
            state.hold(theirs[-1], turn.facts.call.calling_number)


class TextOfferFlow(Flow[DeskState, Facts, TextOffer]):
    can_be_left = True

    def refresh(self) -> None:
        """It lapses when the caller goes on to something else."""
        was_asked = self.turn.asked and self.turn.asked.task == self.task.number
        is_about_it = (
            isinstance(c, Answer | Steer) or getattr(c, "texts", None) is not None for c in self.turn.commands
        )
        if was_asked and not any(is_about_it):
            self.turn.finish(self.task)

    def ask(self) -> Asked:
        lines = self.facts.lines
        return self.question("yes_no", lines.offer_texts if self.task.code else lines.offer_waitlist_texts)

    def answer(self, kind: str, yes: bool) -> None:
        if yes and self.turn.heard:
            wish_for_texts(self.turn, True)
        elif not yes:
            self.state.wants_texts = False
            self.drop()
            self.turn.say(self.facts.lines.no_problem)
