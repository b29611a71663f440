"""Running sums of per-block figures, in memory that does not grow with the games."""

import hashlib
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..batch.bits import Floats, Ints, pick
from ..batch.jit import interpreted, kernel
from ..batch.rules import bidding_places
from ..engine.rules import Rules
from ..stats import Differences, Estimate, share_estimate
from .faults import FaultLog
from .games import GameBatch, move_spans

POINTS, MADE = range(2)
RANKINGS = ("points", "wins")
_WIN = 840  # a win in parts that any number of sharers divides exactly
_SHARES = _WIN // np.arange(9).clip(1)  # by the number of sharers
_FEW_SCORES = 8_000  # of a seat in a round: adding them up is not worth a compiler

Indexes = NDArray[np.uint64]  # unsigned, which skips the check for −1


class Tally:
    """Figures are kept for groups of rounds: all of them, each hand size, each bidding position."""

    def __init__(self, rules: Rules, entrants: int) -> None:
        self.rules, self.blocks = rules, 0
        self.hand_sizes = sorted(set(rules.hand_sizes))
        self._size_groups = np.array(
            [1 + self.hand_sizes.index(size) for size in rules.hand_sizes], np.int64
        )
        dealers = [rules.dealer(index) for index in range(len(rules.hand_sizes))]
        self._place_groups = 1 + len(self.hand_sizes) + bidding_places(rules)[dealers]
        # [sum or sum of squares, entrant, group, POINTS or MADE]. The last group holds wins.
        self._sums = np.zeros((2, entrants, 2 + len(self.hand_sizes) + rules.players, 2))
        # [sum, sum of squares or count of nonzero; of points or of wins; entrant; entrant]
        self._gaps = np.zeros((3, 2, entrants, entrants))
        side = max(self.hand_sizes) + 1
        self.outcomes = np.zeros((entrants, side, side), np.int64)  # [entrant, bid, tricks]
        self.seats = np.zeros(entrants, np.int64)
        self.seconds = np.zeros(entrants)
        self.faults = FaultLog()
        self._bots_repeat = True
        self._moves_digest = hashlib.sha256()
        self._forfeits_digest = hashlib.sha256()

    def add(self, batch: GameBatch) -> None:
        self._add_figures(batch)
        self.blocks += len(batch.blocks)
        self.seconds += batch.seconds
        self.faults.add(batch.faults)
        self._bots_repeat &= batch.is_repeatable
        self._moves_digest.update(batch.moves.data)
        if batch.faults:
            by_game = batch.forfeits.transpose(1, 0, 2)
            for row, round_index, seat in np.argwhere(by_game).tolist():
                game = batch.games.start + row
                self._forfeits_digest.update(f"{game} {round_index} {seat};".encode())

    def _add_figures(self, batch: GameBatch) -> None:
        players, entrants, games_a_block = self.rules.players, len(self.seats), batch.games_a_block
        chairs, sums = games_a_block * players, self._sums.reshape(2, entrants, -1)
        made = (batch.bids == batch.tricks) & ~batch.forfeits
        rounds = batch.bids, batch.tricks, batch.points(), made
        groups = self._size_groups, np.tile(self._place_groups, games_a_block)
        figures = np.zeros(sums.shape[1:], np.int64)
        seats, totals = np.zeros(entrants, np.int64), np.zeros(chairs, np.int64)
        so_far = (self.seats.sum() + batch.lineups.size) * max(len(self._size_groups), entrants)
        (interpreted(_add_blocks) if so_far <= _FEW_SCORES else _add_blocks)(
            batch.lineups.reshape(-1, chairs).view(np.uint64),
            players,
            tuple(each.reshape(len(each), batch.lineups.size) for each in rounds),
            tuple(2 * each.astype(np.uint64) for each in groups),
            (sums, self._gaps, self.outcomes, self.seats),
            (figures, seats, totals, np.zeros((2, entrants))),
        )

    @property
    def is_repeatable(self) -> bool:
        return self._bots_repeat and self.faults.is_repeatable

    @property
    def digest(self) -> str:
        """A hash of every move and, if there were any, of the rounds that were forfeited."""
        if not self.faults.counts:
            return self._moves_digest.hexdigest()
        both = self._moves_digest.digest() + self._forfeits_digest.digest()
        return hashlib.sha256(both).hexdigest()

    def score(self, entrant: int) -> Estimate:
        return self._estimate(entrant, 0, POINTS, 1)

    def win_rate(self, entrant: int) -> Estimate:
        total, squares = self._sums[:, entrant, -1, POINTS]
        return share_estimate(self.blocks, total / _WIN, squares / _WIN**2)

    def hit_rate(self, entrant: int) -> float:
        return self._estimate(entrant, 0, MADE, len(self.rules.hand_sizes)).mean

    def by_hand_size(self, entrant: int, figure: int) -> dict[int, Estimate]:
        return {
            size: self._estimate(entrant, 1 + index, figure, self.rules.hand_sizes.count(size))
            for index, size in enumerate(self.hand_sizes)
        }

    def by_position(self, entrant: int, figure: int) -> dict[int, Estimate]:
        """Position 1 bids first, and the last position is the dealer's."""
        rounds = len(self.rules.hand_sizes) / self.rules.players
        return {
            position: self._estimate(entrant, len(self.hand_sizes) + position, figure, rounds)
            for position in range(1, self.rules.players + 1)
        }

    def differences(
        self, first: int, second: int, are_copies: bool = False, rank_by: str = "points"
    ) -> Differences:
        """The blocks' differences. Copies of one bot can have none that is unmet."""
        pair = RANKINGS.index(rank_by), max(first, second), min(first, second)
        total, squares, nonzero = self._gaps[:, *pair].tolist()
        largest = 1 if rank_by == "wins" else round_range(self.rules)
        if are_copies:
            largest = 0
        total = total if first > second else 0.0 - total
        return Differences(self.blocks, total, squares, int(nonzero), largest)

    def seconds_a_move(self, entrant: int) -> float:
        moves = int(self.seats[entrant]) * move_spans(self.rules)[-1].stop / self.rules.players
        return float(self.seconds[entrant] / moves)

    def _estimate(self, entrant: int, group: int, figure: int, unit: float) -> Estimate:
        total, squares = self._sums[:, entrant, group, figure]
        return Estimate.from_sums(self.blocks, total / unit, squares / unit**2)


