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
from itertools import chain
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

import typer

from .. import __version__
from ..engine.unplayed import refuse_unplayed
from ..errors import AscenseurError
from ..reporting.text import printable_lines
from .help_pages import Command, grouped_by

_COMMANDS = {
    "Write a bot": (new_bot, check, diagnose, tune, bots),
    "Rank bots": (tournament, compare, rate, edge, report),
    "Study bidding": (bidding, chart, advise),
    "Play, and keep score": (play, web, score, replay),
}


def app_for(words: Container[str]) -> typer.Typer:
    """Only the commands among `words` get their flags, which take a third of `--help`'s time."""
    app = typer.Typer(
        cls=grouped_by({job: list(map(_name_of, each)) for job, each in _COMMANDS.items()}),
        help="Bots, tournaments and tools for the card game Ascenseur (Oh Hell!, Rikiki).",
        epilog="To start, run: ascenseur new-bot my_bot.py. Each command has its own --help.",
        callback=_options,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # plain help, which loads in a fraction of the time
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in chain.from_iterable(_COMMANDS.values()):
        name = _name_of(module)
        command = _with_home_folder(module.command) if name in words else lambda: None
        app.command(name, cls=Command, help=module.command.__doc__)(command)
    return app


def _name_of(module: ModuleType) -> str:
    return module.__name__.rpartition(".")[2].replace("_", "-")


def _with_home_folder(command: Callable[..., None]) -> Callable[..., None]:
    """A shell leaves the `~` of `--out=~/league` as it is, and that of Windows leaves any."""

    def expanded(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(expanded, value))
        return Path(os.path.expanduser(value)) if isinstance(value, Path) else value  # noqa: PTH111

    @functools.wraps(command)
    def called(**given: Any) -> None:
        command(**{name: expanded(value) for name, value in given.items()})

    return called


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"ascenseur {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"Warning: {printable_lines(str(message))}", file=sys.stderr)


def _terminate(number: int, _: object) -> None:
    """Stop as on Ctrl-C, which stores the finished games and ends the workers."""
    signal.signal(number, signal.SIG_DFL)
    raise KeyboardInterrupt


def _fail(message: str) -> None:
    print(f"Error: {printable_lines(message)}", file=sys.stderr)
    sys.exit(2)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    gc.set_threshold(100_000)  # loading numba makes much that lasts, and little to collect
    atexit.register(gc.freeze)  # sweeping it on the way out is a quarter of a short command
    warnings.showwarning = _show_warning
    signal.signal(signal.SIGTERM, _terminate)
    try:
        for word in sys.argv[1:]:
            if word.startswith("--"):
                refuse_unplayed(word.partition("=")[0])
        try:
            app_for(sys.argv[1:])(replay.with_reviewer(sys.argv[1:]), prog_name="ascenseur")
        finally:
            sys.stdout.flush()
            if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
                sys.exit(128 + signal.SIGTERM)
    except AscenseurError as error:
        _fail(str(error))
    except OSError as error:  # of standard output, as a file's failure is named where it happens
        if error.errno == errno.EMFILE:
            _fail("this process may open no more files; raise that limit with ulimit -n")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try it again as it exits
        _fail(f"cannot write {error.filename or 'to standard output'}: {error.strerror or error}")
    except KeyboardInterrupt:
        sys.exit(130)
