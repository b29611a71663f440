"""Adding up a run's games, in memory that does not grow with them.

The block is the independent unit. So each block gives every entrant one value of each figure, its
mean over the seats that it held, and the tally keeps the sum and the sum of squares of those. For
each pair of entrants it does the same with the difference between their values.
"""

import hashlib
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..batch.bits import Floats, Ints, pick
from ..batch.jit import helper, interpreted, kernel
from ..batch.rules import bidding_places
from ..engine.rules import MAX_PLAYERS, Rules
from ..stats import Differences, Estimate, share_estimate
from .faults import FaultLog
from .games import GameBatch, move_spans

# Each group of rounds has these two figures.
POINTS = 0
MADE = 1
_FIGURES = 2

# The groups are all the rounds, then each hand size, then each bidding position. A last group
# holds the games won, in the place of its points.
_ALL_ROUNDS = 0
_FIRST_SIZE = 1
_WINS = -1

# The running sums of each figure, and of each difference. Only differences count their nonzeros.
_SUM = 0
_SQUARES = 1
_NONZERO = 2

RANKINGS = ("points", "wins")
_BY_POINTS = RANKINGS.index("points")
_BY_WINS = RANKINGS.index("wins")
_RANKING_COUNT = len(RANKINGS)

_PARTS_PER_WIN = 840  # so that any number of tied winners share a win exactly
_SHARES = _PARTS_PER_WIN // np.arange(MAX_PLAYERS + 1).clip(1)  # by the number of sharers
_ROUNDING = 1e-9  # a smaller difference between two means is none
_FEW_SCORES = 8_000  # up to this many round scores are added in plain Python, without compiling

Indexes = NDArray[np.uint64]  # unsigned, so numba leaves out its check for negative indexes


class _Rounds(NamedTuple):
    """How each seat did, by `[round, game and seat]`."""

    bids: Any
    tricks: Any
    points: Ints
    made: Any


class _Block(NamedTuple):
    """The sums within one block. A chair is one seat in one of its games."""

    figures: Ints  # [entrant, group and figure]
    seats: Ints  # [entrant]: how many chairs it held
    totals: Ints  # [chair]: the score for the game
    merits: Floats  # [ranking, entrant]: its mean points per game, and its share of the wins


