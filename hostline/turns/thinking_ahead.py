"""Lets the model start on a turn that has probably ended, while the pause that will confirm it runs."""

from collections.abc import Callable

from livekit.agents import llm

from hostline.conversation.agent_session import AnyAgentSession
from hostline.language import parse_digits
from hostline.providers.failover.dialogue import FailoverLLM
from hostline.turns.utterance import Utterance

QUIET_S = 0.08
MOST_GUESSES = 3
# The start of a card number cannot yet be told from a phone number, and must not leave unredacted.
MOST_DIGITS = 6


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
