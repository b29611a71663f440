"""What a round's last trick is worth, over all the cards that the others may be left with.

Nobody has a choice there, so the deals can be counted, which is far quicker than listing them. The
cards are handed out from the weakest up, and the seat that is served last takes the trick.
"""

from functools import cache

import numpy as np

from ..batch.bits import Floats, Ints, lowest_bit, suit_mask
from ..batch.jit import helper, kernel
from ..engine.cards import DECK, FULL_DECK, SUIT_MASKS, Card, Suit
from ..engine.tricks import beats


@cache
def weakest_first() -> Ints:
    """`[trump + 1, suit led]`: the cards, each of which would take the trick from those before."""

    def order(trump: Suit | None, led: Suit) -> list[Card]:
        contenders = SUIT_MASKS[led] | beats(DECK[13 * led], trump)
        return sorted(DECK, key=lambda c: (contenders >> c & 1, -beats(c, trump).bit_count()))

    return np.array([[order(trump, led) for led in Suit] for trump in (None, *Suit)], np.int64)


@kernel
def last_trick_values(
    orders: Ints,
    trumps: Ints,
    leaders: Ints,
    payoffs: Floats,
    nodes: Ints,
    places: Ints,
    hands: Ints,
    reach: Floats,
) -> Floats:
    """`[(payoff, deals), holding]`, summed over the deals, for the holdings of place 0.

    Seats are counted as places from the responder's. `payoffs` is `[node, winner]`. The last four
    arguments list the holdings, in the order of their nodes.
    """
    others = payoffs.shape[1] - 1
    values = np.zeros((2, len(nodes)))
    weights = np.zeros((FULL_DECK, others))
    holders = np.zeros(FULL_DECK, np.int64)
    rows = np.zeros(FULL_DECK, np.int64)
    cards = np.zeros(FULL_DECK + 1, np.int64)
    below = np.zeros((FULL_DECK + 1, 1 << others))
    above = np.zeros((2, 1 << others))
    row = 0
    while row < len(nodes):
        node = nodes[row]
        held = 0
        own = 0
        leads = 0
        while row < len(nodes) and nodes[row] == node:
            card = lowest_bit(hands[row])
            place = places[row]
            holders[card] *= held >> card & 1
            held = held | hands[row]
            leads = leads | hands[row] * (place == leaders[node])
            if place:
                holders[card] |= 1 << place - 1
                weights[card, place - 1] = reach[row]
            else:
                own = own | hands[row]
                rows[card] = row
            row += 1
        leader = 1 << leaders[node] >> 1  # its bit among the others, or 0 for the responder
        for led in range(4):
            if not leads & suit_mask(led):
                continue
            count = 0
            may_lead = suit_mask(led)
            for card in orders[trumps[node] + 1, led]:
                cards[count] = card
                count += held >> card & 1
            for seats in range(1 << others):
                below[0, seats] = seats == 0
                above[0, seats] = 0.0
                above[1, seats] = 0.0
            for n in range(count):
                takers = holders[cards[n]] & ~(leader * (1 - (may_lead >> cards[n] & 1)))
                _add_below(below[n], below[n + 1], takers, weights[cards[n]])
            for n in range(count - 1, -1, -1):
                card = cards[n]
                if (own if leader else own & may_lead) >> card & 1:
                    payoff = below[n, -1] * payoffs[node, 0]
                    deals = below[n, -1]
                    for seats in range((1 << others) - 1):
                        payoff += below[n, seats] * above[0, seats]
                        deals += below[n, seats] * above[1, seats]
                    values[0, rows[card]] += payoff
                    values[1, rows[card]] += deals
                takers = holders[card] & ~(leader * (1 - (may_lead >> card & 1)))
                _add_above(above, takers, weights[card], payoffs[node])
    return values


@helper
def _add_below(before: Floats, after: Floats, takers: int, weights: Floats) -> None:
    """By set of seats: the ways to serve just those with the cards so far, now one more."""
    for seats in range(len(before)):
        ways = before[seats]
        left = seats & takers
        while left:
            taker = lowest_bit(left)
            left = left & left - 1
            ways += before[seats ^ 1 << taker] * weights[taker]
        after[seats] = ways


@helper
def _add_above(above: Floats, takers: int, weights: Floats, payoffs: Floats) -> None:
    """By set of seats: the payoff and the ways of serving the rest, now with one weaker card."""
    everyone = above.shape[1] - 1
    for seats in range(everyone):
        left = takers & ~seats
        while left:
            taker = lowest_bit(left)
            left = left & left - 1
            served = seats | 1 << taker
            is_last = served == everyone
            above[0, seats] += weights[taker] * (
                payoffs[taker + 1] if is_last else above[0, served]
            )
            above[1, seats] += weights[taker] * (1.0 if is_last else above[1, served])
