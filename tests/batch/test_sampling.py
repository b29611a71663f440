from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare
from support import house_rules, played, positions

import ascenseur as asc
from ascenseur.engine.cards import DECK, as_cards, cards_in, mask_of
from ascenseur.search.inference import Inference, moves_like

pytestmark = pytest.mark.kernels


def every_deal(view):
    """The slow twin: try all the ways to hand out the unseen cards, and keep those that replay."""
    known = [view.hand if seat == view.seat else cards for seat, cards in enumerate(view.shown)]
    seen = {*sum(known, ()), view.turned, *(card for _, card in view.plays)}
    deals = [((), set(view.rules.cards) - seen)]
    for seat, cards in enumerate(known):
        hidden = view.hand_size - sum(by == seat for by, _ in view.plays) - len(cards)
        deals = [
            ((*hands, mask_of([*cards, *others])), left - set(others))
            for hands, left in deals
            for others in combinations(left, hidden)
        ]
    for hands, _ in deals:
        try:
            asc.Round.from_view(view, hands)
        except asc.IllegalMove:
            continue
        yield hands


def assert_uniform(view, seed, significance=0.001):
    deals = list(every_deal(view))
    counts = Counter(map(tuple, asc.sample_deals(view, 2000 + 60 * len(deals), seed).tolist()))
    assert set(counts) == set(deals)
    assert len(deals) == 1 or chisquare([counts[deal] for deal in deals]).pvalue > significance
    return deals


@pytest.mark.parametrize(
    ("players", "size", "moves_left", "seed"),
    [(3, 16, 7, 0), (3, 16, 8, 1), (4, 12, 6, 2), (4, 13, 10, 3), (5, 10, 7, 4), (7, 7, 6, 5)],
)
def test_samples_are_uniform_over_the_full_enumeration(players, size, moves_left, seed):
    start = asc.Round.deal(asc.Rules(players, schedule=[size]), seed)
    position = list(positions(start, seed))[-1 - moves_left]
    view = position.view(position.to_act)
    assert asc.ViewBatch.from_views([view]).words[8, 0], "someone should have shown out"
    assert_uniform(view, seed)


SMALL = {"players": 3, "deck": 20, "schedule": [6], "trump": "spades"}


@pytest.mark.parametrize(
    ("settings", "moves_left"),
    [
        ({}, 7),
        ({"players": 2, "schedule": [8]}, 7),
        ({"players": 8, "deck": 24, "schedule": [3]}, 5),
        ({"bidding": "sealed", "players": 2, "schedule": [2]}, 5),
        ({"blind": True, "schedule": [1]}, 5),
        ({"blind": True, "schedule": [1], "duty": "beat"}, 2),
        ({"first_leader": "highest-bidder"}, 7),
        ({"duty": "trump"}, 7),
        ({"duty": "beat"}, 7),
        ({"duty": "beat", "players": 4, "schedule": [5], "trump": "none"}, 8),
        ({"duty": "beat", "trump_lead": "broken", "first_leader": "dealer"}, 8),
        ({"trump_lead": "last", "first_bidder": "dealer", "first_leader": "opposite"}, 7),
    ],
    ids=str,
)
@pytest.mark.parametrize("seed", range(3))
def test_under_each_rule_samples_match_the_enumeration(settings, moves_left, seed):
    start = asc.Round.deal(asc.Rules(**SMALL | settings), seed)
    position = list(positions(start, seed))[-1 - moves_left]
    assert_uniform(position.view(position.to_act), seed)


@settings(max_examples=25)
@given(house_rules(), st.sampled_from(["dealer-card", "dealer-card", "cut"]), st.integers(0, 1000))
def test_when_the_whole_deck_is_dealt_samples_match_the_enumeration(rules, trumps, seed):
    """The other rules are any, at a table that is small enough to list its deals."""
    players, size = [(3, 4), (4, 3), (2, 4)][seed % 3]
    table = {"deck": players * size, "no_stock_trump": trumps}
    rules = asc.Rules(players, schedule=[size], **rules.variations | table)
    every_position = list(positions(asc.Round.deal(rules, seed), seed))
    for position in every_position[2 * players :: 3]:
        assert_uniform(position.view(seed % players), seed, significance=1e-5)


