"""Routes by which staff read an app's messages and search its documents."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query
from pydantic import BaseModel, ConfigDict

from hostline.knowledge import Hit
from hostline.server.access import Manager
from hostline.server.auth import Staff, StaffVenueIfAny
from hostline.server.sessions import Limit
from hostline.sessions.config import Label
from hostline.store import Page
from hostline.store.messages import CallerMessage, Messages, MessageStatus

messages = APIRouter(prefix="/v1/messages", tags=["messages"])
documents = APIRouter(prefix="/v1/knowledge", tags=["knowledge"])


class MessageChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    status: MessageStatus


def _their_messages(staff: Staff, manager: Manager, venue: StaffVenueIfAny) -> Messages:
    return Messages(manager.runtime.database, venue, staff.org)


TheirMessages = Annotated[Messages, Depends(_their_messages)]


@messages.get("")
def list_messages(
    theirs: TheirMessages, status: MessageStatus | None = None, cursor: str | None = None, limit: Limit = 50
) -> Page[CallerMessage]:
    """What callers left for the staff, newest first."""
    return theirs.page(status, cursor, limit)


@messages.patch("/{message_id}")
def mark_message(theirs: TheirMessages, message_id: Annotated[Label, Path()], body: MessageChange) -> CallerMessage:
    return theirs.mark(message_id, body.status)


@documents.get("/search")
def search_documents(
    _: Staff,
    manager: Manager,
    q: Annotated[str, Query(min_length=1, max_length=2000)],
    k: Annotated[int, Query(ge=1, le=100)] = 5,
) -> Page[Hit]:
    """Best first, with no threshold applied."""
    assert manager.runtime.documents, "These routes are served only for an app that has documents."
    return Page(manager.runtime.documents.search(q, k), None)
