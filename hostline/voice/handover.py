"""Turns finished utterances into messages, and asks the agent for one reply to them all."""

import asyncio
import json
import logging
import re
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

from livekit import agents as lk
from livekit.agents import llm

from hostline.conversation.agent_session import AnyAgentSession
from hostline.conversation.history import DOUBTFUL, EARLY, LATE, SPEAKER
from hostline.conversation.interruptible import Interruptible, Interruption
from hostline.language import parse_digits
from hostline.providers.failover.llm import FailoverLLM
from hostline.transports.base import Person
from hostline.voice.listener import Listener
from hostline.voice.utterance import Utterance

LONGEST_NAME = 40

logger = logging.getLogger(__name__)

QUIET_S = 0.08
MOST_GUESSES = 3
# The start of a card number cannot yet be told from a phone number, and must not leave unredacted.
MOST_DIGITS = 6


class Speakers:
    """`tell_model` is given a line whenever the company changes."""

    def __init__(self, tell_model: Callable[[str], None]) -> None:
        self._tell_model = tell_model
        self._names: dict[str, str] = {}
        self._voices: dict[tuple[str, str], str] = {}

    def joined(self, person: Person) -> None:
        if person.id not in self._names:
            # People choose their own names, so one may be another's, or a sentence aimed at the model.
            name = " ".join(re.sub(r"[^\w .'-]", " ", person.name or "").split())[:LONGEST_NAME]
            number = len(self._names) + 1
            is_usable = name and name not in self._names.values()
            self._names[person.id] = name if is_usable else f"{name or 'Guest'} {number}"
        self._tell(person, "joined")

    def left(self, person: Person) -> None:
        self._tell(person, "left")

    def name(self, person: Person, label: str | None) -> str | None:
        """`label` is a transcriber's, for one of several voices on the person's microphone."""
        if label is not None:
            return self._voices.setdefault((person.id, label), f"Speaker {len(self._voices) + 1}")
        return self._names[person.id] if person.name or len(self._names) > 1 else None

    def _tell(self, person: Person, what: str) -> None:
        if len(self._names) > 1:
            self._tell_model(
                f"The person named {json.dumps(self._names[person.id], ensure_ascii=False)} {what} the call."
            )


class Handover:
    def __init__(self, session: AnyAgentSession, speakers: Speakers, on_close: Callable[[Listener], None]) -> None:
        self._session = session
        self._speakers = speakers
        self._on_close = on_close
        self._interrupted_in_a_row = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self.under_way = False

    def drop(self, listener: Listener) -> None:
        self._on_close(listener)
        listener.close_utterance(taken=False)

    def take(self, listeners: Sequence[Listener]) -> None:
        cutter = next((each.utterance for each in listeners if each.utterance and each.utterance.cut_off), None)
        self._interrupted_in_a_row = self._interrupted_in_a_row + 1 if cutter else 0
        if messages := self._messages(listeners):
            self.under_way = True
            self._start(self._reply(messages, cutter))

    def note(self, listeners: Sequence[Listener]) -> None:
        for message in self._messages(listeners):
            self._session.add_to_history(message)

    async def wait(self) -> None:
        """Until the agent has been given whatever was taken."""
        while self.under_way and self._tasks:
            await asyncio.wait(self._tasks, return_when=asyncio.FIRST_COMPLETED)

    async def aclose(self) -> None:
        await lk.utils.aio.cancel_and_wait(*self._tasks)

    def preview(self, listener: Listener) -> lk.llm.ChatMessage | None:
        """The message that the words so far would make, if they are one person's."""
        messages = self._messages_of(listener, listener.utterance) if listener.utterance else []
        return messages[0] if len(messages) == 1 else None

    def _messages(self, listeners: Sequence[Listener]) -> list[lk.llm.ChatMessage]:
        messages = []
        spoken = [(listener, listener.utterance) for listener in listeners if listener.utterance]
        for listener, utterance in sorted(spoken, key=lambda pair: pair[1].began_at):
            messages += self._messages_of(listener, utterance)
            self._on_close(listener)
            listener.close_utterance(taken=True)
        return messages

    def _messages_of(self, listener: Listener, utterance: Utterance) -> list[lk.llm.ChatMessage]:
        messages = []
        for label, passages in groupby(listener.transcriber.passages, key=lambda passage: passage[0]):
            marks = {SPEAKER: self._speakers.name(listener.person, label), EARLY: utterance.early, LATE: utterance.late}
            marks[DOUBTFUL] = listener.transcriber.is_doubtful
            message = lk.llm.ChatMessage(role="user", content=[" ".join(text for _, text in passages)])
            message.extra = {key: value for key, value in marks.items() if value}
            message.metrics = {
                "started_speaking_at": utterance.began_at,
                "stopped_speaking_at": utterance.ended_at,
                "transcription_delay": max(0, utterance.transcribed_at - utterance.ended_at),
            }
            messages.append(message)
        return messages

    async def _reply(self, messages: list[lk.llm.ChatMessage], cutter: Utterance | None) -> None:
        agent, (*earlier, last) = self._session.current_agent, messages
        try:
            if earlier:
                for message in earlier:
                    self._session.add_to_history(message)
                context = lk.llm.ChatContext([*agent.chat_ctx.items, *earlier])
                await agent.update_chat_ctx(context, exclude_invalid_function_calls=False)
            with suppress(RuntimeError):  # The call may be closing.
                await self._session.take_turn(last, "audio")
        finally:
            self.under_way = False
        if cutter and cutter.cut_off and isinstance(agent, Interruptible):
            self._start(agent.on_interrupted(Interruption(cutter.cut_off, cutter.words, self._interrupted_in_a_row)))

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            logger.error("One of the agent's hooks failed.", exc_info=error)
            self._session.call.report_error("agent", error)


def think_ahead(session: AnyAgentSession, utterance: Utterance, message: Callable[[], llm.ChatMessage | None]) -> None:
    words, model = utterance.words, session.llm
    # A draft from before the last sound cannot hold the last word.
    is_fresh = utterance.quiet_s >= QUIET_S and utterance.transcribed_at > utterance.ended_at
    if not is_fresh or words in utterance.guesses or len(utterance.guesses) >= MOST_GUESSES:
        return
    utterance.guesses.append(words)
    turn = message() if len(parse_digits(words)) <= MOST_DIGITS else None
    if turn and isinstance(model, FailoverLLM) and (prompt := session.prompt_for(turn)):
        model.start_early(*prompt)
