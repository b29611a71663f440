from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare
from support import house_rules

import ascenseur as asc
from ascenseur.batch.rounds import RoundBatch
from ascenseur.engine.cards import mask_of
from ascenseur.search.advantages import deals_around
from ascenseur.search.inference import moves_of

FIELD = asc.load_bot("heuristic")


def after(start, moves):
    for _ in range(moves):
        view = start.view(start.to_act)
        start = start.move(FIELD.bid(view) if view.legal_bids else FIELD.play(view))
    return start


def explains(position, hands):
    """Whether the field would have made the others' moves, had these cards been left."""
    played = [[card for by, card in position.plays if by == seat] for seat in range(len(hands))]
    dealt = [
        [*own, *(c for c in position.rules.cards if hand >> c & 1)]
        for own, hand in zip(played, hands, strict=True)
    ]
    other = asc.Round.from_hands(
        position.rules, dealt, position.dealer, position.turned, position.trump
    )
    for move in position.moves:
        is_heard = position.rules.bidding != "sealed" or not position.is_bidding
        if other.to_act != position.to_act and is_heard and after(other, 1).moves[-1] != move:
            return False
        if move not in other.legal_moves:
            return False
        other = other.move(move)
    return other.view(position.to_act)[:-4] == position.view(position.to_act)[:-4]


@pytest.mark.kernels
@settings(max_examples=12)
@given(house_rules(), st.integers(0, 99))
def test_every_deal_fits_the_view_and_explains_the_moves(rules, seed):
    start = asc.Round.deal(rules, seed)
    position = after(start, seed % (rules.players * start.hand_size))
    deals = deals_around(RoundBatch.from_rounds([position]), moves_of(FIELD), np.array([seed]), 2)
    assert all(explains(position, hands) for hands in deals.hands[0].tolist())


@pytest.mark.slow
def test_a_chain_from_a_fair_draw_ends_on_a_fair_draw():
    rules = asc.Rules(3, deck=20, schedule=[3])
    position = after(asc.Round.deal(rules, 3), 6)
    view, seat = position.view(position.to_act), position.to_act
    unseen = set(rules.cards) - {*view.hand, view.turned, *(card for _, card in view.plays)}
    possible = []
    for first in combinations(sorted(unseen), 2):
        for second in combinations(sorted(unseen - set(first)), 2):
            hands = [mask_of(first), mask_of(second)]
            hands.insert(seat, mask_of(view.hand))
            possible += [tuple(hands)] * explains(position, hands)
    assert len(possible) > 20
    starts = np.array(possible * 30)
    views, rows = asc.ViewBatch.from_views([view]), np.zeros(len(starts), np.int64)
    truth = RoundBatch.from_views(views, rows, starts, rows)
    ends = deals_around(truth, moves_of(FIELD), np.arange(len(starts)), 2).hands[:, 0]
    counts = Counter(map(tuple, ends.tolist()))
    assert set(counts) == set(possible)
    assert chisquare(list(counts.values())).pvalue > 0.001
    assert (ends != starts).any(axis=1).mean() > 0.5
