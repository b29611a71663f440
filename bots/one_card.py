"""One-card rounds by calculation.

Later bids cannot change a seat's own points, so each seat's best bid follows from those before
it: the first bidder's from its card alone, the second's from its card and what the first bid
says about the first's card, and so on.
"""

from functools import lru_cache

import numpy as np

from ascenseur import Rules, ViewBatch
from ascenseur.botkit import (
    FULL_DECK,
    Floats,
    Ints,
    beats,
    helper,
    kernel,
    lowest_bit,
    standard_scoring,
    suit_mask,
    suit_of,
)

# How likely an opponent is to make the bid that calculation would not, next to the one it would.
FLOOR = 0.02


def can_calculate(rules: Rules) -> bool:
    """Say whether bids are heard in turn, the first bidder leads, and no card is on show."""
    known = {"deck", "duty", "trump_lead", "first_bidder", "first_leader", "no_stock_trump"}
    return (
        set(rules.variations) <= known
        and rules.first_leader != "highest-bidder"
        and rules.steps_to_first_leader == rules.steps_to_first_bidder
        and not rules.dealer_holds_turned(1)
    )


def one_card_bids(views: ViewBatch) -> Ints:
    """The best bid in each row, all of which are one-card rounds."""
    rules = views.rules
    order = np.array([rules.bidding_order(dealer) for dealer in range(rules.players)])[views.dealer]
    columns = views.turned, views.trump, np.take_along_axis(views.bids, order, axis=1), views.hand
    return np.array(
        [
            strategy(rules, turned, trump, tuple(bids[: bids.index(-1)]))[lowest_bit(hand)]
            for turned, trump, bids, hand in zip(*(each.tolist() for each in columns), strict=True)
        ],
        np.int64,
    )


@lru_cache(maxsize=20_000)
def strategy(
    rules: Rules, turned: int, trump: int, earlier: tuple[int, ...], floor: float = FLOOR
) -> Ints:
    """The best bid with each card, after the `earlier` bids. −1 means no card, or no trumps."""
    is_last = len(earlier) == rules.players - 1
    if is_last and (forbidden := rules.forbidden_bid(1, sum(earlier))) is not None:
        return np.full(FULL_DECK, 1 - forbidden)
    likelihoods = np.ones((rules.players - 1, FULL_DECK))
    for place, bid in enumerate(earlier):
        theirs = strategy(rules, turned, trump, earlier[:place], floor)
        likelihoods[place] = np.where(theirs == bid, 1.0, floor)
    deck = sum(1 << card for card in rules.cards if card != turned)
    wins = np.zeros(FULL_DECK)
    _win_chances(likelihoods, len(earlier), deck, trump, np.zeros(1 << len(likelihoods)), wins)
    points = standard_scoring(rules).points[1]
    nil, one = (wins * points[bid, 1] + (1 - wins) * points[bid, 0] for bid in (0, 1))
    best: Ints = (one > nil).astype(np.int64)
    return best


@helper
def _weigh_deals(likelihoods: Floats, first_cards: int, other_cards: int, sums: Floats) -> float:
    """The total likelihood of dealing the first opponent and the others distinct cards.

    `sums[set]` is the total for a set of opponents, over the cards considered so far.
    """
    sums[0] = 1.0
    for seated in range(1, len(sums)):
        sums[seated] = 0.0
    for card in range(FULL_DECK):
        takers = (first_cards >> card & 1) | (-2 if other_cards >> card & 1 else 0)
        for seated in range(len(sums) - 1, 0, -1):
            candidates = seated & takers
            while candidates:
                taker = lowest_bit(candidates)
                sums[seated] += sums[seated ^ 1 << taker] * likelihoods[taker, card]
                candidates &= candidates - 1
    total: float = sums[-1]
    return total


@kernel
def _win_chances(
    likelihoods: Floats, place: int, deck: int, trump: int, sums: Floats, chances: Floats
) -> None:
    """Fill in each card's chance of the trick, in the hand of the seat that bids in `place`."""
    for card in range(FULL_DECK):
        others = deck & ~(1 << card)
        losers = others & ~beats(card, trump)
        # Unless it is a trump or leads, a card wins only if the first opponent leads its suit.
        leads = (
            losers if place == 0 or suit_of(card) == trump else losers & suit_mask(suit_of(card))
        )
        every_deal = _weigh_deals(likelihoods, others, others, sums)
        if every_deal > 0.0:
            chances[card] = _weigh_deals(likelihoods, leads, losers, sums) / every_deal
