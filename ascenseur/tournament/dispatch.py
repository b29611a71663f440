"""Handing a run's blocks out to referees, and giving the games back in order.

Blocks go out in tasks. A large task spreads the cost of each step over many games, and a small one
keeps the progress bar, the stored run and Ctrl-C prompt. So the first task is small, and each one
after it is sized to take a few seconds at the pace of the last. A run begins in the caller's own
process, and moves to workers once it proves long enough to repay their start. A run with
a built-in bot that searches is known to be long, and starts on workers.

A league is the exception. Starting and calling its processes costs more than its games do, so it is
played in as few tasks as possible. No repeatable bot's result depends on any of these sizes, and
`benchmarks/task_sizes.py` shows what each exception buys.
"""

from __future__ import annotations

import math
import platform
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import attrs

from ..errors import BadInput
from ..players.failures import STRIKES
from ..players.loading import is_built_in
from ..players.specs import spec_of
from ..runtime.bundle import Bundle
from ..runtime.cluster import Cluster
from ..runtime.rehearsal import compile_on_every_core
from ..runtime.watchdog import Limits
from ..runtime.workers import Backend, InProcess, Notify, Timed, Work, Workers, worker_count
from .contest import Contest, Entrant
from .entries import ConfinementWarning, gaps_notice
from .examining import load_entrants
from .faults import FaultReport, Notices
from .games import GameBatch, move_spans
from .identity import FileLedger, FileUsed, path_of
from .referee import Referee, StruckOut, Task, TooSlow
from .seating import Substitution

_FIRST_GAMES = 32
_GROWTH = 16  # the most by which a task of built-in bots may be larger than the last
_SECONDS_PER_TASK = 3.0
# Each entrant is called at each move, however few the games. In a large league those calls alone
# would fill a task's time, and it would never grow.
_SECONDS_PER_ENTRANT = 0.5
_SECONDS_PER_MOVE = 2e-6  # about what the referee spends on one move of a user's bot
_MOST_GAMES = 30_000  # a larger task spills out of the processor's cache, and is slower
_MOST_MOVES = 4_000_000
_LEAST_SECONDS = 1e-3  # for a task, however fast the clock says that it was
_MOST_SHRINKING = 4  # the last tasks are up to this many times smaller, so workers end together
_SECONDS_TO_START_WORKERS = 1.0
_SEARCHING_BOTS = ("ismcts", "montecarlo")
_MANY_SEARCHED_MOVES = 10_000  # of all the seats, in about twenty classic games
# Each referee has a process for each user's bot, so a large league has fewer referees than cores.
_MOST_BOT_PROCESSES = 256


class Withdrawn(Exception):
    """`bot` has hung or died too often. `faults` are those of the blocks not given back."""

    def __init__(self, bot: str, faults: list[FaultReport]) -> None:
        self.bot = bot
        self.faults = faults


class Strikes:
    """The bots' hangs and deaths so far. One that recurs when its game is replayed counts once."""

    def __init__(self, earlier: list[FaultReport] | None = None) -> None:
        self.reports = list(earlier or [])

    def add(self, faults: list[FaultReport]) -> None:
        """Take note of some faults, and raise `Withdrawn` at a bot's last strike."""
        for count, report in enumerate(faults, 1):
            if report.is_strike and report not in self.reports:
                self.reports.append(report)
                if len(self.of(report.bot)) >= STRIKES:
                    raise Withdrawn(report.bot, faults[:count])

    def of(self, bot: str) -> list[FaultReport]:
        """List one bot's strikes."""
        return [report for report in self.reports if report.bot == bot]


def play_blocks(
    contest: Contest,
    blocks: range,
    strikes: Strikes,
    notices: Notices,
    workers: int | None,
    scheduler: Any,
) -> Generator[GameBatch, None, None]:
    """Play some blocks of a contest. Close the generator to end its processes.

    Args:
        contest: Who plays, and under what rules.
        blocks: Which blocks to play.
        strikes: Collects the hangs and deaths.
        notices: Hears of faults, of what the bots print, and of the files that they use.
        workers: As `run_tournament` takes it.
        scheduler: A Dask scheduler or client, or None to play on this machine.

    Yields:
        The games, in order.

    Raises:
        BadInput: There are limits on the bots, but no process to hold them to those.
    """
    run = _Run(contest, blocks_left=blocks, strikes=strikes, notices=notices)
    if scheduler is not None:
        yield from run.play_on(Cluster(RefereeJob(contest), scheduler, notices))
        return
    cores = worker_count(workers)
    if cores == 0 and contest.limits != Limits():
        raise BadInput(
            "a move_timeout or a memory_limit needs a worker process, so workers cannot be 0"
        )
    compile_on_every_core([entrant.bot for entrant in contest.entrants], cores)
    most_referees = _MOST_BOT_PROCESSES // max(len(contest.users_bots), 1)
    referees = max(min(cores, most_referees), 1)
    if run.may_start_large(referees):
        yield from run.start_large(InProcess(RefereeJob(contest, cores), notices))
    if run.blocks_left and (referees == 1 or (workers is None and not run.is_surely_long)):
        here = InProcess(RefereeJob(contest, cores), notices)
        yield from run.play_on(here, only_while_short=referees > 1)
    if run.blocks_left:
        cores_each = math.ceil(cores / referees)
        yield from run.play_on(Workers(RefereeJob(contest, cores_each), referees, notices))


