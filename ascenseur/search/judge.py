"""The one judge of moves. Hints, advice, reviews, diagnoses, regret and ratings all ask it.

It plays the moves that it compares on the same deals, so that the luck of those deals cancels.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..batch.bits import Floats, Ints, bit_matrix
from ..batch.draws import draws
from ..batch.player import BatchPlayer
from ..batch.rounds import RoundBatch
from ..batch.views import ViewBatch
from .choices import choices_in
from .inference import Inference, moves_like
from .race import ordered_sum
from .rollouts import Deals, objective_of, played_out, sampled_deals, slices
from .scale import bid_worth

# Gives so many deals for each view, which follow from its key.
Dealing = Callable[[ViewBatch, Ints, int], Deals]
# Plays rounds to their end, given the seat that is judged in each.
PlayingOn = Callable[[RoundBatch, Ints], object]

MAX_SAMPLES = 20_000
_CLOSE_CALL = 2.5  # standard errors
_EXTRA_CARDS = 24  # a close call gets this many times the samples, divided by the hand size + 1
_SECOND_LOOK = 8  # times the samples, for a move that seems a mistake
_CLEAR = 3.5  # standard errors, which one sound move in 4,000 would pass by luck
_TRIFLE = 0.01  # of what a bid is worth
_DEALS_AT_ONCE = 65_536
_CHOOSING, _CLOSE_CALLS, _VALUING, _CHECKING = range(4)  # each has deals of its own


class Outcomes(NamedTuple):
    """Of some moves, by `[candidate, sample]`."""

    views: ViewBatch
    rows: Ints  # each candidate's view
    scores: Ints  # and by seat
    is_made: NDArray[np.bool_]  # the seat's bid
    labels: Ints  # equal for the samples that come of one deal

    def worth(self, objective: str = "points") -> Floats:
        return objective_of(objective, self.views, self.rows, self.scores)


class Verdicts(NamedTuple):
    best: Ints
    lost: Floats  # points, against the best move
    is_mistake: NDArray[np.bool_]


class Suspect(NamedTuple):
    """A move that seemed a mistake at a first look."""

    lost: float
    views: ViewBatch  # of one row
    made: int
    better: int


@attrs.frozen
class Judge:
    playing_on: PlayingOn
    dealing: Dealing
    samples: int

    @classmethod
    def trusting(cls, model: BatchPlayer, samples: int, infers: bool = True) -> Judge:
        """One for which `model` plays on in every seat, and the others have moved much like it."""
        return cls(everyone(model), likely_deals(model if infers else None), samples)

    def outcomes(self, views: ViewBatch, keys: Ints, wanted: Any, count: int = 0) -> Outcomes:
        """Of the moves `wanted[row, move]`, on `count` deals or the usual number."""
        rows, moves = np.argwhere(wanted).T.copy()
        deals = self.dealing(views, keys, count or self.samples)
        return outcomes_on(deals, self.playing_on, views, rows, moves)

    def best_moves(self, views: ViewBatch, keys: Ints) -> Ints:
        """Close calls get more samples."""
        best = np.empty(len(views), np.int64)
        for size in np.unique(views.hand_size).tolist():
            more = self.samples * (_EXTRA_CARDS // (size + 1))
            for rows in _in_parts(views.hand_size == size, more):
                best[rows] = self._best_moves(views[rows], keys[rows], more)
        return best

    def values(self, views: ViewBatch, keys: Ints, wanted: NDArray[np.bool_]) -> Floats:
        """The points to expect of the moves `wanted[row, move]`, and NaN for the others.

        These are not the deals that chose the best move, on which luck would pass for its gain.
        """
        values = np.full(wanted.shape, np.nan)
        for rows in _in_parts(wanted.any(axis=1), self.samples):
            asked = views[rows], draws(keys[rows], _VALUING), wanted[rows]
            among, moves = np.nonzero(wanted[rows])
            values[rows[among], moves] = _mean(self.outcomes(*asked).worth())
        return values

    def losses(self, views: ViewBatch, keys: Ints, made: Ints) -> tuple[Ints, Floats]:
        """The best moves, and what those `made` lose to them. Noise may put a loss below 0."""
        best = self.best_moves(views, keys)
        every_row = np.arange(len(views))
        values = self.values(views, keys, bit_matrix((1 << best) ^ (1 << made)))
        return best, np.nan_to_num(values[every_row, best] - values[every_row, made])

    def verdicts(self, views: ViewBatch, keys: Ints, made: Ints) -> Verdicts:
        best, lost = self.losses(views, keys, made)
        return self.checked(views, keys, made, np.where(lost > 0, best, made))

    def checked(self, views: ViewBatch, keys: Ints, made: Ints, better: Ints) -> Verdicts:
        """A second look on new deals. A mistake is a loss that is then clear of its noise."""
        lost, errors = np.zeros((2, len(views)))
        count = self.samples * _SECOND_LOOK
        for rows in _in_parts(better != made, count):
            deals = self.dealing(views[rows], draws(keys[rows], _CHECKING), count)
            gains = gains_on(deals, self.playing_on, views[rows], better[rows], made[rows])
            lost[rows] = _mean(gains)
            errors[rows] = standard_errors(gains, deals.labels)
        # A few deals that happen to agree show no noise, so there is always one deal's worth.
        worth = bid_worth(views.rules)[views.hand_size]
        noise = np.hypot(errors, worth / count)
        return Verdicts(better, lost, (lost > _CLEAR * noise) & (lost > _TRIFLE * worth))

    def mistakes_among(self, suspects: Iterable[Suspect]) -> list[Suspect]:
        """The costliest first. The largest of many losses is partly luck, so each is found anew."""
        found = []
        for each in suspects:
            made, better = np.array([[each.made], [each.better]])
            verdict = self.checked(each.views, each.views.key, made, better)
            if verdict.is_mistake[0]:
                found.append(each._replace(lost=float(verdict.lost[0])))
        return sorted(found, key=lambda each: -each.lost)

    def _best_moves(self, views: ViewBatch, keys: Ints, more: int) -> Ints:
        tried = bit_matrix(choices_in(views))
        rows = np.nonzero(tried)[0]
        sums = np.full(tried.shape, -np.inf)
        points = self.outcomes(views, draws(keys, _CHOOSING), tried).worth()
        sums[tried] = ordered_sum(points)
        slots = tried.cumsum().reshape(tried.shape) - 1
        gaps = points[slots[rows, sums.argmax(axis=1)[rows]]] - points
        close = tried.copy()
        close[tried] = _mean(gaps) <= _CLOSE_CALL * np.sqrt(_mean(gaps**2) / self.samples)
        # Where every deal has come out alike, more of them would seldom tell the moves apart.
        differs = np.zeros(tried.shape, np.bool_)
        differs[tried] = gaps.any(axis=1)
        doubtful = close & (close & differs).any(axis=1, keepdims=True)
        if len(active := np.flatnonzero(doubtful.any(axis=1))):
            asked = views[active], draws(keys[active], _CLOSE_CALLS), doubtful[active], more
            sums[doubtful] += ordered_sum(self.outcomes(*asked).worth())
        best: Ints = np.where(close, sums, -np.inf).argmax(axis=1)
        return best


def outcomes_on(
    deals: Deals, playing_on: PlayingOn, views: ViewBatch, rows: Ints, moves: Ints
) -> Outcomes:
    def ending(rounds: RoundBatch, seats: Ints) -> Ints:
        playing_on(rounds, seats)
        own = np.arange(len(rounds)), seats
        return np.column_stack((rounds.scores, rounds.bids[own] == rounds.tricks_won[own]))

    found = played_out(views, rows, moves, deals, ending)
    return Outcomes(views, rows, found[..., :-1], found[..., -1] != 0, deals.labels[rows])


def gains_on(
    deals: Deals, playing_on: PlayingOn, views: ViewBatch, moves: Ints, others: Ints
) -> Floats:
    """`[row, sample]`: the points of `moves`, less those of `others`."""
    rows = np.tile(np.arange(len(views)), 2)
    both = np.concatenate((moves, others))
    points = outcomes_on(deals, playing_on, views, rows, both).worth()
    gains: Floats = points[: len(views)] - points[len(views) :]
    return gains


def everyone(model: BatchPlayer) -> PlayingOn:
    return lambda rounds, _: rounds.play_out(model, asks_last_trick=False)


def likely_deals(model: BatchPlayer | None) -> Dealing:
    """Those on which `model` would have moved much as the others did. With none, any that fit."""
    inference = None if model is None else Inference(moves_like(model), from_cards=True)
    return partial(sampled_deals, inference)


def standard_errors(values: Floats, labels: Ints) -> Floats:
    """Of each row's mean. Samples with one label count as one, and a single one gives NaN."""
    errors = np.full(len(values), np.nan)
    for row, offsets in enumerate(values - _mean(values)[:, None]):
        if (groups := len(np.unique(labels[row]))) > 1:
            squares = ordered_sum(np.bincount(labels[row], offsets) ** 2)
            errors[row] = np.sqrt(squares * groups / (groups - 1)) / len(offsets)
    return errors


def _mean(values: Floats) -> Floats:
    means: Floats = ordered_sum(values) / values.shape[-1]
    return means


def _in_parts(is_chosen: ArrayLike, samples: int) -> list[Ints]:
    rows = np.flatnonzero(is_chosen)
    return [rows[part] for part in slices(len(rows), max(_DEALS_AT_ONCE // samples, 1))]
