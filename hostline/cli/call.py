"""`call`: a scripted call, through the same session as any other."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hostline.cli.display import Display
from hostline.cli.startup import CALLER_VOICE, chosen_venue, on_termination, open_manager
from hostline.sessions.config import SessionConfig, check_message
from hostline.sessions.manager import SessionManager
from hostline.sessions.session import Session
from hostline.support.audio import StereoRecorder, read_audio, resample
from hostline.support.errors import HostlineError, SessionEnded
from hostline.transports.scripted import ScriptedCaller

SAMPLE_RATE = 24_000
PAUSE_S = 0.3
UNHEARD_AFTER_S = 6


def run_call(
    app_file: Path,
    turns: Sequence[str | Path],
    *,
    typed: bool,
    out: Path | None,
    as_json: bool,
    venue: str | None = None,
) -> None:
    # Everything that can be wrong with the arguments is found before the call begins.
    script = [read_audio(turn, SAMPLE_RATE) if isinstance(turn, Path) else turn for turn in turns]
    for turn in turns:
        if isinstance(turn, str):
            check_message(turn, None)
        elif out and out.exists() and out.samefile(turn):
            raise HostlineError(f"{out} is one of the turns, and would be overwritten. Choose another --out.")
    recorder = StereoRecorder(out, SAMPLE_RATE) if out else None
    manager = open_manager(app_file, quiet=True)
    config = SessionConfig(venue=chosen_venue(manager, venue))
    script = script or list(manager.runtime.app.sample_call)
    if not script:
        raise HostlineError("This app has no sample call. Give the turns with --say or --wav.")
    caller = None if typed else ScriptedCaller(SAMPLE_RATE, recorder)
    try:
        session = asyncio.run(_call(manager, config, script, caller, as_json))
    finally:
        if recorder:
            recorder.close()
    if as_json:
        print(session.record.model_dump_json(indent=2))
    if session.status == "failed":
        raise HostlineError(f"The call failed ({session.record.end_reason}). Run `check` to try each service.")


async def _call(
    manager: SessionManager,
    config: SessionConfig,
    script: Sequence[str | bytes],
    caller: ScriptedCaller | None,
    as_json: bool,
) -> Session:
    async with manager:
        if caller and any(isinstance(turn, str) for turn in script):
            await asyncio.to_thread(manager.runtime.providers.voice(CALLER_VOICE).fetch)
        await manager.runtime.providers.fetch(config, audio=caller is not None)
        warming = asyncio.create_task(asyncio.to_thread(manager.runtime.warm_up, audio=caller is not None))
        session = await manager.create(config)
        await session.start(caller)
        playing = asyncio.create_task(_play(manager, session, script, caller, warming))
        on_termination(playing.cancel)
        await Display(silent=as_json).follow(session)
        playing.cancel()
        with suppress(asyncio.CancelledError, SessionEnded):
            await playing
        return session


async def _play(
    manager: SessionManager,
    session: Session,
    script: Sequence[str | bytes],
    caller: ScriptedCaller | None,
    warming: asyncio.Task[None],
) -> None:
    def voiced(turn: str | bytes) -> bytes:
        if isinstance(turn, bytes):
            return turn
        voice = manager.runtime.providers.voice(CALLER_VOICE)
        return resample(voice.synthesize(turn, steady=True), voice.sample_rate, SAMPLE_RATE)

    try:
        await warming
        for turn in script:
            if caller is None:
                await session.send_text(str(turn))
                continue
            pcm, _ = await asyncio.gather(asyncio.to_thread(voiced, turn), session.wait_until_quiet())
            await speak(session, caller, pcm)
    finally:
        await session.stop("caller_hung_up")


async def speak(session: Session, caller: ScriptedCaller, pcm: bytes) -> None:
    """Plays one turn, and waits until the agent has answered it or plainly has not heard it."""
    await asyncio.sleep(PAUSE_S)
    before = session.last_event_id
    await caller.say(pcm)
    with suppress(TimeoutError):
        async with asyncio.timeout(UNHEARD_AFTER_S):
            awaiting_transcript = True
            async for event in session.events(before):
                if event.type in ("user_speech_start", "user_transcript"):
                    awaiting_transcript = event.type == "user_speech_start"
                if not awaiting_transcript and event.id == session.last_event_id:
                    break
    await session.wait_until_quiet()
    await asyncio.sleep(PAUSE_S)
