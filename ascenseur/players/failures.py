"""Wording what went wrong in a bot."""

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
STRIKING = ("timeout", "died")  # a failure of these kinds is a strike
STRIKES = 3  # a bot with this many is withdrawn
REPORTS_KEPT = 3  # a bot's other faults are counted and stored, but without their tracebacks
_NO_DEBUGGER = (
    "it started a debugger, but a bot's own process has no terminal; "
    "use --workers 0 with tournament or compare"
)
_OWN_CODE = str(Path(__file__).parents[1])


class ProgramDied(AscenseurError):
    """An outside program ended while it owed an answer."""


class Failure(NamedTuple):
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
    if isinstance(error, SystemExit):
        failure = Failure(row, "died", f"it called sys.exit({shown(error.code)})")
    elif isinstance(error, IllegalMove | BadInput | ProgramDied):
        failure = Failure(row, "died" if isinstance(error, ProgramDied) else "illegal", str(error))
    elif isinstance(error, BdbQuit):
        failure = Failure(row, "exception", _NO_DEBUGGER)
    else:
        said = traceback.format_exception_only(error)[-1].strip()[:300]
        failure = Failure(row, "exception", said)
    if not in_full:
        return failure
    trace = traceback.TracebackException.from_exception(error)
    own = [each for each in trace.stack if is_users(each.filename) and each.filename[0] != "<"]
    where = ""
    if isinstance(error, SyntaxError) and error.filename:
        where = f" ({Path(error.filename).name}, line {error.lineno})"
    elif failure.kind == "exception" and trace.stack:
        frame = (own or trace.stack)[-1]
        where = f" ({Path(frame.filename).name}:{frame.lineno})"
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(_OWN_CODE)]
    text = "".join(trace.format()) if trace.stack or trace.__cause__ else ""
    return failure._replace(where=where, traceback=text, error=error)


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
