"""The best response to a bot in a one-card round, over every deal.

There the cards play themselves, and a bot's bid follows from its card, the turned card and the bids
before. So the deals behind any bids can be counted, which is far quicker than listing them.
"""

import math
from itertools import product

import numpy as np

from ..batch import layout as at
from ..batch.bits import Ints, bit_matrix, lowest_bit, popcount, suit_mask, suit_of
from ..batch.draws import draws
from ..batch.jit import helper, kernel
from ..batch.rounds import RoundBatch, setups_of
from ..batch.rules import beats
from ..engine.cards import FULL_DECK, mask_of
from ..engine.rules import Rules
from ..players.seats import Seats

_SIGNED_FACTORIALS = tuple((-1) ** n * math.factorial(n) for n in range(8))

Bids = tuple[int, ...]  # in the order of bidding


def one_card_gain(bot: Seats, rules: Rules, round_index: int) -> float | None:
    """The mean over the seats; None if the round is blind, or the bot's bids vary with its key."""
    if rules.is_blind(1):
        return None
    tops = np.array(rules.cards if rules.turns_card(round_index) else rules.cards[:1], np.int64)
    setups, players = setups_of(rules, round_index, tops), rules.players
    decks = mask_of(rules.cards) ^ (1 << tops) * rules.turns_card(round_index)
    cards_for: dict[Bids, Ints] = {}  # by the top card: those with which the last bid is made
    for before in (bids for count in range(players) for bids in product((0, 1), repeat=count)):
        ones, again = (_cards_bid_on(bot, rules, setups, decks, before, key) for key in (0, 1))
        if (ones != again).any():
            return None
        cards_for[*before, 0], cards_for[*before, 1] = decks ^ ones, ones
    gains = [_gain(rules, round_index, setups, decks, cards_for, p) for p in range(players)]
    return sum(gains) / players / len(decks) / math.perm(popcount(decks[0]), players)


def _cards_bid_on(
    bot: Seats, rules: Rules, setups: Ints, decks: Ints, before: Bids, key: int
) -> Ints:
    """For each deck, a mask of the cards with which the bot bids 1 after the bids `before`."""
    which, cards = np.nonzero(decks[:, None] >> np.arange(FULL_DECK, dtype=np.int64) & 1)
    masks, rows = 1 << cards.astype(np.int64), np.arange(len(cards), dtype=np.int64)
    dealt = np.tile(masks, (rules.players, 1))  # a view shows only the bidder's
    rounds = RoundBatch.start(rules, setups[which], dealt, draws(key, rows), None)
    for bid in before:
        rounds.advance(np.full(len(rows), bid, np.int64))
    bot.new_games()
    ones = np.zeros(len(decks), np.int64)
    np.add.at(ones, which, masks * bot.act(rounds.views(), rows))
    return ones


def _gain(
    rules: Rules,
    round_index: int,
    setups: Ints,
    decks: Ints,
    cards_for: dict[Bids, Ints],
    place: int,
) -> float:
    """For the seat that bids in `place`, summed over the deals."""
    players, dealer = rules.players, rules.dealer(round_index)
    order, trumps = (
        rules.bidding_order(dealer),
        setups.view(np.int8)[at.TRUMP :: 8].astype(np.int64),
    )
    points, own = np.zeros((*[2] * players, len(decks), FULL_DECK)), 0.0
    for bids in product((0, 1), repeat=players):
        by_seat = [bids[order.index(seat)] for seat in range(players)]
        held = np.array([cards_for[bids[: each + 1]] for each in range(players)])
        leader = order.index(rules.opening_leader(dealer, by_seat))
        losses, wins = _count_deals(held, decks, trumps, place, leader)
        points[bids] = losses * rules.points(bids[place], 0, 1) + wins * rules.points(
            bids[place], 1, 1
        )
        own += points[bids][bit_matrix(held[place])].sum()
        others = [None if seat == dealer else bid for seat, bid in enumerate(by_seat)]
        if order[place] == dealer and bids[place] == rules.barred_bid(1, dealer, others):
            points[bids] = -np.inf
    first_heard = place if rules.bidding == "sealed" else 0
    unheard = (*range(first_heard), *range(place + 1, players))
    return float(points.sum(axis=unheard, keepdims=True).max(axis=place).sum() - own)


@kernel
def _count_deals(held: Ints, decks: Ints, trumps: Ints, place: int, leader: int) -> Ints:
    """`[(lost, won), deck, own card]`: deals in which each other place has one of its `held`."""
    others = [other for other in range(len(held)) if other != place]
    counts = np.zeros((2, len(decks), FULL_DECK), np.int64)
    choices, scratch = np.empty(len(others), np.int64), np.empty((2, 1 << len(others)), np.int64)
    for deck in range(len(decks)):
        for card in range(FULL_DECK):
            if decks[deck] >> card & 1:
                for index, other in enumerate(others):
                    choices[index] = held[other, deck] & ~(1 << card)
                deals = _ways_to_deal(choices, scratch)
                for index, other in enumerate(others):
                    choices[index] &= ~beats(card, trumps[deck])
                    if other == leader and suit_of(card) != trumps[deck]:
                        choices[index] &= suit_mask(suit_of(card))
                wins = _ways_to_deal(choices, scratch)
                counts[0, deck, card], counts[1, deck, card] = deals - wins, wins
    return counts


@helper
def _ways_to_deal(choices: Ints, scratch: Ints) -> int:
    """A different card from each mask, by inclusion and exclusion over the seats that share one."""
    for mask in choices:
        if not mask:
            return 0
    common, ways = 0, 1
    scratch[common, 0], scratch[ways, 0] = -1, 1
    for seats in range(1, 1 << len(choices)):
        rest = seats & seats - 1
        scratch[common, seats] = scratch[common, rest] & choices[lowest_bit(seats)]
        total, sharers = 0, rest
        while True:
            sharing = popcount(scratch[common, seats ^ rest | sharers])
            total += _SIGNED_FACTORIALS[popcount(sharers)] * sharing * scratch[ways, rest ^ sharers]
            if not sharers:
                break
            sharers = sharers - 1 & rest
        scratch[ways, seats] = total
    return int(scratch[ways, (1 << len(choices)) - 1])