class Tally:
    """The running sums of a run under `rules`, for so many `entrants`."""

    def __init__(self, rules: Rules, entrants: int) -> None:
        self.rules = rules
        self.blocks = 0
        self.hand_sizes = sorted(set(rules.hand_sizes))
        self._first_position = _FIRST_SIZE + len(self.hand_sizes)
        sizes = [self.hand_sizes.index(size) for size in rules.hand_sizes]
        self._size_groups = _FIRST_SIZE + np.array(sizes, np.int64)  # [round]
        dealers = [rules.dealer(index) for index in range(len(rules.hand_sizes))]
        self._position_groups = self._first_position + bidding_places(rules)[dealers]

        groups = self._first_position + rules.players + 1
        self._sums = np.zeros((_SQUARES + 1, entrants, groups, _FIGURES))
        # Of each pair, only the entrant with the higher number less the other is kept.
        self._gaps = np.zeros((_NONZERO + 1, len(RANKINGS), entrants, entrants))
        side = max(self.hand_sizes) + 1
        self.outcomes = np.zeros((entrants, side, side), np.int64)  # [entrant, bid, tricks]
        self.seats = np.zeros(entrants, np.int64)
        self.seconds = np.zeros(entrants)
        self.faults = FaultLog()
        self._bots_repeat = True
        self._moves_digest = hashlib.sha256()
        self._forfeits_digest = hashlib.sha256()

    def add(self, batch: GameBatch) -> None:
        """Add the run's next games."""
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
        entrants = len(self.seats)
        chairs = batch.games_per_block * self.rules.players
        made = (batch.bids == batch.tricks) & ~batch.forfeits
        by_round: tuple[Any, ...] = (batch.bids, batch.tricks, batch.points(), made)
        rounds = _Rounds(*(each.reshape(len(each), batch.lineups.size) for each in by_round))
        sums = self._sums.reshape(len(self._sums), entrants, -1)
        block = _Block(
            figures=np.zeros(sums.shape[1:], np.int64),
            seats=np.zeros(entrants, np.int64),
            totals=np.zeros(chairs, np.int64),
            merits=np.zeros((len(RANKINGS), entrants)),
        )
        position_groups = np.tile(self._position_groups, batch.games_per_block)  # [round, chair]

        seats_so_far = self.seats.sum() + batch.lineups.size
        is_small = seats_so_far * max(len(self._size_groups), entrants) <= _FEW_SCORES
        add_blocks = interpreted(_add_blocks) if is_small else _add_blocks
        add_blocks(
            batch.lineups.reshape(-1, chairs).view(np.uint64),
            self.rules.players,
            rounds,
            (_FIGURES * self._size_groups).astype(np.uint64),
            (_FIGURES * position_groups).astype(np.uint64),
            block,
            sums,
            self._gaps,
            self.outcomes,
            self.seats,
        )

    @property
    def is_repeatable(self) -> bool:
        """Whether no bot has hung, died or said that it is not repeatable."""
        return self._bots_repeat and self.faults.is_repeatable

    @property
    def digest(self) -> str:
        """A hash of every move and, if there were any, of the rounds that were forfeited."""
        if not self.faults.counts:
            return self._moves_digest.hexdigest()
        both = self._moves_digest.digest() + self._forfeits_digest.digest()
        return hashlib.sha256(both).hexdigest()

    def score(self, entrant: int) -> Estimate:
        """Estimate an entrant's points a game."""
        return self._estimate(entrant, _ALL_ROUNDS, POINTS, divisor=1)

    def win_rate(self, entrant: int) -> Estimate:
        """Estimate the share of its games that an entrant wins."""
        total, squares = self._sums[:, entrant, _WINS, POINTS]
        return share_estimate(self.blocks, total / _PARTS_PER_WIN, squares / _PARTS_PER_WIN**2)

    def hit_rate(self, entrant: int) -> float:
        """Give the share of its bids that an entrant made."""
        return self._estimate(entrant, _ALL_ROUNDS, MADE, len(self.rules.hand_sizes)).mean

    def by_hand_size(self, entrant: int, figure: int) -> dict[int, Estimate]:
        """Estimate `POINTS` or `MADE` for a round of each hand size."""
        return {
            size: self._estimate(entrant, group, figure, self.rules.hand_sizes.count(size))
            for group, size in enumerate(self.hand_sizes, _FIRST_SIZE)
        }

    def by_position(self, entrant: int, figure: int) -> dict[int, Estimate]:
        """Estimate `POINTS` or `MADE` for a round in each position, of which 1 bids first."""
        rounds_per_game = len(self.rules.hand_sizes) / self.rules.players
        return {
            place + 1: self._estimate(
                entrant, self._first_position + place, figure, rounds_per_game
            )
            for place in range(self.rules.players)
        }

    def differences(
        self, first: int, second: int, are_copies: bool = False, rank_by: str = "points"
    ) -> Differences:
        """Give the blocks' differences between two entrants.

        Args:
            first: The entrant whose lead is wanted.
            second: The other.
            are_copies: Whether they are one bot, so that no large difference can be yet to come.
            rank_by: "points" or "wins".

        Returns:
            The sums, from which an interval and a test follow.
        """
        gaps = self._gaps[:, RANKINGS.index(rank_by), max(first, second), min(first, second)]
        total, squares, nonzero = gaps.tolist()
        if first <= second:
            total = 0.0 - total  # which, unlike a minus sign, never gives −0.0
        largest = 1 if rank_by == "wins" else round_range(self.rules)
        if are_copies:
            largest = 0
        return Differences(self.blocks, total, squares, int(nonzero), largest)

    def seconds_a_move(self, entrant: int) -> float:
        """Give an entrant's mean time for a move."""
        moves_per_game = move_spans(self.rules)[-1].stop
        moves = int(self.seats[entrant]) * moves_per_game / self.rules.players
        return float(self.seconds[entrant] / moves)

    def _estimate(self, entrant: int, group: int, figure: int, divisor: float) -> Estimate:
        total, squares = self._sums[:, entrant, group, figure]
        return Estimate.from_sums(self.blocks, total / divisor, squares / divisor**2)


