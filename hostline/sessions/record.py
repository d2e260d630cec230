"""The session record: what happened on a call."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from hostline.providers.cost import Cost

Status = Literal["active", "ended", "failed"]
Stage = Literal["stt", "llm", "tts", "total"]


class ToolCall(BaseModel):
    name: str
    arguments: dict[str, Any]
    result: str | None
    error: str | None
    duration_ms: int


class Turn(BaseModel):
    """Tool calls are listed on the caller's turn that led to them."""

    role: Literal["user", "agent"]
    text: str
    timestamp: datetime
    duration_ms: int = 0
    interrupted: bool = False
    speaker: str | None = None
    """Who said it, where people have names or there are several."""
    tool_calls: list[ToolCall] = []


class Metrics(BaseModel):
    session_duration_ms: int
    turn_count: int
    user_speech_duration_ms: int
    agent_speech_duration_ms: int
    avg_stt_latency_ms: float
    avg_llm_latency_ms: float
    avg_tts_latency_ms: float
    avg_total_latency_ms: float
    interruption_count: int
    tool_call_count: int
    error_count: int


class SessionRecord(BaseModel):
    id: str
    name: str | None
    org: str | None
    user: str | None
    conversation_key: str | None
    created_at: datetime
    status: Status
    end_reason: str | None
    agent: str
    awaiting: str | None
    state: dict[str, Any]
    transcript: list[Turn]
    metrics: Metrics
    cost: Cost
    recorded: bool


class TurnResult(BaseModel):
    reply: str
    tool_calls: list[ToolCall]
    session: SessionRecord


class Snapshot(BaseModel):
    """The stored part of a session that changes as it goes. With its turns, it is enough to resume from."""

    agent: str
    resume_agent: str | None = None
    """The last agent that the app lists. `agent` may be a task, or one that cannot be made again."""
    is_entering: bool = False
    """Its `on_enter` has not returned, so it is run again."""
    started: bool = False
    ended_at: datetime | None = None
    awaiting: str | None = None
    state: dict[str, Any] = {}
    userdata: dict[str, Any] = {}
    history: dict[str, Any] = {"items": []}
    event_count: int = 0
    totals: dict[str, float] = {}
    cost: Cost = Cost()
    remote_sessions: dict[str, str] = {}
    """The ids under which managed agents hold this conversation, by the agent's name."""
    recorded: bool = False
    language: str | None = None
    """The one that the call is now in, which may no longer be its config's."""

    def metrics(self, duration_ms: int) -> Metrics:
        def total(name: str) -> int:
            return round(self.totals.get(name, 0))

        def average(stage: Stage) -> float:
            return round(self.totals.get(f"{stage}_ms", 0) / max(1, total(f"{stage}_count")), 1)

        return Metrics(
            session_duration_ms=duration_ms,
            turn_count=total("turns"),
            user_speech_duration_ms=total("user_speech_ms"),
            agent_speech_duration_ms=total("agent_speech_ms"),
            avg_stt_latency_ms=average("stt"),
            avg_llm_latency_ms=average("llm"),
            avg_tts_latency_ms=average("tts"),
            avg_total_latency_ms=average("total"),
            interruption_count=total("interruptions"),
            tool_call_count=total("tool_calls"),
            error_count=total("errors"),
        )
