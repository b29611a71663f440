"""The one judge of moves, which hints, advice, reviews, diagnoses and regret all ask.

It plays the moves that it compares on the same deals, so that the luck of those deals cancels. The
move that looks best on some deals is partly lucky on them. So the judge chooses the best move on
one set of deals, values it on a second, and takes a third look before it calls a move a mistake.
"""

from __future__ import annotations

import math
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
from ..batch.rules import points_of
from ..batch.views import ViewBatch
from ..engine.cards import FULL_DECK, SUIT_SIZE
from .choices import choices_in, lowest_equivalents
from .inference import Deals, Inference, moves_like, sampled_deals
from .rollouts import PlayingOn, endings_on, everyone, objective_of, ordered_sum, played_out, slices
from .scale import bid_worth

# Takes views, a key for each view, and a count. Gives that many deals for each view.
Dealing = Callable[[ViewBatch, Ints, int], Deals]

MAX_SAMPLES = 20_000
_CLOSE_CALL = 2.5  # a move within this many standard errors of the best is a close call
_HEAD_START = 5.0  # made bids, added to the sum over the samples of the move that is advised
_EXTRA_CARDS = 24  # a close call gets this many times the samples, divided by the hand size + 1
_CHECKING_FACTOR = 8  # a move that seems a mistake is checked on this many times the samples
_CLEAR = 3.5  # standard errors that a mistake must lose. One sound move in 4,000 does by luck
_TRIFLE = 0.01  # a loss below this share of a bid's worth is never a mistake
_DEALS_AT_ONCE = 65_536
_CHOOSING, _CLOSE_CALLS, _VALUING, _CHECKING = range(4)  # each stage has deals of its own

# These are the kinds of mistake, in a player's words.
_SITUATIONS = ("leading", "following", "ruffing or discarding")
_LEADING, _FOLLOWING, _NOT_FOLLOWING = range(len(_SITUATIONS))
_AIMS = ("needing tricks", "ducking")
BID_KINDS = ("overbid", "underbid")
KINDS = (*BID_KINDS, *(f"{situation}, {aim}" for situation in _SITUATIONS for aim in _AIMS))


class Outcomes(NamedTuple):
    """What came of some candidates, each a move in one view, by `[candidate, sample]`."""

    views: ViewBatch
    rows: Ints  # each candidate's view
    scores: Ints  # [candidate, sample, seat]
    is_made: NDArray[np.bool_]  # whether the seat made its bid
    labels: Ints  # equal for the samples that come of one deal

    def worth(self, objective: str = "points") -> Floats:
        """Give each outcome in terms of `objective`."""
        return objective_of(objective, self.views, self.rows, self.scores)


class Verdicts(NamedTuple):
    """The judge's verdict on the move in each row."""

    best: Ints
    lost: Floats  # points, against the best move
    is_mistake: NDArray[np.bool_]


class Suspect(NamedTuple):
    """A move that seemed a mistake at a first look."""

    lost: float
    views: ViewBatch  # a batch of just that one position
    made: int
    better: int


