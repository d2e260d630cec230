"""The commands and their flags."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

commands = typer.Typer(
    help="Hostline: a self-hosted voice front desk.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
sip = typer.Typer(help="Phone numbers, through LiveKit's SIP service.", no_args_is_help=True, rich_markup_mode=None)
commands.add_typer(sip, name="sip")

Text = Annotated[bool, typer.Option("--text", help="Type the turns instead of speaking them.")]
At = Annotated[str | None, typer.Option(metavar="ID", help="Which venue, when there are several.")]
Json = Annotated[bool, typer.Option("--json", help="Print only the result, as JSON.")]


@commands.callback()
def options(
    context: typer.Context,
    app: Annotated[Path | None, typer.Option(help="The app file to run. Default: the bundled app.")] = None,
    venue: Annotated[Path | None, typer.Option(help="Overrides HOSTLINE_VENUE.")] = None,
    data_dir: Annotated[Path | None, typer.Option(help="Overrides HOSTLINE_DATA_DIR.")] = None,
) -> None:
    from hostline.app_file import default_app_file

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # People's files hold letters that a terminal may lack.
    context.obj = (app or context.obj or default_app_file()).resolve()
    # Through the environment, which the worker's processes inherit.
    flags = {"HOSTLINE_VENUE": venue, "HOSTLINE_DATA_DIR": data_dir}
    os.environ.update({name: str(path) for name, path in flags.items() if path})


@commands.command()
def console(
    context: typer.Context,
    text: Text = False,
    push_to_talk: Annotated[bool, typer.Option("--push-to-talk", help="Talk between two presses of space.")] = False,
    at: At = None,
) -> None:
    """Talk in the terminal. With piped input, each line is one turn."""
    from hostline.cli.console import run_console

    run_console(context.obj, typed=text, push_to_talk=push_to_talk, venue=at)


class _KeepsTurnOrder(TyperCommand):
    """Repeated options are collected by name, which loses how `--say` and `--wav` were interleaved."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, order = self.make_parser(ctx).parse_args(list(args))
        ctx.meta["turn_order"] = [option.name for option in order if option.name in ("say", "wav")]
        return super().parse_args(ctx, args)


@commands.command(cls=_KeepsTurnOrder)
def call(
    context: typer.Context,
    say: Annotated[list[str] | None, typer.Option(help="A turn, spoken in a second voice. Repeatable.")] = None,
    wav: Annotated[list[Path] | None, typer.Option(help="A turn, from an audio file. Repeatable.")] = None,
    text: Text = False,
    out: Annotated[Path | None, typer.Option(help="Record to this WAV: caller left, agent right.")] = None,
    json: Json = False,
    at: At = None,
) -> None:
    """Place a scripted call. With no turns, plays the app's sample call."""
    if text and (wav or out):
        raise typer.BadParameter("a typed call has no audio, so leave out --wav and --out.", param_hint="--text")
    given: dict[str, list[Any]] = {"say": list(say or []), "wav": list(wav or [])}
    turns = [given[name].pop(0) for name in context.meta["turn_order"]]

    from hostline.cli.call import run_call

    run_call(context.obj, turns, typed=text, out=out, as_json=json, venue=at)


@commands.command()
def serve(
    context: typer.Context,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 8080,
    workers: Annotated[int, typer.Option(min=0, max=64, help="Processes that share the port. 0 is one a core.")] = 1,
) -> None:
    """Run the call page, the staff page and the HTTP API."""
    from hostline.cli.serve import run_server

    run_server(context.obj, host, port, workers)


@commands.command()
def dev(context: typer.Context) -> None:
    """Run the LiveKit worker, reloading on edits."""
    from hostline.cli.worker import run_reloading

    run_reloading(context.obj)


@commands.command()
def start(context: typer.Context) -> None:
    """Run the LiveKit worker in production."""
    from hostline.cli.worker import run_worker

    run_worker(context.obj)


@commands.command()
def dial(context: typer.Context, number: Annotated[str, typer.Argument(help="The number to ring.")]) -> None:
    """Call a number through the worker: to confirm its next booking, with the bundled app."""
    from hostline.cli.phone import run_dial

    run_dial(context.obj, number)


