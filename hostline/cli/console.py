"""`console`: talk to the app in the terminal."""

import asyncio
import sys
from collections.abc import Coroutine
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from hostline.cli.display import Display
from hostline.cli.keyboard import BACKSPACE, SPACE, TAB, LineEditor, has_keys, read_lines, single_keys
from hostline.cli.startup import chosen_venue, on_termination, open_manager
from hostline.sessions.config import SessionConfig
from hostline.sessions.manager import SessionManager
from hostline.sessions.session import Session
from hostline.support.errors import HostlineError, InvalidRequest, SessionEnded
from hostline.transports.sound_device import SoundDevice


def run_console(app_file: Path, *, typed: bool, push_to_talk: bool = False, venue: str | None = None) -> None:
    manager = open_manager(app_file, quiet=True)
    config = SessionConfig(venue=chosen_venue(manager, venue), push_to_talk=push_to_talk or None)
    asyncio.run(_run(manager, config, typed=typed))


async def _run(manager: SessionManager, config: SessionConfig, *, typed: bool) -> None:
    async with manager:
        session = await manager.create(config)
        await Console(manager, session).run(typed=typed)
    if session.status == "failed" or session.record.end_reason == "transport_error":
        raise HostlineError(f"The call failed ({session.record.end_reason}). Run `check` to try each service.")


class Console:
    def __init__(self, manager: SessionManager, session: Session) -> None:
        self._runtime = manager.runtime
        self._session = session
        self._display = Display()
        self._editor = LineEditor()
        self._device: SoundDevice | None = None
        self._push_to_talk = session.config.chosen("push_to_talk", manager.runtime.settings)
        self._talking = False
        self._background: set[asyncio.Task[None]] = set()

    async def run(self, *, typed: bool) -> None:
        for caution in self._runtime.cautions:
            self._display.note(caution)
        if not typed and not sys.stdin.isatty():
            problem = await asyncio.to_thread(SoundDevice.problem)
            self._display.note(f"{problem or 'The input is piped.'} Going on with typed turns.")
        elif not typed:
            await self._switch()
        if self._device is None:
            await self._warm_up(audio=False)
            await self._session.start()
        with single_keys() if has_keys() else nullcontext():
            if has_keys():
                self._display.redraw_prompt = self._editor.draw
                self._display.note("Tab switches between voice and typing. Ctrl-C hangs up.")
            reading = asyncio.create_task(self._read())
            on_termination(reading.cancel)
            await self._display.follow(self._session)
            reading.cancel()
            with suppress(asyncio.CancelledError, SessionEnded):
                await reading

    async def _read(self) -> None:
        try:
            self._set_prompt()
            async for entry in self._editor.entries() if has_keys() else read_lines():
                if entry == TAB and has_keys():
                    await self._switch()
                elif entry in self._editor.commands:
                    self._press(entry)
                elif entry.strip() and self._device:
                    self._in_background(self._send(entry))  # The keyboard stays live while the agent speaks.
                elif entry.strip():
                    await self._send(entry)
        finally:
            await self._session.stop("caller_hung_up")

    async def _send(self, text: str) -> None:
        try:
            await self._session.send_text(text)
        except InvalidRequest as error:
            self._display.note(str(error))

    def _press(self, key: str) -> None:
        """A terminal does not report a key's release, so the space bar is pressed once to talk and again to send."""
        self._session.control("cancel" if key == BACKSPACE else "release" if self._talking else "press")
        self._talking = key == SPACE and not self._talking
        self._set_prompt()

    async def _switch(self) -> None:
        """Between voice and typing. The first switch to voice opens the sound device."""
        if self._device:
            self._press(BACKSPACE)
            self._device.muted = not self._device.muted
            self._session.control("mute" if self._device.muted else "unmute")
        elif problem := await asyncio.to_thread(SoundDevice.problem):
            self._display.note(f"{problem} Going on with typed turns.")
        else:
            await self._warm_up(audio=True)
            device = SoundDevice()
            try:
                await self._session.start(device)
                self._device = device
            except HostlineError as error:
                self._display.note(f"{error} Going on with typed turns.")
        self._set_prompt()

    async def _warm_up(self, *, audio: bool) -> None:
        """Waits for any downloads, then lets the models load while the greeting begins."""
        await self._runtime.providers.fetch(SessionConfig(), audio=audio)
        self._in_background(asyncio.to_thread(self._runtime.warm_up, audio=audio))

    def _in_background(self, work: Coroutine[Any, Any, None]) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            self._background.discard(task)
            if not task.cancelled() and (error := task.exception()) and not isinstance(error, SessionEnded):
                self._display.note(str(error))

        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(finished)

    def _set_prompt(self) -> None:
        by_voice = self._device and not self._device.muted
        self._editor.commands = (SPACE, BACKSPACE) if by_voice and self._push_to_talk else ()
        if self._editor.commands:
            self._editor.prompt = "(talking: space sends, backspace cancels) " if self._talking else "(space to talk) "
        else:
            self._editor.prompt = "(listening) " if by_voice else "(type) "
