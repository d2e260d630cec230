"""Routes by which staff read their venue's calls."""

from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Response
from fastapi.responses import FileResponse
from pydantic import AwareDatetime, BaseModel

from hostline.providers.cost import Cost
from hostline.server.access import Manager
from hostline.server.auth import Staff, StaffVenueIfAny
from hostline.server.sessions import Limit
from hostline.sessions.config import Label
from hostline.sessions.live_record import LiveRecord
from hostline.sessions.record import Metrics, Status, Turn
from hostline.store import Page
from hostline.store.call_log import CallLog
from hostline.store.sessions import StoredSession

router = APIRouter(prefix="/v1/call-log", tags=["call log"])


class CallSummary(BaseModel):
    id: str
    created_at: datetime
    status: Status
    end_reason: str | None
    calling_number: str | None
    rehearsal: bool
    state: dict[str, Any]
    metrics: Metrics
    cost: Cost


class TurnLatency(BaseModel):
    text: str
    latency_ms: int | None
    """Null for a turn that got no answer."""


class CallDetail(CallSummary):
    transcript: list[Turn]
    latencies: list[TurnLatency]
    has_recording: bool


def _their_log(staff: Staff, manager: Manager, venue: StaffVenueIfAny) -> CallLog:
    return CallLog(manager.runtime.database, venue, staff.org)


TheirLog = Annotated[CallLog, Depends(_their_log)]
Moment = Annotated[
    AwareDatetime | None, Query(ge=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))
]
CallId = Annotated[Label, Path()]


@router.get("")
def list_calls(
    log: TheirLog,
    cursor: str | None = None,
    limit: Limit = 50,
    q: Annotated[Label | None, Query()] = None,
    since: Moment = None,
    until: Moment = None,
) -> Page[CallSummary]:
    """Newest first, typed conversations included. `q` is part of a name, a number or a code."""
    page = log.page(cursor, limit, words=q, since=since, until=until)
    return Page([CallSummary.model_validate(_fields(stored)) for stored in page.items], page.next)


@router.get("/{call_id}")
def read_call(log: TheirLog, call_id: CallId, manager: Manager) -> CallDetail:
    stored = log.load(call_id)
    more = {"latencies": log.exchanges(stored), "has_recording": _has_recording(stored, manager)}
    return CallDetail.model_validate(_fields(stored) | more)


@router.get("/{call_id}/recording", response_class=FileResponse)
def read_call_recording(log: TheirLog, call_id: CallId, manager: Manager) -> Response:
    if not _has_recording(log.load(call_id), manager):
        raise HTTPException(404, "This call has no finished recording.")
    path = manager.runtime.recording_path(call_id)
    return FileResponse(path, media_type="audio/ogg", headers={"Cache-Control": "no-store"})


def _fields(stored: StoredSession) -> dict[str, Any]:
    live_record = LiveRecord(stored, webhook_url=None)
    return dict(live_record.record()) | live_record.config.model_dump(include={"calling_number", "rehearsal"})


def _has_recording(stored: StoredSession, manager: Manager) -> bool:
    return stored.columns["status"] != "active" and manager.runtime.recording_path(stored.columns["id"]).exists()
