"""Deals for training, in which the rare hands are less rare."""

import numpy as np

from ascenseur import Rules
from ascenseur.botkit import Floats, Ints, RoundBatch

STACKED = 0.1  # the usual share of deals in which one hand is long in a suit, or high, or low
BARE_PEAKS = 0.6  # and of the usual peaks, and longer hands, that have no trumps


def deal(
    rules: Rules,
    sizes: Ints,
    totals: Ints,
    rng: np.random.Generator,
    share: float | Floats = STACKED,
    pickers: Ints | None = None,
    bare_peaks: float = BARE_PEAKS,
) -> RoundBatch:
    """That `share` of the deals are stacked, each for its seat among `pickers`."""
    pickers = rng.integers(rules.players, size=len(sizes)) if pickers is None else pickers
    count, players, deck = len(sizes), rules.players, np.array(rules.cards, np.int64)
    suit = rng.integers(4, size=(count, 1))
    stacked = rng.random((count, 1)) < share
    length, height = rng.uniform((-0.3, -0.5), (1, 1.5), (count, 2)).T[..., None] * stacked
    liking = length.clip(0) * (deck // 13 == suit) + height * (deck % 13) / 12
    first_choice = np.argsort(rng.random((count, len(deck))) - liking, axis=1)
    # One seat takes its pick, and the rest of the deck is shuffled behind it.
    order = np.where(np.arange(len(deck)) < sizes[:, None], -1.0, rng.random(first_choice.shape))
    cards = deck[np.take_along_axis(first_choice, order.argsort(axis=1), axis=1)]
    holders = np.arange(len(deck)) // sizes[:, None]
    seats = (np.arange(players) - pickers[:, None]) % players
    hands = ((holders[:, None] == seats[..., None]) << cards[:, None]).sum(axis=2)

    is_peak = sizes >= max(rules.hand_sizes)
    below_peak = np.where(np.ravel(share) < 0.5, 0.06, 0.25)  # no trumps suit rare hands
    has_trumps = rng.random(count) > np.where(is_peak, bare_peaks, below_peak)
    is_turned = has_trumps & (sizes * players < len(deck)) & (rng.random(count) < 0.93)
    is_turned &= ~stacked[:, 0] | (cards[:, -1] // 13 == suit[:, 0]) | (rng.random(count) < 0.5)
    turned = np.where(is_turned, cards[:, -1], -1)
    trump = np.where(is_turned, turned // 13, np.where(has_trumps, suit[:, 0], -1))
    keys = rng.integers(2**62, size=count)
    return RoundBatch.from_hands(rules, hands, turned, trump, keys, totals)
