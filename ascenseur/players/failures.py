"""Putting what went wrong in a bot into words."""

import traceback
from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, NoReturn

from ..errors import AscenseurError, BadInput, IllegalMove, shown
from .files_used import is_users

WHOLE_BATCH = -1  # in place of a row, in a call that answers for many at once
KINDS = ("exception", "illegal", "timeout", "died")
STRIKING = ("timeout", "died")  # a failure of these kinds is a strike against the bot
STRIKES = 3  # a bot with this many is withdrawn
REPORTS_KEPT = 3  # of a bot's faults keep their tracebacks; later ones are stored without
MAX_MESSAGE = 300  # characters
_NO_DEBUGGER = (
    "it started a debugger, but a bot's own process has no terminal; "
    "use --workers 0 with tournament or compare"
)
_OWN_CODE = str(Path(__file__).parents[1])


class ProgramDied(AscenseurError):
    """An outside program ended while it owed an answer."""


class Failure(NamedTuple):
    """What went wrong as a bot answered for one row of a batch."""

    row: int
    kind: str  # one of `KINDS`
    message: str
    where: str = ""  # as " (bot.py:7)"
    traceback: str = ""  # the frames of the bot's own code
    error: BaseException | None = None  # which never leaves the bot's process

    @property
    def reason(self) -> str:
        return self.message + self.where


def failure_of(error: BaseException, row: int = WHOLE_BATCH, in_full: bool = True) -> Failure:
    """Describe an error that came out of a bot.

    Args:
        error: What was raised.
        row: The row that the bot was answering.
        in_full: Whether to add its place and its traceback, which are slow to work out.

    Returns:
        The failure. Its traceback leaves out the project's own frames.
    """
    failure = Failure(row, *_kind_and_message(error))
    if not in_full:
        return failure
    trace = traceback.TracebackException.from_exception(error)
    where = ""
    if isinstance(error, SyntaxError) and error.filename:
        where = f" ({Path(error.filename).name}, line {error.lineno})"
    elif failure.kind == "exception" and trace.stack:
        users_frames = [frame for frame in trace.stack if _is_users_file(frame.filename)]
        innermost = (users_frames or trace.stack)[-1]
        where = f" ({Path(innermost.filename).name}:{innermost.lineno})"
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(_OWN_CODE)]
    text = "".join(trace.format()) if trace.stack or trace.__cause__ else ""
    return failure._replace(where=where, traceback=text, error=error)


def _kind_and_message(error: BaseException) -> tuple[str, str]:
    if isinstance(error, SystemExit):
        return "died", f"it called sys.exit({shown(error.code)})"
    if isinstance(error, ProgramDied):
        return "died", str(error)
    if isinstance(error, IllegalMove | BadInput):
        return "illegal", str(error)
    if isinstance(error, BdbQuit):
        return "exception", _NO_DEBUGGER
    last_line = traceback.format_exception_only(error)[-1].strip()
    return "exception", last_line[:MAX_MESSAGE]


def _is_users_file(name: str) -> bool:
    return is_users(name) and not name.startswith("<")  # as in "<string>" or "<frozen runpy>"


def refuse_breakpoint(*_: object, **__: object) -> NoReturn:
    """Stand in for `breakpoint()` in a bot's own process, where nobody could answer its prompt."""
    raise BdbQuit


@contextmanager
def blamed_on(what: str) -> Iterator[None]:
    """Turn whatever users' code raises while it is loaded into one message."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise BadInput(f"{what}: {failure_of(error).reason}") from error
