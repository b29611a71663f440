"""The command line's entry point."""

import atexit
import errno
import functools
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Callable, Container
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import __version__
from ..engine.house_rules import refuse_unplayed
from ..errors import AscenseurError
from ..reporting.text import printable_lines
from . import bidding, playing, ranking, writing
from .help_pages import Command, grouped_by
from .output import BAD_INPUT, ENDED_BY_SIGNAL, INTERRUPTED, STDOUT

_COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "Write a bot": {
        "new-bot": writing.new_bot_command,
        "check": writing.check_command,
        "diagnose": writing.diagnose_command,
        "tune": writing.tune_command,
        "bots": writing.bots_command,
    },
    "Rank bots": {
        "tournament": ranking.tournament_command,
        "compare": ranking.compare_command,
        "rate": ranking.rate_command,
        "edge": ranking.edge_command,
        "report": ranking.report_command,
    },
    "Study bidding": {
        "bidding": bidding.bidding_command,
        "chart": bidding.chart_command,
        "advise": bidding.advise_command,
    },
    "Play, and keep score": {
        "play": playing.play_command,
        "web": playing.web_command,
        "score": playing.score_command,
        "replay": playing.replay_command,
    },
}
_OBJECTS_PER_GARBAGE_COLLECTION = 100_000


def app_for(words: Container[str]) -> typer.Typer:
    """Build the program for a command line, which is given as its `words`."""
    # Flags are slow to build, so a command that is not among the words is listed without any.
    app = typer.Typer(
        cls=grouped_by(_COMMANDS),
        help="Bots, tournaments and tools for the card game Ascenseur (Oh Hell!, Rikiki).",
        epilog="To start, run: ascenseur new-bot my_bot.py. Each command has its own --help.",
        callback=_global_options,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # plain help, which loads in a fraction of the time
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for commands in _COMMANDS.values():
        for name, command in commands.items():
            function = _with_home_folder(command) if name in words else lambda: None
            app.command(name, cls=Command, help=command.__doc__)(function)
    return app


def _with_home_folder(command: Callable[..., None]) -> Callable[..., None]:
    """Expand `~` in a command's paths. Shells do not in `--out=~/league`, or on Windows."""

    def expand_home(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(expand_home, value))
        return Path(os.path.expanduser(value)) if isinstance(value, Path) else value  # noqa: PTH111

    @functools.wraps(command)
    def run_command(**given: Any) -> None:
        command(**{name: expand_home(value) for name, value in given.items()})

    return run_command


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"ascenseur {__version__}")
        raise typer.Exit


def _global_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Declare the options that come before any command. Their callbacks do the work."""


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"Warning: {printable_lines(str(message))}", file=sys.stderr)


def _terminate(number: int, _: object) -> None:
    """Stop as on Ctrl-C, which stores the finished games and ends the workers."""
    signal.signal(number, signal.SIG_DFL)
    raise KeyboardInterrupt


def _fail(message: str) -> None:
    print(f"Error: {printable_lines(message)}", file=sys.stderr)
    sys.exit(BAD_INPUT)


def main() -> None:
    """Run the command on this process's command line, and exit with its status."""
    _prepare_process()
    try:
        _run(sys.argv[1:])
    except AscenseurError as error:
        _fail(str(error))
    except OSError as error:
        # A file's error becomes `BadInput` where it happens, so this is likely standard output's.
        if error.errno == errno.EMFILE:
            _fail("this process may open no more files; raise that limit with ulimit -n")
        # Discard the unwritten output, or Python would try to flush it again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), STDOUT)
        _fail(f"cannot write {error.filename or 'to standard output'}: {error.strerror or error}")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _prepare_process() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # Loading numba makes many long-lived objects and little garbage, so collect rarely. Skip the
    # collection at exit too, which would take a quarter of a short command's time.
    gc.set_threshold(_OBJECTS_PER_GARBAGE_COLLECTION)
    atexit.register(gc.freeze)
    warnings.showwarning = _show_warning
    signal.signal(signal.SIGTERM, _terminate)


def _run(words: list[str]) -> None:
    for word in words:
        if word.startswith("--"):
            refuse_unplayed(word.partition("=")[0])
    try:
        app = app_for(words)
        app(playing.with_reviewer(words), prog_name="ascenseur")
    finally:
        sys.stdout.flush()
        was_terminated = signal.getsignal(signal.SIGTERM) == signal.SIG_DFL  # see `_terminate`
        if was_terminated:
            sys.exit(ENDED_BY_SIGNAL + signal.SIGTERM)
