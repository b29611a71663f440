"""Hands out blocks in orders of a useful size, and gives the games back in index order."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from typing import Any

import attrs

from ..batch.bits import Ints
from ..errors import BadInput
from ..players.failures import STRIKES
from ..players.files_used import FilesUsed
from ..runtime.backends import Backend, InProcess, Workers, worker_count
from ..runtime.cluster import Cluster
from ..runtime.jobs import Limits
from ..runtime.worker import Timed
from .contest import Contest
from .faults import FaultReport, Notices
from .games import GameBatch, move_spans
from .identity import merged
from .referee import Order, StruckOut, TooSlow
from .refereeing import Refereeing
from .seating import Substitution

# Large orders spread the cost of each step over many rows, and small ones keep the progress bar,
# the stored run and Ctrl-C prompt. No repeatable bot's result depends on the sizes.
_FIRST_GAMES, _GROWTH = 32, 16
_SECONDS_AN_ORDER = 3.0
# Each entrant is called at each move, however few the games. In a large league those calls alone
# would fill an order's time, and it would never grow.
_SECONDS_AN_ENTRANT = 0.5
_SECONDS_A_MOVE = 2e-6  # about what the referee spends on one of a user's bot
_MOST_GAMES = 60_000
_MOST_MOVES = 4_000_000
# Past this many games, the instances of a plain bot fall out of the processor's cache. So a larger
# order is only for bots that would finish it in a moment.
_ROOMY_GAMES, _A_MOMENT = 8192, 0.2
_SECONDS_TO_START_WORKERS = 1.0
# Each referee has a process for each user's bot, so a large league has fewer referees than cores.
_MOST_BOT_PROCESSES = 256

# For some blocks: the rows of the games that must be played, and what fills in the others.
Earlier = Callable[[Contest, range], tuple[Ints, Callable[[GameBatch], None]]]


class Withdrawn(Exception):
    """`bot` has hung or died too often. `faults` are those of the blocks not given back."""

    def __init__(self, bot: str, faults: list[FaultReport], files: dict[str, FilesUsed]) -> None:
        self.bot, self.faults, self.files = bot, faults, files


class Strikes:
    """The hangs and deaths so far. One that recurs when its deal is played again counts once."""

    def __init__(self, earlier: list[FaultReport] | None = None) -> None:
        self.reports = list(earlier or [])

    def add(self, faults: list[FaultReport], files: dict[str, FilesUsed]) -> None:
        for count, report in enumerate(faults, 1):
            if report.is_strike and report not in self.reports:
                self.reports.append(report)
                if len(self.of(report.bot)) >= STRIKES:
                    raise Withdrawn(report.bot, faults[:count], files)

    def of(self, bot: str) -> list[FaultReport]:
        return [report for report in self.reports if report.bot == bot]


def play_blocks(
    contest: Contest,
    blocks: range,
    strikes: Strikes,
    notices: Notices,
    workers: int | None,
    scheduler: Any,
    earlier: Earlier | None = None,
) -> Generator[GameBatch, None, None]:
    """Close the generator to end its processes."""
    cores = worker_count(workers) if scheduler is None else 1
    if cores == 0 and contest.limits != Limits():
        raise BadInput(
            "a move_timeout or a memory_limit needs a worker process, so workers cannot be 0"
        )
    referees = max(min(cores, _MOST_BOT_PROCESSES // max(len(contest.users_bots), 1)), 1)
    run = _Run(contest, blocks, strikes, notices, earlier)
    if blocks and scheduler is not None:
        yield from run.on(Cluster(Refereeing(contest), scheduler, notices))
    if run.may_start_large(referees):
        yield from run.start_large(InProcess(Refereeing(contest, cores), notices))
    if run.left and (referees == 1 or workers is None):
        # Until the run proves long enough to repay the start of workers.
        yield from run.on(InProcess(Refereeing(contest, cores), notices), while_short=referees > 1)
    if run.left:
        yield from run.on(Workers(Refereeing(contest, -(-cores // referees)), referees, notices))


@attrs.define
class _Run:
    contest: Contest
    left: range  # the blocks that are yet to be ordered
    strikes: Strikes
    notices: Notices
    earlier: Earlier | None
    _code: dict[str, FilesUsed] = attrs.Factory(dict)
    _size: int = 1  # of the next order, going by the last

    def on(self, backend: Backend, while_short: bool = False) -> Iterator[GameBatch]:
        with closing(backend):
            size, smallest = self._first_size(backend.slots, while_short)
            pending: deque[Callable[[], Timed]] = deque()
            spent = 0.0
            while pending or self.left:
                # Spare orders keep workers busy while the oldest is awaited.
                while self.left and len(pending) < (most := 2 * backend.slots - 1):
                    if self._is_league and not pending and len(self.left) <= size * backend.slots:
                        size = smallest = -(-len(self.left) // backend.slots)
                    count = min(size, max(-(-len(self.left) // most), smallest, size // 4))
                    order = Order(self.left[:count])
                    pending.append(_submit(backend, self.contest, order, self.earlier))
                    self.left = self.left[count:]
                batch, seconds = self._checked(pending.popleft())
                yield batch
                self._size = size = max(_next_size(batch, seconds, self.contest), smallest)
                spent, to_come = spent + seconds, seconds / len(batch.blocks) * len(self.left)
                if self._is_league and len(self.left) <= size:
                    continue
                if while_short and min(spent, to_come / 2) > _SECONDS_TO_START_WORKERS:
                    return

    def start_large(self, backend: Backend) -> Iterator[GameBatch]:
        """The largest order. It gives nothing if the bots turn out to be slow, which soon shows."""
        with closing(backend), suppress(TooSlow):
            blocks = self.left[: _blocks_in(_MOST_GAMES, self.contest)]
            order = Order(blocks, most_seconds=_seconds_allowed(self.contest))
            batch, _ = self._checked(_submit(backend, self.contest, order, self.earlier))
            self.left, self._size = self.left[len(blocks) :], len(blocks)
            yield batch

    def may_start_large(self, referees: int) -> bool:
        """A league's first small order, which only finds its speed, can take as long as the rest.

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
        """Calling so many processes takes most of an order's time, so few orders are best."""
        return len(self.contest.users_bots) > self.contest.rules.players

    def _first_size(self, slots: int, while_short: bool) -> tuple[int, int]:
        """In blocks, with the smallest size after it."""
        # So a user's bot gets the same calls whoever else has entered, unless one of them is slow.
        if while_short or self.contest.users_bots:
            return self._size, 1
        size = _blocks_in(_FIRST_GAMES, self.contest)
        if len(self.left) <= 2 * size * slots:
            # Much of a search's time is the same for any few games, so each worker gets one order.
            return (share := -(-len(self.left) // slots)), share
        return size, max(size // 2, 1)

    def _checked(self, answer: Callable[[], Timed]) -> Timed:
        try:
            batch, seconds = answer()
            faults, files = batch.faults, batch.files
        except StruckOut as struck_out:
            batch, faults, files = None, struck_out.faults, struck_out.files
        for bot, used in files.items():  # each process loads its bot anew, perhaps after an edit
            code = {name: digest for name, digest in used.items() if name.endswith(".py")}
            self._code[bot] = merged(bot, self._code.get(bot, {}), code)
        for report in faults:
            self.notices(report)
        self.strikes.add(faults, files)
        return Timed(batch, seconds)


def _submit(
    backend: Backend, contest: Contest, order: Order, earlier: Earlier | None
) -> Callable[[], Timed]:
    if earlier is None:
        return backend.submit(order)
    missing, fill_in = earlier(contest, order.blocks)
    answer = backend.submit(attrs.evolve(order, only=missing)) if len(missing) else None

    def whole() -> Timed:
        played = answer() if answer else Timed(contest.blank(order.blocks), 0.0)
        fill_in(played.answer)
        return played

    return whole


def _next_size(batch: GameBatch, seconds: float, contest: Contest) -> int:
    games, allowed, seconds = len(batch.games), _seconds_allowed(contest), max(seconds, 1e-3)
    growth = allowed / seconds
    if contest.users_bots:  # whose calls cost the same however many games they are for
        play = min(batch.seconds.sum() + _SECONDS_A_MOVE * batch.moves.size, seconds)
        calls = seconds - play
        growth = max(allowed - calls, 2 * calls, _SECONDS_AN_ORDER) / play
    a_bot = _ROOMY_GAMES * contest.games_a_block / contest.rules.players
    roomy = max(a_bot, games / seconds * _A_MOMENT)
    return _blocks_in(min(games * min(growth, _GROWTH), roomy), contest)


def _seconds_allowed(contest: Contest) -> float:
    return max(_SECONDS_AN_ORDER, _SECONDS_AN_ENTRANT * len(contest.seating.entrants))


def _blocks_in(games: float, contest: Contest) -> int:
    games = min(games, _MOST_GAMES, _MOST_MOVES // move_spans(contest.rules)[-1].stop)
    return max(int(games) // contest.games_a_block, 1)
