"""Plays blocks on the batch engine, and lets no bot's failure stop the others."""

import sys
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import attrs
import numpy as np

from ..batch import layout as at
from ..batch.bits import Ints, byte, lowest_bit
from ..batch.jit import kernel
from ..batch.rounds import RoundBatch
from ..batch.unpacking import view_at
from ..batch.views import ViewBatch
from ..errors import AscenseurError, BadInput
from ..players.failures import REPORTS_KEPT, STRIKES, WHOLE_BATCH, Failure
from ..players.files_used import FilesUsed
from ..players.loading import is_built_in
from ..runtime.bot_process import Lost
from ..runtime.client import BotClient, BotPool, moves_of
from .contest import Contest
from .entrants import Entrant
from .faults import BotFault, FaultReport, fault_of, with_evidence
from .games import GameBatch
from .identity import named_from

_SECONDS_TO_WARM_UP = 0.5


@attrs.frozen(eq=False)
class Order:
    blocks: range
    only: Ints | None = None  # the rows of their games to play, if not all
    most_seconds: float | None = None  # of the bots' thought, if it may be given up


class TooSlow(AscenseurError):
    """At the bots' pace so far, an order would take more than its `most_seconds`."""


class StruckOut(AscenseurError):
    """A bot has hung or died so often that these blocks are not worth finishing."""

    def __init__(self, faults: list[FaultReport], files: dict[str, FilesUsed]) -> None:
        super().__init__(faults, files)
        self.faults, self.files = faults, files


class Call(NamedTuple):
    """What one entrant is asked at one moment of an order's games."""

    entrant: int
    moment: tuple[int, int]  # the round, and the move: one past the last for `round_over`
    method: str
    views: ViewBatch
    rows: Ints  # among the games being played

    def only(self, kept: Ints) -> "Call":
        return self._replace(views=self.views[kept], rows=self.rows[kept])


