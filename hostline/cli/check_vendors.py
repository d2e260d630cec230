"""The part of `check` that tries each hosted model with the app's own tools, vocabulary and voices."""

from contextlib import AsyncExitStack

from livekit.agents import llm

from hostline.conversation import BaseAgent, Userdata
from hostline.conversation.listing import make_agent
from hostline.providers.choice import Choice, full_name
from hostline.providers.probe import model_notice
from hostline.providers.trial import Trials, open_trials
from hostline.sessions.config import SessionConfig
from hostline.sessions.runtime import Runtime
from hostline.sessions.toolset import open_toolset
from hostline.support.errors import HostlineError

STAGE_NAMES = {"stt": "listening", "llm": "dialogue", "tts": "speaking"}


async def try_vendors(runtime: Runtime) -> tuple[list[str], list[str]]:
    """Prints a line for each model. Returns what is wrong now, and what soon will be."""
    problems: list[str] = []
    notices: list[str] = []
    await runtime.health.refresh()
    async with open_trials(runtime.settings, runtime.app.plugins) as trials:
        for choice in runtime.providers.lineup(SessionConfig()).choices():
            if not choice.hosted:
                if not choice.local:
                    print(f"{choice}: not tried. Use `run` to try it.")
                continue
            name = f"{full_name(choice)} ({STAGE_NAMES[choice.stage]})"
            try:
                await _try(runtime, trials, choice)
            except HostlineError as error:
                print(f"{name}: failed")
                problems += filter(None, (str(error), await model_notice(runtime.settings, choice, failed=True)))
            else:
                print(f"{name}: ok")
                runtime.health.succeeded(choice)
                notices += filter(None, [await model_notice(runtime.settings, choice, failed=False)])
    return problems, notices


async def _try(runtime: Runtime, trials: Trials, choice: Choice) -> None:
    venues = runtime.app.venues(runtime.services)
    calls = [runtime.userdata("", SessionConfig(venue=venue.id), venue.org) for venue in venues]
    calls = calls or [runtime.userdata("", SessionConfig(), None)]
    if choice.stage == "stt":
        await trials.listen(choice, max((call.vocabulary() for call in calls), key=len))
    elif choice.stage == "llm":
        async with AsyncExitStack() as cleanup:
            await trials.answer(choice, await _every_tool(runtime, calls, cleanup))
    else:
        usual = [call.voice_names().get(choice.provider) for call in calls]
        own = [agent.voices[choice.provider] for agent in runtime.app.base_agents if choice.provider in agent.voices]
        for voice in dict.fromkeys([*usual, *own]):
            await trials.speak(choice, voice)


async def _every_tool(runtime: Runtime, calls: list[Userdata], cleanup: AsyncExitStack) -> list[llm.Tool]:
    # A declared tool that cannot be opened has already stopped the check.
    added = await open_toolset(runtime, SessionConfig(), cleanup, lambda _source, _error: None)
    tools = list[llm.Tool](runtime.app.tools)
    for name, kind in runtime.app.agents_by_name.items():
        agent = make_agent(kind, calls[0].unwrapped())
        tools += [*llm.ToolContext(agent.tools).flatten(), *added(name)]
        if isinstance(agent, BaseAgent):
            tools += [tool for call in calls for tool in agent.optional_tools(call.unwrapped())]
    return list({tool.id: tool for tool in tools}.values())
