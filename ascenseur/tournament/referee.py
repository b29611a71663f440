"""The referee: it plays blocks on the batch engine, and lets no bot's failure stop the others.

All the games of a task advance together. At each move the referee asks each bot, in one call, about
every game in which it is that bot's turn. A move that fails is forfeited: the lowest legal one is
made for the bot, which gets the round's lowest score.

A block repeats the same deals with the entrants in other seats, so a bot that remembered what it
saw could know every hand. Where there are confined entrants, the referee therefore plays a task in
waves. In one wave an entrant's process holds at most one seat of one game of each block, and each
wave has new processes, which start from new copies of their files.
"""

from __future__ import annotations

import math
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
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
from ..engine.rules import Rules
from ..errors import AscenseurError, BadInput
from ..players.failures import REPORTS_KEPT, STRIKES, WHOLE_BATCH, Failure
from ..players.loading import is_built_in
from ..runtime.bot_process import Lost, make_room_for
from ..runtime.client import BotClient, BotPool, moves_of
from ..runtime.workers import Notify
from .contest import Contest, Entrant
from .faults import BotFault, FaultReport, fault_of, with_evidence
from .games import GameBatch
from .identity import FileUsed, file_name

_QUICK_SECONDS = 0.002  # a quicker answer is over before another process would get its core
_SECONDS_TO_WARM_UP = 0.5  # of thinking, before a task can be found too slow


@attrs.frozen
class Task:
    """Some blocks to play."""

    blocks: range
    most_seconds: float | None = None  # of the bots' thinking, if the task may be given up


class TooSlow(AscenseurError):
    """At the bots' pace so far, a task would take more than its `most_seconds`."""


class StruckOut(AscenseurError):
    """A bot has hung or died so often that these blocks are not worth finishing."""

    def __init__(self, faults: list[FaultReport]) -> None:
        super().__init__(faults)
        self.faults = faults


