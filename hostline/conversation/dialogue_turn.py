"""Runs a dialogue's step for one turn, does its effects, and makes a tool's reply of the result."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any, cast

from livekit.agents import RunContext

from hostline.conversation.call import call_of
from hostline.conversation.consent import could_agree, was_played
from hostline.conversation.reply import Material, Question, Reply
from hostline.conversation.style import Emotion
from hostline.dialogue import Asked, Command, Effect, NotWritten, Rules, Turn, Write, Written, step
from hostline.dialogue.step import FactsT, StateT
from hostline.store import CommitUnknown, StoreError
from hostline.support.errors import HostlineError


async def decide(
    context: RunContext[Any],
    rules: Rules[StateT, FactsT],
    commands: Sequence[Command],
    *,
    facts: Callable[[], FactsT],
    write: Callable[[Any], object],
    perform: Callable[[Effect], Awaitable[Command]] | None = None,
) -> Turn[StateT, FactsT]:
    """The state is the userdata's `dialogue`. `write` blocks, and must be safe to repeat."""
    userdata = context.userdata
    asked = userdata.dialogue.question
    items, subject = context.session.history.items, asked.terms if asked else None
    heard, played = could_agree(items, subject, call_of(context.session).language), was_played(items, subject)
    whole: Turn[StateT, FactsT] | None = None
    while True:
        turn = await asyncio.to_thread(step, rules, userdata.dialogue, commands, facts(), heard=heard, played=played)
        userdata.dialogue = turn.state
        whole = _joined(whole, turn) if whole else turn
        if not turn.effects:
            return whole
        results = [
            await _written(context, write, effect)
            if isinstance(effect, Write) or not perform
            else await perform(effect)
            for effect in turn.effects
        ]
        commands = [*results, *turn.later]


def reply_to(
    context: RunContext[Any],
    turn: Turn[Any, Any],
    *,
    question: Callable[[Asked], Question],
    handoff: str | None = None,
) -> Reply | Material:
    """`question` says how the open question shows in the record, and what the transcriber should listen for."""
    call, line = call_of(context.session), " ".join(turn.lines)
    data = turn.data | ({"refused": turn.refusals} if turn.refusals else {}) or None
    if turn.ends:
        call.leave(turn.ends)
        return Reply(data, line)
    if turn.passages:
        return Material(said=line, passages=turn.passages)
    if turn.waits:
        call.caller_wants_time = True
        return Reply(data, line, aside=True)
    asked = question(turn.state.question).model_copy(update={"subject": turn.state.question.terms})
    successor = handoff if handoff in call.agents else None
    return Reply(data, line, asked, successor, emotion=cast(Emotion | None, turn.emotion))


async def _written(context: RunContext[Any], write: Callable[[Any], object], effect: Effect) -> Command:
    try:
        try:
            return Written(record=await asyncio.to_thread(write, effect))
        except CommitUnknown as unknown:
            # Repeating it is how a commit that got no answer is settled.
            try:
                return Written(record=await asyncio.to_thread(write, effect))
            except StoreError:
                raise unknown from None
    except HostlineError as error:
        if isinstance(error, StoreError):
            call_of(context.session).report_error("store", error)
        return NotWritten(error=error)


def _joined(first: Turn[StateT, FactsT], second: Turn[StateT, FactsT]) -> Turn[StateT, FactsT]:
    return replace(
        second,
        lines=list(dict.fromkeys([*first.lines, *second.lines])),
        refusals=first.refusals + second.refusals,
        passages=first.passages + second.passages,
        emotion=second.emotion or first.emotion,
    )
