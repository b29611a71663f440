"""Deals weighted by how well they explain what the opponents did."""

from collections.abc import Callable

import attrs
import numpy as np

from ..batch import layout as at
from ..batch.bits import Floats, Ints
from ..batch.draws import draw, draws, fraction
from ..batch.jit import kernel
from ..batch.kernels import WAIT
from ..batch.player import BatchPlayer, legal_moves_of
from ..batch.rounds import RoundBatch
from ..batch.rules import bidding_places
from ..batch.views import ViewBatch, moves_in
from .sampling import sample_hands

# How likely a seat was to make each move, had it seen each view.
Likelihood = Callable[[ViewBatch, Ints], Floats]

# A bid's likelihood by its distance from the model's. The last is a floor, so that no bid rules
# a deal out and an erratic opponent, whom no deal explains, leaves the samples uniform.
_BY_DISTANCE = np.array([1.0, 0.15, 0.03])
_GOLDEN_RATIO = 0.6180339887498949
_SWEEPS = 3


def bids_like(model: BatchPlayer) -> Likelihood:
    """Opponents bid roughly as `model` would, which allows for the hook as `model` must."""

    def likelihood(views: ViewBatch, bids: Ints) -> Floats:
        distances: Ints = np.abs(legal_moves_of(model, views) - bids)
        return _BY_DISTANCE.take(distances, mode="clip")

    return likelihood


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
            by_seat = np.ascontiguousarray(pool.transpose(2, 0, 1))
            _recombine(hands, by_seat, weights, draws(keys, 3))
        return hands, picks

    def _weights(self, views: ViewBatch, hands: Ints, keys: Ints) -> Floats:
        """`[seat, row, deal]`: the likelihood of that seat's moves, replayed in that deal."""
        rows, pool, players = hands.shape
        source = np.arange(rows).repeat(pool)
        dealt = (hands | _played_by_seat(views)[:, None]).reshape(-1, players).T
        round_keys = draws(keys[:, None], np.arange(pool)).ravel()
        setups = views.words[at.SETUP][source]
        replay = RoundBatch.start(views.rules, setups, dealt, round_keys, views.totals[source])
        judged = views.moves_made if self.from_cards else np.minimum(views.moves_made, players)
        history, viewer = moves_in(views.words, players).astype(np.int64), views.seat[source]
        # By seat, as a rollout may have made sealed bids in another order.
        order = bidding_places(views.rules).argsort()[views.dealer][:, : history.shape[1]]
        history[:, :players] = np.take_along_axis(views.bids, order, axis=1)
        weights = np.ones((players, rows * pool))
        for step in range(judged.max(initial=0)):
            moves = np.where(step < judged, history[:, step], WAIT).repeat(pool)
            had_choice = replay.legal & (replay.legal - 1) != 0
            telling = np.flatnonzero((moves != WAIT) & (replay.to_act != viewer) & had_choice)
            if len(telling):
                seen = replay.views(telling)
                weights[seen.seat, telling] *= self.likelihood(seen, moves[telling])
            replay.advance(moves)
        return weights.reshape(players, rows, pool)


@kernel
def _recombine(hands: Ints, pool: Ints, weights: Floats, keys: Ints) -> None:
    """Redraw each hand in turn from those of `pool[seat, row]` that the other hands leave free.

    After many cards, few whole deals explain every opponent. But a seat's moves depend on its own
    hand alone, so likely hands from different deals make a likely deal (Gibbs sampling).
    """
    rows, samples, players = hands.shape
    running = np.empty(pool.shape[2])
    for row in range(rows):
        for sample in range(samples):
            deal, key = hands[row, sample], draw(keys[row], sample)
            for turn in range(_SWEEPS * players):
                seat, total = turn % players, 0.0
                taken, options, odds = deal.sum() - deal[seat], pool[seat, row], weights[seat, row]
                for index in range(len(running)):
                    total += odds[index] * (options[index] & taken == 0)
                    running[index] = total
                deal[seat] = options[(running <= fraction(draw(key, turn)) * total).sum()]


def resampled(weights: Floats, keys: Ints, count: int) -> Ints:
    """`[row, count]` indexes in proportion to `weights[row]`, evenly spread in every prefix."""
    running = weights.cumsum(axis=1)
    quantiles = ((keys[:, None] >> 10) / 2**53 + np.arange(count) * _GOLDEN_RATIO) % 1.0
    targets = quantiles * running[:, -1:]
    picks = [
        sums.searchsorted(wanted, "right") for sums, wanted in zip(running, targets, strict=True)
    ]
    return np.array(picks, np.int64).clip(max=weights.shape[1] - 1)


def _played_by_seat(views: ViewBatch) -> Ints:
    seats, cards = np.moveaxis(views.plays, -1, 0)
    is_own = seats[:, None, :] == np.arange(views.rules.players)[:, None]
    played: Ints = (is_own * (1 << np.maximum(cards, 0))[:, None, :]).sum(axis=2)
    return played