@attrs.define
class _Run:
    """The state of `play_blocks`, as it moves from one backend to the next."""

    contest: Contest
    blocks_left: range  # yet to be handed out
    strikes: Strikes
    notices: Notices
    _task_blocks: int = 1  # the blocks for the next task, going by the last
    _fewest_task_blocks: int = 1

    def play_on(self, backend: Backend, only_while_short: bool = False) -> Iterator[GameBatch]:
        """Play what is left on `backend`, or only until the run proves worth starting workers."""
        with closing(backend):
            self._choose_first_size(backend.slots, only_while_short)
            pending: deque[Callable[[], Timed]] = deque()
            seconds_spent = 0.0
            while pending or self.blocks_left:
                self._hand_out(backend, pending)
                batch, seconds = self._await_games(pending.popleft())
                yield batch
                self._task_blocks = max(
                    _next_size(batch, seconds, self.contest), self._fewest_task_blocks
                )
                seconds_spent += seconds
                seconds_to_come = seconds / len(batch.blocks) * len(self.blocks_left)
                # A second referee would save about half of what is to come.
                is_long = min(seconds_spent, seconds_to_come / 2) > _SECONDS_TO_START_WORKERS
                is_leagues_last_task = (
                    self._is_league and len(self.blocks_left) <= self._task_blocks
                )
                if only_while_short and is_long and not is_leagues_last_task:
                    return

    def _hand_out(self, backend: Backend, pending: deque[Callable[[], Timed]]) -> None:
        # Spare tasks keep the workers busy while the oldest one is awaited.
        most_pending = 2 * backend.slots - 1
        while self.blocks_left and len(pending) < most_pending:
            if (
                self._is_league
                and not pending
                and len(self.blocks_left) <= self._task_blocks * backend.slots
            ):
                self._share_out(backend.slots)
            even_share = math.ceil(len(self.blocks_left) / most_pending)
            least = max(self._fewest_task_blocks, self._task_blocks // _MOST_SHRINKING)
            count = min(self._task_blocks, max(even_share, least))
            if self.contest.users_bots and backend.slots == 1 and len(self.blocks_left) < 2 * count:
                count = len(self.blocks_left)  # a small last task would cost as many calls
            pending.append(backend.submit(Task(self.blocks_left[:count])))
            self.blocks_left = self.blocks_left[count:]

    def _share_out(self, slots: int) -> None:
        """Size the tasks so that each worker gets just one more."""
        self._task_blocks = math.ceil(len(self.blocks_left) / slots)
        self._fewest_task_blocks = self._task_blocks

    def start_large(self, backend: Backend) -> Iterator[GameBatch]:
        """Try the largest task. If the bots prove slow, give it up early and yield nothing."""
        with closing(backend), suppress(TooSlow):
            blocks = self.blocks_left[: _blocks_in(_MOST_GAMES, self.contest)]
            task = Task(blocks, most_seconds=_seconds_allowed(self.contest))
            batch, _ = self._await_games(backend.submit(task))
            self.blocks_left = self.blocks_left[len(blocks) :]
            self._task_blocks = len(blocks)
            yield batch

    def may_start_large(self, referees: int) -> bool:
        """Say whether to skip the small first task, which in a league costs as much as the rest."""
        if len(self.blocks_left) < 2 or not self.contest.users_bots:
            return False
        fits_one_task = len(self.blocks_left) <= _blocks_in(_MOST_GAMES, self.contest)
        if isinstance(self.contest.seating, Substitution):
            # Against a field, a user's bot must get the same calls in a league as outside one.
            return fits_one_task
        return self._is_league and (fits_one_task or referees == 1)

    @property
    def is_surely_long(self) -> bool:
        """Whether a built-in bot will search so often that workers must repay their start."""
        games = len(self.blocks_left) * self.contest.games_per_block
        moves = games * move_spans(self.contest.rules)[-1].stop
        return moves >= _MANY_SEARCHED_MOVES and any(map(_searches, self.contest.entrants))

    @property
    def _is_league(self) -> bool:
        """Whether starting and calling processes takes most of a task's time, so few are best."""
        has_many_bots = len(self.contest.users_bots) > self.contest.rules.players
        return has_many_bots or self.contest.has_confined_entrants

    def _choose_first_size(self, slots: int, only_while_short: bool) -> None:
        self._fewest_task_blocks = 1
        if only_while_short or self.contest.users_bots:
            # So a user's bot gets the same calls whoever else has entered, unless one is slow.
            return
        self._task_blocks = _blocks_in(_FIRST_GAMES, self.contest)
        self._fewest_task_blocks = max(self._task_blocks // 2, 1)
        if len(self.blocks_left) <= 2 * self._task_blocks * slots:
            self._share_out(slots)  # since much of a search's time is the same for any few games

    def _await_games(self, answer: Callable[[], Timed]) -> Timed:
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


def _searches(entrant: Entrant) -> bool:
    return is_built_in(entrant.bot) and spec_of(entrant.bot).where in _SEARCHING_BOTS


def _next_size(batch: GameBatch, seconds: float, contest: Contest) -> int:
    """Count the blocks for the next task, given that the last one, `batch`, took `seconds`."""
    games = len(batch.games)
    seconds = max(seconds, _LEAST_SECONDS)
    allowed = _seconds_allowed(contest)
    if contest.users_bots:
        # Calling their processes takes as long for a few games as for many. Only the play grows.
        playing = min(batch.seconds.sum() + _SECONDS_PER_MOVE * batch.moves.size, seconds)
        calling = seconds - playing
        growth = max(allowed - calling, 2 * calling, _SECONDS_PER_TASK) / playing
    else:
        growth = min(allowed / seconds, _GROWTH)
    return _blocks_in(games * growth, contest)


def _seconds_allowed(contest: Contest) -> float:
    return max(_SECONDS_PER_TASK, _SECONDS_PER_ENTRANT * len(contest.seating.entrants))


def _blocks_in(games: float, contest: Contest) -> int:
    """Count the whole blocks in about so many games, within the limits on a task."""
    games = min(games, _MOST_GAMES, _MOST_MOVES // move_spans(contest.rules)[-1].stop)
    return max(int(games) // contest.games_per_block, 1)


class _RefereeWithOwnPool(Referee):
    def close(self) -> None:
        self.pool.close()


@attrs.frozen
class RefereeJob:
    """Starts a `Referee` wherever it is sent."""

    contest: Contest
    at_once: int = 1  # how many users' bots may think at the same time; 0 keeps them in the process
    root: Path | None = None  # where its bots' files are, on a machine that they were sent to

    def start(self, notify: Notify) -> Work:
        """Load the bots, and give their referee."""
        if self.root and self.contest.has_confined_entrants:
            notice = gaps_notice(f"The Dask worker {platform.node()}")
            if notice:
                notify(ConfinementWarning(notice))
        with ExitStack() as on_failure:
            pool = self.contest.pool(in_process=self.at_once == 0, printed=notify)
            on_failure.enter_context(pool)
            referee = _RefereeWithOwnPool(
                self.contest, pool, notify, max(self.at_once, 1), self.root
            )
            on_failure.pop_all()
        return referee

    def files(self) -> list[Path]:
        """List the files that a cluster needs: the submissions, and what the user's bots use."""
        seated = [self.contest.entrants[number] for number in self.contest.seating.entrants]
        confined = [entrant for entrant in seated if entrant.is_confined]
        others = [entrant for entrant in seated if not entrant.is_confined]
        ledger = FileLedger()
        for entry in load_entrants(others, workers=1, limits=self.contest.limits).bots:
            ledger.add_entry(entry)
        if len(self.contest.users_bots) > len(confined):
            self._play_a_block(ledger)
        paths = [archive.path for entrant in confined for archive in entrant.bot.archives]
        for entrant in others:
            paths += [path_of(name, entrant.home) for name in ledger.files_of(entrant.name)]
        return paths

    def relocated(self, bundle: Bundle, root: Path) -> RefereeJob:
        """Give the job as it is where `bundle` has been unpacked in `root`."""
        entrants = tuple(entrant.relocated(bundle, root) for entrant in self.contest.entrants)
        return RefereeJob(attrs.evolve(self.contest, entrants=entrants), root=root)

    def _play_a_block(self, ledger: FileLedger) -> None:
        """Play some games here, since a bot may open a file only when it needs it."""

        def note_files(notice: object) -> None:
            if isinstance(notice, FileUsed):
                ledger.add(notice)

        with closing(self.start(note_files)) as referee, suppress(StruckOut):
            referee(Task(range(1)))
