"""Monte Carlo search: guess the hidden cards, play each move out, and keep the best.

All the moves of a decision are played out on the same deals, so that the luck of the deals cancels.
The samples come in stages, each of which doubles their number. After a stage, a move that has too
little chance of catching up is dropped, so that the rest of the budget goes to the close calls.

A move's "promise" estimates the points that more samples of it could gain. The "price" is the least
promise for which a move is kept.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from ..batch.bits import Floats, Ints, bit_matrix
from ..batch.draws import draws
from ..batch.player import BatchPlayer
from ..batch.rounds import RoundBatch
from ..batch.views import ViewBatch
from ..errors import number_between, unknown, whole_number
from .choices import distinct_moves, lowest_equivalents
from .inference import Deals, Inference, sampled_deals
from .scale import in_standard_points, standard_scoring
from .winning import chances_after

OBJECTIVES = ("points", "margin", "win")
MAX_SAMPLES = 1_000_000
_ROLLOUTS_PER_BATCH = 8192  # small enough to stay in the processor's cache
_DEALS_PER_BATCH = 65_536
_MOST_ROWS = 2_048  # decisions searched at once, as inference keeps every past turn of each
_STAGES = 6  # each of which doubles the samples
_FEWEST_TO_JUDGE = 24  # the first stage has at least this many samples, if the budget allows
_PRICE = 0.011  # the price in points per card dealt, once the whole budget of samples is spent
_LONG_HAND = 9  # cards, beyond which that price rises steeply
_CLEARLY = 2.5  # standard errors behind, at which a move is not worth another sample
_LEAST_NOISE = 1e-9
_MOST_EVIDENCE = 100

# Plays rounds to their ends, given the seat whose move is being valued in each.
PlayingOn = Callable[[RoundBatch, Ints], object]


@attrs.frozen(kw_only=True)
class Search:
    """A Monte Carlo search.

    Args:
        rollout: The bot that finishes each sampled deal, in every seat.
        samples: The most deals for one decision.
        objective: The seat's own "points", its "margin" over the mean of the others, or its chance
            to "win" the game, in percent.
        inference: How to favour deals that explain the others' moves. By default deals are uniform.
        evidence: The standard errors by which a move must beat the one with the best head start.
    """

    rollout: BatchPlayer
    samples: int
    objective: str = "points"
    inference: Inference | None = None
    evidence: float = 0.0

    def __attrs_post_init__(self) -> None:
        whole_number("samples", self.samples, 1, MAX_SAMPLES)
        if self.evidence:
            number_between("evidence", self.evidence, 0, _MOST_EVIDENCE)
        if self.objective not in OBJECTIVES:
            raise unknown("objective", self.objective, OBJECTIVES)

    def best_moves(self, views: ViewBatch, head_start: Floats) -> Ints:
        """Choose a move for each row.

        Args:
            views: The decisions.
            head_start: By `[row, move]`, points that are added to a move's sum over the samples. So
                they decide close calls, and fade as samples grow. It is −inf for a move not to try.

        Returns:
            The moves.
        """
        head_start = _for_distinct_moves(views, head_start)
        head_start /= standard_scoring(views.rules).units[views.hand_size, None]
        moves: Ints = head_start.argmax(axis=1)
        open_rows = np.flatnonzero(np.isfinite(head_start).sum(axis=1) > 1)
        rows_at_once = max(1, min(_DEALS_PER_BATCH // self.samples, _MOST_ROWS))
        for part in slices(len(open_rows), rows_at_once):
            rows = open_rows[part]
            moves[rows] = self._eliminate(views[rows], head_start[rows])
        return moves

    def deals(self, views: ViewBatch, keys: Ints, count: int) -> Deals:
        """Draw `count` deals for each view, from its key in `keys`."""
        return sampled_deals(self.inference, views, keys, count)

    def endings(
        self, views: ViewBatch, rows: Ints, moves: Ints, deals: Deals
    ) -> tuple[Ints, NDArray[np.bool_]]:
        """Give what `endings_on` does, with this search's rollout bot in every seat."""
        return endings_on(deals, everyone(self.rollout), views, rows, moves)

    def _eliminate(self, views: ViewBatch, head_start: Floats) -> Ints:
        """Race the moves of some decisions, in stages, and give the winners."""
        race = Race(head_start, self.samples, self.evidence)
        prices = _budget_prices(views)
        halves = (self.samples >> times for times in range(_STAGES))
        stages = sorted({0, self.samples, *(n for n in halves if n >= _FEWEST_TO_JUDGE)})
        for start, stop in pairwise(stages):
            rows, moves = race.runners()
            if not len(rows):
                break
            undecided, among = np.unique(rows, return_inverse=True)
            asked = views[undecided]
            deals = self.deals(asked, draws(asked.key, start), stop - start)
            scores: Ints | Floats
            scores, _ = self.endings(asked, among, moves, deals)
            if self.objective != "win":
                scores = in_standard_points(views.rules, asked.hand_size[among], scores)
            values = objective_of(self.objective, asked, among, scores)
            race.add(values, deals.copies()[among], prices * stop / self.samples)
        return race.leaders


