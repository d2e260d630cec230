"""`check` and `download-files`."""

import asyncio
from collections.abc import Awaitable
from contextlib import aclosing
from pathlib import Path

from hostline.app_file import load_app
from hostline.cli.check_vendors import try_vendors
from hostline.cli.startup import CALLER_VOICE, load_settings, open_manager
from hostline.cli.worker import probe_livekit
from hostline.knowledge.embeddings import OpenAIEmbeddings
from hostline.providers.registry import Providers
from hostline.sessions.config import SessionConfig
from hostline.sessions.runtime import Runtime
from hostline.support.errors import HostlineError
from hostline.support.settings import unknown_variables
from hostline.toolkit.opening import check_tools
from hostline.transports.sound_device import SoundDevice

WARNING = "Warning: "


def run_check(app_file: Path) -> None:
    runtime = open_manager(app_file, quiet=True).runtime
    print(f"Database: {runtime.database.name}")
    described = [*runtime.app.describe(runtime.services), *(runtime.documents.describe() if runtime.documents else ())]
    for line in described:
        if not line.startswith(WARNING):
            print(line)
    lineup = runtime.providers.lineup(SessionConfig())
    for stage, choices in (("Listening", lineup.stt), ("Dialogue", lineup.llm), ("Speaking", lineup.tts)):
        print(f"{stage}: {', then '.join(map(str, choices))}")
    print(f"Sound: {SoundDevice.problem() or 'a microphone and a speaker are present.'}")
    for line in asyncio.run(check_tools(runtime.settings.tools)):
        print(line)
    problems, notices = asyncio.run(_try_services(runtime))
    notices += runtime.cautions
    notices += [f"{name} is not a setting, and has no effect." for name in unknown_variables()]
    notices += [line.removeprefix(WARNING) for line in described if line.startswith(WARNING)]
    for notice in notices:
        print(f"{WARNING}{notice}")
    if problems:
        raise HostlineError("\n".join(problems))
    print("It works today, but see the warning above." if notices else "All is well.")


async def _try_services(runtime: Runtime) -> tuple[list[str], list[str]]:
    settings = runtime.settings
    trials: dict[str, Awaitable[object]] = {"Local models": asyncio.to_thread(runtime.warm_up, audio=True)}
    if isinstance(embeddings := runtime.library.model, OpenAIEmbeddings):
        trials["Embeddings"] = asyncio.to_thread(embeddings.embed, ["Hello"])  # A stored index would ask nothing.
    if settings.livekit_url:
        trials["LiveKit"] = probe_livekit(settings)
    problems = []
    for name, trial in trials.items():
        try:
            await trial
            print(f"{name}: ok")
        except HostlineError as error:
            print(f"{name}: failed")
            problems.append(str(error))
    async with aclosing(runtime):
        refusals, notices = await try_vendors(runtime)
    return [*dict.fromkeys(problems), *refusals], notices


def download_models(app_file: Path) -> None:
    app = load_app(app_file)
    providers = Providers(
        load_settings(quiet=True), [agent.name for agent in app.managed_agents], app.base_agents, app.plugins
    )
    for model in (*providers.local_models(SessionConfig(), audio=True), providers.voice(CALLER_VOICE)):
        model.fetch()
        print(f"Ready: {model.name}")
