"""Routes for the operator: tokens, failed webhooks and monitoring. Staff may read the provider warnings."""

import asyncio
from collections.abc import Iterator
from datetime import datetime
from itertools import accumulate
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from pydantic import BaseModel, ConfigDict, Field

from hostline.providers.failover.health import warning
from hostline.server.access import Manager
from hostline.server.auth import Gate, Operator, Principal, Role, Staff
from hostline.server.sessions import Limit
from hostline.sessions.config import Label, SessionConfig
from hostline.sessions.live_record import LATENCY_BUCKETS_MS
from hostline.sessions.runtime import Runtime
from hostline.store import Page, counters
from hostline.store.guests import Erased
from hostline.store.outbox import FailedDelivery
from hostline.store.providers import RefusalStore

COUNTERS = {
    "sessions_started": "Sessions started",
    "sessions_ended": "Sessions that ended normally",
    "sessions_failed": "Sessions that failed",
    "turns": "Turns taken by callers",
    "tool_calls": "Tool calls",
    "interruptions": "Times that a caller cut the agent off",
    "errors": "Errors from providers, tools and the store",
    "cost_usd": "What priced providers have cost",
}
HISTOGRAMS = {
    "total": ("turn_gap", "From the end of the caller's turn to the start of the answer"),
    "stt": ("stt_latency", "From the end of speech to its transcript"),
    "llm": ("llm_latency", "From a request to the model's first token"),
    "tts": ("tts_latency", "From text to its first audio"),
}

router = APIRouter(tags=["operations"])


class TokenRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    org: Label
    user: Label
    role: Role = "user"
    venue: Label | None = None
    ttl_s: float = Field(default=900, gt=0, le=24 * 3600)


class Token(BaseModel):
    token: str


class ProviderWarning(BaseModel):
    stage: str
    provider: str
    status: int
    since: datetime
    message: str


@router.get("/healthz")
async def health() -> dict[str, str]:
    """The server listens only once its models are loaded."""
    return {"status": "ok"}


@router.delete("/v1/guests/{phone}")
async def erase_guest(
    _: Operator, manager: Manager, phone: Annotated[str, Path(max_length=40)], venue: Label | None = None
) -> Erased:
    """All that is held about the number, for good: at one venue, or at all of them."""
    return await manager.erase_guest(phone, venue)


@router.post("/v1/tokens")
async def issue_token(_: Operator, body: TokenRequest, request: Request, manager: Manager) -> Token:
    if body.venue or body.role == "staff":
        manager.runtime.userdata("", SessionConfig(venue=body.venue), body.org)  # Refuses a venue that isn't theirs.
    gate: Gate = request.app.state.gate
    return Token(token=gate.issue(Principal(body.role, body.org, body.user, body.venue), body.ttl_s))


@router.get("/v1/webhooks/failures")
async def list_failed_webhooks(
    _: Operator, manager: Manager, cursor: str | None = None, limit: Limit = 50
) -> Page[FailedDelivery]:
    return await asyncio.to_thread(manager.webhooks.outbox.failures, cursor=cursor, limit=limit)


@router.post("/v1/webhooks/failures/{delivery_id}/retry", status_code=204)
async def retry_webhook(_: Operator, delivery_id: Annotated[Label, Path()], manager: Manager) -> None:
    if not await asyncio.to_thread(manager.webhooks.outbox.retry, delivery_id):
        raise HTTPException(404, "No failed webhook has that id.")


@router.get("/v1/provider-warnings")
def list_provider_warnings(_: Staff, manager: Manager) -> Page[ProviderWarning]:
    """The providers that are refusing every request, oldest first."""
    rows = RefusalStore(manager.runtime.database).standing()
    return Page([ProviderWarning(**vars(r), message=warning(r.stage, r.provider, r.status)) for r in rows], None)


@router.get("/metrics", response_class=Response)
def read_metrics(_: Operator, manager: Manager) -> Response:
    """Prometheus metrics for every process that shares the database."""
    registry = CollectorRegistry()
    registry.register(StoredMetrics(manager.runtime))
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


class StoredMetrics(Collector):
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def collect(self) -> Iterator[Metric]:
        totals = counters.read(self._runtime.database)
        yield GaugeMetricFamily("hostline_active_calls", "Calls with audio", self._runtime.store.count_live_calls())
        refusing = GaugeMetricFamily(
            "hostline_provider_refusing", "Providers that refuse every request", labels=("stage", "provider", "status")
        )
        for refusal in RefusalStore(self._runtime.database).standing():
            refusing.add_metric((refusal.stage, refusal.provider, str(refusal.status)), 1)
        yield refusing
        for name, meaning in COUNTERS.items():
            yield CounterMetricFamily(f"hostline_{name}", meaning, totals.get(name, 0))
        for stage, (name, meaning) in HISTOGRAMS.items():
            counts = accumulate(totals.get(f"{stage}_within_{bound}", 0) for bound in LATENCY_BUCKETS_MS)
            bounds = [floatToGoString(bound / 1000) for bound in LATENCY_BUCKETS_MS]  # type: ignore[no-untyped-call]
            buckets = list(zip(bounds, counts, strict=True))
            yield HistogramMetricFamily(
                f"hostline_{name}_seconds", meaning, buckets, totals.get(f"{stage}_ms", 0) / 1000
            )
