"""Moves that a person sees are wrong. How rare they are is measured in benchmarks/."""

import numpy as np
import pytest

import ascenseur as asc
from ascenseur.analysis.advice import ranked
from ascenseur.analysis.make_view import view_of_hand
from ascenseur.botkit import bit_matrix, sensible_moves

RULES = asc.Rules()


def move_of(adviser, view):
    if adviser == "advice":
        return next(iter(ranked(view, asc.evaluate_moves(view, 1_000))))
    bot = asc.load_bot(adviser)
    return bot.bid(view) if view.legal_bids else bot.play(view)


ADVISERS = pytest.mark.parametrize(
    "adviser", ["heuristic", "montecarlo", "expert", "expert:goal=win", "advice"]
)


@ADVISERS
@pytest.mark.parametrize(
    ("view", "right"),
    [
        (view_of_hand(RULES, "AH KH QH", None, []), "3"),
        (view_of_hand(RULES, "AS KS QS JS TS 9S 8S", "2S", []), "7"),
        (view_of_hand(RULES, "AS 4D", "4S", [0, 0, 1]), "2"),
        (view_of_hand(RULES, "AS KH", "9S", [0, 1, 1, 1], place=4, played="KC 4C 7C"), "KH"),
        (view_of_hand(RULES, "AD TS", "3S", [1, 2, 0, 0], place=2, played="5C"), "TS"),
    ],
    ids=["top-hearts", "top-trumps", "hooked", "keep-the-ace", "must-ruff"],
)
def test_plain_positions(adviser, view, right):
    assert str(move_of(adviser, view)) == right


@ADVISERS
@pytest.mark.parametrize(
    ("hand", "turned", "bids", "right"),
    [
        ("AH 2D 3D 5D 7D 8D 9D", "3H", [2, 2, 2], 2),
        ("AC 8S 6H 4H 3H 7D 6D 4D 3D", "5C", [4, 1, 3], 2),
        ("AS 7H 6H 5H 4H 3H 2H 6C 3C", "2S", [3, 2, 3], 2),
        ("QD 8D 6D 4D 3D 2D", "JS", [4, 1, 1], 1),
        ("TH 9H 8H 6H 2H", "8C", [1, 3, 1], 1),
        ("QC JC TC 8C 7C 5C 4C 3C 2C", "2D", [7, 7, 6], 0),
    ],
    ids=[
        "ace-and-a-long-suit",
        "ace-and-rags",
        "ace-and-six-low",
        "no-entry",
        "no-trick",
        "after-wild-bids",
    ],
)
def test_a_weak_hand_bids_the_likeliest_total_that_is_open(adviser, hand, turned, bids, right):
    assert move_of(adviser, view_of_hand(RULES, hand, turned, bids)) == right


@pytest.mark.parametrize("bot", ["heuristic", "expert"])
@pytest.mark.parametrize(
    "house", [{"first_bidder": "dealer"}, {"scoring": "tricks"}, {"duty": "beat"}], ids=str
)
def test_a_barred_sure_trick_is_bid_one_higher_under_house_rules_too(bot, house):
    view = view_of_hand(asc.Rules(**house), "AH 2D 3D 5D 7D 8D 9D", "3H", [2, 2, 2])
    assert move_of(bot, view) == 2


@ADVISERS
def test_a_sure_miss_is_bid_where_it_pays_best(adviser):
    rules = asc.Rules(scoring={"made": {"points": 0}, "missed": {"per_off": 5}})
    assert move_of(adviser, view_of_hand(rules, "AS KS QS", "2S", [])) == 0


def reachable_totals(position, seat):
    if position.is_over:
        return {position.tricks_won[seat]}
    cards = position.view(position.to_act).legal_cards
    return set().union(*(reachable_totals(position.after([card]), seat) for card in cards))


@pytest.mark.kernels
@pytest.mark.parametrize("trump", ["turned", "none"])
@pytest.mark.parametrize("first_leader", ["left", "dealer", "highest-bidder"])
def test_a_bid_that_is_ruled_out_is_made_in_no_deal_by_no_play(trump, first_leader):
    rules = asc.Rules(2, deck=20, schedule=[2], hook=False, trump=trump, first_leader=first_leader)
    ruled_out = 0
    for seed in range(300):
        start = asc.Round.deal(rules, seed).after([seed % 3][: seed % 2])
        view = start.view(start.to_act)
        sensible = bit_matrix(sensible_moves(asc.ViewBatch.from_views([view])), 3)[0]
        assert sensible.any()
        for bid in np.flatnonzero(~sensible).tolist():
            ruled_out += 1
            for deal in asc.sample_deals(view, 6, seed):
                bidding = asc.Round.from_view(view, deal).after([bid])
                for other in range(3 if bidding.is_bidding else 1):
                    position = bidding.after([other][: bidding.is_bidding])
                    assert bid not in reachable_totals(position, view.seat)
    assert ruled_out > 5
