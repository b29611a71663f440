"""Results go to standard output. Progress, and whatever a bot prints, go to standard error."""

import json
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import combinations
from pathlib import Path
from typing import Any, TextIO

from ..errors import BadInput
from ..storage.files import file_errors, is_stream, write_text

# These are the exit statuses other than 0.
CHECK_FAILED = 1
BAD_INPUT = 2
ENDED_BY_SIGNAL = 128  # plus the signal's number, as shells have it
INTERRUPTED = ENDED_BY_SIGNAL + signal.SIGINT

STDOUT = 1
_STDERR = 2


class Results:
    """Prints results to the real standard output, which `results_only` has reserved for them."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __call__(self, text: str) -> None:
        with file_errors("write", "to standard output"):
            print(text, file=self._stream, flush=True)

    @property
    def has_colour(self) -> bool:
        """Whether the output is a terminal with 256 colours or more, and they are not disabled."""
        from rich.console import Console

        console = Console(file=self._stream)
        return console.color_system in ("256", "truecolor") and not console.no_color

    @contextmanager
    def path_for(self, path: Path) -> Iterator[Path]:
        """Give the file to write in place of `path`, which may stand for standard output."""
        if not is_standard_output(path):
            yield path
            return
        with tempfile.TemporaryDirectory() as folder:
            written = Path(folder, "results")
            yield written
            with written.open("rb") as file, file_errors("write", "to standard output"):
                shutil.copyfileobj(file, self._stream.buffer)
                self._stream.flush()

    def write(self, path: Path, text: str) -> None:
        """Write `text` to a file, which may stand for standard output."""
        with self.path_for(path) as target:
            write_text(target, text)


def is_standard_output(path: Path | None) -> bool:
    """Say whether `path` is one of the names of standard output."""
    return path is not None and path.as_posix() in ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


@contextmanager
def results_only() -> Iterator[Results]:
    """Send standard output to standard error for good.

    It is done on the file descriptor, so it holds for C code, child processes and exit hooks.

    Yields:
        The only way left to print a result.
    """
    sys.stdout.flush()
    stream = open(os.dup(STDOUT), "w", encoding=sys.stdout.encoding, errors="replace")  # noqa: PTH123, SIM115
    os.dup2(_STDERR, STDOUT)
    try:
        yield Results(stream)
    finally:
        with suppress(OSError):  # each write was flushed, so any error has already been raised
            stream.close()


def as_json(data: Any) -> str:
    """Write data as JSON that any reader takes."""
    return json.dumps(data, indent=2, allow_nan=False)


def check_writable(*paths: Path | None) -> None:
    """Refuse a file that could not be written now, rather than after a long run."""
    named = [path for path in paths if path and not is_stream(path)]
    for one, other in combinations(named, 2):
        if one.resolve() == other.resolve() or (
            one.exists() and other.exists() and one.samefile(other)
        ):
            raise BadInput(f"two outputs would go to {other}; give each a file of its own")
    if sum(map(is_standard_output, paths)) > 1:
        raise BadInput("two outputs would go to standard output; give each a file of its own")
    for path in filter(None, paths):
        if path.is_dir():
            raise BadInput(f"cannot write {path}: it is a folder")
        if not path.parent.is_dir():
            raise BadInput(f"cannot write {path}: there is no folder {path.parent}")


@contextmanager
def progress_bar(unit: str, workers: int | None = None) -> Iterator[Callable[..., None]]:
    """Show a progress bar, if standard error is a terminal.

    Args:
        unit: What is being counted, in the plural.
        workers: The `--workers` option. There is no bar with 0, which is for debugging bots.

    Yields:
        A function that updates the bar, called as `update(done, total, note="")`.
    """
    if workers == 0 or not sys.stderr.isatty():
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


def check_outside_run(run: Path | None, *paths: Path | None) -> None:
    """Refuse an output that would replace a stored run, or one of its own files."""
    if run is None:
        return
    folder = run.resolve()
    for path in filter(None, paths):
        target = path.resolve()
        is_run_or_its_index = target in (folder, folder / "manifest.json", folder / "event.json")
        is_stored_part = target.is_relative_to(folder) and (
            target.name == "manifest.json" or target.parent.name == "rounds"
        )
        if is_run_or_its_index or is_stored_part:
            raise BadInput(f"writing {path} would damage the run in {run}; give it another name")
