"""An agent's ambience for as long as it has the call, and a thinking sound while a tool is slow."""

import asyncio
from collections.abc import Coroutine
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from livekit import agents as lk

from hostline.conversation import BaseAgent, stock_lines
from hostline.conversation.agent_session import AnyAgentSession
from hostline.support.audio import read_audio
from hostline.support.errors import HostlineError
from hostline.transports.playout import Backdrop, Samples
from hostline.voice.activity import Activity

# Whatever a file's own loudness, it is played about 20 dB under speech.
AMBIENCE_RMS = 300
THINKING_RMS = 350
CHIME_HZ = (523, 659)
CHIME_EVERY_S = 1.6


class BackgroundSound:
    def __init__(
        self, session: AnyAgentSession, activity: Activity, backdrop: Backdrop, thinking: Literal["on", "off"] | Path
    ) -> None:
        self._session = session
        self._activity = activity
        self._backdrop = backdrop
        self._thinking = thinking
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._was_using_tools = False
        self._agent: lk.Agent | None = None
        activity.watch(self._on_activity)
        activity.watch(self._follow_agent)
        self._follow_agent()

    async def aclose(self) -> None:
        await lk.utils.aio.cancel_and_wait(*self._tasks.values())

    def _follow_agent(self) -> None:
        session = self._session
        if session.is_closing or session.is_handing_off or session.task_depth or session.current_agent is self._agent:
            return
        self._agent = agent = session.current_agent
        sound = agent.ambience() if isinstance(agent, BaseAgent) else None
        self._start("ambience", self._play("ambience", sound, AMBIENCE_RMS))

    def _on_activity(self) -> None:
        using = self._activity.using_tools and self._thinking != "off" and not self._activity.closing
        if using != self._was_using_tools:
            self._was_using_tools = using
            self._start("thinking", self._play_thinking() if using else self._play("thinking", None, 0))

    def _start(self, layer: str, work: Coroutine[Any, Any, None]) -> None:
        if layer in self._tasks:
            self._tasks[layer].cancel()
        self._tasks[layer] = asyncio.create_task(work)

    async def _play_thinking(self) -> None:
        await asyncio.sleep(stock_lines.HOLD_AFTER_S)
        await self._play("thinking", self._thinking if isinstance(self._thinking, Path) else "chime", THINKING_RMS)

    async def _play(self, layer: str, sound: Path | Literal["chime"] | None, rms: int) -> None:
        try:
            samples = await asyncio.to_thread(_prepare, sound, self._backdrop.sample_rate, rms) if sound else None
            self._backdrop.play(layer, samples)
        except HostlineError as error:
            self._backdrop.play(layer, None)
            self._session.call.report_error(layer, error)


def _prepare(sound: Path | Literal["chime"], rate: int, rms: int) -> Samples:
    edited_at = sound.stat().st_mtime_ns if isinstance(sound, Path) and sound.exists() else 0
    return _load(sound, edited_at, rate, rms)


@lru_cache(maxsize=16)
def _load(sound: Path | Literal["chime"], _edited_at: int, rate: int, rms: int) -> Samples:
    samples = np.frombuffer(read_audio(sound, rate), np.int16) if isinstance(sound, Path) else _chime(rate)
    level = np.sqrt(np.square(samples, dtype=np.float64).mean()) if len(samples) else 0
    return (samples * (rms / level)).astype(np.float32) if level else np.zeros(rate, np.float32)


def _chime(rate: int) -> Samples:
    """Two soft notes."""
    at_s = np.arange(round(CHIME_EVERY_S * rate)) / rate
    since = [np.maximum(0, at_s - 0.3 * order) for order in range(len(CHIME_HZ))]
    notes = (np.sin(2 * np.pi * hz * s) * s * np.exp(-12 * s) for hz, s in zip(CHIME_HZ, since, strict=True))
    return np.asarray(sum(notes), np.float32)