class Referee:
    """Call it with a `Task`, and it gives back those games.

    Args:
        contest: Who plays, and under what rules.
        pool: Where the bots run.
        notify: Hears at once of each bot's first faults, and of the files that it uses.
        at_once: How many users' bots may think at the same time.
        root: Where the bots' files are, on a machine that they were sent to.
    """

    def __init__(
        self,
        contest: Contest,
        pool: BotPool,
        notify: Notify,
        at_once: int = 1,
        root: Path | None = None,
    ) -> None:
        self.contest = contest
        self.notify = notify
        self.at_once = at_once
        self.pool = pool
        self._root = root
        self._answering_entrants = _answering_entrants_for(contest.entrants)
        self._is_confined = np.array([entrant.is_confined for entrant in contest.entrants])
        self._clients: dict[int, BotClient] = {}
        seated = np.unique(self._answering_entrants[list(contest.seating.entrants)])
        self._unconfined_clients = seated[~self._is_confined[seated]].tolist()
        self._load(self._unconfined_clients)

    def __call__(self, task: Task) -> GameBatch:
        batch = self.contest.blank(task.blocks)
        clients_by_seat = self._clients_by_seat(batch.lineups)
        strikes: Counter[int] = Counter()
        waves = self._waves(task.blocks)
        for waves_done, games in enumerate(waves):
            asked = clients_by_seat if games is None else clients_by_seat[games]
            confined = self._confined_among(asked)
            self._load(confined)
            wave = _Wave(self, batch, games, asked, self._unconfined_clients + confined, strikes)
            try:
                for share_of_wave in wave.play():
                    _check_pace(task, batch, (waves_done + share_of_wave) / len(waves))
            finally:
                self.pool.end_processes(map(self.client, confined))
            for number in self._unconfined_clients:
                self.client(number).new_games()
        batch.faults.sort(key=lambda each: (each.fault.round_index, each.fault.move, each.game))
        batch.is_repeatable = all(each.traits.is_repeatable for each in self._clients.values())
        self._share_out_seconds(batch)
        return batch

    def close(self) -> None:
        """End the bots' processes."""
        self.pool.end_processes(list(self._clients.values()))

    def client(self, number: int) -> BotClient:
        """Give a bot's client.

        Args:
            number: An entrant's number. Where a confined entrant holds several seats of one game,
                the number of entrants is added once for its second seat, twice for its third...

        Returns:
            The client through which that bot is asked.
        """
        if number not in self._clients:
            entrant = self.contest.entrants[self.entrant_of(number)]
            # Files are watched so that no run blends two versions of a bot. In this process a bot
            # is loaded only once, so there that can happen only when a stored run is resumed.
            stays_here = self.pool.in_process or is_built_in(entrant.bot)
            is_watched = self.contest.is_stored or not stays_here
            used_file = partial(self._note_file, entrant) if is_watched else None
            client = BotClient(self.pool, entrant.bot, entrant.name, used_file=used_file)
            self._clients[number] = client
        return self._clients[number]

    def entrant_of(self, client_number: int) -> int:
        """Give the number of the entrant that a client plays for."""
        return client_number % len(self.contest.entrants)

    def _note_file(self, entrant: Entrant, path: str, digest: str | None) -> None:
        self.notify(FileUsed(entrant.name, file_name(path, entrant.home, self._root), digest))

    def _waves(self, blocks: range) -> list[Ints | None]:
        """List the rows of each wave's games. None stands for all the games."""
        if not self.contest.has_confined_entrants:
            return [None]
        wave_of_game = np.tile(self.contest.seating.waves, len(blocks))
        return [np.flatnonzero(wave_of_game == wave) for wave in np.unique(wave_of_game)]

    def _clients_by_seat(self, lineups: Ints) -> Ints:
        """Give `[game, seat]`: the number of the client that is asked for that seat."""
        clients: Ints = self._answering_entrants[lineups]
        if self.contest.has_confined_entrants:
            for seat in range(1, lineups.shape[1]):
                entrants = lineups[:, seat]
                earlier_seats = (lineups[:, :seat] == entrants[:, None]).sum(axis=1)
                offsets = earlier_seats * len(self.contest.entrants)
                clients[:, seat] += np.where(self._is_confined[entrants], offsets, 0)
        return clients

    def _confined_among(self, clients: Ints) -> list[int]:
        if not self.contest.has_confined_entrants:
            return []
        numbers = np.unique(clients).tolist()
        return [number for number in numbers if self._is_confined[self.entrant_of(number)]]

    def _load(self, numbers: list[int]) -> None:
        """Load some clients, several at a time."""
        clients = {number: self.client(number) for number in {*self._unconfined_clients, *numbers}}
        make_room_for(sum(client.has_own_process for client in clients.values()))
        loading: deque[int] = deque()
        for number in numbers:
            if len(loading) == self.at_once:
                self._finish_loading(loading.popleft())
            clients[number].start_loading()
            loading.append(number)
        for number in loading:
            self._finish_loading(number)

    def _finish_loading(self, number: int) -> None:
        try:
            self.client(number).finish_loading()
        except BadInput:
            # In a league, a bot that no longer loads forfeits its moves, and the others play on.
            if not self.contest.entrants[self.entrant_of(number)].is_from_folder:
                raise
            self.client(number).close()

    def _share_out_seconds(self, batch: GameBatch) -> None:
        """Divide the time of a built-in bot among its copies, by the seats that each has held."""
        seats = np.bincount(batch.lineups.ravel(), minlength=len(self.contest.entrants))
        seats_of_all_copies = np.bincount(self._answering_entrants, seats)[self._answering_entrants]
        batch.seconds = (
            batch.seconds[self._answering_entrants] * seats / np.maximum(seats_of_all_copies, 1)
        )


class _Moment(NamedTuple):
    round_index: int
    move: int  # one past the last, for `round_over`


class _Call(NamedTuple):
    """What one client is asked at one moment."""

    client: int
    moment: _Moment
    method: str
    views: ViewBatch
    rows: Ints  # among the wave's games

    @property
    def seat_ids(self) -> Ints:
        """A number for the seat of each row, which no other seat of the wave has."""
        return Rules.MOST_PLAYERS * self.rows + self.views.seat

    def only(self, kept: Ints) -> _Call:
        return self._replace(views=self.views[kept], rows=self.rows[kept])


