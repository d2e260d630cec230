"""Scenario files. docs/build-an-app.md describes each key."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from hostline.sessions.config import SessionConfig
from hostline.support.errors import HostlineError
from hostline.support.files import TomlFile, explain

Phrases = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


class ExpectedCall(Part):
    name: str
    arguments: dict[str, Any] = {}


ExpectedCalls = list[
    Annotated[ExpectedCall, BeforeValidator(lambda call: {"name": call} if isinstance(call, str) else call)]
]


class Step(Part):
    """One thing that happens, in this order: a new call, a staff request, a typed turn and its checks."""

    call: SessionConfig | None = None
    staff: str | None = Field(default=None, pattern=r"^(POST|PUT|PATCH|DELETE) /")
    body: dict[str, Any] | None = None
    say: str | None = None
    hears: Phrases = []
    never_hears: Phrases = []
    awaiting: str | None = None
    agent: str | None = None
    state: dict[str, Any] = {}
    tool_calls: ExpectedCalls | None = None

    @model_validator(mode="after")
    def _checks_need_a_turn(self) -> Self:
        if not self.say and (checks := self.model_fields_set & {"state", "tool_calls"}):
            raise ValueError(f"has {min(checks)}, which needs a say in the same step")
        return self


class Scenario(Part):
    name: str
    now: str | None = None
    venue: Path | None = None
    steps: list[Annotated[Step, BeforeValidator(lambda step: {"say": step} if isinstance(step, str) else step)]]
    rows: dict[Annotated[str, Field(pattern=r"^[a-z_-]+$")], list[dict[str, Any]]] = {}
    state: dict[str, Any] = {}
    never_stored: Phrases = []


def load_scenarios(path: Path) -> list[Scenario]:
    """Keys outside any `[[scenario]]` are defaults for all of them."""
    file = TomlFile(path)
    defaults = {key: value for key, value in file.values.items() if key != "scenario"}
    entries = file.values.get("scenario")
    if not isinstance(entries, list) or not entries or not all(isinstance(entry, dict) for entry in entries):
        raise HostlineError(f"{path} has no [[scenario]] table.")
    scenarios = []
    for number, entry in enumerate(entries, 1):
        try:
            scenario = Scenario.model_validate(defaults | entry)
        except ValidationError as error:
            problem = error.errors()[0]
            key, known = ".".join(map(str, problem["loc"])), [*Scenario.model_fields, *Step.model_fields]
            raise HostlineError(f"{path}, scenario {number}: {key} {explain(problem, known)}") from error
        scenario.venue = scenario.venue and path.parent / scenario.venue
        scenarios.append(scenario)
    return scenarios
