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

# An opponent's bid has a likelihood of 1 if this calculation would have made it, and this if not.
UNPREDICTED_BID_LIKELIHOOD = 0.02
_HAND_SIZE = 1
_NOT_YET_BID = -1
_ALL_BUT_THE_FIRST = ~1  # a set of opponents, with a bit for each


def can_calculate(rules: Rules) -> bool:
    """Say whether bids are heard in turn, the first bidder leads, and no held card is shown."""
    allowed = {"deck", "duty", "trump_lead", "first_bidder", "first_leader", "no_stock_trump"}
    return (
        set(rules.variations) <= allowed
        and rules.first_leader != "highest-bidder"
        and rules.steps_to_first_leader == rules.steps_to_first_bidder
        and not rules.dealer_holds_turned(_HAND_SIZE)
    )


def one_card_bids(views: ViewBatch) -> Ints:
    """Give the best bid in each row. All the rows must be bids in one-card rounds."""
    rules = views.rules
    order_by_dealer = np.array([rules.bidding_order(dealer) for dealer in range(rules.players)])
    bids_in_order = np.take_along_axis(views.bids, order_by_dealer[views.dealer], axis=1)
    columns = (views.turned, views.trump, bids_in_order, views.hand)
    best = []
    for turned, trump, bids, hand in zip(*(column.tolist() for column in columns), strict=True):
        earlier = tuple(bids[: bids.index(_NOT_YET_BID)])
        bid_by_card = strategy(rules, turned, trump, earlier)
        best.append(bid_by_card[lowest_bit(hand)])
    return np.array(best, np.int64)


@lru_cache(maxsize=20_000)
def strategy(
    rules: Rules,
    turned: int,
    trump: int,
    earlier: tuple[int, ...],
    floor: float = UNPREDICTED_BID_LIKELIHOOD,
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
        forbidden = rules.forbidden_bid(_HAND_SIZE, sum(earlier))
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

    # In the standard form, scorings that differ only in scale give the same bids, ties included.
    points = standard_scoring(rules).points[_HAND_SIZE]  # by [bid, tricks]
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
        stronger_cards = beats(card, trump)
        losers = others & ~stronger_cards
        first_opponents_losers = losers
        if place != 0 and suit_of(card) != trump:
            # The card wins only if the first opponent leads its suit.
            first_opponents_losers &= suit_mask(suit_of(card))
        every_deal = _weigh_deals(likelihoods, others, others, sums)
        if every_deal > 0.0:
            winning_deals = _weigh_deals(likelihoods, first_opponents_losers, losers, sums)
            chances[card] = winning_deals / every_deal


@helper
def _weigh_deals(
    likelihoods: Floats, cards_for_first: int, cards_for_others: int, sums: Floats
) -> float:
    """Sum the likelihoods of all the ways to deal one card to each opponent.

    This is dynamic programming over subsets of the opponents, which have a bit each. The cards are
    taken in turn, and `sums[subset]` is the total likelihood of dealing one of the cards so far to
    each opponent in that subset.

    Args:
        likelihoods: By [opponent, card], how well that card explains the opponent's bid.
        cards_for_first: The mask of the cards that the first opponent may hold.
        cards_for_others: The same for each of the other opponents.
        sums: Room for a total for each subset.

    Returns:
        The total for the set of all the opponents.
    """
    sums[0] = 1.0
    for subset in range(1, len(sums)):
        sums[subset] = 0.0
    for card in range(FULL_DECK):
        may_hold = (cards_for_first >> card) & 1
        if (cards_for_others >> card) & 1:
            may_hold |= _ALL_BUT_THE_FIRST
        # Larger subsets are updated first, so that no card is dealt twice.
        for subset in range(len(sums) - 1, 0, -1):
            holders = subset & may_hold
            while holders:
                holder = lowest_bit(holders)
                sums[subset] += sums[subset ^ (1 << holder)] * likelihoods[holder, card]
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
    """Give the chance that `holder`'s hidden card takes the trick of a blind round.

    Args:
        view: What the seat to act sees.
        holder: That seat, or an opponent whose reasoning it imagines.
        leader: The seat that leads the trick.

    Returns:
        The chance, given only the cards that both the holder and the seat to act can see.
    """
    winners = view.unseen
    for seat in range(view.players):
        if seat != view.seat and seat != holder:
            card = byte(view.shown, seat)
            if seat == leader or suit_of(card) == view.trump:
                winners &= beats(card, view.trump)
            else:
                # This plain card is a threat only if the holder's card is of the same suit and
                # is lower.
                winners &= ~suit_mask(suit_of(card)) | above(card)
    return popcount(winners) / popcount(view.unseen)
