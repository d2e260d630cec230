"""A call that is not in English: the way back to the menu's words, and what is left when no hosted model answers."""

from hostline.dialogue import Answer, Asked, Command
from hostline.language import Language, Languages, parse_digits, parse_phone
from hostline.language.basic_words import plain_answer, with_digits
from hostline.language.catalogue import folded
from restaurant.dialogue.commands import NoteGuest, SetLanguage, Steer, TellStaff
from restaurant.dialogue.drafts import DeskFlow
from restaurant.dialogue.effects import AskToCallBack, CallBackAsked
from restaurant.dialogue.facts import DeskTurn
from restaurant.dialogue.state import CallBack, DeskState
from restaurant.limits.caps import Wish
from restaurant.venue.menu import Menu

FOOD_LISTS = ("allergies", "not_allergies", "foods", "dishes", "options", "without", "halves")


def in_menu_words(command: Command, language: Language, menu: Menu) -> Command:
    """A model is asked for English and digits. If it forgets, an allergen must still be warned of."""
    options = [option for item in menu.items for group in item.groups for option in group.options]
    names = [name for item in menu.items for name in (item.name, *item.aliases, *(item.allergens or ()))]
    names += [name for option in options for name in (option.name, *option.aliases, *(option.allergens or ()))]
    known = {*map(folded, names), *(folded(size.name or "") for item in menu.items for size in item.variations)}

    def word(said: str) -> str:
        return said if folded(said) in known else language.in_english(said)  # The menu may not be in English.

    given = command.model_dump(exclude_defaults=True)
    changes: dict[str, object] = {name: tuple(map(word, given[name])) for name in FOOD_LISTS if name in given}
    changes |= {name: word(given[name]) for name in ("dish", "named") if name in given}
    changes |= {name: with_digits(given[name], language) for name in ("phone", "code") if name in given}
    return command.model_copy(update=changes)


def without_a_model(
    text: str, state: DeskState, language: Language, languages: Languages, for_a_person: str
) -> list[Command] | None:
    """The local model knows only English, so this stands in for it. None if the turn is the local model's."""
    words, asked = folded(text).split(), state.question
    for code, other in languages.by_code.items():
        if other.locale != language.locale and folded(other.locale.language_name or "") in words:
            return [SetLanguage(language=code), *[SetLanguage(keyed="none")] * other.is_translated]
    if not language.is_translated:
        # Only as an opening: later, a name or a dish may be all that a caller says.
        shares = languages.shares(text) if asked is None and not state.tasks else {}
        opened_in = next((code for code, share in shares.items() if share > 1 / 2), None)
        return [SetLanguage(language=opened_in), SetLanguage(keyed="none")] if opened_in else None
    if any(f" {folded(way)} " in f" {' '.join(words)} " for way in language.words.get(":goodbye", ())):
        return [Steer(move="goodbye")]
    if text == for_a_person and not state.latest(CallBack):
        return [TellStaff(kind="person")]
    if asked and (asked.terms or asked.kind == "more_help") and (answer := plain_answer(text, language)):
        return [Answer(answer=answer)]
    return [SetLanguage(keyed=parse_digits(with_digits(text, language))[:30] or "none")]


def take_number(turn: DeskTurn, keyed: str) -> None:
    lines, task = turn.facts.lines, turn.find(CallBack)
    if task is None:
        turn.say(lines.cannot_understand)
    CallBackFlow(turn, turn.take_up(task or CallBack())).take(keyed, was_asked=task is not None)


def call_back_asked(turn: DeskTurn, result: CallBackAsked) -> None:
    lines, task = turn.facts.lines, turn.find(CallBack)
    if task and result.phone:
        task.is_left, turn.state.caller.phone = True, result.phone
    turn.say(lines.will_call_back(result.phone) if result.phone else lines.message_not_saved)


class CallBackFlow(DeskFlow[CallBack]):
    """The message is left at once and then said back, since a caller who has keyed in a number may hang up."""

    interrupts = True

    def refresh(self) -> None:
        """If a hosted model is back, the call goes on where it was, unless the turn is only the number."""
        commands = self.turn.commands
        if len(commands) == 1 and isinstance(guest := commands[0], NoteGuest) and guest.phone:
            self.take(guest.phone, was_asked=True)
        elif not any(isinstance(each, CallBackAsked) or getattr(each, "keyed", None) for each in commands):
            self.turn.finish(self.task)

    def take(self, keyed: str, *, was_asked: bool) -> None:
        turn, facts, digits = self.turn, self.facts, parse_digits(keyed)
        # The caller ID serves until they give another, so that one who hangs up now is still rung back.
        if phone := parse_phone(digits, facts.venue.region) or (None if was_asked else facts.call.calling_number):
            if self.task.is_left or facts.allows(Wish("messages", phone)):
                name, text = self.state.caller.name, self.lines.call_back_message
                key = facts.request_key("call back", self.task.number)
                turn.effects.append(AskToCallBack(phone=phone, name=name, text=text, request_key=key))
            else:
                turn.say(self.lines.no_more_messages, self.lines.other_way(can_transfer=False))
                turn.ends = "agent_hung_up"
        elif was_asked and digits:
            turn.say(self.lines.not_a_number)
            self.task.is_left = False
        elif self.task.is_left:
            turn.finish(self.task)
            turn.rules.apply(turn, Steer(move="goodbye"))

    def ask(self) -> Asked:
        return self.question("phone", self.lines.key_in_again if self.task.is_left else self.lines.key_in_number)
