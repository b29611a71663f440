"""The points that a bid gives away against the best one, for what its seat could see."""

import attrs
import numpy as np

from ..batch import layout as at
from ..batch.bits import Floats, Ints, bit_matrix
from ..batch.draws import any_cards, draw, draws
from ..batch.jit import kernel
from ..batch.layout import spot_at
from ..batch.rounds import RoundBatch
from ..batch.rules import KernelRules, bidder_at, points_of
from ..batch.views import ViewBatch, moves_in
from ..players.seats import Seats
from ..search.inference import resampled
from ..search.sampling import sample_hands
from .hands import tricks_if_bid

_UNEXPLAINED = 1e-9  # the weight of a deal in which the field bids otherwise
_CLOSE_CALL = 2.5  # standard errors
_EXTRA_CARDS = 24  # a close call gets this many times the samples, divided by the hand size + 1


@attrs.frozen
class Judge:
    player: Seats
    field: Seats
    samples: int

    def regrets(self, views: ViewBatch, bids: Ints) -> tuple[Ints, Floats]:
        """Each row's best bid, and the points that each of `bids[bidder, row]` loses to it.

        The best bid is chosen on one set of deals and valued on another, so that luck in the
        samples does not pass for regret. The rows are all of one round and seat.
        """
        best = self._best_bids(views, draws(views.key, 0))
        rows = np.arange(len(views))
        wanted = np.zeros((len(views), views.hand_size[0] + 1), np.bool_)
        wanted[rows, bids], wanted[rows, best] = True, True
        wanted[wanted.sum(axis=1) == 1] = False  # where all agree, there is nothing to value
        values = self._points(views, wanted, draws(views.key, 1), self.samples).mean(axis=2)
        return best, values[rows, best] - values[rows, bids]

    def values(self, views: ViewBatch) -> Floats:
        """`[row, bid]`: the points to expect, for what the seat sees; NaN if it is not legal."""
        legal = bit_matrix(views.legal, int(views.hand_size[0]) + 1)
        points = self._points(views, legal, draws(views.key, 1), self.samples)
        return np.where(legal, points.mean(axis=2), np.nan)

    def _best_bids(self, views: ViewBatch, keys: Ints) -> Ints:
        hand_size, rows = int(views.hand_size[0]), np.arange(len(views))
        legal = bit_matrix(views.legal, hand_size + 1)
        points = self._points(views, legal, draws(keys, 0), self.samples)
        sums = np.where(legal, points.sum(axis=2), -np.inf)
        gaps = points[rows, sums.argmax(axis=1)][:, None] - points
        close = legal & (
            gaps.mean(axis=2) <= _CLOSE_CALL * gaps.std(axis=2) / np.sqrt(self.samples)
        )
        doubtful = close & (close.sum(axis=1, keepdims=True) > 1)
        more = self.samples * (_EXTRA_CARDS // (hand_size + 1))
        sums += self._points(views, doubtful, draws(keys, 1), more).sum(axis=2)
        best: Ints = np.where(close, sums, -np.inf).argmax(axis=1)
        return best

    def _points(self, views: ViewBatch, wanted: np.ndarray, keys: Ints, samples: int) -> Floats:
        """`[row, bid, sample]` for the `wanted` bids, which share their deals; 0 for the others."""
        points = np.zeros((*wanted.shape, samples))
        active = np.flatnonzero(wanted.any(axis=1))
        if len(active):
            views, keys = views[active], keys[active]
            hands = deals_after_bids(views, self.field, draws(keys, 0), samples)
            play_keys = draws(draws(keys, 1)[:, None], np.arange(samples))
            rows, bids = np.nonzero(wanted[active])
            made = bids.repeat(samples)
            deals = hands[rows].reshape(len(made), -1), play_keys[rows].ravel()
            tricks = tricks_if_bid(
                views, rows.repeat(samples), made, *deals, self.player, self.field
            )
            points[active[rows], bids] = points_of(
                views.rules, views.hand_size[0], made, tricks
            ).reshape(-1, samples)
        return points


def deals_after_bids(views: ViewBatch, field: Seats, keys: Ints, count: int) -> Ints:
    """`[row, sample, seat]`: deals in proportion to the chance that `field` bids as it did.

    A particle filter. After each earlier bid it keeps the deals that explain it, and deals afresh
    to the seats that have not yet bid, so that even six bids leave many different deals.
    """
    players, earlier = views.rules.players, int(views.moves_made[0])
    particles = 2 * count if earlier else count
    hands = sample_hands(views, draws(keys, 0), particles)
    bids = moves_in(views.words, players).astype(np.int64).repeat(particles, axis=0)
    setups = views.words[at.SETUP].repeat(particles)
    for step in range(earlier):
        step_keys = draws(draws(keys, 1 + step)[:, None], np.arange(particles))
        dealt = hands.reshape(-1, players).T
        rounds = RoundBatch.start(views.rules, setups, dealt, draws(step_keys.ravel(), 0), None)
        for before in range(step):
            rounds.advance(bids[:, before].copy())
        field.new_games()
        explains = field.act(rounds.views()) == bids[:, step]
        weights = np.where(explains, 1.0, _UNEXPLAINED).reshape(len(views), particles)
        picks = resampled(weights, draws(step_keys[:, 0], 1), particles)
        hands = np.take_along_axis(hands, picks[..., None], axis=1)
        if not views.rules.is_blind(int(views.hand_size[0])):  # there, the other hands are known
            _deal_again(views.words, views.kernel_rules, hands, step + 1, draws(step_keys, 2))
    return hands[:, :count]


@kernel
def _deal_again(words: Ints, rules: KernelRules, hands: Ints, settled: int, keys: Ints) -> None:
    """New cards for every opponent but the first `settled` bidders."""
    rows, particles, players = hands.shape
    for row in range(rows):
        spot = spot_at(words, row, rules)
        for particle in range(particles):
            pool = spot.unseen
            for place in range(players):
                seat = bidder_at(rules, spot.dealer, place)
                if place >= settled and seat != spot.seat:
                    hands[row, particle, seat] = any_cards(
                        pool, spot.hand_size, draw(keys[row, particle], seat)
                    )
                pool &= ~hands[row, particle, seat]