@lru_cache(maxsize=16)
def score_range(rules: Rules) -> int:
    """The most by which two totals for a game can differ."""
    return sum(map(rules.points_range, rules.hand_sizes))


@lru_cache(maxsize=16)
def round_range(rules: Rules) -> int:
    """Give the most by which two scores for one round can differ."""
    return max(map(rules.points_range, rules.hand_sizes))


@kernel
def _add_blocks(
    seated: Indexes,
    players: int,
    rounds: tuple[Any, ...],
    groups: tuple[Indexes, ...],
    running: tuple[Floats, Floats, Ints, Ints],
    scratch: tuple[Ints, Ints, Ints, Floats],
) -> None:
    """Blocks are added one by one, in order, so the sums round alike however work is split.

    A chair is a seat in one of a block's games. `seated` is `[block, chair]`, and `groups` say
    where a round's figures go by its hand size, and by each chair's place in the bidding.
    """
    bids, tricks, points, made = rounds
    by_size, by_place = groups
    sums, gaps, outcomes, all_seats = running
    figures, seats, totals, scores = scratch
    chairs, wins, one = seated.shape[1], figures.shape[1] - 2, np.uint64(MADE)
    for block in range(len(seated)):
        for index in range(len(by_size)):
            size = by_size[index]
            for chair in range(chairs):
                at, place = np.uint64(block * chairs + chair), by_place[index, chair]
                entrant, scored, hit = seated[block, chair], points[index, at], made[index, at]
                own = figures[entrant]
                own[MADE] += hit
                own[size] += scored
                own[size + one] += hit
                own[place] += scored
                own[place + one] += hit
                outcomes[entrant, np.uint8(bids[index, at]), np.uint8(tricks[index, at])] += 1
                totals[chair] += scored
        for first in range(0, chairs, players):
            table, names = totals[first : first + players], seated[block, first : first + players]
            best, winners = table[0], 0
            for total in table:
                best, winners = max(best, total), pick(total > best, 1, winners + (total == best))
            for seat in range(players):
                figures[names[seat], POINTS] += table[seat]
                figures[names[seat], wins] += (table[seat] == best) * _SHARES[winners]
                seats[names[seat]], table[seat] = seats[names[seat]] + 1, 0

        for entrant in range(len(seats)):
            own, held = figures[entrant], max(seats[entrant], 1)
            scores[0, entrant], scores[1, entrant] = own[POINTS] / held, own[wins] / held / _WIN
            for figure in range(len(own)):
                mean, own[figure] = own[figure] / held, 0
                sums[0, entrant, figure] += mean
                sums[1, entrant, figure] += mean * mean
            all_seats[entrant], seats[entrant] = all_seats[entrant] + seats[entrant], 0
            for other in range(entrant):
                for ranking in range(2):
                    gap = scores[ranking, entrant] - scores[ranking, other]
                    gaps[0, ranking, entrant, other] += gap
                    gaps[1, ranking, entrant, other] += gap * gap
                    gaps[2, ranking, entrant, other] += abs(gap) > 1e-9