@sip.command()
def setup(context: typer.Context) -> None:
    """Create or update the trunks and the dispatch rule."""
    from hostline.cli.phone import run_setup

    run_setup(context.obj)


@commands.command()
def run(
    context: typer.Context,
    task: Annotated[str, typer.Argument(help="What to do, in words.")],
    agent: Annotated[str | None, typer.Option(help="The agent to give it to. Default: the app's first.")] = None,
    rounds: Annotated[int, typer.Option(min=1, max=50, help="The most tool rounds to allow.")] = 10,
    json: Json = False,
    at: At = None,
) -> None:
    """Run the tool loop on a text task, without audio."""
    from hostline.cli.run import run_task

    run_task(context.obj, task, agent=agent, rounds=rounds, as_json=json, venue=at)


@commands.command()
def scenarios(context: typer.Context, files: Annotated[list[Path], typer.Argument(help="Scenario files.")]) -> None:
    """Play whole calls from scenario files, and check what was said, called and stored."""
    from hostline.cli.scenarios import run_scenarios

    run_scenarios(context.obj, files)


@commands.command()
def check(context: typer.Context) -> None:
    """Validate settings and venue files, and try each configured service."""
    from hostline.cli.check import run_check

    run_check(context.obj)


@commands.command()
def download_files(context: typer.Context) -> None:
    """Fetch the local models that the settings call for."""
    from hostline.cli.check import download_models

    download_models(context.obj)


@commands.command()
def train(
    context: typer.Context,
    passes: Annotated[int, typer.Option(min=1, help="How often to go through the corpus.")] = 10,
    seed: int = 0,
    resume: Annotated[bool, typer.Option(help="Go on from the present model, after adding turns.")] = False,
    misses: Annotated[bool, typer.Option(help="List the held-out turns that it gets wrong.")] = False,
) -> None:
    """Train the app's local model on its corpus. It needs PyTorch."""
    from hostline.cli.train import run_training

    run_training(context.obj, passes=passes, seed=seed, resume=resume, misses=misses)


@commands.command()
def init(context: typer.Context, folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Start a venue folder from the app's sample."""
    from hostline.cli.init import run_init

    run_init(context.obj, folder)


@commands.command()
def export(
    context: typer.Context,
    kind: Annotated[str, typer.Argument(help="What to write. A kind that does not exist lists those that do.")],
    out: Annotated[Path | None, typer.Option(help="The file to write. Default: standard output.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Write JSON, as an --out that ends in .json does.")] = False,
    at: At = None,
) -> None:
    """Write the app's records as CSV or JSON."""
    from hostline.cli.records import run_export

    as_json = json or (out is not None and out.suffix.lower() == ".json")
    run_export(context.obj, kind, out=out, as_json=as_json, venue=at)


@commands.command()
def erase(
    context: typer.Context,
    phone: Annotated[str, typer.Argument(help="The guest's number.")],
    at: Annotated[str | None, typer.Option(metavar="ID", help="Only at this venue. Default: at all.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Rewrite even a large database, which holds up calls meanwhile.")
    ] = False,
) -> None:
    """Erase a guest for good: their records, calls, recordings and unsent webhooks."""
    from hostline.cli.records import run_erase

    run_erase(context.obj, phone, venue=at, yes=yes, thorough=thorough)


@commands.command()
def backup(file: Annotated[Path, typer.Argument(help="The archive to write, or an earlier one to replace.")]) -> None:
    """Save the database, venue folders, recordings, keys and settings. Hostline may be running."""
    from hostline.cli.records import run_backup

    run_backup(file)


@commands.command()
def restore(
    file: Annotated[Path, typer.Argument(help="An archive that `backup` wrote.")],
    keep_venues: Annotated[bool, typer.Option("--keep-venues", help="Leave HOSTLINE_VENUE's files alone.")] = False,
) -> None:
    """Put a backup in place, and set aside what it replaces. Stop Hostline first."""
    from hostline.cli.records import run_restore

    run_restore(file, keep_venues=keep_venues)