class _Wave:
    """Some games of a task, played together from the first move to the last.

    Args:
        referee: Whose clients play.
        batch: The task's games, which this fills in.
        games: The rows of `batch` to play, or None for all.
        asked: `[row, seat]`: the number of the client in each seat of those games.
        clients: Every client that may be asked.
        strikes: How often each entrant has hung or died in this task.
    """

    def __init__(
        self,
        referee: Referee,
        batch: GameBatch,
        games: Ints | None,
        asked: Ints,
        clients: list[int],
        strikes: Counter[int],
    ) -> None:
        self._referee = referee
        self._contest = referee.contest
        self._batch = batch
        self._games = games
        self._batch_rows: Ints | slice = slice(None) if games is None else games
        self._asked = asked
        self._clients = {number: referee.client(number) for number in clients}
        self._client_count = max(clients) + 1
        self._every_row = np.arange(len(asked))
        self._slowest_answer = math.inf  # in seconds, among the last move's calls
        self._strikes = strikes
        self._other_faults: Counter[int] = Counter()
        self._row_by_row: set[int] = set()  # clients whose call with a whole batch hung or died
        # By client and moment: the seat ids at which it hung or died, which are never shown again.
        self._fatal_seats: dict[tuple[int, _Moment], list[int]] = defaultdict(list)

    def play(self) -> Iterator[float]:
        """Play the games, and yield after each move the share of them that is done."""
        moves_per_game = self._batch.moves.shape[1]
        for round_index, span, rounds in self._dealt():
            self._rounds = rounds
            for move in range(span.stop - span.start):
                calls = self._turns(rounds, _Moment(round_index, move))
                rounds.advance(self._make_calls(calls))
                yield (span.start + move + 1) / moves_per_game
            self._batch.keep(round_index, span, rounds, self._batch_rows)
            self._make_calls(self._endings(rounds, round_index))

    def _dealt(self) -> Iterator[tuple[int, slice, RoundBatch]]:
        for round_index, span, rounds in self._batch.dealt(self._contest.seating.replays):
            yield round_index, span, rounds if self._games is None else rounds.only(self._games)

    def _turns(self, rounds: RoundBatch, moment: _Moment) -> Iterator[_Call]:
        """Yield a call for each client whose turn it is in some game."""
        if len(self._clients) == 1:
            ((number, client),) = self._clients.items()
            views = rounds.lent_views() if client.is_built_in else rounds.views()
            yield _Call(number, moment, "act", views, self._every_row)
            return
        counts = np.zeros(self._client_count, np.int64)
        rows_by_client = _rows_by_client(rounds.words[at.TURN], self._asked, counts)
        for number in np.flatnonzero(counts).tolist():
            rows = rows_by_client[number, : counts[number]]
            yield _Call(number, moment, "act", rounds.views(rows), rows)

    def _endings(self, rounds: RoundBatch, round_index: int) -> Iterator[_Call]:
        """Yield a call for each client that wants to see its finished rounds."""
        moment = _Moment(round_index, rounds.most_moves)
        for number, client in self._clients.items():
            if client.learns:
                rows, seats = np.nonzero(self._asked == number)
                if len(rows):
                    yield _Call(number, moment, "round_over", rounds.final_views(rows, seats), rows)

    def _make_calls(self, calls: Iterable[_Call]) -> Ints:
        """Make the calls, several at a time, and give the move for each game."""
        moves = np.empty(len(self._asked), np.int64)
        most_at_once = self._most_at_once()
        self._slowest_answer = 0.0
        thinking: deque[_Call] = deque()
        for call in calls:
            if len(thinking) == most_at_once:
                self._hear(thinking.popleft(), moves)
            self._ask(call)
            thinking.append(call)
        for call in thinking:
            moves = self._hear(call, moves)
        return moves

    def _most_at_once(self) -> int:
        """Count the bots that may think together: one for each core, unless they are all quick."""
        # Asking quick bots all together spares the referee a sleep and a waking for each.
        if self._referee.at_once > 1 and self._slowest_answer < _QUICK_SECONDS:
            return len(self._clients)
        return self._referee.at_once

    def _ask(self, call: _Call) -> None:
        client = self._clients[call.client]
        seat_ids = None if client.answers_in_batches else call.seat_ids
        max_failures = 1 if self._contest.on_fault == "stop" else sys.maxsize
        client.ask(call.method, call.views, seat_ids, max_failures, call.client in self._row_by_row)

    def _hear(self, call: _Call, moves: Ints) -> Ints:
        """Wait for the answer to `call`, and give `moves` with its rows filled in."""
        client = self._clients[call.client]
        try:
            answer = client.hear()
        except Lost as lost:
            self._recover_from_loss(call, lost.failure, moves)
            return moves
        self._batch.seconds[self._referee.entrant_of(call.client)] += answer.seconds
        self._slowest_answer = max(self._slowest_answer, answer.seconds)
        if call.rows is self._every_row and client.is_built_in and not answer.failures:
            return moves_of(answer)  # copying would add a thirtieth to the quickest runs
        forfeited_moves = [self._forfeit(call, failure) for failure in answer.failures]
        if call.method == "act":
            moves[call.rows] = moves_of(answer)
        for failure, move in zip(answer.failures, forfeited_moves, strict=True):
            moves[call.rows[max(failure.row, 0)]] = move
        return moves

    def _recover_from_loss(self, call: _Call, failure: Failure, moves: Ints) -> None:
        """Blame the row at which a process was lost, and ask a new process about the other rows."""
        had_whole_batch = (
            failure.row == WHOLE_BATCH and self._clients[call.client].answers_in_batches
        )
        if had_whole_batch and call.client not in self._row_by_row:
            self._row_by_row.add(call.client)  # to find the row at fault
        else:
            row = max(failure.row, 0)
            moves[call.rows[row]] = self._forfeit(call, failure._replace(row=row))
            self._fatal_seats[call.client, call.moment].append(call.seat_ids[row])
            call = call.only(np.delete(np.arange(len(call.rows)), row))
        with suppress(Lost):  # if it is lost again, it plays on without its history
            self._replay_history(call.client, call.moment)
        if len(call.rows):
            self._ask(call)
            self._hear(call, moves)

    def _replay_history(self, number: int, now: _Moment) -> None:
        """Show a plain bot's new instances what its lost ones saw. No other bot is asked again."""
        client = self._clients[number]
        if client.answers_in_batches:
            return
        for call in self._calls_before(now):
            if call.client == number:
                was_fatal = np.isin(call.seat_ids, self._fatal_seats[number, call.moment])
                self._ask(call.only(np.flatnonzero(~was_fatal)))
                client.hear()

    def _calls_before(self, now: _Moment) -> Iterator[_Call]:
        """Replay the wave's games up to `now`, and yield every call that was made in them."""
        for round_index, span, rounds in self._dealt():
            is_present_round = round_index == now.round_index
            if is_present_round:
                made = self._rounds.moves
            else:
                made = self._batch.moves[self._batch_rows, span]
            for move, moves in enumerate(made.T.astype(np.int64, order="C")):
                yield from self._turns(rounds, _Moment(round_index, move))
                rounds.advance(moves)
            if is_present_round:
                return
            yield from self._endings(rounds, round_index)

    def _forfeit(self, call: _Call, failure: Failure) -> int:
        """Record a fault, and give the move that is made for the bot."""
        number = self._referee.entrant_of(call.client)
        entrant = self._contest.entrants[number]
        row = max(failure.row, 0)
        batch_row = call.rows[row] if self._games is None else self._games[call.rows[row]]
        seat = byte(call.views.words[at.TURN, row], at.SEAT)
        report = FaultReport(
            bot=entrant.name,
            game=self._batch.games.start + int(batch_row),
            fault=fault_of(failure, *call.moment, seat),
        )
        counts = self._strikes if report.is_strike else self._other_faults
        counts[number] += 1
        if counts[number] <= REPORTS_KEPT:
            report = with_evidence(report, failure, entrant.spec, view_at(call.views, row))
            if self._contest.on_fault == "stop":
                raise BotFault(str(report)) from failure.error
            self._referee.notify(report)
        self._batch.add_fault(report)
        if self._strikes[number] >= STRIKES:
            raise StruckOut(self._batch.faults)
        return lowest_bit(int(call.views.legal[row]))