def everyone(model: BatchPlayer) -> PlayingOn:
    """Have `model` play on in every seat."""
    return lambda rounds, _: rounds.play_out(model, asks_last_trick=False)


def endings_on(
    deals: Deals, playing_on: PlayingOn, views: ViewBatch, rows: Ints, moves: Ints
) -> tuple[Ints, NDArray[np.bool_]]:
    """Give `scores[candidate, sample, seat]`, and whether each candidate's seat makes its bid."""

    def ending(rounds: RoundBatch, seats: Ints) -> Ints:
        playing_on(rounds, seats)
        own = (np.arange(len(rounds)), seats)
        return np.column_stack((rounds.scores, rounds.bids[own] == rounds.tricks_won[own]))

    figures = played_out(views, rows, moves, deals, ending)
    return figures[..., :-1], figures[..., -1] != 0


def played_out(
    views: ViewBatch,
    rows: Ints,
    moves: Ints,
    deals: Deals,
    ending: Callable[[RoundBatch, Ints], Ints],
) -> Ints:
    """Try some candidates, each a move in one view, on all of that view's deals.

    Args:
        views: The decisions.
        rows: Each candidate's view.
        moves: Each candidate's move.
        deals: The samples for each view.
        ending: Takes rounds and the seats that moved, plays on, and gives each round's figures.

    Returns:
        Those figures, by `[candidate, sample, figure]`.
    """
    first_alike = deals.first_alike()[rows]
    is_new = first_alike == np.arange(first_alike.shape[1])  # a deal drawn twice is played once
    candidate, sample = np.nonzero(is_new)
    view_rows = rows[candidate]
    first_moves = moves[candidate]
    seats = views.seat[view_rows]
    figures = []
    for part in slices(len(view_rows), _ROLLOUTS_PER_BATCH):
        deal = (view_rows[part], sample[part])
        rounds = RoundBatch.from_views(views, view_rows[part], deals.hands[deal], deals.keys[deal])
        rounds.advance(first_moves[part])
        figures.append(ending(rounds, seats[part]))
    if not figures:
        return np.zeros((*first_alike.shape, views.rules.players + 1), np.int64)
    rollout_numbers = is_new.cumsum().reshape(is_new.shape) - 1
    rollout_of_sample = np.take_along_axis(rollout_numbers, first_alike, axis=1)
    return np.concatenate(figures).take(rollout_of_sample, axis=0)


def objective_of(objective: str, views: ViewBatch, rows: Ints, scores: Ints | Floats) -> Floats:
    """Turn `scores[candidate, sample, seat]` into the objective of each candidate's seat."""
    if objective == "win":
        samples, players = scores.shape[1:]
        chances = chances_after(views, rows.repeat(samples), scores.reshape(-1, players))
        return 100 * chances.reshape(-1, samples)
    own = scores[np.arange(len(rows)), :, views.seat[rows]]
    if objective == "points":
        return own.astype(np.float64)
    margins: Floats = own - (ordered_sum(scores) - own) / (views.rules.players - 1)
    return margins


