"""Deals for a seat that is to bid, at a table whose bots are known."""

from collections.abc import Callable

import numpy as np

from ..batch import layout as at
from ..batch.bits import Ints
from ..batch.draws import any_cards, draw, draws
from ..batch.jit import kernel
from ..batch.layout import cards_hidden, hidden_cards, known_cards, read_view
from ..batch.rounds import RoundBatch
from ..batch.rules import KernelRules, bidder_at
from ..batch.views import ViewBatch, moves_in
from .inference import resampled
from .rollouts import Deals, rollout_keys
from .sampling import sample_hands

_UNEXPLAINED = 1e-9  # the weight of a deal in which the field bids otherwise


def deals_after_bids(
    field: Callable[[ViewBatch], Ints], views: ViewBatch, keys: Ints, count: int
) -> Deals:
    """In proportion to the chance that `field` bids as it did. Each row has heard as many bids.

    A particle filter. After each earlier bid it keeps the deals that explain it, and deals afresh
    to the seats that have not yet bid, so that even six bids leave many different deals.
    """
    players = views.rules.players
    earlier = int(views.moves_made[0])
    later_keys = rollout_keys(keys, count)
    keys = draws(keys, 0)
    particles = 2 * count if earlier else count
    hands = sample_hands(views, draws(keys, 0), particles)
    bids = moves_in(views.words, players).astype(np.int64).repeat(particles, axis=0)
    setups = views.words[at.SETUP].repeat(particles)
    ancestors = np.tile(np.arange(particles), (len(views), 1))
    for step in range(earlier):
        step_keys = draws(draws(keys, 1 + step)[:, None], np.arange(particles))
        dealt = hands.reshape(-1, players).T
        rounds = RoundBatch.start(views.rules, setups, dealt, draws(step_keys.ravel(), 0), None)
        for before in range(step):
            rounds.advance(bids[:, before].copy())
        explains = field(rounds.views()) == bids[:, step]
        weights = np.where(explains, 1.0, _UNEXPLAINED).reshape(len(views), particles)
        picks = resampled(weights, draws(step_keys[:, 0], 1), particles)
        hands = np.take_along_axis(hands, picks[..., None], axis=1)
        ancestors = np.take_along_axis(ancestors, picks, axis=1)
        if not views.rules.is_blind(int(views.hand_size[0])):  # there, the other hands are known
            _deal_again(views.words, views.kernel_rules, hands, step + 1, draws(step_keys, 2))
    return Deals(later_keys, hands[:, :count], ancestors[:, :count])


@kernel
def _deal_again(words: Ints, rules: KernelRules, hands: Ints, settled: int, keys: Ints) -> None:
    """New cards for every opponent but the first `settled` bidders."""
    rows, particles, players = hands.shape
    for row in range(rows):
        view = read_view(words, row, rules)
        for particle in range(particles):
            pool = hidden_cards(view)
            for place in range(players):
                seat = bidder_at(rules, view.dealer, place)
                if place >= settled and seat != view.seat:
                    key = draw(keys[row, particle], seat)
                    drawn = any_cards(pool, cards_hidden(view, seat), key)
                    hands[row, particle, seat] = drawn | known_cards(view, seat)
                pool &= ~hands[row, particle, seat]
