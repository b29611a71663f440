"""Hands out blocks in tasks of a useful size, and gives the games back in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from typing import Any

import attrs

from ..errors import BadInput
from ..players.failures import STRIKES
from ..runtime.cluster import Cluster
from ..runtime.watchdog import Limits
from ..runtime.workers import Backend, InProcess, Timed, Workers, worker_count
from .contest import Contest
from .faults import FaultReport, Notices
from .games import GameBatch, move_spans
from .job import RefereeJob
from .referee import StruckOut, Task, TooSlow
from .seating import Substitution

# Large tasks spread the cost of each step over many rows, and small ones keep the progress bar,
# the stored run and Ctrl-C prompt. No repeatable bot's result depends on the sizes.
_FIRST_GAMES = 32
_GROWTH = 16
_SECONDS_A_TASK = 3.0
# Each entrant is called at each move, however few the games. In a large league those calls alone
# would fill a task's time, and it would never grow.
_SECONDS_AN_ENTRANT = 0.5
_SECONDS_A_MOVE = 2e-6  # about what the referee spends on one of a user's bot
_MOST_GAMES = 60_000
_MOST_MOVES = 4_000_000
# Past this many games, the instances of a plain bot fall out of the processor's cache. So a larger
# task is only for bots that would finish it in a moment.
_ROOMY_GAMES = 8192
_A_MOMENT = 0.2
_SECONDS_TO_START_WORKERS = 1.0
# Each referee has a process for each user's bot, so a large league has fewer referees than cores.
_MOST_BOT_PROCESSES = 256


class Withdrawn(Exception):
    """`bot` has hung or died too often. `faults` are those of the blocks not given back."""

    def __init__(self, bot: str, faults: list[FaultReport]) -> None:
        self.bot = bot
        self.faults = faults


class Strikes:
    """The hangs and deaths so far. One that recurs when its deal is played again counts once."""

    def __init__(self, earlier: list[FaultReport] | None = None) -> None:
        self.reports = list(earlier or [])

    def add(self, faults: list[FaultReport]) -> None:
        for count, report in enumerate(faults, 1):
            if report.is_strike and report not in self.reports:
                self.reports.append(report)
                if len(self.of(report.bot)) >= STRIKES:
                    raise Withdrawn(report.bot, faults[:count])

    def of(self, bot: str) -> list[FaultReport]:
        return [report for report in self.reports if report.bot == bot]


def play_blocks(
    contest: Contest,
    blocks: range,
    strikes: Strikes,
    notices: Notices,
    workers: int | None,
    scheduler: Any,
) -> Generator[GameBatch, None, None]:
    """Close the generator to end its processes."""
    cores = worker_count(workers) if scheduler is None else 1
    if cores == 0 and contest.limits != Limits():
        raise BadInput(
            "a move_timeout or a memory_limit needs a worker process, so workers cannot be 0"
        )
    referees = max(min(cores, _MOST_BOT_PROCESSES // max(len(contest.users_bots), 1)), 1)
    run = _Run(contest, blocks, strikes, notices)
    if scheduler is not None:
        yield from run.on(Cluster(RefereeJob(contest), scheduler, notices))
    if run.may_start_large(referees):
        yield from run.start_large(InProcess(RefereeJob(contest, cores), notices))
    if run.left and (referees == 1 or workers is None):
        # Until the run proves long enough to repay the start of workers.
        yield from run.on(InProcess(RefereeJob(contest, cores), notices), while_short=referees > 1)
    if run.left:
        yield from run.on(Workers(RefereeJob(contest, -(-cores // referees)), referees, notices))


@attrs.define
class _Run:
    contest: Contest
    left: range  # the blocks that are yet to be handed out
    strikes: Strikes
    notices: Notices
    _size: int = 1  # of the next task, going by the last

    def on(self, backend: Backend, while_short: bool = False) -> Iterator[GameBatch]:
        with closing(backend):
            size, smallest = self._first_size(backend.slots, while_short)
            pending: deque[Callable[[], Timed]] = deque()
            spent = 0.0
            while pending or self.left:
                # Spare tasks keep workers busy while the oldest is awaited.
                while self.left and len(pending) < (most := 2 * backend.slots - 1):
                    if self._is_league and not pending and len(self.left) <= size * backend.slots:
                        size = smallest = -(-len(self.left) // backend.slots)
                    count = min(size, max(-(-len(self.left) // most), smallest, size // 4))
                    pending.append(backend.submit(Task(self.left[:count])))
                    self.left = self.left[count:]
                batch, seconds = self._checked(pending.popleft())
                yield batch
                self._size = size = max(_next_size(batch, seconds, self.contest), smallest)
                spent = spent + seconds
                to_come = seconds / len(batch.blocks) * len(self.left)
                if self._is_league and len(self.left) <= size:
                    continue
                if while_short and min(spent, to_come / 2) > _SECONDS_TO_START_WORKERS:
                    return

    def start_large(self, backend: Backend) -> Iterator[GameBatch]:
        """The largest task. It gives nothing if the bots turn out to be slow, which soon shows."""
        with closing(backend), suppress(TooSlow):
            blocks = self.left[: _blocks_in(_MOST_GAMES, self.contest)]
            task = Task(blocks, most_seconds=_seconds_allowed(self.contest))
            batch, _ = self._checked(backend.submit(task))
            self.left = self.left[len(blocks) :]
            self._size = len(blocks)
            yield batch

    def may_start_large(self, referees: int) -> bool:
        """A league's first small task, which only finds its speed, can take as long as the rest.

        Against a field, a user's bot gets the same calls whether or not it is in a league.
        """
        fits = len(self.left) <= _blocks_in(_MOST_GAMES, self.contest)
        if len(self.left) < 2 or not self.contest.users_bots:
            return False
        if isinstance(self.contest.seating, Substitution):
            return fits
        return self._is_league and (fits or referees == 1)

    @property
    def _is_league(self) -> bool:
        """Whether starting and calling processes takes most of a task's time, so few are best."""
        has_many_bots = len(self.contest.users_bots) > self.contest.rules.players
        return has_many_bots or self.contest.has_confined_entrants

    def _first_size(self, slots: int, while_short: bool) -> tuple[int, int]:
        """In blocks, with the smallest size after it."""
        # So a user's bot gets the same calls whoever else has entered, unless one of them is slow.
        if while_short or self.contest.users_bots:
            return self._size, 1
        size = _blocks_in(_FIRST_GAMES, self.contest)
        if len(self.left) <= 2 * size * slots:
            # Much of a search's time is the same for any few games, so each worker gets one task.
            return (share := -(-len(self.left) // slots)), share
        return size, max(size // 2, 1)

    def _checked(self, answer: Callable[[], Timed]) -> Timed:
        """Wait for some games. It raises `Withdrawn` if a bot has now had its last strike."""
        try:
            batch, seconds = answer()
            faults = batch.faults
        except StruckOut as struck_out:
            faults = struck_out.faults
        self.notices.ledger.check()
        for report in faults:
            self.notices(report)
        self.strikes.add(faults)
        return Timed(batch, seconds)


def _next_size(batch: GameBatch, seconds: float, contest: Contest) -> int:
    games = len(batch.games)
    allowed = _seconds_allowed(contest)
    seconds = max(seconds, 1e-3)
    growth = allowed / seconds
    if contest.users_bots:  # whose calls cost the same however many games they are for
        play = min(batch.seconds.sum() + _SECONDS_A_MOVE * batch.moves.size, seconds)
        calls = seconds - play
        growth = max(allowed - calls, 2 * calls, _SECONDS_A_TASK) / play
    a_bot = _ROOMY_GAMES * contest.games_a_block / contest.rules.players
    roomy = max(a_bot, games / seconds * _A_MOMENT)
    return _blocks_in(min(games * min(growth, _GROWTH), roomy), contest)


def _seconds_allowed(contest: Contest) -> float:
    return max(_SECONDS_A_TASK, _SECONDS_AN_ENTRANT * len(contest.seating.entrants))


def _blocks_in(games: float, contest: Contest) -> int:
    games = min(games, _MOST_GAMES, _MOST_MOVES // move_spans(contest.rules)[-1].stop)
    return max(int(games) // contest.games_a_block, 1)
