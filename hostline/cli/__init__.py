"""The command line. Each command imports what it needs when it runs, so that `--help` is instant."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hostline.support.errors import HostlineError

INTERRUPTED = 130


def main(app_file: str | None = None) -> None:
    from hostline.cli.commands import commands

    with plain_errors():
        commands(obj=Path(app_file) if app_file else None)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except HostlineError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the final flush fails too.
        sys.exit(1)
