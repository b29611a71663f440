"""Faults, as a tournament reports them."""

import shlex
import traceback
import warnings
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import attrs

from ..engine.game import Fault
from ..engine.view import View
from ..errors import AscenseurError, BadInput, IllegalMove
from ..players.external import BadReply, ProgramDied
from ..players.positions import position_code
from ..reporting.text import printable, printable_lines

STRIKES = 3  # a bot that hangs or dies this often is withdrawn
REPORTS_KEPT = 3  # a bot's other faults are counted and stored, but without their tracebacks
_MAX_MESSAGE, _MAX_TRACEBACK = 300, 6000
_OWN_CODE = str(Path(__file__).parents[1])


@attrs.frozen(kw_only=True)
class FaultReport:
    bot: str
    game: int
    fault: Fault
    traceback: str = ""
    command: str = ""  # puts the bot back in the position

    @property
    def is_strike(self) -> bool:
        return self.fault.kind in ("timeout", "died")

    def __str__(self) -> str:
        where = f"game {self.game}, round {self.fault.round_index + 1}, seat {self.fault.seat}"
        lines = [printable(f"{self.bot} ({where}): {self.fault.message}")]
        if self.traceback:
            lines.append(printable_lines(self.traceback.rstrip()))
        if self.command:
            lines.append(f"To replay the position: {printable(self.command)}")
        return "\n".join(lines)


class BotFault(AscenseurError):
    """A fault that ends the run."""


class FaultWarning(UserWarning):
    """A fault that the run goes on from."""


class Hung(Exception):
    """Stands for a call that did not return, when its position is played again."""


def fault_of(error: BaseException, round_index: int, move: int, seat: int) -> Fault:
    if isinstance(error, Hung):
        kind, message = error.args
    elif isinstance(error, ProgramDied):
        kind, message = "died", str(error)
    elif isinstance(error, SystemExit):
        kind, message = "died", f"it called sys.exit({error.code!r})"
    elif isinstance(error, IllegalMove | BadReply | BadInput):
        kind, message = "illegal", str(error)
    else:
        kind, message = "exception", traceback.format_exception_only(error)[-1].strip()
    message = printable(message[:_MAX_MESSAGE])
    return Fault(round_index=round_index, move=move, seat=seat, kind=kind, message=message)


def with_evidence(report: FaultReport, error: BaseException, spec: str, view: View) -> FaultReport:
    """`report`, with the frames of the bot's own code and a command that replays the position."""
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(_OWN_CODE)]
    text = "".join(trace.format()) if trace.stack or trace.__cause__ else ""
    command = shlex.join(["ascenseur", "check", spec, "--position", position_code(view)])
    return attrs.evolve(report, traceback=printable_lines(text[-_MAX_TRACEBACK:]), command=command)


class FaultLog:
    """How many faults each bot had, and the first few of them in full."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.reports: dict[str, list[FaultReport]] = {}

    def add(self, reports: Iterable[FaultReport]) -> None:
        for report in reports:
            self.counts[report.bot] += 1
            kept = self.reports.setdefault(report.bot, [])
            if report.is_strike or len(kept) < REPORTS_KEPT:
                kept.append(report)

    @property
    def is_repeatable(self) -> bool:
        return not any(report.is_strike for kept in self.reports.values() for report in kept)


class Warner:
    """Warns of the first fault of each kind that each bot has."""

    def __init__(self) -> None:
        self._warned: dict[tuple[str, str], FaultReport] = {}

    def __call__(self, report: FaultReport) -> None:
        key = report.bot, report.fault.kind
        if key not in self._warned:
            self._warned[key] = report
            warnings.warn(str(report), FaultWarning, stacklevel=1)
