"""Checks on a caller who has gone quiet, and in the end hangs up."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from livekit.agents.utils import aio

from hostline.conversation import pending_question, stock_lines
from hostline.conversation.call import CallSession
from hostline.conversation.speaker import Speaker
from hostline.support.clock import within
from hostline.voice.activity import Activity

# For a caller who has asked for a moment, or switched their microphone off.
PATIENT_FACTOR = 6


class SilenceWatch:
    """Only words count as a sign of life, so a noisy line is hung up on too."""

    def __init__(
        self, session: CallSession, activity: Activity, lull: asyncio.Event, limit_s: float, leave: Callable[[], None]
    ) -> None:
        self._session = session
        self._activity = activity
        self._lull = lull
        self._limit_s = limit_s
        self._leave = leave
        self._stirred = asyncio.Event()
        self._checked_in = False
        self._muted = False
        activity.watch(self._stirred.set)
        self._watching = asyncio.create_task(self._watch())

    def heard_words(self) -> None:
        self._checked_in = False
        self._stirred.set()

    def set_muted(self, muted: bool) -> None:
        self._muted = muted
        self.heard_words()

    async def aclose(self) -> None:
        await aio.cancel_and_wait(self._watching)

    async def _watch(self) -> None:
        while self._limit_s and not self._activity.closing:
            await self._activity.settled()
            await asyncio.sleep(0)
            self._stirred.clear()
            patient = self._muted or self._session.call.caller_wants_time
            with suppress(TimeoutError):
                await within(self._stirred.wait(), self._limit_s * (PATIENT_FACTOR if patient else 1))
            if not self._stirred.is_set():
                await self._lull.wait()  # A sound that is still going on may turn out to be words.
            if not (self._stirred.is_set() or self._activity.busy or self._activity.leaving):
                with suppress(RuntimeError):  # The call may be closing.
                    self._speak_up()

    def _speak_up(self) -> None:
        self._session.call.caller_wants_time = False
        translated = self._session.call.language.translated
        if self._checked_in:
            self._session.say(translated(stock_lines.NOBODY_THERE))
            self._leave()
            return
        # The question comes last, so that a yes answers it and not "Are you still there?".
        agent, pending = self._session.current_agent, pending_question(self._session.history.items)
        question = pending.question if pending else (agent if isinstance(agent, Speaker) else Speaker()).open_question()
        self._session.say(f"{translated(stock_lines.CHECK_IN)} {translated(question.text)}")
        self._checked_in = True
