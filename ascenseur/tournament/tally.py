"""Running sums of per-block figures, in memory that does not grow with the games."""

import hashlib
from functools import lru_cache

import numpy as np

from ..batch.bits import Floats, Ints
from ..batch.jit import kernel
from ..batch.rules import bidding_places
from ..batch.views import Bytes
from ..engine.rules import Rules
from ..stats import Differences, Estimate, share_estimate
from .faults import FaultLog
from .games import GameBatch, move_spans

POINTS, MADE = range(2)
RANKINGS = ("points", "wins")
_WIN = 840  # a win in parts that any number of sharers divides exactly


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
        self._digest = hashlib.sha256()
        nothing = np.zeros((0, rules.players), np.int64)
        self._add(
            GameBatch.blank(rules, 0, range(0), nothing, entrants), 1
        )  # compile before workers

    def add(self, batch: GameBatch) -> None:
        self._add(batch, batch.games_a_block)
        self.blocks += len(batch.blocks)
        self.seconds += batch.seconds
        self.faults.add(batch.faults)
        self._bots_repeat &= batch.is_repeatable
        self._digest.update(batch.moves.data)

    def _add(self, batch: GameBatch, games_a_block: int) -> None:
        rounds = batch.bids, batch.tricks, batch.points(), batch.forfeits
        sums = self._sums, self._gaps, self.outcomes, self.seats
        _add_blocks(
            batch.lineups, games_a_block, rounds, self._size_groups, self._place_groups, sums
        )

    @property
    def is_repeatable(self) -> bool:
        return self._bots_repeat and self.faults.is_repeatable

    @property
    def digest(self) -> str:
        return self._digest.hexdigest()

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
        largest = 0 if are_copies else 1 if rank_by == "wins" else score_range(self.rules)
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


@kernel
def _add_blocks(
    lineups: Ints,
    games_a_block: int,
    rounds: tuple[Bytes, Bytes, Ints, np.ndarray],
    size_groups: Ints,  # [round]
    place_groups: Ints,  # [round, seat]
    running: tuple[Floats, Floats, Ints, Ints],
) -> None:
    """Blocks are added one by one, in order, so the sums round alike however work is split."""
    bids, tricks, points, forfeits = rounds
    sums, gaps, outcomes, all_seats = running
    _, entrants, groups, _ = sums.shape
    players = lineups.shape[1]
    block, seats = np.zeros((entrants, groups, 2)), np.zeros(entrants, np.int64)
    totals, scores = np.zeros(players, np.int64), np.zeros((2, entrants))
    for first in range(0, len(lineups), games_a_block):
        for game in range(first, first + games_a_block):
            for seat in range(players):
                entrant, total, hits = lineups[game, seat], 0, 0
                for index in range(len(size_groups)):
                    bid, taken = bids[index, game, seat], tricks[index, game, seat]
                    scored = points[index, game, seat]
                    made = (bid == taken) & ~forfeits[index, game, seat]
                    for group in (size_groups[index], place_groups[index, seat]):
                        block[entrant, group, POINTS] += scored
                        block[entrant, group, MADE] += made
                    outcomes[entrant, bid, taken] += 1
                    total, hits = total + scored, hits + made
                block[entrant, 0, POINTS] += total
                block[entrant, 0, MADE] += hits
                totals[seat] = total
                seats[entrant] += 1
            best, winners = totals[0], 0
            for seat in range(players):
                best = max(best, totals[seat])
            for seat in range(players):
                winners += totals[seat] == best
            for seat in range(players):
                block[lineups[game, seat], -1, POINTS] += (totals[seat] == best) * _WIN / winners

        for entrant in range(entrants):
            held = max(seats[entrant], 1)
            scores[0, entrant] = block[entrant, 0, POINTS] / held
            scores[1, entrant] = block[entrant, -1, POINTS] / held / _WIN
            for group in range(groups):
                for figure in range(2):
                    mean = block[entrant, group, figure] / held
                    sums[0, entrant, group, figure] += mean
                    sums[1, entrant, group, figure] += mean * mean
                    block[entrant, group, figure] = 0.0
            all_seats[entrant] += seats[entrant]
            seats[entrant] = 0
        for ranking in range(2):
            for one in range(entrants):
                for other in range(one):
                    gap = scores[ranking, one] - scores[ranking, other]
                    gaps[0, ranking, one, other] += gap
                    gaps[1, ranking, one, other] += gap * gap
                    gaps[2, ranking, one, other] += abs(gap) > 1e-9
