"""Deals weighted by how well they explain what the opponents did."""

from collections.abc import Callable

import attrs
import numpy as np

from ..batch import layout as at
from ..batch.bits import Floats, Ints, above, bit_matrix, pick
from ..batch.draws import draws
from ..batch.jit import kernel
from ..batch.player import BatchPlayer, legal_moves_of
from ..batch.rounds import RoundBatch
from ..batch.rules import KernelRules
from ..batch.views import ViewBatch
from .choices import distinct_cards
from .past import opponents_turns, played_by_seat
from .recombining import recombine
from .sampling import sample_hands

# How likely a seat was to make each move, had it seen each view.
Likelihood = Callable[[ViewBatch, Ints], Floats]

# How likely a move is, beside the model's own. None is 0, so that no move rules a deal out.
_NEXT_BID = 0.15
_FAR_BID = 0.03
_OTHER_CARD = 0.1
_VIEWS_A_BATCH = 8192  # small enough to stay in the processor's cache
_GOLDEN_RATIO = 0.6180339887498949


def moves_like(model: BatchPlayer) -> Likelihood:
    """Opponents move roughly as `model` would, which allows for the hook as `model` must."""

    def likelihood(views: ViewBatch, made: Ints) -> Floats:
        return _likelihoods(views.words, views.kernel_rules, legal_moves_of(model, views), made)

    return likelihood


bids_like = moves_like  # its released name


def moves_of(model: BatchPlayer) -> Likelihood:
    """Opponents are `model`, and its move follows from its view."""
    return lambda views, made: (legal_moves_of(model, views) == made).astype(np.float64)


def any_moves(views: ViewBatch, made: Ints) -> Floats:
    """Opponents make each legal move as often as any other."""
    chances: Floats = 1 / bit_matrix(views.legal).sum(axis=1)
    return chances


@kernel
def _likelihoods(words: Ints, rules: KernelRules, expected: Ints, made: Ints) -> Floats:
    likelihoods = np.empty(len(made))
    for row in range(len(made)):
        view = at.read_view(words, row, rules)
        low = min(expected[row], made[row])
        high = max(expected[row], made[row])
        is_equivalent = distinct_cards(view) & above(low) & ~above(high) == 0
        of_bid = pick(high == low, 1.0, pick(high == low + 1, _NEXT_BID, _FAR_BID))
        likelihoods[row] = pick(at.is_bidding(view), of_bid, pick(is_equivalent, 1.0, _OTHER_CARD))
    return likelihoods


@attrs.frozen
class Inference:
    """Draw `pool` times as many deals as are wanted, and resample them by `likelihood`."""

    likelihood: Likelihood
    pool: int = 4
    from_cards: bool = False  # judge the cards played too, not only the bids

    def deals(self, views: ViewBatch, keys: Ints, count: int) -> tuple[Ints, Ints]:
        """`hands[row, sample, seat]`, and which of the pool each sample came from."""
        pool = sample_hands(views, draws(keys, 0), count * self.pool)
        weights = self._weights(views, pool, draws(keys, 1))
        picks = resampled(weights.prod(axis=0), draws(keys, 2), count)
        hands = np.take_along_axis(pool, picks[..., None], axis=1)
        if self.from_cards:
            recombine(hands, pool, weights, draws(keys, 3), views.seat)
        return hands, picks

    def _weights(self, views: ViewBatch, hands: Ints, keys: Ints) -> Floats:
        """`[seat, row, deal]`: the likelihood of that seat's moves, had it been dealt that hand."""
        rows, pool, players = hands.shape
        dealt = (hands | played_by_seat(views)[:, None]).transpose(2, 0, 1).copy()
        round_keys = draws(keys[:, None], np.arange(pool))
        judged = views.moves_made if self.from_cards else np.minimum(views.moves_made, players)
        turns = opponents_turns(views, dealt[..., 0], judged)
        weights = np.ones(dealt.size)
        at_once = max(1, _VIEWS_A_BATCH // pool)
        for first in range(0, len(turns.rows), at_once):
            part = slice(first, first + at_once)
            source = turns.rows[part]
            retold = RoundBatch(
                views.rules,
                turns.words[:, part].repeat(pool, axis=1),
                dealt.take(source, axis=1).reshape(players, -1),
                round_keys[source].ravel(),
                int(judged.max()),
            )
            had_choice = np.flatnonzero(retold.has_choice)
            if len(had_choice):
                made = turns.moves[part].repeat(pool)[had_choice]
                places = ((turns.seats[part] * rows + source) * pool)[:, None] + np.arange(pool)
                likelihoods = self.likelihood(retold.views(had_choice), made)
                np.multiply.at(weights, places.ravel()[had_choice], likelihoods)
        return weights.reshape(dealt.shape)


def resampled(weights: Floats, keys: Ints, count: int) -> Ints:
    """`[row, count]` indexes in proportion to `weights[row]`, evenly spread in every prefix."""
    running = weights.cumsum(axis=1)
    quantiles = ((keys[:, None] >> 10) / 2**53 + np.arange(count) * _GOLDEN_RATIO) % 1.0
    targets = quantiles * running[:, -1:]
    picks = [
        sums.searchsorted(wanted, "right") for sums, wanted in zip(running, targets, strict=True)
    ]
    return np.array(picks, np.int64).clip(max=weights.shape[1] - 1)
