"""One-card rounds against enumeration, and that against github.com/pjt33/oh_hell_analysis."""

from itertools import permutations

import numpy as np
import pytest
from ascenseur.bots.one_card import strategy

import ascenseur as asc

TURNED = asc.Card.parse("AS")


class EveryDeal:
    def __init__(self, players, plain_lead_weight=1.0):
        self.players = players
        self.cards = np.array(list(permutations(range(TURNED), players)), np.int8)
        suits = self.cards // 13
        self.winner = (self.cards % 13 + 13 * (suits == suits[:, :1]) + 26 * (suits == 3)).argmax(1)
        self.weights = np.where(suits[:, 0] == 3, 1.0, plain_lead_weight)

    def expected_scores(self, bidder):
        """From the first bidder to the dealer, under `tricks` scoring."""
        history, scores = np.zeros(len(self.cards), np.int64), []
        for seat in range(self.players):
            bids, wins = bidder(self, seat, history).astype(np.int64), self.winner == seat
            scores.append(np.average(10 * (bids == wins) + wins, weights=self.weights))
            history = history + (bids << seat)
        return scores


def by_counting(deals, seat, history):
    """Bid one where most of the deals with this card and these earlier bids are won."""
    situations = 52 * history + deals.cards[:, seat]
    won = np.bincount(situations, deals.weights * (deals.winner == seat))
    bids = (2 * won > np.bincount(situations, deals.weights))[situations]
    others_bid = sum(history >> earlier & 1 for earlier in range(seat))
    return np.where((seat == deals.players - 1) & (others_bid <= 1), others_bid, bids)


def by_calculation(deals, seat, history):
    rules = asc.Rules(deals.players, schedule=[1], scoring="tricks")
    earlier = [tuple(code >> n & 1 for n in range(seat)) for code in range(2**seat)]
    table = np.array([strategy(rules, int(TURNED), 3, bids, floor=1e-9) for bids in earlier])
    return table[history, deals.cards[:, seat]]


@pytest.mark.parametrize("players", [3, pytest.param(4, marks=pytest.mark.slow)])
def test_calculation_matches_enumeration(players):
    deals = EveryDeal(players)
    assert deals.expected_scores(by_calculation) == pytest.approx(
        deals.expected_scores(by_counting), abs=1e-6
    )


@pytest.mark.parametrize(
    "published",
    [[7.58, 9.30, 3.69], pytest.param([7.75, 9.41, 9.52, 3.81], marks=pytest.mark.slow)],
)
def test_enumeration_matches_the_published_analysis(published):
    # The analysis lets one plain suit stand for all three in the first bidder's hand, and counts
    # it once. So its figures are those of deals in which a plain lead is a third as likely.
    deals = EveryDeal(len(published), plain_lead_weight=1 / 3)
    assert deals.expected_scores(by_counting) == pytest.approx(published, abs=0.0051)