@attrs.frozen
class Judge:
    """Values moves by playing them out.

    Args:
        playing_on: Finishes the sampled deals.
        dealing: Draws those deals.
        samples: The usual number of deals for one decision.
        adviser: A good bot, whose move gets a head start when the best is chosen. Moves that the
            samples cannot tell apart then go its way, and so fewer samples are needed.
    """

    playing_on: PlayingOn
    dealing: Dealing
    samples: int
    adviser: BatchPlayer | None = None

    @classmethod
    def trusting(cls, model: BatchPlayer, samples: int, infers: bool = True) -> Judge:
        """Make a judge that has `model` play on. If it `infers`, opponents move like `model`."""
        return cls(everyone(model), likely_deals(model if infers else None), samples)

    def outcomes(self, views: ViewBatch, keys: Ints, wanted: Any, count: int = 0) -> Outcomes:
        """Play out the moves `wanted[row, move]`, on `count` deals or the usual number."""
        rows, moves = np.argwhere(wanted).T.copy()
        deals = self.dealing(views, keys, count or self.samples)
        return outcomes_on(deals, self.playing_on, views, rows, moves)

    def best_moves(self, views: ViewBatch, keys: Ints) -> Ints:
        """Choose each row's best move. Close calls get more samples."""
        is_choice = bit_matrix(choices_in(views))
        best: Ints = is_choice.argmax(axis=1)
        has_choice = is_choice.sum(axis=1) > 1
        for size in np.unique(views.hand_size).tolist():
            more = self.samples * (_EXTRA_CARDS // (size + 1))
            for rows in _in_parts(has_choice & (views.hand_size == size), more):
                best[rows] = self._best_moves(views[rows], keys[rows], more)
        return best

    def values(self, views: ViewBatch, keys: Ints, wanted: NDArray[np.bool_]) -> Floats:
        """Give the points of the moves `wanted[row, move]` on new deals, and NaN for others."""
        values = np.full(wanted.shape, np.nan)
        for rows in _in_parts(wanted.any(axis=1), self.samples):
            outcomes = self.outcomes(views[rows], draws(keys[rows], _VALUING), wanted[rows])
            among, moves = np.nonzero(wanted[rows])
            values[rows[among], moves] = _mean(outcomes.worth())
        return values

    def losses(self, views: ViewBatch, keys: Ints, made: Ints) -> tuple[Ints, Floats]:
        """Give the best moves, and the points that the moves `made` lose. Noise can give < 0."""
        best = self.best_moves(views, keys)
        every_row = np.arange(len(views))
        both_if_they_differ = (1 << best) ^ (1 << made)
        values = self.values(views, keys, bit_matrix(both_if_they_differ))
        return best, np.nan_to_num(values[every_row, best] - values[every_row, made])

    def verdicts(self, views: ViewBatch, keys: Ints, made: Ints) -> Verdicts:
        """Say which of the moves `made` are clear mistakes."""
        best, lost = self.losses(views, keys, made)
        return self.checked(views, keys, made, np.where(lost > 0, best, made))

    def checked(self, views: ViewBatch, keys: Ints, made: Ints, better: Ints) -> Verdicts:
        """Compare `made` with `better` on new deals. A mistake is a loss well above its noise."""
        lost, errors = np.zeros((2, len(views)))
        count = self.samples * _CHECKING_FACTOR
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
        """Judge each suspect afresh, and list the clear mistakes from the costliest."""
        mistakes = []
        for suspect in suspects:
            made, better = np.array([[suspect.made], [suspect.better]])
            verdict = self.checked(suspect.views, suspect.views.key, made, better)
            if verdict.is_mistake[0]:
                mistakes.append(suspect._replace(lost=float(verdict.lost[0])))
        return sorted(mistakes, key=lambda mistake: -mistake.lost)

    def _head_starts(self, adviser: BatchPlayer, views: ViewBatch) -> Floats:
        """Give by `[row, move]` the points that are added to a move's sum over the samples."""
        every_row = np.arange(len(views))
        advised = lowest_equivalents(views)[every_row, adviser.act(views)]
        head_starts = np.zeros((len(views), FULL_DECK))
        head_starts[every_row, advised] = _HEAD_START * bid_worth(views.rules)[views.hand_size]
        return head_starts

    def _best_moves(self, views: ViewBatch, keys: Ints, more_samples: int) -> Ints:
        is_tried = bit_matrix(choices_in(views))  # [row, move]
        points = self.outcomes(views, draws(keys, _CHOOSING), is_tried).worth()
        if self.adviser:
            head_starts = self._head_starts(self.adviser, views)[is_tried]
            points += head_starts[:, None] / self.samples
        sums = np.full(is_tried.shape, -np.inf)
        sums[is_tried] = ordered_sum(points)

        # Each candidate is compared with its row's leader, deal by deal.
        rows, _ = np.nonzero(is_tried)
        candidate_numbers = is_tried.cumsum().reshape(is_tried.shape) - 1
        leaders = candidate_numbers[rows, sums.argmax(axis=1)[rows]]
        gaps = points[leaders] - points
        is_close = is_tried.copy()
        is_close[is_tried] = _mean(gaps) <= _CLOSE_CALL * np.sqrt(_mean(gaps**2) / self.samples)

        # Where every deal has come out alike, more of them would seldom tell the moves apart.
        differs = np.zeros(is_tried.shape, np.bool_)
        differs[is_tried] = gaps.any(axis=1)
        is_doubtful = is_close & (is_close & differs).any(axis=1, keepdims=True)
        again = np.flatnonzero(is_doubtful.any(axis=1))
        if len(again):
            more_keys = draws(keys[again], _CLOSE_CALLS)
            more = self.outcomes(views[again], more_keys, is_doubtful[again], more_samples)
            sums[is_doubtful] += ordered_sum(more.worth())
        best: Ints = np.where(is_close, sums, -np.inf).argmax(axis=1)
        return best


def outcomes_on(
    deals: Deals, playing_on: PlayingOn, views: ViewBatch, rows: Ints, moves: Ints
) -> Outcomes:
    """Play out `moves`, each in its view among `rows`, on that view's `deals`."""
    scores, is_made = endings_on(deals, playing_on, views, rows, moves)
    return Outcomes(views, rows, scores, is_made, deals.labels[rows])


def gains_on(
    deals: Deals, playing_on: PlayingOn, views: ViewBatch, moves: Ints, others: Ints
) -> Floats:
    """Give the points of `moves` less those of `others`, by `[row, sample]`."""
    rows = np.tile(np.arange(len(views)), 2)
    both = np.concatenate((moves, others))
    points = outcomes_on(deals, playing_on, views, rows, both).worth()
    gains: Floats = points[: len(views)] - points[len(views) :]
    return gains


def likely_deals(model: BatchPlayer | None, most_weighed: int | None = None) -> Dealing:
    """Make a way to deal so that `model` would have moved much as the others did.

    Args:
        model: A bot like the opponents, or None to deal uniformly.
        most_weighed: If given, a large number of samples is drawn from a pool of only about this
            many deals. That is quicker, and loses little, as their hands are recombined.

    Returns:
        A `Dealing`.
    """
    if model is None:
        return partial(sampled_deals, None)
    inference = Inference(moves_like(model), from_cards=True)

    def dealing(views: ViewBatch, keys: Ints, count: int) -> Deals:
        pool = inference.pool
        if most_weighed:
            pool = min(pool, math.ceil(most_weighed / count))
        return sampled_deals(attrs.evolve(inference, pool=pool), views, keys, count)

    return dealing


def standard_errors(values: Floats, labels: Ints) -> Floats:
    """Give the standard error of each row's mean, clustered by label."""
    # Samples that share a label count as one observation. A row with a single label gives NaN.
    errors = np.full(len(values), np.nan)
    for row, offsets in enumerate(values - _mean(values)[:, None]):
        groups = len(np.unique(labels[row]))
        if groups > 1:
            squares = ordered_sum(np.bincount(labels[row], offsets) ** 2)
            errors[row] = np.sqrt(squares * groups / (groups - 1)) / len(offsets)
    return errors


def _mean(values: Floats) -> Floats:
    means: Floats = ordered_sum(values) / values.shape[-1]
    return means


def _in_parts(is_chosen: ArrayLike, samples: int) -> list[Ints]:
    rows = np.flatnonzero(is_chosen)
    return [rows[part] for part in slices(len(rows), max(_DEALS_AT_ONCE // samples, 1))]


class Prospects(NamedTuple):
    """The tricks that come of each move, which explain its worth."""

    takes: Floats  # [move, card]: the chance that the seat takes a trick with it
    totals: Floats  # [move, tricks]: the chance that the seat ends with so many


def prospects(judge: Judge, views: ViewBatch, keys: Ints, moves: Ints) -> Prospects:
    """Find the prospects of `moves` in one view, on the deals that `keys` give the judge."""
    players = views.rules.players

    def ending(rounds: RoundBatch, seats: Ints) -> Ints:
        """Give the mask of the cards with which the seat takes tricks."""
        judge.playing_on(rounds, seats)
        plays = rounds.views().plays.reshape(len(rounds), -1, players, 2)
        played_by, cards = np.moveaxis(plays, -1, 0)  # [round, trick, place]
        later_leaders = played_by[:, 1:, 0]
        winners = np.column_stack((later_leaders, rounds.to_act))
        takes_trick = (played_by == seats[:, None, None]) & (played_by == winners[..., None])
        masks: Ints = np.where(takes_trick, 1 << cards, 0).sum(axis=(1, 2))
        return masks[:, None]

    deals = judge.dealing(views, keys, judge.samples)
    rows = np.zeros_like(moves)  # every move is made in the one view
    winning_masks = played_out(views, rows, moves, deals, ending)[..., 0]
    winning = bit_matrix(winning_masks)
    is_total = winning.sum(axis=2)[..., None] == np.arange(views.hand_size[0] + 1)
    return Prospects(winning.mean(axis=1), is_total.mean(axis=1))


def kinds_of(views: ViewBatch, made: Ints, better: Ints) -> Ints:
    """Give each mistake's place in `KINDS`. For a card, the kind does not depend on `better`."""
    trick = views.trick
    card_led = trick[:, 0, 1] if trick.shape[1] else np.full(len(views), -1)
    follows = made // SUIT_SIZE == card_led // SUIT_SIZE
    situation = np.where(card_led < 0, _LEADING, np.where(follows, _FOLLOWING, _NOT_FOLLOWING))

    own = (np.arange(len(views)), views.seat)
    bid = views.bids[own].clip(0)
    won = views.tricks_won[own]
    one_more = np.minimum(won + 1, views.hand_size)
    points_now = points_of(views.rules, views.hand_size, bid, won)
    # Once a bid is overshot, some scorings pay for more tricks.
    points_with_one_more = points_of(views.rules, views.hand_size, bid, one_more)
    is_ducking = (won >= bid) & (points_with_one_more <= points_now)

    is_underbid = made < better
    kind_of_card = len(BID_KINDS) + len(_AIMS) * situation + is_ducking
    return np.where(views.is_bidding, is_underbid, kind_of_card)