def _check_pace(task: Task, batch: GameBatch, share_done: float) -> None:
    """Raise `TooSlow` if the bots have thought for more than their share of the task's time."""
    if task.most_seconds:
        allowed = max(share_done * task.most_seconds, _SECONDS_TO_WARM_UP)
        if batch.seconds.sum() > allowed:
            raise TooSlow


def _answering_entrants_for(entrants: tuple[Entrant, ...]) -> Ints:
    """Give, for each entrant, the number of the entrant whose client answers for it."""
    # That is its own number, except that copies of a built-in bot share the first copy's client, so
    # that they all answer in one call.
    first_by_spec: dict[str, int] = {}
    answering = []
    for number, entrant in enumerate(entrants):
        is_shared = is_built_in(entrant.bot)
        answering.append(first_by_spec.setdefault(entrant.spec, number) if is_shared else number)
    return np.array(answering, np.int64)


@kernel
def _rows_by_client(turns: Ints, asked: Ints, counts: Ints) -> Ints:
    """Give `[client, n]`: the rows in which it is each client's turn. `counts` gets how many."""
    rows = np.empty((len(counts), len(turns)), np.int64)
    for row in range(len(turns)):
        # With an unsigned index, numba leaves out its check for a negative one.
        seat = np.uint64(byte(turns[row], at.SEAT))
        client = np.uint64(asked[row, seat])
        rows[client, np.uint64(counts[client])] = row
        counts[client] += 1
    return rows
