"""Plays a scenario against a database of its own."""

import asyncio
import json
import tempfile
from dataclasses import dataclass, field
from typing import Any

import httpx2

from hostline.app import App
from hostline.offline.cards import Intent
from hostline.offline.turn import LIKELY, SURE
from hostline.scenarios.format import Scenario, Step
from hostline.server.api import create_api
from hostline.sessions.manager import SessionManager
from hostline.sessions.session import Session
from hostline.support.data_folder import operator_key
from hostline.support.errors import SessionEnded
from hostline.support.settings import Settings

MOST_SCORES = 5


@dataclass
class Verdict:
    problems: list[str] = field(default_factory=list)
    dialogue: list[str] = field(default_factory=list)


async def run_scenario(scenario: Scenario, app: App, settings: Settings) -> Verdict:
    """Only the providers and tools of `settings` are used. Nothing reaches its database, webhooks or endpoints."""
    with tempfile.TemporaryDirectory() as folder:
        own = {"data_dir": folder, "database_url": None} | scenario.model_dump(
            include={"now", "venue"}, exclude_none=True
        )
        isolated = Settings.model_validate(dict(settings) | own)
        async with SessionManager(app, isolated, send_webhooks=False) as manager:
            await asyncio.to_thread(manager.runtime.warm_up, audio=False)
            async with httpx2.AsyncClient(
                transport=httpx2.ASGITransport(create_api(manager)),
                base_url="http://scenario",
                headers={"Authorization": f"Bearer {operator_key(isolated)}"},
            ) as staff:
                return await _Run(scenario, manager, staff).play()


class _Run:
    def __init__(self, scenario: Scenario, manager: SessionManager, staff: httpx2.AsyncClient) -> None:
        self._scenario = scenario
        self._manager = manager
        self._staff = staff
        self._sessions: list[Session] = []
        self._code = ""
        self._verdict = Verdict()
        self._rankings: list[list[Intent]] = []
        manager.runtime.providers.matcher.on_ranked = self._rankings.append

    async def play(self) -> Verdict:
        try:
            for step in self._scenario.steps:
                await self._take(step)
        except SessionEnded:
            self._verdict.problems.append("The call ended before its last turn.")
        await self._grade()
        return self._verdict

    async def _take(self, step: Step) -> None:
        if step.call or (step.say and not self._sessions):
            self._sessions.append(await self._manager.create(step.call))
            self._verdict.dialogue.append("(a new call)")
        if step.staff:
            method, _, path = step.staff.partition(" ")
            response = await self._staff.request(method, path.replace("{code}", self._code), json=step.body)
            if response.is_error:
                self._verdict.problems.append(f"{step.staff} gave {response.status_code}: {response.text}")
            elif response.content:
                self._note_code(response.json())
        if step.say:
            await self._say(step, step.say.replace("{code}", self._code))

    async def _say(self, step: Step, text: str) -> None:
        self._rankings.clear()
        result = await self._sessions[-1].send_text(text)
        self._note_code(result.session.state)
        called = [
            f"        {_written(call.name, call.arguments)}{f' failed: {call.error}' if call.error else ''}"
            for call in result.tool_calls
        ]
        self._verdict.dialogue += [f"Caller: {text}", *self._considered(), *called, f"Agent:  {result.reply}"]
        reply, record = result.reply.lower(), result.session
        problems = [f"did not hear {phrase!r}" for phrase in step.hears if phrase.lower() not in reply]
        problems += [f"heard {phrase!r}" for phrase in step.never_hears if phrase.lower() in reply]
        for name in ("awaiting", "agent"):
            if (wanted := getattr(step, name)) and getattr(record, name) != wanted:
                problems.append(f"{name} was {getattr(record, name)!r}, not {wanted!r}")
        problems += _differences(step.state, record.state)
        if step.tool_calls is not None:
            expected, made = ([call.model_dump() for call in calls] for calls in (step.tool_calls, result.tool_calls))
            if not matches(expected, made):
                problems.append(f"called {_listed(made)}, not {_listed(expected)}")
        self._verdict.problems += [f"After {text!r}: {problem}." for problem in problems]

    def _considered(self) -> list[str]:
        """How the offline model scored the tools for this turn, if it was the one to choose by their examples."""
        if not (self._rankings and self._rankings[0]):
            return []
        scores = ", ".join(f"{intent.card.name} {intent.score:.2f}" for intent in self._rankings[0][:MOST_SCORES])
        return [f"        considered: {scores} (likely from {LIKELY}, sure from {SURE})"]

    def _note_code(self, data: object) -> None:
        if isinstance(data, dict):
            self._code = data.get("code") or self._code
            for value in data.values():
                self._note_code(value)

    async def _grade(self) -> None:
        stored = ""
        for kind, expected in self._scenario.rows.items():
            actual = await self._rows(kind)
            stored += json.dumps(actual, ensure_ascii=False)
            if actual is None:
                self._verdict.problems.append(f"rows.{kind} needs a route GET /v1/{kind}, or an export of that name.")
            elif not matches(expected, actual):
                self._verdict.problems.append(f"{kind} should be {expected}, but are {actual}.")
        last_state = self._sessions[-1].record.state if self._sessions else {}
        self._verdict.problems += [f"At the end: {each}." for each in _differences(self._scenario.state, last_state)]
        for session in self._sessions:
            await session.stop()
            stored += session.snapshot.model_dump_json() + str([event async for event in session.events()])
        self._verdict.problems += [f"{text!r} was stored." for text in self._scenario.never_stored if text in stored]

    async def _rows(self, kind: str) -> Any:
        response, runtime = await self._staff.get(f"/v1/{kind}"), self._manager.runtime
        if response.status_code == 404 and (export := runtime.exports.get(kind)):
            records = await asyncio.to_thread(lambda: list(export.records(runtime.services)))
            return [record.model_dump(mode="json") for record in records]
        return response.json().get("items")


def _differences(expected: dict[str, Any], state: dict[str, Any]) -> list[str]:
    wrong = [key for key, value in expected.items() if not matches(value, state.get(key))]
    return [f"state.{key} was {state.get(key)!r}, not {expected[key]!r}" for key in wrong]


def _written(name: str, arguments: dict[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})"


def _listed(calls: list[dict[str, Any]]) -> str:
    return " and ".join(_written(call["name"], call["arguments"]) for call in calls) or "no tool"


def matches(expected: Any, actual: Any) -> bool:
    """A table need only name the fields that matter. A list must match in full, in any order."""
    if isinstance(expected, dict):
        return isinstance(actual, dict) and all(matches(value, actual.get(key)) for key, value in expected.items())
    if not isinstance(expected, list):
        return bool(expected == actual)
    if not isinstance(actual, list) or len(expected) != len(actual):
        return False
    return not expected or any(
        matches(expected[0], item) and matches(expected[1:], actual[:at] + actual[at + 1 :])
        for at, item in enumerate(actual)
    )
