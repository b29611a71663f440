"""Results go to standard output. Progress, and whatever a bot prints, go to standard error."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import BadInput


@contextmanager
def results_only() -> Iterator[Callable[[str], None]]:
    """Send standard output to standard error for good, and give the only way to print a result.

    It is done on the file descriptor, so it holds for C code, child processes and exit hooks.
    """
    sys.stdout.flush()
    with open(os.dup(1), "w", encoding=sys.stdout.encoding, errors="replace") as results:  # noqa: PTH123
        os.dup2(2, 1)
        yield lambda text: print(text, file=results, flush=True)


def as_json(data: Any) -> str:
    return json.dumps(data, indent=2, allow_nan=False)


def check_writable(*paths: Path | None) -> None:
    """Refuse a file that could not be written now, rather than after a long run."""
    for path in filter(None, paths):
        if path.is_dir():
            raise BadInput(f"cannot write {path}: it is a folder")
        if not path.parent.is_dir():
            raise BadInput(f"cannot write {path}: there is no folder {path.parent}")


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[..., None]]:
    """A function of how many are done, how many are wanted, and a note."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.BarColumn(bar_width=24),
        rich.MofNCompleteColumn(),
        rich.TextColumn(unit),
        rich.TimeElapsedColumn(),
        rich.TextColumn("{task.description}", markup=False),
    )
    console = Console(stderr=True, soft_wrap=True)
    with rich.Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total, note="": bar.update(
            task, completed=done, total=total, description=note
        )
