"""`scenarios`: plays scenario files against the configured providers."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from hostline.app_file import load_app
from hostline.cli.startup import load_settings
from hostline.scenarios.format import load_scenarios
from hostline.scenarios.runner import run_scenario
from hostline.support.errors import HostlineError


def run_scenarios(app_file: Path, files: Sequence[Path]) -> None:
    settings = load_settings(quiet=True)
    scenarios = [scenario for file in files for scenario in load_scenarios(file)]
    failures = 0
    for scenario in scenarios:
        verdict = asyncio.run(run_scenario(scenario, load_app(app_file), settings))
        print(f"{'FAILED' if verdict.problems else 'passed'}  {scenario.name}", flush=True)
        if verdict.problems:
            failures += 1
            print("".join(f"    {line}\n" for line in (*verdict.dialogue, *verdict.problems)))
    if failures:
        raise HostlineError(f"{failures} of {len(scenarios)} scenarios failed.")
