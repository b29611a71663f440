"""Monte Carlo search: sample the unseen cards, play each move out, keep the best."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from ..batch.bits import Floats, Ints, bit_matrix
from ..batch.draws import draws
from ..batch.player import BatchPlayer
from ..batch.rounds import RoundBatch
from ..batch.views import ViewBatch
from ..errors import unknown, whole_number
from .choices import distinct_moves
from .inference import Inference
from .sampling import sample_hands
from .winning import chances_after

OBJECTIVES = ("points", "margin", "win")
MAX_SAMPLES = 1_000_000
_ROLLOUTS_A_BATCH = 8192  # small enough to stay in the processor's cache
_DEALS_A_BATCH = 65_536
_STAGES = 6  # each doubles the samples,
_FEWEST_TO_JUDGE = 24  # from no fewer than this
_CLEARLY = 2.5  # standard errors behind, at which a move is not worth another sample
_PRICE = 0.0048  # points that a whole budget must promise, for each move of a rollout


class Deals(NamedTuple):
    """By row and sample."""

    keys: Ints  # for the decisions of the rollouts
    hands: Ints  # and by seat
    labels: Ints  # equal where inference drew on one deal twice

    def first_alike(self) -> Ints:
        """`[row, sample]`: the first sample that is the same deal."""
        rows, samples = self.labels.shape
        row, sample = np.arange(rows)[:, None], np.arange(samples)
        labels = self.labels + row * (self.labels.max(initial=0) + 1)
        earliest = np.full(labels.max(initial=0) + 1, samples)
        np.minimum.at(earliest, labels.ravel(), np.tile(sample, rows))
        first = earliest[labels]
        return np.where((self.hands[row, first] == self.hands).all(axis=2), first, sample)


@attrs.frozen(kw_only=True)
class Search:
    """`objective` is the seat's own "points", its "margin" over the mean of the others, or its
    chance to "win" the game, in percent.
    """

    rollout: BatchPlayer
    samples: int
    objective: str = "points"
    inference: Inference | None = None

    def __attrs_post_init__(self) -> None:
        whole_number("samples", self.samples, 1, MAX_SAMPLES)
        if self.objective not in OBJECTIVES:
            raise unknown("objective", self.objective, OBJECTIVES)

    def best_moves(self, views: ViewBatch, head_start: Floats) -> Ints:
        """Each row's best move, by successive elimination.

        `head_start[row, move]` is added to a move's points summed over the samples, so it decides
        close calls and fades as samples grow. It is −inf for a move that is not to be tried.
        """
        head_start = np.where(bit_matrix(distinct_moves(views)), head_start, -np.inf)
        moves: Ints = head_start.argmax(axis=1)
        open_rows = np.flatnonzero(np.isfinite(head_start).sum(axis=1) > 1)
        for part in slices(len(open_rows), max(1, _DEALS_A_BATCH // self.samples)):
            rows = open_rows[part]
            moves[rows] = self._eliminate(views[rows], head_start[rows])
        return moves

    def deals(self, views: ViewBatch, keys: Ints, count: int) -> Deals:
        rollout_keys = draws(draws(keys, 1)[:, None], np.arange(count))
        if self.inference:
            return Deals(rollout_keys, *self.inference.deals(views, draws(keys, 0), count))
        labels = np.tile(np.arange(count), (len(views), 1))
        return Deals(rollout_keys, sample_hands(views, draws(keys, 0), count), labels)

    def endings(
        self, views: ViewBatch, rows: Ints, moves: Ints, deals: Deals
    ) -> tuple[Ints, NDArray[np.bool_]]:
        """After `moves` in `rows`: `scores[candidate, sample, seat]`, and if the bid is made."""
        samples, players = deals.hands.shape[1:]
        alike = deals.first_alike()[rows]
        is_new = alike == np.arange(samples)  # a deal that was drawn twice is played once
        candidate, sample = np.nonzero(is_new)
        source = rows[candidate]
        first_moves, seats = moves[candidate], views.seat[source]
        scores, made = np.empty((len(source), players), np.int64), np.empty(len(source), np.bool_)
        for part in slices(len(source), _ROLLOUTS_A_BATCH):
            deal = source[part], sample[part]
            rounds = RoundBatch.from_views(views, source[part], deals.hands[deal], deals.keys[deal])
            rounds.advance(first_moves[part])
            scores[part] = rounds.play_out(self.rollout, asks_last_trick=False)
            own = np.arange(len(rounds)), seats[part]
            made[part] = rounds.bids[own] == rounds.tricks_won[own]
        played = np.take_along_axis(is_new.cumsum().reshape(is_new.shape) - 1, alike, axis=1)
        return scores.take(played, axis=0), made[played]

    def outcomes(
        self, views: ViewBatch, rows: Ints, moves: Ints, deals: Deals
    ) -> tuple[Floats, NDArray[np.bool_]]:
        """`[candidate, sample]` after `moves` in `rows`: the objective, and if the bid is made."""
        scores, made = self.endings(views, rows, moves, deals)
        if self.objective == "win":
            chances = chances_after(
                views, rows.repeat(made.shape[1]), scores.reshape(made.size, -1)
            )
            return 100 * chances.reshape(made.shape), made
        own = scores[np.arange(len(rows)), :, views.seat[rows]]
        others = (np.einsum("csp->cs", scores) - own) / (views.rules.players - 1)
        return own - others * (self.objective == "margin"), made

    def _eliminate(self, views: ViewBatch, points: Floats) -> Ints:
        """Each stage doubles the samples, and then drops the moves that are not worth more."""
        candidates = np.isfinite(points)
        slots = candidates.cumsum().reshape(points.shape) - 1
        outcomes = np.zeros((candidates.sum(), self.samples))
        halves = (self.samples >> times for times in range(_STAGES))
        stages = sorted({0, self.samples, *(n for n in halves if n >= _FEWEST_TO_JUDGE)})
        prices = _budget_prices(views)
        for start, stop in pairwise(stages):
            undecided = np.flatnonzero(np.isfinite(points).sum(axis=1) > 1)
            if not len(undecided):
                break
            asked, keys = views[undecided], draws(views.key[undecided], start)
            deals = self.deals(asked, keys, stop - start)
            among, moves = np.nonzero(np.isfinite(points[undecided]))
            values, _ = self.outcomes(asked, among, moves, deals)
            rows = undecided[among]
            outcomes[slots[rows, moves], start:stop] = values
            points[rows, moves] += _ordered_sum(values)

            leaders = points.argmax(axis=1)[rows]
            gaps = outcomes[slots[rows, leaders], :stop] - outcomes[slots[rows, moves], :stop]
            noise = np.sqrt(np.maximum(_ordered_sum(gaps**2) - _ordered_sum(gaps) ** 2 / stop, 0))
            behind = (points[rows, leaders] - points[rows, moves]) / np.maximum(noise, 1e-9)
            promise = noise / stop * np.maximum(1 - behind / _CLEARLY, 0) ** 2
            dropped = (promise < prices[rows] * stop / self.samples) & (moves != leaders)
            points[rows[dropped], moves[dropped]] = -np.inf
        best: Ints = points.argmax(axis=1)
        return best


def _ordered_sum(values: Floats) -> Floats:
    """Each row's sum, from left to right: numpy's own order is not promised."""
    return values.cumsum(axis=1)[:, -1]


def _budget_prices(views: ViewBatch) -> Floats:
    """What a row's whole budget costs, in points.

    It rises steeply in the largest deals, which would otherwise take most of a game's time.
    """
    cards = views.rules.players * views.hand_size
    moves_left = cards + views.rules.players - views.moves_made
    prices: Floats = _PRICE * (moves_left + 12) * cards**6 / 32**6  # a deal costs about 12 moves
    prices *= np.maximum(views.hand_size - 9, 1)  # for a long hand's many decisions
    return prices


def slices(length: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, length, size))
