"""Hands out blocks in orders of a useful size, and gives the games back in index order."""

from collections import deque
from collections.abc import Callable, Generator
from typing import Any

from .backends import Timed, open_backend
from .faults import STRIKES, FaultReport, Warner
from .job import Job
from .played import Played, move_spans
from .referee import StruckOut

# Large orders spread the cost of each step over many rows, and small ones keep the progress bar,
# the stored run and Ctrl-C prompt. No result depends on the sizes.
_FIRST_GAMES = 32
_SECONDS_AN_ORDER = 3.0
_MOST_GAMES = 16_384
_MOST_MOVES = 4_000_000


class Withdrawn(Exception):
    """`bot` has hung or died too often. `faults` are those of the blocks not given back."""

    def __init__(self, bot: str, faults: list[FaultReport]) -> None:
        self.bot, self.faults = bot, faults


class Strikes:
    """The hangs and deaths so far. One that recurs when its deal is played again counts once."""

    def __init__(self, earlier: list[FaultReport] | None = None) -> None:
        self.reports = list(earlier or [])

    def add(self, faults: list[FaultReport]) -> None:
        for report in faults:
            if report.is_strike and report not in self.reports:
                self.reports.append(report)
                if len(self.of(report.bot)) >= STRIKES:
                    raise Withdrawn(report.bot, faults)

    def of(self, bot: str) -> list[FaultReport]:
        return [report for report in self.reports if report.bot == bot]


def play_blocks(
    job: Job, blocks: range, strikes: Strikes, warn: Warner, workers: int | None, scheduler: Any
) -> Generator[Played, None, None]:
    """Close the generator to end its workers."""
    if not blocks:
        return
    backend = open_backend(job, workers, scheduler, warn)
    most_games = min(_MOST_GAMES, _MOST_MOVES // move_spans(job.rules)[-1].stop)
    largest = max(most_games // job.games_a_block, 1)
    smallest = min(max(_FIRST_GAMES // job.games_a_block, 1), largest)
    size, start = smallest, blocks.start
    pending: deque[Callable[[], Timed]] = deque()
    try:
        while pending or start < blocks.stop:
            slots = backend.slots
            # Spare orders keep workers busy while the oldest is awaited.
            while start < blocks.stop and len(pending) < 2 * slots - 1:
                share = -(-(blocks.stop - start) // (2 * slots - 1))
                stop = min(start + min(size, max(share, smallest, size // 4)), blocks.stop)
                pending.append(backend.submit(range(start, stop)))
                start = stop
            try:
                played, seconds = pending.popleft()()
            except StruckOut as struck_out:
                strikes.add(struck_out.faults)
                raise
            for report in played.faults:
                warn(report)
            strikes.add(played.faults)
            fitting = int(len(played.blocks) * min(_SECONDS_AN_ORDER / max(seconds, 1e-3), 16))
            size = min(max(fitting, smallest // 2, 1), largest)
            yield played
    finally:
        backend.close()
