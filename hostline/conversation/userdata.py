"""The state that a call's agents and tools share."""

import dataclasses
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, ClassVar, get_type_hints

from livekit.agents import Agent
from pydantic import BaseModel, ConfigDict, PydanticUserError, TypeAdapter, ValidationError

from hostline.support.errors import HostlineError

AGENTS_KEY = ":agents"


class Userdata(BaseModel):
    """Subclass it with your own fields. They are saved as the call goes and restored when it resumes.

    A field declared with `Field(exclude=True)` is not saved: use one for a service that tools need.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True)

    unlisted: ClassVar[set[str]] = set()
    """Fields that are saved, but left out of the session record's `state`."""

    def vocabulary(self) -> list[str]:
        """Words that callers are likely to say and a transcriber may not know."""
        return []

    def likely_words(self) -> list[str]:
        """Those of them that are likely just now, for a transcriber that is told before each turn."""
        return self.vocabulary()

    def pronunciations(self) -> Mapping[str, str]:
        """Words that a voice would get wrong, each with a spelling that it gets right."""
        return {}

    def voice_names(self) -> Mapping[str, str]:
        """This call's voice at each provider, for agents that have none of their own."""
        return {}

    def phone_region(self) -> str:
        """Where callers' phone numbers are from, which tells when one has been read out in full."""
        return "US"

    def listed(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude=self.unlisted)

    def saved(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def unwrapped(self) -> Any:
        """What agents and tools know as `userdata`."""
        return self

    def restore(self, saved: Mapping[str, Any]) -> None:
        restored = self.model_validate(dict(self) | dict(saved))
        for field, value in restored:
            setattr(self, field, value)


class PlainUserdata(Userdata):
    """Holds an app's own dataclass or pydantic model. Fields that are not data, such as clients, are not saved."""

    value: Any

    def listed(self) -> dict[str, Any]:
        return {
            name: adapter.dump_python(getattr(self.value, name, None), mode="json", warnings=False, fallback=_left_out)
            for name, adapter in data_fields(self.value.__class__).items()
        }

    def saved(self) -> dict[str, Any]:
        """A field that holds an agent, such as the one to go back to, is saved as that agent's id."""
        held = {name: each.id for name, each in getattr(self.value, "__dict__", {}).items() if isinstance(each, Agent)}
        return self.listed() | ({AGENTS_KEY: held} if held else {})

    def restore_agents(self, saved: Mapping[str, Any], agents: Mapping[str, Callable[[], Agent]]) -> None:
        for name, agent_id in saved.get(AGENTS_KEY, {}).items():
            if agent_id in agents and hasattr(self.value, name):
                object.__setattr__(self.value, name, agents[agent_id]())

    def unwrapped(self) -> Any:
        return self.value

    def restore(self, saved: Mapping[str, Any]) -> None:
        now = self.listed()
        for name, adapter in data_fields(self.value.__class__).items():
            # An unchanged field keeps its value, with whatever could not be saved of it.
            if name in saved and (value := saved[name]) != now[name]:
                with suppress(ValidationError):  # Nothing holds a dataclass to its annotations.
                    value = adapter.validate_python(value)
                object.__setattr__(self.value, name, value)


@cache
def data_fields(kind: type) -> dict[str, TypeAdapter[Any]]:
    if issubclass(kind, BaseModel):
        types: dict[str, Any] = {
            name: field.annotation for name, field in kind.model_fields.items() if not field.exclude
        }
    elif dataclasses.is_dataclass(kind):
        try:
            hints = get_type_hints(kind)
        except NameError as error:
            raise HostlineError(f"{kind.__name__} cannot be saved, since {error}. Import it at run time.") from None
        types = {field.name: hints[field.name] for field in dataclasses.fields(kind)}
    else:
        raise HostlineError(f"A {kind.__name__} cannot be saved as userdata. Use a dataclass or a pydantic model.")
    adapters: dict[str, TypeAdapter[Any]] = {}
    for name, annotation in types.items():
        with suppress(PydanticUserError):
            adapters[name] = TypeAdapter(annotation)
    return adapters


def _left_out(_value: object) -> None:
    return None
