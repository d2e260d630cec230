"""`train`: makes the app's local model from its corpus."""

from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

from rich.console import Console
from rich.progress import Progress, TextColumn, TimeElapsedColumn

from hostline.app_file import load_app
from hostline.support.errors import HostlineError

LINES_WHEN_PIPED = 20


def run_training(app_file: Path, *, passes: int, seed: int, resume: bool, misses: bool) -> None:
    course_name = load_app(app_file).course
    if course_name is None:
        raise HostlineError('The app has no course to train on. Give it one, as in App(course="module:Class").')
    if find_spec("torch") is None:
        raise HostlineError("Training needs PyTorch. Install torch, or in a checkout use `uv run --group train`.")
    from hostline.offline.trained.training import train

    console, course, lines = Console(markup=False, highlight=False, soft_wrap=True), resolve_name(course_name)(), 0
    columns = (*Progress.get_default_columns(), TimeElapsedColumn(), TextColumn("loss {task.fields[loss]:.2f}"))
    with Progress(*columns, console=console) as bar:
        task = bar.add_task("Training", total=1, loss=0)

        def show(done: float, loss: float) -> None:
            nonlocal lines
            bar.update(task, completed=done, loss=loss)
            if not console.is_terminal and done * LINES_WHEN_PIPED >= lines + 1:
                lines += 1
                console.print(f"{done:.0%} after {bar.tasks[0].elapsed:.0f} s, loss {loss:.2f}")

        report = train(course, passes=passes, seed=seed, progress=show, resume=resume)
    for miss in report.misses if misses else ():
        console.print(miss)
    console.print(f"Wrote {course.output}.")
    if report.turns:
        right = f"every act right in {report.acts_right:.1%}, and every span too in {report.all_right:.1%}"
        console.print(f"Of {report.turns} turns that were held out: {right}.")
