"""Turns a phone's keys into the caller's turns."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from livekit.agents.utils import aio

from hostline.conversation import stock_lines
from hostline.conversation.call import CallSession
from hostline.language import N_, parse_phone
from hostline.voice.activity import Activity
from hostline.voice.expectation import ANYTHING_ELSE, YES_OR_NO, expected_answer

ANSWERS = {"1": N_("Yes."), "2": N_("No.")}
LONG_NUMBERS = ("phone", "digits")
PAUSE_S = 1.2
LONG_PAUSE_S = 4
MOST_DIGITS = 20
MOST_WAITING = 10


class Keypad:
    """`#` ends a number, and `*` starts it again. Typed chat joins the same queue, so that turns stay in order."""

    def __init__(self, session: CallSession, activity: Activity, answer: Callable[[str], Awaitable[None]]) -> None:
        self._session = session
        self._activity = activity
        self._answer = answer
        self._digits = ""
        self._timer: asyncio.TimerHandle | None = None
        self._turns: set[asyncio.Task[None]] = set()
        self._in_order = asyncio.Lock()

    def press(self, key: str) -> None:
        if len(key) != 1 or key not in "0123456789*#":
            return
        if self._timer:
            self._timer.cancel()
        expected = expected_answer(self._session)
        self._digits = "" if key == "*" else self._digits + key.strip("#")
        is_whole = {
            "phone": bool(parse_phone(self._digits, self._session.call.userdata.phone_region())),
            YES_OR_NO: True,
            ANYTHING_ELSE: True,
            "": self._digits == "0",
        }.get(expected)
        if key == "#" or is_whole or len(self._digits) >= MOST_DIGITS:
            self._finish(expected)
        elif self._digits:
            pause_s = LONG_PAUSE_S if expected in LONG_NUMBERS else PAUSE_S
            self._timer = asyncio.get_running_loop().call_later(pause_s, self._finish, expected)

    def enter(self, text: str) -> None:
        if len(self._turns) < MOST_WAITING:
            self._turns.add(task := asyncio.create_task(self._take_turn(text)))
            task.add_done_callback(self._turns.discard)

    async def aclose(self) -> None:
        if self._timer:
            self._timer.cancel()
        await aio.cancel_and_wait(*self._turns)

    def _finish(self, expected: str) -> None:
        digits, self._digits = self._digits, ""
        words = self._session.call.language.gettext
        if digits == "0":
            self.enter(words(stock_lines.KEY_FOR_A_PERSON))
        elif digits:
            self.enter(words(ANSWERS.get(digits, digits)) if expected in (YES_OR_NO, ANYTHING_ELSE) else digits)

    async def _take_turn(self, text: str) -> None:
        async with self._in_order:
            if self._activity.working or self._activity.protected:
                await self._activity.settled()
        with suppress(RuntimeError):  # The call may be closing.
            await self._answer(text)