@pytest.mark.parametrize(
    ("rule", "hand", "cards", "lacking"),
    [
        ({"duty": "trump"}, "TC JC QC", "QH TC", "TH JH KH TS JS QS KS AS"),
        ({"duty": "beat"}, "TS JS TC", "QS TS", "KS AS"),
        ({"trump_lead": "last", "first_leader": "dealer"}, "TS JS KS", "TS", "JC QC KC TH JH KH"),
        (
            {"trump_lead": "broken", "first_leader": "dealer"},
            "TS JS KS",
            "TS",
            "JC QC KC AC TH JH KH",
        ),
    ],
)
def test_what_a_move_gives_away(rule, hand, cards, lacking):
    hands = ["QH AH QS", hand]
    rules = asc.Rules(2, deck=20, **rule)
    view = played(asc.Round.from_hands(rules, hands, trump="spades").after([0, 0]), cards).view(0)
    held = {card for _, mask in assert_uniform(view, 0) for card in cards_in(mask)}
    assert held
    assert not held & set(as_cards(lacking))


@given(house_rules(), st.integers(0, 1000))
def test_every_sample_could_have_been_played_so(rules, seed):
    for position in list(positions(asc.Round.deal(rules, seed), seed))[seed % 3 :: 3]:
        view = position.view(seed % rules.players)
        for hands in asc.sample_deals(view, 2, seed):
            assert asc.Round.from_view(view, hands).view(view.seat) == view


def test_a_void_shown_in_the_current_trick_counts():
    start = asc.Round.from_hands(asc.Rules(3), ["AS 2C", "3H 4H", "KS 5D"]).after([0, 0, 0])
    hands = asc.sample_deals(played(start, "AS 3H").view(2), 500)
    spades = mask_of(DECK[39:])
    assert (hands[:, 0] & spades).any()
    assert not (hands[:, 1] & spades).any()


def test_samples_draw_on_every_unseen_card_and_follow_the_seed():
    view = asc.Round.deal(asc.Rules(), 1, round_index=1).view(0)
    hands = asc.sample_deals(view, 500)
    assert (hands.shape, hands.dtype) == ((500, 4), np.int64)
    assert int(np.bitwise_or.reduce(hands, axis=None)).bit_count() == 51
    assert (asc.sample_deals(view, 5) == hands[:5]).all()
    assert (asc.sample_deals(view, 5, seed=1) != hands[:5]).any()


def test_inference_gives_a_high_bidder_more_trumps_but_rules_no_deal_out():
    start = asc.Round.from_hands(asc.Rules(3), ["AS KS QS", "2H 3H 4H", "2C 3C 4C"], turned="2S")
    inference = Inference(moves_like(asc.load_bot("heuristic")))

    def trumps_of_first_bidder(bid):
        views = asc.ViewBatch.from_views([start.bid(bid).view(1)])
        hands, _ = inference.deals(views, np.array([1]), 2000)
        return np.array([(hand >> 39).bit_count() for hand in hands[0, :, 0].tolist()])

    assert trumps_of_first_bidder(2).mean() > trumps_of_first_bidder(0).mean() + 0.7
    assert trumps_of_first_bidder(3).min() == 0


def test_inference_from_cards_keeps_to_the_likelihoods_and_varies_the_deals():
    start = asc.Round.from_hands(asc.Rules(3), ["AS 2C", "KS 3C", "QS 4C"]).after([0, 0, 0])
    view, hearts = played(start, "AS KS").view(2), mask_of(DECK[26:39])

    def if_holding_a_heart(views, _):
        return np.where(views.is_bidding & (views.hand & hearts == 0), 0.1, 1.0)

    inference = Inference(if_holding_a_heart, pool=1, from_cards=True)
    views = asc.ViewBatch.from_views([view])
    hands, origins = (part[0] for part in inference.deals(views, np.array([1]), 4000))
    deals = np.array(list(every_deal(view)))
    odds = np.where(deals[:, :2] & hearts, 1.0, 0.1).prod(axis=1)
    expected = np.average(deals[:, :2] & hearts != 0, axis=0, weights=odds)
    assert (hands[:, :2] & hearts != 0).mean(axis=0) == pytest.approx(expected, abs=0.03)
    assert set(map(tuple, hands.tolist())) <= set(map(tuple, deals.tolist()))
    assert len(np.unique(hands[origins == np.bincount(origins).argmax()], axis=0)) > 1
