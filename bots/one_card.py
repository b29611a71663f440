"""Bidding in one-card rounds, by calculation.

Later bids cannot change a seat's own points, so each seat's best bid follows from those before
it: the first bidder's from its card alone, the second's from its card and what the first bid
says about the first's card, and so on.

A blind round is simpler. The bidder sees every card but its own, and each unseen card is as likely
to be that one.
"""

from functools import lru_cache

import numpy as np

from ascenseur import Rules, ViewBatch
from ascenseur.batch.bits import Floats, Ints, above, byte, lowest_bit, popcount, suit_mask, suit_of
from ascenseur.batch.jit import helper, kernel
from ascenseur.batch.layout import KernelView, read_view, with_bid
from ascenseur.batch.rules import KernelRules, beats, opening_leader
from ascenseur.engine.cards import FULL_DECK
from ascenseur.search.scale import standard_scoring

# How likely an opponent is to make the bid that calculation would not, next to the one it would.
FLOOR = 0.02
_ALL_BUT_THE_FIRST = ~1  # as a set of opponents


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
    """Give the best bid in each row. All the rows must be bids in one-card rounds."""
    rules = views.rules
    order_by_dealer = np.array([rules.bidding_order(dealer) for dealer in range(rules.players)])
    bids_in_order = np.take_along_axis(views.bids, order_by_dealer[views.dealer], axis=1)
    columns = (views.turned, views.trump, bids_in_order, views.hand)
    best = []
    for turned, trump, bids, hand in zip(*(column.tolist() for column in columns), strict=True):
        earlier = tuple(bids[: bids.index(-1)])
        bid_by_card = strategy(rules, turned, trump, earlier)
        best.append(bid_by_card[lowest_bit(hand)])
    return np.array(best, np.int64)


@lru_cache(maxsize=20_000)
def strategy(
    rules: Rules, turned: int, trump: int, earlier: tuple[int, ...], floor: float = FLOOR
) -> Ints:
    """Work out the best bid with each card.

    Args:
        rules: Rules for which `can_calculate` holds.
        turned: The turned card, or −1.
        trump: The suit of trumps, or −1.
        earlier: The bids so far, in order.
        floor: How likely a bid is that this calculation would not have made.

    Returns:
        0 or 1, by card.
    """
    if len(earlier) == rules.players - 1:
        forbidden = rules.forbidden_bid(1, sum(earlier))
        if forbidden is not None:
            return np.full(FULL_DECK, 1 - forbidden)

    # By [opponent, card], in the order of bidding: how well that card explains its bid, if any.
    likelihoods = np.ones((rules.players - 1, FULL_DECK))
    for place, bid in enumerate(earlier):
        theirs = strategy(rules, turned, trump, earlier[:place], floor)
        likelihoods[place] = np.where(theirs == bid, 1.0, floor)
    deck = sum(1 << card for card in rules.cards if card != turned)
    wins = np.zeros(FULL_DECK)
    scratch = np.zeros(1 << len(likelihoods))
    _win_chances(likelihoods, len(earlier), deck, trump, scratch, wins)

    points = standard_scoring(rules).points[1]
    for_nil = wins * points[0, 1] + (1 - wins) * points[0, 0]
    for_one = wins * points[1, 1] + (1 - wins) * points[1, 0]
    best: Ints = (for_one > for_nil).astype(np.int64)
    return best


@kernel
def _win_chances(
    likelihoods: Floats, place: int, deck: int, trump: int, sums: Floats, chances: Floats
) -> None:
    """Fill in each card's chance of the trick, in the hand of the seat that bids in `place`."""
    for card in range(FULL_DECK):
        others = deck & ~(1 << card)
        losers = others & ~beats(card, trump)
        first_opponents_losers = losers
        if place != 0 and suit_of(card) != trump:
            # The card wins only if the first opponent leads its suit.
            first_opponents_losers &= suit_mask(suit_of(card))
        every_deal = _weigh_deals(likelihoods, others, others, sums)
        if every_deal > 0.0:
            winning_deals = _weigh_deals(likelihoods, first_opponents_losers, losers, sums)
            chances[card] = winning_deals / every_deal


@helper
def _weigh_deals(likelihoods: Floats, first_cards: int, other_cards: int, sums: Floats) -> float:
    """Sum the likelihoods of all deals in which the opponents hold cards from these masks."""
    # A set of opponents is a bit for each. `sums[served]` is the total for serving just that set
    # from the cards so far. Larger sets are updated first, so that no card is dealt twice.
    sums[0] = 1.0
    for served in range(1, len(sums)):
        sums[served] = 0.0
    for card in range(FULL_DECK):
        may_hold = (first_cards >> card) & 1
        if (other_cards >> card) & 1:
            may_hold |= _ALL_BUT_THE_FIRST
        for served in range(len(sums) - 1, 0, -1):
            holders = served & may_hold
            while holders:
                holder = lowest_bit(holders)
                sums[served] += sums[served ^ (1 << holder)] * likelihoods[holder, card]
                holders &= holders - 1
    total: float = sums[-1]
    return total


# Blind rounds.


@kernel
def settle_blind_bids(words: Ints, rules: KernelRules, points: Floats, choices: Ints) -> None:
    """Narrow the mask of `choices` to the best bid, in each row whose bidder is blind."""
    for row in range(len(choices)):
        view = read_view(words, row, rules)
        if not view.hand:
            choices[row] = 1 << _blind_bid(view, points[view.hand_size])


@helper
def _blind_bid(view: KernelView, points: Floats) -> int:
    best = 0
    most_points = -np.inf
    for bid in range(2):
        leader = opening_leader(view.rules, view.dealer, with_bid(view.bids, view.seat, bid))
        wins = blind_chance(view, view.seat, leader)
        expected = wins * points[bid, 1] + (1 - wins) * points[bid, 0]
        if (view.legal >> bid) & 1 and expected > most_points:
            best = bid
            most_points = expected
    return best


@helper
def blind_chance(view: KernelView, holder: int, leader: int) -> float:
    """Give `holder`'s chance of the trick, by the cards that it and the seat to act both see."""
    winners = view.unseen
    for seat in range(view.players):
        if seat != view.seat and seat != holder:
            card = byte(view.shown, seat)
            if seat == leader or suit_of(card) == view.trump:
                winners &= beats(card, view.trump)
            else:  # it counts only in the suit led, and there one's own must be higher
                winners &= ~suit_mask(suit_of(card)) | above(card)
    return popcount(winners) / popcount(view.unseen)
