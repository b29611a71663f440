"""Faults, as a tournament reports them.

A `Failure` is what went wrong in one call of a bot. The referee turns it into a `Fault`, which the
game's record keeps, and into a `FaultReport` for the bot's author. The bot then *forfeits* that
round: it gets the lowest score. A hang or a death is also a *strike*, and too many strikes have
the bot withdrawn.
"""

import shlex
import warnings
from collections import Counter
from collections.abc import Iterable

import attrs

from ..engine.game import Fault
from ..engine.view import View
from ..errors import AscenseurError
from ..players.failures import MAX_MESSAGE, REPORTS_KEPT, STRIKING, Failure
from ..players.positions import position_code
from ..reporting.logs import Logs, Printed
from ..reporting.text import printable, printable_lines
from .identity import FileLedger, FileUsed

_MAX_TRACEBACK = 6000  # characters


@attrs.frozen(kw_only=True)
class FaultReport:
    """A bot's fault in one game of a run, with what its author needs in order to mend it."""

    bot: str
    game: int
    fault: Fault
    traceback: str = ""
    command: str = ""  # puts the bot back in the position

    @property
    def is_strike(self) -> bool:
        """Whether the bot hung or died, which counts towards its withdrawal."""
        return self.fault.kind in STRIKING

    def __str__(self) -> str:
        where = f"game {self.game}, round {self.fault.round_index + 1}, seat {self.fault.seat}"
        lines = [printable(f"{self.bot} ({where}): {self.fault.message}")]
        if self.traceback:
            lines.append(printable_lines(self.traceback.rstrip()))
        if self.command:
            lines.append(f"To replay the position: {printable(self.command)}")
        return "\n".join(lines)


class BotFault(AscenseurError):
    """A bot's fault ends the run."""


class FaultWarning(UserWarning):
    """A bot had a fault, and the run goes on."""


def fault_of(failure: Failure, round_index: int, move: int, seat: int) -> Fault:
    """Give the fault that a game's record keeps of a bot's `failure`."""
    kind = failure.kind
    message = printable(failure.message[:MAX_MESSAGE])
    return Fault(round_index=round_index, move=move, seat=seat, kind=kind, message=message)


def with_evidence(report: FaultReport, failure: Failure, spec: str, view: View) -> FaultReport:
    """Add to `report` the bot's traceback, and a command that replays the position."""
    command = shlex.join(["ascenseur", "check", spec, "--position", position_code(view)])
    trace = printable_lines(failure.traceback[-_MAX_TRACEBACK:])
    return attrs.evolve(report, traceback=trace, command=command)


class FaultLog:
    """A count of each bot's faults, with the first few of them in full."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.reports: dict[str, list[FaultReport]] = {}

    def add(self, reports: Iterable[FaultReport]) -> None:
        """Count some more faults."""
        for report in reports:
            self.counts[report.bot] += 1
            kept = self.reports.setdefault(report.bot, [])
            if report.is_strike or len(kept) < REPORTS_KEPT:
                kept.append(report)

    @property
    def is_repeatable(self) -> bool:
        """Whether no bot hung or died, which may not happen again."""
        return not any(report.is_strike for kept in self.reports.values() for report in kept)


class Notices:
    """Takes whatever a run's referees have to tell, from any thread.

    Args:
        logs: Shows and keeps what the bots print.
        ledger: Keeps track of the files that they use.
    """

    def __init__(self, logs: Logs | None = None, ledger: FileLedger | None = None) -> None:
        self.ledger = ledger or FileLedger()
        self._logs = logs or Logs()
        self._warned_of: set[object] = set()

    def __call__(self, notice: FaultReport | Printed | FileUsed | Warning) -> None:
        if isinstance(notice, Printed):
            self._logs(notice)
        elif isinstance(notice, FileUsed):
            self.ledger.add(notice)
        elif isinstance(notice, Warning):
            self._warn_once(str(notice), notice)
        else:  # only a bot's first fault of each kind is shown
            self._warn_once((notice.bot, notice.fault.kind), FaultWarning(str(notice)))

    def _warn_once(self, subject: object, warning: Warning) -> None:
        if subject not in self._warned_of:
            self._warned_of.add(subject)
            warnings.warn(warning, stacklevel=1)
