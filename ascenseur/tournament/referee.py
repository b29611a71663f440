"""Plays blocks on the batch engine, and lets no bot's failure stop the others."""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import attrs
import numpy as np

from ..batch import layout as at
from ..batch.bits import Ints, bit_matrix, byte, lowest_bit
from ..batch.jit import kernel
from ..batch.player import legal_moves_of
from ..batch.rounds import RoundBatch
from ..batch.unpacking import view_at
from ..batch.views import ViewBatch
from ..errors import AscenseurError
from ..players.files_used import FilesUsed, recording
from ..players.loading import is_built_in
from ..players.seats import BotSeats
from ..workers.heartbeat import (
    FIRST_MOVE,
    IDLE,
    MOVE,
    STARTING_UP,
    Heartbeat,
    HeartbeatMonitor,
)
from ..workers.packing import received
from .contest import Contest
from .entrants import Entrant
from .faults import REPORTS_KEPT, STRIKES, BotFault, FaultReport, Hung, fault_of, with_evidence
from .games import GameBatch, move_spans
from .identity import named_from

Call = tuple[int, int, int]  # entrant, round, move
CALLS_A_ROUND = at.MAX_MOVES + 1


@attrs.frozen(eq=False)
class Order:
    """Some blocks to play, and what was learnt from workers that were lost playing them."""

    blocks: range
    only: Ints | None = None  # the rows of their games to play, if not all
    hung: dict[Call, dict[int, tuple[str, str]]] = attrs.Factory(dict)  # by seat id: kind, message
    row_by_row: set[int] = attrs.Factory(set)  # entrants whose batch call hung or died


class StruckOut(AscenseurError):
    """A bot has hung or died so often that these blocks are not worth finishing."""

    def __init__(self, faults: list[FaultReport]) -> None:
        super().__init__(faults)
        self.faults = faults


