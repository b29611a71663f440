"""Hands out blocks in orders of a useful size, and gives the games back in index order."""

from collections import deque
from collections.abc import Callable, Generator
from typing import Any

from ..batch.bits import Ints
from ..players.files_used import FilesUsed
from ..workers.backends import Backend, InProcess, open_backend, usable_cores
from ..workers.jobs import Timed
from .contest import Contest
from .faults import STRIKES, FaultReport, Warner
from .games import GameBatch, move_spans
from .identity import merged
from .referee import Order, StruckOut
from .refereeing import Refereeing

# Large orders spread the cost of each step over many rows, and small ones keep the progress bar,
# the stored run and Ctrl-C prompt. No result depends on the sizes.
_FIRST_GAMES = 32
_SECONDS_AN_ORDER = 3.0
# Each entrant is called at each move, however few the games. In a large league those calls alone
# would fill an order's time, and it would never grow.
_SECONDS_AN_ENTRANT = 0.5
_MOST_GAMES = 60_000
_MOST_MOVES = 4_000_000
# Past this many games, the instances of plain bots fall out of the processor's cache. So a larger
# order is only for bots that would finish it in a moment.
_ROOMY_GAMES, _A_MOMENT = 4096, 0.2
_SECONDS_TO_START_WORKERS = 1.0

# For some blocks: the rows of the games that must be played, and what fills in the others.
Earlier = Callable[[Contest, range], tuple[Ints, Callable[[GameBatch], None]]]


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
    contest: Contest,
    blocks: range,
    strikes: Strikes,
    warn: Warner,
    workers: int | None,
    scheduler: Any,
    earlier: Earlier | None = None,
) -> Generator[GameBatch, None, None]:
    """Close the generator to end its workers."""
    is_built_in = not contest.needs_supervision
    if workers is None and scheduler is None and is_built_in and not earlier and usable_cores() > 1:
        blocks = yield from _play_while_short(contest, blocks, warn)
    if not blocks:
        return
    backend = open_backend(Refereeing(contest), workers, scheduler, warn, is_trusted=is_built_in)
    smallest = _blocks_in(_FIRST_GAMES, contest)
    size, start = smallest, blocks.start
    if is_built_in and len(blocks) <= 2 * smallest * backend.slots:
        # Much of a search's time is the same for any few games, so each worker gets one order.
        smallest = 2 * -(-len(blocks) // backend.slots)
        size = smallest // 2
    sources: dict[str, FilesUsed] = {}
    pending: deque[Callable[[], Timed]] = deque()
    try:
        while pending or start < blocks.stop:
            slots = backend.slots
            # Spare orders keep workers busy while the oldest is awaited.
            while start < blocks.stop and len(pending) < 2 * slots - 1:
                share = -(-(blocks.stop - start) // (2 * slots - 1))
                stop = min(start + min(size, max(share, smallest // 2, size // 4)), blocks.stop)
                pending.append(_submit(backend, contest, range(start, stop), earlier))
                start = stop
            try:
                batch, seconds = pending.popleft()()
            except StruckOut as struck_out:
                strikes.add(struck_out.faults)
                raise
            _check_same_code(sources, batch)
            for report in batch.faults:
                warn(report)
            strikes.add(batch.faults)
            size = max(_next_size(batch, seconds, contest), smallest // 2)
            yield batch
    finally:
        backend.close()


def _submit(
    backend: Backend, contest: Contest, blocks: range, earlier: Earlier | None
) -> Callable[[], Timed]:
    if earlier is None:
        return backend.submit(Order(blocks))
    missing, fill_in = earlier(contest, blocks)
    answer = backend.submit(Order(blocks, missing)) if len(missing) else None

    def whole() -> Timed:
        batch, seconds = answer() if answer else (contest.blank(blocks), 0.0)
        fill_in(batch)
        return batch, seconds

    return whole


def _check_same_code(sources: dict[str, FilesUsed], batch: GameBatch) -> None:
    """Each worker loads the bots for itself, perhaps after an edit."""
    for bot, used in batch.files.items():
        code = {name: digest for name, digest in used.items() if name.endswith(".py")}
        sources[bot] = merged(bot, sources.get(bot, {}), code)


def _play_while_short(
    contest: Contest, blocks: range, warn: Warner
) -> Generator[GameBatch, None, range]:
    """Play in this process until the run proves long enough to repay workers; return the rest."""
    backend, size, spent = InProcess(Refereeing(contest), warn), 1, 0.0
    while blocks:
        batch, seconds = backend.submit(Order(blocks[:size]))()
        yield batch
        blocks, spent = blocks[size:], spent + seconds
        if min(spent, seconds / size * len(blocks) / 2) > _SECONDS_TO_START_WORKERS:
            break
        size = _next_size(batch, seconds, contest)
    return blocks


def _next_size(batch: GameBatch, seconds: float, contest: Contest) -> int:
    games_a_second = len(batch.games) / max(seconds, 1e-3)
    roomy = max(_ROOMY_GAMES, games_a_second * _A_MOMENT)
    allowed = max(_SECONDS_AN_ORDER, _SECONDS_AN_ENTRANT * len(contest.seating.entrants))
    return _blocks_in(min(games_a_second * allowed, 16 * len(batch.games), roomy), contest)


def _blocks_in(games: float, contest: Contest) -> int:
    games = min(games, _MOST_GAMES, _MOST_MOVES // move_spans(contest.rules)[-1].stop)
    return max(int(games) // contest.games_a_block, 1)