class Referee:
    """Call it with each `Order`. Up to `at_once` users' bots think at the same time."""

    def __init__(
        self,
        contest: Contest,
        pool: BotPool,
        notify: Callable[[FaultReport], None],
        at_once: int = 1,
        root: Path | None = None,
    ) -> None:
        self._contest, self._notify, self._at_once, self._root = contest, notify, at_once, root
        self._speakers = _speakers_for(contest.entrants)
        self._everyone = np.unique(self._speakers[list(contest.seating.entrants)]).tolist()
        self.bots: dict[int, BotClient] = {}
        for index in self._everyone:
            entrant = contest.entrants[index]
            bot = self.bots[index] = BotClient(pool, entrant.bot, entrant.name)
            # In this process a bot is loaded once, so only a stored run can blend two of it.
            bot.records_files = contest.is_stored
            with suppress(*[BadInput] * entrant.is_from_folder):  # its moves will be faults
                bot.load()
            bot.records_files &= not bot.is_built_in

    def __call__(self, order: Order) -> GameBatch:
        contest, batch = self._contest, self._contest.blank(order.blocks)
        self._order, self._played = order, batch
        self._fault_counts: Counter[tuple[int, bool]] = Counter()  # by entrant, and strike or not
        self._row_by_row: set[int] = set()  # entrants whose batch call hung or died
        self._fatal: dict[tuple[int, tuple[int, int]], list[int]] = defaultdict(list)
        self._games = np.arange(len(batch.lineups)) if order.only is None else order.only
        self._lineups = batch.lineups if order.only is None else batch.lineups[order.only]
        self._asked, self._every_row = self._speakers[self._lineups], np.arange(len(self._games))
        for index, span, rounds in self._dealt():
            self._rounds = rounds
            for move in range(span.stop - span.start):
                rounds.advance(self._answers(self._turns(rounds, (index, move))))
                if order.most_seconds:
                    share = (span.start + move + 1) / batch.moves.shape[1]
                    if batch.seconds.sum() > max(_SECONDS_TO_WARM_UP, share * order.most_seconds):
                        raise TooSlow
            batch.keep(index, span, rounds, slice(None) if order.only is None else order.only)
            self._answers(self._endings(rounds, index))
        for bot in self.bots.values():
            bot.new_games()
        seats = np.bincount(self._lineups.ravel(), minlength=len(contest.entrants))
        spoken_for = np.bincount(self._speakers, seats)[self._speakers]
        batch.seconds = batch.seconds[self._speakers] * seats / np.maximum(spoken_for, 1)
        batch.is_repeatable = all(bot.traits.is_repeatable for bot in self.bots.values())
        batch.files = self._files()
        return batch

    def close(self) -> None:
        for bot in self.bots.values():
            bot.close()

    def _files(self) -> dict[str, FilesUsed]:
        return {
            bot.name: named_from(self._contest.entrants[index].home, bot.used, self._root)
            for index, bot in self.bots.items()
        }

    def _dealt(self) -> Iterator[tuple[int, slice, RoundBatch]]:
        for index, span, rounds in self._played.dealt(self._contest.seating.replays):
            yield index, span, rounds if self._order.only is None else rounds.only(self._games)

    def _turns(self, rounds: RoundBatch, moment: tuple[int, int]) -> Iterator[Call]:
        if len(self._everyone) == 1:
            entrant = self._everyone[0]
            views = rounds.lent_views() if self.bots[entrant].is_built_in else rounds.views()
            yield Call(entrant, moment, "act", views, self._every_row)
            return
        counts = np.zeros(len(self._contest.entrants), np.int64)
        rows_of = _rows_by_entrant(rounds.words[at.TURN], self._asked, counts)
        for entrant in np.flatnonzero(counts).tolist():
            rows = rows_of[entrant, : counts[entrant]]
            yield Call(entrant, moment, "act", rounds.views(rows), rows)

    def _endings(self, rounds: RoundBatch, round_index: int) -> Iterator[Call]:
        for entrant in (n for n, bot in self.bots.items() if bot.traits.learns):
            rows, seats = np.nonzero(self._asked == entrant)
            if len(rows):
                moment = round_index, rounds.most_moves
                yield Call(entrant, moment, "round_over", rounds.final_views(rows, seats), rows)

    def _answers(self, calls: Iterator[Call]) -> Ints:
        moves = np.empty(len(self._games), np.int64)
        thinking: deque[Call] = deque()
        for call in calls:
            if len(thinking) == self._at_once:
                self._hear(thinking.popleft(), moves)
            self._ask(call)
            thinking.append(call)
        for call in thinking:
            moves = self._hear(call, moves)
        return moves

    def _ask(self, call: Call) -> None:
        bot = self.bots[call.entrant]
        seat_ids = None if bot.traits.in_batches else 8 * call.rows + call.views.seat
        patience = 1 if self._contest.on_fault == "stop" else sys.maxsize
        bot.ask(call.method, call.views, seat_ids, patience, call.entrant in self._row_by_row)

    def _hear(self, call: Call, moves: Ints) -> Ints:
        """`moves`, with the call's rows filled in."""
        bot = self.bots[call.entrant]
        try:
            answer = bot.hear()
        except Lost as lost:
            self._go_on_without(call, lost.failure, moves)
            return moves
        self._played.seconds[call.entrant] += answer.seconds
        if call.rows is self._every_row and bot.is_built_in and not answer.failures:
            return moves_of(answer)  # a copy would take a thirtieth of the quickest runs
        forfeits = [self._forfeit(call, failure) for failure in answer.failures]
        if call.method == "act":
            moves[call.rows] = moves_of(answer)
        for failure, move in zip(answer.failures, forfeits, strict=True):
            moves[call.rows[failure.row]] = move
        return moves

    def _go_on_without(self, call: Call, failure: Failure, moves: Ints) -> None:
        """The bot's process was lost. A new one is asked the call's other rows."""
        is_whole = failure.row == WHOLE_BATCH and self.bots[call.entrant].traits.in_batches
        if is_whole and call.entrant not in self._row_by_row:
            self._row_by_row.add(call.entrant)
        else:
            row = max(failure.row, 0)
            moves[call.rows[row]] = self._forfeit(call, failure._replace(row=row))
            self._fatal[call.entrant, call.moment].append(8 * call.rows[row] + call.views.seat[row])
            call = call.only(np.delete(np.arange(len(call.rows)), row))
        with suppress(Lost):  # it will have to do without its memories
            self._remind(call.entrant, call.moment)
        if len(call.rows):
            self._ask(call)
            self._hear(call, moves)

    def _remind(self, entrant: int, now: tuple[int, int]) -> None:
        """Show a plain bot's new instances what the old ones saw. No other bot is asked again."""
        for call in () if self.bots[entrant].traits.in_batches else self._calls_before(now):
            if call.entrant == entrant:
                fatal = self._fatal[entrant, call.moment]
                kept = np.flatnonzero(~np.isin(8 * call.rows + call.views.seat, fatal))
                self._ask(call.only(kept))
                self.bots[entrant].hear()

    def _calls_before(self, now: tuple[int, int]) -> Iterator[Call]:
        for index, span, rounds in self._dealt():
            made = self._rounds.moves if index == now[0] else self._played.moves[self._games, span]
            for move, moves in enumerate(made.T.astype(np.int64, order="C")):
                yield from self._turns(rounds, (index, move))
                rounds.advance(moves)
            if index == now[0]:
                return
            yield from self._endings(rounds, index)

    def _forfeit(self, call: Call, failure: Failure) -> int:
        """Record the fault, and give the move that is made for the bot."""
        entrant, batch = self._contest.entrants[call.entrant], self._played
        row = max(failure.row, 0)
        report = FaultReport(
            bot=entrant.name,
            game=batch.games.start + int(self._games[call.rows[row]]),
            fault=fault_of(failure, *call.moment, byte(call.views.words[at.TURN, row], at.SEAT)),
        )
        self._fault_counts[call.entrant, report.is_strike] += 1
        if (count := self._fault_counts[call.entrant, report.is_strike]) <= REPORTS_KEPT:
            report = with_evidence(report, failure, entrant.spec, view_at(call.views, row))
            if self._contest.on_fault == "stop":
                raise BotFault(str(report)) from failure.error
            self._notify(report)
        batch.add_fault(report)
        if report.is_strike and count >= STRIKES:
            raise StruckOut(batch.faults, self._files())
        return lowest_bit(int(call.views.legal[row]))


def _speakers_for(entrants: tuple[Entrant, ...]) -> Ints:
    """Who is asked for each entrant's moves: copies of a built-in bot all answer in one call."""
    specs = [each.spec if is_built_in(each.bot) else index for index, each in enumerate(entrants)]
    return np.array([specs.index(spec) for spec in specs], np.int64)


@kernel
def _rows_by_entrant(turns: Ints, lineups: Ints, counts: Ints) -> Ints:
    rows = np.empty((len(counts), len(turns)), np.int64)
    for row in range(len(turns)):
        entrant = np.uint64(lineups[row, np.uint64(byte(turns[row], at.SEAT))])
        rows[entrant, np.uint64(counts[entrant])] = row
        counts[entrant] += 1
    return rows
