"""Runs the tool loop on one text task, without audio."""

import asyncio
import time
from collections.abc import Callable

from pydantic import BaseModel, ValidationError

from hostline.conversation.reply import Outcome
from hostline.providers.cost import Cost, Usage
from hostline.sessions.config import SessionConfig
from hostline.sessions.events import Event
from hostline.sessions.record import ToolCall, Turn
from hostline.sessions.session import Session

# Nobody is waiting on a line, so there is time for slow models and for every retry.
TASK_DEFAULTS = {"max_tool_rounds": 10, "max_turn_duration_s": 3600, "background": True}
NO_MODEL = "No model answered. Run `check` to try each service."


class RunReport(BaseModel):
    session_id: str
    output: str
    completed: bool
    """False if every model failed, the rounds ran out, the task was not understood, or a question was left open."""
    problem: str | None = None
    """Why, in the first three of those cases."""
    turns: int
    """How many times the model answered."""
    messages: list[Turn]
    usage: Usage
    cost: Cost
    duration_ms: int

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [call for turn in self.messages for call in turn.tool_calls]


def task_config(config: SessionConfig) -> SessionConfig:
    unset = TASK_DEFAULTS.keys() - config.model_fields_set
    return config.model_copy(update={field: TASK_DEFAULTS[field] for field in unset})


async def run_tool_loop(session: Session, task: str, on_event: Callable[[Event], object] | None) -> RunReport:
    """Ends the session, however the task goes."""
    started, watching = time.monotonic(), None
    try:
        await session.start()
        greeting = len(session.transcript)
        if on_event:
            watching = asyncio.create_task(_watch(session, session.last_event_id, on_event))
        result = await session.send_text(task)
    finally:
        await session.stop("task_finished")
    if watching:
        await watching
    record, totals, usage = session.record, session.snapshot.totals, Usage()
    for line in record.cost.usage:
        usage.add(line)
    problem = None
    if totals.get("unanswered"):
        problem = NO_MODEL
    elif totals.get("out_of_rounds"):
        problem = f"The task was not finished in {session.config.max_tool_rounds} tool rounds."
    elif result.tool_calls and _was_not_understood(result.tool_calls[-1]):
        problem = "The task was not understood."
    return RunReport(
        session_id=record.id,
        output=result.reply,
        completed=problem is None and result.session.awaiting is None,
        problem=problem,
        turns=round(totals.get("llm_count", 0)),
        messages=record.transcript[greeting:],
        usage=usage,
        cost=record.cost,
        duration_ms=round((time.monotonic() - started) * 1000),
    )


def _was_not_understood(call: ToolCall) -> bool:
    try:
        return Outcome.model_validate_json(call.result or "").misses > 0
    except ValidationError:  # The tool did not speak for itself.
        return False


async def _watch(session: Session, after: int, on_event: Callable[[Event], object]) -> None:
    async for event in session.events(after):
        on_event(event)
