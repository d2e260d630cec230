"""Gives a turn's commands to the dialogue, does what it asks, and has the right agent say the result."""

import asyncio
from collections.abc import Callable, Sequence

from hostline.conversation import Question, Reply, call_of
from hostline.conversation.dialogue_turn import decide, reply_to
from hostline.conversation.reply import Material
from hostline.conversation.speaker import Speaker
from hostline.dialogue import Asked, Command, Effect, Write
from hostline.store import StoreError
from hostline.support.errors import HostlineError
from hostline.voice.expectation import ANYTHING_ELSE, YES_OR_NO
from restaurant.dialogue import effects
from restaurant.dialogue.commands import SetLanguage
from restaurant.dialogue.english import Lines
from restaurant.dialogue.facts import Facts, Manner
from restaurant.dialogue.other_languages import in_menu_words
from restaurant.dialogue.record import awaiting
from restaurant.dialogue.rules import DeskRules
from restaurant.dialogue.state import Draft, Table, Takeout
from restaurant.dialogue.writing import Writer
from tools.userdata import Context
from tools.weather import forecast_for

# Longer than a phone can be set to ring for.
TRANSFER_DEADLINE_S = 150
AGENTS = {Table: "reservations", Takeout: "takeout"}
EXPECTED = {kind: kind for kind in ("date", "time", "name", "phone")}
EXPECTED |= {"party": "count", "offer": "time", "pickup": "time", "code": "digits"}
EXPECTED |= dict.fromkeys(["confirm", "confirm_order", "confirm_cancel", "yes_no", "this_number"], YES_OR_NO)
EXPECTED |= dict.fromkeys(["still_coming", "still_allergic", "is_it_you"], YES_OR_NO) | {"more_help": ANYTHING_ELSE}
EXPECTED |= dict.fromkeys(["item", "dish", "option", "message", "fix_order", "which_line"], "verbatim")


def as_question(asked: Asked) -> Question:
    return Question(text=asked.text, awaiting=awaiting(asked), expects=EXPECTED.get(asked.kind))


async def take_turn(
    context: Context, commands: Sequence[Command], question: Callable[[Asked], Question] = as_question
) -> Reply | Material:
    desk, call, agent = context.userdata, call_of(context.session), context.session.current_agent
    commands = _in_their_language(context, commands)
    speaker = agent if isinstance(agent, Speaker) else Speaker()
    manner = Manner(speaker.greeting(), speaker.abilities(), speaker.way_out(), speaker.farewell())
    writer, loop, read = Writer(desk.house, desk.call), asyncio.get_running_loop(), list[Facts]()

    def facts() -> Facts:
        can_transfer = bool(call.phone and call.phone.can_transfer)
        read.append(
            Facts(
                desk.house, desk.call, manner, can_transfer=can_transfer, is_spoken=call.audio, language=call.language
            )
        )
        return read[-1]

    def write(effect: Write) -> object:
        if isinstance(effect, effects.SaveOrder) and call.audio:
            loop.call_soon_threadsafe(call.announce, call.language.gettext(Lines.placing_order))
        return writer.write(effect)

    turn = await decide(
        context,
        DeskRules(),
        commands,
        facts=facts,
        write=write,
        perform=lambda effect: _perform(context, writer, effect),
    )
    for failure in [failure for each in read for failure in each.failures][:1]:
        call.report_error("store" if isinstance(failure, StoreError) else "tool", failure)
    # A task that began and ended in this turn leaves the call with the agent that has it.
    return reply_to(context, turn, question=question, handoff=AGENTS.get(type(turn.state.latest(Draft))))  # type: ignore[arg-type]


def _in_their_language(context: Context, commands: Sequence[Command]) -> Sequence[Command]:
    """Changes the call's language before anything is worded. Beside a request, the change needs no line of its own."""
    call = call_of(context.session)
    changes = [each for each in commands if isinstance(each, SetLanguage) and each.language in call.languages.by_code]
    if changes and (code := changes[-1].language) and code != call.language.code:
        call.language = call.languages.get(code)
    commands = [each for each in commands if each not in changes] or changes[-1:]
    if not call.language.is_translated:
        return commands
    language = call.language.with_words(context.userdata.book.venue.translations.get(call.language.code, {}))
    return [in_menu_words(command, language, context.userdata.house.menu) for command in commands]


async def _perform(context: Context, writer: Writer, effect: Effect) -> Command:
    call = call_of(context.session)
    if isinstance(effect, effects.Aside):
        failures = list[HostlineError]()
        result = await asyncio.to_thread(writer.do, effect, failures.append)
        for failure in failures:
            call.report_error("store", failure)
        return result
    match effect:
        case effects.FetchForecast():
            return effects.Forecasted(forecast=await forecast_for(context, effect.date))
        case effects.Transfer():
            return await _put_through(context, effect.reason)
    raise TypeError(f"There is no way to do {type(effect).__name__}.")


async def _put_through(context: Context, reason: str) -> effects.Transferred:
    """The only number that it rings is the venue's `staff_phone`."""
    call, number = call_of(context.session), context.userdata.book.venue.staff_phone
    assert call.phone and number
    call.note(line := call.language.gettext(Lines.trying_staff))
    await context.session.say(line, add_to_chat_ctx=False, allow_interruptions=False)
    outcome = await call.phone.transfer(number)
    if outcome in ("connected", "handed_over"):
        call.stop_listening()
    return effects.Transferred(outcome=outcome, reason=reason)
