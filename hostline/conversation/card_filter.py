"""Keeps card details out of a session: its model's requests, history, transcript, events and webhooks."""

from typing import Any

from livekit.agents import AgentSession, ConversationItemAddedEvent, llm

from hostline.conversation.redaction import CARD_MARK, is_first_group, redact_cards


def redact_message(message: llm.ChatMessage, history: llm.ChatContext) -> None:
    """A card read out in several breaths arrives as several messages, so the one before it matters."""
    earlier = [other for other in history.messages() if other.role == "user" and other.created_at < message.created_at]
    before, text = (earlier[-1].text_content or "") if earlier else "", message.text_content or ""
    after_card = CARD_MARK in before or is_first_group(before, text)
    if (redacted := redact_cards(text, after_card=after_card)) != text:
        message.content = [redacted]


def filter_cards(session: AgentSession[Any]) -> None:
    """Call it before adding other listeners. It catches messages that reach the history without a model's turn."""

    def on_item(event: ConversationItemAddedEvent) -> None:
        if isinstance(event.item, llm.ChatMessage) and event.item.role == "user":
            redact_message(event.item, session.history)

    session.on("conversation_item_added", on_item)
