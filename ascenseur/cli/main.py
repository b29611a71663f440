"""The command line's entry point."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from typing import Annotated, Any

import typer

from .. import __version__
from ..engine.unplayed import refuse_unplayed
from ..errors import AscenseurError
from ..reporting.text import printable_lines
from . import (
    advise,
    bidding,
    bots,
    check,
    compare,
    diagnose,
    edge,
    play,
    replay,
    report,
    score,
    tournament,
    tune,
    web,
)

app = typer.Typer(
    help="Ascenseur (Oh Hell!, Rikiki): bot tournaments, a bench for bidding, and a table.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help, which loads in a fraction of the time
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS = (
    tournament,
    compare,
    edge,
    report,
    bots,
    check,
    diagnose,
    bidding,
    tune,
    advise,
    score,
    play,
    web,
    replay,
)
for module in _COMMANDS:
    app.command(module.__name__.rpartition(".")[2])(module.command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"ascenseur {__version__}")
        raise typer.Exit


@app.callback()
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


def _skip_other_commands(words: list[str]) -> None:
    """Typer would build every command's flags, which takes a third of the time of `--help`."""
    for each in app.registered_commands:
        if each.name not in words:
            each.help, each.callback = each.callback.__doc__, lambda: None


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
        _skip_other_commands(sys.argv[1:])
        try:
            app(prog_name="ascenseur")
        finally:
            sys.stdout.flush()
            if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
                sys.exit(128 + signal.SIGTERM)
    except AscenseurError as error:
        _fail(str(error))
    except OSError as error:  # of standard output, as a file's failure is named where it happens
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try it again as it exits
        _fail(f"cannot write {error.filename or 'to standard output'}: {error.strerror or error}")
    except KeyboardInterrupt:
        sys.exit(130)
