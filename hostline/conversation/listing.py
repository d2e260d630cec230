"""The agents that an app lists: their names, how each is made, and what cannot be run."""

import inspect
import sys
from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeGuard, get_type_hints

from livekit.agents import Agent, AgentTask, get_job_context, inference, llm

from hostline.compat.agent_hooks import default_id
from hostline.conversation.agent import BaseAgent
from hostline.support.errors import HostlineError

Listed = Callable[..., Agent]
"""An agent's class, or a function that makes the agent, from nothing or from the call's userdata."""


def is_base_agent(listed: object) -> TypeGuard[type[BaseAgent[Any]]]:
    return isinstance(listed, type) and issubclass(listed, BaseAgent)


def required_arguments(function: Callable[..., object]) -> list[str]:
    return [
        name
        for name, each in inspect.signature(function).parameters.items()
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]


def make_agent(listed: Listed, userdata: object = None) -> Agent:
    required = required_arguments(listed)
    if required == ["chat_ctx"]:
        return listed(chat_ctx=llm.ChatContext.empty())
    return listed(userdata) if required else listed()


def needs_userdata(listed: Listed) -> bool:
    return required_arguments(listed) not in ([], ["chat_ctx"])


def check_listed(listed: Any) -> None:
    """What can be told without making the agent."""
    if not callable(listed) or (isinstance(listed, type) and not issubclass(listed, Agent)):
        raise HostlineError(
            "An App's agents are subclasses of BaseAgent or of LiveKit's Agent, or functions that make one, as in "
            "App(agents=[Valet]). Each call needs an agent of its own."
        )
    if isinstance(listed, type):
        _check_class(listed)
    if not needs_userdata(listed):
        return
    required = required_arguments(listed)
    if isinstance(listed, type):
        raise HostlineError(
            f"{listed.__name__} cannot be made without {required[0]}. List a function that makes it, as in "
            f"App(agents=[lambda: {listed.__name__}({required[0]}=...)])."
        )
    kind = _returned_class(listed)
    if len(required) > 1 or kind is None:
        raise HostlineError(
            "A function in an App's agents takes nothing, or takes the call's userdata and names the class that it "
            "returns, as in: def billing(userdata) -> Billing."
        )
    _check_class(kind)


def identify(listed: Listed) -> tuple[str, type[Agent]]:
    """Its name and its class. An agent's name is its `id`, so one of LiveKit's is made to find out, and is checked."""
    if is_base_agent(listed):
        return listed.name, listed
    if needs_userdata(listed) and (kind := _returned_class(listed)):
        return (kind.name if issubclass(kind, BaseAgent) else default_id(kind)), kind
    label = getattr(listed, "__name__", "A function in the App's agents")
    try:
        agent = make_agent(listed)
    except Exception as error:
        raise HostlineError(
            f"{label} could not be made: {error}. Each agent is made once at start-up, outside any call, so move "
            "what needs a call to on_enter."
        ) from error
    if not isinstance(agent, Agent):
        raise HostlineError(f"{label} is in the App's agents, but returns no Agent.")
    _check_class(type(agent))
    if problem := unsupported(agent):
        raise HostlineError(problem)
    return agent.id, type(agent)


def unsupported(agent: Agent) -> str | None:
    name = type(agent).__name__
    if isinstance(agent.llm, inference.LLM) or isinstance(agent.tts, inference.TTS):
        return (
            f"{name} names a model as a string, which would send the call to LiveKit Cloud. "
            "Pass a plugin, or leave it out and set HOSTLINE_LLM or HOSTLINE_TTS."
        )
    if isinstance(agent.llm, llm.RealtimeModel):
        return f"{name} has a realtime model, which can only run a whole call. Leave llm= out, and set HOSTLINE_LLM."
    if agent.stt:
        return f"{name} has its own stt, but one transcriber hears a whole call. Leave it out, and set HOSTLINE_STT."
    return _unsupported_class(type(agent))


def cautions(stock: Collection[type[Agent]], *, is_offline: bool) -> list[str]:
    """What will run, but not as it would on LiveKit."""
    modules = {sys.modules.get(kind.__module__) for kind in stock}
    found = []
    if stock and is_offline:
        found.append(
            "No hosted model is set up, and the offline one cannot follow an agent's instructions: it only picks "
            "tools by their names and descriptions. Set OPENAI_API_KEY or ANTHROPIC_API_KEY, or pass the agent an llm."
        )
    if any(getattr(module, "get_job_context", None) is get_job_context for module in modules):
        found.append(
            "An agent uses get_job_context(), which finds a job only in a room, and not in the console or on the call "
            "page. Pass required=False, and hang up with session.shutdown()."
        )
    return found


def _returned_class(function: Listed) -> type[Agent] | None:
    kind = get_type_hints(function).get("return") if inspect.isroutine(function) else None
    return kind if isinstance(kind, type) and issubclass(kind, Agent) else None


def _unsupported_class(kind: type[Agent]) -> str | None:
    if kind.stt_node is Agent.stt_node:
        return None
    return (
        f"{kind.__name__} overrides stt_node, which would never run: Hostline transcribes each speaker itself, to take "
        "turns. Change the caller's words in on_user_turn_completed."
    )


def _check_class(kind: type[Agent]) -> None:
    if issubclass(kind, AgentTask):
        raise HostlineError(f"{kind.__name__} is an AgentTask, which an agent awaits. List that agent in its place.")
    if problem := _unsupported_class(kind):
        raise HostlineError(problem)
    if not issubclass(kind, BaseAgent):
        return
    if not hasattr(kind, "name"):
        raise HostlineError(f'The agent {kind.__name__} has no name. Add name = "{kind.__name__.lower()}".')
    if not isinstance(kind.toolbox, Iterable):
        raise HostlineError(f"{kind.__name__}'s toolbox is not a tuple. One tool needs a comma: (tool,).")
    for tool in kind.toolbox:
        if not hasattr(tool, "id"):
            name = getattr(tool, "__name__", tool)
            raise HostlineError(f"{name} is in a toolbox, but is not a tool. Put @tool above it.")