class Referee(HeartbeatMonitor):
    def __init__(
        self,
        contest: Contest,
        notify: Callable[[FaultReport], None],
        heartbeat: Heartbeat,
        root: Path | None,
    ) -> None:
        self._contest, self._notify = contest, notify
        super().__init__(heartbeat)
        self._warm: set[tuple[int, bool]] = set()  # (entrant, is bidding): called before
        self._bots: dict[int, BotSeats] = {}
        self._root, self._used = root, {index: FilesUsed() for index in contest.seating.entrants}
        for index in contest.seating.entrants:
            self._heartbeat.calling(STARTING_UP, index)
            entrant = contest.entrants[index]
            with self._recording(index):
                self._bots[index] = BotSeats(received(entrant.bot), entrant.name)
        self._heartbeat.rest()
        self._speakers = _speakers_for(contest.entrants)
        self._built_in = {n for n, each in enumerate(contest.entrants) if is_built_in(each.bot)}

    def play(self, order: Order) -> GameBatch:
        contest, batch = self._contest, self._contest.blank(order.blocks)
        lineups = batch.lineups
        self._order, self._played = order, batch
        self._fault_counts: Counter[tuple[int, bool]] = Counter()  # by entrant, and strike or not
        self._games = np.arange(len(lineups)) if order.only is None else order.only
        self._lineups = lineups if order.only is None else lineups[order.only]
        self._asked, self._every_row = self._speakers[self._lineups], np.arange(len(self._games))
        self._everyone = np.unique(self._speakers[list(contest.seating.entrants)]).tolist()
        totals = np.zeros_like(lineups)
        with self._heartbeat.listening():
            for index, span in enumerate(move_spans(contest.rules)):
                rounds = batch.deal(index, contest.seating.replays, totals)
                rounds = rounds if order.only is None else rounds.only(order.only)
                for move in range(span.stop - span.start):
                    rounds.advance(self._gather_moves(rounds, index, move))
                batch.keep(index, span, rounds, slice(None) if order.only is None else order.only)
                self._announce_end(rounds, index)
                if index + 1 < len(contest.rules.hand_sizes):
                    totals += batch.points(index)
        for bot in self._bots.values():
            bot.new_games()
        seats = np.bincount(self._lineups.ravel(), minlength=len(contest.entrants))
        spoken_for = np.bincount(self._speakers, seats)[self._speakers]
        batch.seconds = batch.seconds[self._speakers] * seats / np.maximum(spoken_for, 1)
        batch.is_repeatable = all(bot.is_repeatable for bot in self._bots.values())
        for index, used in self._used.items():
            entrant = contest.entrants[index]
            batch.files[entrant.name] = named_from(entrant.home, used, self._root)
        return batch

    def _recording(self, entrant: int) -> AbstractContextManager[None]:
        """In the caller's process a bot is loaded once, so only a stored run can blend two."""
        is_needed = self._heartbeat.is_watched or self._contest.is_stored
        return recording(self._used[entrant]) if is_needed else nullcontext()

    def _gather_moves(self, rounds: RoundBatch, round_index: int, move: int) -> Ints:
        if len(self._everyone) == 1:
            call = self._everyone[0], round_index, move
            views = rounds.lent_views() if call[0] in self._built_in else rounds.views()
            return self._ask(call, views, self._every_row)
        turns = rounds.words[at.TURN]
        counts = np.zeros(len(self._contest.entrants), np.int64)
        rows_of = _rows_by_entrant(turns, self._asked, counts)
        moves = np.empty(len(rounds), np.int64)
        for entrant in np.flatnonzero(counts).tolist():
            rows = rows_of[entrant, : counts[entrant]]
            moves[rows] = self._ask((entrant, round_index, move), rounds.views(rows), rows)
        return moves

    def _ask(self, call: Call, views: ViewBatch, rows: Ints) -> Ints:
        if call[0] in self._built_in:
            return self._timed(call, views, rows)
        with self._recording(call[0]), self._bots[call[0]].surroundings:
            return self._timed(call, views, rows)

    def _timed(self, call: Call, views: ViewBatch, rows: Ints) -> Ints:
        entrant, bot, heartbeat = call[0], self._bots[call[0]], self._heartbeat
        phase = entrant, call[2] < views.rules.players
        activity = MOVE if phase in self._warm else FIRST_MOVE
        started = heartbeat.clock()
        try:
            if bot.batch_player is not None and entrant not in self._order.row_by_row:
                heartbeat.calling(activity, *_numbered(call))
                try:
                    return legal_moves_of(bot.batch_player, views)
                except BaseException as error:
                    self._let_interrupt_out(error)
            moves = _lowest(views.legal)
            left = self._begin(call, activity, views, rows)
            if len(self._rows) and bot.batch_player is None:
                moves[left] = bot.act(self._views, self._seat_ids, self)
            elif len(self._rows):
                moves[left] = [self._ask_row(bot, row) for row in range(len(self._rows))]
            return moves
        finally:
            heartbeat.rest()
            self._warm.add(phase)
            self._played.seconds[entrant] += heartbeat.clock() - started

    def _ask_row(self, bot: BotSeats, row: int) -> int:
        self.thinking[0] = int(self._seat_ids[row])
        try:
            return int(bot.act(self._views[row : row + 1])[0])
        except BaseException as error:
            return self.failed(row, error)

    def _announce_end(self, rounds: RoundBatch, round_index: int) -> None:
        for entrant, bot in self._bots.items():
            if bot.learns:
                rows, seats = np.nonzero(self._lineups == entrant)
                call = entrant, round_index, rounds.most_moves
                self._begin(call, MOVE, rounds.final_views(rows, seats), rows)
                with self._recording(entrant):
                    bot.round_over(self._views, self._seat_ids, self)
                self._heartbeat.rest()

    def _begin(self, call: Call, activity: int, views: ViewBatch, rows: Ints) -> slice | Ints:
        """Note the rows of a call for `failed`, less those known to hang, and say which remain."""
        self._call, self._views, self._rows, self._seat_ids = (
            call,
            views,
            rows,
            8 * rows + views.seat,
        )
        left: slice | Ints = slice(None)
        if hung := self._order.hung.get(call):
            is_hung = np.isin(self._seat_ids, list(hung))
            for row in np.flatnonzero(is_hung).tolist():
                self.failed(row, Hung(*hung[int(self._seat_ids[row])]))
            left = np.flatnonzero(~is_hung)
            self._views, self._rows, self._seat_ids = views[left], rows[left], self._seat_ids[left]
        self._heartbeat.calling(activity, *_numbered(call))
        return left

    def failed(self, row: int, error: BaseException) -> int:
        self._let_interrupt_out(error)
        return self._heartbeat.uncharged(IDLE, lambda: self._forfeit(row, error))

    def _forfeit(self, row: int, error: BaseException) -> int:
        index, round_index, move = self._call
        entrant, batch = self._contest.entrants[index], self._played
        report = FaultReport(
            bot=entrant.name,
            game=batch.games.start + int(self._games[self._rows[row]]),
            fault=fault_of(error, round_index, move, int(self._seat_ids[row]) % 8),
        )
        self._fault_counts[index, report.is_strike] += 1
        if (count := self._fault_counts[index, report.is_strike]) <= REPORTS_KEPT:
            report = with_evidence(report, error, entrant.spec, view_at(self._views, row))
            if self._contest.on_fault == "stop":
                raise BotFault(str(report)) from error
            self._notify(report)
        batch.add_fault(report)
        if report.is_strike and count >= STRIKES:
            raise StruckOut(batch.faults)
        return lowest_bit(int(self._views.legal[row]))

    def _let_interrupt_out(self, error: BaseException) -> None:
        """Ctrl-C never reaches a worker, so there it can only be the bot's own doing."""
        if isinstance(error, KeyboardInterrupt) and not self._heartbeat.is_watched:
            raise error


def _numbered(call: Call) -> tuple[int, int]:
    """The bot and the call, as a heartbeat shows them."""
    return call[0], call[1] * CALLS_A_ROUND + call[2]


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


def _lowest(legal: Ints) -> Ints:
    lowest: Ints = bit_matrix(legal).argmax(axis=1)
    return lowest
