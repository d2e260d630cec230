"""Writes what LiveKit reports into the live record: turns, tool calls, timings and errors."""

import json
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from livekit import agents as lk
from livekit.agents.metrics import LLMMetrics
from livekit.agents.voice.events import ToolExecutionUpdatedEvent

from hostline.conversation.history import SPEAKER
from hostline.sessions.events import Cut, Exchange, Handoff, Mark, Speech, ToolStart
from hostline.sessions.live_record import LiveRecord
from hostline.sessions.record import ToolCall, Turn
from hostline.support.errors import HostlineError

UNFINISHED = "The tool was cut off before it gave a result."


class Observer:
    def __init__(self, live_record: LiveRecord, session: lk.AgentSession[Any], refresh: Callable[[], None]) -> None:
        self._live_record = live_record
        self._refresh = refresh
        self.closing = False
        self._open_turn: int | None = None
        self._speaking_since: dict[str, float] = {}
        self._caller_finished_at: float | None = None
        self._latency_ms: int | None = None
        self._tool_started_at: dict[str, float] = {}
        self._tool_duration_ms: dict[str, int] = {}
        self._unreported_calls: dict[str, lk.llm.FunctionCall] = {}
        self._cancelled_calls: set[str] = set()
        session.on("user_state_changed", self._on_user_state)
        session.on("agent_state_changed", self._on_agent_state)
        session.on("conversation_item_added", self._on_item)
        session.on("tool_execution_updated", self._on_tool_progress)
        session.on("function_tools_executed", self._on_tools_executed)
        session.on("error", lambda event: live_record.report_error(_stage_of(event.source), event.error))
        if isinstance(session.llm, lk.llm.LLM):
            session.llm.on("metrics_collected", self._on_llm_metrics)

    def typed(self, sent_at: float) -> None:
        self._caller_finished_at = sent_at

    def finish(self) -> None:
        """Closes whatever was still open when the session shut down."""
        for who in list(self._speaking_since):
            self._track_speech(who, False, time.time())
        for call in list(self._unreported_calls.values()):
            self._report_tool_call(call, None)

    def complete_turn(self) -> None:
        """Reports the exchange that the caller's last turn began, once."""
        if self._open_turn is None:
            return
        self._refresh()
        (asked, *answers), self._open_turn = self._live_record.turns[self._open_turn :], None
        snapshot = self._live_record.snapshot
        exchange = Exchange(
            text=asked.text,
            reply=" ".join(turn.text for turn in answers),
            tool_calls=asked.tool_calls,
            latency_ms=self._latency_ms,
            agent=snapshot.agent,
            awaiting=snapshot.awaiting,
            state=snapshot.state,
        )
        self._live_record.emit("turn_completed", exchange)

    def _on_user_state(self, event: lk.UserStateChangedEvent) -> None:
        self._track_speech("user", event.new_state == "speaking", event.created_at)

    def _on_agent_state(self, event: lk.AgentStateChangedEvent) -> None:
        if self._live_record.has_audio:
            self._track_speech("agent", event.new_state == "speaking", event.created_at)
        if event.new_state == "thinking":
            self._live_record.emit("agent_thinking", Mark())
        elif event.new_state == "speaking":
            self._answered(event.created_at)

    def _track_speech(self, who: str, speaking: bool, at: float) -> None:
        if speaking:
            self._speaking_since[who] = at
            self._live_record.emit(f"{who}_speech_start", Mark())
        elif (since := self._speaking_since.pop(who, None)) is not None:
            self._live_record.count(f"{who}_speech_ms", _ms(at - since))
            self._live_record.emit(f"{who}_speech_end", Speech(duration_ms=_ms(at - since)))

    def _answered(self, at: float) -> None:
        if self._open_turn is not None and self._latency_ms is None and self._caller_finished_at is not None:
            self._latency_ms = _ms(at - self._caller_finished_at)
            self._live_record.measure("total", at - self._caller_finished_at)

    def _on_item(self, event: lk.ConversationItemAddedEvent) -> None:
        item = event.item
        if isinstance(item, lk.llm.AgentHandoff) and item.old_agent_id:
            self._live_record.emit("handoff", Handoff(from_agent=item.old_agent_id, to_agent=item.new_agent_id))
        elif isinstance(item, lk.llm.ChatMessage) and item.text_content:
            (self._on_user_message if item.role == "user" else self._on_agent_message)(item)

    def _on_user_message(self, message: lk.llm.ChatMessage) -> None:
        self.complete_turn()
        self._open_turn, self._latency_ms = len(self._live_record.turns), None
        self._caller_finished_at = message.metrics.get("stopped_speaking_at", self._caller_finished_at)
        if (delay_s := message.metrics.get("transcription_delay")) is not None:
            self._live_record.measure("stt", delay_s)
        self._live_record.add_turn(self._turn(message))

    def _on_agent_message(self, message: lk.llm.ChatMessage) -> None:
        self._answered(time.time())
        if (first_audio_s := message.metrics.get("tts_node_ttfb")) is not None:
            self._live_record.measure("tts", first_audio_s)
        if message.interrupted and not self.closing:
            self._live_record.count("interruptions")
            self._live_record.emit("interruption", Cut(played=message.text_content or ""))
        self._live_record.add_turn(self._turn(message))

    def _turn(self, message: lk.llm.ChatMessage) -> Turn:
        started = message.metrics.get("started_speaking_at", message.created_at)
        stopped = message.metrics.get("stopped_speaking_at", started)
        return Turn(
            role="user" if message.role == "user" else "agent",
            text=message.text_content or "",
            timestamp=datetime.fromtimestamp(started, UTC),
            duration_ms=_ms(stopped - started) if self._live_record.has_audio else 0,
            interrupted=message.interrupted,
            speaker=message.extra.get(SPEAKER),
        )

    def _on_tool_progress(self, event: ToolExecutionUpdatedEvent) -> None:
        update = event.update
        if update.type == "tool_call_started":
            call = update.function_call
            self._tool_started_at[call.call_id] = event.created_at
            self._unreported_calls[call.call_id] = call
            self._live_record.emit("tool_started", ToolStart(name=call.name, arguments=_arguments(call)))
        elif update.type == "tool_call_ended" and (started := self._tool_started_at.pop(update.call_id, None)):
            self._tool_duration_ms[update.call_id] = _ms(event.created_at - started)
            if update.status == "cancelled" and (cancelled := self._unreported_calls.get(update.call_id)):
                self._cancelled_calls.add(update.call_id)
                self._report_tool_call(cancelled, None)

    def _on_tools_executed(self, event: lk.FunctionToolsExecutedEvent) -> None:
        for call, output in event.zipped():
            if call.call_id not in self._cancelled_calls:
                self._report_tool_call(call, output)

    def _report_tool_call(self, call: lk.llm.FunctionCall, output: lk.llm.FunctionCallOutput | None) -> None:
        self._unreported_calls.pop(call.call_id, None)
        error = UNFINISHED if output is None else output.output if output.is_error else None
        self._live_record.add_tool_call(
            ToolCall(
                name=call.name,
                arguments=_arguments(call),
                result=output.output if output and error is None else None,
                error=error,
                duration_ms=self._tool_duration_ms.pop(call.call_id, 0),
            )
        )
        if error is not None:
            self._live_record.report_error("tool", HostlineError(f"The tool {call.name} failed."))

    def _on_llm_metrics(self, metrics: LLMMetrics) -> None:
        if metrics.ttft >= 0:
            self._live_record.measure("llm", metrics.ttft)


def _arguments(call: lk.llm.FunctionCall) -> dict[str, Any]:
    try:
        arguments = json.loads(call.arguments or "{}")
    except ValueError:
        arguments = None
    return arguments if isinstance(arguments, dict) else {"unparsed": call.arguments}


def _stage_of(source: object) -> str:
    stages = {"stt": lk.stt.STT, "llm": lk.llm.LLM, "tts": lk.tts.TTS}
    return next((stage for stage, kind in stages.items() if isinstance(source, kind)), "session")


def _ms(seconds: float) -> int:
    return max(0, round(seconds * 1000))
