"""A session's record in memory, and what of it is still to be stored."""

import asyncio
import logging
from bisect import bisect_left
from collections import defaultdict
from datetime import datetime

from pydantic import BaseModel

from hostline.sessions.config import SessionConfig
from hostline.sessions.events import EVENT, WEBHOOK_FIELDS, End, Event, Problem
from hostline.sessions.record import Metrics, SessionRecord, Snapshot, Stage, Status, ToolCall, Turn
from hostline.store.sessions import Changes, StoredSession
from hostline.support.clock import wall_time
from hostline.support.errors import HostlineError

LATENCY_BUCKETS_MS = (25, 50, 100, 250, 500, 750, 1000, 1500, 2500, 5000, float("inf"))
logger = logging.getLogger(__name__)


class LiveRecord:
    def __init__(self, stored: StoredSession, *, webhook_url: str | None) -> None:
        self._columns = stored.columns
        self._webhook_url = webhook_url
        self.id: str = stored.columns["id"]
        self.version: int = stored.columns["version"]
        self.status: Status = stored.columns["status"]
        self.end_reason: str | None = stored.columns["end_reason"]
        self.expires_at: datetime | None = stored.columns["expires_at"]
        self.has_audio = False
        self.room: str | None = None
        self.config = SessionConfig.model_validate(stored.columns["config"])
        self.venue: str | None = stored.columns["venue"]
        """The one that answered, which stays the session's when others are added."""
        self.snapshot = Snapshot.model_validate(stored.columns["snapshot"])
        self.turns = [Turn.model_validate(turn) for turn in stored.turns]
        self.events: list[Event] = []
        """Those emitted since this live_record was loaded. Earlier ones are only in the store."""
        self.changed = asyncio.Event()
        """Set, and replaced, at each event, and when the next may come from elsewhere."""
        self._unsaved_turns: set[int] = set()
        self._saved_events = 0
        self._unsaved_counts: defaultdict[str, float] = defaultdict(float)

    @property
    def org(self) -> str | None:
        org: str | None = self._columns["org"]
        return org or None  # The operator's conversations are stored under the empty org.

    @property
    def unsaved(self) -> bool:
        return self._saved_events < len(self.events)

    def emit(self, type: str, data: BaseModel) -> None:
        self.snapshot.event_count += 1
        # The system clock can step back; the order of events must not.
        timestamp = max(wall_time(), self.events[-1].timestamp) if self.events else wall_time()
        fields = {
            "id": self.snapshot.event_count,
            "type": type,
            "timestamp": timestamp,
            "session_id": self.id,
        }
        self.events.append(EVENT.validate_python(fields | {"data": data.model_copy(deep=True)}))
        level = logging.INFO if type.startswith("session_") or type in ("handoff", "error") else logging.DEBUG
        logger.log(
            level,
            f"{type} in {data.source}: {data.message}" if isinstance(data, Problem) else type,
            extra={"session_id": self.id},
        )
        self.wake_readers()

    def wake_readers(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()

    def add_turn(self, turn: Turn) -> None:
        self._unsaved_turns.add(len(self.turns))
        self.turns.append(turn)
        if turn.role == "user":
            self.count("turns")
        self.emit(f"{turn.role}_transcript", turn)

    def add_tool_call(self, call: ToolCall) -> None:
        asked = next((at for at in reversed(range(len(self.turns))) if self.turns[at].role == "user"), None)
        if asked is not None:
            self.turns[asked].tool_calls.append(call)
            self._unsaved_turns.add(asked)
        self.count("tool_calls")
        self.emit("tool_call", call)

    def report_error(self, source: str, error: object) -> None:
        cause = getattr(error, "error", error)
        # Another library's message may quote a key or the caller, so only the kind of failure is kept.
        message = str(cause) if isinstance(cause, HostlineError) else type(cause).__name__
        self.count("errors")
        self.emit("error", Problem(source=source, message=message))

    def count(self, name: str, amount: float = 1) -> None:
        self.snapshot.totals[name] = self.snapshot.totals.get(name, 0) + amount
        self._unsaved_counts[name] += amount

    def measure(self, stage: Stage, seconds: float) -> None:
        latency_ms = max(0, seconds * 1000)
        self.count(f"{stage}_ms", latency_ms)
        self.count(f"{stage}_count")
        self._unsaved_counts[f"{stage}_within_{LATENCY_BUCKETS_MS[bisect_left(LATENCY_BUCKETS_MS, latency_ms)]}"] += 1

    def end(self, status: Status, reason: str) -> None:
        self.status, self.end_reason, self.expires_at = status, reason, None
        self.snapshot.ended_at, self.snapshot.awaiting = self.snapshot.ended_at or wall_time(), None
        self.count(f"sessions_{status}")
        self.emit(f"session_{status}", End(reason=reason, state=self.snapshot.state, metrics=self.metrics()))

    def metrics(self) -> Metrics:
        duration = (self.snapshot.ended_at or wall_time()) - self._columns["created_at"]
        return self.snapshot.metrics(round(duration.total_seconds() * 1000))

    def record(self) -> SessionRecord:
        return SessionRecord(
            id=self.id,
            name=self.config.name,
            org=self.org,
            user=self._columns["user_id"],
            conversation_key=self._columns["conversation_key"],
            created_at=self._columns["created_at"],
            status=self.status,
            end_reason=self.end_reason,
            agent=self.snapshot.agent,
            awaiting=self.snapshot.awaiting,
            state=self.snapshot.state,
            transcript=[turn.model_copy(update={"tool_calls": list(turn.tool_calls)}) for turn in self.turns],
            metrics=self.metrics(),
            cost=self.snapshot.cost,
            recorded=self.snapshot.recorded,
        )

    def take_changes(self) -> Changes:
        """All that is unsaved. Hand it to `put_back` if the save fails."""
        bodies = {event.id: event.model_dump(mode="json") for event in self.events[self._saved_events :]}
        changes = Changes(
            columns={
                "status": self.status,
                "end_reason": self.end_reason,
                "expires_at": self.expires_at,
                "has_audio": self.has_audio,
                "room": self.room,
                "snapshot": self.snapshot.model_dump(mode="json"),
                "version": self.version + 1,
            },
            turns={at: self.turns[at].model_dump(mode="json") for at in self._unsaved_turns},
            events=bodies,
            webhooks=[(urls, body) for body in bodies.values() if (urls := self._listeners(body["type"]))],
            counts=self._unsaved_counts,
        )
        self._unsaved_turns, self._unsaved_counts, self._saved_events = (
            set(),
            defaultdict(float),
            len(self.events),
        )
        return changes

    def put_back(self, changes: Changes) -> None:
        self._unsaved_turns |= set(changes.turns)
        for name, amount in changes.counts.items():
            self._unsaved_counts[name] += amount
        self._saved_events -= len(changes.events)

    def _listeners(self, event_type: str) -> list[str]:
        field = WEBHOOK_FIELDS.get(event_type)
        return [url for url in (getattr(self.config.webhooks, field), self._webhook_url) if url] if field else []
