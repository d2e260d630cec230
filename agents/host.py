"""What all of the restaurant's agents have in common."""

from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from agents.briefing import describe_calendar, describe_menu, describe_state, describe_venue
from hostline.conversation import call_of, stock_lines
from hostline.conversation.dialogue_agent import DialogueAgent
from hostline.dialogue import Command, Understood
from hostline.offline.trained import Tagger
from restaurant.dialogue.commands import Steer
from restaurant.dialogue.english import Lines
from restaurant.dialogue.other_languages import without_a_model
from restaurant.understanding.listener import MODEL, Listener
from tools.questions import QUESTION_TOOLS
from tools.steering import STEERING_TOOLS
from tools.tasks import TASK_TOOLS
from tools.userdata import FrontDesk

PROMPTS = Path(__file__).parent / "prompts"
IN_ENGLISH = (PROMPTS / "other_language.md").read_text("utf-8").strip()
# A caller may turn to any subject at any time, and a prompt that never changes stays in a provider's cache.
COMMON_TOOLS = (*TASK_TOOLS, *QUESTION_TOOLS, *STEERING_TOOLS)


class Host(DialogueAgent[FrontDesk]):
    prompt: ClassVar[str | Path] = PROMPTS / "host.md"
    toolbox = COMMON_TOOLS
    tagger = Tagger(MODEL)

    @property
    def lines(self) -> Lines:
        return Lines(self.userdata.book.venue, self.userdata.today, call_of(self.session).language)

    def understand(self, userdata: FrontDesk, text: str, earlier: str | None) -> Understood:
        assert self.tagger
        house, call = userdata.house, call_of(self.session)
        for_a_person = call.language.gettext(stock_lines.KEY_FOR_A_PERSON)
        if commands := without_a_model(text, userdata.dialogue, call.language, call.languages, for_a_person):
            return Understood(commands, confidence=1)
        listener = Listener(self.tagger, userdata.dialogue, house.venue, house.menu, userdata.today)
        understood = listener.understand(text, earlier)
        # It knows only English, and can be sure of words that it has never seen.
        is_foreign = any(share > 1 / 4 for share in call.languages.shares(text).values())
        return replace(understood, shortcut=()) if is_foreign else understood

    def carry_on(self) -> Command:
        return Steer(move="carry_on")

    def ambience(self) -> Path | None:
        house = self.userdata.house
        name = house.venue.voice.ambience
        # The file may have gone since venue.toml was read, and a call is better with no ambience than not at all.
        return house.folder / name if name and (house.folder / name).is_file() else None

    def greeting(self) -> str:
        return self.lines.greeting

    def fixed_lines(self) -> list[str]:
        return [Host.greeting(self), self.abilities()]  # A subclass's greeting may name the guest.

    def abilities(self) -> str:
        return self.lines.abilities(has_menu=bool(self.userdata.house.menu.items))

    def way_out(self) -> str:
        phone = call_of(self.session).phone
        return self.lines.way_out(can_transfer=bool(phone and phone.can_transfer))

    def briefing(self) -> str:
        return f"{describe_venue(self.userdata.book.venue)}\n\n{describe_menu(self.userdata.house.menu)}"

    def situation(self) -> str:
        return describe_calendar(self.userdata.today)

    def state_of_play(self) -> str:
        state = describe_state(self.userdata.dialogue, self.userdata.book.now())
        return f"{IN_ENGLISH}\n{state}" if call_of(self.session).language.is_translated else state