@lru_cache(maxsize=16)
def score_range(rules: Rules) -> int:
    """Give the most by which two totals for a game can differ."""
    return sum(map(rules.points_range, rules.hand_sizes))


@lru_cache(maxsize=16)
def round_range(rules: Rules) -> int:
    """Give the most by which two scores for one round can differ."""
    return max(map(rules.points_range, rules.hand_sizes))


@kernel
def _add_blocks(
    seated: Indexes,
    players: int,
    rounds: _Rounds,
    size_slots: Indexes,
    position_slots: Indexes,
    block: _Block,
    sums: Floats,
    gaps: Floats,
    outcomes: Ints,
    all_seats: Ints,
) -> None:
    """Add blocks one by one and in order, so that the sums round alike however work is split."""
    for number in range(len(seated)):
        _add_rounds(seated, number, rounds, size_slots, position_slots, block, outcomes)
        _add_games(seated[number], players, block)
        _finish_block(block, sums, gaps, all_seats)


@helper
def _add_rounds(
    seated: Indexes,
    number: int,
    rounds: _Rounds,
    size_slots: Indexes,
    position_slots: Indexes,
    block: _Block,
    outcomes: Ints,
) -> None:
    """Add the rounds of block `number`. A slot is where a group's figures begin."""
    chairs = seated.shape[1]
    made_offset = np.uint64(MADE)
    for index in range(len(size_slots)):
        size_slot = size_slots[index]
        for chair in range(chairs):
            column = np.uint64(number * chairs + chair)
            entrant = seated[number, chair]
            position_slot = position_slots[index, chair]
            points = rounds.points[index, column]
            made = rounds.made[index, column]
            own = block.figures[entrant]
            own[MADE] += made
            own[size_slot] += points
            own[size_slot + made_offset] += made
            own[position_slot] += points
            own[position_slot + made_offset] += made
            bid = np.uint8(rounds.bids[index, column])
            tricks = np.uint8(rounds.tricks[index, column])
            outcomes[entrant, bid, tricks] += 1
            block.totals[chair] += points


@helper
def _add_games(entrants: Indexes, players: int, block: _Block) -> None:
    """Give each chair's total, and its share of the win, to its entrant. It clears the totals."""
    wins_slot = block.figures.shape[1] - _FIGURES
    for first_chair in range(0, len(entrants), players):
        totals = block.totals[first_chair : first_chair + players]
        best = totals[0]
        winners = 0
        for total in totals:
            winners = pick(total > best, 1, winners + (total == best))
            best = max(best, total)
        for seat in range(players):
            entrant = entrants[first_chair + seat]
            block.figures[entrant, POINTS] += totals[seat]
            block.figures[entrant, wins_slot] += pick(totals[seat] == best, _SHARES[winners], 0)
            block.seats[entrant] += 1
            totals[seat] = 0


@helper
def _finish_block(block: _Block, sums: Floats, gaps: Floats, all_seats: Ints) -> None:
    """Add the block's means and their differences to the running sums, and clear the block."""
    wins_slot = block.figures.shape[1] - _FIGURES
    for entrant in range(len(block.seats)):
        own = block.figures[entrant]
        seats = max(block.seats[entrant], 1)
        block.merits[_BY_POINTS, entrant] = own[POINTS] / seats
        block.merits[_BY_WINS, entrant] = own[wins_slot] / seats / _PARTS_PER_WIN
        for slot in range(len(own)):
            mean = own[slot] / seats
            sums[_SUM, entrant, slot] += mean
            sums[_SQUARES, entrant, slot] += mean * mean
            own[slot] = 0
        all_seats[entrant] += block.seats[entrant]
        block.seats[entrant] = 0
        for other in range(entrant):
            for ranking in range(_RANKING_COUNT):
                gap = block.merits[ranking, entrant] - block.merits[ranking, other]
                gaps[_SUM, ranking, entrant, other] += gap
                gaps[_SQUARES, ranking, entrant, other] += gap * gap
                gaps[_NONZERO, ranking, entrant, other] += abs(gap) > _ROUNDING