def _for_distinct_moves(views: ViewBatch, head_start: Floats) -> Floats:
    """Try a run of equivalent cards as its lowest, with the best head start among them."""
    is_distinct = bit_matrix(distinct_moves(views))
    lowest = lowest_equivalents(views)
    rows, cards = np.nonzero(bit_matrix(views.legal) & ~is_distinct)
    merged = np.where(is_distinct, head_start, -np.inf)
    given = np.broadcast_to(head_start, merged.shape)
    np.maximum.at(merged, (rows, lowest[rows, cards]), given[rows, cards])
    return merged


def _budget_prices(views: ViewBatch) -> Floats:
    """Give each row's price once the whole budget of samples is spent, in standard points."""
    # The price rises in long hands, whose many decisions would otherwise take most of the time.
    cards = views.rules.players * views.hand_size
    prices: Floats = _PRICE * cards * np.maximum(views.hand_size - _LONG_HAND, 1) ** 2
    return prices


def slices(length: int, size: int) -> Iterator[slice]:
    """Cut `length` things into parts of at most `size`."""
    return (slice(start, start + size) for start in range(0, length, size))


class Race:
    """The moves of many decisions, each compared with its rivals on the same deals.

    A row's favourite is the move with the best head start. Until the favourite is dropped, the
    other moves are handicapped by `evidence` standard errors.
    """

    def __init__(self, head_start: Floats, samples: int, evidence: float) -> None:
        self._sums = head_start  # [row, move]: −inf once dropped
        self._evidence = evidence
        self._favourites = head_start.argmax(axis=1)
        is_tried = np.isfinite(head_start)
        self._slots = is_tried.cumsum().reshape(is_tried.shape) - 1  # each move's row of `_values`
        self._values = np.zeros((is_tried.sum(), samples))
        self._copies = np.ones((len(is_tried), samples))
        self._samples = 0
        self.leaders: Ints = self._favourites.copy()

    def runners(self) -> tuple[Ints, Ints]:
        """List the rows and the moves that are still in doubt."""
        running = np.isfinite(self._sums)
        rows, moves = np.nonzero(running & (running.sum(axis=1, keepdims=True) > 1))
        return rows, moves

    def add(self, values: Floats, copies: Ints, prices: Floats) -> None:
        """Take in a stage's samples, and drop each move that promises less than its row's price.

        Args:
            values: By `[runner, sample]`, in the order of `runners`.
            copies: In the same layout, how often each sample's deal was drawn.
            prices: By row, the least promise for which a move is kept, in points.
        """
        rows, moves = self.runners()
        stage = slice(self._samples, self._samples + values.shape[1])
        self._values[self._slots[rows, moves], stage] = values
        self._copies[rows, stage] = copies
        self._sums[rows, moves] += ordered_sum(values)
        self._samples = stage.stop

        favourites = self._favourites[rows]
        handicaps = self._evidence * self._noise(rows, moves, favourites)
        is_favourite_running = np.isfinite(self._sums[rows, favourites])
        standings = self._sums.copy()
        standings[rows, moves] -= np.where(is_favourite_running, handicaps, 0.0)
        leaders = standings.argmax(axis=1)[rows]
        self.leaders[rows] = leaders

        # A move promises more where the noise is large, and nothing once it is clearly behind.
        noise = self._noise(rows, moves, leaders)
        gap = standings[rows, leaders] - standings[rows, moves]
        errors_behind = gap / np.maximum(noise, _LEAST_NOISE)
        promise = noise / self._samples * np.maximum(1 - errors_behind / _CLEARLY, 0) ** 2
        is_dropped = (promise < prices[rows]) & (moves != leaders)
        self._sums[rows[is_dropped], moves[is_dropped]] = -np.inf

    def _noise(self, rows: Ints, moves: Ints, others: Ints) -> Floats:
        """Give the standard error of the gap between two moves' sums, if they are equally good."""
        ours = self._values[self._slots[rows, moves], : self._samples]
        theirs = self._values[self._slots[rows, others], : self._samples]
        # A deal that was drawn many times is one observation, and so proves little.
        copies = self._copies[rows, : self._samples]
        return np.sqrt(ordered_sum(copies * (ours - theirs) ** 2))


def ordered_sum(values: NDArray[Any]) -> Floats:
    """Sum along the last axis from left to right, since numpy's own order may vary."""
    return values.cumsum(axis=-1)[..., -1]
