"""Deals drawn uniformly from all those that fit a view, in bounded time."""

import numpy as np

from ..batch.bits import Ints, byte, card_mask
from ..batch.draws import any_bit, draw, draws
from ..batch.jit import kernel
from ..batch.layout import is_bidding, read_view
from ..batch.rules import KernelRules, is_blind
from ..batch.views import ViewBatch
from ..engine import seeds
from ..engine.view import View
from ..errors import BadInput, whole_number
from .by_cards import sample_by_cards
from .by_suits import sample_by_suits

MAX_SAMPLES = 10_000_000


def uniform_deals(view: View, count: int, seed: int = 0) -> Ints:
    """`int64[count, players]`: masks of the cards that each seat still holds.

    The rows are uniform over all the deals that fit `view`.
    """
    count = whole_number("count", count, 0, MAX_SAMPLES)
    keys = np.array([seeds.stream(seed, "sample")])
    deals: Ints = sample_hands(ViewBatch.from_views([view]), keys, count)[0]
    return deals


def sample_hands(views: ViewBatch, keys: Ints, count: int) -> Ints:
    """`[row, sample, seat]`: `count` deals for each view, which follow from its key in `keys`."""
    rules = views.kernel_rules
    sample_keys = draws(keys[:, None], np.arange(count))
    hands = np.zeros((len(views), count, rules.players), np.int64)
    sample = sample_by_cards if rules.must_beat else sample_by_suits
    if not sample(views.words, rules, sample_keys, hands):
        raise BadInput("no deal fits this view: the voids shown leave too few cards for some seat")
    if rules.shows_dealers_card:
        _add_dealers_cards(views.words, rules, hands)
    if rules.blind:
        _deal_blind_rounds(views.words, rules, sample_keys, hands)
    return hands


@kernel
def _add_dealers_cards(words: Ints, rules: KernelRules, hands: Ints) -> None:
    """Put the card that the dealer has shown, for which the samplers leave room, in that hand."""
    for row in range(len(hands)):
        view = read_view(words, row, rules)
        for sample in range(hands.shape[1]):
            hands[row, sample, view.dealer] |= view.dealers_card


@kernel
def _deal_blind_rounds(words: Ints, rules: KernelRules, keys: Ints, hands: Ints) -> None:
    """There the other hands are known, and a bidder's own card is any that it does not see."""
    for row in range(len(hands)):
        view = read_view(words, row, rules)
        for sample in range(hands.shape[1] if is_blind(rules, view.hand_size) else 0):
            for seat in range(rules.players):
                hands[row, sample, seat] = card_mask(byte(view.shown, seat))
            own = 1 << any_bit(view.unseen, draw(keys[row, sample], 0))
            hands[row, sample, view.seat] = own if is_bidding(view) else view.hand
